#include "workload/plain_memory.h"

#include <stdlib.h>

static void submit(struct memory *memory, struct access *access)
{
    struct plain_memory *plain = CONTAINER_OF(memory, struct plain_memory, memory);
    uint64_t due_ps = flitsim_now(&plain->sim) + PLAIN_LATENCY_PS;
    bool write = access->write;

    assert_true(access->address / LINE_BYTES < PLAIN_LINES);
    uint8_t *line = plain->lines[access->address / LINE_BYTES];
    for (size_t at = 0; at < LINE_BYTES; at++) {
        if (!write)
            access->data[at] = line[at];
        else if (access->mask >> at & 1)
            line[at] = access->data[at];
    }
    access->result = !write && access->address == plain->poisoned ? ACCESS_POISONED : ACCESS_DONE;
    if (access->result == ACCESS_POISONED)
        flitsim_line_ruin(access->data);
    if (write && plain->fails_writes)
        access->result = ACCESS_UNREACHABLE;

    plain->counts[write]++;
    plain->in_flight[write]++;
    plain->most_in_flight[write] = max_u64(plain->most_in_flight[write], plain->in_flight[write]);
    flitsim_journey_mark(&access->journey, STAGE_MEDIA, due_ps);
    flitsim_delay_line_add(&plain->returning, access, due_ps);
}

static void complete(void *owner, struct access *access)
{
    struct plain_memory *plain = owner;

    plain->in_flight[access->write]--;
    access->complete(access);
}

struct plain_memory *plain_memory_new(void)
{
    struct plain_memory *plain = calloc(1, sizeof(*plain));

    assert_non_null(plain);
    plain->memory.submit = submit;
    plain->poisoned = NEVER;
    flitsim_delay_line_init(&plain->returning, &plain->sim.clock, complete, plain);
    return plain;
}

void plain_memory_free(struct plain_memory *plain)
{
    flitsim_sim_release(&plain->sim);
    free(plain);
}

void plain_memory_settle(struct plain_memory *plain)
{
    flitsim_clock_run(&plain->sim.clock, NEVER, 10000000);
    assert_int_equal(flitsim_clock_next_ps(&plain->sim.clock), NEVER);
    assert_int_equal(plain->sim.status, FLITSIM_OK);
}

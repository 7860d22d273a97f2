#include "cxl/io/stand.h"

#include "support/test.h"

#include <stdlib.h>

#include "cxl/io/target.h"

#define MOST_MEMORY_PS (200 * NS)

struct visit {
    struct timer timer;
    struct stand *stand;
    struct access *access;
};

static void perform(struct timer *timer)
{
    struct visit visit = *CONTAINER_OF(timer, struct visit, timer);
    struct stand *stand = visit.stand;
    struct access *access = visit.access;
    uint8_t *line = stand->bytes + access->address;

    free(CONTAINER_OF(timer, struct visit, timer));
    if (flitsim_is_store(access->operation)) {
        flitsim_line_merge(line, access->data, access->mask);
        stand->stores[stand->store_count++ % MOST_LOGGED] = access->address;
    } else {
        memcpy(access->data, line, LINE_BYTES);
    }
    if (access->operation == OP_ATOMIC)
        flitsim_atomic_apply(access->atomic, line);
    access->result = stand->results[access->address / LINE_BYTES];
    access->complete(access);
}

static void submit(struct memory *memory, struct access *access)
{
    struct stand *stand = CONTAINER_OF(memory, struct stand, memory);
    struct clock *clock = &stand->pipe->sim.clock;
    struct visit *visit = malloc(sizeof(*visit));
    uint64_t *free_ps = &stand->free_ps[access->address / LINE_BYTES];

    assert_non_null(visit);
    *visit = (struct visit){ flitsim_timer(perform), stand, access };
    *free_ps = max_u64(*free_ps + 1, clock->now_ps + stand->least_ps +
                                         flitsim_random_below(&stand->random, MOST_MEMORY_PS));
    flitsim_timer_set(clock, &visit->timer, *free_ps);
}

static void lose(void *stand, uint64_t address)
{
    ((struct stand *)stand)->results[address / LINE_BYTES] = ACCESS_POISONED;
}

static void count_error(void *registers, enum io_error error, const struct tlp_header *header)
{
    (void)header;
    ((unsigned *)registers)[error]++;
}

struct stand *stand_new(uint64_t header_credits, uint64_t reorder_ps, uint64_t seed)
{
    struct stand *stand = calloc(1, sizeof(*stand));

    assert_non_null(stand);
    stand->pipe = pipe_new(header_credits, reorder_ps, seed);
    stand->host = flitsim_transactor_new(&stand->pipe->host.port, "host");
    stand->device = flitsim_transactor_new(&stand->pipe->device.port, "device");
    stand->host->owner = (struct io_owner){ stand->errors[DOWN], count_error };
    stand->device->owner = (struct io_owner){ stand->errors[UP], count_error };
    stand->host->settings.memory_bytes = STAND_BYTES;
    stand->device->settings.id = flitsim_pci_id(1, 0, 0);
    stand->device->settings.bus_master = true;
    stand->device->settings.atomic_ops = true;
    stand->memory.submit = submit;
    stand->random = flitsim_random_stream(seed, "stand", "memory");
    for (size_t i = 0; i < STAND_BYTES; i++)
        stand->bytes[i] = (uint8_t)(i % 251);
    assert_true(flitsim_io_add_target(&(struct target_setup){
        .transactor = stand->host, .cache = &stand->memory, .lose = lose, .owner = stand }));
    pipe_up(stand->pipe);
    pipe_rest(stand->pipe);
    return stand;
}

void stand_free(struct stand *stand)
{
    flitsim_io_audit(stand->host->port);
    flitsim_io_audit(stand->device->port);
    assert_int_equal(stand->pipe->sim.violation_count, 0);
    pipe_free(stand->pipe);
    free(stand);
}

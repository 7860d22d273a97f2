#include "comply/equipment/host_side.h"

#include <inttypes.h>

#include "comply/equipment/error_logs.h"
#include "comply/trial.h"
#include "report/table.h"

#define CORE_PATIENCE_PS SECOND
#define POLL_PATIENCE_PS (10 * SECOND)
#define LEAST_PAUSE_PS (50 * NS)

static struct system *system_of(const struct station *at)
{
    return at->trial->system;
}

static void check_built(struct station *at, bool is_built)
{
    if (is_built)
        return;
    flitsim_halt_memory(&system_of(at)->sim);
    flitsim_test_skip(at, "memory");
}

/* Threads */

struct thread {
    struct station station;
    void (*body)(struct station *at, void *context);
    void *context;
};

static void run_thread(struct task *task, void *context)
{
    struct thread *thread = context;

    thread->station.task = task;
    thread->body(&thread->station, thread->context);
}

void flitsim_start_thread(struct station *at, void (*body)(struct station *at, void *context),
                          void *context)
{
    struct thread *thread = flitsim_test_allocate(at, sizeof(*thread));

    *thread = (struct thread){ *at, body, context };
    flitsim_task_start(&system_of(at)->tasks, run_thread, thread);
}

void flitsim_test_pause(struct station *at, uint64_t since_ps, const char *expected)
{
    uint64_t waited_ps = flitsim_test_now(at) - since_ps;

    if (waited_ps > POLL_PATIENCE_PS)
        flitsim_test_fail(at, expected, "a time-out after %s",
                          flitsim_time_figure((double)POLL_PATIENCE_PS / NS).text);
    flitsim_test_sleep(at, LEAST_PAUSE_PS + waited_ps / 8);
}

/* Cores */

static struct component *host_of(const struct station *at)
{
    return &system_of(at)->components[at->subject.slot->host];
}

/* DMA takes a cache too. */
static void check_room(struct station *at)
{
    if (host_of(at)->socket->domain->monitor.cache_count >= MOST_CACHES)
        flitsim_test_skip(at, "a host with room for more caches");
}

struct memory *flitsim_add_core(struct station *at)
{
    static const struct cache_config cache = {
        .size_bytes = 64 * KIB, .ways = 64, .latency_ps = 10 * NS, .misses = 16
    };

    check_room(at);

    struct agent *core = flitsim_domain_add_core(host_of(at)->socket, "a core", &cache, false);

    check_built(at, core != NULL);
    return &core->memory;
}

struct errand {
    struct access access;
    struct beacon over;
};

static void end_errand(struct access *access)
{
    flitsim_beacon_light(&CONTAINER_OF(access, struct errand, access)->over);
}

static const char *describe(struct station *at, enum operation operation, uint64_t address,
                            const char *outcome)
{
    return flitsim_test_text(at, "a core's %s of line 0x%" PRIx64 " to %s",
                             flitsim_is_load(operation)    ? "load"
                             : flitsim_is_store(operation) ? "store"
                                                           : "flush",
                             address, outcome);
}

enum access_result flitsim_core_try(struct station *at, struct memory *core,
                                    enum operation operation, uint64_t address, uint64_t mask,
                                    uint8_t *data)
{
    struct errand errand = { .access = { address, mask, end_errand,
                                         .write = flitsim_is_store(operation),
                                         .operation = (uint8_t)operation } };

    if (errand.access.write)
        memcpy(errand.access.data, data, LINE_BYTES);
    flitsim_journey_begin(&errand.access.journey, flitsim_test_now(at));
    flitsim_submit(core, &errand.access);
    if (!flitsim_task_wait(at->task, &errand.over, flitsim_test_now(at) + CORE_PATIENCE_PS))
        flitsim_test_fail(at, describe(at, operation, address, "end"), "a time-out");
    if (flitsim_is_load(operation))
        memcpy(data, errand.access.data, LINE_BYTES);
    return errand.access.result;
}

void flitsim_core_do(struct station *at, struct memory *core, enum operation operation,
                     uint64_t address, uint64_t mask, uint8_t *data)
{
    enum access_result result = flitsim_core_try(at, core, operation, address, mask, data);

    if (result != ACCESS_DONE)
        flitsim_test_fail(at, describe(at, operation, address, "succeed"), "%s",
                          result == ACCESS_POISONED ? "poison" : "an error");
}

void flitsim_random_line(struct station *at, uint8_t data[LINE_BYTES])
{
    for (size_t i = 0; i < LINE_BYTES; i += sizeof(uint64_t))
        flitsim_store_le64(data + i, flitsim_random_next(at->random));
}

/* The host's memory */

uint64_t flitsim_open_host_memory(struct station *at)
{
    if (host_of(at)->io_agent == NULL)
        check_room(at);
    check_built(at, flitsim_system_serve_dma(system_of(at), at->subject.slot->device));
    return host_of(at)->host->base;
}

void flitsim_set_trust(struct station *at, unsigned level)
{
    flitsim_test_write(flitsim_root_station(at), AT_PORT, SECURITY_TRUST, level);
}

static struct page_table *page_table_of(struct station *at)
{
    struct page_table *table = flitsim_system_page_table(system_of(at), at->subject.slot->device);

    check_built(at, table != NULL);
    return table;
}

uint64_t flitsim_map_host_memory(struct station *at, bool is_io_only)
{
    const struct address_space *space = flitsim_page_table_add_space(
        page_table_of(at), "test", log2_u64(TEST_PAGE_BYTES), is_io_only ? 1 : 0);

    check_built(at, space != NULL);
    return space->base;
}

void flitsim_trade_pages(struct station *at)
{
    struct page_table *table = page_table_of(at);
    uint64_t since_ps = flitsim_test_now(at);
    uint64_t remaps = table->remaps;

    flitsim_remap(table->spaces);
    while (table->remaps == remaps)
        flitsim_test_pause(at, since_ps, "an Invalidate Completion for each of two pages");
}

/* Metadata. The host has no use for it, so an exerciser at its root port sets and reads it. */

struct meta_exerciser {
    struct port_filter filter;
    struct metadata sent;
    struct metadata received;
    bool is_done;
};

static bool set_metadata(struct port_filter *filter, struct parcel *parcel)
{
    const struct meta_exerciser *exerciser = CONTAINER_OF(filter, struct meta_exerciser, filter);

    if (!exerciser->is_done && flitsim_is_mem_channel(parcel->message.channel)) {
        flitsim_message_set(&parcel->message, M2S_META_FIELD, exerciser->sent.field);
        flitsim_message_set(&parcel->message, M2S_META_VALUE, exerciser->sent.value);
    }
    return true;
}

static bool get_metadata(struct port_filter *filter, struct parcel *parcel)
{
    const struct message *response = &parcel->message;

    if (flitsim_is_mem_channel(response->channel))
        CONTAINER_OF(filter, struct meta_exerciser, filter)->received =
            (struct metadata){ (unsigned)flitsim_message_get(response, S2M_META_FIELD),
                               (unsigned)flitsim_message_get(response, S2M_META_VALUE) };
    return true;
}

struct metadata flitsim_access_with_metadata(struct station *at, uint64_t address, bool write,
                                             struct metadata sent)
{
    const struct slot_spec *top = &at->subject.scenario->slots[at->subject.slot->top];
    struct meta_exerciser *exerciser = flitsim_test_allocate(at, sizeof(*exerciser));
    uint8_t data[LINE_BYTES] = { 0 };

    exerciser->filter = (struct port_filter){ .inbound = get_metadata, .outbound = set_metadata };
    exerciser->sent = sent;
    flitsim_port_add_filter(&system_of(at)->links[top->link]->ports[DOWN], &exerciser->filter);
    flitsim_core_do(at, &host_of(at)->host->memory, write ? OP_STORE_UNCACHED : OP_LOAD_UNCACHED,
                    address, WHOLE_LINE, data);
    flitsim_expect_line(at, address, WHOLE_LINE, data, (const uint8_t[LINE_BYTES]){ 0 });
    exerciser->is_done = true;
    return exerciser->received;
}

#include "cxl/cache/monitor.h"

#include <inttypes.h>

struct shared_range {
    struct shared_range *next;
    uint64_t base;
    uint64_t size_bytes;
};

struct old_line {
    struct old_line *next;
    uint8_t data[LINE_BYTES];
};

bool flitsim_monitor_init(struct monitor *monitor, struct sim *sim)
{
    monitor->sim = sim;
    monitor->names[PARTY_HOME] = "home";
    monitor->names[PARTY_MEMORY] = "memory";
    monitor->old_lines = POOL_OF(struct old_line, &sim->arena);
    return flitsim_store_init(&monitor->truth, sim);
}

unsigned flitsim_monitor_add_cache(struct monitor *monitor, const char *name,
                                   struct witness witness)
{
    assert(monitor->cache_count < MOST_CACHES);
    monitor->names[monitor->cache_count] = name;
    monitor->caches[monitor->cache_count] = witness;
    return monitor->cache_count++;
}

bool flitsim_monitor_share(struct monitor *monitor, uint64_t base, uint64_t size_bytes)
{
    struct shared_range *range = ARENA_NEW(&monitor->sim->arena, struct shared_range);

    if (range == NULL)
        return false;
    *range = (struct shared_range){ monitor->shared, base, size_bytes };
    monitor->shared = range;
    return true;
}

bool flitsim_monitor_is_shared(const struct monitor *monitor, uint64_t address)
{
    for (const struct shared_range *range = monitor->shared; range != NULL; range = range->next)
        if (address - range->base < range->size_bytes)
            return true;
    return false;
}

/* Violations */

void flitsim_monitor_illustrate(struct monitor *monitor, struct violation *violation,
                                uint64_t address)
{
    struct sim *sim = monitor->sim;
    struct text diagram = { 0 };

    if (violation == NULL)
        return;
    flitsim_history_draw(&monitor->history, address, monitor->names, sim->zero_ps, &diagram);
    violation->history = flitsim_arena_printf(&sim->arena, "%s", flitsim_text_string(&diagram));
    if (diagram.failed || violation->history == NULL)
        flitsim_halt_memory(sim);
    flitsim_text_free(&diagram);
}

static void ask_informants(const struct monitor *monitor, uint64_t address, struct text *out)
{
    for (unsigned cache = 0; cache < monitor->cache_count; cache++) {
        const struct informant *informant = monitor->informants[cache];
        const struct message *sent =
            informant != NULL ? informant->last_sent(informant, address) : NULL;

        if (sent != NULL)
            flitsim_text_printf(out, "; the latest message of %s for that line is %s",
                                monitor->names[cache], flitsim_message_name(sent).text);
    }
}

void flitsim_monitor_fail(struct monitor *monitor, const char *check, const char *part,
                          uint64_t address, const char *format, ...)
{
    struct sim *sim = monitor->sim;
    struct text message = { 0 };
    va_list args;

    if (sim->clock.halted || monitor->is_silent)
        return;
    va_start(args, format);
    flitsim_text_vprintf(&message, format, args);
    va_end(args);
    ask_informants(monitor, address, &message);
    if (message.failed)
        flitsim_halt_memory(sim);
    else
        flitsim_monitor_illustrate(
            monitor, flitsim_violation(sim, check, part, "%s", flitsim_text_string(&message)),
            address);
    flitsim_text_free(&message);
    flitsim_stop(sim);
}

void flitsim_monitor_illegal(struct monitor *monitor, struct history_entry entry)
{
    const struct protocol *protocol = entry.protocol;
    bool known = entry.event < protocol->event_count;

    if (known)
        flitsim_history_add(&monitor->history, entry);
    flitsim_monitor_fail(
        monitor, "protocol", monitor->names[entry.sender], entry.address,
        "illegal message: %s got %s from %s for line 0x%" PRIx64 " in state %s (%s)",
        monitor->names[entry.party], known ? protocol->events[entry.event] : "a reserved encoding",
        monitor->names[entry.sender], entry.address, protocol->states[entry.state].name,
        protocol->states[entry.state].meaning);
}

/* One writer or many readers */

void flitsim_monitor_gained(struct monitor *monitor, unsigned cache, uint64_t address,
                            const struct state_info *state)
{
    for (unsigned other = 0; other < monitor->cache_count; other++) {
        if (other == cache)
            continue;
        const struct witness *witness = &monitor->caches[other];
        const struct state_info *theirs = witness->state_of(witness->cache, address);
        if (UNLIKELY(!flitsim_compatible(state, theirs)))
            flitsim_monitor_fail(monitor, "single-writer", monitor->names[cache], address,
                                 "%s holds line 0x%" PRIx64 " in %c while %s holds it in %c",
                                 monitor->names[cache], address, state->mesi, monitor->names[other],
                                 theirs->mesi);
    }
}

/* Values */

static struct watch **bucket_of(struct monitor *monitor, uint64_t address)
{
    return &monitor->watches[(address >> LINE_SHIFT) % WATCH_BUCKETS];
}

void flitsim_monitor_watch(struct monitor *monitor, struct watch *watch, uint64_t address)
{
    struct watch **bucket = bucket_of(monitor, address);

    *watch = (struct watch){ .next = *bucket, .address = address };
    *bucket = watch;
}

void flitsim_monitor_unwatch(struct monitor *monitor, struct watch *watch)
{
    struct watch **link = bucket_of(monitor, watch->address);

    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
    while (watch->old_lines != NULL) {
        struct old_line *old = watch->old_lines;
        watch->old_lines = old->next;
        flitsim_pool_give(&monitor->old_lines, old);
    }
}

void flitsim_monitor_found(struct monitor *monitor, unsigned cache, const struct access *access,
                           const uint8_t line[LINE_BYTES], const struct watch *watch)
{
    bool reads = !flitsim_is_store(access->operation);
    uint8_t latest[LINE_BYTES];

    monitor->reads_checked += reads && access->operation != OP_PREFETCH_OWN;
    (void)flitsim_store_read(&monitor->truth, access->address, latest);
    if (LIKELY(memcmp(line, latest, LINE_BYTES) == 0))
        return;
    for (const struct old_line *old = watch != NULL ? watch->old_lines : NULL; old != NULL;
         old = old->next)
        if (memcmp(line, old->data, LINE_BYTES) == 0)
            return;
    if (flitsim_is_excused(monitor->sim, access->address))
        return;

    size_t first = 0;
    while (line[first] == latest[first])
        first++;
    flitsim_monitor_fail(monitor, "data", monitor->names[cache], access->address,
                         "wrong data: a %s by %s found 0x%02x at 0x%" PRIx64
                         ", where the latest store left 0x%02x",
                         reads ? "load" : "store", monitor->names[cache], line[first],
                         access->address + first, latest[first]);
}

static bool agrees(const struct access *access, const uint8_t line[LINE_BYTES])
{
    uint8_t merged[LINE_BYTES];

    memcpy(merged, line, LINE_BYTES);
    flitsim_line_merge(merged, access->data, access->mask);
    return memcmp(merged, line, LINE_BYTES) == 0;
}

void flitsim_monitor_delivered(struct monitor *monitor, const char *agent,
                               const struct access *access, const struct watch *watch)
{
    uint8_t latest[LINE_BYTES];

    (void)flitsim_store_read(&monitor->truth, watch->address, latest);
    if (agrees(access, latest) || flitsim_is_excused(monitor->sim, watch->address))
        return;
    for (const struct old_line *old = watch->old_lines; old != NULL; old = old->next)
        if (agrees(access, old->data))
            return;
    flitsim_monitor_fail(monitor, "data", agent, watch->address,
                         "wrong data: a load by %s got over CXL.io what line 0x%" PRIx64
                         " did not hold while it waited",
                         agent, watch->address);
}

void flitsim_monitor_stored(struct monitor *monitor, const struct access *access)
{
    uint64_t address = access->address;
    uint8_t line[LINE_BYTES];

    (void)flitsim_store_read(&monitor->truth, address, line);
    for (struct watch *watch = *bucket_of(monitor, address); watch != NULL; watch = watch->next) {
        if (watch->address != address)
            continue;
        struct old_line *old = flitsim_pool_take(&monitor->old_lines);
        if (old == NULL) {
            flitsim_halt_memory(monitor->sim);
            return;
        }
        old->next = watch->old_lines;
        memcpy(old->data, line, LINE_BYTES);
        watch->old_lines = old;
    }
    if (access->operation == OP_ATOMIC)
        flitsim_atomic_apply(access->atomic, line);
    else
        flitsim_line_merge(line, access->data, access->mask);
    flitsim_store_write(&monitor->truth, address, line, WHOLE_LINE, 0, 0);
}

void flitsim_monitor_found_poison(struct monitor *monitor, unsigned cache, uint64_t address,
                                  const uint8_t line[LINE_BYTES])
{
    if (!flitsim_line_is_ruined(line))
        flitsim_monitor_fail(monitor, "data", monitor->names[cache], address,
                             "poison without cause: %s found it in line 0x%" PRIx64
                             ", with data that no error has struck",
                             monitor->names[cache], address);
}

void flitsim_monitor_forget(struct monitor *monitor, const struct line_set *lines)
{
    flitsim_store_erase_lines(&monitor->truth, lines);
}

void flitsim_monitor_overwrite(struct monitor *monitor, uint64_t address,
                               const uint8_t data[LINE_BYTES])
{
    if (flitsim_monitor_is_shared(monitor, address))
        flitsim_store_write(&monitor->truth, address, data, WHOLE_LINE, 0, 0);
}

void flitsim_monitor_expects(const struct monitor *monitor, uint64_t address,
                             uint8_t data[LINE_BYTES])
{
    if (flitsim_monitor_is_shared(monitor, address))
        (void)flitsim_store_read(&monitor->truth, address, data);
}

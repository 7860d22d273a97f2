/* Decides which row of a coherent cache runs when, and finds it a way and a tracker. */
#include "cxl/cache/agent_internal.h"

#include <inttypes.h>

/* CacheFlushed has no line. Its tracker goes by an address that no memory has. */
#define NO_LINE ((UINT64_C(1) << ADDRESS_BITS) - LINE_BYTES)

/* Trackers */

/* For a miss, and for its victim. */
static bool has_room(const struct agent *agent)
{
    return agent->misses_busy < agent->setup.cache.misses &&
           agent->trackers_busy + 2 <= agent->tracker_limit;
}

RARELY_RUN static bool make_tracker(struct agent *agent)
{
    struct tracker *tracker = ARENA_NEW(&agent->sim->arena, struct tracker);

    if (tracker == NULL) {
        flitsim_halt_memory(agent->sim);
        return false;
    }
    tracker->cqid = (uint16_t)agent->trackers_made;
    agent->by_cqid[agent->trackers_made++] = tracker;
    agent->free_trackers = tracker;
    return true;
}

/* Gives the line a tracker. False when memory has run out. */
static bool track(struct agent *agent, struct line *line)
{
    if (agent->free_trackers == NULL && !make_tracker(agent))
        return false;
    struct tracker *tracker = agent->free_trackers;

    agent->free_trackers = tracker->next;
    tracker->next = NULL;
    tracker->address = line->address;
    tracker->way = line->way;
    tracker->operation = line->operation;
    tracker->is_miss = line->operation != NULL;
    tracker->watching = line->signal.event <= LOAD_CURRENT &&
                        flitsim_monitor_is_shared(agent->setup.monitor, line->address);
    if (tracker->watching)
        flitsim_monitor_watch(agent->setup.monitor, &tracker->watch, line->address);
    *flitsim_agent_tracker_link(agent, line->address) = tracker;
    agent->trackers_busy++;
    agent->misses_busy += tracker->is_miss;
    line->tracker = tracker;
    if (line->way != NO_WAY)
        flitsim_cache_pin(&agent->array, line->way, tracker);
    else
        line->data = tracker->data;
    return true;
}

/* Those that waited for the line are older than any that are blocked, so they go first. */
static void untrack(struct agent *agent, struct tracker *tracker)
{
    *flitsim_agent_tracker_link(agent, tracker->address) = tracker->next;
    if (tracker->watching)
        flitsim_monitor_unwatch(agent->setup.monitor, &tracker->watch);
    for (struct fifo_node *node = tracker->waiting.head; node != NULL; node = node->next)
        flitsim_journey_mark(&CONTAINER_OF(node, struct access, node)->journey, STAGE_ORDER_WAIT,
                             flitsim_now(agent->sim));
    if (!flitsim_fifo_empty(&tracker->waiting) ||
        tracker->way - agent->crowded_set < agent->array.ways_per_set)
        agent->crowded_set = NO_WAY;
    flitsim_fifo_prepend(&agent->blocked, &tracker->waiting);
    if (UNLIKELY(tracker->address == NO_LINE))
        agent->restraints &= ~(unsigned)AWAITS_FLUSHED;
    agent->trackers_busy--;
    agent->misses_busy -= tracker->is_miss;
    tracker->next = agent->free_trackers;
    agent->free_trackers = tracker;
}

/* Lines */

static struct line find_line(const struct agent *agent, uint64_t address)
{
    struct tracker *tracker = *flitsim_agent_tracker_link(agent, address);

    if (tracker != NULL)
        return flitsim_agent_tracked_line(agent, tracker);
    return flitsim_agent_stable_line(agent, address, flitsim_cache_find(&agent->array, address));
}

static const struct state_info *state_of(const void *cache, uint64_t address)
{
    return &flitsim_agent_protocol(cache, address)->states[find_line(cache, address).state];
}

static void vacate(struct agent *agent, size_t way)
{
    flitsim_cache_vacate(&agent->array, way);
    agent->resident_lines--;
}

void flitsim_agent_settle(struct agent *agent, const struct line *line)
{
    struct tracker *tracker = line->tracker;

    if (tracker != NULL) {
        tracker->state = line->state;
        tracker->uqid = line->uqid;
        if (!flitsim_is_stable(line->state) || tracker->in_media)
            return;
        untrack(agent, tracker);
    }
    if (line->way == NO_WAY)
        return;
    agent->array.ways[line->way].state = line->state;
    flitsim_cache_pin(&agent->array, line->way, NULL);
    if (line->state == LINE_I)
        vacate(agent, line->way);
}

static const struct row *choose(struct agent *agent, const struct line *line)
{
    struct own_memory *own = agent->setup.own;

    if (!flitsim_agent_owns(agent, line->address))
        return flitsim_choose(&agent->chooser, line->state, line->signal.event, 0);
    return flitsim_choose(&own->chooser, line->state, line->signal.event,
                          own->facts(own, line->address, line->signal.meta));
}

/* Operations */

/* Whether an operation's row leaves the line waiting, for the host or for the device's media. */
static bool takes_time(const struct row *row)
{
    return (row->next != SAME && !flitsim_is_stable(row->next)) ||
           row->actions[0].kind >= READ_MEMORY;
}

RARELY_RUN static const struct row *
choose_eviction(const struct agent *agent, const struct line *line, const struct row *usual)
{
    const struct table *table = &agent->chooser.table;
    uint8_t indices[MOST_CANDIDATES];
    size_t count = flitsim_table_choices(table, line->state, EVICT, 0, indices);

    for (size_t i = 0; i < count && !flitsim_agent_owns(agent, line->address); i++)
        if (table->rows[indices[i]]->actions[0].argument == agent->clean_eviction)
            return table->rows[indices[i]];
    return usual;
}

/* The line leaves its way at once, and waits in its tracker. There is room for that. */
static void evict(struct agent *agent, size_t way, struct access *operation)
{
    struct line line =
        flitsim_agent_stable_line(agent, flitsim_cache_address(&agent->array, way), way);

    line.signal.event = EVICT;
    line.operation = operation;
    const struct row *row = choose(agent, &line);
    if (UNLIKELY(agent->clean_eviction != 0))
        row = choose_eviction(agent, &line, row);
    agent->stats.writebacks += line.state == LINE_M;
    if (takes_time(row)) {
        line.way = NO_WAY;
        if (!track(agent, &line))
            return;
        if (flitsim_agent_protocol(agent, line.address)->states[line.state].holds_data)
            memcpy(line.data, agent->array.data[way], LINE_BYTES);
        line.tracker->poisoned = agent->array.ways[way].poisoned;
        vacate(agent, way);
    }
    flitsim_agent_run_row(agent, &line, row);
    flitsim_agent_settle(agent, &line);
}

static bool allocate(struct agent *agent, struct line *line)
{
    size_t way = flitsim_cache_victim(&agent->array, line->address);

    if (way == NO_WAY) {
        agent->crowded_set = flitsim_cache_set(&agent->array, line->address);
        return false;
    }
    if (flitsim_cache_is_occupied(&agent->array, way))
        evict(agent, way, NULL);
    flitsim_cache_assign(&agent->array, way, line->address);
    agent->resident_lines++;
    line->way = way;
    line->data = agent->array.data[way];
    return true;
}

/* Returns false if there is no room. */
static bool run_operation(struct agent *agent, struct line *line, const struct row *row)
{
    unsigned event = line->signal.event;
    bool needs_way = line->way == NO_WAY && event <= STORE_LINE && event != LOAD_CURRENT;
    bool is_miss = takes_time(row);

    if ((is_miss || needs_way) && !has_room(agent))
        return false;
    if ((needs_way && !allocate(agent, line)) || (is_miss && !track(agent, line)))
        return false;
    if (line->way != NO_WAY)
        flitsim_cache_touch(&agent->array, line->way);
    if (event < EVICT)
        *(is_miss ? &agent->stats.misses : &agent->stats.hits) += 1;
    flitsim_agent_run_row(agent, line, row);
    flitsim_agent_settle(agent, line);
    return true;
}

/* Evicts as far as there is room. Returns whether the cache is empty and at rest. */
static bool empty_cache(struct agent *agent)
{
    size_t way_count = agent->array.sets * agent->array.ways_per_set;

    for (; agent->resident_lines > 0; agent->flush_way = (agent->flush_way + 1) % way_count) {
        if (agent->array.ways[agent->flush_way].pending != NULL || !has_room(agent))
            return false;
        if (flitsim_cache_is_occupied(&agent->array, agent->flush_way))
            evict(agent, agent->flush_way, NULL);
    }
    return agent->trackers_busy == 0;
}

/* Nothing may follow until the host has answered CacheFlushed, since a request could pass that. */
RARELY_RUN static bool start_cache_flush(struct agent *agent, struct access *access)
{
    struct line line = flitsim_agent_stable_line(agent, NO_LINE, NO_WAY);

    line.signal.event = ALL_FLUSHED;
    line.operation = access;
    if (!empty_cache(agent) || !run_operation(agent, &line, choose(agent, &line)))
        return false;
    agent->restraints |= AWAITS_FLUSHED;
    return true;
}

/* A page has a bias only in the device's own memory. */
static bool is_about_bias(struct agent *agent, struct access *access)
{
    bool owned = flitsim_agent_owns(agent, access->address);

    if (access->operation < OP_RECLAIM || (access->operation == OP_RECLAIM && owned))
        return false;
    if (owned)
        agent->setup.own->set_bias(agent->setup.own, access->address,
                                   access->operation == OP_SET_DEVICE_BIAS);
    flitsim_agent_answer(agent, access);
    return true;
}

ALL_INLINED NEVER_INLINED bool flitsim_agent_start(struct agent *agent, struct access *access,
                                                   enum operation operation)
{
    access->result = ACCESS_DONE;
    if (UNLIKELY(operation == OP_FLUSH_CACHE))
        return start_cache_flush(agent, access);
    if (is_about_bias(agent, access))
        return true;

    for (;;) {
        struct line line = find_line(agent, access->address);
        if (line.tracker != NULL) {
            flitsim_fifo_push(&line.tracker->waiting, &access->node);
            return true;
        }
        line.signal.event = (uint8_t)flitsim_event_of(operation, access->mask == WHOLE_LINE);
        line.operation = access;
        bool is_evict = line.signal.event == EVICT && line.way != NO_WAY;
        const struct row *row = is_evict ? NULL : choose(agent, &line);
        if (LIKELY(row != NULL))
            return run_operation(agent, &line, row);

        /* The operation is an eviction, or needs one first. */
        if (!has_room(agent))
            return false;
        evict(agent, line.way, is_evict ? access : NULL);
        if (is_evict)
            return true;
    }
}

static inline bool start(struct agent *agent, struct access *access)
{
    if (UNLIKELY(agent->restraints != 0))
        return flitsim_agent_start_restrained(agent, access);
    return flitsim_agent_start(agent, access, access->operation);
}

NEVER_INLINED void flitsim_agent_try_blocked(struct agent *agent)
{
    while (!flitsim_fifo_empty(&agent->blocked) && !agent->sim->clock.halted) {
        struct access *access = FIFO_POP(&agent->blocked, struct access);

        flitsim_journey_mark(&access->journey, STAGE_CACHE_WAIT, flitsim_now(agent->sim));
        if (!start(agent, access)) {
            flitsim_fifo_push_front(&agent->blocked, &access->node);
            return;
        }
    }
}

/* Only a tracker that ends can make room, or free a line. */
static void start_blocked(struct agent *agent, const struct line *line)
{
    if (UNLIKELY(!flitsim_fifo_empty(&agent->blocked)) && agent->crowded_set == NO_WAY &&
        flitsim_is_stable(line->state))
        flitsim_agent_try_blocked(agent);
}

static void submit(struct memory *memory, struct access *access)
{
    struct agent *agent = CONTAINER_OF(memory, struct agent, memory);

    if (LIKELY(flitsim_fifo_empty(&agent->blocked)) && start(agent, access))
        return;
    flitsim_fifo_push(&agent->blocked, &access->node);
}

/* Messages */

static struct line line_for(const struct agent *agent, const struct message *message,
                            struct signal signal)
{
    if (message->channel != H2D_RSP && message->channel != H2D_DATA)
        return find_line(agent, signal.address);

    /* A free tracker is in a stable state, which takes neither of these. */
    if (signal.cqid < agent->trackers_made)
        return flitsim_agent_tracked_line(agent, agent->by_cqid[signal.cqid]);
    return flitsim_agent_stable_line(agent, NO_LINE, NO_WAY);
}

ALL_INLINED void flitsim_agent_receive(struct agent *agent, struct parcel *parcel)
{
    const struct message *message = &parcel->message;
    struct signal signal = flitsim_decode_for_cache(message);
    struct line line = line_for(agent, message, signal);

    line.signal = signal;
    line.incoming = parcel;
    if (message->channel != H2D_DATA && (signal.event < GO_I || signal.event > GO_ERR))
        line.uqid = signal.uqid;
    agent->stats.snoops += message->channel == H2D_REQ;

    const struct row *row =
        UNLIKELY(flitsim_agent_shuts_out(agent, signal.event)) ? NULL : choose(agent, &line);
    if (LIKELY(row != NULL)) {
        flitsim_agent_run_row(agent, &line, row);
        flitsim_agent_settle(agent, &line);
    } else if (!flitsim_agent_take_exception(agent, &line)) {
        flitsim_monitor_illegal(agent->setup.monitor,
                                (struct history_entry){ flitsim_now(agent->sim), line.address,
                                                        flitsim_agent_protocol(agent, line.address),
                                                        (uint8_t)agent->number, PARTY_HOME,
                                                        signal.event, line.state, NO_ROW });
    }
    flitsim_fabric_free_parcel(agent->setup.fabric, parcel);
    start_blocked(agent, &line);
}

void flitsim_agent_media_done(struct agent *agent, struct tracker *tracker)
{
    struct line line = flitsim_agent_tracked_line(agent, tracker);

    tracker->in_media = false;
    if (tracker->operation != NULL)
        flitsim_agent_answer(agent, tracker->operation);
    flitsim_agent_settle(agent, &line);
    start_blocked(agent, &line);
}

void flitsim_agent_describe_waits(const struct agent *agent, struct text *text)
{
    for (unsigned cqid = 0; cqid < agent->trackers_made; cqid++) {
        const struct tracker *tracker = agent->by_cqid[cqid];
        if (flitsim_is_stable(tracker->state))
            continue;
        flitsim_text_printf(
            text, "; %s has %u open, such as line 0x%" PRIx64 " in %s", agent->setup.name,
            agent->trackers_busy, tracker->address,
            flitsim_agent_protocol(agent, tracker->address)->states[tracker->state].name);
        return;
    }
}

struct agent *flitsim_agent_new(const struct agent_setup *setup)
{
    const struct cache_config *cache = &setup->cache;
    struct sim *sim = setup->fabric->sim;
    struct agent *agent = ARENA_NEW(&sim->arena, struct agent);

    if (agent == NULL)
        return NULL;
    agent->memory.submit = submit;
    agent->setup = *setup;
    agent->sim = sim;
    agent->crowded_set = NO_WAY;
    agent->errands = POOL_OF(struct errand, &sim->arena);
    agent->number =
        flitsim_monitor_add_cache(setup->monitor, setup->name, (struct witness){ agent, state_of });
    agent->tracker_limit = (unsigned)min_u64(2 * cache->misses, QUEUE_IDS);
    agent->bucket_mask = 4 * next_power_of_two(agent->tracker_limit) - 1;
    agent->by_cqid = ARENA_ARRAY(&sim->arena, struct tracker *, agent->tracker_limit);
    agent->buckets = ARENA_ARRAY(&sim->arena, struct tracker *, agent->bucket_mask + 1);
    if (cache->bytes_per_s > 0)
        agent->line_time_ps = LINE_BYTES * (double)SECOND / (double)cache->bytes_per_s;
    flitsim_delay_line_init(&agent->answers, &sim->clock, flitsim_release_to_issuer, NULL);
    flitsim_chooser_init(&agent->chooser, &flitsim_cache_protocol, &setup->habits, sim->seed,
                         setup->name);

    bool ready =
        flitsim_cache_array_init(&agent->array, &sim->arena, cache->size_bytes, cache->ways);
    return ready && agent->by_cqid != NULL && agent->buckets != NULL ? agent : NULL;
}

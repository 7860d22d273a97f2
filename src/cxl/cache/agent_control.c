/* What a device's cache does beside its tables: it obeys its registers, and outlives its link. */
#include "cxl/cache/agent_internal.h"

static void restrain(struct agent *agent, enum restraint restraint, bool set)
{
    agent->restraints = set ? agent->restraints | restraint : agent->restraints & ~restraint;
}

void flitsim_agent_set_enabled(struct agent *agent, bool enabled)
{
    restrain(agent, CACHE_IS_OFF, !enabled);
}

void flitsim_agent_disable_caching(struct agent *agent, bool disabled)
{
    restrain(agent, CACHING_IS_DISABLED, disabled);
}

/* Errands */

static void end_errand(struct access *access)
{
    struct errand *errand = CONTAINER_OF(access, struct errand, access);

    if (errand->join != NULL)
        flitsim_join_end_job(errand->join);
    flitsim_pool_give(&errand->agent->errands, errand);
}

/* NULL when memory has run out, which halts the simulation. */
static struct access *new_errand(struct agent *agent, enum operation operation, uint64_t address,
                                 struct join *join)
{
    struct errand *errand = flitsim_pool_take(&agent->errands);

    if (errand == NULL) {
        flitsim_halt_memory(agent->sim);
        return NULL;
    }
    *errand = (struct errand){
        .access = { address, WHOLE_LINE, end_errand, .operation = (uint8_t)operation },
        .agent = agent,
        .join = join,
    };
    flitsim_journey_begin(&errand->access.journey, flitsim_now(agent->sim));
    return &errand->access;
}

void flitsim_agent_write_back(struct agent *agent, struct join *invalid)
{
    struct access *flush = new_errand(agent, OP_FLUSH_CACHE, 0, invalid);

    if (flush == NULL)
        return;
    flitsim_join_add_job(invalid);
    flitsim_submit(&agent->memory, flush);
}

/* Operations */

static bool end_at_once(struct agent *agent, struct access *access, enum access_result result)
{
    access->result = result;
    flitsim_agent_answer(agent, access);
    return true;
}

/* An atomic can run only in the cache. The eviction goes before all else that waits. */
static bool start_passing_atomic(struct agent *agent, struct access *access)
{
    if (!flitsim_agent_start(agent, access, OP_ATOMIC))
        return false;
    struct access *eviction = new_errand(agent, OP_EVICT, access->address, NULL);

    if (eviction != NULL && !flitsim_agent_start(agent, eviction, OP_EVICT))
        flitsim_fifo_push_front(&agent->blocked, &eviction->node);
    return true;
}

static bool start_uncached(struct agent *agent, struct access *access)
{
    enum operation operation = access->operation;

    if (operation == OP_ATOMIC)
        return start_passing_atomic(agent, access);
    if (operation == OP_PREFETCH_OWN)
        return end_at_once(agent, access, ACCESS_DONE);
    if (flitsim_is_load(operation))
        operation = OP_LOAD_UNCACHED;
    return flitsim_agent_start(agent, access,
                               operation == OP_STORE ? OP_STORE_UNCACHED : operation);
}

/* Even an operation that fails keeps its place among those of its line. */
bool flitsim_agent_start_restrained(struct agent *agent, struct access *access)
{
    struct tracker *tracker = *flitsim_agent_tracker_link(agent, access->address);

    if (agent->restraints & AWAITS_FLUSHED)
        return false;
    if (tracker != NULL && access->operation != OP_FLUSH_CACHE) {
        flitsim_fifo_push(&tracker->waiting, &access->node);
        return true;
    }
    if (agent->restraints & LINK_IS_DOWN)
        return end_at_once(agent, access, ACCESS_UNREACHABLE);
    if (access->complete == end_errand)
        return flitsim_agent_start(agent, access, access->operation);
    if (agent->restraints & CACHE_IS_OFF)
        return end_at_once(agent, access, ACCESS_REFUSED);
    return start_uncached(agent, access);
}

/* Failures */

static void fail_line(struct agent *agent, struct line *line, enum access_result result)
{
    if (line->operation != NULL)
        end_at_once(agent, line->operation, result);
    line->tracker->operation = NULL;
    line->tracker->half_refused = false;
    line->state = LINE_I;
    flitsim_agent_settle(agent, line);
}

#define READ_REFUSALS SET(GO_I, GO_ERR, DATA_ERR)

/* How the host refuses a request for the device's own memory: on CXL.cache, as it would any other
 * (CXL 2.0 section 3.2.4.2). */
static const struct refusal {
    uint64_t events;
    bool has_two_messages;
} refusals[DCOH_STATE_COUNT] = {
    [IS_F] = { READ_REFUSALS, true },       [IA_F] = { READ_REFUSALS, true },
    [IE_F] = { READ_REFUSALS, true },       [IM_F] = { READ_REFUSALS, true },
    [CURRENT_F] = { SET(DATA_ERR), false }, [WRITE_F] = { SET(GO_ERR_WRITE_PULL, EXT_CMP), true },
    [FLUSH_F] = { SET(GO_ERR), false },     [RECLAIM_F] = { SET(GO_ERR), false },
};

static bool take_refusal(struct agent *agent, struct line *line)
{
    unsigned event = line->signal.event;

    if (event >= CACHE_EVENT_COUNT || (refusals[line->state].events >> event & 1) == 0)
        return false;

    /* To store a whole line, it has asked for no data. */
    bool wants_no_data =
        line->state == IM_F && flitsim_event_of(line->operation->operation,
                                                line->operation->mask == WHOLE_LINE) == STORE_LINE;
    if (event == GO_ERR_WRITE_PULL)
        flitsim_agent_send_refused_store(agent, line);
    if (refusals[line->state].has_two_messages && !wants_no_data && !line->tracker->half_refused)
        line->tracker->half_refused = true;
    else
        fail_line(agent, line, ACCESS_REFUSED);
    return true;
}

bool flitsim_agent_take_exception(struct agent *agent, struct line *line)
{
    unsigned event = line->signal.event;

    if (flitsim_agent_owns(agent, line->address) && !flitsim_agent_shuts_out(agent, event))
        return take_refusal(agent, line);
    if (agent->setup.own == NULL || event < FIRST_MEM_REQUEST || event >= MEM_READ_FORWARD)
        return false;
    agent->setup.own->serve_undecoded(agent->setup.own, line);
    return true;
}

/* An operation that waits only for the device's own media has taken effect, and ends as usual. */
static void drop_line(struct agent *agent, struct line line)
{
    if (line.state == LINE_M && flitsim_agent_owns(agent, line.address)) {
        struct line dirty = line;

        dirty.tracker = NULL; /* nothing waits for this write */
        agent->setup.own->act(agent->setup.own, &dirty, (struct action){ WRITE_BACK, 0 });
    }
    if (line.tracker == NULL || line.tracker->in_media) {
        line.state = LINE_I;
        if (line.tracker != NULL && line.way != NO_WAY) {
            flitsim_cache_vacate(&agent->array, line.way);
            agent->resident_lines--;
            line.tracker->way = NO_WAY;
        }
        flitsim_agent_settle(agent, &line);
        return;
    }
    if (line.operation != NULL)
        flitsim_journey_break_off(&line.operation->journey, STAGE_DEVICE, flitsim_now(agent->sim));
    fail_line(agent, &line, ACCESS_UNREACHABLE);
}

void flitsim_agent_link_changed(struct agent *agent, bool up)
{
    const struct cache_array *array = &agent->array;

    restrain(agent, LINK_IS_DOWN, !up);
    if (up)
        return;
    for (unsigned cqid = 0; cqid < agent->trackers_made; cqid++) {
        struct tracker *tracker = agent->by_cqid[cqid];

        if (!flitsim_is_stable(tracker->state) || tracker->in_media)
            drop_line(agent, flitsim_agent_tracked_line(agent, tracker));
    }
    for (size_t way = 0; agent->resident_lines > 0; way++)
        if (flitsim_cache_is_occupied(array, way))
            drop_line(agent,
                      flitsim_agent_stable_line(agent, flitsim_cache_address(array, way), way));
    agent->crowded_set = NO_WAY;
    flitsim_agent_try_blocked(agent);
}

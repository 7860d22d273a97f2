/* What the actions of the cache's table mean in a timed system. */
#include "cxl/cache/agent_internal.h"

/* The cache's delay and bandwidth are spent here, after any miss. */
void flitsim_agent_answer(struct agent *agent, struct access *access)
{
    uint64_t now_ps = flitsim_now(agent->sim);
    double turn_ps = agent->free_ps > (double)now_ps ? agent->free_ps : (double)now_ps;
    uint64_t start_ps = max_u64((uint64_t)turn_ps, now_ps);

    agent->free_ps = turn_ps + agent->line_time_ps;
    flitsim_journey_mark(&access->journey, STAGE_HOST, now_ps); /* for a second response */
    flitsim_journey_mark(&access->journey, STAGE_CACHE_WAIT, start_ps);
    flitsim_journey_mark(&access->journey, STAGE_CACHE, start_ps + agent->setup.cache.latency_ps);
    flitsim_delay_line_add(&agent->answers, access, start_ps + agent->setup.cache.latency_ps);
}

/* NULL when memory has run out, which halts the simulation. */
static struct parcel *new_message(struct agent *agent, const struct line *line, unsigned event)
{
    struct parcel *parcel = flitsim_fabric_new_parcel(agent->setup.fabric);

    if (parcel != NULL)
        flitsim_encode_for_home(
            &parcel->message,
            (struct signal){ .event = (uint8_t)event,
                             .cqid = line->tracker != NULL ? line->tracker->cqid : 0,
                             .uqid = line->uqid,
                             .address = line->address });
    return parcel;
}

static void request(struct agent *agent, const struct line *line, unsigned event)
{
    struct parcel *parcel = new_message(agent, line, event);
    uint64_t ready_ps = flitsim_now(agent->sim) + agent->setup.latency_ps;

    if (parcel == NULL)
        return;
    if (line->operation != NULL)
        parcel->journey = &line->operation->journey;
    flitsim_journey_mark(parcel->journey, STAGE_DEVICE, ready_ps);
    agent->stats.requests[event]++;
    agent->setup.send(agent->setup.owner, parcel, ready_ps);
}

/* `data` is NULL for a snoop's answer. Any reply needs a look into the cache first. */
static void reply(struct agent *agent, const struct line *line, unsigned event, const uint8_t *data,
                  uint64_t mask)
{
    struct parcel *parcel = new_message(agent, line, event);

    if (parcel == NULL)
        return;
    if (data != NULL)
        memcpy(parcel->message.data, data, LINE_BYTES);
    if (data != NULL && UNLIKELY(data == line->data ? *flitsim_agent_poison_of(agent, line)
                                                    : line->operation->poisoned))
        flitsim_message_set(&parcel->message, D2H_DATA_POISON, 1);
    if (mask != WHOLE_LINE) {
        parcel->message.transfer = TRANSFER_ENABLES;
        parcel->message.byte_enables = mask;
    }
    agent->setup.send(agent->setup.owner, parcel,
                      flitsim_now(agent->sim) + agent->setup.cache.latency_ps +
                          agent->setup.latency_ps);
}

void flitsim_agent_send_refused_store(struct agent *agent, const struct line *line)
{
    reply(agent, line, LINE_DATA, line->operation->data, line->operation->mask);
}

/* A cache learns only after the pull that the host refuses a WrInv. */
static void note_store(struct agent *agent, const struct line *line)
{
    struct monitor *monitor = agent->setup.monitor;

    if (flitsim_monitor_is_shared(monitor, line->address) &&
        (line->signal.event != WRITE_PULL || !monitor->is_discarded(monitor, line->uqid)))
        flitsim_monitor_stored(monitor, line->operation);
}

static void check_operation(struct agent *agent, const struct line *line)
{
    const struct access *access = line->operation;
    const struct tracker *tracker = line->tracker;
    bool stores = flitsim_is_store(access->operation);

    if (!stores || access->mask != WHOLE_LINE)
        flitsim_monitor_found(agent->setup.monitor, agent->number, access, line->data,
                              tracker != NULL && tracker->watching ? &tracker->watch : NULL);
    if (stores || access->operation == OP_ATOMIC)
        flitsim_monitor_stored(agent->setup.monitor, access);
}

/* A load or an atomic consumes the poison, and fails. A store to part of the line is swallowed by
 * it. Returns false for a store to all of the line, which cures it. */
RARELY_RUN static bool meet_poison(struct agent *agent, const struct line *line)
{
    struct access *access = line->operation;
    struct monitor *monitor = agent->setup.monitor;

    if (flitsim_is_store(access->operation) && access->mask == WHOLE_LINE) {
        *flitsim_agent_poison_of(agent, line) = false;
        return false;
    }
    if (flitsim_monitor_is_shared(monitor, line->address))
        flitsim_monitor_found_poison(monitor, agent->number, line->address, line->data);
    if (!flitsim_is_store(access->operation) && access->operation != OP_PREFETCH_OWN) {
        memcpy(access->data, line->data, LINE_BYTES);
        access->result = ACCESS_POISONED;
    }
    return true;
}

static void perform(struct agent *agent, const struct line *line)
{
    struct access *access = line->operation;

    if (UNLIKELY(*flitsim_agent_poison_of(agent, line)) && meet_poison(agent, line))
        return;
    if (flitsim_monitor_is_shared(agent->setup.monitor, line->address))
        check_operation(agent, line);
    if (flitsim_is_store(access->operation)) {
        flitsim_line_merge(line->data, access->data, access->mask);
        return;
    }
    memcpy(access->data, line->data, LINE_BYTES);
    if (access->operation == OP_ATOMIC)
        flitsim_atomic_apply(access->atomic, line->data);
}

/* An operation that needs the device's media ends when that does. */
static void end_operation(struct agent *agent, const struct line *line)
{
    if (line->operation == NULL)
        return;
    if (line->tracker != NULL && line->tracker->in_media)
        return;
    if (line->tracker != NULL)
        line->tracker->operation = NULL;
    flitsim_agent_answer(agent, line->operation);
}

static void act(struct agent *agent, const struct line *line, struct action action)
{
    switch (action.kind) {
    case REQUEST:
        request(agent, line, action.argument);
        break;
    case ANSWER:
        reply(agent, line, action.argument, NULL, WHOLE_LINE);
        break;
    case SEND_LINE:
        reply(agent, line, action.argument, line->data, WHOLE_LINE);
        break;
    case SEND_STORE:
    case SEND_REFUSED_STORE:
        if (action.kind == SEND_STORE)
            note_store(agent, line);
        reply(agent, line, LINE_DATA, line->operation->data, line->operation->mask);
        break;
    case FILL:
        assert(line->incoming != NULL);
        memcpy(line->data, line->incoming->message.data, LINE_BYTES);
        *flitsim_agent_poison_of(agent, line) =
            flitsim_message_get(&line->incoming->message, H2D_DATA_POISON);
        break;
    case PERFORM:
        perform(agent, line);
        break;
    case COMPLETE:
    case FAIL:
        if (action.kind == FAIL)
            line->operation->result = ACCESS_REFUSED;
        end_operation(agent, line);
        break;
    default:
        if (action.kind == STORE_TO_MEMORY)
            note_store(agent, line);
        agent->setup.own->act(agent->setup.own, line, action);
    }
}

void flitsim_agent_run_row(struct agent *agent, struct line *line, const struct row *row)
{
    struct monitor *monitor = agent->setup.monitor;
    const struct protocol *protocol = flitsim_agent_protocol(agent, line->address);
    uint8_t next = flitsim_next_state(row, line->state);
    char rights = protocol->states[next].mesi;

    flitsim_history_add(
        &monitor->history,
        (struct history_entry){
            .at_ps = flitsim_now(agent->sim),
            .address = line->address,
            .protocol = protocol,
            .party = (uint8_t)agent->number,
            .sender = (uint8_t)(line->incoming != NULL ? PARTY_HOME : agent->number),
            .event = line->signal.event,
            .state = line->state,
            .next = next,
        });
    if (monitor->cache_count > 1 && rights != 'I' && rights != protocol->states[line->state].mesi)
        flitsim_monitor_gained(monitor, agent->number, line->address, &protocol->states[next]);
    for (const struct action *action = row->actions; action->kind != 0; action++)
        act(agent, line, *action);
    line->state = next;
}

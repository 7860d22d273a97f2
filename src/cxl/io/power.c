#include "cxl/io/power.h"

#define INITIAL_CREDITS 1U
#define DEVICE_AGENT_ID 1U

static bool is_host(const struct power_agent *agent)
{
    return agent->transactor->port->setup.direction == DOWN;
}

static struct clock *clock_of(const struct power_agent *agent)
{
    return &agent->transactor->sim->clock;
}

static enum pm_opcode opcode_of(const struct pm_message *message)
{
    return (enum pm_opcode)flitsim_pm_get(message, PM_OPCODE);
}

static bool is_go(const struct pm_message *message)
{
    return opcode_of(message) == PM_PMREQ && flitsim_pm_get(message, PM_GO);
}

/* The end of a host's request */

static void run_soon(struct power_agent *agent)
{
    flitsim_timer_set_by(clock_of(agent), &agent->work_timer, clock_of(agent)->now_ps);
}

static void end_request(struct power_agent *agent, struct power_request *request,
                        enum power_result result)
{
    request->result = result;
    flitsim_fifo_push(&agent->over, &request->node);
    run_soon(agent);
}

static void end_current(struct power_agent *agent, enum power_result result)
{
    flitsim_timer_cancel(clock_of(agent), &agent->patience_timer);
    agent->has_outgoing &= !agent->introduced; /* until then, that is AGENT_INFO */
    end_request(agent, agent->current, result);
    agent->current = NULL;
}

/* Sending */

static void post(struct power_agent *agent, struct pm_message message)
{
    struct io_parcel *parcel = flitsim_io_parcel_new(agent->transactor->port, flitsim_pm_header());

    if (parcel == NULL)
        return;
    flitsim_pm_set(&message, PM_AGENT, agent->id);
    flitsim_pm_pack(&message, parcel->tlp.payload);
    flitsim_io_post(agent->transactor, parcel, clock_of(agent)->now_ps);
}

static void give_credits(struct power_agent *agent, unsigned count, unsigned target_id)
{
    struct pm_message message = flitsim_pm_message(PM_CREDIT_RTN);

    flitsim_pm_set(&message, PM_CREDITS, count);
    flitsim_pm_set(&message, PM_TARGET_AGENT, target_id);
    post(agent, message);
}

static void send_outgoing(struct power_agent *agent)
{
    if (!agent->has_outgoing || agent->credits < flitsim_pm_takes_credit(&agent->outgoing))
        return;
    agent->credits -= flitsim_pm_takes_credit(&agent->outgoing);
    agent->has_outgoing = false;
    post(agent, agent->outgoing);
    if (is_host(agent) && is_go(&agent->outgoing))
        end_current(agent, POWER_ANSWERED);
}

static void send(struct power_agent *agent, struct pm_message message)
{
    agent->outgoing = message;
    agent->has_outgoing = true;
    send_outgoing(agent);
}

static struct pm_message describe_self(const struct power_agent *agent)
{
    struct pm_message message = flitsim_pm_message(PM_AGENT_INFO);

    flitsim_pm_set(&message, PM_HAS_MESSAGES, 1);
    flitsim_pm_set(&message, PM_HAS_GPF, agent->owner.has_gpf);
    return message;
}

/* The host */

static void give_up(struct timer *timer)
{
    end_current(CONTAINER_OF(timer, struct power_agent, patience_timer), POWER_TIMED_OUT);
}

/* AGENT_INFO is over. */
static void send_current(struct power_agent *agent)
{
    const struct pm_message *message = &agent->current->message;

    if (opcode_of(message) == PM_GPF && !(agent->owner.has_gpf && agent->peer_has_gpf))
        end_current(agent, POWER_UNSUPPORTED);
    else
        send(agent, *message);
}

static void work(struct timer *timer)
{
    struct power_agent *agent = CONTAINER_OF(timer, struct power_agent, work_timer);
    struct fifo over = agent->over;

    agent->over = (struct fifo){ 0 };
    while (!flitsim_fifo_empty(&over)) {
        struct power_request *request = FIFO_POP(&over, struct power_request);

        request->complete(request);
    }
    if (agent->current != NULL || flitsim_fifo_empty(&agent->waiting))
        return;
    agent->current = FIFO_POP(&agent->waiting, struct power_request);
    if (agent->current->patience_ps != 0) {
        flitsim_timer_set(clock_of(agent), &agent->patience_timer,
                          clock_of(agent)->now_ps + agent->current->patience_ps);
    }
    if (agent->introduced)
        send_current(agent);
}

void flitsim_power_ask(struct power_agent *agent, struct power_request *request)
{
    assert(is_host(agent) && opcode_of(&request->message) != PM_AGENT_INFO);
    if (!agent->enabled) {
        end_request(agent, request, POWER_NO_LINK);
        return;
    }
    flitsim_fifo_push(&agent->waiting, &request->node);
    run_soon(agent);
}

static void take_response(struct power_agent *agent, const struct pm_message *response)
{
    struct power_request *request = agent->current;

    if (!agent->introduced) {
        agent->introduced = opcode_of(response) == PM_AGENT_INFO;
        if (agent->introduced && request != NULL)
            send_current(agent);
    } else if (request != NULL && !agent->has_outgoing &&
               opcode_of(response) == opcode_of(&request->message)) {
        request->message = *response;
        end_current(agent, POWER_ANSWERED);
    }
}

/* The device */

void flitsim_power_answer(struct power_agent *agent, uint64_t ticket, struct pm_message response)
{
    if (ticket != agent->ticket)
        return;
    agent->ticket++;
    flitsim_pm_set(&response, PM_REQUEST, 0);
    send(agent, response);
}

static void take_request(struct power_agent *agent, const struct pm_message *request)
{
    uint64_t ticket = ++agent->ticket;

    if (opcode_of(request) == PM_AGENT_INFO) {
        agent->introduced = true;
        flitsim_power_answer(agent, ticket, describe_self(agent));
    } else if (agent->owner.asked != NULL) {
        agent->owner.asked(agent->owner.part, request, ticket);
    } else if (!is_go(request)) {
        flitsim_power_answer(agent, ticket, *request);
    }
}

/* Receiving */

/* The peer's first credits call for the device's own, or for the host's AGENT_INFO. */
static void take_credits(struct power_agent *agent, const struct pm_message *message)
{
    bool is_first = !agent->has_heard;

    agent->has_heard = true;
    agent->credits += (unsigned)flitsim_pm_get(message, PM_CREDITS);
    if (!is_first) {
        send_outgoing(agent);
    } else if (is_host(agent)) {
        send(agent, describe_self(agent));
    } else {
        agent->id = (unsigned)flitsim_pm_get(message, PM_TARGET_AGENT);
        give_credits(agent, INITIAL_CREDITS, 0);
    }
}

static bool is_known(const struct power_agent *agent, enum pm_opcode opcode)
{
    return opcode == PM_AGENT_INFO || opcode == PM_RESETPREP || opcode == PM_PMREQ ||
           (opcode == PM_GPF && agent->owner.has_gpf);
}

/* What it does not know, it drops. */
static void take_message(struct power_agent *agent, const struct pm_message *message)
{
    bool is_request = flitsim_pm_get(message, PM_REQUEST) || is_go(message);

    if (flitsim_pm_takes_credit(message))
        give_credits(agent, 1, 0);
    if (!is_known(agent, opcode_of(message)) || is_request == is_host(agent))
        return;
    if (opcode_of(message) == PM_AGENT_INFO)
        agent->peer_has_gpf = flitsim_pm_get(message, PM_HAS_GPF);
    if (is_request)
        take_request(agent, message);
    else
        take_response(agent, message);
}

static bool take(struct io_service *service, struct io_parcel *parcel)
{
    struct power_agent *agent = CONTAINER_OF(service, struct power_agent, service);
    struct tlp_header header = parcel->tlp.header;

    if (!agent->enabled || !flitsim_is_pm_message(&header))
        return false;

    struct pm_message message = flitsim_pm_unpack(parcel->tlp.payload);

    flitsim_io_release(agent->transactor->port, parcel);
    if (flitsim_tlp_get(&header, TLP_EP))
        flitsim_io_error(agent->transactor, IO_POISONED_TLP, &header);
    else if (opcode_of(&message) == PM_CREDIT_RTN)
        take_credits(agent, &message);
    else if (agent->has_heard)
        take_message(agent, &message);
    return true;
}

static void link_changed(struct io_service *service, bool active)
{
    struct power_agent *agent = CONTAINER_OF(service, struct power_agent, service);

    agent->enabled = active && agent->owner.is_in_cxl_mode(agent->owner.part);
    agent->has_heard = agent->introduced = agent->peer_has_gpf = agent->has_outgoing = false;
    agent->credits = 0;
    agent->ticket++;
    if (agent->current != NULL)
        end_current(agent, POWER_NO_LINK);
    while (!flitsim_fifo_empty(&agent->waiting))
        end_request(agent, FIFO_POP(&agent->waiting, struct power_request), POWER_NO_LINK);
    if (agent->enabled && is_host(agent))
        give_credits(agent, INITIAL_CREDITS, DEVICE_AGENT_ID);
}

struct power_agent *flitsim_power_agent_new(struct transactor *transactor,
                                            const struct power_owner *owner)
{
    struct power_agent *agent = ARENA_NEW(&transactor->sim->arena, struct power_agent);

    if (agent == NULL)
        return NULL;
    agent->service = (struct io_service){ .take = take, .link_changed = link_changed };
    agent->transactor = transactor;
    agent->owner = *owner;
    agent->patience_timer = flitsim_timer(give_up);
    agent->work_timer = flitsim_timer(work);
    flitsim_io_add_service(transactor, &agent->service);
    return agent;
}

#include "cxl/cache/reorder.h"

#include "cxl/coherence/encoding.h"
#include "cxl/coherence/flaws.h"
#include "cxl/link/link.h"

/* Longer than the Home agent takes to begin its next request for the line. */
#define FLAWED_HOLD_PS (300 * NS)

struct reorder {
    struct port_filter filter;
    struct port *port;
    uint64_t most_ps;
    unsigned broken_rules;
    struct random random;
    struct pool holds;
    uint64_t last_go_ps;
    uint64_t last_forward_ps;
};

struct hold {
    struct timer timer;
    struct reorder *reorder;
    struct parcel *parcel;
    uint64_t epoch; /* of its port; the message is lost if the link goes down meanwhile */
};

static void let_go(struct timer *timer)
{
    struct hold *hold = CONTAINER_OF(timer, struct hold, timer);
    struct port *port = hold->reorder->port;
    struct parcel *parcel = hold->parcel;
    bool is_lost = hold->epoch != port->epoch;

    flitsim_pool_give(&hold->reorder->holds, hold);
    if (is_lost) {
        flitsim_fabric_free_parcel(port->fabric, parcel);
        return;
    }
    flitsim_journey_mark(parcel->journey, port->direction == UP ? STAGE_DOWN : STAGE_UP,
                         flitsim_now(port->sim));
    port->user.receive(port->user.part, parcel);
}

/* Timers for one time fire in the order set, so "not before" is enough to stay behind. */
static uint64_t keep_rules(struct reorder *reorder, const struct message *message, uint64_t due_ps)
{
    unsigned channel = message->channel;
    unsigned rule = channel == M2S_REQ ? REQUEST_PUSHES_FORWARD : SNOOP_PUSHES_GO;
    uint64_t *last_ps = channel == M2S_REQ ? &reorder->last_forward_ps : &reorder->last_go_ps;

    if (channel != H2D_REQ && channel != H2D_RSP && channel != M2S_REQ)
        return due_ps;

    unsigned event = flitsim_decode_for_cache(message).event;
    bool is_pushed = flitsim_is_go(event) || flitsim_is_forward(event);
    if (reorder->broken_rules & rule)
        return is_pushed ? due_ps + FLAWED_HOLD_PS : due_ps;
    if (channel != H2D_RSP)
        due_ps = max_u64(due_ps, *last_ps);
    if (is_pushed)
        *last_ps = max_u64(*last_ps, due_ps);
    return due_ps;
}

static void hold_back(struct port_filter *filter, struct parcel *parcel)
{
    struct reorder *reorder = CONTAINER_OF(filter, struct reorder, filter);
    struct sim *sim = reorder->port->sim;
    struct hold *hold = flitsim_pool_take(&reorder->holds);
    uint64_t due_ps =
        flitsim_now(sim) + flitsim_random_below(&reorder->random, reorder->most_ps + 1);

    if (hold == NULL) {
        flitsim_halt_memory(sim);
        return;
    }
    *hold = (struct hold){ flitsim_timer(let_go), reorder, parcel, reorder->port->epoch };
    flitsim_timer_set(&sim->clock, &hold->timer, keep_rules(reorder, &parcel->message, due_ps));
}

bool flitsim_reorder_install(struct port *port, uint64_t most_ps, unsigned broken_rules)
{
    struct sim *sim = port->sim;
    struct reorder *reorder = ARENA_NEW(&sim->arena, struct reorder);
    const char *purpose = port->direction == UP ? "reorder down" : "reorder up";

    if (reorder == NULL)
        return false;
    *reorder = (struct reorder){
        .filter.hold = hold_back,
        .port = port,
        .most_ps = most_ps,
        .broken_rules = broken_rules,
        .random = flitsim_random_stream(sim->seed, port->link->name, purpose),
        .holds = POOL_OF(struct hold, &sim->arena),
    };
    flitsim_port_add_filter(port, &reorder->filter);
    return true;
}

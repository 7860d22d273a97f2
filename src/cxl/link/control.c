/* The life of a link: training, Recovery, sleep, and going down.
 *
 * Whoever wants one of these only makes a demand, which a timer meets in the same picosecond. So a
 * link never changes under the code that is handling one of its flits. */
#include "cxl/link/internal.h"

/* Errors that no link layer gives up on, such as those in ALMPs, must not go on for ever. */
#define MOST_FUTILE_REPAIRS 1000U

#define FOR_EACH_PORT(port, link) \
    for (struct port * (port) = (link)->ports; (port) < (link)->ports + DIRECTION_COUNT; (port)++)

static void step_both(struct link *link, enum ltssm_event event)
{
    enum ltssm_state before = flitsim_link_state(link);

    flitsim_link_settle_times(link);
    FOR_EACH_PORT (port, link)
        flitsim_ltssm_step(&port->ltssm, event);
    for (struct link_tap *tap = link->taps; tap != NULL; tap = tap->next)
        if (flitsim_link_state(link) != before)
            tap->state(tap, flitsim_link_state(link));
}

static void notify_both(struct link *link, enum port_notice notice)
{
    FOR_EACH_PORT (port, link)
        flitsim_port_notify(port, notice);
}

static void tell_users(struct link *link, bool up)
{
    FOR_EACH_PORT (port, link)
        if (port->user.link_changed != NULL)
            port->user.link_changed(port->user.part, up);
}

/* Leaving L0 */

static void stop(struct link *link)
{
    link->rebook_before_ps = 0;
    link->wire.length = 0;
    link->wire.unusual_flits = 0;
    flitsim_stream_stop(link);
    flitsim_timer_cancel(link->clock, &link->transmit);
    flitsim_timer_cancel(link->clock, &link->wire.arrival);
    flitsim_timer_cancel(link->clock, &link->training);
    flitsim_timer_cancel(link->clock, &link->power.idle);
    flitsim_timer_cancel(link->clock, &link->power.answer);
    FOR_EACH_PORT (port, link) {
        port->mux.almp_count = 0;
        for (unsigned layer = 0; layer < LINK_LAYERS; layer++)
            port->mux.layers[layer].paused = true;
        flitsim_io_pause(port->io);
    }
}

static void recover(struct link *link)
{
    flitsim_mux_wake(link);
    flitsim_link_keep_flits(link);
    stop(link);
    step_both(link, ON_RETRAIN);
    FOR_EACH_PORT (port, link)
        flitsim_retry_phy_down(&port->retry);
    flitsim_timer_set(link->clock, &link->training,
                      link->clock->now_ps + link->config.retrain_time_ps);
    flitsim_tap_tell_state(link);
}

/* Both link layers lose all that they hold. */
static void take_down(struct link *link, bool surprise)
{
    link->trained = false;
    link->power.wants_l2 = false;
    FOR_EACH_PORT (port, link) {
        flitsim_port_close(port);
        for (unsigned layer = 0; layer < LINK_LAYERS; layer++)
            port->mux.layers[layer].vlsm = (struct vlsm){ 0 };
    }
    FOR_EACH_PORT (port, link)
        flitsim_io_stop(port->io);
    if (flitsim_link_has_cachemem(link))
        tell_users(link, false);
    if (surprise)
        flitsim_port_notify(&link->ports[DOWN], NOTICE_SURPRISE_DOWN);
}

static void go_down(struct link *link, enum ltssm_event event, unsigned holds)
{
    bool was_trained = link->trained;

    stop(link);
    step_both(link, event);
    if (holds & HOLD_PERST)
        step_both(link, ON_PERST);
    if (was_trained) {
        link->stats.downs++;
        take_down(link, event == ON_LOSS && (holds & ~(unsigned)HOLD_CUT) == 0);
    }
    if (holds & HOLD_PERST)
        flitsim_port_notify(&link->ports[UP], NOTICE_PERST);
    if (was_trained)
        notify_both(link, NOTICE_DOWN);
    flitsim_tap_tell_state(link);
}

/* Once the stream is ending there is no way back, and new work wakes the link from L1. */
static void fall_asleep(struct link *link)
{
    enum almp_state state = flitsim_power_agreed(link);

    if (link->stream.end == NO_SET && (state == VLSM_ACTIVE || !flitsim_wire_is_idle(link) ||
                                       flitsim_mux_work_ps(link) <= link->clock->now_ps))
        return;
    if (flitsim_stream_must_end(link, SET_EIOS, TO_SLEEP))
        return;
    if (state == VLSM_L2) {
        go_down(link, ON_L2, 0);
        return;
    }
    stop(link);
    step_both(link, ON_L1);
    link->stats.l1_entries++;
    link->rebook_before_ps = NEVER; /* so that the next flit wakes it */
    flitsim_mux_wake(link);
}

/* Reaching L0 */

static void announce(struct link *link)
{
    bool has_cachemem = flitsim_link_has_cachemem(link);

    FOR_EACH_PORT (port, link) {
        if (has_cachemem)
            flitsim_port_open(port);
        else
            flitsim_port_close(port);
    }
    if (flitsim_ltssm_retimers_mismatch(&link->ports[DOWN].ltssm))
        flitsim_port_notify(&link->ports[DOWN], NOTICE_RETIMER_MISMATCH);
    notify_both(link, NOTICE_UP);
    tell_users(link, has_cachemem);
}

/* CXL 2.0 section 6.3.1.4. */
static bool refuses_rate(const struct port *port)
{
    return port->link->best_transfers_per_s < LEAST_TRANSFERS_PER_S && !port->takes_any_rate &&
           flitsim_ltssm_mode(&port->ltssm).protocols != 0;
}

static void reach_l0(struct link *link)
{
    const struct ltssm *host = &link->ports[DOWN].ltssm;
    bool first = !link->trained;
    bool changed = link->signal.lanes != link->best_lanes ||
                   link->signal.transfers_per_s != link->best_transfers_per_s;

    if (refuses_rate(&link->ports[DOWN]) || refuses_rate(&link->ports[UP])) {
        flitsim_link_demand(link, TO_DETECT);
        return;
    }
    step_both(link, ON_LOCK);
    link->trained = link->has_trained = true;
    link->mode = flitsim_ltssm_mode(host);
    flitsim_link_set_signal(
        link, (struct link_signal){ link->best_lanes, link->best_transfers_per_s,
                                    flitsim_ltssm_bypasses(host), flitsim_link_is_pcie(link) });
    flitsim_stream_begin(link);
    flitsim_vlsms_start(link, first);
    if (first)
        announce(link);
    else if (changed)
        notify_both(link, NOTICE_DEGRADED);
    flitsim_tap_tell_state(link);
    link->rebook_before_ps = NEVER;
    flitsim_mux_wake(link);
}

static void send_ordered_set(struct link *link, enum direction direction)
{
    link->ordered_set_direction = direction;
    flitsim_tap_send_set(&link->ports[direction], &link->ordered_set);
    flitsim_timer_set(link->clock, &link->training,
                      link->clock->now_ps + link->config.train_time_ps / TRAINING_STEPS);
}

static void detect(struct link *link)
{
    if (flitsim_link_state(link) != LTSSM_DETECT || link->holds != 0 || link->failed)
        return;
    link->ordered_set = flitsim_ltssm_begin(&link->ports[DOWN].ltssm);
    send_ordered_set(link, DOWN);
}

void flitsim_link_go_on_training(struct timer *timer)
{
    struct link *link = CONTAINER_OF(timer, struct link, training);
    struct port *hearer = link->ports[link->ordered_set_direction].peer;

    if (link->trained) {
        reach_l0(link);
        return;
    }
    flitsim_retimers_mark(&link->ordered_set, (unsigned)link->config.retimers,
                          link->config.cxl_retimers);
    for (struct link_tap *tap = link->taps; tap != NULL; tap = tap->next)
        if (tap->ordered_set != NULL)
            tap->ordered_set(tap, link->ordered_set_direction, &link->ordered_set);
    if (flitsim_ltssm_hear(&hearer->ltssm, &link->ordered_set)) {
        send_ordered_set(link, hearer->direction);
    } else if (hearer->ltssm.state == LTSSM_RECOVERY) {
        reach_l0(link);
    } else {
        if (hearer->ltssm.state == LTSSM_DETECT)
            flitsim_port_notify(hearer, NOTICE_PHASE2_MISMATCH);
        flitsim_link_demand(link, TO_DETECT);
    }
}

/* Demands */

/* It changes whenever a message or a TLP gets across. */
static uint64_t progress_of(struct link *link)
{
    uint64_t progress = 0;

    FOR_EACH_PORT (port, link) {
        progress += port->io->acknowledged;
        for (size_t channel = 0; channel < CHANNEL_COUNT; channel++) {
            const struct send_queue *queue = &port->packer.queues[channel];
            progress += flitsim_queue_number(queue, queue->delivered);
        }
    }
    return progress;
}

static void count_repair(struct link *link)
{
    uint64_t progress = progress_of(link);

    link->futile_repairs = progress == link->progress ? link->futile_repairs + 1 : 0;
    link->progress = progress;
    if (link->futile_repairs < MOST_FUTILE_REPAIRS)
        return;
    flitsim_violation(link->fabric->sim, "link", link->name,
                      "link failure: nothing got across between %s and %s in %u retrains; %s",
                      link->ports[DOWN].user.name, link->ports[UP].user.name, MOST_FUTILE_REPAIRS,
                      flitsim_faults_blame(link));
    flitsim_link_fail(link);
}

/* After an error nothing that follows can be trusted, so the stream just breaks off. */
static bool waits_to_retrain(struct link *link, unsigned demands)
{
    return (demands & (TO_RETRAIN | TO_REPAIR)) == TO_RETRAIN &&
           flitsim_stream_must_end(link, SET_EIEOS, demands);
}

void flitsim_link_meet_demands(struct timer *timer)
{
    struct link *link = CONTAINER_OF(timer, struct link, demanded);
    enum ltssm_state state = flitsim_link_state(link);
    unsigned demands = link->demands;
    unsigned holds = link->new_holds;

    link->demands = link->new_holds = 0;
    if (demands & TO_DETECT) {
        go_down(link, ON_LOSS, holds);
    } else if ((state != LTSSM_L0 && state != LTSSM_L1) || waits_to_retrain(link, demands)) {
        /* It is training already, or soon; or is down. */
    } else if (demands & (TO_RETRAIN | TO_REPAIR | TO_WAKE)) {
        link->stats.retrains += (demands & (TO_RETRAIN | TO_REPAIR)) != 0;
        recover(link);
        if (demands & TO_REPAIR)
            count_repair(link);
    } else if (demands & TO_SLEEP && state == LTSSM_L0) {
        fall_asleep(link);
    }
    detect(link);
}

void flitsim_link_demand(struct link *link, unsigned demands)
{
    link->demands |= demands;
    flitsim_timer_set_by(link->clock, &link->demanded, link->clock->now_ps);
}

void flitsim_link_fail(struct link *link)
{
    link->failed = true;
    flitsim_link_demand(link, TO_DETECT);
}

/* From outside */

/* It trains again, unless it is up or held. */
static void forgive(struct link *link)
{
    link->failed = false;
    link->futile_repairs = 0;
    flitsim_link_demand(link, 0);
}

void flitsim_link_hold(struct link *link, enum link_hold hold, bool set)
{
    if (set == ((link->holds & hold) != 0))
        return;
    link->holds ^= hold;
    if (set) {
        link->new_holds |= hold;
        flitsim_link_demand(link, TO_DETECT);
    } else {
        forgive(link);
    }
}

void flitsim_link_retrain(struct link *link)
{
    link->futile_repairs = 0;
    flitsim_link_demand(link, TO_RETRAIN);
}

void flitsim_link_rekey(struct link *link)
{
    FOR_EACH_PORT (port, link)
        port->ide->sender.start_due = true;
    flitsim_mux_wake(link);
}

void flitsim_link_degrade(struct link *link, uint64_t lanes, uint64_t transfers_per_s)
{
    if (transfers_per_s < LEAST_TRANSFERS_PER_S) {
        flitsim_link_demand(link, TO_DETECT);
        transfers_per_s = link->best_transfers_per_s;
    }
    lanes = min_u64(lanes, link->config.lanes);
    transfers_per_s = min_u64(transfers_per_s, link->config.transfers_per_s);
    if (lanes != link->best_lanes || transfers_per_s != link->best_transfers_per_s)
        flitsim_link_retrain(link);
    link->best_lanes = lanes;
    link->best_transfers_per_s = transfers_per_s;
}

void flitsim_link_mend(struct link *link)
{
    FOR_EACH_PORT (port, link)
        flitsim_faults_clear(port);
    link->holds &= ~(unsigned)HOLD_CUT;
    forgive(link);
    flitsim_link_degrade(link, link->config.lanes, link->config.transfers_per_s);
}

void flitsim_port_set_weights(struct port *port, unsigned io, unsigned cachemem)
{
    port->mux.layers[FLIT_OF_IO].weight = io;
    port->mux.layers[FLIT_OF_CACHEMEM].weight = cachemem;
}

struct port_status flitsim_port_status(const struct port *port)
{
    const struct link *link = port->link;
    enum ltssm_state state = port->ltssm.state;
    bool up = link->trained && !(link->demands & TO_DETECT);

    return (struct port_status){
        .present = !(link->holds & HOLD_CUT),
        .up = up,
        .training = state == LTSSM_LANENUM || state == LTSSM_COMPLETE || state == LTSSM_RECOVERY ||
                    (up && (link->demands | link->stream.demands) & TO_RETRAIN),
        .mode = flitsim_ltssm_mode(&port->ltssm),
        .sync_header_bypass = flitsim_ltssm_bypasses(&port->ltssm),
        .lanes = link->signal.lanes,
        .transfers_per_s = link->signal.transfers_per_s,
        .retimers = port->ltssm.retimers,
        .received_offer = port->ltssm.received_offer,
    };
}

/* The states of the link layers: the ALMPs that the vLSMs exchange, and when a link goes to sleep.
 *
 * The vLSMs of a PCIe link stand in for its power management DLLPs, which are not modelled: they
 * change at both ends at once. */
#include "cxl/link/internal.h"

/* The device's idle time, if software enables ASPM on a link that has no `l1_after`. */
#define DEFAULT_L1_AFTER_PS (2 * US)

/* An answer may wait behind other ALMPs and a SKP, as its request may have. */
#define ANSWER_WAIT_FLITS (2 * MOST_WAITING_ALMPS + 2)

static const enum almp_vlsm vlsm_numbers[LINK_LAYERS] = {
    [FLIT_OF_IO] = VLSM_IO, [FLIT_OF_CACHEMEM] = VLSM_CACHEMEM
};

/* The vLSMs */

void flitsim_port_queue_almp(struct port *port, uint64_t almp)
{
    struct arbmux *mux = &port->mux;

    assert(mux->almp_count < MOST_WAITING_ALMPS);
    mux->almps[mux->almp_count++] = (uint32_t)almp;
}

static void queue_almp(struct port *port, enum flit_protocol layer, bool request,
                       enum almp_state state)
{
    flitsim_port_queue_almp(port, flitsim_almp(vlsm_numbers[layer], request, state));
}

static void activate(struct port *port, enum flit_protocol layer)
{
    struct link *link = port->link;
    struct io_timing timing = { flitsim_grid_ps(link->grid.flit_time), link->latency_ps,
                                link->signal.transfers_per_s };

    if (port->direction == UP)
        flitsim_power_note_traffic(link);
    if (!port->mux.layers[layer].paused)
        return;
    port->mux.layers[layer].paused = false;
    if (layer == FLIT_OF_IO)
        flitsim_io_start(port->io, &timing);
    else
        flitsim_retry_phy_up(&port->retry);
}

static void act(struct port *port, enum flit_protocol layer, unsigned actions)
{
    const struct vlsm *vlsm = &port->mux.layers[layer].vlsm;

    if (actions & SEND_STATUS)
        queue_almp(port, layer, false, vlsm->state);
    if (actions & SEND_ACTIVE_STATUS)
        queue_almp(port, layer, false, VLSM_ACTIVE);
    if (actions & SEND_REQUEST)
        queue_almp(port, layer, true, vlsm->wanted);
    if (actions & ACTIVATE)
        activate(port, layer);
    if (actions & FORCE_RECOVERY)
        flitsim_link_demand(port->link, TO_REPAIR);
}

static void set_pcie_state(struct link *link, enum almp_state state)
{
    for (struct port *port = link->ports; port < link->ports + DIRECTION_COUNT; port++) {
        port->mux.layers[FLIT_OF_IO].vlsm =
            (struct vlsm){ state == VLSM_ACTIVE ? PHASE_RUNNING : PHASE_RESTING, state, state };
        if (state == VLSM_ACTIVE)
            activate(port, FLIT_OF_IO);
    }
}

void flitsim_vlsm_tell(struct port *port, enum flit_protocol layer, enum vlsm_event event,
                       enum almp_state about)
{
    if (flitsim_link_is_pcie(port->link))
        set_pcie_state(port->link, about);
    else
        act(port, layer, flitsim_vlsm_step(&port->mux.layers[layer].vlsm, event, about));
}

static void tell_both(struct port *port, enum vlsm_event event, enum almp_state about)
{
    for (unsigned layer = 0; layer < LINK_LAYERS; layer++)
        flitsim_vlsm_tell(port, layer, event, about);
}

/* After training, the host's end speaks first. */
void flitsim_vlsms_start(struct link *link, bool first)
{
    for (struct port *port = link->ports; port < link->ports + DIRECTION_COUNT; port++) {
        if (!first) {
            tell_both(port, PHY_RECOVERED, VLSM_ACTIVE);
            continue;
        }
        port->mux.layers[FLIT_OF_IO].vlsm.phase = PHASE_RESTING;
        if (flitsim_link_has_cachemem(link))
            port->mux.layers[FLIT_OF_CACHEMEM].vlsm.phase = PHASE_RESTING;
    }
    if (first)
        tell_both(&link->ports[DOWN], WANTS_ACTIVE, VLSM_ACTIVE);
}

static bool layer_is_idle(struct port *port, enum flit_protocol layer)
{
    if (port->mux.layers[layer].vlsm.phase == PHASE_UNUSED)
        return true;
    return layer == FLIT_OF_IO ? flitsim_io_is_idle(port->io) : flitsim_cachemem_is_idle(port);
}

static bool accepts(struct port *host, enum flit_protocol layer, enum almp_state state)
{
    return (state == VLSM_L2 || host->mux.allows_l1) && layer_is_idle(host, layer);
}

void flitsim_vlsm_take_almp(struct port *port, const uint8_t bytes[FLIT_BYTES])
{
    uint64_t almp = 0;
    bool intact = flitsim_almp_unpack(bytes, &almp) &&
                  flitsim_bits_get(&almp, ALMP_MESSAGE) == ALMP_ABOUT_VLSM;
    enum almp_state state = (enum almp_state)flitsim_bits_get(&almp, ALMP_STATE);

    if (port->mux.ignores_almps)
        return;
    for (unsigned layer = 0; intact && layer < LINK_LAYERS; layer++) {
        if (flitsim_bits_get(&almp, ALMP_VLSM) == vlsm_numbers[layer]) {
            bool may_sleep = port->direction == DOWN && accepts(port, layer, state);

            act(port, layer, flitsim_vlsm_hear(&port->mux.layers[layer].vlsm, almp, may_sleep));
            return;
        }
    }
    flitsim_link_demand(port->link, TO_REPAIR);
}

/* Going to sleep */

enum almp_state flitsim_power_agreed(const struct link *link)
{
    enum almp_state agreed = VLSM_L2;

    for (const struct port *port = link->ports; port < link->ports + DIRECTION_COUNT; port++) {
        for (unsigned layer = 0; layer < LINK_LAYERS; layer++) {
            const struct vlsm *vlsm = &port->mux.layers[layer].vlsm;

            if (flitsim_vlsm_sleeps(vlsm))
                agreed = vlsm->state < agreed ? vlsm->state : agreed;
            else if (vlsm->phase != PHASE_UNUSED)
                return VLSM_ACTIVE;
        }
    }
    return agreed;
}

static uint64_t idle_due_ps(const struct link *link)
{
    if (!flitsim_power_is_watched(link) || link->power.traffic_ps == NEVER)
        return NEVER;
    if (link->power.wants_l2)
        return link->power.traffic_ps;
    return link->power.traffic_ps +
           (link->config.l1_after_ps > 0 ? link->config.l1_after_ps : DEFAULT_L1_AFTER_PS);
}

static void watch(struct link *link)
{
    flitsim_timer_set_by(link->clock, &link->power.idle,
                         max_u64(idle_due_ps(link), link->clock->now_ps));
}

void flitsim_power_note_traffic(struct link *link)
{
    link->power.traffic_ps = link->clock->now_ps;
    watch(link);
}

static void ask_for_sleep(struct link *link, enum almp_state state)
{
    uint64_t wait = ANSWER_WAIT_FLITS * link->grid.flit_time + 2 * link->grid.skp_time;

    if (!flitsim_link_is_pcie(link)) {
        tell_both(&link->ports[UP], WANTS_SLEEP, state);
        flitsim_timer_set(link->clock, &link->power.answer,
                          link->clock->now_ps + 2 * link->latency_ps + flitsim_grid_ps(wait));
    } else if (accepts(&link->ports[DOWN], FLIT_OF_IO, state)) {
        set_pcie_state(link, state);
        flitsim_link_demand(link, TO_SLEEP);
    }
    flitsim_mux_wake(link);
}

/* The device's end asks once. It takes more traffic to make it ask again. */
static void check_idleness(struct timer *timer)
{
    struct link *link = CONTAINER_OF(timer, struct link, power.idle);
    struct port *device = &link->ports[UP];

    if (flitsim_link_state(link) != LTSSM_L0 || link->power.answer.at_ps != NEVER)
        return;
    if (idle_due_ps(link) > link->clock->now_ps) {
        watch(link);
    } else if (layer_is_idle(device, FLIT_OF_IO) && layer_is_idle(device, FLIT_OF_CACHEMEM)) {
        link->power.traffic_ps = NEVER;
        ask_for_sleep(link, link->power.wants_l2 ? VLSM_L2 : VLSM_L1_0);
    }
}

/* The host's end refuses by silence. */
static void stop_waiting(struct timer *timer)
{
    struct link *link = CONTAINER_OF(timer, struct link, power.answer);

    tell_both(&link->ports[UP], GETS_NO_ANSWER, VLSM_ACTIVE);
    watch(link);
    flitsim_mux_wake(link);
}

struct power flitsim_power(void)
{
    return (struct power){ .idle = flitsim_timer(check_idleness),
                           .answer = flitsim_timer(stop_waiting),
                           .traffic_ps = NEVER };
}

void flitsim_port_allow_l1(struct port *port, bool allowed)
{
    if (port->mux.allows_l1 == allowed)
        return;
    port->mux.allows_l1 = allowed;
    flitsim_power_note_traffic(port->link);
    flitsim_mux_wake(port->link);
}

void flitsim_port_request_l2(struct port *port)
{
    port->link->power.wants_l2 = port->link->trained;
    flitsim_power_note_traffic(port->link);
    flitsim_mux_wake(port->link);
}

/* What a component does when its registers have been written. */
#include "genz/component/control_map.h"

/* Whether a one was written to a PULSE bit, which is zero again afterwards. */
static bool take_pulse(uint64_t *words, unsigned field)
{
    bool pulsed = flitsim_bits_get(words, field) != 0;

    flitsim_bits_set(words, field, 0);
    return pulsed;
}

static void share_tick(struct genz_component *component)
{
    uint64_t tick_ps = flitsim_genz_tick_ps(component);

    for (size_t i = 0; i < component->config->interface_count; i++) {
        if (component->interfaces[i].port != NULL)
            component->interfaces[i].port->tick_ps = tick_ps;
    }
}

static void start_running(struct genz_component *component)
{
    struct timer *timer = component->awaits_enable;

    flitsim_bits_set(component->control.core, CORE_C_STATE, C_UP);
    if (timer != NULL && timer->at_ps != NEVER)
        flitsim_timer_set(&component->sim->clock, timer, flitsim_now(component->sim));
}

static void core_written(struct genz_component *component)
{
    const struct genz_component_config *config = component->config;
    uint64_t *core = component->control.core;

    /* It cannot be given identifiers that it has no hardware for. */
    flitsim_bits_set(core, CORE_CIDS_VALID,
                     flitsim_bits_get(core, CORE_CIDS_VALID) &
                         flitsim_ones((unsigned)config->cid_count));
    if (!config->multi_subnet)
        flitsim_bits_set(core, CORE_SID, 0);

    if (flitsim_bits_get(core, CORE_C_STATE) == C_CFG && flitsim_bits_get(core, CORE_ENABLE) != 0)
        start_running(component);
    flitsim_bits_set(core, CORE_ENABLE, flitsim_bits_get(core, CORE_C_STATE) >= C_UP);

    share_tick(component);
    if (take_pulse(core, CORE_HALT_UERT))
        flitsim_genz_halt_uert(component);
}

/* The exchange stays on the link, and takes no time. With the link down, nothing is valid. */
static void fetch_peer(struct genz_interface *interface)
{
    const struct genz_interface *far = flitsim_genz_peer_of(interface);
    bool heard = far != NULL && flitsim_genz_link_is_up(interface->port->link);
    const struct genz_component *peer = heard ? far->component : NULL;
    uint32_t gcid = heard ? flitsim_genz_own_gcid(peer) : GENZ_NO_GCID;
    bool has_cid = gcid != GENZ_NO_GCID;
    uint64_t *words = interface->registers.words;

    flitsim_bits_set(words, IFACE_PEER_IFACE_VALID, heard);
    flitsim_bits_set(words, IFACE_PEER_INTERFACE, heard ? far->id : 0);
    flitsim_bits_set(words, IFACE_PEER_CLASS_VALID, heard);
    flitsim_bits_set(words, IFACE_PEER_CLASS, heard ? peer->config->class : 0);
    flitsim_bits_set(words, IFACE_PEER_C_STATE,
                     heard ? flitsim_genz_core(peer, CORE_C_STATE) : C_DOWN);
    flitsim_bits_set(words, IFACE_PEER_NO_IN_BAND, heard && !peer->config->in_band);
    flitsim_bits_set(words, IFACE_PEER_CID_VALID, has_cid);
    flitsim_bits_set(words, IFACE_PEER_CID, has_cid ? flitsim_genz_cid_of(gcid) : 0);
    flitsim_bits_set(words, IFACE_PEER_SID_VALID, heard && has_cid && peer->config->multi_subnet);
    flitsim_bits_set(words, IFACE_PEER_SID, has_cid ? flitsim_genz_sid_of(gcid) : 0);
}

static void interface_written(struct genz_interface *interface)
{
    flitsim_genz_settle_interface(interface);
    if (take_pulse(interface->registers.words, IFACE_FETCH_PEER))
        fetch_peer(interface);
}

void flitsim_genz_control_take_effect(struct genz_component *component, enum region_kind kind,
                                      size_t index)
{
    if (kind == REGION_CORE)
        core_written(component);
    else if (kind == REGION_INTERFACES)
        interface_written(&component->interfaces[index]);
}

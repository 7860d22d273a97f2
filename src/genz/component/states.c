/* The states of a component and of its interfaces, and the events that their changes cause. */
#include "genz/component/component.h"

static enum i_state due_state(const struct genz_interface *interface)
{
    if (interface->port == NULL || !flitsim_genz_link_is_up(interface->port->link))
        return I_DOWN;
    if (flitsim_genz_opclasses_of(interface) != GENZ_EXPLICIT)
        return I_UP;
    return flitsim_genz_iface(interface, IFACE_ENABLE) != 0 ? I_UP : I_CFG;
}

void flitsim_genz_settle_interface(struct genz_interface *interface)
{
    enum i_state state = due_state(interface);

    flitsim_bits_set(interface->registers.words, IFACE_I_STATE, state);
    flitsim_bits_set(interface->registers.words, IFACE_ENABLE, state == I_UP);
}

static void signal_at(struct genz_interface *interface, enum genz_cause cause, uint32_t culprit)
{
    struct genz_occurrence what = flitsim_genz_occurrence(cause);

    what.interface = interface->id;
    what.culprit = culprit;
    flitsim_genz_signal(interface->component, &what);
}

void flitsim_genz_link_changed(struct genz_interface *interface)
{
    bool was_down = flitsim_genz_iface(interface, IFACE_I_STATE) == I_DOWN;

    flitsim_genz_settle_interface(interface);
    if (was_down != (flitsim_genz_iface(interface, IFACE_I_STATE) == I_DOWN))
        signal_at(interface, was_down ? CAUSE_NEW_PEER : CAUSE_LINK_FAILURE, GENZ_NO_GCID);
}

void flitsim_genz_contain(struct genz_component *component)
{
    struct genz_occurrence what = flitsim_genz_occurrence(CAUSE_CONTAINMENT);

    if (flitsim_genz_core(component, CORE_CONTAINED) != 0)
        return;
    flitsim_bits_set(component->control.core, CORE_CONTAINED, 1);
    flitsim_genz_signal(component, &what);
}

/* A slot senses a module without its link; a change of power state is told over the link. */
static void tell_peers(struct genz_component *component, enum genz_cause cause)
{
    bool needs_link = flitsim_genz_causes[cause].status != MECHANICAL_EVENT;

    for (size_t i = 0; i < component->config->interface_count; i++) {
        struct genz_interface *interface = &component->interfaces[i];
        struct genz_interface *peer = flitsim_genz_peer_of(interface);

        if (peer != NULL && (!needs_link || flitsim_genz_link_is_up(interface->port->link)))
            signal_at(peer, cause, flitsim_genz_own_gcid(component));
    }
}

/* False if the field holds something other than `from`. */
static bool change(struct genz_component *component, unsigned field, unsigned from, unsigned to)
{
    if (flitsim_genz_core(component, field) != from)
        return false;
    flitsim_bits_set(component->control.core, field, to);
    return true;
}

void flitsim_genz_undergo(struct genz_component *component, const struct genz_occurrence *what)
{
    if (component->absent)
        return;
    flitsim_genz_signal(component, what);

    switch (what->cause) {
    case CAUSE_CONTAINMENT:
        flitsim_bits_set(component->control.core, CORE_CONTAINED, 1);
        break;
    case CAUSE_FATAL_MEDIA_ERROR:
    case CAUSE_FATAL_ERROR:
        flitsim_genz_contain(component);
        break;
    case CAUSE_THROTTLING_BEGAN:
        change(component, CORE_THERMAL_STATUS, 0, THERMAL_EXCEEDED);
        break;
    case CAUSE_THROTTLING_ENDED:
        change(component, CORE_THERMAL_STATUS, THERMAL_EXCEEDED, 0);
        break;
    case CAUSE_THERMAL_SHUTDOWN:
        flitsim_bits_set(component->control.core, CORE_THERMAL_STATUS, THERMAL_SHUTDOWN);
        break;
    case CAUSE_POWER_OFF:
        change(component, CORE_C_STATE, C_UP, C_DLP);
        change(component, CORE_C_STATE, C_LP, C_DLP);
        break;
    case CAUSE_POWER_RESTORED:
        change(component, CORE_C_STATE, C_DLP, C_UP);
        change(component, CORE_THERMAL_STATUS, THERMAL_SHUTDOWN, 0);
        break;
    case CAUSE_LOW_POWER_ENTRY:
        if (change(component, CORE_C_STATE, C_UP, C_LP))
            tell_peers(component, CAUSE_PEER_LOW_POWER_ENTRY);
        break;
    case CAUSE_LOW_POWER_EXIT:
        if (change(component, CORE_C_STATE, C_LP, C_UP))
            tell_peers(component, CAUSE_PEER_LOW_POWER_EXIT);
        break;
    default:
        break;
    }
}

static void set_link_faults(struct genz_component *component, bool present)
{
    for (size_t i = 0; i < component->config->interface_count; i++) {
        struct genz_port *port = component->interfaces[i].port;

        if (port != NULL)
            flitsim_genz_link_set_fault(port->link,
                                        port == &port->link->ports[0] ? FAULT_FIRST_END_ABSENT
                                                                      : FAULT_SECOND_END_ABSENT,
                                        present);
    }
}

/* It is absent while its links change, so that it signals nothing itself. */
void flitsim_genz_set_absent(struct genz_component *component, bool absent)
{
    if (component->absent == absent)
        return;
    component->absent = true;
    set_link_faults(component, absent);
    component->absent = absent;

    if (absent) {
        flitsim_genz_events_reset(component);
        flitsim_bits_set(component->control.core, CORE_C_STATE, C_DOWN);
    } else {
        flitsim_genz_power_on(component);
    }
    tell_peers(component, absent ? CAUSE_REMOVAL : CAUSE_INSERTION);
}

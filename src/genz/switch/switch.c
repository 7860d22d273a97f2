#include "genz/switch/switch.h"

RARELY_RUN static void fail_to_relay(struct genz_interface *ingress, struct genz_parcel *parcel)
{
    struct genz_component *component = ingress->component;
    struct genz_occurrence what = flitsim_genz_occurrence(CAUSE_RELAY_FAILURE);

    what.interface = ingress->id;
    what.culprit = flitsim_genz_sender(component, &parcel->packet.fields);
    /* An event about a lost event could be lost in turn, and so on for ever. */
    if (parcel->packet.fields.ocl != OCL_CONTROL)
        flitsim_genz_signal(component, &what);
    flitsim_genz_drop_unroutable(component, parcel);
}

struct genz_interface *flitsim_genz_switch_egress(const struct genz_interface *ingress,
                                                  const struct genz_fields *fields)
{
    const struct genz_interface_registers *registers = &ingress->registers;
    bool far = flitsim_genz_leaves_subnet(ingress->component, fields);

    if (!(far ? flitsim_genz_iface(ingress, IFACE_MPRT_ENABLE)
              : flitsim_genz_iface(ingress, IFACE_LPRT_ENABLE)))
        return NULL;
    return flitsim_genz_look_up(ingress->component, far ? &registers->mprt : &registers->lprt,
                                far ? fields->dsid : fields->dcid, fields, 0);
}

ALL_INLINED static void relay(void *owner, struct genz_interface *ingress,
                              struct genz_parcel *parcel)
{
    struct genz_switch *self = owner;
    const struct genz_fields *fields = &parcel->packet.fields;
    struct genz_interface *egress = flitsim_genz_switch_egress(ingress, fields);

    if (UNLIKELY(egress == NULL)) {
        fail_to_relay(ingress, parcel);
        return;
    }
    self->relayed++;
    self->relayed_to_subnets += flitsim_genz_leaves_subnet(self->component, fields);
    flitsim_genz_forward(egress, parcel);
}

struct genz_switch *flitsim_genz_switch_new(struct genz_component *component, uint64_t latency_ps)
{
    struct genz_switch *self = ARENA_NEW(&component->sim->arena, struct genz_switch);

    if (self == NULL)
        return NULL;
    self->component = component;
    component->relay = (struct genz_hook){ relay, self };
    for (size_t id = 0; id < component->config->interface_count; id++)
        if (component->interfaces[id].port != NULL)
            component->interfaces[id].port->user.delay_ps = latency_ps;
    return self;
}

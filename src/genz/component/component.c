/* Makes a component, and decides what becomes of each packet that reaches it. */
#include "genz/component/component.h"

enum destiny {
    TAKE,
    RELAY,
    RELAY_DIRECTED,
    DISCARD,
};

uint32_t flitsim_genz_own_gcid(const struct genz_component *component)
{
    if (!(flitsim_genz_core(component, CORE_CIDS_VALID) & 1))
        return GENZ_NO_GCID;
    return flitsim_genz_gcid(flitsim_genz_core(component, CORE_SID),
                             flitsim_genz_core(component, CORE_CID0));
}

bool flitsim_genz_is_addressee(const struct genz_component *component,
                               const struct genz_fields *fields)
{
    uint64_t valid = flitsim_genz_core(component, CORE_CIDS_VALID);

    if (flitsim_genz_leaves_subnet(component, fields))
        return false;
#pragma GCC unroll 4
    for (unsigned i = 0; i < GENZ_MOST_OWN_CIDS; i++)
        if ((valid >> i & 1) &&
            fields->dcid == flitsim_genz_core(component, flitsim_genz_cid_field(i)))
            return true;
    return false;
}

static bool is_running(const struct genz_component *component)
{
    return flitsim_genz_core(component, CORE_C_STATE) >= C_UP;
}

/* A directed request names the relay, so the component beyond takes one that is not its own. */
static enum destiny destiny_of(const struct genz_interface *interface,
                               const struct genz_fields *fields)
{
    const struct genz_component *component = interface->component;

    if (UNLIKELY(interface == &component->loopback))
        return TAKE;
    if (!flitsim_genz_carries(interface, fields) ||
        (fields->ocl != OCL_CONTROL && !is_running(component)))
        return DISCARD;
    if (fields->opclasses != GENZ_EXPLICIT)
        return TAKE;
    if (flitsim_genz_is_addressee(component, fields))
        return UNLIKELY(fields->dr) && is_running(component) ? RELAY_DIRECTED : TAKE;
    if (component->relay.take != NULL &&
        flitsim_bits_get(component->control.relay, SWITCH_RELAY_ENABLE))
        return RELAY;
    return fields->dr ? TAKE : DISCARD;
}

void flitsim_genz_discard(struct genz_component *component, struct genz_parcel *parcel)
{
    component->stats.discarded++;
    flitsim_genz_parcel_free(component->fabric, parcel);
}

RARELY_RUN static void relay_directed(struct genz_interface *ingress, struct genz_parcel *parcel)
{
    struct genz_component *component = ingress->component;
    const struct genz_fields *fields = &parcel->packet.fields;

    if (!flitsim_genz_iface(ingress, IFACE_INGRESS_DR)) {
        flitsim_genz_refuse(component, ingress, parcel, REASON_PERMISSION);
    } else if (fields->dr_interface >= component->config->interface_count ||
               !flitsim_genz_can_route(&component->interfaces[fields->dr_interface], fields)) {
        flitsim_genz_refuse(component, ingress, parcel, REASON_BAD_ADDRESS);
    } else {
        component->stats.directed_relays++;
        flitsim_genz_forward(&component->interfaces[fields->dr_interface], parcel);
    }
}

RARELY_RUN static void take_event(struct genz_interface *interface, struct genz_parcel *parcel)
{
    const struct genz_hook *hook = &interface->component->event;

    if (parcel->packet.fields.opclasses != GENZ_EXPLICIT)
        flitsim_genz_take_p2p_event(interface, parcel);
    else if (hook->take != NULL && !parcel->misshapen)
        hook->take(hook->owner, interface, parcel);
    else
        flitsim_genz_discard(interface->component, parcel);
}

static void take(struct genz_interface *interface, struct genz_parcel *parcel)
{
    struct genz_component *component = interface->component;
    const struct genz_fields *fields = &parcel->packet.fields;

    if (!flitsim_genz_is_request(fields))
        flitsim_genz_take_answer(component, parcel);
    else if (LIKELY(fields->ocl != OCL_CONTROL) && component->data_request.take != NULL)
        component->data_request.take(component->data_request.owner, interface, parcel);
    else if (flitsim_genz_format(fields) == GENZ_EVENT)
        take_event(interface, parcel);
    else
        flitsim_genz_take_control_request(interface, parcel);
}

RARELY_RUN static bool passes_filters(struct genz_interface *interface, struct genz_parcel *parcel)
{
    for (struct genz_filter *at = interface->component->filters; at != NULL; at = at->next)
        if (at->inbound != NULL && !at->inbound(at, interface, parcel))
            return false;
    return true;
}

ALL_INLINED NEVER_INLINED void flitsim_genz_receive(void *part, struct genz_parcel *parcel)
{
    struct genz_interface *interface = part;
    struct genz_component *component = interface->component;
    const struct genz_fields *fields = &parcel->packet.fields;

    if (UNLIKELY(flitsim_genz_is_watched(parcel)) && destiny_of(interface, fields) == TAKE)
        flitsim_genz_watch_inbound(component, parcel);
    if (UNLIKELY(component->filters != NULL) && !passes_filters(interface, parcel))
        return;
    switch (destiny_of(interface, fields)) {
    case TAKE:
        take(interface, parcel);
        break;
    case RELAY:
        component->relay.take(component->relay.owner, interface, parcel);
        break;
    case RELAY_DIRECTED:
        relay_directed(interface, parcel);
        break;
    case DISCARD:
        flitsim_genz_discard(component, parcel);
        break;
    }
}

static void loop_back(struct timer *timer)
{
    struct genz_component *component = CONTAINER_OF(timer, struct genz_component, looping.timer);

    flitsim_genz_receive(&component->loopback,
                         flitsim_genz_conveyor_take(&component->looping, &component->sim->clock));
}

struct genz_component *flitsim_genz_component_new(struct genz_fabric *fabric,
                                                  struct genz_event_log *log, const char *name,
                                                  const struct genz_component_config *config)
{
    struct arena *arena = &fabric->sim->arena;
    struct genz_component *component = ARENA_NEW(arena, struct genz_component);
    struct genz_interface *interfaces =
        ARENA_ARRAY(arena, struct genz_interface, config->interface_count);

    if (component == NULL || interfaces == NULL)
        return NULL;
    component->fabric = fabric;
    component->sim = fabric->sim;
    component->name = name;
    component->config = config;
    component->interfaces = interfaces;
    component->loopback.component = component;
    component->loopback.id = GENZ_NO_INTERFACE;
    component->looping = flitsim_genz_conveyor(loop_back);
    for (size_t id = 0; id < config->interface_count; id++) {
        interfaces[id].component = component;
        interfaces[id].id = (uint16_t)id;
    }

    bool ready = flitsim_genz_requests_init(component) && flitsim_genz_control_init(component) &&
                 flitsim_genz_events_init(component, log);
    return ready ? component : NULL;
}

static void link_changed(void *interface)
{
    flitsim_genz_link_changed(interface);
}

void flitsim_genz_plug(struct genz_component *component, size_t interface, struct genz_port *port)
{
    assert(interface < component->config->interface_count);
    component->interfaces[interface].port = port;
    port->user = (struct genz_port_user){
        .part = &component->interfaces[interface],
        .name = component->name,
        .receive = flitsim_genz_receive,
        .link_changed = link_changed,
    };
}

void flitsim_genz_power_on(struct genz_component *component)
{
    flitsim_genz_events_reset(component);
    flitsim_genz_monitor_reset(component);
    flitsim_genz_control_reset(component);
}

void flitsim_genz_add_filter(struct genz_component *component, struct genz_filter *filter)
{
    filter->next = component->filters;
    component->filters = filter;
}

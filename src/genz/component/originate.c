/* How a packet leaves a component: its address, its route and its interface. */
#include "base/random.h"
#include "genz/component/component.h"

void flitsim_genz_address(const struct genz_component *component, struct genz_fields *fields,
                          uint32_t gcid)
{
    uint16_t own_sid = (uint16_t)flitsim_genz_core(component, CORE_SID);

    fields->dcid = flitsim_genz_cid_of(gcid);
    fields->scid = (uint16_t)flitsim_genz_core(component, CORE_CID0);
    fields->deadline = (uint16_t)flitsim_genz_core(component, CORE_REQUEST_DEADLINE);
    if (flitsim_genz_sid_of(gcid) != own_sid && component->config->multi_subnet) {
        fields->gc = true;
        fields->dsid = flitsim_genz_sid_of(gcid);
        fields->ssid = own_sid;
    }
}

/* Routes */

struct route {
    struct genz_interface *interface;
    uint64_t hops;
};

/* NULL unless the entry is a route that the packet can take. */
static struct genz_interface *usable_interface(struct genz_component *component, uint64_t entry,
                                               const struct genz_fields *fields)
{
    uint64_t id = flitsim_bits_get(&entry, ROUTE_INTERFACE);
    bool usable = flitsim_bits_get(&entry, ROUTE_VALID) &&
                  id < component->config->interface_count &&
                  flitsim_genz_can_route(&component->interfaces[id], fields);

    return LIKELY(usable) ? &component->interfaces[id] : NULL;
}

/* Lists the usable routes of a row, those with the fewest hops first. Returns how many. */
static size_t usable_routes(struct genz_component *component, const uint32_t *row,
                            const struct genz_fields *fields, struct route routes[GENZ_MOST_ROUTES])
{
    size_t count = 0;

    for (size_t i = 0; i < component->config->routes; i++) {
        uint64_t entry = row[i];
        uint64_t hops = flitsim_bits_get(&entry, ROUTE_HOPS);
        struct genz_interface *interface = usable_interface(component, entry, fields);

        if (interface == NULL)
            continue;

        size_t at = count++;
        for (; at > 0 && routes[at - 1].hops > hops; at--)
            routes[at] = routes[at - 1];
        routes[at] = (struct route){ interface, hops };
    }
    return count;
}

/* The component's serial number is in the hash, or every switch on the way would choose alike. */
static size_t spread(const struct genz_component *component, const struct genz_fields *fields,
                     const struct route *routes, size_t count)
{
    uint64_t flow = component->config->serial << 32 | (uint64_t)fields->scid << 16 | fields->tag;
    size_t equals = 1;

    while (equals < count && routes[equals].hops == routes[0].hops)
        equals++;
    return flitsim_mix(flow) % equals;
}

NEVER_INLINED static struct genz_interface *choose(struct genz_component *component,
                                                   const uint32_t *row,
                                                   const struct genz_fields *fields,
                                                   unsigned choice)
{
    struct route routes[GENZ_MOST_ROUTES];
    size_t count = usable_routes(component, row, fields, routes);
    size_t index = choice;

    if (UNLIKELY(count == 0))
        return NULL;
    if (component->fabric->conventions->route_choice == ROUTE_SPREAD)
        index += spread(component, fields, routes, count);
    return routes[index < count ? index : index % count].interface;
}

/* Whether the first entry of a row has no rival, as it mostly has not. */
static bool is_plain(const struct genz_component *component, const uint32_t *row)
{
    uint32_t others = 0;

    for (size_t i = 1; i < component->config->routes; i++)
        others |= row[i];
    return others == 0;
}

struct genz_interface *flitsim_genz_look_up(struct genz_component *component,
                                            const struct genz_route_table *table, uint32_t row,
                                            const struct genz_fields *fields, unsigned choice)
{
    if (UNLIKELY(table->entries == NULL || row >= table->rows))
        return NULL;

    const uint32_t *entries = &table->entries[row * component->config->routes];

    return is_plain(component, entries) ? usable_interface(component, entries[0], fields)
                                        : choose(component, entries, fields, choice);
}

struct genz_interface *flitsim_genz_route(struct genz_component *component,
                                          const struct genz_fields *fields, unsigned choice)
{
    bool far = flitsim_genz_leaves_subnet(component, fields);

    return flitsim_genz_look_up(component,
                                far ? &component->control.msdt : &component->control.ssdt,
                                far ? fields->dsid : fields->dcid, fields, choice);
}

/* Sending */

RARELY_RUN static bool passes_filters(struct genz_interface *interface, struct genz_parcel *parcel)
{
    for (struct genz_filter *at = interface->component->filters; at != NULL; at = at->next)
        if (at->outbound != NULL && !at->outbound(at, interface, parcel))
            return false;
    return true;
}

void flitsim_genz_forward(struct genz_interface *interface, struct genz_parcel *parcel)
{
    if (LIKELY(interface->component->filters == NULL) || passes_filters(interface, parcel))
        flitsim_genz_port_send(interface->port, parcel);
}

void flitsim_genz_drop_unroutable(struct genz_component *component, struct genz_parcel *parcel)
{
    component->stats.unroutable++;
    flitsim_genz_parcel_free(component->fabric, parcel);
}

/* For a packet that takes no link. */
RARELY_RUN static void keep(struct genz_component *component, struct genz_interface *interface,
                            struct genz_parcel *parcel)
{
    if (interface != &component->loopback &&
        (interface != NULL || !flitsim_genz_is_addressee(component, &parcel->packet.fields))) {
        flitsim_genz_drop_unroutable(component, parcel);
        return;
    }
    flitsim_genz_convey(&component->looping, &component->sim->clock, parcel,
                        flitsim_now(component->sim));
}

static void strip_identifiers(struct genz_fields *fields)
{
    fields->dcid = fields->scid = fields->dsid = fields->ssid = 0;
    fields->rc_cid = fields->rc_sid = 0;
    fields->gc = fields->cv = fields->sv = false;
    fields->akey = 0;
}

void flitsim_genz_send(struct genz_component *component, struct genz_interface *interface,
                       struct genz_parcel *parcel)
{
    struct genz_fields *fields = &parcel->packet.fields;
    bool has_link = interface != NULL && interface->port != NULL;

    parcel->aged_ps = max_u64(parcel->aged_ps, flitsim_now(component->sim));
    fields->opclasses = (uint8_t)(has_link ? flitsim_genz_opclasses_of(interface) : GENZ_EXPLICIT);
    if (fields->opclasses != GENZ_EXPLICIT)
        strip_identifiers(fields);
    if (UNLIKELY(component->filters != NULL) && has_link && !passes_filters(interface, parcel))
        return;
    if (UNLIKELY(flitsim_genz_is_watched(parcel)))
        flitsim_genz_watch_outbound(component, parcel);
    if (LIKELY(has_link))
        flitsim_genz_port_send(interface->port, parcel);
    else
        keep(component, interface, parcel);
}

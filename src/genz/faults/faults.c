#include "genz/faults/faults.h"

const char *flitsim_genz_sort_name(size_t sort)
{
    static const char *const names[SORT_COUNT] = {
        [SORT_ANY] = "any",     [SORT_REQUEST] = "request", [SORT_RESPONSE] = "response",
        [SORT_WRITE] = "write", [SORT_ACK] = "ack",         [SORT_EVENT] = "event",
        [SORT_HALT] = "halt",
    };

    return sort < SORT_COUNT ? names[sort] : NULL;
}

static bool is_of_sort(const struct genz_packet *packet, enum genz_sort sort)
{
    enum genz_format format = flitsim_genz_format(&packet->fields);
    bool is_request = flitsim_genz_is_request(&packet->fields);
    const bool fits[SORT_COUNT] = {
        [SORT_ANY] = true,
        [SORT_REQUEST] = is_request && format != GENZ_EVENT,
        [SORT_RESPONSE] = !is_request,
        [SORT_WRITE] = format == GENZ_WRITE || format == GENZ_WRITE_PARTIAL,
        [SORT_ACK] = format == GENZ_ACK,
        [SORT_EVENT] = format == GENZ_EVENT,
        [SORT_HALT] = flitsim_genz_is_halt(packet),
    };

    return fits[sort];
}

/* It stands before the component, so not even the monitor sees what is lost. A packet that is of
 * several sorts counts for the narrowest. */
static void receive_or_lose(void *part, struct genz_parcel *parcel)
{
    const struct genz_interface *interface = part;
    struct genz_component *component = interface->component;

    for (size_t sort = SORT_COUNT; sort-- > 0;) {
        if (component->losses[sort] == 0 || !is_of_sort(&parcel->packet, (enum genz_sort)sort))
            continue;
        component->losses[sort]--;
        interface->port->peer->stats.lost++;
        flitsim_genz_parcel_free(component->fabric, parcel);
        return;
    }
    flitsim_genz_receive(part, parcel);
}

void flitsim_genz_lose(struct genz_component *component, enum genz_sort sort, uint64_t count)
{
    if (component->losses == NULL)
        component->losses = ARENA_ARRAY(&component->sim->arena, uint64_t, SORT_COUNT);
    if (component->losses == NULL) {
        flitsim_halt_memory(component->sim);
        return;
    }
    component->losses[sort] += min_u64(count, UINT64_MAX - component->losses[sort]);
    for (size_t id = 0; id < component->config->interface_count; id++)
        if (component->interfaces[id].port != NULL)
            component->interfaces[id].port->user.receive = receive_or_lose;
}

void flitsim_genz_inject(struct genz_interface *interface, const uint8_t *bytes, size_t size_bytes)
{
    struct genz_fabric *fabric = interface->component->fabric;
    struct genz_parcel *parcel = flitsim_genz_parcel_new(fabric);

    if (parcel == NULL)
        return;

    enum genz_reception reception = flitsim_genz_unpack(bytes, size_bytes, &parcel->packet);

    if (reception == GENZ_BAD_PCRC || reception == GENZ_BAD_ECRC) {
        interface->port->stats.crc_errors++;
        flitsim_genz_parcel_free(fabric, parcel);
        return;
    }
    parcel->misshapen = reception == GENZ_MISSHAPEN;
    flitsim_genz_port_send(interface->port, parcel);
}

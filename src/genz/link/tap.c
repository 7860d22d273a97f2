/* A packet's bytes are made as it is sent, and are kept here until it arrives. */
#include "genz/link/internal.h"

struct copy {
    struct fifo_node node;
    struct genz_wire_packet packet;
    uint8_t bytes[GENZ_MOST_BYTES];
};

struct genz_taps {
    struct genz_tap *first;
    struct pool copies;
    struct fifo on_wire[2]; /* by the side that sent them, beside the other's conveyor */
};

static unsigned side_of(const struct genz_port *port)
{
    return (unsigned)(port - port->link->ports);
}

static void arrive_tapped(struct timer *timer)
{
    struct genz_port *port = CONTAINER_OF(timer, struct genz_port, arriving.timer);
    struct genz_taps *taps = port->link->taps;
    struct copy *copy = FIFO_POP(&taps->on_wire[side_of(port->peer)], struct copy);

    for (struct genz_tap *tap = taps->first; tap != NULL; tap = tap->next)
        tap->packet(tap, &copy->packet);
    flitsim_pool_give(&taps->copies, copy);
    flitsim_genz_port_arrive(timer);
}

bool flitsim_genz_link_tap(struct genz_link *link, struct genz_tap *tap)
{
    struct arena *arena = &link->fabric->sim->arena;

    assert(link->fabric->bytes);
    if (link->taps == NULL) {
        link->taps = ARENA_NEW(arena, struct genz_taps);
        if (link->taps == NULL)
            return false;
        link->taps->copies = POOL_OF(struct copy, arena);
    }
    for (size_t side = 0; side < COUNT_OF(link->ports); side++) {
        assert(flitsim_fifo_empty(&link->ports[side].arriving.parcels));
        link->ports[side].arriving.timer.fire = arrive_tapped;
    }
    tap->next = link->taps->first;
    link->taps->first = tap;
    return true;
}

void flitsim_genz_tap_send(struct genz_port *port, const struct genz_parcel *parcel,
                           const uint8_t *bytes, size_t size_bytes)
{
    struct genz_link *link = port->link;
    struct copy *copy = flitsim_pool_take(&link->taps->copies);

    if (copy == NULL) {
        flitsim_halt_memory(link->fabric->sim); /* so it never arrives */
        return;
    }
    copy->packet = (struct genz_wire_packet){
        .side = side_of(port),
        .sent_ps = port->free_ps - flitsim_genz_wire_ps(link, size_bytes / 4),
        .size_bytes = size_bytes,
        .bytes = bytes != NULL ? memcpy(copy->bytes, bytes, size_bytes) : NULL,
        .parcel = parcel,
    };
    flitsim_fifo_push(&link->taps->on_wire[copy->packet.side], &copy->node);
}

void flitsim_genz_tap_tell_state(struct genz_link *link)
{
    struct genz_taps *taps = link->taps;

    for (size_t side = 0; side < COUNT_OF(taps->on_wire); side++)
        while (!flitsim_fifo_empty(&taps->on_wire[side]))
            flitsim_pool_give(&taps->copies, FIFO_POP(&taps->on_wire[side], struct copy));
    for (struct genz_tap *tap = taps->first; tap != NULL; tap = tap->next)
        tap->state(tap, flitsim_genz_link_is_up(link));
}

/* Takes flits and ordered sets past the filters of both ports, the jammer and the tap. */
#include "cxl/link/internal.h"

#define FOR_EACH_FILTER(filter, port)                                            \
    for (struct wire_filter * (filter) = (port)->wire_filters; (filter) != NULL; \
         (filter) = (filter)->next)

enum flit_protocol flitsim_wire_protocol(const struct wire_flit *flit)
{
    return flit->id != NULL ? flitsim_protocol_of_id(flit->id) : FLIT_OF_IO;
}

void flitsim_link_listen(struct link *link, struct link_tap *tap)
{
    assert(link->shape.bytes && link->muxed);
    tap->next = link->taps;
    link->taps = tap;
    link->wire.arrival.fire = flitsim_receive_heard;
}

void flitsim_link_tap(struct link *link, struct link_tap *tap)
{
    flitsim_link_listen(link, tap);
    link->is_tapped = true;
}

void flitsim_port_add_wire_filter(struct port *port, struct wire_filter *filter)
{
    assert(port->link->muxed);
    filter->next = port->wire_filters;
    port->wire_filters = filter;
    port->link->is_tapped = true;
}

static struct wire_flit flit_of(const struct port *sender, struct beat *beat, uint64_t sent_ps)
{
    struct flit_label *label = &beat->labels[sender->direction];

    return (struct wire_flit){
        .direction = sender->direction,
        .sent_ps = sent_ps,
        .has_sync_headers = !sender->link->signal.sync_header_bypass,
        .id = flitsim_link_is_pcie(sender->link) ? NULL : label->id,
        .bytes = beat->flits[sender->direction].bytes,
        .followed_by = &label->followed_by,
    };
}

void flitsim_tap_send(struct port *port, struct beat *beat)
{
    struct wire_flit flit = flit_of(port, beat, flitsim_now(port->sim));
    bool *holds = &beat->holds[port->direction];

    FOR_EACH_FILTER(filter, port)
    {
        if (*holds && filter->outbound != NULL && !filter->outbound(filter, &flit)) {
            *holds = false;
            port->link->wire.unusual_flits -= !beat->labels[port->direction].is_plain;
        }
    }
}

static void tell_taps(const struct link *link, const struct wire_flit *flit)
{
    for (struct link_tap *tap = link->taps; tap != NULL; tap = tap->next)
        tap->flit(tap, flit);
}

/* A plain flit may have left while the ARB/MUX was not in charge, and so without a true label. */
static void hear_beat(struct link *link, struct beat *beat)
{
    uint64_t sent_ps = beat->arrival_ps - link->latency_ps;
    bool implies_eds = flitsim_grid_find(&link->grid, sent_ps).flits_to_skp == 1;
    uint8_t id = flitsim_protocol_id(FLIT_OF_CACHEMEM, implies_eds);
    struct flit_label plain = { .id = { id, id } };

    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        struct wire_flit flit = flit_of(&link->ports[i], beat, sent_ps);

        if (!beat->holds[i])
            continue;
        if (!link->muxed || beat->labels[i].is_plain) {
            flit.id = plain.id;
            flit.followed_by = &plain.followed_by;
        }
        tell_taps(link, &flit);
    }
}

void flitsim_receive_heard(struct timer *timer)
{
    struct link *link = CONTAINER_OF(timer, struct link, wire.arrival);

    if (!link->is_tapped)
        hear_beat(link, flitsim_wire_beat(&link->wire, 0));
    (link->muxed ? flitsim_mux_receive : flitsim_receive_for(link))(timer);
}

bool flitsim_tap_receive(struct port *port, struct beat *beat)
{
    struct link *link = port->link;
    struct wire_flit flit = flit_of(port->peer, beat, beat->arrival_ps - link->latency_ps);
    bool passes = link->jammer == NULL || link->jammer->pass(link->jammer, &flit);

    if (passes)
        tell_taps(link, &flit);
    FOR_EACH_FILTER(filter, port)
    passes = passes && (filter->inbound == NULL || filter->inbound(filter, &flit));
    flitsim_stream_hear(port, passes && flitsim_wire_protocol(&flit) == FLIT_OF_NULL);
    return passes;
}

void flitsim_tap_send_set(struct port *port, struct ordered_set *set)
{
    FOR_EACH_FILTER(filter, port)
    if (filter->outbound_set != NULL)
        filter->outbound_set(filter, set);
}

void flitsim_tap_tell_state(struct link *link)
{
    for (struct port *port = link->ports; port < link->ports + DIRECTION_COUNT; port++)
        FOR_EACH_FILTER(filter, port)
    if (filter->entered != NULL)
        filter->entered(filter, flitsim_link_state(link));
}

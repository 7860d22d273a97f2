/* What a port's physical layer sends by itself, while an instrument asks to see that: NULL flits,
 * SKP ordered sets, and what begins and ends the stream (CXL 2.0 sections 6.2.2, 6.4 and 6.7.1). */
#include "cxl/link/internal.h"

#define NULLS_TO_HEAR 4U
#define NULLS_TO_SEND 8U

#define LEAST_RATE_OF_CONTROL_SKP (2 * LEAST_TRANSFERS_PER_S)

static bool is_in_idle(const struct port *port)
{
    return port->idle.nulls_to_hear > 0 || port->idle.nulls_to_send > 0;
}

bool flitsim_stream_is_held(const struct port *port)
{
    return port->link->stream.end != NO_SET || is_in_idle(port);
}

/* A beginning or an end that is under way is seen through. */
bool flitsim_stream_runs(const struct link *link)
{
    return flitsim_link_state(link) == LTSSM_L0 && !flitsim_link_is_pcie(link) &&
           (link->stream.is_shown || flitsim_stream_is_held(&link->ports[DOWN]) ||
            flitsim_stream_is_held(&link->ports[UP]));
}

void flitsim_link_show_idle(struct link *link, bool is_shown)
{
    assert(link->is_tapped);
    link->stream.is_shown = is_shown;
    if (flitsim_stream_runs(link))
        flitsim_mux_wake(link);
}

/* Its beginning: Configuration.Idle and Recovery.Idle */

void flitsim_stream_begin(struct link *link)
{
    if (flitsim_stream_runs(link))
        link->ports[DOWN].idle = link->ports[UP].idle =
            (struct idle_exchange){ NULLS_TO_HEAR, NULLS_TO_SEND, false };
}

void flitsim_stream_hear(struct port *port, bool is_null)
{
    struct idle_exchange *idle = &port->idle;

    idle->has_heard |= is_null;
    if (idle->nulls_to_hear > 0)
        idle->nulls_to_hear = (uint8_t)(is_null ? idle->nulls_to_hear - 1U : NULLS_TO_HEAR);
}

/* Each flit time */

/* Without sync headers, a retimer can find an ordered set only in the place of a SKP. */
static enum stream_set set_after_slot(const struct link *link)
{
    bool is_due = link->booked.flits_to_skp == 1;

    if (link->stream.end != NO_SET && (is_due || !link->signal.sync_header_bypass))
        return link->stream.end;
    if (!is_due)
        return NO_SET;
    return link->signal.transfers_per_s >= LEAST_RATE_OF_CONTROL_SKP &&
                   flitsim_grid_period(&link->grid, link->booked) % 2 == 1
               ? SET_CONTROL_SKP
               : SET_SKP;
}

static void send_null(struct port *port, struct beat *beat, bool implies_eds)
{
    uint8_t id = flitsim_protocol_id(FLIT_OF_NULL, implies_eds);

    memset(beat->flits[port->direction].bytes, 0, FLIT_BYTES);
    beat->labels[port->direction] = (struct flit_label){ .id = { id, id }, .is_null = true };
    beat->holds[port->direction] = true;
    port->link->wire.unusual_flits++;
    if (port->idle.has_heard && port->idle.nulls_to_send > 0)
        port->idle.nulls_to_send--;
}

void flitsim_stream_fill(struct link *link, struct beat *beat)
{
    enum stream_set set = set_after_slot(link);

    for (size_t i = 0; i < DIRECTION_COUNT; i++) {
        if (!beat->holds[i])
            send_null(&link->ports[i], beat, set != NO_SET);
        beat->labels[i].followed_by = (uint8_t)set;
    }
    link->stream.has_ended = set != NO_SET && set == link->stream.end;
}

bool flitsim_wire_is_idle(const struct link *link)
{
    for (uint32_t i = 0; i < link->wire.length; i++) {
        const struct beat *beat = flitsim_wire_beat(&link->wire, i);

        for (size_t direction = 0; direction < DIRECTION_COUNT; direction++)
            if (beat->holds[direction] && !beat->labels[direction].is_null)
                return false;
    }
    return true;
}

/* Its end */

bool flitsim_stream_must_end(struct link *link, enum stream_set end, unsigned demands)
{
    struct flit_stream *stream = &link->stream;

    if (!flitsim_stream_runs(link) || (stream->has_ended && link->wire.length == 0))
        return false;
    stream->end = stream->end != NO_SET ? stream->end : end;
    stream->demands |= demands;
    return true;
}

void flitsim_stream_stop(struct link *link)
{
    link->stream = (struct flit_stream){ .is_shown = link->stream.is_shown };
    link->ports[DOWN].idle = link->ports[UP].idle = (struct idle_exchange){ 0 };
}

/* Which flit a port sends next, and who gets one that arrives. These are the timers of a link that
 * has more to do than to carry CXL.cache and CXL.mem. A PCIe link has them too, without ALMPs and
 * protocol IDs. */
#include "cxl/link/internal.h"

/* The link layers */

static bool is_raw(const struct port *port)
{
    return UNLIKELY(port->link->raw_end != NULL);
}

static uint64_t layer_ready_ps(struct port *port, enum flit_protocol layer)
{
    if (layer == FLIT_OF_IO)
        return flitsim_io_ready_ps(port->io);
    return is_raw(port) ? flitsim_raw_ready_ps(port) : flitsim_cachemem_ready_ps(port);
}

static bool runs(const struct port *port, enum flit_protocol layer)
{
    return port->mux.layers[layer].vlsm.phase == PHASE_RUNNING;
}

/* From when a link layer has something to send, or a reason to wake up; or NEVER. */
static uint64_t layer_work_ps(struct port *port, enum flit_protocol layer)
{
    const struct vlsm *vlsm = &port->mux.layers[layer].vlsm;

    if (runs(port, layer))
        return layer_ready_ps(port, layer);
    if (!flitsim_vlsm_sleeps(vlsm))
        return NEVER;
    return port->link->power.wants_l2 && vlsm->state != VLSM_L2 ? 0 : layer_ready_ps(port, layer);
}

uint64_t flitsim_mux_work_ps(struct link *link)
{
    uint64_t work_ps = NEVER;

    for (struct port *port = link->ports; port < link->ports + DIRECTION_COUNT; port++) {
        for (unsigned layer = 0; layer < LINK_LAYERS; layer++)
            work_ps = min_u64(work_ps, layer_work_ps(port, layer));
        work_ps = port->mux.almp_count > 0 ? 0 : work_ps;
    }
    return work_ps;
}

/* Changing timers */

static void label(struct flit_label *label, enum flit_protocol protocol, bool implies_eds)
{
    uint8_t id = flitsim_protocol_id(protocol, implies_eds);

    *label = (struct flit_label){ .id = { id, id }, .is_plain = protocol == FLIT_OF_CACHEMEM };
}

static bool is_plain_port(const struct port *port)
{
    return runs(port, FLIT_OF_IO) && runs(port, FLIT_OF_CACHEMEM) && port->mux.almp_count == 0 &&
           port->retry.state == RETRY_LOCAL_NORMAL && !port->has_faults &&
           flitsim_io_ready_ps(port->io) == NEVER;
}

/* Whether the timers that know only CXL.cache and CXL.mem would do. */
static bool is_plain(const struct link *link)
{
    return link->wire.unusual_flits == 0 && !link->is_tapped && !flitsim_power_is_watched(link) &&
           is_plain_port(&link->ports[DOWN]) && is_plain_port(&link->ports[UP]);
}

static void set_timers(struct link *link, bool muxed)
{
    link->muxed = muxed;
    link->transmit.fire = muxed ? flitsim_mux_transmit : flitsim_transmit_for(link->shape);
    if (link->taps == NULL)
        link->wire.arrival.fire = muxed ? flitsim_mux_receive : flitsim_receive_for(link);
}

static void take_over(struct link *link)
{
    set_timers(link, true);
    for (uint32_t i = 0; i < link->wire.length; i++)
        for (size_t direction = 0; direction < DIRECTION_COUNT; direction++)
            label(&flitsim_wire_beat(&link->wire, i)->labels[direction], FLIT_OF_CACHEMEM, false);
}

static bool streams(const struct link *link)
{
    return UNLIKELY(link->is_tapped) && flitsim_stream_runs(link);
}

void flitsim_mux_wake(struct link *link)
{
    if (!link->muxed)
        take_over(link);
    if (link->rebook_before_ps != 0)
        flitsim_link_book(link, streams(link) ? 0 : flitsim_mux_work_ps(link));
}

/* Sending */

static bool send_for(struct port *port, enum flit_protocol layer, struct flit_record *flit)
{
    if (!runs(port, layer))
        return false;
    if (layer == FLIT_OF_CACHEMEM)
        return is_raw(port) ? flitsim_raw_send(port, flit) : flitsim_cachemem_send(port, flit);
    if (flitsim_io_ready_ps(port->io) > flitsim_now(port->sim))
        return false;
    flitsim_io_fill(port->io, flit->bytes);
    flitsim_noise_apply(&port->noise, flit->bytes, IO_PIECE_BYTES);
    memset(flit->bytes + IO_PIECE_BYTES, 0, FLIT_BYTES - IO_PIECE_BYTES); /* reserved */
    port->stats.io_flits++;
    return true;
}

static void send_almp(struct port *port, struct flit_record *flit)
{
    struct arbmux *mux = &port->mux;

    memset(flit->bytes, 0, FLIT_BYTES);
    flitsim_almp_pack(mux->almps[0], flit->bytes);
    memmove(mux->almps, mux->almps + 1, --mux->almp_count * sizeof(*mux->almps));
    flitsim_noise_apply(&port->noise, flit->bytes, FLIT_BYTES);
    port->stats.almp_flits++;
}

static void pass_turn(struct arbmux *mux)
{
    mux->turn = mux->turn == FLIT_OF_IO ? FLIT_OF_CACHEMEM : FLIT_OF_IO;
    mux->sent_in_turn = 0;
}

/* Weighted round robin. A link layer that has nothing to send loses the rest of its turn. */
static enum flit_protocol arbitrate(struct port *port, struct flit_record *flit)
{
    struct arbmux *mux = &port->mux;

    for (unsigned layer = 0; layer < LINK_LAYERS; layer++)
        if (!runs(port, layer) && layer_work_ps(port, layer) <= flitsim_now(port->sim))
            flitsim_vlsm_tell(port, layer, WANTS_ACTIVE, VLSM_ACTIVE);
    if (mux->almp_count > 0) {
        send_almp(port, flit);
        return FLIT_OF_ALMP;
    }
    for (unsigned tries = 0; tries < LINK_LAYERS; tries++) {
        enum flit_protocol layer = mux->turn;
        bool sent = send_for(port, layer, flit);

        if (!sent || ++mux->sent_in_turn >= mux->layers[layer].weight)
            pass_turn(mux);
        if (sent)
            return layer;
    }
    return FLIT_OF_NULL;
}

static enum flit_protocol send_flit(struct port *port, struct beat *beat, bool implies_eds)
{
    struct link *link = port->link;
    struct flit_record *flit = &beat->flits[port->direction];
    struct flit_label *its_label = &beat->labels[port->direction];
    enum flit_protocol protocol = UNLIKELY(link->is_tapped) && flitsim_stream_is_held(port)
                                      ? FLIT_OF_NULL
                                      : arbitrate(port, flit);

    beat->holds[port->direction] = protocol != FLIT_OF_NULL;
    if (protocol == FLIT_OF_NULL)
        return protocol;
    label(its_label, protocol, implies_eds);
    its_label->is_plain &= !flitsim_noise_strikes(&port->id_noise, PROTOCOL_ID_BYTES);
    flitsim_noise_apply(&port->id_noise, its_label->id, PROTOCOL_ID_BYTES);
    if (UNLIKELY(port->has_faults))
        flitsim_faults_apply(port, protocol, flit, its_label);
    port->stats.flits++;
    link->wire.unusual_flits += !its_label->is_plain;
    if (port->direction == UP && protocol != FLIT_OF_ALMP)
        flitsim_power_note_traffic(link);
    return protocol;
}

static void launch_tapped(struct link *link, struct beat *beat)
{
    if (streams(link))
        flitsim_stream_fill(link, beat);
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        flitsim_tap_send(&link->ports[i], beat);
    flitsim_link_launch(link, beat, beat->holds[DOWN] || beat->holds[UP]);
    if (link->stream.has_ended)
        link->rebook_before_ps = 0; /* so that nothing more is booked */
    flitsim_mux_wake(link);
}

void flitsim_mux_transmit(struct timer *timer)
{
    struct link *link = CONTAINER_OF(timer, struct link, transmit);
    struct wire *wire = &link->wire;
    struct beat *beat = flitsim_wire_beat(wire, wire->length);
    enum flit_protocol sent[DIRECTION_COUNT];

    link->rebook_before_ps = 0;
    if (flitsim_link_state(link) == LTSSM_L1) {
        flitsim_link_demand(link, TO_WAKE);
        return;
    }
    assert(wire->length <= wire->mask);
    if (link->ports[DOWN].has_faults || link->ports[UP].has_faults)
        flitsim_link_keep_flits(link);
    link->first_free = flitsim_grid_next(&link->grid, link->booked);
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        sent[i] = send_flit(&link->ports[i], beat, link->booked.flits_to_skp == 1);
    if (UNLIKELY(link->is_tapped)) {
        launch_tapped(link, beat);
    } else {
        flitsim_link_launch(link, beat, beat->holds[DOWN] || beat->holds[UP]);
        flitsim_link_book(link, wire->length > link->busy_beats ? 0 : flitsim_mux_work_ps(link));
    }

    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        if (link->ports[i].report_sent && sent[i] == FLIT_OF_CACHEMEM)
            link->ports[i].user.sent(link->ports[i].user.part);
}

void flitsim_mux_step_in(struct link *link)
{
    take_over(link);
    flitsim_mux_transmit(&link->transmit);
}

/* Receiving */

/* A flit that cannot be used is as good as a NULL flit, but for the Recovery that it brings. */
static enum flit_protocol identify(struct port *port, const struct flit_label *its_label)
{
    static const enum port_notice notices[] = { [ID_CORRECTED] = NOTICE_ID_CORRECTED,
                                                [ID_UNCORRECTABLE] = NOTICE_ID_UNCORRECTABLE,
                                                [ID_UNEXPECTED] = NOTICE_ID_UNEXPECTED };
    struct link *link = port->link;
    enum flit_protocol protocol = FLIT_OF_IO;

    if (flitsim_link_is_pcie(link))
        return protocol;

    enum id_verdict verdict =
        flitsim_protocol_id_read(its_label->id, flitsim_link_has_cachemem(link), &protocol);

    if (LIKELY(verdict == ID_GOOD))
        return protocol;
    port->peer->stats.id_errors++;
    flitsim_port_notify(port, notices[verdict]);
    if (verdict == ID_CORRECTED)
        return protocol;
    flitsim_link_demand(link, TO_REPAIR);
    return FLIT_OF_NULL;
}

static void take_flit(struct port *port, struct beat *beat)
{
    const struct flit_record *flit = &beat->flits[port->peer->direction];
    const struct flit_label *its_label = &beat->labels[port->peer->direction];
    bool is_lost = UNLIKELY(port->link->is_tapped) && !flitsim_tap_receive(port, beat);
    enum flit_protocol protocol = is_lost ? FLIT_OF_NULL : identify(port, its_label);

    port->link->wire.unusual_flits -= !its_label->is_plain;
    if (protocol == FLIT_OF_ALMP)
        flitsim_vlsm_take_almp(port, flit->bytes);
    else if (protocol == FLIT_OF_IO)
        flitsim_io_take(port->io, flit->bytes);
    else if (protocol == FLIT_OF_CACHEMEM && is_raw(port))
        flitsim_raw_take(port, flit);
    else if (protocol == FLIT_OF_CACHEMEM)
        flitsim_cachemem_take(port, flit, its_label->bad_crc);
    if (port->direction == UP && protocol < LINK_LAYERS)
        flitsim_power_note_traffic(port->link);
}

void flitsim_mux_receive(struct timer *timer)
{
    struct link *link = CONTAINER_OF(timer, struct link, wire.arrival);
    struct beat *beat = flitsim_wire_beat(&link->wire, 0);

    (void)flitsim_link_land(link);
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        if (beat->holds[i])
            take_flit(link->ports[i].peer, beat);
    flitsim_mux_wake(link);
    if (link->wire.length == 0 && link->stream.has_ended)
        flitsim_link_demand(link, link->stream.demands);
    else if ((link->wire.length == 0 || streams(link)) && flitsim_power_agreed(link) != VLSM_ACTIVE)
        flitsim_link_demand(link, TO_SLEEP);
    else if (is_plain(link))
        set_timers(link, false);
}

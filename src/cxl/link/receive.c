/* The receiving half of a port: it checks each flit, and hands its messages to the part. */
#include "cxl/link/internal.h"

/* Such a flit is an uncorrectable error. Our own ports send none, but a flaw can make one, and so
 * can more bit errors than the CRC is sure to find. */
static void reject_illegal(struct port *port, const char *rule)
{
    if (port->link->failed)
        return;
    flitsim_violation(port->sim, "link", port->link->name,
                      "link failure: %s received an illegal flit with a good CRC from %s: %s",
                      port->user.name, port->peer->user.name, rule);
    flitsim_link_fail(port->link);
}

/* Messages */

static bool passes_filters(struct port *port, struct parcel *parcel)
{
    for (struct port_filter *filter = port->filters; filter != NULL; filter = filter->next)
        if (filter->inbound != NULL && !filter->inbound(filter, parcel))
            return false;
    return true;
}

static inline void deliver(struct port *port, struct parcel *parcel)
{
    struct credits *credits = &port->credits;
    unsigned channel = parcel->message.channel;

    if (UNLIKELY(credits->occupied[channel] + credits->owed[channel] >=
                 credits->buffers[channel])) {
        reject_illegal(port, "a message for which it had no credit");
        return;
    }
    credits->occupied[channel]++;
    flitsim_journey_mark(parcel->journey, port->direction == UP ? STAGE_DOWN : STAGE_UP,
                         flitsim_now(port->sim));
    if (LIKELY(port->filters == NULL) || passes_filters(port, parcel))
        port->user.receive(port->user.part, parcel);
    else
        flitsim_port_free_parcel(port, parcel);
}

struct unpacking {
    struct port *port;
    unsigned parcels_left;
};

/* The message comes from the bytes alone. The parcel that was sent only lends it its journey. */
static void deliver_unpacked(void *context, const struct message *message)
{
    struct unpacking *unpacking = context;
    struct port *port = unpacking->port;
    struct parcel *parcel = NULL;

    if (UNLIKELY(port->link->failed))
        return;
    if (LIKELY(unpacking->parcels_left > 0)) {
        unpacking->parcels_left--;
        parcel = FIFO_POP(&port->peer->packer.sent, struct parcel);
    } else {
        parcel = flitsim_port_new_parcel(port);
        if (parcel == NULL)
            return;
        parcel->journey = &port->link->fabric->no_journey;
    }
    parcel->message = *message;
    deliver(port, parcel);
}

/* Flits */

/* Takes the acknowledgments and credits of a replayable flit. */
static inline bool accept(struct port *port, uint64_t header, unsigned more_acks)
{
    unsigned acks = (unsigned)flitsim_bits_get(&header, FLIT_AK) * FLITS_PER_AK + more_acks;

    flitsim_credits_collect(&port->credits, port->direction, header);
    if (LIKELY(flitsim_retry_accept(&port->retry, acks)))
        return true;
    reject_illegal(port, "an acknowledgment of more flits than were sent");
    return false;
}

static void observe_retry(struct port *port, const uint64_t head[2])
{
    const char *broken = flitsim_retry_observe(&port->retry, head);

    if (broken != NULL)
        reject_illegal(port, broken);
}

static void take_init_param(struct port *port, const uint64_t head[2])
{
    if (port->peer_announced) {
        reject_illegal(port, "a second INIT.Param");
        return;
    }
    port->peer_announced = true;
    (void)accept(port, 0, 0);
    port->retry.eseq_wrap = (unsigned)flitsim_bits_get(head, INIT_PARAM_WRAP);
}

static void take_control(struct port *port, const uint64_t head[2])
{
    uint64_t kind = flitsim_bits_get(head, CONTROL_KIND);
    uint64_t acks =
        flitsim_bits_get(head, LLCRD_ACK_HIGH) << 4 | flitsim_bits_get(head, LLCRD_ACK_LOW);

    if (kind == RETRY_IDLE || kind == RETRY_FRAME || kind == RETRY_REQ || kind == RETRY_ACK)
        observe_retry(port, head);
    else if (kind == INIT_PARAM)
        take_init_param(port, head);
    else if (kind != LLCRD && kind != LLCRD_ACK)
        reject_illegal(port, "a control flit of a reserved type");
    else if (!port->peer_announced)
        reject_illegal(port, "an LLCRD before INIT.Param");
    else
        (void)accept(port, head[0], kind == LLCRD_ACK ? (unsigned)acks : 0);
}

static void take_record(struct port *port, const struct flit_record *flit)
{
    unsigned parcels = flit->parcels;

    if (UNLIKELY(flitsim_bits_get(flit->head, FLIT_TYPE)))
        take_control(port, flit->head);
    else if (accept(port, flit->head[0], 0))
        for (; parcels > 0; parcels--)
            deliver(port, FIFO_POP(&port->peer->packer.sent, struct parcel));
}

static void take_slots(struct port *port, const struct flit_record *flit, uint64_t header)
{
    struct unpacking unpacking = { port, flit->parcels };
    const char *broken = NULL;

    if (!port->peer_announced)
        broken = "a protocol flit before INIT.Param";
    else if (accept(port, header, 0))
        broken = flitsim_unpack(&port->unpacker, flit->bytes, deliver_unpacked, &unpacking);
    if (broken != NULL)
        reject_illegal(port, broken);
}

static void take_bytes(struct port *port, const struct flit_record *flit)
{
    uint64_t head[2] = { flitsim_load_le64(flit->bytes), flitsim_load_le64(flit->bytes + 8) };
    bool in_step = port->retry.state == RETRY_LOCAL_NORMAL;
    bool all_data = in_step && flitsim_unpacker_expects_all_data(&port->unpacker);

    if (LIKELY(in_step) && (all_data || !flitsim_bits_get(head, FLIT_TYPE))) {
        take_slots(port, flit, all_data ? 0 : head[0]);
        return;
    }
    for (struct port_filter *filter = port->filters; filter != NULL; filter = filter->next)
        if (filter->inbound_control != NULL && flitsim_bits_get(head, FLIT_TYPE))
            filter->inbound_control(filter, head);
    if (in_step)
        take_control(port, head);
    else
        observe_retry(port, head);
}

void flitsim_wire_arrive(struct timer *arrival)
{
    struct port *sender = CONTAINER_OF(arrival, struct port, wire.arrival);
    struct port *port = sender->peer;
    const struct link *link = port->link;
    struct wire *wire = &sender->wire;
    const struct flit_record *flit = &wire->flits[wire->head].flit;

    wire->head = (wire->head + 1) & wire->mask;
    if (--wire->length > 0)
        flitsim_timer_set(&port->sim->clock, arrival, wire->flits[wire->head].arrival_ps);

    if (link->bytes && UNLIKELY(!flitsim_flit_intact(flit->bytes, link->crc16))) {
        sender->stats.crc_errors++;
        flitsim_retry_reject(&port->retry);
    } else {
        if (UNLIKELY(port->phase == PORT_LISTENING))
            port->phase = PORT_ANNOUNCING;
        if (link->bytes)
            take_bytes(port, flit);
        else
            take_record(port, flit);
    }
    flitsim_port_wake(port);
}

/* A packet's way over a link: its turn, its credit, its Deadline, the wire and its errors. */
#include "genz/link/internal.h"

static uint32_t next_credit(const struct genz_link *link, uint32_t credit)
{
    return credit + 1 == link->config.credits ? 0 : credit + 1;
}

void flitsim_genz_release(struct genz_parcel *parcel)
{
    struct genz_port *receiver = parcel->port;

    if (parcel->occupancy != NULL)
        --*parcel->occupancy;
    parcel->occupancy = NULL;
    parcel->port = NULL;
    if (receiver == NULL || UNLIKELY(parcel->link_epoch != receiver->link->epoch))
        return;

    struct genz_link *link = receiver->link;
    struct genz_port *sender = receiver->peer;
    struct genz_channel *channel = &sender->channels[parcel->buffer_vc];
    uint64_t back_ps = link->clock->now_ps + link->delay_ps;

    channel->returns_ps[channel->next_returned] = back_ps;
    channel->next_returned = next_credit(link, channel->next_returned);
    if (UNLIKELY(channel->in_use-- == link->config.credits) && !flitsim_fifo_empty(&channel->queue))
        flitsim_timer_set_by(link->clock, &sender->timer, max_u64(back_ps, sender->free_ps));
}

/* The far end */

RARELY_RUN static void drop_damaged(struct genz_port *port, struct genz_parcel *parcel)
{
    port->peer->stats.crc_errors++;
    flitsim_genz_parcel_free(port->link->fabric, parcel);
}

ALL_INLINED void flitsim_genz_port_arrive(struct timer *timer)
{
    struct genz_port *port = CONTAINER_OF(timer, struct genz_port, arriving.timer);
    struct genz_parcel *parcel = flitsim_genz_conveyor_take(&port->arriving, port->link->clock);

    if (LIKELY(!parcel->doomed))
        port->user.receive(port->user.part, parcel);
    else
        drop_damaged(port, parcel);
}

/* The wire */

static size_t words_of(const struct genz_link *link, const struct genz_fields *fields)
{
    if (LIKELY(fields->opclasses == GENZ_EXPLICIT))
        return flitsim_genz_words(fields);

    enum genz_format format = flitsim_genz_format(fields);
    bool has_address = flitsim_genz_is_request(fields) && format != GENZ_OPAQUE;
    size_t size_bytes = link->fabric->conventions->p2p_overhead_bytes + fields->payload_bytes +
                        has_address * sizeof(fields->address) +
                        (format == GENZ_WRITE_PARTIAL) * sizeof(fields->mask);

    return min_u64((size_bytes + 3) / 4, GENZ_MOST_WORDS);
}

/* Puts the packet through the noise as bytes, and says whether the receiver takes it. One that has
 * no bytes is taken only if no bit of its size flips. */
NEVER_INLINED static bool survives_as_bytes(struct genz_port *port, struct genz_parcel *parcel,
                                            size_t size_bytes)
{
    uint8_t bytes[GENZ_MOST_BYTES];

    if (parcel->packet.fields.opclasses != GENZ_EXPLICIT || parcel->misshapen) {
        bool struck = flitsim_noise_strikes(&port->noise, size_bytes);

        memset(bytes, 0, size_bytes);
        flitsim_noise_apply(&port->noise, bytes, size_bytes);
        if (port->link->taps != NULL)
            flitsim_genz_tap_send(port, parcel, NULL, size_bytes);
        return !struck;
    }
    flitsim_genz_pack(&parcel->packet, bytes);
    flitsim_noise_apply(&port->noise, bytes, size_bytes);
    if (port->link->taps != NULL)
        flitsim_genz_tap_send(port, parcel, bytes, size_bytes);

    enum genz_reception reception = flitsim_genz_unpack(bytes, size_bytes, &parcel->packet);

    parcel->misshapen = reception == GENZ_MISSHAPEN;
    return reception == GENZ_RECEIVED || reception == GENZ_MISSHAPEN;
}

static bool survives(struct genz_port *port, struct genz_parcel *parcel, size_t size_bytes)
{
    if (UNLIKELY(port->link->fabric->bytes || flitsim_noise_strikes(&port->noise, size_bytes)))
        return survives_as_bytes(port, parcel, size_bytes);
    port->noise.clean_bits -= 8 * size_bytes;
    return true;
}

/* Charges the time until the packet's arrival to its Deadline, as one tick more than the whole
 * ones, so that no packet outlives it and none circles for ever. A Deadline of 0 is none. */
static bool keeps_deadline(const struct genz_port *port, struct genz_parcel *parcel,
                           uint64_t arrival_ps)
{
    uint16_t *deadline = &parcel->packet.fields.deadline;
    uint64_t spent_ps = arrival_ps - parcel->aged_ps;
    uint64_t ticks = LIKELY(spent_ps < port->tick_ps) ? 1 : spent_ps / port->tick_ps + 1;

    parcel->aged_ps = arrival_ps;
    if (UNLIKELY(*deadline <= ticks))
        return *deadline == 0;
    *deadline -= (uint16_t)ticks;
    return true;
}

static void note_journey(struct genz_parcel *parcel, uint64_t start_ps, uint64_t taken_ps)
{
    bool down = flitsim_genz_is_request(&parcel->packet.fields);

    flitsim_journey_mark(&parcel->journey, down ? STAGE_DOWN_WAIT : STAGE_UP_WAIT, start_ps);
    flitsim_journey_mark(&parcel->journey, down ? STAGE_DOWN : STAGE_UP, parcel->aged_ps);
    flitsim_journey_mark(&parcel->journey, STAGE_SWITCHES, taken_ps);
}

RARELY_RUN static void expire(struct genz_port *port, struct genz_parcel *parcel)
{
    port->stats.expired++;
    flitsim_genz_parcel_free(port->link->fabric, parcel);
}

/* When the wire can start on a packet that enters the transmit buffer now. */
static uint64_t next_start_ps(const struct genz_port *port)
{
    return max_u64(port->free_ps, port->link->clock->now_ps);
}

/* Puts a packet into the transmit buffer, which settles all its times. It has a credit. */
static void transmit(struct genz_port *port, unsigned vc, struct genz_parcel *parcel)
{
    struct genz_link *link = port->link;
    struct genz_channel *channel = &port->channels[vc];
    const struct genz_port_user *receiver = &port->peer->user;
    uint64_t start_ps = max_u64(next_start_ps(port), parcel->aged_ps);
    size_t words = words_of(link, &parcel->packet.fields);
    uint64_t wire_ps = flitsim_genz_wire_ps(link, words);
    uint64_t arrival_ps = start_ps + wire_ps + link->delay_ps;
    uint64_t taken_ps = arrival_ps + receiver->delay_ps;

    if (UNLIKELY(!keeps_deadline(port, parcel, arrival_ps))) {
        expire(port, parcel);
        return;
    }
    flitsim_genz_release(parcel);
    parcel->port = port->peer;
    parcel->buffer_vc = (uint8_t)vc;
    parcel->link_epoch = link->epoch;
    channel->next_taken = next_credit(link, channel->next_taken);
    channel->in_use++;

    port->free_ps = start_ps + wire_ps;
    port->last_vc = vc;
    port->stats.packets++;
    port->stats.bytes += 4 * words;
    port->stats.payload_bytes += parcel->packet.fields.payload_bytes;
    port->stats.busy_ps += wire_ps;
    if (UNLIKELY(parcel->packet.fields.ocl == OCL_CONTROL))
        port->stats.control_ps += wire_ps;
    note_journey(parcel, start_ps, taken_ps);
    if (receiver->foresee != NULL)
        receiver->foresee(receiver->foreseer, &parcel->packet.fields);
    parcel->doomed = !survives(port, parcel, 4 * words);
    flitsim_genz_convey(&port->peer->arriving, link->clock, parcel, taken_ps);
}

/* Taking turns */

/* NEVER while every credit is with the receiver. */
static uint64_t credit_ps(const struct genz_port *port, unsigned vc)
{
    const struct genz_channel *channel = &port->channels[vc];

    return channel->in_use == port->link->config.credits ? NEVER
                                                         : channel->returns_ps[channel->next_taken];
}

static struct genz_parcel *dequeue(struct genz_port *port, unsigned vc)
{
    struct fifo *queue = &port->channels[vc].queue;
    struct genz_parcel *parcel = FIFO_POP(queue, struct genz_parcel);

    if (flitsim_fifo_empty(queue))
        port->queued_vcs &= ~(1U << vc);
    else
        flitsim_genz_prefetch(FIFO_HEAD(queue, struct genz_parcel));
    return parcel;
}

/* Drops the first packets of a channel that has no credit, if they have expired. That also ends a
 * circle of switches that wait for each other. Returns when to look again. */
static uint64_t wait_for_credit(struct genz_port *port, unsigned vc)
{
    const struct fifo *queue = &port->channels[vc].queue;

    while (!flitsim_fifo_empty(queue)) {
        const struct genz_parcel *first = FIFO_HEAD(queue, struct genz_parcel);
        uint64_t ticks = first->packet.fields.deadline;
        uint64_t end_ps = ticks == 0 ? NEVER : first->aged_ps + ticks * port->tick_ps;

        if (end_ps > port->link->clock->now_ps)
            return min_u64(end_ps, credit_ps(port, vc));
        expire(port, dequeue(port, vc));
    }
    return NEVER;
}

static bool has_room(const struct genz_port *port)
{
    return port->free_ps <= port->link->clock->now_ps + port->link->buffer_ps;
}

/* Sends from the first channel after the last one served that has a credit in time. */
static bool send_next(struct genz_port *port)
{
    for (uint32_t left = port->queued_vcs; left != 0;) {
        uint32_t later = left & ~1U << port->last_vc;
        unsigned vc = (unsigned)__builtin_ctz(later != 0 ? later : left);

        if (LIKELY(credit_ps(port, vc) <= next_start_ps(port))) {
            transmit(port, vc, dequeue(port, vc));
            return true;
        }
        left &= ~(1U << vc);
    }
    return false;
}

/* The wire is idle, though packets wait. */
NEVER_INLINED static void stall(struct genz_port *port)
{
    uint64_t wake_ps = NEVER;

    for (uint32_t left = port->queued_vcs; left != 0; left &= left - 1)
        wake_ps = min_u64(wake_ps, wait_for_credit(port, (unsigned)__builtin_ctz(left)));
    port->stats.credit_stalls++;
    flitsim_timer_set_by(port->link->clock, &port->timer, wake_ps);
}

/* Fills the transmit buffer. What is left waits until that has drained. */
ALL_INLINED NEVER_INLINED static void serve(struct genz_port *port)
{
    struct clock *clock = port->link->clock;

    while (has_room(port) && send_next(port))
        ;
    if (port->queued_vcs == 0)
        flitsim_timer_cancel(clock, &port->timer);
    else if (port->free_ps > clock->now_ps)
        flitsim_timer_set_by(clock, &port->timer, port->free_ps);
    else
        stall(port);
}

void flitsim_genz_port_wake(struct timer *timer)
{
    serve(CONTAINER_OF(timer, struct genz_port, timer));
}

/* Most channels of a large fabric are never used. */
RARELY_RUN static bool open_channel(struct genz_link *link, struct genz_channel *channel)
{
    channel->returns_ps = ARENA_ARRAY(&link->fabric->sim->arena, uint64_t, link->config.credits);
    if (channel->returns_ps == NULL)
        flitsim_halt_memory(link->fabric->sim);
    return channel->returns_ps != NULL;
}

ALL_INLINED NEVER_INLINED void flitsim_genz_port_send(struct genz_port *port,
                                                      struct genz_parcel *parcel)
{
    struct genz_link *link = port->link;
    unsigned vc = parcel->packet.fields.vc & (unsigned)(link->config.vcs - 1);
    struct genz_channel *channel = &port->channels[vc];
    bool is_first = flitsim_fifo_empty(&channel->queue);

    if (UNLIKELY(!flitsim_genz_link_is_up(link) ||
                 (channel->returns_ps == NULL && !open_channel(link, channel)))) {
        port->stats.lost++;
        flitsim_genz_parcel_free(link->fabric, parcel);
        return;
    }
    if (port->queued_vcs == 0 && has_room(port) && credit_ps(port, vc) <= next_start_ps(port)) {
        transmit(port, vc, parcel);
        return;
    }
    flitsim_fifo_push(&channel->queue, &parcel->node);
    port->queued_vcs |= 1U << vc;
    if (is_first)
        serve(port);
}

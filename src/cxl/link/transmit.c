/* The sending half of a port: when its next flit leaves, and which kind of flit that is. */
#include "cxl/link/internal.h"

/* The retry buffer never fills, its last entry but one goes only to a flit that acknowledges, and
 * a protocol flit can bring four all-data flits that nothing may interrupt. */
#define ROOM_FOR_ACK 2U
#define ROOM_FOR_CONTROL 3U
#define ROOM_FOR_MESSAGES (ROOM_FOR_CONTROL + 4U)

/* When to send */

/* Sets the transmitter for the first slot from `ready_ps` on, unless it has one as early. */
static inline void book(struct port *port, uint64_t ready_ps)
{
    const struct flit_grid *grid = &port->link->grid;

    ready_ps = max_u64(ready_ps, flitsim_now(port->sim));
    if (ready_ps >= port->rebook_before_ps)
        return;
    if (LIKELY(ready_ps <= flitsim_grid_ps(port->first_free.start))) {
        port->booked = port->first_free;
        port->rebook_before_ps = 0;
    } else {
        port->booked = flitsim_grid_find(grid, ready_ps);
        port->rebook_before_ps = flitsim_grid_ps(port->booked.start - grid->flit_time) + 1;
    }
    flitsim_timer_set_by(&port->sim->clock, &port->transmit, flitsim_grid_ps(port->booked.start));
}

/* From when an LLCRD flit is forced, or NEVER. It also starts the timer for that. */
static inline uint64_t llcrd_forced_ps(struct port *port)
{
    const struct retry *retry = &port->retry;
    bool in_debt = (retry->num_ack > 1) | (port->credits.owed_total > 0);
    uint64_t if_started_now = flitsim_now(port->sim) + port->link->llcrd_delay_ps;

    port->llcrd_due_ps = min_u64(port->llcrd_due_ps, in_debt ? if_started_now : NEVER);
    if (UNLIKELY(retry->free_entries < ROOM_FOR_CONTROL))
        return retry->free_entries == ROOM_FOR_ACK && retry->num_ack > 0 ? port->llcrd_due_ps
                                                                         : NEVER;
    return retry->num_ack >= LLCRD_ACK_THRESHOLD ? 0 : port->llcrd_due_ps;
}

static inline bool in_plain_operation(const struct port *port)
{
    return port->phase == PORT_RUNNING && flitsim_retry_at_rest(&port->retry);
}

static inline void wake(struct port *port)
{
    uint64_t ready_ps = llcrd_forced_ps(port);

    if (port->rebook_before_ps == 0)
        return;
    if (UNLIKELY(!in_plain_operation(port)))
        ready_ps = port->phase == PORT_DOWN ? NEVER : 0;
    else if (LIKELY(port->retry.free_entries >= ROOM_FOR_MESSAGES) ||
             flitsim_packer_owes_all_data(&port->packer))
        ready_ps = min_u64(ready_ps, flitsim_packer_ready_ps(&port->packer, &port->credits));
    book(port, ready_ps);
}

void flitsim_port_wake(struct port *port)
{
    wake(port);
}

static bool passes_filters(struct port *port, struct parcel *parcel)
{
    for (struct port_filter *filter = port->filters; filter != NULL; filter = filter->next)
        if (filter->outbound != NULL && !filter->outbound(filter, parcel))
            return false;
    return true;
}

void flitsim_port_send(struct port *port, struct parcel *parcel, uint64_t ready_ps)
{
    const struct port_user *receiver = &port->peer->user;

    if (UNLIKELY(port->filters != NULL) && !passes_filters(port, parcel)) {
        flitsim_port_free_parcel(port, parcel);
        return;
    }
    if (receiver->foresee != NULL)
        receiver->foresee(receiver->part, &parcel->message);
    if (!flitsim_packer_add(&port->packer, parcel, ready_ps))
        flitsim_halt_memory(port->sim);
    else if (ready_ps < port->rebook_before_ps)
        flitsim_port_wake(port);
}

void flitsim_port_release(struct port *port, enum channel channel)
{
    assert(port->credits.occupied[channel] > 0);
    port->credits.occupied[channel]--;
    flitsim_credits_owe(&port->credits, channel, 1);
    if (port->llcrd_due_ps == NEVER)
        flitsim_port_wake(port);
}

/* What to send */

static void seal_control(struct port *port, struct flit_record *flit)
{
    port->stats.control_flits++;
    if (!port->link->bytes)
        return;
    memset(flit->bytes, 0, FLIT_PAYLOAD_BYTES);
    flitsim_store_le64(flit->bytes, flit->head[0]);
    flitsim_store_le64(flit->bytes + 8, flit->head[1]);
    flitsim_flit_seal(flit->bytes, port->link->crc16);
}

static void make_llcrd(struct port *port, struct flit_record *flit)
{
    unsigned acks = port->retry.num_ack;

    flitsim_control_flit(flit, LLCRD_ACK);
    flitsim_bits_set(flit->head, LLCRD_ACK_LOW, acks & 7);
    flitsim_bits_set(flit->head, FLIT_AK, acks >> 3 & 1);
    flitsim_bits_set(flit->head, LLCRD_ACK_HIGH, acks >> 4);
    flit->head[0] |= flitsim_credits_repay(&port->credits, flitsim_opposite(port->direction));
    port->retry.num_ack = 0;
    port->llcrd_due_ps = NEVER;
    seal_control(port, flit);
}

/* Adds Ak and credits to the header of a protocol flit. */
static inline void add_repayments(struct port *port, struct flit_record *flit)
{
    uint64_t ak = port->retry.num_ack >= FLITS_PER_AK;
    uint64_t fields = flitsim_credits_repay(&port->credits, flitsim_opposite(port->direction)) |
                      ak << FIELD_LSB(FLIT_AK);

    port->retry.num_ack -= (unsigned)ak * FLITS_PER_AK;
    port->llcrd_due_ps = fields != 0 ? NEVER : port->llcrd_due_ps;
    flit->head[0] |= fields;
    if (port->link->bytes)
        flitsim_store_le64(flit->bytes, flitsim_load_le64(flit->bytes) | fields);
}

/* Returns false if there is nothing to send, or no room to keep it. */
static inline bool make_new_flit(struct port *port, struct flit_record *flit)
{
    const struct link *link = port->link;
    uint64_t now_ps = flitsim_now(port->sim);

    if (flitsim_packer_owes_all_data(&port->packer)) {
        flitsim_pack_all_data(&port->packer, flit, link->bytes);
    } else if (UNLIKELY(llcrd_forced_ps(port) <= now_ps)) {
        make_llcrd(port, flit);
        flitsim_retry_keep(&port->retry, flit);
        return true;
    } else if (port->retry.free_entries >= ROOM_FOR_MESSAGES &&
               flitsim_pack(&port->packer, &port->credits, now_ps, flit, link->bytes)) {
        add_repayments(port, flit);
    } else {
        return false;
    }
    if (link->bytes)
        flitsim_flit_seal(flit->bytes, link->crc16);
    flitsim_retry_keep(&port->retry, flit);
    port->stats.retry_buffer_stalls += port->retry.free_entries < ROOM_FOR_MESSAGES;
    return true;
}

static void make_init_param(struct port *port, struct flit_record *flit)
{
    flitsim_control_flit(flit, INIT_PARAM);
    flitsim_bits_set(flit->head, INIT_PARAM_VERSION, INIT_VERSION_2_0);
    flitsim_bits_set(flit->head, INIT_PARAM_WRAP, port->retry.depth - 1);
    seal_control(port, flit);
    flitsim_retry_keep(&port->retry, flit);
    port->phase = PORT_RUNNING;
}

static void give_up(struct port *port)
{
    flitsim_violation(port->sim, "link", port->link->name,
                      "link failure: %s got no good flit from %s in %u retrains of %u retries "
                      "each; the bit error rate is too high for retry to repair",
                      port->user.name, port->peer->user.name, MAX_NUM_PHY_REINIT, MAX_NUM_RETRY);
    flitsim_link_fail(port->link);
}

enum outcome {
    FLIT_MADE,
    LINK_STOPPED,
    NEW_FLIT_OR_IDLE,
};

/* While the port initialises or retries, those come first. */
static enum outcome make_priority_flit(struct port *port, struct flit_record *flit)
{
    switch (flitsim_retry_turn(&port->retry, flitsim_packer_owes_all_data(&port->packer), flit)) {
    case TURN_CONTROL:
        port->stats.retries += flitsim_bits_get(flit->head, CONTROL_KIND) == RETRY_ACK;
        seal_control(port, flit);
        return FLIT_MADE;
    case TURN_REPLAY:
        port->stats.replayed_flits++;
        return FLIT_MADE;
    case TURN_RETRAIN:
        flitsim_link_retrain(port->link);
        return LINK_STOPPED;
    case TURN_GIVE_UP:
        give_up(port);
        return LINK_STOPPED;
    case TURN_NEW_FLIT:
        break;
    }
    if (port->phase != PORT_ANNOUNCING)
        return NEW_FLIT_OR_IDLE;
    make_init_param(port, flit);
    return FLIT_MADE;
}

static inline void launch(struct port *port, struct flit_in_flight *flying)
{
    struct wire *wire = &port->wire;

    if (port->link->bytes)
        flitsim_noise_apply(&port->noise, flying->flit.bytes);
    flying->arrival_ps = flitsim_now(port->sim) + port->link->latency_ps;
    if (wire->length++ == 0)
        flitsim_timer_set(&port->sim->clock, &wire->arrival, flying->arrival_ps);
    port->stats.flits++;
}

void flitsim_port_transmit(struct timer *transmit)
{
    struct port *port = CONTAINER_OF(transmit, struct port, transmit);
    struct wire *wire = &port->wire;
    struct flit_in_flight *flying = &wire->flits[(wire->head + wire->length) & wire->mask];
    bool plain = in_plain_operation(port);
    enum outcome outcome =
        LIKELY(plain) ? NEW_FLIT_OR_IDLE : make_priority_flit(port, &flying->flit);

    assert(wire->length <= wire->mask);
    port->first_free = flitsim_grid_next(&port->link->grid, port->booked);
    port->rebook_before_ps = NEVER;
    if (UNLIKELY(outcome == LINK_STOPPED))
        return;

    if (outcome == FLIT_MADE ||
        (port->phase == PORT_RUNNING && make_new_flit(port, &flying->flit))) {
        launch(port, flying);
    } else if (!plain) {
        /* The peer waits for a first good flit, or our time-out counts flits. */
        flitsim_control_flit(&flying->flit, RETRY_IDLE);
        seal_control(port, &flying->flit);
        launch(port, flying);
    }
    wake(port);
    if (UNLIKELY(port->report_sent))
        port->user.sent(port->user.part);
}

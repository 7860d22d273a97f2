/* Sending CXL.cache and CXL.mem: when a link's next flits leave, and which kind each port sends. */
#include "cxl/link/internal.h"

/* When to send */

static void book(struct link *link, uint64_t ready_ps)
{
    ready_ps = max_u64(ready_ps, link->clock->now_ps);
    if (ready_ps >= link->rebook_before_ps)
        return;
    if (ready_ps <= flitsim_grid_ps(link->first_free.start)) {
        link->booked = link->first_free;
        link->rebook_before_ps = 0;
    } else {
        link->booked = flitsim_grid_find(&link->grid, ready_ps);
        link->rebook_before_ps = flitsim_grid_ps(link->booked.start - link->grid.flit_time) + 1;
    }
    flitsim_timer_set_by(link->clock, &link->transmit, flitsim_grid_ps(link->booked.start));
}

void flitsim_link_book(struct link *link, uint64_t ready_ps)
{
    book(link, ready_ps);
}

/* Starts the timer that forces an LLCRD flit, if the port owes credits or acknowledgments. */
static void start_llcrd_timer(struct port *port, bool credits_owed, uint64_t now_ps)
{
    uint64_t if_no_debt = (uint64_t)(credits_owed | (port->retry.num_ack > 1)) - 1;

    port->llcrd_due_ps =
        min_u64(port->llcrd_due_ps, (now_ps + port->link->llcrd_delay_ps) | if_no_debt);
}

static bool owes_credits(const struct port *port, struct shape shape)
{
    return flitsim_credits_are_owed(&port->credits, flitsim_reversed(shape));
}

/* From when an LLCRD flit is forced, or NEVER. */
static uint64_t llcrd_forced_ps(const struct port *port)
{
    const struct retry *retry = &port->retry;

    if (UNLIKELY(retry->free_entries < ROOM_FOR_CONTROL))
        return retry->free_entries == ROOM_FOR_ACK && retry->num_ack > 0 ? port->llcrd_due_ps
                                                                         : NEVER;
    return retry->num_ack >= LLCRD_ACK_THRESHOLD ? 0 : port->llcrd_due_ps;
}

static bool in_plain_operation(const struct port *port)
{
    return port->phase == PORT_RUNNING && flitsim_retry_at_rest(&port->retry);
}

/* From when the port has something to send, or NEVER. */
static uint64_t work_ps(struct link *link, struct shape shape)
{
    struct port *port = &link->ports[shape.direction];

    if (UNLIKELY(!in_plain_operation(port)))
        return 0;
    start_llcrd_timer(port, owes_credits(port, shape), link->clock->now_ps);

    uint64_t llcrd_ps = llcrd_forced_ps(port);
    if (UNLIKELY(port->retry.free_entries < ROOM_FOR_MESSAGES) &&
        !flitsim_packer_owes_all_data(&port->packer))
        return llcrd_ps;
    if (flitsim_is_secure(port, shape) && flitsim_ide_has_work(&port->ide->sender))
        return 0;
    return min_u64(llcrd_ps, flitsim_packer_ready_ps(&port->packer, shape, &port->credits));
}

void flitsim_link_wake(struct link *link, struct shape down)
{
    if (link->rebook_before_ps == 0)
        return;
    uint64_t down_ps = work_ps(link, down);
    uint64_t up_ps = work_ps(link, flitsim_reversed(down));
    book(link, min_u64(down_ps, up_ps));
}

static bool passes_filters(struct port *port, struct parcel *parcel)
{
    for (struct port_filter *filter = port->filters; filter != NULL; filter = filter->next)
        if (filter->outbound != NULL && !filter->outbound(filter, parcel))
            return false;
    return true;
}

static inline void enqueue(struct port *port, struct parcel *parcel, uint64_t ready_ps)
{
    const struct port_user *receiver = &port->peer->user;

    flitsim_packer_add(&port->packer, parcel, ready_ps);
    if (ready_ps < port->link->rebook_before_ps)
        book(port->link, ready_ps);
    if (receiver->foresee != NULL && !flitsim_link_is_in_crowd(port->link))
        receiver->foresee(receiver->part, &parcel->message);
}

static struct send_queue *queue_for(struct port *port, const struct parcel *parcel)
{
    return &port->packer.queues[parcel->message.channel];
}

/* For a port with filters, or a queue without room, as that of a closed port is. */
NEVER_INLINED static void send_with_care(struct port *port, struct parcel *parcel,
                                         uint64_t ready_ps)
{
    if (port->closed || !passes_filters(port, parcel))
        flitsim_fabric_free_parcel(port->fabric, parcel);
    else if (flitsim_queue_has_room(queue_for(port, parcel)) ||
             flitsim_queue_make_room(queue_for(port, parcel), &port->sim->arena))
        enqueue(port, parcel, ready_ps);
    else
        flitsim_halt_memory(port->sim);
}

void flitsim_port_send(struct port *port, struct parcel *parcel, uint64_t ready_ps)
{
    if (LIKELY(port->filters == NULL && flitsim_queue_has_room(queue_for(port, parcel))))
        enqueue(port, parcel, ready_ps);
    else
        send_with_care(port, parcel, ready_ps);
}

void flitsim_port_release(struct port *port, enum channel channel)
{
    struct link *link = port->link;

    port->credits.owed[channel]++;
    if (link->rebook_before_ps != 0 && port->llcrd_due_ps == NEVER && !port->closed) {
        port->llcrd_due_ps = link->clock->now_ps + link->llcrd_delay_ps;
        book(link, port->llcrd_due_ps);
    }
}

/* What to send */

static void seal_control(struct port *port, struct flit_record *flit)
{
    port->stats.control_flits++;
    if (!port->link->shape.bytes)
        return;
    memset(flit->bytes, 0, FLIT_PAYLOAD_BYTES);
    flitsim_store_le64(flit->bytes, flit->head[0]);
    flitsim_store_le64(flit->bytes + 8, flit->head[1]);
    flitsim_flit_seal(flit->bytes, port->link->crc16);
}

static void make_llcrd(struct port *port, struct shape shape, struct flit_record *flit)
{
    unsigned acks = port->retry.num_ack;

    flitsim_control_flit(flit, LLCRD_ACK);
    flitsim_bits_set(flit->head, LLCRD_ACK_LOW, acks & 7);
    flitsim_bits_set(flit->head, FLIT_AK, acks >> 3 & 1);
    flitsim_bits_set(flit->head, LLCRD_ACK_HIGH, acks >> 4);
    flit->head[0] |= flitsim_credits_repay(&port->credits, flitsim_reversed(shape));
    port->retry.num_ack = 0;
    port->llcrd_due_ps = NEVER;
    seal_control(port, flit);
}

/* Adds Ak and credits to the header of a protocol flit. Either stops the LLCRD timer. */
static void add_repayments(struct port *port, struct shape shape, uint64_t now_ps,
                           struct flit_record *flit)
{
    uint64_t ak = port->retry.num_ack >= FLITS_PER_AK;
    uint64_t fields =
        flitsim_credits_repay(&port->credits, flitsim_reversed(shape)) | ak << FIELD_LSB(FLIT_AK);

    port->retry.num_ack -= (unsigned)ak * FLITS_PER_AK;
    start_llcrd_timer(port, false, now_ps);
    port->llcrd_due_ps |= (uint64_t)(fields == 0) - 1;
    flit->head[0] |= fields;
    if (shape.bytes)
        flitsim_store_le64(flit->bytes, flitsim_load_le64(flit->bytes) | fields);
}

/* Before a key changes, only the data that rolls over and the last MAC may go. */
static bool pack_secure(struct port *port, struct shape shape, uint64_t now_ps,
                        struct flit_record *flit)
{
    const struct ide_sender *sender = &port->ide->sender;
    struct credits none = { 0 };
    bool holds_back = sender->start_due || flitsim_ide_pads(sender);

    flitsim_packer_reserve_mac(&port->packer, sender->macs_due > 0 || flitsim_ide_pads(sender));
    return sender->stream.idles_owed == 0 &&
           flitsim_pack(&port->packer, shape, holds_back ? &none : &port->credits, now_ps, flit);
}

/* As make_new_flit(), with IDE. An epoch is cut short as soon as there is nothing to add to it. */
NEVER_INLINED static bool make_secure_flit(struct port *port, uint64_t now_ps,
                                           struct flit_record *flit)
{
    struct shape shape = flitsim_link_shape(port->link, port->direction);
    bool has_room = port->retry.free_entries >= ROOM_FOR_MESSAGES;

    if (flitsim_packer_owes_all_data(&port->packer)) {
        flitsim_pack_all_data(&port->packer, shape, flit);
    } else if (llcrd_forced_ps(port) <= now_ps) {
        make_llcrd(port, shape, flit);
    } else if (has_room && pack_secure(port, shape, now_ps, flit)) {
        add_repayments(port, shape, now_ps, flit);
    } else {
        start_llcrd_timer(port, owes_credits(port, shape), now_ps);
        if (!has_room || !flitsim_ide_make_control(port->ide, flit))
            return false;
        seal_control(port, flit);
    }
    if (!flitsim_bits_get(flit->head, FLIT_TYPE)) {
        flitsim_ide_protect(port->ide, flit);
        flitsim_flit_seal(flit->bytes, port->link->crc16);
    }
    flitsim_retry_keep(&port->retry, flit);
    port->stats.retry_buffer_stalls += port->retry.free_entries < ROOM_FOR_MESSAGES;
    return true;
}

/* Returns false if there is nothing to send, or no room to keep it. */
static bool make_new_flit(struct port *port, struct shape shape, uint64_t now_ps,
                          struct flit_record *flit)
{
    if (flitsim_is_secure(port, shape))
        return make_secure_flit(port, now_ps, flit);
    if (flitsim_packer_owes_all_data(&port->packer)) {
        flitsim_pack_all_data(&port->packer, shape, flit);
    } else if (UNLIKELY(llcrd_forced_ps(port) <= now_ps)) {
        make_llcrd(port, shape, flit);
        flitsim_retry_keep(&port->retry, flit);
        return true;
    } else if (port->retry.free_entries >= ROOM_FOR_MESSAGES &&
               flitsim_pack(&port->packer, shape, &port->credits, now_ps, flit)) {
        add_repayments(port, shape, now_ps, flit);
    } else {
        start_llcrd_timer(port, owes_credits(port, shape), now_ps);
        return false;
    }
    if (shape.bytes)
        flitsim_flit_seal(flit->bytes, port->link->crc16);
    flitsim_retry_keep(&port->retry, flit);
    port->stats.retry_buffer_stalls += port->retry.free_entries < ROOM_FOR_MESSAGES;
    return true;
}

static void make_init_param(struct port *port, struct flit_record *flit)
{
    flitsim_control_flit(flit, INIT_PARAM);
    flitsim_bits_set(flit->head, INIT_PARAM_VERSION,
                     port->link->mode.version == CXL_2_0 ? INIT_VERSION_2_0 : INIT_VERSION_1_1);
    flitsim_bits_set(flit->head, INIT_PARAM_WRAP, port->retry.depth - 1);
    seal_control(port, flit);
    flitsim_retry_keep(&port->retry, flit);
    port->phase = PORT_RUNNING;
}

static bool has_messages_under_way(const struct port *port)
{
    for (size_t channel = 0; channel < CHANNEL_COUNT; channel++)
        if (port->packer.queues[channel].delivered != port->packer.queues[channel].packed)
            return true;
    return false;
}

/* A bad RETRY.Idle makes the peer retry, and so send RETRY.Idle in turn. With a few errors to a
 * round trip that never ends, so a link with no message under way gets none in these flits. */
static void make_retry_idle(struct port *port, struct flit_record *flit)
{
    flitsim_control_flit(flit, RETRY_IDLE);
    seal_control(port, flit);
    if (!has_messages_under_way(port) && !has_messages_under_way(port->peer))
        flitsim_noise_spare(&port->noise, FLIT_BYTES);
}

static void give_up(struct port *port)
{
    if (port->link->failed)
        return;
    flitsim_violation(port->sim, "link", port->link->name,
                      "link failure: %s got no replay from %s in %u retrains of %u retries "
                      "each; %s",
                      port->user.name, port->peer->user.name, MAX_NUM_PHY_REINIT, MAX_NUM_RETRY,
                      flitsim_faults_blame(port->link));
    flitsim_link_fail(port->link);
}

/* The link is about to stop, so whatever the notice sets off must book no flit. */
static void reach_threshold(struct port *port, enum port_notice notice)
{
    port->link->rebook_before_ps = 0;
    flitsim_port_notify(port, notice);
}

/* While a port initialises or retries it fills every flit time: its peer waits for a first good
 * flit, or its own time-out counts flits. Returns false only if it stops the link. */
RARELY_RUN static bool make_flit_out_of_routine(struct port *port, struct flit_record *flit)
{
    struct link *link = port->link;
    struct shape shape = flitsim_link_shape(link, port->direction);

    switch (flitsim_retry_turn(&port->retry, flitsim_packer_owes_all_data(&port->packer), flit)) {
    case TURN_CONTROL:
        port->stats.retries += flitsim_bits_get(flit->head, CONTROL_KIND) == RETRY_ACK;
        seal_control(port, flit);
        return true;
    case TURN_REPLAY:
        port->stats.replayed_flits++;
        return true;
    case TURN_RETRAIN:
        flitsim_link_demand(link, TO_REPAIR);
        reach_threshold(port, NOTICE_RETRY_THRESHOLD);
        return false;
    case TURN_GIVE_UP:
        give_up(port);
        reach_threshold(port, NOTICE_REINIT_THRESHOLD);
        return false;
    case TURN_NEW_FLIT:
        break;
    }
    if (port->phase == PORT_ANNOUNCING) {
        make_init_param(port, flit);
    } else if (port->phase == PORT_LISTENING ||
               !make_new_flit(port, shape, link->clock->now_ps, flit)) {
        make_retry_idle(port, flit);
    }
    return true;
}

static bool make_flit(struct port *port, struct shape shape, uint64_t now_ps,
                      struct flit_record *flit)
{
    bool made = LIKELY(in_plain_operation(port)) ? make_new_flit(port, shape, now_ps, flit)
                                                 : make_flit_out_of_routine(port, flit);

    if (shape.bytes && made)
        flitsim_noise_apply(&port->noise, flit->bytes, FLIT_BYTES);
    return made;
}

/* Through the ARB/MUX. Each direction gets its own copy of the code. */

ALL_INLINED uint64_t flitsim_cachemem_ready_ps(struct port *port)
{
    struct link *link = port->link;

    return port->direction == DOWN ? work_ps(link, flitsim_link_shape(link, DOWN))
                                   : work_ps(link, flitsim_link_shape(link, UP));
}

bool flitsim_cachemem_is_idle(struct port *port)
{
    return port->packer.queued == 0 && !has_messages_under_way(port) &&
           (port->link->raw_end != NULL ? flitsim_raw_ready_ps(port)
                                        : flitsim_cachemem_ready_ps(port)) == NEVER;
}

ALL_INLINED bool flitsim_cachemem_send(struct port *port, struct flit_record *flit)
{
    uint64_t now_ps = flitsim_now(port->sim);

    return port->direction == DOWN
               ? make_flit(port, flitsim_link_shape(port->link, DOWN), now_ps, flit)
               : make_flit(port, flitsim_link_shape(port->link, UP), now_ps, flit);
}

/* With the link to themselves */

static bool send_flit(struct link *link, struct shape shape, uint64_t now_ps, struct beat *beat)
{
    struct port *port = &link->ports[shape.direction];
    bool made = make_flit(port, shape, now_ps, &beat->flits[shape.direction]);

    beat->holds[shape.direction] = made;
    port->stats.flits += made;
    if (shape.bytes && made)
        flitsim_noise_pass(&port->id_noise, PROTOCOL_ID_BYTES);
    return made;
}

static bool an_id_may_go_bad(const struct link *link)
{
    return flitsim_noise_strikes(&link->ports[DOWN].id_noise, PROTOCOL_ID_BYTES) ||
           flitsim_noise_strikes(&link->ports[UP].id_noise, PROTOCOL_ID_BYTES);
}

static void transmit(struct link *link, struct shape down)
{
    struct wire *wire = &link->wire;
    struct beat *beat = flitsim_wire_beat(wire, wire->length);
    uint64_t now_ps = link->clock->now_ps;

    if (down.bytes && UNLIKELY(an_id_may_go_bad(link))) {
        flitsim_mux_step_in(link);
        return;
    }
    assert(wire->length <= wire->mask);
    link->first_free = flitsim_grid_next(&link->grid, link->booked);
    bool sent_down = send_flit(link, down, now_ps, beat);
    bool sent_up = send_flit(link, flitsim_reversed(down), now_ps, beat);
    flitsim_link_launch(link, beat, sent_down | sent_up);

    /* On a busy link it is cheaper to try the next slot than to work out whether it is needed. */
    if (wire->length > link->busy_beats)
        book(link, 0);
    else
        flitsim_link_wake(link, down);

    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        if (UNLIKELY(link->ports[i].report_sent) && beat->holds[i])
            link->ports[i].user.sent(link->ports[i].user.part);
}

SPECIALIZED_TIMERS(transmit_for, transmit, transmit)

timer_fn *flitsim_transmit_for(struct shape shape)
{
    return transmit_for(shape);
}

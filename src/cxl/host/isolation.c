#include "cxl/host/isolation.h"

#include "cxl/host/home.h"

/* The stand-in */

/* Its data is always poisoned. */
static void say(struct attachment *device, const struct transaction *transaction, unsigned event)
{
    struct fabric *fabric = device->socket->domain->fabric;
    struct parcel *parcel = flitsim_fabric_new_parcel(fabric);

    if (parcel == NULL)
        return;
    flitsim_encode_for_home(&parcel->message,
                            (struct signal){ .event = (uint8_t)event, .uqid = transaction->uqid });
    if (parcel->message.channel == D2H_DATA) {
        flitsim_message_set(&parcel->message, D2H_DATA_POISON, 1);
        flitsim_line_ruin(parcel->message.data);
    }
    parcel->cache = (uint8_t)device->number;
    flitsim_pipe_send(&device->from_core, parcel, flitsim_now(fabric->sim));
}

/* Data that came ahead of the answer is no good: the device may have kept the line and changed it.
 */
static void answer_snoop(struct attachment *device, struct transaction *transaction)
{
    if (flitsim_home_owner(transaction) != device->number) {
        say(device, transaction, RSP_I_HIT_I);
        return;
    }
    transaction->line.has_data = false;
    say(device, transaction, RSP_I_FWD_M);
    say(device, transaction, LINE_DATA);
}

/* Anything but a snoop is the forward that ends an abandoned request. */
void flitsim_stand_in_receive(struct attachment *device, struct parcel *parcel)
{
    struct domain *domain = device->socket->domain;

    if (parcel->message.channel == H2D_REQ)
        answer_snoop(device, domain->by_uqid[flitsim_decode_for_cache(&parcel->message).uqid]);
    flitsim_fabric_free_parcel(domain->fabric, parcel);
}

/* Losing a link */

static void free_parcels(struct fabric *fabric, struct fifo *parcels)
{
    while (!flitsim_fifo_empty(parcels))
        flitsim_fabric_free_parcel(fabric, FIFO_POP(parcels, struct parcel));
}

/* What is on its way inside the host goes as if it had been on the link. */
static void drop_messages(struct attachment *device)
{
    struct domain *domain = device->socket->domain;
    struct fifo dropped = { 0 };

    flitsim_pipe_take(&device->from_core, device->number, &dropped);
    for (size_t from = 0; from < domain->socket_count; from++)
        for (size_t to = 0; to < domain->socket_count; to++)
            flitsim_pipe_take(&domain->sockets[from].links[to], device->number, &dropped);
    for (unsigned uqid = 0; uqid < domain->transactions_made; uqid++)
        flitsim_parcels_take(&domain->by_uqid[uqid]->waiting, device->number, &dropped);
    flitsim_parcels_take(&domain->starved, device->number, &dropped);
    free_parcels(domain->fabric, &dropped);
}

/* Moves one of the device's requests to a state that waits for the same things, but grants nothing.
 * A write that has been pulled may count as done in the device, so its line is poisoned. */
static void abandon(struct attachment *device, struct transaction *transaction)
{
    struct home_line *line = &transaction->line;

    transaction->journey = &device->socket->domain->fabric->no_journey;
    if (line->state <= SNOOP_WRITE_FORWARD) {
        line->state = SNOOP_READ_FORWARD;
    } else if (flitsim_home_is_pulling(line)) {
        bool is_void =
            flitsim_home_discards(line) || (transaction->request == DIRTY_EVICT &&
                                            flitsim_home_owner(transaction) != device->number);

        line->state = PULL_WRITE;
        say(device, transaction, is_void ? BOGUS_DATA : LINE_DATA);
    } else {
        line->state = SAVE_WRITE;
    }
}

/* Returns whether the transaction has to do with the device's cache. */
static bool settle_transaction(struct attachment *device, struct transaction *transaction)
{
    const struct home_line *line = &transaction->line;
    bool is_snooped = line->snooped >> device->number & 1;
    bool is_requester =
        transaction->request != BACK_INVALIDATE && line->requester == device->number;

    if (is_snooped)
        answer_snoop(device, transaction);
    else if (line->promised != NO_DATA && !line->has_data &&
             flitsim_home_owner(transaction) == device->number)
        say(device, transaction, LINE_DATA);
    if (is_requester)
        abandon(device, transaction);
    return is_snooped || is_requester;
}

static void take_back_if_owned(void *context, uint64_t address, unsigned owner)
{
    struct attachment *device = context;

    if (owner == device->number)
        flitsim_home_add_chore(device->socket->domain, address, &device->settled);
}

/* The filter may still name it as a sharer, as it would after silent evictions. */
static void end_settling(void *context)
{
    struct attachment *device = context;

    device->socket->domain->active_caches &= ~(UINT64_C(1) << device->number);
    device->settling = false;
    flitsim_domain_follow_state(device);
}

static void begin_settling(struct attachment *device)
{
    struct domain *domain = device->socket->domain;

    device->settling = true;
    flitsim_join_begin(&device->settled, &domain->fabric->sim->clock, end_settling, device);
    drop_messages(device);
    for (unsigned uqid = 0; uqid < domain->transactions_made; uqid++) {
        struct transaction *transaction = domain->by_uqid[uqid];

        if (transaction->line.state != HOME_IDLE && settle_transaction(device, transaction))
            flitsim_home_add_chore(domain, transaction->access.address, &device->settled);
    }
    flitsim_home_visit_lines(domain, take_back_if_owned, device);
    flitsim_join_close(&device->settled);
}

static void fail_memory_requests(struct attachment *device)
{
    const struct domain *domain = device->socket->domain;

    for (unsigned uqid = 0; uqid < domain->transactions_made; uqid++) {
        struct transaction *transaction = domain->by_uqid[uqid];

        if (transaction->range->type2 == device && (transaction->owes_ndr || transaction->owes_drs))
            flitsim_home_fail_access(transaction);
    }
}

/* While it is settling, nothing on CXL.cache has passed between the Home agent and the device. */
void flitsim_isolation_link_changed(void *part, bool up)
{
    struct attachment *device = part;
    struct domain *domain = device->socket->domain;

    device->link_is_down = !up;
    if (!up) {
        domain->wary = true;
        device->is_viral = false;
        free_parcels(domain->fabric, &device->held);
        fail_memory_requests(device);
        if (!device->settling)
            begin_settling(device);
    }
    flitsim_domain_follow_state(device);
    flitsim_home_try_ready(domain);
}

void flitsim_domain_contain_viral(struct attachment *device)
{
    device->is_viral = true;
    flitsim_domain_follow_state(device);
}

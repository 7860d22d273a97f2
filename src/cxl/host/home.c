/* Decides which row of a Home agent runs when, and finds each request its room. */
#include "cxl/host/home.h"

#include <inttypes.h>

/* Transactions */

/* NULL if every UQID is in use, or memory has run out. */
static struct transaction *new_transaction(struct domain *domain)
{
    struct transaction *transaction = domain->free_transactions;
    struct sim *sim = domain->fabric->sim;

    if (LIKELY(transaction != NULL)) {
        domain->free_transactions = transaction->next_free;
        return transaction;
    }
    if (domain->transactions_made == QUEUE_IDS)
        return NULL;
    transaction = ARENA_NEW(&sim->arena, struct transaction);
    if (transaction == NULL) {
        flitsim_halt_memory(sim);
        return NULL;
    }
    transaction->access.complete = flitsim_home_memory_done;
    transaction->uqid = (uint16_t)domain->transactions_made;
    domain->by_uqid[domain->transactions_made++] = transaction;
    return transaction;
}

/* A cache that has said CacheFlushed holds nothing, whatever the filter remembers. */
static void open_line(struct transaction *transaction, const struct memory_range *range,
                      struct filter_entry *entry)
{
    struct socket *socket = range->socket;
    uint64_t sharers = entry->sharers & socket->domain->active_caches;

    entry->transaction = transaction;
    transaction->socket = socket;
    transaction->range = range;
    transaction->entry = entry;
    transaction->line.sharers = sharers;
    transaction->line.owned = entry->owned && sharers != 0;
    transaction->access.address = entry->address;
    transaction->access.mask = WHOLE_LINE;
    transaction->granted = NOT_GRANTED;
    transaction->journey = &socket->domain->fabric->no_journey;
}

/* The request that wants the entry would otherwise ask for it again, for ever. */
RARELY_RUN static void fail_back_invalidation(const struct transaction *transaction)
{
    struct monitor *monitor = &transaction->socket->domain->monitor;
    const char *host = transaction->socket->host->name;

    flitsim_monitor_fail(monitor, "progress", host, transaction->access.address,
                         "%s back-invalidated line 0x%" PRIx64 ", but %s may still hold it", host,
                         transaction->access.address,
                         monitor->names[__builtin_ctzll(transaction->line.sharers)]);
    flitsim_stop(monitor->sim);
}

static void close_line(struct transaction *transaction)
{
    struct socket *socket = transaction->socket;
    struct domain *domain = socket->domain;
    struct filter_entry *entry = transaction->entry;

    if (UNLIKELY(transaction->frees_entry) && transaction->line.sharers != 0)
        fail_back_invalidation(transaction);
    transaction->frees_entry = false;
    if (UNLIKELY(domain->wary) && !flitsim_home_end_chore(transaction))
        return;
    entry->transaction = NULL;
    entry->sharers = transaction->line.sharers;
    if (socket->config.filter_entries == 0) {
        flitsim_home_note_grant(transaction);
        entry->sharers = 0;
    }
    entry->owned = transaction->line.owned;
    if (entry->sharers == 0)
        flitsim_filter_free(&socket->filter, entry);

    if (UNLIKELY(!flitsim_fifo_empty(&domain->starved)))
        flitsim_fifo_push(&transaction->waiting, flitsim_fifo_pop(&domain->starved));
    flitsim_fifo_prepend(&domain->ready, &transaction->waiting);
    transaction->next_free = domain->free_transactions;
    domain->free_transactions = transaction;
}

/* Runs the row for one event. Returns false if there is none. */
static bool step(struct transaction *transaction, unsigned event, unsigned sender,
                 const struct message *incoming)
{
    struct socket *socket = transaction->socket;
    struct monitor *monitor = &socket->domain->monitor;
    const struct attachment *owner = transaction->range->type2;
    bool own_memory = event < REQUEST_COUNT && owner != NULL && owner->number == sender;
    uint8_t state = transaction->line.state;
    const struct row *row = flitsim_choose(&socket->chooser, state, event,
                                           flitsim_home_facts(&transaction->line, own_memory));
    struct history_entry entry = {
        flitsim_now(monitor->sim),
        transaction->access.address,
        &flitsim_home_protocol,
        PARTY_HOME,
        (uint8_t)sender,
        (uint8_t)event,
        state,
        NO_ROW,
    };

    if (UNLIKELY(row == NULL)) {
        flitsim_monitor_illegal(monitor, entry);
        return false;
    }
    entry.next = flitsim_next_state(row, state);
    flitsim_history_add(&monitor->history, entry);
    flitsim_home_run_row(transaction, row, sender, incoming);
    return true;
}

ALL_INLINED NEVER_INLINED void flitsim_home_proceed(struct transaction *transaction, unsigned event,
                                                    unsigned sender, const struct message *incoming)
{
    while (step(transaction, event, sender, incoming)) {
        incoming = NULL;
        if (transaction->answered_at_once) {
            transaction->answered_at_once = false;
            event = transaction->memory_event;
            sender = PARTY_MEMORY;
        } else if (flitsim_home_snoops_over(&transaction->line)) {
            flitsim_journey_mark(transaction->journey, STAGE_SNOOPS,
                                 flitsim_now(transaction->socket->host->sim));
            event = SNOOPS_OVER;
            sender = PARTY_HOME;
        } else {
            if (transaction->line.state == HOME_IDLE)
                close_line(transaction);
            return;
        }
    }
}

void flitsim_home_take_back(struct transaction *transaction)
{
    transaction->request = BACK_INVALIDATE;
    if (transaction->socket->config.filter_entries == 0 &&
        !step(transaction, FORGET, PARTY_HOME, NULL))
        return;
    transaction->frees_entry = transaction->line.sharers != 0;
    if (transaction->frees_entry)
        flitsim_home_proceed(transaction, BACK_INVALIDATE, PARTY_HOME, NULL);
    else
        close_line(transaction);
}

/* Requests */

/* The request tries again when the victim's entry is free, or when some line of its set is idle. */
NEVER_INLINED static void wait_for_entry(struct domain *domain, const struct memory_range *range,
                                         uint64_t address, struct parcel *request)
{
    struct socket *socket = range->socket;
    struct filter_entry *victim = flitsim_filter_victim(&socket->filter, address);
    struct transaction *transaction = victim->transaction;

    if (transaction != NULL) {
        flitsim_fifo_push(&transaction->waiting, &request->node);
        return;
    }
    transaction = new_transaction(domain);
    if (transaction == NULL) {
        flitsim_fifo_push(&domain->starved, &request->node);
        return;
    }
    open_line(transaction, flitsim_domain_range(domain, victim->address), victim);
    flitsim_fifo_push(&transaction->waiting, &request->node);
    if (transaction->line.sharers == 0) {
        close_line(transaction);
        return;
    }
    socket->stats.back_invalidations++;
    flitsim_home_take_back(transaction);
}

static void serve(struct transaction *transaction, struct signal signal, struct parcel *request)
{
    struct socket *socket = transaction->socket;
    struct domain *domain = socket->domain;
    unsigned sender = request->cache;

    socket->stats.requests++;
    transaction->request = signal.event;
    transaction->cqid = signal.cqid;
    transaction->journey = request->journey;
    flitsim_journey_mark(request->journey, STAGE_ORDER_WAIT, flitsim_now(domain->fabric->sim));
    flitsim_fabric_free_parcel(domain->fabric, request);

    if (signal.event >= RD_OWN && signal.event <= RD_OWN_NO_DATA)
        domain->active_caches |= UINT64_C(1) << sender;
    if (socket->config.filter_entries > 0 || step(transaction, FORGET, PARTY_HOME, NULL))
        flitsim_home_proceed(transaction, signal.event, sender, NULL);
}

/* CacheFlushed has no address. It borrows the first line of the sender's own socket. */
static uint64_t address_of(const struct domain *domain, struct signal signal, unsigned sender)
{
    return signal.event == CACHE_FLUSHED ? domain->caches[sender]->socket->host->base
                                         : signal.address;
}

/* No snoop may arrive after the GO of CacheFlushed, and a GO may pass a snoop. So no new snoop goes
 * to that cache, and its request waits for those that have gone. It also waits for data that it may
 * have passed, since the GO tells the device that its link may go down. Returns whether it waits.
 */
RARELY_RUN static bool waits_for_snoops(struct domain *domain, struct parcel *request)
{
    uint64_t cache = UINT64_C(1) << request->cache;

    domain->active_caches &= ~cache;
    for (unsigned uqid = 0; uqid < domain->transactions_made; uqid++) {
        struct transaction *transaction = domain->by_uqid[uqid];
        const struct home_line *line = &transaction->line;

        if ((line->snooped & cache) ||
            (flitsim_home_is_pulling(line) && line->requester == request->cache) ||
            (line->promised != NO_DATA && !line->has_data &&
             flitsim_home_owner(transaction) == request->cache)) {
            flitsim_fifo_push(&transaction->waiting, &request->node);
            return true;
        }
    }
    return false;
}

static void try_request(struct domain *domain, struct parcel *request)
{
    struct signal signal = flitsim_decode_for_home(&request->message);
    uint64_t address = address_of(domain, signal, request->cache);
    const struct memory_range *range = flitsim_domain_range(domain, address);

    if (UNLIKELY(range == NULL)) {
        const char *name = domain->monitor.names[request->cache];
        flitsim_monitor_fail(&domain->monitor, "protocol", name, address,
                             "%s asked for line 0x%" PRIx64 ", which no memory holds", name,
                             address);
        /* It is refused, for which it too borrows a line. */
        address = domain->caches[request->cache]->socket->host->base;
        range = flitsim_domain_range(domain, address);
        domain->wary = true;
    }
    if (UNLIKELY(signal.event == CACHE_FLUSHED) && waits_for_snoops(domain, request))
        return;
    struct filter_entry *entry = flitsim_filter_claim(&range->socket->filter, address);
    if (UNLIKELY(entry == NULL)) {
        if (domain->fabric->sim->status == FLITSIM_OK)
            wait_for_entry(domain, range, address, request);
        return;
    }
    struct transaction *transaction = entry->transaction;
    if (transaction != NULL) {
        range->socket->stats.conflicts += !request->has_waited;
        request->has_waited = true;
        flitsim_fifo_push(&transaction->waiting, &request->node);
        return;
    }
    transaction = new_transaction(domain);
    if (UNLIKELY(transaction == NULL)) {
        flitsim_fifo_push(&domain->starved, &request->node);
        return;
    }
    open_line(transaction, range, entry);
    if (LIKELY(!domain->wary) || !flitsim_home_intercept(transaction, request))
        serve(transaction, signal, request);
}

NEVER_INLINED void flitsim_home_try_ready(struct domain *domain)
{
    while (!flitsim_fifo_empty(&domain->ready) && !domain->fabric->sim->clock.halted)
        try_request(domain, FIFO_POP(&domain->ready, struct parcel));
}

static void try_ready_requests(struct domain *domain)
{
    if (UNLIKELY(!flitsim_fifo_empty(&domain->ready)))
        flitsim_home_try_ready(domain);
}

/* Answers */

static void take_memory_answer(struct transaction *transaction, unsigned sender)
{
    const struct journey *way = &transaction->access.journey;
    unsigned event = transaction->memory_event;

    /* The requester's journey has stood still since the access began. */
    flitsim_stages_add(transaction->journey->spent_ps, way->spent_ps);
    transaction->journey->reached_ps = way->reached_ps;
    if (UNLIKELY(transaction->access.result != ACCESS_DONE || transaction->socket->domain->wary))
        event = flitsim_home_judge_answer(transaction);
    flitsim_home_proceed(transaction, event, sender, NULL);
}

ALL_INLINED void flitsim_home_memory_done(struct access *access)
{
    struct transaction *transaction = CONTAINER_OF(access, struct transaction, access);
    struct domain *domain = transaction->socket->domain;

    take_memory_answer(transaction, PARTY_MEMORY);
    try_ready_requests(domain);
}

/* NDR and DRS come in either order. Returns false if the device does not owe this one. */
static bool take_type2_answer(struct transaction *transaction, const struct parcel *parcel)
{
    const struct message *message = &parcel->message;
    bool *owed = message->channel == S2M_NDR ? &transaction->owes_ndr : &transaction->owes_drs;

    if (!*owed)
        return false;
    *owed = false;
    if (message->channel == S2M_NDR) {
        transaction->memory_event = flitsim_decode_for_home(message).event;
    } else {
        memcpy(transaction->access.data, message->data, LINE_BYTES);
        if (flitsim_message_get(message, S2M_DRS_POISON))
            transaction->access.result = ACCESS_POISONED;
    }
    if (!transaction->owes_ndr && !transaction->owes_drs) {
        flitsim_journey_mark(&transaction->access.journey, STAGE_UP,
                             flitsim_now(transaction->socket->host->sim));
        take_memory_answer(transaction, parcel->cache);
    }
    return true;
}

/* The open transaction that an answer or data names, or NULL. */
static struct transaction *transaction_for(const struct domain *domain,
                                           const struct message *message)
{
    uint64_t uqid = message->channel == S2M_DRS ? flitsim_message_get(message, S2M_TAG)
                                                : flitsim_decode_for_home(message).uqid;

    if (uqid >= domain->transactions_made || domain->by_uqid[uqid]->line.state == HOME_IDLE)
        return NULL;
    return domain->by_uqid[uqid];
}

static bool take_answer(struct transaction *transaction, const struct parcel *parcel)
{
    const struct message *message = &parcel->message;

    if (message->channel == S2M_NDR || message->channel == S2M_DRS)
        return take_type2_answer(transaction, parcel);
    if (message->channel == D2H_RSP && (transaction->line.snooped >> parcel->cache & 1) == 0)
        return false;

    unsigned event = flitsim_decode_for_home(message).event;
    transaction->socket->stats.needless_snoops += event == RSP_I_HIT_I;
    flitsim_home_proceed(transaction, event, parcel->cache, message);
    return true;
}

const struct socket *flitsim_home_for(const struct domain *domain, const struct message *message)
{
    if (message->channel != D2H_REQ) {
        const struct transaction *transaction = transaction_for(domain, message);
        return transaction != NULL ? transaction->socket : NULL;
    }
    const struct memory_range *range =
        flitsim_domain_range(domain, flitsim_decode_for_home(message).address);
    return range != NULL ? range->socket : NULL;
}

ALL_INLINED void flitsim_home_receive(struct domain *domain, struct parcel *parcel)
{
    if (parcel->message.channel == D2H_REQ) {
        parcel->has_waited = false;
        parcel->has_repaired = false;
        try_request(domain, parcel);
    } else {
        struct transaction *transaction = transaction_for(domain, &parcel->message);
        const char *name = domain->monitor.names[parcel->cache];

        if (transaction == NULL || !take_answer(transaction, parcel))
            flitsim_monitor_fail(&domain->monitor, "protocol", name,
                                 transaction != NULL ? transaction->access.address : NEVER,
                                 "illegal message: %s sent a %s that the host did not wait for",
                                 name, flitsim_channels[parcel->message.channel].name);
        flitsim_fabric_free_parcel(domain->fabric, parcel);
    }
    try_ready_requests(domain);
}

bool flitsim_home_describe_waits(const struct domain *domain, struct text *text, uint64_t *address)
{
    for (unsigned uqid = 0; uqid < domain->transactions_made; uqid++) {
        const struct transaction *transaction = domain->by_uqid[uqid];
        const struct home_line *line = &transaction->line;
        if (line->state == HOME_IDLE)
            continue;
        *address = transaction->access.address;
        flitsim_text_printf(text, "; the Home agent of %s has line 0x%" PRIx64 " in %s",
                            transaction->socket->host->name, *address,
                            flitsim_home_protocol.states[line->state].name);
        if (line->snooped != 0)
            flitsim_text_printf(text, ", and waits for %s to answer a snoop",
                                domain->monitor.names[__builtin_ctzll(line->snooped)]);
        return true;
    }
    return false;
}

/* What a Home agent does beside its table: it flushes ranges, refuses devices that it does not
 * trust, and keeps a failed write from passing unnoticed.
 *
 * Nobody waits for most of its writes. So when one fails, the line is *lost*: the next request for
 * it first has the memory poisoned, and fails if that does. */
#include "cxl/host/home.h"

/* Who holds what */

static unsigned owner_by_grant(uint64_t grant)
{
    return grant >= GRANTED_TO_OWNER ? (unsigned)(grant - GRANTED_TO_OWNER) : PARTY_HOME;
}

static unsigned owner_of(const struct socket *socket, const struct filter_entry *entry)
{
    if (socket->config.filter_entries == 0)
        return owner_by_grant(flitsim_map_get(&socket->grants, entry->address));
    return entry->owned && entry->sharers != 0 ? (unsigned)__builtin_ctzll(entry->sharers)
                                               : PARTY_HOME;
}

unsigned flitsim_home_owner(const struct transaction *transaction)
{
    return owner_of(transaction->socket, transaction->entry);
}

/* The sharers are all the caches that have not just shown otherwise. */
static uint64_t remains_of(uint64_t grant, const struct home_line *line)
{
    if (grant < GRANTED_TO_OWNER)
        return line->sharers != 0 ? grant : NOT_GRANTED;
    if ((line->sharers >> owner_by_grant(grant) & 1) == 0)
        return NOT_GRANTED;
    return line->owned ? grant : GRANTED_TO_SHARE;
}

void flitsim_home_note_grant(struct transaction *transaction)
{
    struct socket *socket = transaction->socket;
    uint64_t address = transaction->access.address;
    uint64_t old = flitsim_map_get(&socket->grants, address);
    uint64_t grant = transaction->granted != NOT_GRANTED ? transaction->granted
                                                         : remains_of(old, &transaction->line);

    if (grant == old)
        return;
    if (grant == NOT_GRANTED) {
        flitsim_map_remove(&socket->grants, address);
        return;
    }
    uint64_t *entry = flitsim_map_put(&socket->grants, address);
    if (entry != NULL)
        *entry = grant;
    else
        flitsim_halt_memory(socket->host->sim);
}

struct visitor {
    void (*visit)(void *context, uint64_t address, unsigned owner);
    void *context;
};

static bool visit_grant(void *context, struct map_entry *line)
{
    const struct visitor *visitor = context;

    visitor->visit(visitor->context, line->key, owner_by_grant(line->value));
    return true;
}

void flitsim_home_visit_lines(struct domain *domain,
                              void (*visit)(void *context, uint64_t address, unsigned owner),
                              void *context)
{
    for (size_t i = 0; i < domain->socket_count; i++) {
        struct socket *socket = &domain->sockets[i];

        flitsim_map_sweep(&socket->grants, visit_grant, &(struct visitor){ visit, context });
        for (uint64_t set = 0; set < socket->filter.set_count; set++)
            for (const struct filter_entry *entry = socket->filter.sets[set]; entry != NULL;
                 entry = entry->next)
                visit(context, entry->address, owner_of(socket, entry));
    }
}

/* Flushes */

void flitsim_home_add_chore(struct domain *domain, uint64_t address, struct join *join)
{
    struct chore *chore = flitsim_pool_take(&domain->chores);

    if (chore == NULL) {
        flitsim_halt_memory(domain->fabric->sim);
        return;
    }
    *chore = (struct chore){
        .request = { .journey = &domain->fabric->no_journey,
                     .cache = PARTY_HOME,
                     .has_waited = true },
        .join = join,
    };
    flitsim_encode_for_home(&chore->request.message,
                            (struct signal){ .event = CL_FLUSH, .address = address });
    flitsim_join_add_job(join);
    flitsim_fifo_push(&domain->ready, &chore->request.node);
    domain->wary = true;
}

struct flush {
    struct domain *domain;
    const struct line_set *lines;
    struct join *join;
};

static void flush_line(void *context, uint64_t address, unsigned owner)
{
    const struct flush *flush = context;

    (void)owner;
    if (flitsim_line_set_has(flush->lines, address))
        flitsim_home_add_chore(flush->domain, address, flush->join);
}

static bool flush_lost_line(void *context, struct map_entry *line)
{
    flush_line(context, line->key, PARTY_HOME);
    return true;
}

void flitsim_domain_flush(struct domain *domain, const struct line_set *lines, struct join *flushed)
{
    struct flush flush = { domain, lines, flushed };

    flitsim_home_visit_lines(domain, flush_line, &flush);
    flitsim_map_sweep(&domain->lost, flush_lost_line, &flush);
    flitsim_home_try_ready(domain);
}

/* Lost lines */

void flitsim_home_fail_access(struct transaction *transaction)
{
    struct socket *socket = transaction->socket;
    uint64_t due_ps = flitsim_now(socket->host->sim) + socket->host->config.latency_ps;

    transaction->owes_ndr = false;
    transaction->owes_drs = false;
    transaction->access.result = ACCESS_UNREACHABLE;
    flitsim_journey_break_off(&transaction->access.journey, STAGE_HOST, due_ps);
    flitsim_delay_line_add(&socket->refused, &transaction->access, due_ps);
}

void flitsim_domain_lose_line(struct domain *domain, uint64_t address)
{
    uint64_t *entry = flitsim_map_put(&domain->lost, address);

    if (entry != NULL)
        *entry = 1;
    else
        flitsim_halt_memory(domain->fabric->sim);
    domain->wary = true;
}

static void note_write(struct domain *domain, const struct access *write)
{
    if (write->result != ACCESS_DONE)
        flitsim_domain_lose_line(domain, write->address);
    else if (write->mask == WHOLE_LINE)
        flitsim_map_remove(&domain->lost, write->address);
}

unsigned flitsim_home_judge_answer(struct transaction *transaction)
{
    enum access_result result = transaction->access.result;
    bool failed = result != ACCESS_DONE && result != ACCESS_POISONED;

    if (transaction->line.saving) {
        note_write(transaction->socket->domain, &transaction->access);
        return failed ? CMP : transaction->memory_event;
    }
    if (transaction->line.state == SAVE_WRITE)
        return CMP; /* to a read or a claim whose requester has vanished */
    return failed ? MEMORY_ERROR : transaction->memory_event;
}

bool flitsim_home_end_chore(struct transaction *transaction)
{
    bool repairs = transaction->repairs && flitsim_home_is_lost(transaction);

    transaction->repairs = false;
    if (repairs) {
        transaction->line.state = SAVE_WRITE;
        transaction->line.saving = true;
        transaction->access.poisoned = true;
        flitsim_line_ruin(transaction->access.data);
        flitsim_home_ask_memory(transaction, MEM_WRITE_INVALIDATE);
        return false;
    }
    if (transaction->join != NULL)
        flitsim_join_end_job(transaction->join);
    transaction->join = NULL;
    return true;
}

static bool is_outside(void *lines, struct map_entry *line)
{
    return !flitsim_line_set_has(lines, line->key);
}

void flitsim_domain_forget(struct domain *domain, const struct line_set *lines)
{
    struct line_set forgotten = *lines;

    flitsim_map_sweep(&domain->lost, is_outside, &forgotten);
}

/* Trust */

/* A request is refused from the state in which its memory could have done so, without a snoop.
 * HOME_IDLE stands for one that never is. */
static const uint8_t refusing_states[REQUEST_COUNT] = {
    [RD_CURR] = FETCH_CURRENT, [RD_OWN] = FETCH_OWN,       [RD_SHARED] = FETCH_SHARED,
    [RD_ANY] = FETCH_ANY,      [CL_FLUSH] = CLAIM_FLUSH,   [RD_OWN_NO_DATA] = CLAIM_UPGRADE,
    [ITOM_WR] = CLAIM_WRITE,   [WR_CUR] = CLAIM_WRITE,     [WR_INV] = CLAIM_ORDERED,
    [WO_WR_INV] = CLAIM_WEAK,  [WO_WR_INV_F] = CLAIM_WEAK,
};

void flitsim_domain_set_trust(struct attachment *device, enum trust trust)
{
    device->trust = trust;
    device->socket->domain->wary |= trust != TRUSTED;
}

void flitsim_domain_close_memory(struct attachment *device, bool closed)
{
    device->socket->domain->wary |= closed && device->memory_was_open;
    device->memory_was_open |= !closed;
    device->memory_closed = closed;
}

/* A request for a device's own memory is answered on CXL.mem, which needs the decoder. */
static bool may_ask(const struct attachment *sender, const struct memory_range *range)
{
    if (range->type2 != sender)
        return sender->trust == TRUSTED;
    return sender->trust != UNTRUSTED && !sender->memory_closed;
}

static bool refuses(struct transaction *transaction, struct parcel *request)
{
    struct domain *domain = transaction->socket->domain;
    const struct attachment *sender = domain->caches[request->cache];
    struct signal signal = flitsim_decode_for_home(&request->message);
    bool has_memory = flitsim_domain_range(domain, signal.address) != NULL;

    if ((has_memory && may_ask(sender, transaction->range)) || signal.event >= REQUEST_COUNT ||
        refusing_states[signal.event] == HOME_IDLE)
        return false;
    transaction->socket->stats.requests++;
    transaction->request = signal.event;
    transaction->cqid = signal.cqid;
    transaction->journey = request->journey;
    transaction->line.requester = request->cache;
    transaction->line.state = refusing_states[signal.event];
    if (transaction->socket->config.filter_entries == 0)
        flitsim_home_act(&transaction->line, (struct action){ ASSUME_ALL, 0 }, PARTY_HOME,
                         domain->active_caches);
    flitsim_journey_mark(request->journey, STAGE_ORDER_WAIT, flitsim_now(domain->fabric->sim));
    flitsim_fabric_free_parcel(domain->fabric, request);
    flitsim_home_proceed(transaction, MEMORY_ERROR, PARTY_HOME, NULL);
    return true;
}

bool flitsim_home_intercept(struct transaction *transaction, struct parcel *request)
{
    if (request->cache == PARTY_HOME) {
        struct chore *chore = CONTAINER_OF(request, struct chore, request);

        transaction->join = chore->join;
        flitsim_pool_give(&transaction->socket->domain->chores, chore);
    } else if (refuses(transaction, request)) {
        return true;
    } else if (flitsim_home_is_lost(transaction) && !request->has_repaired) {
        request->has_repaired = true;
        flitsim_fifo_push(&transaction->waiting, &request->node);
    } else {
        return false;
    }
    transaction->repairs = true;
    flitsim_home_take_back(transaction);
    return true;
}

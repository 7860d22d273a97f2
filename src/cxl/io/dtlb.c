#include "cxl/io/dtlb.h"

#include "cxl/wire/ats.h"
#include "sim/delay_line.h"
#include "workload/cache_array.h"

#define WAYS 16U

enum entry_state {
    EMPTY,
    ASKING,
    ASKING_IN_VAIN, /* an invalidation has come meanwhile, so the answer may be stale */
    VALID,
    REFUSED,
};

/* Its way is pinned while accesses wait for it. */
struct entry {
    enum entry_state state;
    struct ats_page page;
    struct ats_page frame;
    uint64_t waiting;
};

/* The paths get a copy of each access, so that its completion comes here first. */
struct ticket {
    struct access copy;
    struct access *original;
    struct user *user;
    struct ats_page page;
    size_t way;
    uint32_t itags;       /* of the invalidations that wait for it */
    struct ticket *older; /* in a ring of those that are using a translation */
    struct ticket *newer;
};

struct question {
    struct io_request request;
    struct dtlb *dtlb;
    struct entry *entry;
    uint8_t answer[ATS_ENTRY_BYTES];
};

struct user {
    struct memory memory;
    struct virtual_setup setup;
    struct dtlb *dtlb;
};

struct dtlb {
    struct ticket ring;
    struct io_service service;
    struct transactor *transactor;
    struct sim *sim;
    uint64_t latency_ps;
    struct cache_array array;
    struct entry *entries;
    size_t entry_count;

    struct fifo crowded; /* copies, from the first that found its set pinned */
    struct fifo placed;  /* copies that have their entry */
    struct delay_line refusals;
    struct pool tickets;
    struct pool questions;

    uint16_t host;             /* the ID that invalidations come from */
    uint64_t users[ATS_ITAGS]; /* of the translations that each invalidation has ended */
    struct dtlb_stats stats;
};

static void advance(struct dtlb *dtlb);

static struct ticket *first_of(const struct fifo *queue)
{
    return CONTAINER_OF(FIFO_HEAD(queue, struct access), struct ticket, copy);
}

/* Invalidation */

static void confirm(struct dtlb *dtlb, unsigned itag)
{
    struct io_parcel *parcel =
        flitsim_io_parcel_new(dtlb->transactor->port, flitsim_ats_invalidated(dtlb->host, itag));

    if (parcel != NULL)
        flitsim_io_post(dtlb->transactor, parcel, flitsim_now(dtlb->sim) + dtlb->latency_ps);
}

static void forget(struct dtlb *dtlb, struct ats_page range)
{
    for (struct entry *entry = dtlb->entries; entry < dtlb->entries + dtlb->entry_count; entry++)
        if (flitsim_ats_overlap(entry->page, range) && entry->state != ASKING_IN_VAIN)
            entry->state = entry->state == ASKING ? ASKING_IN_VAIN : EMPTY;
}

static bool take(struct io_service *service, struct io_parcel *parcel)
{
    struct dtlb *dtlb = CONTAINER_OF(service, struct dtlb, service);
    const struct tlp_header *header = &parcel->tlp.header;

    if (!flitsim_is_message(header, MSG_INVALIDATE) ||
        flitsim_tlp_payload_bytes(header) != ATS_ENTRY_BYTES)
        return false;

    struct ats_page range = flitsim_ats_unpack(parcel->tlp.payload);
    unsigned itag = flitsim_tlp_get(header, TLP_TAG) % ATS_ITAGS;

    dtlb->host = (uint16_t)flitsim_tlp_get(header, TLP_REQUESTER);
    dtlb->stats.invalidations++;
    flitsim_io_release(dtlb->transactor->port, parcel);
    forget(dtlb, range);
    for (struct ticket *ticket = dtlb->ring.newer; ticket != &dtlb->ring; ticket = ticket->newer) {
        if (flitsim_ats_overlap(ticket->page, range) && !(ticket->itags >> itag & 1)) {
            ticket->itags |= 1U << itag;
            dtlb->users[itag]++;
        }
    }
    if (dtlb->users[itag] == 0)
        confirm(dtlb, itag);
    return true;
}

void flitsim_dtlb_clear(struct dtlb *dtlb)
{
    forget(dtlb, (struct ats_page){ .shift = 64 });
}

/* The host no longer waits for its invalidations. */
static void link_changed(struct io_service *service, bool active)
{
    struct dtlb *dtlb = CONTAINER_OF(service, struct dtlb, service);

    if (active)
        return;
    flitsim_dtlb_clear(dtlb);
    memset(dtlb->users, 0, sizeof(dtlb->users));
    for (struct ticket *ticket = dtlb->ring.newer; ticket != &dtlb->ring; ticket = ticket->newer)
        ticket->itags = 0;
}

/* Asking */

static void hear_answer(struct io_request *request)
{
    struct question *question = CONTAINER_OF(request, struct question, request);
    struct dtlb *dtlb = question->dtlb;
    struct entry *entry = question->entry;

    entry->frame = flitsim_ats_unpack(question->answer);
    if (request->result != IO_DONE || entry->frame.flags == 0)
        entry->state = REFUSED;
    else
        entry->state = entry->state == ASKING ? VALID : EMPTY;
    flitsim_pool_give(&dtlb->questions, question);
    advance(dtlb);
}

static void ask(struct dtlb *dtlb, struct entry *entry, bool by_cxl)
{
    const struct io_settings *settings = &dtlb->transactor->settings;

    entry->state = REFUSED;
    if (!settings->ats || !settings->bus_master)
        return;

    struct question *question = flitsim_pool_take(&dtlb->questions);

    if (question == NULL) {
        flitsim_halt_memory(dtlb->sim);
        return;
    }
    *question = (struct question){
        .request = { .header = flitsim_ats_request(entry->page.address, by_cxl),
                     .data = question->answer,
                     .ready_ps = flitsim_now(dtlb->sim) + dtlb->latency_ps,
                     .complete = hear_answer },
        .dtlb = dtlb,
        .entry = entry,
    };
    flitsim_journey_begin(&question->request.journey, question->request.ready_ps);
    entry->state = ASKING;
    dtlb->stats.misses++;
    flitsim_io_request(dtlb->transactor, &question->request);
}

/* The array goes by lines. Neighbouring pages take neighbouring sets. */
static uint64_t key_of(const struct ticket *ticket)
{
    uint64_t base = ticket->user->setup.base;

    return base + ((ticket->page.address - base) >> ticket->page.shift << LINE_SHIFT);
}

/* Gives an access its entry. False if all of its set are pinned. */
static bool place(struct dtlb *dtlb, struct ticket *ticket)
{
    uint64_t key = key_of(ticket);
    size_t way = flitsim_cache_find(&dtlb->array, key);

    if (way == NO_WAY) {
        way = flitsim_cache_victim(&dtlb->array, key);
        if (way == NO_WAY)
            return false;
        flitsim_cache_assign(&dtlb->array, way, key);
        dtlb->entries[way] = (struct entry){ .page = ticket->page };
    }

    struct entry *entry = &dtlb->entries[way];

    ticket->way = way;
    flitsim_cache_touch(&dtlb->array, way);
    flitsim_cache_pin(&dtlb->array, way, entry);
    if (entry->state == EMPTY || (entry->state == REFUSED && entry->waiting == 0))
        ask(dtlb, entry, ticket->user->setup.cache != NULL);
    else
        dtlb->stats.hits++;
    entry->waiting++;
    return true;
}

/* Using */

static void complete(struct access *copy)
{
    struct ticket *ticket = CONTAINER_OF(copy, struct ticket, copy);
    struct dtlb *dtlb = ticket->user->dtlb;
    struct access *original = ticket->original;

    original->result = copy->result;
    original->journey = copy->journey;
    memcpy(original->data, copy->data, LINE_BYTES);
    flitsim_pass_excuse(dtlb->sim, original->address, copy->address);
    ticket->older->newer = ticket->newer;
    ticket->newer->older = ticket->older;
    for (uint32_t itags = ticket->itags; itags != 0; itags &= itags - 1)
        if (--dtlb->users[__builtin_ctz(itags)] == 0)
            confirm(dtlb, (unsigned)__builtin_ctz(itags));
    flitsim_pool_give(&dtlb->tickets, ticket);
    original->complete(original);
}

static void pass_on(struct dtlb *dtlb, struct ticket *ticket, const struct entry *entry)
{
    const struct virtual_setup *setup = &ticket->user->setup;
    struct access *copy = &ticket->copy;
    bool io_only = setup->cache != NULL && (entry->frame.flags & ATS_IO_ONLY);

    ticket->newer = &dtlb->ring;
    ticket->older = dtlb->ring.older;
    ticket->older->newer = ticket;
    dtlb->ring.older = ticket;
    flitsim_journey_mark(&copy->journey, STAGE_TRANSLATION_WAIT, flitsim_now(dtlb->sim));
    if (entry->state == REFUSED || !(entry->frame.flags & (copy->write ? ATS_WRITE : ATS_READ))) {
        copy->result = ACCESS_UNREACHABLE;
        flitsim_delay_line_add(&dtlb->refusals, copy, flitsim_now(dtlb->sim) + dtlb->latency_ps);
        return;
    }
    dtlb->stats.io_only_accesses += io_only;
    copy->address =
        entry->frame.address | ((setup->base + copy->address) & flitsim_ones(entry->frame.shift));
    flitsim_submit(setup->cache == NULL || io_only ? setup->dma : setup->cache, copy);
}

/* Returns whether the oldest access has left. */
static bool pass_first(struct dtlb *dtlb)
{
    struct ticket *ticket = first_of(&dtlb->placed);
    struct entry *entry = &dtlb->entries[ticket->way];

    if (entry->state == EMPTY)
        ask(dtlb, entry, ticket->user->setup.cache != NULL);
    if (entry->state != VALID && entry->state != REFUSED)
        return false;
    (void)flitsim_fifo_pop(&dtlb->placed);
    if (--entry->waiting == 0)
        flitsim_cache_pin(&dtlb->array, ticket->way, NULL);
    pass_on(dtlb, ticket, entry);
    return true;
}

static void advance(struct dtlb *dtlb)
{
    do {
        while (!flitsim_fifo_empty(&dtlb->crowded) && place(dtlb, first_of(&dtlb->crowded)))
            flitsim_fifo_push(&dtlb->placed, flitsim_fifo_pop(&dtlb->crowded));
    } while (!flitsim_fifo_empty(&dtlb->placed) && pass_first(dtlb));
}

static void submit(struct memory *memory, struct access *access)
{
    struct user *user = CONTAINER_OF(memory, struct user, memory);
    struct dtlb *dtlb = user->dtlb;
    struct ticket *ticket = flitsim_pool_take(&dtlb->tickets);
    unsigned shift = user->setup.page_shift;

    if (ticket == NULL) {
        flitsim_halt_memory(dtlb->sim);
        return;
    }
    ticket->copy = *access;
    ticket->copy.complete = complete;
    ticket->original = access;
    ticket->user = user;
    ticket->page =
        (struct ats_page){ (user->setup.base + access->address) >> shift << shift, shift, 0 };
    ticket->itags = 0;
    flitsim_fifo_push(&dtlb->crowded, &ticket->copy.node);
    advance(dtlb);
}

/* Building */

struct dtlb *flitsim_dtlb_new(struct transactor *transactor, uint64_t entries, uint64_t latency_ps)
{
    struct sim *sim = transactor->sim;
    struct dtlb *dtlb = ARENA_NEW(&sim->arena, struct dtlb);

    if (dtlb == NULL || !flitsim_cache_array_init(&dtlb->array, &sim->arena, entries * LINE_BYTES,
                                                  min_u64(entries, WAYS)))
        return NULL;
    dtlb->ring.older = dtlb->ring.newer = &dtlb->ring;
    dtlb->service = (struct io_service){ .take = take, .link_changed = link_changed };
    dtlb->transactor = transactor;
    dtlb->sim = sim;
    dtlb->latency_ps = latency_ps;
    dtlb->entries = ARENA_ARRAY(&sim->arena, struct entry, entries);
    dtlb->entry_count = entries;
    dtlb->tickets = POOL_OF(struct ticket, &sim->arena);
    dtlb->questions = POOL_OF(struct question, &sim->arena);
    flitsim_delay_line_init(&dtlb->refusals, &sim->clock, flitsim_release_to_issuer, NULL);
    flitsim_io_add_service(transactor, &dtlb->service);
    return dtlb->entries != NULL ? dtlb : NULL;
}

struct memory *flitsim_dtlb_add_user(struct dtlb *dtlb, const struct virtual_setup *setup)
{
    struct user *user = ARENA_NEW(&dtlb->sim->arena, struct user);

    if (user == NULL)
        return NULL;
    *user = (struct user){ { submit }, *setup, dtlb };
    return &user->memory;
}

const struct dtlb_stats *flitsim_dtlb_stats(const struct dtlb *dtlb)
{
    return &dtlb->stats;
}

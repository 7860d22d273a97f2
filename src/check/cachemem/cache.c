/* CXL.cache: what each request, snoop and pull awaits (CXL 2.0 section 3.2.4). */
#include <inttypes.h>

#include "check/cachemem/lines.h"
#include "cxl/coherence/table.h"

#define READ_REFUSALS SET(GO_I, GO_ERR)
#define WRITE_PULLS SET(GO_WRITE_PULL, GO_ERR_WRITE_PULL)
#define WEAK_RESPONSES SET(FAST_GO_WRITE_PULL, GO_ERR_WRITE_PULL, EXT_CMP)
#define ALL_PULLS (WRITE_PULLS | SET(FAST_GO_WRITE_PULL, WRITE_PULL))
#define FORWARDING_ANSWERS SET(RSP_S_FWD_M, RSP_I_FWD_M, RSP_V_FWD_V)

/* A device that asks for its own memory gets these in the place of all else. */
#define OWN_READ SET(MEM_READ_FORWARD)
#define OWN_WRITE SET(MEM_WRITE_FORWARD)

/* CXL 2.0 tables 18 and 20. */
static const struct {
    unsigned parts;
    uint64_t responses;
} requests[REQUEST_COUNT] = {
    /* clang-format off */
    [RD_CURR]             = { PART_DATA,                    OWN_READ },
    [RD_OWN]              = { PART_RESPONSE | PART_DATA,    SET(GO_E, GO_M) | READ_REFUSALS | OWN_READ },
    [RD_SHARED]           = { PART_RESPONSE | PART_DATA,    SET(GO_S) | READ_REFUSALS | OWN_READ },
    [RD_ANY]              = { PART_RESPONSE | PART_DATA,    SET(GO_S, GO_E, GO_M) | READ_REFUSALS | OWN_READ },
    [RD_OWN_NO_DATA]      = { PART_RESPONSE,                SET(GO_E, GO_ERR) | OWN_READ },
    [ITOM_WR]             = { PART_RESPONSE,                WRITE_PULLS },
    [WR_CUR]              = { PART_RESPONSE,                WRITE_PULLS },
    [CL_FLUSH]            = { PART_RESPONSE,                SET(GO_I, GO_ERR) | OWN_READ },
    [CLEAN_EVICT]         = { PART_RESPONSE,                SET(GO_WRITE_PULL, GO_WRITE_PULL_DROP) },
    [DIRTY_EVICT]         = { PART_RESPONSE,                WRITE_PULLS },
    [CLEAN_EVICT_NO_DATA] = { PART_RESPONSE,                SET(GO_I) },
    [WO_WR_INV]           = { PART_RESPONSE | PART_EXT_CMP, WEAK_RESPONSES | OWN_WRITE },
    [WO_WR_INV_F]         = { PART_RESPONSE | PART_EXT_CMP, WEAK_RESPONSES | OWN_WRITE },
    [WR_INV]              = { PART_PULL | PART_RESPONSE,    SET(WRITE_PULL, GO_I, GO_ERR) },
    [CACHE_FLUSHED]       = { PART_RESPONSE,                SET(GO_I) },
    /* clang-format on */
};

/* Of what a UQID stands for. */
enum trait {
    IS_SNOOP = 1,
    MAY_BE_BOGUS = 2,
    MUST_BE_BOGUS = 4,
};

static struct signal signal_of(const struct message *message)
{
    return message->channel < flitsim_first_channel(UP) ? flitsim_decode_for_cache(message)
                                                        : flitsim_decode_for_home(message);
}

bool flitsim_cache_book_allows(struct referee *referee, const struct record *record,
                               const struct message *message)
{
    if (LIKELY(signal_of(message).event != ILLEGAL_EVENT))
        return true;
    flitsim_check_violate(referee->link, BROKEN(RULE_CACHE_ENCODING, record),
                          "this %s has a reserved encoding; its first 32 bits are 0x%08" PRIx32,
                          flitsim_channels[message->channel].name, (uint32_t)message->bits[0]);
    return false;
}

/* The book */

static void join_others(struct referee *referee, const struct record *record)
{
    struct checked_link *link = referee->link;
    struct note kind = flitsim_link_note(link, DOWN, "sender_kind");

    if (strcmp(kind.text, "host") == 0)
        referee->cache->host = flitsim_link_note(link, DOWN, "sender");
    referee->cache->is_at_device =
        strncmp(flitsim_link_note(link, DOWN, "receiver_kind").text, "type", strlen("type")) == 0;
    if (kind.text[0] == '\0' && referee->all->caching != NULL)
        flitsim_cachemem_omit(link, OMIT_HOSTS, record->number);
    if (!referee->has_coherent_memory)
        flitsim_cachemem_omit(link, OMIT_COHERENT_DATA, record->number);
    referee->next_caching = referee->all->caching;
    referee->all->caching = referee;
}

static bool open_book(struct referee *referee, const struct record *record)
{
    struct arena *arena = referee->link->arena;
    struct cache_book *book = ARENA_NEW(arena, struct cache_book);

    if (book == NULL || !flitsim_arena_defer(arena, flitsim_map_free, &book->places)) {
        flitsim_check_fail_memory(referee->link);
        return false;
    }
    referee->cache = book;
    if (referee->all != NULL)
        join_others(referee, record);
    return true;
}

void flitsim_cache_book_forget(struct referee *referee)
{
    if (referee->cache == NULL)
        return;
    flitsim_map_free(&referee->cache->places);
    referee->cache->line_count = 0;
    referee->cache->open_snoops = 0;
    referee->cache->rivalry.link = NULL;
}

/* It awaits nothing more, or its ID is taken from it. */
static void close_uqid(struct referee *referee, const struct transaction *open)
{
    if (open->traits & IS_SNOOP) {
        referee->cache->open_snoops--;
        open->line->snoop = open->line->snoop == open->number ? NO_RECORD : open->line->snoop;
    } else if (open->line != NULL) {
        open->line->open_pulls--;
    }
}

static void open_uqid(struct referee *referee, const struct record *record, unsigned uqid,
                      struct transaction opened)
{
    struct transaction *place = &referee->cache->by_uqid[uqid];

    if (flitsim_is_open(referee, place))
        close_uqid(referee, place);
    flitsim_transaction_open(referee, record, place, opened, (struct id){ UQID, uqid });
}

/* Requests, and what the host sends for them */

static void take_request(struct referee *referee, const struct record *record,
                         struct signal request)
{
    struct transaction *place = &referee->cache->by_cqid[request.cqid];
    struct transaction opened = { .address = request.address,
                                  .name = flitsim_home_events[request.event],
                                  .owed = (uint8_t)requests[request.event].parts,
                                  .event = request.event };

    if (flitsim_is_open(referee, place) && place->line != NULL)
        place->line->open_requests--;
    if (request.event == CACHE_FLUSHED)
        flitsim_lines_flush(referee);
    else
        opened.line = flitsim_line_of(referee, request.address);
    if (opened.line != NULL)
        flitsim_line_request(referee, record, opened.line, request.event);
    flitsim_transaction_open(referee, record, place, opened, (struct id){ CQID, request.cqid });
}

/* `request` is NULL if it was not seen. */
static void take_pull(struct referee *referee, const struct record *record, struct signal pull,
                      const struct transaction *request)
{
    struct held_line *line = request != NULL ? request->line : NULL;
    struct transaction opened = { .name = flitsim_cache_events[pull.event],
                                  .line = line,
                                  .owed = PART_DATA,
                                  .traits = line == NULL ? MAY_BE_BOGUS : 0 };

    if (line != NULL) {
        opened.address = line->address;
        line->open_pulls++;
        line->pull = record->number;
    }
    if (line != NULL && (request->event == CLEAN_EVICT || request->event == DIRTY_EVICT)) {
        bool is_stale = line->is_known && line->right < MAY_OWN;

        opened.traits |= is_stale ? MUST_BE_BOGUS : 0;
        opened.traits |=
            is_stale || !line->is_known || line->answered != NO_RECORD ? MAY_BE_BOGUS : 0;
        opened.answered = line->answered;
    }
    open_uqid(referee, record, pull.uqid, opened);
}

static unsigned part_of(const struct message *message, unsigned event,
                        const struct transaction *request)
{
    if (message->channel == M2S_REQ)
        return request->owed != 0 ? request->owed : ALL_PARTS;
    if (message->channel == H2D_DATA)
        return PART_DATA;
    return event == WRITE_PULL ? PART_PULL : event == EXT_CMP ? PART_EXT_CMP : PART_RESPONSE;
}

static void take_response(struct referee *referee, const struct record *record,
                          const struct message *message, struct signal response)
{
    unsigned cqid = response.cqid % QUEUE_IDS;
    struct transaction *request = &referee->cache->by_cqid[cqid];
    bool is_seen = flitsim_transaction_answer(referee, record, message, request,
                                              part_of(message, response.event, request),
                                              (struct id){ CQID, cqid });

    if (ALL_PULLS >> response.event & 1)
        take_pull(referee, record, response, is_seen ? request : NULL);
    if (!is_seen)
        return;
    if (message->channel != H2D_DATA && !(requests[request->event].responses >> response.event & 1))
        flitsim_check_violate(
            referee->link, BROKEN(RULE_CACHE_RESPONSE, record, { request->number, "the request" }),
            "%s is no response to %s, for line 0x%" PRIx64, flitsim_cache_events[response.event],
            request->name, request->address);
    if (request->line != NULL && message->channel == H2D_RSP)
        flitsim_line_respond(referee, record, request->line, response.event);
    if (request->line != NULL && request->owed == 0)
        request->line->open_requests--;
}

/* Snoops and pulls, and what the device sends for them */

static void take_snoop(struct referee *referee, const struct record *record, struct signal snoop)
{
    struct held_line *line = flitsim_line_of(referee, snoop.address);

    if (line == NULL)
        return;
    open_uqid(referee, record, snoop.uqid,
              (struct transaction){ .address = snoop.address,
                                    .name = flitsim_cache_events[snoop.event],
                                    .line = line,
                                    .owed = PART_RESPONSE,
                                    .allowed = PART_DATA,
                                    .event = snoop.event,
                                    .traits = IS_SNOOP });
    referee->cache->open_snoops++;
    flitsim_line_snoop(referee, record, line, snoop.event);
}

/* Its data may have come first. */
static void take_answer(struct referee *referee, const struct record *record,
                        struct transaction *snoop, unsigned answer)
{
    flitsim_line_answer(referee, record, snoop, answer);
    if (FORWARDING_ANSWERS >> answer & 1) {
        snoop->owed = snoop->allowed;
        return;
    }
    if (snoop->allowed != PART_DATA)
        flitsim_check_violate(referee->link,
                              BROKEN(RULE_CACHE_RESPONSE, record, { snoop->number, "the snoop" }),
                              "%s has no data, but some has come for line 0x%" PRIx64,
                              flitsim_home_events[answer], snoop->address);
    snoop->allowed = 0;
}

static void take_data(struct referee *referee, const struct record *record,
                      const struct transaction *cause, record_number answer, bool is_bogus)
{
    struct involved asked = { cause->number, cause->traits & IS_SNOOP ? "the snoop" : "the pull" };

    if (!is_bogus && (cause->traits & MUST_BE_BOGUS))
        flitsim_check_violate(referee->link,
                              BROKEN(RULE_COHERENCE_BOGUS, record,
                                     { answer, "the answer that gave the line up" }, asked),
                              "the device evicts line 0x%" PRIx64
                              ", which it no longer owns, without Bogus",
                              cause->address);
    if (is_bogus && !(cause->traits & MAY_BE_BOGUS))
        flitsim_check_violate(referee->link, BROKEN(RULE_COHERENCE_BOGUS, record, asked),
                              "the data of line 0x%" PRIx64
                              " is Bogus, but not of an eviction that a snoop has met",
                              cause->address);
}

static void take_reply(struct referee *referee, const struct record *record,
                       const struct message *message, struct signal reply)
{
    struct transaction *cause = &referee->cache->by_uqid[reply.uqid];
    record_number earlier = cause->answered;
    bool is_data = message->channel == D2H_DATA;

    if (!flitsim_transaction_answer(referee, record, message, cause,
                                    is_data ? PART_DATA : PART_RESPONSE,
                                    (struct id){ UQID, reply.uqid }))
        return;
    if (is_data)
        take_data(referee, record, cause, earlier, reply.event == BOGUS_DATA);
    else
        take_answer(referee, record, cause, reply.event);
    if (cause->owed == 0)
        close_uqid(referee, cause);
}

void flitsim_cache_book_take(struct referee *referee, const struct record *record,
                             const struct message *message)
{
    struct signal signal = signal_of(message);

    if (signal.event == ILLEGAL_EVENT || (referee->cache == NULL && !open_book(referee, record)))
        return;
    if (UNLIKELY(referee->cache->line_count == MOST_HELD_LINES)) {
        flitsim_cachemem_omit(referee->link, OMIT_LINES, record->number);
        flitsim_referee_forget(referee);
    }
    if (message->channel == D2H_REQ)
        take_request(referee, record, signal);
    else if (message->channel == H2D_REQ)
        take_snoop(referee, record, signal);
    else if (record->direction == DOWN)
        take_response(referee, record, message, signal);
    else
        take_reply(referee, record, message, signal);
}

bool flitsim_referee_awaits_snoop(const struct referee *referee, uint64_t *at_ps, uint64_t *address)
{
    const struct cache_book *book = referee->cache;

    *at_ps = NEVER;
    for (size_t i = 0, left = book != NULL ? book->open_snoops : 0; left > 0; i++) {
        const struct transaction *open = &book->by_uqid[i];

        if (!flitsim_is_open(referee, open) || !(open->traits & IS_SNOOP))
            continue;
        left--;
        *address = open->at_ps <= *at_ps ? open->address : *address;
        *at_ps = min_u64(*at_ps, open->at_ps);
    }
    return book != NULL && book->open_snoops > 0;
}

void flitsim_cache_book_end(struct referee *referee)
{
    for (size_t id = 0; referee->cache != NULL && id < QUEUE_IDS; id++) {
        flitsim_transaction_end(referee, &referee->cache->by_uqid[id], DOWN, RULE_CACHE_UNANSWERED);
        flitsim_transaction_end(referee, &referee->cache->by_cqid[id], UP, RULE_CACHE_UNANSWERED);
    }
}

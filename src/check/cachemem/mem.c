/* CXL.mem: which requests are legal, and what each awaits (CXL 2.0 section 3.3, appendix B). */
#include <inttypes.h>

#include "check/cachemem/contents.h"
#include "cxl/coherence/cache_protocol.h"
#include "cxl/coherence/encoding.h"
#include "cxl/device/type3.h"

#define TAG_BITS FIELD_WIDTH(M2S_TAG)
#define IDS (1U << (FIELD_WIDTH(M2S_LD_ID) + TAG_BITS))
#define PAGE_IDS 256U

/* By LD-ID and Tag. Hosts use few of them. */
struct tag_book {
    size_t page_end;
    struct transaction *pages[IDS / PAGE_IDS];
};

enum trait {
    READS_CONTENTS = 1,
    WRITES_CONTENTS = 2,
};

/* NULL when memory has run out. */
static struct transaction *transaction_of(struct referee *referee, unsigned id)
{
    struct arena *arena = referee->link->arena;

    if (UNLIKELY(referee->tags == NULL))
        referee->tags = ARENA_NEW(arena, struct tag_book);

    struct transaction **page = referee->tags != NULL ? &referee->tags->pages[id / PAGE_IDS] : NULL;

    if (UNLIKELY(page != NULL && *page == NULL)) {
        *page = ARENA_ARRAY(arena, struct transaction, PAGE_IDS);
        referee->tags->page_end = max_u64(referee->tags->page_end, id / PAGE_IDS + 1);
    }
    if (LIKELY(page != NULL && *page != NULL))
        return &(*page)[id % PAGE_IDS];
    flitsim_check_fail_memory(referee->link);
    return NULL;
}

static void visit_all(struct referee *referee,
                      void (*visit)(struct referee *, unsigned ld, struct transaction *))
{
    const struct tag_book *book = referee->tags;

    for (unsigned page = 0; book != NULL && page < book->page_end; page++)
        for (unsigned i = 0; book->pages[page] != NULL && i < PAGE_IDS; i++)
            visit(referee, page * PAGE_IDS >> TAG_BITS, &book->pages[page][i]);
}

/* Legality */

static bool has_opcode(const struct message *request, enum m2s_req_opcode opcode)
{
    return request->channel == M2S_REQ && flitsim_message_get(request, M2S_OPCODE) == opcode;
}

static bool suits_type2(const struct message *request)
{
    if (has_opcode(request, MEM_SPEC_RD))
        return flitsim_type3_takes(request);
    return flitsim_decode_for_cache(request).event != ILLEGAL_EVENT;
}

static bool suits_device(const struct referee *referee, const struct message *request)
{
    return (referee->device != COHERENT_MEMORY && flitsim_type3_takes(request)) ||
           (referee->device != PLAIN_MEMORY && suits_type2(request));
}

bool flitsim_mem_book_allows(struct referee *referee, const struct record *record,
                             const struct message *message)
{
    static const char *const devices[] = { [ANY_DEVICE] = "any device",
                                           [PLAIN_MEMORY] = "a Type 3 device",
                                           [COHERENT_MEMORY] = "a Type 2 device" };
    bool is_request = record->direction == DOWN;

    if (LIKELY(is_request ? suits_device(referee, message) : flitsim_opcode_name(message) != NULL))
        return true;
    if (is_request)
        flitsim_check_violate(referee->link, BROKEN(RULE_MEM_REQUEST, record),
                              "%s (opcode %" PRIu64 ") with SnpType %" PRIu64 ", MetaField %" PRIu64
                              " and MetaValue %" PRIu64 "%s is illegal for %s",
                              flitsim_message_title(message),
                              flitsim_message_get(message, M2S_OPCODE),
                              flitsim_message_get(message, M2S_SNP_TYPE),
                              flitsim_message_get(message, M2S_META_FIELD),
                              flitsim_message_get(message, M2S_META_VALUE),
                              message->transfer != TRANSFER_LINE ? ", with byte enables," : "",
                              devices[referee->device]);
    else
        flitsim_check_violate(referee->link, BROKEN(RULE_MEM_RESPONSE, record),
                              "this %s has the reserved opcode %" PRIu64,
                              flitsim_message_title(message),
                              flitsim_message_get(message, S2M_OPCODE));
    return false;
}

/* `request` is its event, or ILLEGAL_EVENT for one that asks for no snoop. */
static bool may_complete(unsigned request, unsigned completion)
{
    if (request == ILLEGAL_EVENT)
        return completion == CMP;
    if (request == MEM_READ_SHARED || request == MEM_READ_ANY)
        return completion == CMP_S || completion == CMP_E;
    return completion == flitsim_mem_service(request)->reply;
}

/* Requests and responses */

static void give_up(struct referee *referee, unsigned ld, struct transaction *open)
{
    if (flitsim_is_open(referee, open) && (open->traits & WRITES_CONTENTS))
        flitsim_contents_end_write(referee, ld, open);
}

static void note_coherent_memory(struct referee *referee, const struct record *record)
{
    if (!referee->has_coherent_memory && referee->all != NULL)
        flitsim_cachemem_omit(referee->link, OMIT_COHERENT_DATA, record->number);
    referee->has_coherent_memory = true;
}

/* Only a Type 2 device completes a read with an NDR too. */
static struct transaction transaction_for(struct referee *referee, const struct record *record,
                                          const struct message *request)
{
    bool reads = has_opcode(request, MEM_RD) || has_opcode(request, MEM_RD_DATA);
    bool snoops = flitsim_message_get(request, M2S_SNP_TYPE) != M2S_SNP_NO_OP &&
                  referee->device != PLAIN_MEMORY;
    bool is_coherent = snoops || referee->device == COHERENT_MEMORY;

    if (is_coherent)
        note_coherent_memory(referee, record);
    return (struct transaction){
        .address = flitsim_m2s_address(request),
        .name = flitsim_message_title(request),
        .owed = (reads ? PART_DATA : 0) | (!reads || is_coherent ? PART_RESPONSE : 0),
        .allowed = referee->device != PLAIN_MEMORY ? PART_RESPONSE : 0,
        .event = snoops ? flitsim_decode_for_cache(request).event : ILLEGAL_EVENT,
    };
}

static void take_request(struct referee *referee, const struct record *record,
                         const struct message *request)
{
    unsigned ld = (unsigned)flitsim_message_get(request, M2S_LD_ID);
    unsigned id = ld << TAG_BITS | (unsigned)flitsim_message_get(request, M2S_TAG);
    struct transaction *place = transaction_of(referee, id);
    struct transaction opened = transaction_for(referee, record, request);

    if (UNLIKELY(place == NULL))
        return;
    referee->has_plain_memory |= place->life == referee->life && place->number != NO_RECORD &&
                                 place->owed == 0 && (place->allowed & PART_RESPONSE);
    give_up(referee, ld, place);
    if (flitsim_contents_prepare(referee, ld, opened.address))
        opened.traits = request->channel == M2S_RWD ? WRITES_CONTENTS : READS_CONTENTS;
    if (opened.traits & WRITES_CONTENTS)
        flitsim_contents_begin_write(referee, ld, record, request);
    flitsim_transaction_open(referee, record, place, opened, (struct id){ TAG, id });
}

static void take_completion(struct referee *referee, const struct record *record,
                            const struct message *response, const struct transaction *open)
{
    unsigned completion = flitsim_decode_for_home(response).event;

    if (open->traits & WRITES_CONTENTS)
        flitsim_contents_end_write(referee, flitsim_s2m_ld_id(response), open);
    if (UNLIKELY(completion != ILLEGAL_EVENT && !may_complete(open->event, completion)))
        flitsim_check_violate(referee->link,
                              BROKEN(RULE_MEM_RESPONSE, record, { open->number, "the request" }),
                              "%s is no response to that %s of line 0x%" PRIx64,
                              flitsim_message_title(response), open->name, open->address);
}

static void take_response(struct referee *referee, const struct record *record,
                          const struct message *response)
{
    unsigned ld = flitsim_s2m_ld_id(response);
    unsigned id = ld << TAG_BITS | (unsigned)flitsim_message_get(response, S2M_TAG);
    struct transaction *open = transaction_of(referee, id);
    unsigned part = response->channel == S2M_DRS ? PART_DATA : PART_RESPONSE;

    if (UNLIKELY(open == NULL))
        return;

    bool was_owed = open->owed & part;

    if (!flitsim_transaction_answer(referee, record, response, open, part,
                                    (struct id){ TAG, id })) {
        /* It may complete a write that was not seen. */
        if (part == PART_RESPONSE)
            flitsim_referee_doubt_data(referee, record->number);
    } else if (part == PART_RESPONSE) {
        if (!was_owed)
            note_coherent_memory(referee, record);
        take_completion(referee, record, response, open);
    } else if ((open->traits & READS_CONTENTS) && response->transfer == TRANSFER_LINE) {
        flitsim_contents_read(referee, ld, open, record, response);
    }
}

void flitsim_mem_book_take(struct referee *referee, const struct record *record,
                           const struct message *message)
{
    if (record->direction == UP)
        take_response(referee, record, message);
    else if (has_opcode(message, MEM_RD_FWD) || has_opcode(message, MEM_WR_FWD))
        flitsim_cache_book_take(referee, record, message);
    else if (!has_opcode(message, MEM_SPEC_RD))
        take_request(referee, record, message);
}

void flitsim_mem_book_forget(struct referee *referee)
{
    visit_all(referee, give_up);
}

static void end_request(struct referee *referee, unsigned ld, struct transaction *open)
{
    (void)ld;
    flitsim_transaction_end(referee, open, DOWN, RULE_MEM_UNANSWERED);
}

void flitsim_mem_book_end(struct referee *referee)
{
    visit_all(referee, end_request);
}

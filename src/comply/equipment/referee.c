#include "comply/equipment/referee.h"

#include <inttypes.h>

#include "comply/equipment/host_side.h"
#include "cxl/coherence/encoding.h"
#include "cxl/coherence/table.h"

#define SNOOP_PATIENCE_PS (40 * MS)
#define MOST_HELD_LINES 256U

/* The most that a device may hold of a line. It may drop a clean one in silence. */
enum right {
    HOLDS_NOTHING,
    MAY_SHARE,
    MAY_OWN,
    MUST_WRITE_BACK, /* after GO-M */
};

static const char *const right_names[] = { "I", "S", "E", "M" };

struct held_line {
    uint64_t address;
    enum right right;
};

/* What a CQID or a UQID stands for: a request; or a snoop, or the request whose data is pulled. */
struct open_id {
    uint64_t address;
    uint8_t event;
    bool is_open;
    bool is_snoop;
    bool is_stale; /* an eviction of a line that the device no longer owned at its pull */
};

enum owed {
    OWES_NDR = 1,
    OWES_DRS = 2,
};

struct referee {
    struct station *at;
    struct held_line held[MOST_HELD_LINES];
    size_t held_count;
    struct open_id by_cqid[QUEUE_IDS];
    struct open_id by_uqid[QUEUE_IDS];
    unsigned open_snoops;
    uint64_t snooped_ps;
    uint8_t owed[1U << FIELD_WIDTH(M2S_TAG)];
};

#define READ_REFUSALS SET(GO_I, GO_ERR)
#define WRITE_PULLS SET(GO_WRITE_PULL, GO_ERR_WRITE_PULL)
#define WEAK_RESPONSES SET(FAST_GO_WRITE_PULL, GO_ERR_WRITE_PULL, EXT_CMP)

/* CXL 2.0 table 18. */
static const uint64_t legal_responses[REQUEST_COUNT] = {
    [RD_OWN] = SET(GO_E, GO_M) | READ_REFUSALS,
    [RD_SHARED] = SET(GO_S) | READ_REFUSALS,
    [RD_ANY] = SET(GO_S, GO_E, GO_M) | READ_REFUSALS,
    [RD_OWN_NO_DATA] = SET(GO_E, GO_ERR),
    [ITOM_WR] = WRITE_PULLS,
    [WR_CUR] = WRITE_PULLS,
    [CL_FLUSH] = SET(GO_I, GO_ERR),
    [CLEAN_EVICT] = SET(GO_WRITE_PULL, GO_WRITE_PULL_DROP),
    [DIRTY_EVICT] = WRITE_PULLS,
    [CLEAN_EVICT_NO_DATA] = SET(GO_I),
    [WO_WR_INV] = WEAK_RESPONSES,
    [WO_WR_INV_F] = WEAK_RESPONSES,
    [WR_INV] = SET(WRITE_PULL, GO_I, GO_ERR),
    [CACHE_FLUSHED] = SET(GO_I),
};

/* For each answer: the snoops that may get it, and the states that it may be given in. */
static const struct answer_rule {
    uint64_t snoops;
    enum right least;
    enum right most;
    enum right leaves; /* at most */
} answer_rules[] = {
    [RSP_I_HIT_I] = { SET(SNP_DATA, SNP_INV, SNP_CUR), HOLDS_NOTHING, MAY_OWN, HOLDS_NOTHING },
    [RSP_V_HIT_V] = { SET(SNP_CUR), MAY_SHARE, MAY_OWN, MAY_OWN },
    [RSP_I_HIT_SE] = { SET(SNP_INV), MAY_SHARE, MAY_OWN, HOLDS_NOTHING },
    [RSP_S_HIT_SE] = { SET(SNP_DATA, SNP_CUR), MAY_SHARE, MAY_OWN, MAY_SHARE },
    [RSP_S_FWD_M] = { SET(SNP_DATA, SNP_CUR), MAY_OWN, MUST_WRITE_BACK, MAY_SHARE },
    [RSP_I_FWD_M] = { SET(SNP_DATA, SNP_INV, SNP_CUR), MAY_OWN, MUST_WRITE_BACK, HOLDS_NOTHING },
    [RSP_V_FWD_V] = { SET(SNP_CUR), MAY_SHARE, MUST_WRITE_BACK, MUST_WRITE_BACK },
};

/* No test has the device use more lines. */
static enum right *right_to(struct referee *referee, uint64_t address)
{
    for (size_t i = 0; i < referee->held_count; i++)
        if (referee->held[i].address == address)
            return &referee->held[i].right;
    if (referee->held_count == MOST_HELD_LINES)
        flitsim_test_fail(referee->at, "requests only for the lines of the test",
                          "over %u lines, such as 0x%" PRIx64, MOST_HELD_LINES, address);
    referee->held[referee->held_count].address = address;
    return &referee->held[referee->held_count++].right;
}

/* CXL.cache */

static bool is_eviction_with_data(unsigned request)
{
    return request == CLEAN_EVICT || request == DIRTY_EVICT;
}

static void grant(struct referee *referee, const struct open_id *request, unsigned response)
{
    if (request->event == CACHE_FLUSHED)
        for (size_t i = 0; i < referee->held_count; i++)
            referee->held[i].right = HOLDS_NOTHING;
    else if (response >= GO_S && response <= GO_M)
        *right_to(referee, request->address) = MAY_SHARE + (response - GO_S);
    else if (flitsim_is_go(response) && response != GO_ERR)
        *right_to(referee, request->address) = HOLDS_NOTHING;
}

static void see_response(struct referee *referee, struct signal response)
{
    const struct open_id *request = &referee->by_cqid[response.cqid];
    const char *name = flitsim_cache_events[response.event];

    if (!request->is_open)
        flitsim_test_fail(referee->at, "a request for each response", "%s for CQID 0x%x", name,
                          response.cqid);
    if (!(legal_responses[request->event] >> response.event & 1))
        flitsim_test_fail(referee->at,
                          flitsim_test_text(referee->at, "a legal response to %s",
                                            flitsim_home_events[request->event]),
                          "%s, for line 0x%" PRIx64, name, request->address);
    if ((WRITE_PULLS | SET(FAST_GO_WRITE_PULL, WRITE_PULL)) >> response.event & 1) {
        struct open_id *pull = &referee->by_uqid[response.uqid];

        *pull = *request;
        pull->is_stale =
            is_eviction_with_data(request->event) && *right_to(referee, request->address) < MAY_OWN;
    }
    grant(referee, request, response.event);
}

static void see_answer(struct referee *referee, struct signal answer)
{
    struct station *at = referee->at;
    struct open_id *snoop = &referee->by_uqid[answer.uqid];
    const struct answer_rule *rule = &answer_rules[answer.event];
    const char *name = flitsim_home_events[answer.event];

    if (!snoop->is_open || !snoop->is_snoop)
        flitsim_test_fail(at, "a snoop for each answer", "%s for UQID 0x%x", name, answer.uqid);

    enum right *right = right_to(referee, snoop->address);

    if (!(rule->snoops >> snoop->event & 1))
        flitsim_test_fail(
            at, flitsim_test_text(at, "a legal answer to %s", flitsim_cache_events[snoop->event]),
            "%s, for line 0x%" PRIx64, name, snoop->address);
    if (*right < rule->least || *right > rule->most)
        flitsim_test_fail(at,
                          flitsim_test_text(at, "an answer to %s from state %s, which GO has left",
                                            flitsim_cache_events[snoop->event],
                                            right_names[*right]),
                          "%s, for line 0x%" PRIx64, name, snoop->address);
    *right = *right < rule->leaves ? *right : rule->leaves;
    snoop->is_open = false;
    referee->open_snoops--;
}

static void see_data(struct referee *referee, struct signal data)
{
    const struct open_id *cause = &referee->by_uqid[data.uqid];

    if (cause->is_stale && data.event != BOGUS_DATA)
        flitsim_test_fail(referee->at,
                          "Bogus in the eviction of a line that the device does not own",
                          "data without it, for %s of line 0x%" PRIx64,
                          flitsim_home_events[cause->event], cause->address);
    if (data.event == BOGUS_DATA && (cause->is_snoop || !is_eviction_with_data(cause->event)))
        flitsim_test_fail(referee->at, "Bogus only in the data of an eviction",
                          "Bogus in other data of line 0x%" PRIx64, cause->address);
}

static void see_cache(struct referee *referee, const struct message *message)
{
    struct signal signal = message->channel < flitsim_first_channel(UP)
                               ? flitsim_decode_for_cache(message)
                               : flitsim_decode_for_home(message);
    struct open_id opened = { signal.address, signal.event, true,
                              .is_snoop = message->channel == H2D_REQ };

    if (signal.event == ILLEGAL_EVENT)
        flitsim_test_fail(referee->at, "no reserved encoding", "one in a %s",
                          flitsim_channels[message->channel].name);
    if (message->channel == D2H_REQ) {
        referee->by_cqid[signal.cqid] = opened;
    } else if (message->channel == H2D_REQ) {
        referee->by_uqid[signal.uqid] = opened;
        referee->open_snoops++;
        referee->snooped_ps = flitsim_test_now(referee->at);
    } else if (message->channel == H2D_RSP) {
        see_response(referee, signal);
    } else if (message->channel == D2H_RSP) {
        see_answer(referee, signal);
    } else if (message->channel == D2H_DATA) {
        see_data(referee, signal);
    }
}

/* CXL.mem */

static void see_mem_request(struct referee *referee, const struct message *request)
{
    bool is_type3 = referee->at->subject.spec->kind == COMPONENT_TYPE3;
    uint64_t opcode = flitsim_message_get(request, M2S_OPCODE);
    uint64_t snoop = flitsim_message_get(request, M2S_SNP_TYPE);
    bool reads = request->channel == M2S_REQ && (opcode == MEM_RD || opcode == MEM_RD_DATA);
    unsigned event = flitsim_decode_for_cache(request).event;

    if (is_type3 ? snoop != M2S_SNP_NO_OP : event == ILLEGAL_EVENT)
        flitsim_test_fail(referee->at, "only requests that are legal for the type of the device",
                          "opcode 0x%" PRIx64 " with SnpType %" PRIu64 " in an %s", opcode, snoop,
                          flitsim_channels[request->channel].name);
    if (!flitsim_is_forward(event))
        referee->owed[flitsim_message_get(request, M2S_TAG)] =
            (reads ? OWES_DRS : 0) | (reads && is_type3 ? 0 : OWES_NDR);
}

static void see_mem_response(struct referee *referee, const struct message *response)
{
    uint64_t tag = flitsim_message_get(response, S2M_TAG);
    unsigned given = response->channel == S2M_DRS ? OWES_DRS : OWES_NDR;

    if (!(referee->owed[tag] & given))
        flitsim_test_fail(referee->at, "an open request for each response",
                          "an %s with tag 0x%04" PRIx64, flitsim_channels[response->channel].name,
                          tag);
    referee->owed[tag] &= (uint8_t)~given;
}

/* Watching */

_Noreturn static void miss_answer(const struct referee *referee)
{
    const struct open_id *snoop = referee->by_uqid;

    while (snoop < referee->by_uqid + QUEUE_IDS - 1 && !(snoop->is_open && snoop->is_snoop))
        snoop++;
    flitsim_suspect_line(referee->at, snoop->address);
    flitsim_test_fail(referee->at, "an answer to each snoop",
                      "a time-out, for %s of line 0x%" PRIx64, flitsim_cache_events[snoop->event],
                      snoop->address);
}

static void judge(struct station *at, void *context)
{
    struct referee *referee = context;

    referee->at = at;
    for (size_t index = 0;; index++) {
        const struct sighting *seen = flitsim_sighting(
            at, index, referee->open_snoops > 0 ? referee->snooped_ps + SNOOP_PATIENCE_PS : NEVER);

        if (seen == NULL)
            miss_answer(referee);
        if (seen->kind != SEEN_MESSAGE)
            continue;
        if (!flitsim_is_mem_channel(seen->message.channel))
            see_cache(referee, &seen->message);
        else if (seen->direction == DOWN)
            see_mem_request(referee, &seen->message);
        else
            see_mem_response(referee, &seen->message);
    }
}

void flitsim_start_referee(struct station *at)
{
    flitsim_watch(at, SEEN(SEEN_MESSAGE) | SEEN(SEEN_TLP));
    flitsim_start_thread(at, judge, flitsim_test_allocate(at, sizeof(struct referee)));
}

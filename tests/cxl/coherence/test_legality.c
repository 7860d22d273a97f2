/* The tables against what CXL 2.0 allows: section 3.2.4 for CXL.cache, and appendix B for a Type 2
 * device. The search shows that they are coherent; this shows that they are CXL. */
#include "cxl/coherence/cache_protocol.h"
#include "cxl/coherence/home_protocol.h"
#include "cxl/wire/message.h"
#include "support/test.h"

#define NOTHING UINT8_MAX

/* The argument of a row's action of this kind, or NOTHING. */
static unsigned argument_of(const struct row *row, unsigned kind)
{
    for (const struct action *action = row->actions; action->kind != 0; action++)
        if (action->kind == kind)
            return action->argument;
    return NOTHING;
}

/* The nth row for a state and an event, whatever its facts; or NULL. */
static const struct row *row_of(const struct protocol *protocol, unsigned state, unsigned event,
                                size_t nth)
{
    for (size_t i = 0; i < protocol->row_count; i++)
        if ((protocol->rows[i].states >> state & protocol->rows[i].events >> event & 1) &&
            nth-- == 0)
            return &protocol->rows[i];
    return NULL;
}

/* What a snoop finds: the state that GO gave, or the copy that is being evicted or upgraded. */
static char found_in(unsigned state)
{
    static const char found[CACHE_STATE_COUNT] = {
        [LINE_S] = 'S', [IS_D] = 'S', [SM_G] = 'S',   [SI_P] = 'S', [SI_G] = 'S', [LINE_E] = 'E',
        [IE_D] = 'E',   [EI_P] = 'E', [LINE_M] = 'M', [IM_D] = 'M', [MI_P] = 'M',
    };

    return (char)(found[state] != '\0' ? found[state] : 'I');
}

static const struct {
    uint64_t snoops;
    const char *found;
    char left; /* '=' for what it found */
    bool has_data;
} answers[HOME_EVENT_COUNT] = {
    [RSP_I_HIT_I] = { SET(SNP_DATA, SNP_INV, SNP_CUR), "I", 'I', false },
    [RSP_V_HIT_V] = { SET(SNP_CUR), "SEM", '=', false },
    [RSP_I_HIT_SE] = { SET(SNP_INV), "SE", 'I', false },
    [RSP_S_HIT_SE] = { SET(SNP_DATA, SNP_CUR), "SE", 'S', false },
    [RSP_S_FWD_M] = { SET(SNP_DATA, SNP_CUR), "M", 'S', true },
    [RSP_I_FWD_M] = { SET(SNP_DATA, SNP_INV, SNP_CUR), "M", 'I', true },
    [RSP_V_FWD_V] = { SET(SNP_CUR), "SEM", '=', true },
};

static void check_answer(const struct row *row, unsigned from, unsigned snoop)
{
    unsigned answer = argument_of(row, ANSWER);
    unsigned next = flitsim_next_state(row, (uint8_t)from);

    assert_true(answer < HOME_EVENT_COUNT);
    if (!(answers[answer].snoops >> snoop & 1) || !strchr(answers[answer].found, found_in(from)) ||
        found_in(next) != (answers[answer].left == '=' ? found_in(from) : answers[answer].left))
        fail_msg("%s is no answer to %s in %s", flitsim_home_events[answer],
                 flitsim_cache_events[snoop], flitsim_cache_protocol.states[from].name);
    /* IMI_D sends the data when it has it. */
    assert_int_equal(answers[answer].has_data,
                     argument_of(row, SEND_LINE) == LINE_DATA || next == IMI_D);
}

TEST(every_state_answers_every_snoop_legally)
{
    const struct row *row = NULL;

    for (unsigned from = 0; from < CACHE_STATE_COUNT; from++) {
        for (unsigned snoop = SNP_DATA; snoop <= SNP_CUR; snoop++) {
            /* The next snoop waits for the data of the last. */
            assert_int_equal(row_of(&flitsim_cache_protocol, from, snoop, 0) == NULL,
                             from == IMI_D);
            for (size_t n = 0; (row = row_of(&flitsim_cache_protocol, from, snoop, n)) != NULL; n++)
                check_answer(row, from, snoop);
        }
    }
}

TEST(the_home_agent_takes_every_legal_answer)
{
    for (size_t i = 0; i < flitsim_home_protocol.row_count; i++) {
        const struct row *row = &flitsim_home_protocol.rows[i];
        unsigned snoop = argument_of(row, SNOOP);

        for (unsigned answer = 0; answer < HOME_EVENT_COUNT && snoop != NOTHING; answer++)
            if (answers[answer].snoops >> snoop & 1)
                assert_non_null(row_of(&flitsim_home_protocol, row->next, answer, 0));
    }
}

/* The buried cache state rule: the states in which a request may be sent. */
static const char *buried_states(unsigned request)
{
    static const char *const exceptions[REQUEST_COUNT] = {
        [RD_OWN_NO_DATA] = "IS",
        [CLEAN_EVICT] = "E",
        [DIRTY_EVICT] = "M",
        [CLEAN_EVICT_NO_DATA] = "ES",
    };

    return exceptions[request] != NULL ? exceptions[request] : "I";
}

static void check_request(const struct protocol *protocol, const struct row *row, unsigned from)
{
    unsigned request = argument_of(row, REQUEST);
    bool own_memory = protocol == &flitsim_dcoh_protocol;
    char held = protocol->states[from].mesi;

    /* A shared copy may be dropped in silence first; no snoop must then find it. */
    if (held == 'S' && !protocol->states[row->next].holds_data &&
        (own_memory || found_in(row->next) == 'I'))
        held = 'I';
    if (!strchr(buried_states(request), held))
        fail_msg("%s sends %s in %s", protocol->name, flitsim_home_events[request],
                 protocol->states[from].name);
    assert_false(own_memory && (SET(CLEAN_EVICT, DIRTY_EVICT, CLEAN_EVICT_NO_DATA) >> request & 1));
}

static unsigned check_requests(const struct protocol *protocol)
{
    unsigned sent = 0;

    for (size_t i = 0; i < protocol->row_count; i++) {
        const struct row *row = &protocol->rows[i];

        if (argument_of(row, REQUEST) == NOTHING)
            continue;
        sent |= 1U << argument_of(row, REQUEST);
        for (uint64_t set = row->states; set != 0; set &= set - 1)
            check_request(protocol, row, (unsigned)__builtin_ctzll(set));
    }
    return sent;
}

TEST(all_fifteen_requests_are_sent_and_only_from_their_states)
{
    assert_int_equal(check_requests(&flitsim_cache_protocol), 0x7FFF);
    assert_int_not_equal(check_requests(&flitsim_dcoh_protocol), 0);
}

/* All that a request gets, in the order of sending. No message is event 0. */
struct reply {
    uint8_t first;
    uint8_t second;
};

#define MOST_REPLIES 5
/* clang-format off */
#define REFUSED_READ { GO_I, DATA_ERR }, { GO_ERR, DATA_ERR }
#define WHOLE_WRITE { { GO_WRITE_PULL, 0 }, { GO_ERR_WRITE_PULL, 0 } }
#define WEAK_WRITE { { FAST_GO_WRITE_PULL, EXT_CMP }, { GO_ERR_WRITE_PULL, EXT_CMP } }

static const struct reply replies[REQUEST_COUNT][MOST_REPLIES] = {
    [RD_CURR]             = { { DATA, 0 }, { DATA_ERR, 0 } },
    [RD_OWN]              = { { GO_E, DATA }, { GO_M, DATA }, REFUSED_READ },
    [RD_SHARED]           = { { GO_S, DATA }, REFUSED_READ },
    [RD_ANY]              = { { GO_S, DATA }, { GO_E, DATA }, { GO_M, DATA }, REFUSED_READ },
    [RD_OWN_NO_DATA]      = { { GO_E, 0 }, { GO_ERR, 0 } },
    [ITOM_WR]             = WHOLE_WRITE,
    [WR_CUR]              = WHOLE_WRITE,
    [CL_FLUSH]            = { { GO_I, 0 }, { GO_ERR, 0 } },
    [CLEAN_EVICT]         = { { GO_WRITE_PULL, 0 }, { GO_WRITE_PULL_DROP, 0 } },
    [DIRTY_EVICT]         = WHOLE_WRITE,
    [CLEAN_EVICT_NO_DATA] = { { GO_I, 0 } },
    [WO_WR_INV]           = WEAK_WRITE,
    [WO_WR_INV_F]         = WEAK_WRITE,
    [WR_INV]              = { { WRITE_PULL, GO_I }, { WRITE_PULL, GO_ERR } },
    [CACHE_FLUSHED]       = { { GO_I, 0 } },
};
/* clang-format on */

/* For a device's own memory; 0 if the request takes the ordinary flow. */
static unsigned forward_for(unsigned request)
{
    if (SET(RD_CURR, RD_SHARED, RD_ANY, RD_OWN, RD_OWN_NO_DATA, CL_FLUSH) >> request & 1)
        return MEM_READ_FORWARD;
    return SET(WO_WR_INV, WO_WR_INV_F) >> request & 1 ? MEM_WRITE_FORWARD : 0;
}

static bool is_legal(unsigned request, bool own_memory, struct reply reply)
{
    if (own_memory && forward_for(request) != 0)
        return reply.first == forward_for(request) && reply.second == 0;
    for (size_t i = 0; i < MOST_REPLIES && replies[request][i].first != 0; i++)
        if (replies[request][i].first == reply.first && replies[request][i].second == reply.second)
            return true;
    return false;
}

/* Follows every way from a row back to HOME_IDLE, and returns how many there are. */
static unsigned follow(const struct row *row, unsigned request, bool own_memory, struct reply reply)
{
    unsigned ways = 0;

    for (const struct action *action = row->actions; action->kind != 0; action++) {
        if (action->kind == RESPOND || action->kind == SEND_DATA ||
            (action->kind == ASK_MEMORY && flitsim_is_forward(action->argument))) {
            assert_true(reply.second == 0 && row->next != SAME);
            *(reply.first == 0 ? &reply.first : &reply.second) = action->argument;
        }
    }
    if (row->next == HOME_IDLE && !is_legal(request, own_memory, reply))
        fail_msg("%s gets %s", flitsim_home_events[request], flitsim_cache_events[reply.first]);
    if (row->next == HOME_IDLE || row->next == SAME)
        return row->next == HOME_IDLE;
    for (size_t i = 0; i < flitsim_home_protocol.row_count; i++)
        if (flitsim_home_protocol.rows[i].states >> row->next & 1)
            ways += follow(&flitsim_home_protocol.rows[i], request, own_memory, reply);
    return ways;
}

TEST(every_request_gets_only_its_legal_responses)
{
    const struct row *row = NULL;

    for (unsigned request = 0; request < REQUEST_COUNT; request++) {
        unsigned ways[2] = { 0 };

        for (unsigned own = 0; own < 2; own++)
            for (size_t n = 0;
                 (row = row_of(&flitsim_home_protocol, HOME_IDLE, request, n)) != NULL; n++)
                if (flitsim_row_applies(row, own ? OWN_MEMORY : 0))
                    ways[own] += follow(row, request, own, (struct reply){ 0, 0 });
        assert_true(ways[0] > 0);
        assert_true(ways[1] > 0 || forward_for(request) == 0);
    }
}

static unsigned after(unsigned from, unsigned event)
{
    const struct row *row = row_of(&flitsim_cache_protocol, from, event, 0);

    if (event == 0)
        return from;
    assert_non_null(row);
    return flitsim_next_state(row, (uint8_t)from);
}

TEST(a_cache_takes_every_legal_response_with_its_data_in_either_order)
{
    for (size_t i = 0; i < flitsim_cache_protocol.row_count; i++) {
        const struct row *row = &flitsim_cache_protocol.rows[i];
        unsigned request = argument_of(row, REQUEST);

        for (size_t j = 0; request != NOTHING && j < MOST_REPLIES; j++) {
            struct reply reply = replies[request][j];
            unsigned end = after(after(row->next, reply.first), reply.second);

            assert_true(reply.first == 0 || flitsim_is_stable(end));
            if (reply.second == DATA || reply.second == DATA_ERR)
                assert_int_equal(after(after(row->next, reply.second), reply.first), end);
        }
    }
}

/* The legal pairs of a Type 2 device. `left` are the states that its cache may be in afterwards. */
static const struct {
    unsigned request;
    unsigned reply;
    bool has_data;
    const char *left;
    unsigned view;
} pairs[] = {
    { MEM_READ_OWN, CMP_E, true, "I", META_ANY },
    { MEM_READ_SHARED, CMP_S, true, "SI", META_SHARED },
    { MEM_READ_SHARED, CMP_E, true, "I", META_ANY },
    { MEM_READ_INVALIDATE, CMP, true, "I", VIEW_UNCHANGED },
    { MEM_READ_CURRENT, CMP, true, "MESI", VIEW_UNCHANGED },
    { MEM_READ_UNSNOOPED, CMP, true, "MESI", VIEW_UNCHANGED },
    { MEM_INV_OWN, CMP_E, false, "I", META_ANY },
    { MEM_INV_SHARED, CMP_S, false, "SI", META_SHARED },
    { MEM_INV_FLUSH, CMP, false, "I", META_INVALID },
    { MEM_INV_KEEP, CMP, false, "I", VIEW_UNCHANGED },
    { MEM_READ_ANY, CMP_E, true, "I", META_ANY },
    { MEM_READ_ANY, CMP_S, true, "SI", META_SHARED },
    { MEM_WRITE, CMP, false, "I", VIEW_AS_SENT },
    { MEM_WRITE_INVALIDATE, CMP, false, "I", META_INVALID },
};

static void check_service(const struct row *row, unsigned from, unsigned request)
{
    unsigned other = argument_of(row, SERVE_AS);
    const struct mem_service *service = flitsim_mem_service(other != NOTHING ? other : request);
    char left = flitsim_dcoh_protocol.states[flitsim_next_state(row, (uint8_t)from)].mesi;
    bool legal = false;

    assert_true((other != NOTHING) != (argument_of(row, SERVE) != NOTHING));
    assert_true(from != LINE_M || row->actions[0].kind == WRITE_BACK);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        legal |= pairs[i].request == request && pairs[i].reply == service->reply &&
                 pairs[i].has_data == service->reads && pairs[i].view == service->view &&
                 strchr(pairs[i].left, left) != NULL;
    if (!legal)
        fail_msg("%s is served wrongly in %s", flitsim_cache_events[request],
                 flitsim_dcoh_protocol.states[from].name);
}

TEST(a_type2_device_serves_every_request_with_a_legal_pair)
{
    const struct row *row = NULL;

    for (unsigned from = 0; from < DCOH_STATE_COUNT; from++) {
        for (unsigned request = FIRST_MEM_REQUEST; request < MEM_READ_FORWARD; request++) {
            /* Only a host that owns the line writes without a snoop. */
            bool expected = request != MEM_WRITE || flitsim_dcoh_protocol.states[from].mesi == 'I';

            assert_int_equal(row_of(&flitsim_dcoh_protocol, from, request, 0) != NULL, expected);
            for (size_t n = 0; (row = row_of(&flitsim_dcoh_protocol, from, request, n)) != NULL;
                 n++)
                check_service(row, from, request);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_state_answers_every_snoop_legally),
        cmocka_unit_test(the_home_agent_takes_every_legal_answer),
        cmocka_unit_test(all_fifteen_requests_are_sent_and_only_from_their_states),
        cmocka_unit_test(every_request_gets_only_its_legal_responses),
        cmocka_unit_test(a_cache_takes_every_legal_response_with_its_data_in_either_order),
        cmocka_unit_test(a_type2_device_serves_every_request_with_a_legal_pair),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The table of the Home agent. */
#include "cxl/coherence/home_protocol.h"

/* clang-format off */
static const struct state_info states[HOME_STATE_COUNT] = {
    [HOME_IDLE]           = { "IDLE",                "no request is being served" },
    [SNOOP_CURRENT]       = { "SNOOP_CURRENT",       "snoops for RdCurr" },
    [SNOOP_SHARED]        = { "SNOOP_SHARED",        "snoops for RdShared" },
    [SNOOP_ANY]           = { "SNOOP_ANY",           "snoops for RdAny" },
    [SNOOP_OWN]           = { "SNOOP_OWN",           "snoops for RdOwn" },
    [SNOOP_UPGRADE]       = { "SNOOP_UPGRADE",       "snoops for RdOwnNoData" },
    [SNOOP_WRITE]         = { "SNOOP_WRITE",         "snoops for ItoMWr or WrCur" },
    [SNOOP_ORDERED]       = { "SNOOP_ORDERED",       "snoops for WrInv" },
    [SNOOP_WEAK]          = { "SNOOP_WEAK",          "snoops for WOWrInv or WOWrInvF" },
    [SNOOP_FLUSH]         = { "SNOOP_FLUSH",         "snoops for CLFlush" },
    [SNOOP_FILTER]        = { "SNOOP_FILTER",        "snoops to free the snoop filter's entry" },
    [SNOOP_READ_FORWARD]  = { "SNOOP_READ_FORWARD",  "snoops for a device that reads its own memory" },
    [SNOOP_WRITE_FORWARD] = { "SNOOP_WRITE_FORWARD", "snoops for a device that writes its own memory" },
    [FETCH_CURRENT]       = { "FETCH_CURRENT",       "reads the memory for RdCurr" },
    [FETCH_SHARED]        = { "FETCH_SHARED",        "reads the memory, to grant S" },
    [FETCH_ANY]           = { "FETCH_ANY",           "reads the memory, to grant what that allows" },
    [FETCH_OWN]           = { "FETCH_OWN",           "reads the memory, to grant E" },
    [CLAIM_UPGRADE]       = { "CLAIM_UPGRADE",       "claims the line from the memory for RdOwnNoData" },
    [CLAIM_WRITE]         = { "CLAIM_WRITE",         "claims it for ItoMWr or WrCur" },
    [CLAIM_ORDERED]       = { "CLAIM_ORDERED",       "claims it for WrInv" },
    [CLAIM_WEAK]          = { "CLAIM_WEAK",          "claims it for WOWrInv or WOWrInvF" },
    [CLAIM_FLUSH]         = { "CLAIM_FLUSH",         "has the memory flush it for CLFlush" },
    [PULL_WRITE]          = { "PULL_WRITE",          "waits for the data of a write that has its GO" },
    [PULL_ORDERED]        = { "PULL_ORDERED",        "waits for the data of WrInv" },
    [PULL_WEAK]           = { "PULL_WEAK",           "waits for the data of a weak write" },
    [DISCARD_WRITE]       = { "DISCARD_WRITE",       "waits for data that it will discard" },
    [DISCARD_ORDERED]     = { "DISCARD_ORDERED",     "the same, for a WrInv that it refuses" },
    [DISCARD_WEAK]        = { "DISCARD_WEAK",        "the same, for a weak write that it refuses" },
    [SAVE_WRITE]          = { "SAVE_WRITE",          "writes the memory, and owes nothing more" },
    [SAVE_ORDERED]        = { "SAVE_ORDERED",        "writes the memory, and owes GO-I" },
    [SAVE_WEAK]           = { "SAVE_WEAK",           "writes the memory, and owes ExtCmp" },
};

static const struct action_info actions[HOME_ACTION_COUNT] = {
    [ACCEPT]         = { "accept",         "make the sender the requester, and no longer a sharer" },
    [ANSWERED]       = { "answered",       "note that the sender has answered its snoop" },
    [DROP_ANSWERER]  = { "drop-answerer",  "remove the sender from the sharers" },
    [NOT_OWNED]      = { "not-owned",      "note that no sharer is in E or M" },
    [EXPECT_DIRTY]   = { "expect-dirty",   "wait for dirty data too" },
    [EXPECT_CURRENT] = { "expect-current", "wait for a snapshot of the data too" },
    [ADD_SHARER]     = { "add-sharer",     "add the requester to the sharers" },
    [ADD_OWNER]      = { "add-owner",      "add it, and note that it may be in E or M" },
    [ASSUME_ALL]     = { "assume-all",     "make every cache a sharer that may be in E or M" },
    [FORGET_ALL]     = { "forget-all",     "remove every sharer" },
    [SAVED]          = { "saved",          "let go of the data, which the memory now has" },
    [SNOOP]          = { "snoop",          "send this to each sharer; unless it is SnpInv, only if "
                                           "one may be in E or M", flitsim_cache_events },
    [TAKE_DATA]      = { "take-data",      "keep the message's data" },
    [RESPOND]        = { "respond",        "send this H2D response to the requester",
                                           flitsim_cache_events },
    [SEND_DATA]      = { "send-data",      "send it the data, or all ones with GO-Err",
                                           flitsim_cache_events },
    [ASK_MEMORY]     = { "ask-memory",     "send this M2S request; a write or a forward says what "
                                           "the sharers may hold", flitsim_cache_events },
};

static const struct fact_info facts[] = {
    { "own-memory",   "the request is from the Type 2 device whose memory the line is" },
    { "has-data",     "it has the line's data" },
    { "dirty",        "a snoop took dirty data" },
    { "others-share", "there are sharers" },
};

#define IDLE SET(HOME_IDLE)
#define OVER SET(SNOOPS_OVER)
/* By the snoop that they have sent. The states of a forward may have sent any. */
#define FORWARDING SET(SNOOP_READ_FORWARD, SNOOP_WRITE_FORWARD)
#define SENT_CUR SET(SNOOP_CURRENT, SNOOP_READ_FORWARD)
#define SENT_DATA SET(SNOOP_SHARED, SNOOP_ANY, SNOOP_READ_FORWARD)
#define SENT_INV (SET(SNOOP_OWN, SNOOP_UPGRADE, SNOOP_WRITE, SNOOP_ORDERED, SNOOP_WEAK, \
                      SNOOP_FLUSH, SNOOP_FILTER) | FORWARDING)
#define SNOOPING (SENT_CUR | SENT_DATA | SENT_INV)
/* These have no use for snooped data but to save it. */
#define SAVING_FIRST (SENT_INV & ~SET(SNOOP_OWN))

#define START(snoop) { { ACCEPT }, { SNOOP, snoop } }
#define GRANT(go) { RESPOND, go }, { SEND_DATA, DATA }
#define SAVE { ASK_MEMORY, MEM_WRITE }

static const struct row rows[] = {
    /* Requests begin with their snoops. */
    { IDLE, SET(RD_CURR),                SNOOP_CURRENT, START(SNP_CUR),  .unless = OWN_MEMORY },
    { IDLE, SET(RD_SHARED),              SNOOP_SHARED,  START(SNP_DATA), .unless = OWN_MEMORY },
    { IDLE, SET(RD_ANY),                 SNOOP_ANY,     START(SNP_DATA), .unless = OWN_MEMORY },
    { IDLE, SET(RD_OWN),                 SNOOP_OWN,     START(SNP_INV),  .unless = OWN_MEMORY },
    { IDLE, SET(RD_OWN_NO_DATA),         SNOOP_UPGRADE, START(SNP_INV),  .unless = OWN_MEMORY },
    { IDLE, SET(WO_WR_INV, WO_WR_INV_F), SNOOP_WEAK,    START(SNP_INV),  .unless = OWN_MEMORY },
    { IDLE, SET(CL_FLUSH),               SNOOP_FLUSH,   START(SNP_INV),  .unless = OWN_MEMORY },
    { IDLE, SET(ITOM_WR, WR_CUR),        SNOOP_WRITE,   START(SNP_INV) },
    { IDLE, SET(WR_INV),                 SNOOP_ORDERED, START(SNP_INV) },
    { IDLE, SET(RD_CURR),                SNOOP_READ_FORWARD,  START(SNP_CUR),  .when = OWN_MEMORY },
    { IDLE, SET(RD_SHARED, RD_ANY),      SNOOP_READ_FORWARD,  START(SNP_DATA), .when = OWN_MEMORY },
    { IDLE, SET(RD_OWN, RD_OWN_NO_DATA, CL_FLUSH), SNOOP_READ_FORWARD, START(SNP_INV),
      .when = OWN_MEMORY },
    { IDLE, SET(WO_WR_INV, WO_WR_INV_F), SNOOP_WRITE_FORWARD, START(SNP_INV),  .when = OWN_MEMORY },

    /* Evictions need none. */
    { IDLE, SET(CLEAN_EVICT_NO_DATA, CACHE_FLUSHED), HOME_IDLE, { { ACCEPT }, { RESPOND, GO_I } },
      .unless = OWN_MEMORY },
    { IDLE, SET(CLEAN_EVICT), HOME_IDLE,     { { ACCEPT }, { RESPOND, GO_WRITE_PULL_DROP } },
      .unless = OWN_MEMORY },
    { IDLE, SET(CLEAN_EVICT), DISCARD_WRITE, { { ACCEPT }, { RESPOND, GO_WRITE_PULL } },
      .unless = OWN_MEMORY, .alternative = true },
    { IDLE, SET(DIRTY_EVICT), PULL_WRITE,    { { ACCEPT }, { RESPOND, GO_WRITE_PULL } },
      .unless = OWN_MEMORY },

    /* The snoop filter. */
    { IDLE, SET(BACK_INVALIDATE), SNOOP_FILTER, { { SNOOP, SNP_INV } }, .when = OTHERS_SHARE },
    { IDLE, SET(FORGET),          SAME,         { { ASSUME_ALL } } },

    /* An answer and its data come in either order. */
    { SNOOPING,             SET(RSP_I_HIT_I),  SAME, { { ANSWERED }, { DROP_ANSWERER } } },
    { SENT_INV,             SET(RSP_I_HIT_SE), SAME, { { ANSWERED }, { DROP_ANSWERER } } },
    { SENT_CUR,             SET(RSP_V_HIT_V),  SAME, { { ANSWERED } } },
    { SENT_CUR | SENT_DATA, SET(RSP_S_HIT_SE), SAME, { { ANSWERED }, { NOT_OWNED } } },
    { SENT_CUR | SENT_DATA, SET(RSP_S_FWD_M),  SAME, { { ANSWERED }, { NOT_OWNED }, { EXPECT_DIRTY } } },
    { SNOOPING,             SET(RSP_I_FWD_M),  SAME, { { ANSWERED }, { DROP_ANSWERER }, { EXPECT_DIRTY } } },
    { SENT_CUR,             SET(RSP_V_FWD_V),  SAME, { { ANSWERED }, { EXPECT_CURRENT } } },
    { SNOOPING,             SET(LINE_DATA),    SAME, { { TAKE_DATA } }, .unless = HAS_DATA },

    /* With data from a snoop, a read needs no memory. Dirty data that stays shared is saved. */
    { SET(SNOOP_CURRENT), OVER, HOME_IDLE,  { { SEND_DATA, DATA } }, .when = HAS_DATA, .unless = IS_DIRTY },
    { SET(SNOOP_CURRENT), OVER, SAVE_WRITE, { { SEND_DATA, DATA }, SAVE }, .when = HAS_DATA | IS_DIRTY },
    { SET(SNOOP_SHARED),  OVER, SAVE_WRITE, { { ADD_SHARER }, GRANT(GO_S), SAVE }, .when = HAS_DATA },
    { SET(SNOOP_ANY),     OVER, SAVE_WRITE, { { ADD_SHARER }, GRANT(GO_S), SAVE },
      .when = HAS_DATA | OTHERS_SHARE },
    { SET(SNOOP_ANY, SNOOP_OWN), OVER, HOME_IDLE, { { ADD_OWNER }, GRANT(GO_M) },
      .when = HAS_DATA, .unless = OTHERS_SHARE },
    { SAVING_FIRST,       OVER,     SAME,   { SAVE },      .when = HAS_DATA },
    { SAVING_FIRST,       SET(CMP), SAME,   { { SAVED } }, .when = HAS_DATA },

    /* Without, it goes to the memory. */
    { SET(SNOOP_CURRENT), OVER, FETCH_CURRENT, { { ASK_MEMORY, MEM_READ_CURRENT } }, .unless = HAS_DATA },
    { SET(SNOOP_SHARED),  OVER, FETCH_SHARED,  { { ASK_MEMORY, MEM_READ_SHARED } },  .unless = HAS_DATA },
    { SET(SNOOP_ANY),     OVER, FETCH_SHARED,  { { ASK_MEMORY, MEM_READ_SHARED } },
      .when = OTHERS_SHARE, .unless = HAS_DATA },
    { SET(SNOOP_ANY),     OVER, FETCH_ANY,     { { ASK_MEMORY, MEM_READ_ANY } },
      .unless = HAS_DATA | OTHERS_SHARE },
    { SET(SNOOP_OWN),     OVER, FETCH_OWN,     { { ASK_MEMORY, MEM_READ_OWN } },  .unless = HAS_DATA },
    { SET(SNOOP_UPGRADE), OVER, CLAIM_UPGRADE, { { ASK_MEMORY, MEM_INV_OWN } },   .unless = HAS_DATA },
    { SET(SNOOP_WRITE),   OVER, CLAIM_WRITE,   { { ASK_MEMORY, MEM_INV_OWN } },   .unless = HAS_DATA },
    { SET(SNOOP_ORDERED), OVER, CLAIM_ORDERED, { { ASK_MEMORY, MEM_INV_OWN } },   .unless = HAS_DATA },
    { SET(SNOOP_WEAK),    OVER, CLAIM_WEAK,    { { ASK_MEMORY, MEM_INV_OWN } },   .unless = HAS_DATA },
    { SET(SNOOP_FLUSH),   OVER, CLAIM_FLUSH,   { { ASK_MEMORY, MEM_INV_FLUSH } }, .unless = HAS_DATA },
    { SET(SNOOP_FILTER),  OVER, HOME_IDLE,     .unless = HAS_DATA },
    { SET(SNOOP_READ_FORWARD),  OVER, HOME_IDLE, { { ASK_MEMORY, MEM_READ_FORWARD } },  .unless = HAS_DATA },
    { SET(SNOOP_WRITE_FORWARD), OVER, HOME_IDLE, { { ASK_MEMORY, MEM_WRITE_FORWARD } }, .unless = HAS_DATA },

    /* The memory answers. */
    { SET(FETCH_CURRENT),        SET(CMP),          HOME_IDLE, { { TAKE_DATA }, { SEND_DATA, DATA } } },
    { SET(FETCH_SHARED),         SET(CMP_S, CMP_E), HOME_IDLE, { { TAKE_DATA }, { ADD_SHARER }, GRANT(GO_S) } },
    { SET(FETCH_ANY),            SET(CMP_S),        HOME_IDLE, { { TAKE_DATA }, { ADD_SHARER }, GRANT(GO_S) } },
    { SET(FETCH_ANY, FETCH_OWN), SET(CMP_E),        HOME_IDLE, { { TAKE_DATA }, { ADD_OWNER }, GRANT(GO_E) } },
    { SET(CLAIM_UPGRADE),        SET(CMP_E),        HOME_IDLE,    { { ADD_OWNER }, { RESPOND, GO_E } } },
    { SET(CLAIM_WRITE),          SET(CMP_E),        PULL_WRITE,   { { RESPOND, GO_WRITE_PULL } } },
    { SET(CLAIM_ORDERED),        SET(CMP_E),        PULL_ORDERED, { { RESPOND, WRITE_PULL } } },
    { SET(CLAIM_WEAK),           SET(CMP_E),        PULL_WEAK,    { { RESPOND, FAST_GO_WRITE_PULL } } },
    { SET(CLAIM_FLUSH),          SET(CMP),          HOME_IDLE,    { { RESPOND, GO_I } } },

    /* Pulled data. An evict's is Bogus if a snoop has taken the line since. */
    { SET(PULL_WRITE),   SET(LINE_DATA),  SAVE_WRITE,   { { TAKE_DATA }, SAVE } },
    { SET(PULL_ORDERED), SET(LINE_DATA),  SAVE_ORDERED, { { TAKE_DATA }, SAVE } },
    { SET(PULL_WEAK),    SET(LINE_DATA),  SAVE_WEAK,    { { TAKE_DATA }, SAVE } },
    { SET(PULL_WRITE),   SET(BOGUS_DATA), HOME_IDLE },
    { SET(SAVE_WRITE),   SET(CMP),        HOME_IDLE },
    { SET(SAVE_ORDERED), SET(CMP),        HOME_IDLE,    { { RESPOND, GO_I } } },
    { SET(SAVE_WEAK),    SET(CMP),        HOME_IDLE,    { { RESPOND, EXT_CMP } } },

    /* The memory refuses a read or a claim. */
    { SET(FETCH_CURRENT), SET(MEMORY_ERROR), HOME_IDLE, { { SEND_DATA, DATA_ERR } } },
    { SET(FETCH_SHARED, FETCH_ANY, FETCH_OWN), SET(MEMORY_ERROR), HOME_IDLE,
      { { RESPOND, GO_ERR }, { SEND_DATA, DATA_ERR } } },
    { SET(FETCH_SHARED, FETCH_ANY, FETCH_OWN), SET(MEMORY_ERROR), HOME_IDLE,
      { { RESPOND, GO_I }, { SEND_DATA, DATA_ERR } }, .alternative = true },
    { SET(CLAIM_UPGRADE, CLAIM_FLUSH), SET(MEMORY_ERROR), HOME_IDLE, { { RESPOND, GO_ERR } } },
    { SET(CLAIM_WRITE),     SET(MEMORY_ERROR), DISCARD_WRITE,   { { RESPOND, GO_ERR_WRITE_PULL } } },
    { SET(CLAIM_ORDERED),   SET(MEMORY_ERROR), DISCARD_ORDERED, { { RESPOND, WRITE_PULL } } },
    { SET(CLAIM_WEAK),      SET(MEMORY_ERROR), DISCARD_WEAK,    { { RESPOND, GO_ERR_WRITE_PULL } } },
    { SET(DISCARD_WRITE),   SET(LINE_DATA, BOGUS_DATA), HOME_IDLE },
    { SET(DISCARD_ORDERED), SET(LINE_DATA),    HOME_IDLE,       { { RESPOND, GO_ERR } } },
    { SET(DISCARD_WEAK),    SET(LINE_DATA),    HOME_IDLE,       { { RESPOND, EXT_CMP } } },
};
/* clang-format on */

const struct protocol flitsim_home_protocol = {
    .name = "home",
    .states = states,
    .state_count = COUNT_OF(states),
    .events = flitsim_home_events,
    .event_count = HOME_EVENT_COUNT,
    .actions = actions,
    .facts = facts,
    .fact_count = COUNT_OF(facts),
    .rows = rows,
    .row_count = COUNT_OF(rows),
};

/* The table of a CXL.cache line. Not modelled: several requests for one line at once. */
#include "cxl/coherence/cache_protocol.h"

/* clang-format off */
static const struct state_info states[CACHE_STATE_COUNT] = {
    [LINE_I]    = { "I",         "absent",                                            'I', false },
    [LINE_S]    = { "S",         "shared",                                            'S', true },
    [LINE_E]    = { "E",         "exclusive and clean",                               'E', true },
    [LINE_M]    = { "M",         "exclusive and dirty",                               'M', true },
    [IS_GD]     = { "IS_GD",     "sent RdShared",                                     'I', false },
    [IS_G]      = { "IS_G",      "sent RdShared, and has the data",                   'I', true },
    [IS_D]      = { "IS_D",      "granted S; waits for the data",                     'S', false },
    [IA_GD]     = { "IA_GD",     "sent RdAny",                                        'I', false },
    [IA_G]      = { "IA_G",      "sent RdAny, and has the data",                      'I', true },
    [IE_GD]     = { "IE_GD",     "sent RdOwn for a load",                             'I', false },
    [IE_G]      = { "IE_G",      "sent RdOwn for a load, and has the data",           'I', true },
    [IE_D]      = { "IE_D",      "granted E; waits for the data",                     'E', false },
    [IM_GD]     = { "IM_GD",     "sent RdOwn for a store",                            'I', false },
    [IM_G]      = { "IM_G",      "sent RdOwn for a store, and has the data",          'I', true },
    [IM_D]      = { "IM_D",      "granted M, or E for a store; waits for the data",   'E', false },
    [IMI_D]     = { "IMI_D",     "snooped in IM_D; owes the data",                    'E', false },
    [II_D]      = { "II_D",      "waits for data that it may use only once",          'I', false },
    [ERROR_D]   = { "ERROR_D",   "its read was refused; waits for the data",          'I', false },
    [SM_G]      = { "SM_G",      "sent RdOwnNoData from S",                           'I', true },
    [LOST_G]    = { "LOST_G",    "sent RdOwnNoData from S, then lost its copy",       'I', false },
    [WHOLE_G]   = { "WHOLE_G",   "sent RdOwnNoData, to store a whole line",           'I', false },
    [WRITE_P]   = { "WRITE_P",   "sent ItoMWr or WrCur",                              'I', false },
    [ORDERED_P] = { "ORDERED_P", "sent WrInv",                                        'I', false },
    [WEAK_P]    = { "WEAK_P",    "sent WOWrInv or WOWrInvF",                          'I', false },
    [WEAK_C]    = { "WEAK_C",    "sent the data of a weak write",                     'I', false },
    [ERROR_C]   = { "ERROR_C",   "sent the data of a weak write that was refused",    'I', false },
    [MI_P]      = { "MI_P",      "sent DirtyEvict",                                   'I', true },
    [EI_P]      = { "EI_P",      "sent CleanEvict",                                   'I', true },
    [SI_P]      = { "SI_P",      "sent CleanEvict, then was snooped to S",            'I', false },
    [II_P]      = { "II_P",      "sent an evict with data, then was snooped to I",    'I', false },
    [SI_G]      = { "SI_G",      "sent CleanEvictNoData",                             'I', false },
    [II_G]      = { "II_G",      "holds nothing, and waits for GO-I",                 'I', false },
};

const struct action_info flitsim_cache_actions[CACHE_ACTION_COUNT] = {
    [REQUEST]    = { "request",    "send this D2H request", flitsim_home_events },
    [ANSWER]     = { "answer",     "send this answer to the snoop", flitsim_home_events },
    [SEND_LINE]  = { "send-line",  "send the line, for the last snoop or pull", flitsim_home_events },
    [SEND_STORE] = { "send-store", "send the operation's data for the pull; the store takes effect" },
    [SEND_REFUSED_STORE] = { "send-refused-store", "send it although the host will discard it" },
    [FILL]       = { "fill",       "copy the message's data into the line" },
    [PERFORM]    = { "perform",    "carry out the load, store or atomic on the line" },
    [COMPLETE]   = { "complete",   "end the operation" },
    [FAIL]       = { "fail",       "end the operation with an error" },
    [READ_MEMORY]     = { "read-memory",     "copy the memory into the line" },
    [WRITE_BACK]      = { "write-back",      "copy the line into the memory" },
    [STORE_TO_MEMORY] = { "store-to-memory", "carry out the store on the memory" },
    [SERVE]           = { "serve",           "do what the M2S request asks of the memory, and reply" },
    [SERVE_AS]        = { "serve-as",        "do that for this other request", flitsim_cache_events },
    [TAKE_VIEW]       = { "take-view",       "set the host view to the message's MetaValue" },
    [VIEW_AS_SHARED]  = { "view-as-shared",  "set the host view to S" },
};

#define HELD SET(LINE_S, LINE_E, LINE_M)
#define LOADS SET(LOAD_SHARED, LOAD_ANY, LOAD_CURRENT)
#define STORES SET(STORE, STORE_LINE)
#define SNOOPS SET(SNP_DATA, SNP_INV, SNP_CUR)
#define REFUSALS SET(GO_I, GO_ERR)
#define PULLS SET(GO_WRITE_PULL, GO_ERR_WRITE_PULL)
#define DONE { PERFORM }, { COMPLETE }

/* The states in which a snoop finds nothing. */
#define ABSENT (SET(LINE_I, IS_GD, IS_G, IA_GD, IA_G, IE_GD, IE_G, IM_GD, IM_G, II_D, ERROR_D) | \
                SET(LOST_G, WHOLE_G, WRITE_P, ORDERED_P, WEAK_P, WEAK_C, ERROR_C, II_P, II_G))

static const struct row rows[] = {
    /* Hits. */
    { HELD,                LOADS,                SAME,      { DONE } },
    { SET(LINE_E, LINE_M), SET(LOAD_OWN),        SAME,      { DONE } },
    { SET(LINE_E, LINE_M), STORES,               LINE_M,    { DONE } },

    /* Misses. */
    { SET(LINE_I),         SET(LOAD_SHARED),     IS_GD,     { { REQUEST, RD_SHARED } } },
    { SET(LINE_I, LINE_S), SET(LOAD_OWN),        IE_GD,     { { REQUEST, RD_OWN } } },
    { SET(LINE_I),         SET(LOAD_ANY),        IA_GD,     { { REQUEST, RD_ANY } } },
    { SET(LINE_I),         SET(LOAD_CURRENT),    II_D,      { { REQUEST, RD_CURR } } },
    { SET(LINE_I),         SET(STORE),           IM_GD,     { { REQUEST, RD_OWN } } },
    { SET(LINE_I, LINE_S), SET(STORE_LINE),      WHOLE_G,   { { REQUEST, RD_OWN_NO_DATA } } },
    { SET(LINE_S),         SET(STORE),           SM_G,      { { REQUEST, RD_OWN_NO_DATA } } },

    /* GO and data come in either order. Data is used only after GO. */
    { SET(IS_GD),          SET(DATA, DATA_ERR),  IS_G,      { { FILL } } },
    { SET(IA_GD),          SET(DATA, DATA_ERR),  IA_G,      { { FILL } } },
    { SET(IE_GD),          SET(DATA, DATA_ERR),  IE_G,      { { FILL } } },
    { SET(IM_GD),          SET(DATA, DATA_ERR),  IM_G,      { { FILL } } },
    { SET(IS_G, IA_G),     SET(GO_S),            LINE_S,    { DONE } },
    { SET(IA_G, IE_G),     SET(GO_E),            LINE_E,    { DONE } },
    { SET(IA_G, IE_G),     SET(GO_M),            LINE_M,    { DONE } },
    { SET(IM_G),           SET(GO_E, GO_M),      LINE_M,    { DONE } },
    { SET(IS_GD, IA_GD),   SET(GO_S),            IS_D },
    { SET(IA_GD, IE_GD),   SET(GO_E),            IE_D },
    { SET(IA_GD, IE_GD),   SET(GO_M),            IM_D },
    { SET(IM_GD),          SET(GO_E, GO_M),      IM_D },
    { SET(IS_D),           SET(DATA),            LINE_S,    { { FILL }, DONE } },
    { SET(IE_D),           SET(DATA),            LINE_E,    { { FILL }, DONE } },
    { SET(IM_D),           SET(DATA),            LINE_M,    { { FILL }, DONE } },
    { SET(II_D),           SET(DATA),            LINE_I,    { { FILL }, DONE } },
    { SET(IMI_D),          SET(DATA),            LINE_I,
      { { FILL }, { PERFORM }, { SEND_LINE, LINE_DATA }, { COMPLETE } } },

    /* Ownership without data. It is no use once a snoop has taken the copy, so that asks again. */
    { SET(SM_G, WHOLE_G),  SET(GO_E),            LINE_M,    { DONE } },
    { SET(LOST_G),         SET(GO_E),            IM_GD,     { { REQUEST, RD_OWN } } },

    /* Refusals. A read still gets its data, all ones. */
    { SET(IS_GD, IA_GD, IE_GD, IM_GD), REFUSALS, ERROR_D },
    { SET(IS_G, IA_G, IE_G, IM_G),     REFUSALS, LINE_I,    { { FAIL } } },
    { SET(ERROR_D, II_D),  SET(DATA_ERR),        LINE_I,    { { FAIL } } },
    { SET(SM_G, LOST_G, WHOLE_G, II_G), SET(GO_ERR), LINE_I, { { FAIL } } },

    /* Writes that keep no copy. */
    { SET(LINE_I),         SET(WRITE_ITOM),      WRITE_P,   { { REQUEST, ITOM_WR } } },
    { SET(LINE_I),         SET(WRITE_MEMORY),    WRITE_P,   { { REQUEST, WR_CUR } } },
    { SET(LINE_I),         SET(WRITE_ORDERED),   ORDERED_P, { { REQUEST, WR_INV } } },
    { SET(LINE_I),         SET(WRITE_WEAK),      WEAK_P,    { { REQUEST, WO_WR_INV } } },
    { SET(LINE_I),         SET(WRITE_WEAK_LINE), WEAK_P,    { { REQUEST, WO_WR_INV_F } } },
    { SET(WRITE_P),        SET(GO_WRITE_PULL),      LINE_I,  { { SEND_STORE }, { COMPLETE } } },
    { SET(WRITE_P),        SET(GO_ERR_WRITE_PULL),  LINE_I,  { { SEND_REFUSED_STORE }, { FAIL } } },
    { SET(ORDERED_P),      SET(WRITE_PULL),         II_G,    { { SEND_STORE } } },
    { SET(WEAK_P),         SET(FAST_GO_WRITE_PULL), WEAK_C,  { { SEND_STORE } } },
    { SET(WEAK_P),         SET(GO_ERR_WRITE_PULL),  ERROR_C, { { SEND_REFUSED_STORE } } },
    { SET(WEAK_C),         SET(EXT_CMP),            LINE_I,  { { COMPLETE } } },
    { SET(ERROR_C),        SET(EXT_CMP),            LINE_I,  { { FAIL } } },

    /* Evictions and flushes. A clean line may also go in silence. */
    { SET(LINE_I),         SET(EVICT),           SAME,      { { COMPLETE } } },
    { SET(LINE_S, LINE_E), SET(EVICT),           SI_G,      { { REQUEST, CLEAN_EVICT_NO_DATA } } },
    { SET(LINE_E),         SET(EVICT),           EI_P,      { { REQUEST, CLEAN_EVICT } },
      .alternative = true },
    { SET(LINE_S, LINE_E), SET(EVICT),           LINE_I,    { { COMPLETE } }, .alternative = true },
    { SET(LINE_M),         SET(EVICT),           MI_P,      { { REQUEST, DIRTY_EVICT } } },
    { SET(LINE_I),         SET(FLUSH),           II_G,      { { REQUEST, CL_FLUSH } } },
    { SET(LINE_I),         SET(ALL_FLUSHED),     II_G,      { { REQUEST, CACHE_FLUSHED } } },
    { SET(MI_P, EI_P),     PULLS,                LINE_I,    { { SEND_LINE, LINE_DATA }, { COMPLETE } } },
    { SET(SI_P, II_P),     PULLS,                LINE_I,    { { SEND_LINE, BOGUS_DATA }, { COMPLETE } } },
    { SET(EI_P, SI_P, II_P), SET(GO_WRITE_PULL_DROP), LINE_I, { { COMPLETE } } },
    { SET(SI_G, II_G),     SET(GO_I),            LINE_I,    { { COMPLETE } } },

    /* Snoops are answered at once in every state, from what GO has granted. */
    { ABSENT,              SNOOPS,               SAME,      { { ANSWER, RSP_I_HIT_I } } },
    { SET(LINE_S, LINE_E), SET(SNP_INV),         LINE_I,    { { ANSWER, RSP_I_HIT_SE } } },
    { SET(IS_D, IE_D),     SET(SNP_INV),         II_D,      { { ANSWER, RSP_I_HIT_SE } } },
    { SET(SM_G),           SET(SNP_INV),         LOST_G,    { { ANSWER, RSP_I_HIT_SE } } },
    { SET(EI_P, SI_P),     SET(SNP_INV),         II_P,      { { ANSWER, RSP_I_HIT_SE } } },
    { SET(SI_G),           SET(SNP_INV),         II_G,      { { ANSWER, RSP_I_HIT_SE } } },
    { SET(LINE_S, IS_D, SM_G, SI_P, SI_G), SET(SNP_DATA), SAME, { { ANSWER, RSP_S_HIT_SE } } },
    { SET(LINE_E),         SET(SNP_DATA),        LINE_S,    { { ANSWER, RSP_S_HIT_SE } } },
    { SET(IE_D),           SET(SNP_DATA),        IS_D,      { { ANSWER, RSP_S_HIT_SE } } },
    { SET(EI_P),           SET(SNP_DATA, SNP_CUR), SI_P,    { { ANSWER, RSP_S_HIT_SE } } },
    { SET(LINE_S, LINE_E, IS_D, IE_D, SM_G, SI_P, SI_G), SET(SNP_CUR), SAME,
      { { ANSWER, RSP_V_HIT_V } } },
    { SET(LINE_S, LINE_E), SET(SNP_CUR),         LINE_S,    { { ANSWER, RSP_S_HIT_SE } },
      .alternative = true },

    /* A dirty line goes with its answer. */
    { SET(LINE_M),         SET(SNP_INV),         LINE_I,
      { { ANSWER, RSP_I_FWD_M }, { SEND_LINE, LINE_DATA } } },
    { SET(LINE_M),         SET(SNP_DATA),        LINE_S,
      { { ANSWER, RSP_S_FWD_M }, { SEND_LINE, LINE_DATA } } },
    { SET(LINE_M),         SET(SNP_CUR),         SAME,
      { { ANSWER, RSP_V_FWD_V }, { SEND_LINE, LINE_DATA } } },
    { SET(LINE_M),         SET(SNP_CUR),         LINE_S,
      { { ANSWER, RSP_S_FWD_M }, { SEND_LINE, LINE_DATA } }, .alternative = true },
    { SET(LINE_M),         SET(SNP_DATA, SNP_CUR), LINE_I,
      { { ANSWER, RSP_I_FWD_M }, { SEND_LINE, LINE_DATA } }, .alternative = true },
    { SET(IM_D),           SNOOPS,               IMI_D,     { { ANSWER, RSP_I_FWD_M } } },
    /* Any hit makes the evict's data Bogus, so even SnpCur must take the dirty data. */
    { SET(MI_P),           SNOOPS,               II_P,
      { { ANSWER, RSP_I_FWD_M }, { SEND_LINE, LINE_DATA } } },
};
/* clang-format on */

const struct protocol flitsim_cache_protocol = {
    .name = "cache",
    .states = states,
    .state_count = COUNT_OF(states),
    .events = flitsim_cache_events,
    .event_count = CACHE_EVENT_COUNT,
    .actions = flitsim_cache_actions,
    .rows = rows,
    .row_count = COUNT_OF(rows),
};

/* The table of a line of a Type 2 device's own memory.
 *
 * The host view alone keeps the line coherent. The bias only says whether the device may act on
 * it, or always asks the host; so a page can flip at any moment, whatever the host is doing. */
#include "cxl/coherence/cache_protocol.h"

#include "cxl/wire/message.h"

/* clang-format off */
static const struct state_info states[DCOH_STATE_COUNT] = {
    [LINE_I]    = { "I",         "absent from the device's cache",              'I', false },
    [LINE_S]    = { "S",         "shared",                                      'S', true },
    [LINE_E]    = { "E",         "exclusive and clean",                         'E', true },
    [LINE_M]    = { "M",         "exclusive and dirty",                         'M', true },
    [IS_F]      = { "IS_F",      "sent RdShared",                               'I', false },
    [IA_F]      = { "IA_F",      "sent RdAny",                                  'I', false },
    [IE_F]      = { "IE_F",      "sent RdOwn for a load",                       'I', false },
    [IM_F]      = { "IM_F",      "sent RdOwn or RdOwnNoData for a store",       'I', false },
    [CURRENT_F] = { "CURRENT_F", "sent RdCurr",                                 'I', false },
    [WRITE_F]   = { "WRITE_F",   "sent WOWrInv or WOWrInvF",                    'I', false },
    [FLUSH_F]   = { "FLUSH_F",   "sent CLFlush",                                'I', false },
    [RECLAIM_F] = { "RECLAIM_F", "sent RdOwnNoData, for a flip to device bias", 'I', false },
};

static const struct fact_info facts[] = {
    { "free-to-read",    "the page is in device bias, and the host view is I or S" },
    { "free-to-write",   "the page is in device bias, and the host view is I" },
    { "view-is-shared",  "the host view is S" },
    { "host-keeps-copy", "the message's MetaValue is not I" },
};

static const struct mem_service services[] = {
#define SERVICE(event) [(event) - FIRST_MEM_REQUEST]
    /*                                  reads  writes reply  host view afterwards */
    SERVICE(MEM_READ_OWN)         = { true,  false, CMP_E, META_ANY },
    SERVICE(MEM_READ_SHARED)      = { true,  false, CMP_S, META_SHARED },
    SERVICE(MEM_READ_ANY)         = { true,  false, CMP_E, META_ANY },
    SERVICE(MEM_READ_CURRENT)     = { true,  false, CMP,   VIEW_UNCHANGED },
    SERVICE(MEM_READ_INVALIDATE)  = { true,  false, CMP,   VIEW_UNCHANGED },
    SERVICE(MEM_READ_UNSNOOPED)   = { true,  false, CMP,   VIEW_UNCHANGED },
    SERVICE(MEM_INV_OWN)          = { false, false, CMP_E, META_ANY },
    SERVICE(MEM_INV_SHARED)       = { false, false, CMP_S, META_SHARED },
    SERVICE(MEM_INV_FLUSH)        = { false, false, CMP,   META_INVALID },
    SERVICE(MEM_INV_KEEP)         = { false, false, CMP,   VIEW_UNCHANGED },
    SERVICE(MEM_WRITE)            = { false, true,  CMP,   VIEW_AS_SENT },
    SERVICE(MEM_WRITE_INVALIDATE) = { false, true,  CMP,   META_INVALID },
#undef SERVICE
};

#define HELD SET(LINE_S, LINE_E, LINE_M)
#define CLEAN SET(LINE_S, LINE_E)
#define UNOWNED SET(LINE_I, LINE_S)
#define ABSENT SET(LINE_I, IS_F, IA_F, IE_F, IM_F, CURRENT_F, WRITE_F, FLUSH_F, RECLAIM_F)
#define STORES SET(STORE, STORE_LINE)
#define WHOLE_WRITES SET(WRITE_ITOM, WRITE_MEMORY, WRITE_WEAK_LINE)
#define PARTIAL_WRITES SET(WRITE_ORDERED, WRITE_WEAK)
#define INVALIDATING SET(MEM_READ_OWN, MEM_READ_INVALIDATE, MEM_INV_OWN, MEM_INV_FLUSH, \
                         MEM_INV_KEEP, MEM_WRITE_INVALIDATE)
#define SHARING SET(MEM_READ_SHARED, MEM_INV_SHARED)
#define PEEKING SET(MEM_READ_CURRENT, MEM_READ_UNSNOOPED)
#define DONE { PERFORM }, { COMPLETE }
#define FROM_MEMORY { READ_MEMORY }, DONE

static const struct row rows[] = {
    /* Hits, and evictions, which never leave the device. */
    { HELD,                SET(LOAD_SHARED, LOAD_ANY, LOAD_CURRENT), SAME, { DONE } },
    { SET(LINE_E, LINE_M), SET(LOAD_OWN),     SAME,      { DONE } },
    { SET(LINE_E, LINE_M), STORES,            LINE_M,    { DONE } },
    { SET(LINE_E, LINE_M), SET(RECLAIM),      SAME,      { { COMPLETE } } },
    { SET(LINE_I) | CLEAN, SET(EVICT),        LINE_I,    { { COMPLETE } } },
    { SET(LINE_M),         SET(EVICT),        LINE_I,    { { WRITE_BACK }, { COMPLETE } } },

    /* Misses that need no word with the host. */
    { SET(LINE_I), SET(LOAD_SHARED),  LINE_S, { FROM_MEMORY }, .when = FREE_TO_READ },
    { SET(LINE_I), SET(LOAD_CURRENT), LINE_I, { FROM_MEMORY }, .when = FREE_TO_READ },
    { SET(LINE_I), SET(LOAD_ANY),     LINE_S, { FROM_MEMORY }, .when = FREE_TO_READ,
      .unless = FREE_TO_WRITE },
    { SET(LINE_I), SET(LOAD_ANY),     LINE_E, { FROM_MEMORY }, .when = FREE_TO_READ | FREE_TO_WRITE },
    { UNOWNED,     SET(LOAD_OWN),     LINE_E, { FROM_MEMORY }, .when = FREE_TO_WRITE },
    { SET(LINE_I), SET(STORE),        LINE_M, { FROM_MEMORY }, .when = FREE_TO_WRITE },
    { SET(LINE_I), SET(STORE_LINE),   LINE_M, { DONE },        .when = FREE_TO_WRITE },
    { SET(LINE_S), STORES,            LINE_M, { DONE },        .when = FREE_TO_WRITE },
    { SET(LINE_I), WHOLE_WRITES | PARTIAL_WRITES, SAME, { { STORE_TO_MEMORY }, { COMPLETE } },
      .when = FREE_TO_WRITE },
    { SET(LINE_I), SET(FLUSH),        SAME,   { { COMPLETE } }, .when = FREE_TO_WRITE },

    /* The others ask on CXL.cache, giving up a shared copy. The host answers with a forward. */
    { SET(LINE_I), SET(LOAD_SHARED),  IS_F,      { { REQUEST, RD_SHARED } },      .unless = FREE_TO_READ },
    { SET(LINE_I), SET(LOAD_CURRENT), CURRENT_F, { { REQUEST, RD_CURR } },        .unless = FREE_TO_READ },
    { SET(LINE_I), SET(LOAD_ANY),     IA_F,      { { REQUEST, RD_ANY } },         .unless = FREE_TO_READ },
    { UNOWNED,     SET(LOAD_OWN),     IE_F,      { { REQUEST, RD_OWN } },         .unless = FREE_TO_WRITE },
    { UNOWNED,     SET(STORE),        IM_F,      { { REQUEST, RD_OWN } },         .unless = FREE_TO_WRITE },
    { UNOWNED,     SET(STORE_LINE),   IM_F,      { { REQUEST, RD_OWN_NO_DATA } }, .unless = FREE_TO_WRITE },
    { SET(LINE_I), PARTIAL_WRITES,    WRITE_F,   { { REQUEST, WO_WR_INV } },      .unless = FREE_TO_WRITE },
    { SET(LINE_I), WHOLE_WRITES,      WRITE_F,   { { REQUEST, WO_WR_INV_F } },    .unless = FREE_TO_WRITE },
    { SET(LINE_I), SET(FLUSH),        FLUSH_F,   { { REQUEST, CL_FLUSH } },       .unless = FREE_TO_WRITE },
    { UNOWNED,     SET(RECLAIM),      RECLAIM_F, { { REQUEST, RD_OWN_NO_DATA } } },

    /* A forward has no data. It says that the device's memory is up to date. */
    { SET(IS_F),      SET(MEM_READ_FORWARD),  LINE_S, { { TAKE_VIEW }, FROM_MEMORY } },
    { SET(IA_F),      SET(MEM_READ_FORWARD),  LINE_S, { { TAKE_VIEW }, FROM_MEMORY },
      .when = HOST_KEEPS_COPY },
    { SET(IA_F, IE_F), SET(MEM_READ_FORWARD), LINE_E, { { TAKE_VIEW }, FROM_MEMORY },
      .unless = HOST_KEEPS_COPY },
    { SET(IM_F),      SET(MEM_READ_FORWARD),  LINE_M, { { TAKE_VIEW }, FROM_MEMORY },
      .unless = HOST_KEEPS_COPY },
    { SET(CURRENT_F), SET(MEM_READ_FORWARD),  LINE_I, { { TAKE_VIEW }, FROM_MEMORY } },
    { SET(RECLAIM_F), SET(MEM_READ_FORWARD),  LINE_I, { { TAKE_VIEW }, { COMPLETE } },
      .unless = HOST_KEEPS_COPY },
    { SET(FLUSH_F),   SET(MEM_READ_FORWARD),  LINE_I, { { VIEW_AS_SHARED }, { COMPLETE } } },
    { SET(WRITE_F),   SET(MEM_WRITE_FORWARD), LINE_I,
      { { TAKE_VIEW }, { STORE_TO_MEMORY }, { COMPLETE } }, .unless = HOST_KEEPS_COPY },

    /* The host's requests are served at once in every state, and in either bias. */
    { ABSENT,      INVALIDATING | SHARING | PEEKING | SET(MEM_WRITE), SAME, { { SERVE } } },
    { CLEAN,       INVALIDATING,      LINE_I, { { SERVE } } },
    { SET(LINE_M), INVALIDATING,      LINE_I, { { WRITE_BACK }, { SERVE } } },
    { CLEAN,       SHARING,           LINE_S, { { SERVE } } },
    { SET(LINE_M), SHARING,           LINE_S, { { WRITE_BACK }, { SERVE } } },
    { CLEAN,       PEEKING,           SAME,   { { SERVE } } },
    { SET(LINE_M), PEEKING,           SAME,   { { WRITE_BACK }, { SERVE } } },
    { ABSENT,      SET(MEM_READ_ANY), SAME,   { { SERVE } }, .unless = VIEW_IS_SHARED },
    { ABSENT,      SET(MEM_READ_ANY), SAME,   { { SERVE_AS, MEM_READ_SHARED } }, .when = VIEW_IS_SHARED },
    { CLEAN,       SET(MEM_READ_ANY), LINE_S, { { SERVE_AS, MEM_READ_SHARED } } },
    { SET(LINE_M), SET(MEM_READ_ANY), LINE_S, { { WRITE_BACK }, { SERVE_AS, MEM_READ_SHARED } } },
};
/* clang-format on */

const struct protocol flitsim_dcoh_protocol = {
    .name = "dcoh",
    .states = states,
    .state_count = COUNT_OF(states),
    .events = flitsim_cache_events,
    .event_count = CACHE_EVENT_COUNT,
    .actions = flitsim_cache_actions,
    .facts = facts,
    .fact_count = COUNT_OF(facts),
    .rows = rows,
    .row_count = COUNT_OF(rows),
};

unsigned flitsim_dcoh_facts(bool device_bias, unsigned view, unsigned message_meta)
{
    return (device_bias && view != META_ANY ? FREE_TO_READ : 0U) |
           (device_bias && view == META_INVALID ? FREE_TO_WRITE : 0U) |
           (view == META_SHARED ? VIEW_IS_SHARED : 0U) |
           (message_meta != META_INVALID ? HOST_KEEPS_COPY : 0U);
}

const struct mem_service *flitsim_mem_service(unsigned event)
{
    assert(event - FIRST_MEM_REQUEST < COUNT_OF(services));
    return &services[event - FIRST_MEM_REQUEST];
}

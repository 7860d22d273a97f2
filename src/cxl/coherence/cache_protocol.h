/* The controllers of a cached line: that of CXL.cache (CXL 2.0 section 3.2), which host cores use
 * too, and the coherence engine (DCOH) of a Type 2 device, for lines of its own memory (section 3.3
 * and appendix B). Their only state is the one here; the DCOH also reads the line's metadata.
 *
 * A line takes one operation at a time, and only in I, S, E or M. An operation that has no row in
 * S, E or M needs the line gone first, so the agent evicts it and tries again. */
#ifndef FLITSIM_CXL_COHERENCE_CACHE_PROTOCOL_H
#define FLITSIM_CXL_COHERENCE_CACHE_PROTOCOL_H

#include "cxl/coherence/events.h"
#include "cxl/coherence/table.h"

/* XY_Z goes from X to Y, and waits for Z: G is GO, D data, P a pull, C ExtCmp and F a forward. */
enum cache_state {
    LINE_I,
    LINE_S,
    LINE_E,
    LINE_M,
    IS_GD,
    IS_G,
    IS_D,
    IA_GD,
    IA_G,
    IE_GD,
    IE_G,
    IE_D,
    IM_GD,
    IM_G,
    IM_D,
    IMI_D,
    II_D,
    ERROR_D,
    SM_G,
    LOST_G,
    WHOLE_G,
    WRITE_P,
    ORDERED_P,
    WEAK_P,
    WEAK_C,
    ERROR_C,
    MI_P,
    EI_P,
    SI_P,
    II_P,
    SI_G,
    II_G,
    CACHE_STATE_COUNT,
};

/* The first four are those of the cache. */
enum dcoh_state {
    IS_F = LINE_M + 1,
    IA_F,
    IE_F,
    IM_F,
    CURRENT_F,
    WRITE_F,
    FLUSH_F,
    RECLAIM_F,
    DCOH_STATE_COUNT,
};

static inline bool flitsim_is_stable(unsigned state)
{
    return state <= LINE_M;
}

enum cache_action {
    REQUEST = 1,
    ANSWER,
    SEND_LINE,
    SEND_STORE,
    SEND_REFUSED_STORE,
    FILL,
    PERFORM,
    COMPLETE,
    FAIL,

    /* Only in the DCOH. */
    READ_MEMORY,
    WRITE_BACK,
    STORE_TO_MEMORY,
    SERVE,
    SERVE_AS,
    TAKE_VIEW,
    VIEW_AS_SHARED,
    CACHE_ACTION_COUNT,
};

/* The facts of the DCOH. The host view is the line's metadata: an enum meta_value. */
enum dcoh_fact {
    FREE_TO_READ = 1,
    FREE_TO_WRITE = 2,
    VIEW_IS_SHARED = 4,
    HOST_KEEPS_COPY = 8,
};

/* `message_meta` is the MetaValue of the M2S request that is the event, or else Invalid. */
unsigned flitsim_dcoh_facts(bool device_bias, unsigned view, unsigned message_meta);

extern const struct action_info flitsim_cache_actions[CACHE_ACTION_COUNT];
extern const struct protocol flitsim_cache_protocol;
extern const struct protocol flitsim_dcoh_protocol;

/* What an M2S request asks of a memory (CXL 2.0 appendix B). A memory without a cache serves
 * MEM_READ_ANY as MEM_READ_OWN, and keeps no view. */
struct mem_service {
    bool reads;
    bool writes;
    uint8_t reply; /* CMP, CMP_S or CMP_E */
    uint8_t view;  /* afterwards: an enum meta_value, or one of these two */
};

#define VIEW_UNCHANGED 4U
#define VIEW_AS_SENT 5U

/* For any M2S request but the two forwards. */
const struct mem_service *flitsim_mem_service(unsigned event);

#endif

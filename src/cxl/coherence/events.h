/* What the controllers of a line say to each other. A message is the event that it causes in its
 * receiver; cxl/coherence/encoding.h gives each its bits. */
#ifndef FLITSIM_CXL_COHERENCE_EVENTS_H
#define FLITSIM_CXL_COHERENCE_EVENTS_H

#include "sim/operation.h"

/* Events of a cache, and of the coherence engine of a Type 2 device. */
enum cache_event {
    /* What its agent wants. An atomic is a STORE. */
    LOAD_SHARED,
    LOAD_OWN, /* also a prefetch of ownership */
    LOAD_ANY,
    LOAD_CURRENT,
    STORE,
    STORE_LINE, /* needs none of the old data */
    WRITE_ITOM, /* the five writes keep no copy */
    WRITE_MEMORY,
    WRITE_ORDERED,
    WRITE_WEAK,
    WRITE_WEAK_LINE,
    EVICT,
    FLUSH,
    ALL_FLUSHED,
    RECLAIM, /* one line's part of a flip to device bias */

    /* H2D Req. */
    SNP_DATA,
    SNP_INV,
    SNP_CUR,

    /* H2D Rsp. A snoop pushes those up to GO_ERR_WRITE_PULL. */
    GO_I,
    GO_S,
    GO_E,
    GO_M,
    GO_ERR,
    GO_WRITE_PULL,
    GO_WRITE_PULL_DROP,
    FAST_GO_WRITE_PULL,
    GO_ERR_WRITE_PULL,
    WRITE_PULL,
    EXT_CMP,

    /* H2D Data. */
    DATA,
    DATA_ERR,

    /* M2S requests: the legal combinations of opcode, metadata and snoop. */
    MEM_READ_OWN,
    MEM_READ_SHARED,
    MEM_READ_ANY,
    MEM_READ_CURRENT,
    MEM_READ_INVALIDATE,
    MEM_READ_UNSNOOPED,
    MEM_INV_OWN,
    MEM_INV_SHARED,
    MEM_INV_FLUSH,
    MEM_INV_KEEP,
    MEM_WRITE,
    MEM_WRITE_INVALIDATE,
    MEM_READ_FORWARD,
    MEM_WRITE_FORWARD,

    CACHE_EVENT_COUNT,
};

#define AGENT_EVENT_COUNT (RECLAIM + 1)
#define FIRST_MEM_REQUEST MEM_READ_OWN

/* Events of the Home agent. */
enum home_event {
    /* D2H Req. */
    RD_CURR,
    RD_OWN,
    RD_SHARED,
    RD_ANY,
    RD_OWN_NO_DATA,
    ITOM_WR,
    WR_CUR, /* MemWr, by its later name, which keeps it apart from that of CXL.mem */
    CL_FLUSH,
    CLEAN_EVICT,
    DIRTY_EVICT,
    CLEAN_EVICT_NO_DATA,
    WO_WR_INV,
    WO_WR_INV_F,
    WR_INV,
    CACHE_FLUSHED,

    /* D2H Rsp. */
    RSP_I_HIT_I,
    RSP_V_HIT_V,
    RSP_I_HIT_SE,
    RSP_S_HIT_SE,
    RSP_S_FWD_M,
    RSP_I_FWD_M,
    RSP_V_FWD_V,

    /* D2H Data. */
    LINE_DATA,
    BOGUS_DATA,

    /* The memory's whole answer: an NDR, with the DRS of a read. */
    CMP,
    CMP_S,
    CMP_E,
    MEMORY_ERROR,

    /* Its own. */
    SNOOPS_OVER,     /* whenever flitsim_home_snoops_over() holds */
    BACK_INVALIDATE, /* the snoop filter needs the line's entry */
    FORGET,          /* there is no snoop filter, so any cache may hold the line */

    HOME_EVENT_COUNT,
};

#define REQUEST_COUNT (CACHE_FLUSHED + 1)

extern const char *const flitsim_cache_events[CACHE_EVENT_COUNT];
extern const char *const flitsim_home_events[HOME_EVENT_COUNT];

/* A snoop may not pass such a message to the same line. */
static inline bool flitsim_is_go(unsigned event)
{
    return event >= GO_I && event <= GO_ERR_WRITE_PULL;
}

/* An M2S Req may not pass such a message to the same line. An RwD may. */
static inline bool flitsim_is_forward(unsigned event)
{
    return event == MEM_READ_FORWARD || event == MEM_WRITE_FORWARD;
}

/* The event for an operation on a line: any but the two that set a page's bias. */
enum cache_event flitsim_event_of(enum operation operation, bool whole_line);

#endif

/* In a fabric with many busy links, what an arrival needs has left the processor's caches since it
 * was last used. Such links take turns in the same order for each flit time, so each one's arrival
 * prefetches for the link that came a few turns after it the last time. No result depends on it. */
#ifndef FLITSIM_CXL_LINK_LOOKAHEAD_H
#define FLITSIM_CXL_LINK_LOOKAHEAD_H

#include "cxl/link/port.h"

#define LOOKAHEAD_TURNS 8U
#define LOOKAHEAD_MESSAGES 8U /* from one step of a message's prefetching to the next */

struct lookahead {
    struct link *arrived[LOOKAHEAD_TURNS];
    unsigned arrivals;

    /* Their parcels may have been freed since, and be in other use. */
    struct awaited {
        const struct port_user *user; /* or NULL */
        const struct parcel *parcel;
    } awaited[2 * LOOKAHEAD_MESSAGES];
    unsigned messages;
};

/* A beat is about to arrive on this link, which carries only CXL.mem. */
void flitsim_look_ahead(struct link *link);

#endif

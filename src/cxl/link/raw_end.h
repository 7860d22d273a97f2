/* Takes the place of the link layer of CXL.cache and CXL.mem at a device's end of a link. Its owner
 * gets and gives whole flits, and so does the packing, the credits and the retry. Training, the
 * ARB/MUX and CXL.io stay with the port.
 *
 * The port's user still receives each message, once, as the flit that ends it first leaves the
 * peer. It releases none. */
#ifndef FLITSIM_CXL_LINK_RAW_END_H
#define FLITSIM_CXL_LINK_RAW_END_H

#include "cxl/link/link.h"

#define RAW_FLITS_OUT 16U
#define RAW_FLITS_IN 4096U

struct flit_ring {
    uint8_t (*flits)[FLIT_BYTES];
    uint32_t capacity;
    uint32_t first;
    uint32_t count;
};

struct raw_owner {
    void *part;
    void (*stirred)(void *part);   /* a flit has arrived at either end, or has left this one */
    void (*retrained)(void *part); /* the link is back from Recovery, which has lost flits */
};

struct raw_end {
    struct port *port;
    struct raw_owner owner;
    struct wire_filter filter;
    struct flit_ring outgoing;
    struct flit_ring incoming;
    const uint8_t *arriving; /* the flit that the peer is taking */
    bool is_started;
    bool is_recovering;
    uint64_t barren_flits;                /* that it has sent since the last message either way */
    uint32_t most_credits[CHANNEL_COUNT]; /* that the peer has had at once */
};

/* Before time moves, on a link without IDE. NULL when memory has run out. */
struct raw_end *flitsim_raw_end_new(struct port *port, struct raw_owner owner);

/* Until this, neither end sends anything on CXL.cache or CXL.mem. */
void flitsim_raw_end_start(struct raw_end *end);

static inline bool flitsim_raw_end_has_room(const struct raw_end *end)
{
    return end->outgoing.count < end->outgoing.capacity;
}

/* It has room. */
void flitsim_raw_end_give(struct raw_end *end, const uint8_t flit[FLIT_BYTES]);

/* False if none has arrived. */
bool flitsim_raw_end_take(struct raw_end *end, uint8_t flit[FLIT_BYTES]);

/* Its local retry machine has entered RETRY_PHY_REINIT, or RETRY_ABORT. */
void flitsim_raw_end_give_up(struct raw_end *end, bool aborts);

/* What the peer's link layer waits for, to follow "has not"; or NULL. For credits, *channel says
 * which, and is otherwise CHANNEL_COUNT. */
const char *flitsim_raw_end_owes(const struct raw_end *end, enum channel *channel);

/* Whether the peer has left it without credits on some channel. */
bool flitsim_raw_end_is_starved(const struct raw_end *end);

#endif

/* One port's link credits (CXL 2.0 section 4.2.2). A credit is room for one message, with its
 * data, in the receiver's queue for that channel. */
#ifndef FLITSIM_CXL_LINK_CREDITS_H
#define FLITSIM_CXL_LINK_CREDITS_H

#include "cxl/link/shape.h"

struct credits {
    /* For the channels that the port sends. */
    uint32_t usable[CHANNEL_COUNT];

    /* For those that it receives. The buffers that are in neither count hold messages. */
    uint32_t owed[CHANNEL_COUNT];    /* free, which the peer does not know yet */
    uint32_t granted[CHANNEL_COUNT]; /* free, and given to the peer */
};

bool flitsim_credits_are_owed(const struct credits *credits, struct shape inbound);

/* Returns credit fields for a flit header, which pay back as much as they can. Of two protocols,
 * the one that is owed more gets the field. */
uint64_t flitsim_credits_repay(struct credits *credits, struct shape inbound);

/* Takes the credits in a flit header. Those for a channel that is not in use are ignored. */
void flitsim_credits_collect(struct credits *credits, struct shape outbound, uint64_t header);

#endif

/* How a host holds back its requests to one device, by the DevLoad of the responses (CXL 2.0
 * section 3.3.2.2). It limits how many are in flight. A period is one round trip: it ends when as
 * many responses have come as requests were open at its start. */
#ifndef FLITSIM_CXL_HOST_THROTTLE_H
#define FLITSIM_CXL_HOST_THROTTLE_H

#include "base/fifo.h"
#include "cxl/wire/message.h"

struct throttle {
    uint64_t most; /* the limit without any load */
    uint64_t limit;
    uint64_t open;
    struct fifo waiting;

    uint64_t responses_left; /* of the period */
    enum dev_load worst;     /* in it */
    bool has_tightened;      /* at its start */
};

static inline struct throttle flitsim_throttle(uint64_t most)
{
    return (struct throttle){ .most = most, .limit = most };
}

static inline bool flitsim_throttle_has_room(const struct throttle *throttle)
{
    return throttle->open < throttle->limit;
}

/* One of the open requests is over. */
void flitsim_throttle_note(struct throttle *throttle, enum dev_load load);

#endif

/* What the link, its transmitters and its receivers need of each other. */
#ifndef FLITSIM_CXL_LINK_INTERNAL_H
#define FLITSIM_CXL_LINK_INTERNAL_H

#include "cxl/link/link.h"

/* The specification's defaults for forcing an LLCRD flit. */
#define LLCRD_ACK_THRESHOLD 16U
#define LLCRD_TIMER_FLITS 32U

typedef void timer_fn(struct timer *timer);

/* The functions for the two timers of a link with this shape. */
timer_fn *flitsim_transmit_for(struct shape shape);
timer_fn *flitsim_receive_for(struct shape shape);

/* Defines `chooser`, which gives a timer function that calls `body(link, its shape)`. The timer is
 * the link's `member`. There is a copy of `body` for each common shape, and one for the rest. */
#define SPECIALIZED_TIMERS(chooser, body, member)                                                 \
    ALL_INLINED static void on_mem(struct timer *timer)                                           \
    {                                                                                             \
        body(CONTAINER_OF(timer, struct link, member), (struct shape){ DOWN, CXL_MEM, false });   \
    }                                                                                             \
    ALL_INLINED static void on_mem_bytes(struct timer *timer)                                     \
    {                                                                                             \
        body(CONTAINER_OF(timer, struct link, member), (struct shape){ DOWN, CXL_MEM, true });    \
    }                                                                                             \
    ALL_INLINED static void on_cache(struct timer *timer)                                         \
    {                                                                                             \
        body(CONTAINER_OF(timer, struct link, member), (struct shape){ DOWN, CXL_CACHE, false }); \
    }                                                                                             \
    ALL_INLINED static void on_any(struct timer *timer)                                           \
    {                                                                                             \
        struct link *link = CONTAINER_OF(timer, struct link, member);                             \
        body(link, (struct shape){ DOWN, link->shape.channels, link->shape.bytes });              \
    }                                                                                             \
    timer_fn *chooser(struct shape shape)                                                         \
    {                                                                                             \
        if (shape.channels == CXL_CACHE && !shape.bytes)                                          \
            return on_cache;                                                                      \
        if (shape.channels != CXL_MEM)                                                            \
            return on_any;                                                                        \
        return shape.bytes ? on_mem_bytes : on_mem;                                               \
    }

/* Sets the transmitters for the first flit time in which either has something to send. */
void flitsim_link_wake(struct link *link, struct shape down);

/* Stops them for good. The caller has reported why. */
void flitsim_link_fail(struct link *link);

#endif

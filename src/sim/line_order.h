/* Keeps the accesses to each line in order across a fabric that does not: reads of a line may be
 * in flight together, and a write only alone. */
#ifndef FLITSIM_SIM_LINE_ORDER_H
#define FLITSIM_SIM_LINE_ORDER_H

#include "base/pool.h"
#include "sim/access.h"
#include "sim/sim.h"

#define LINE_ORDER_BUCKET_BITS 12

/* A line that has accesses in flight. */
struct line_claim {
    struct line_claim *next;  /* in its bucket */
    struct line_claim **link; /* that points to it */
    uint64_t address;
    uint32_t in_flight;
    bool writing;
    struct fifo waiting;
};

struct line_order {
    struct sim *sim;
    struct pool claims;
    struct line_claim *buckets[1U << LINE_ORDER_BUCKET_BITS];
};

/* `order` is zeroed. */
static inline void flitsim_line_order_init(struct line_order *order, struct sim *sim)
{
    order->sim = sim;
    order->claims = POOL_OF(struct line_claim, &sim->arena);
}

static inline struct line_claim **flitsim_line_order_find(struct line_order *order,
                                                          uint64_t address)
{
    uint64_t bucket = address * GOLDEN_RATIO_64 >> (64 - LINE_ORDER_BUCKET_BITS);
    struct line_claim **link = &order->buckets[bucket];

    while (*link != NULL && (*link)->address != address)
        link = &(*link)->next;
    return link;
}

/* Whether the access may go now. If not, flitsim_line_order_leave() hands it back in its turn. */
static inline bool flitsim_line_order_enter(struct line_order *order, struct access *access)
{
    struct line_claim **link = flitsim_line_order_find(order, access->address);
    struct line_claim *claim = *link;

    if (LIKELY(claim == NULL)) {
        claim = flitsim_pool_take(&order->claims);
        if (claim == NULL) {
            flitsim_halt_memory(order->sim);
            return false;
        }
        *claim = (struct line_claim){ .link = link,
                                      .address = access->address,
                                      .writing = access->write };
        *link = claim;
    } else if (access->write || claim->writing || !flitsim_fifo_empty(&claim->waiting)) {
        flitsim_fifo_push(&claim->waiting, &access->node);
        return false;
    }
    claim->in_flight++;
    access->claim = claim;
    return true;
}

/* Lets the first waiting access go. */
static inline void flitsim_line_order_admit(struct line_claim *claim, struct fifo *freed)
{
    struct access *next = FIFO_POP(&claim->waiting, struct access);

    next->claim = claim;
    claim->writing = next->write;
    claim->in_flight++;
    flitsim_fifo_push(freed, &next->node);
}

/* From now on, what is in flight counts as reading. Returns the accesses that may go now. */
static inline struct fifo flitsim_line_order_share(struct line_claim *claim)
{
    struct fifo freed = { 0 };

    claim->writing = false;
    while (!flitsim_fifo_empty(&claim->waiting) &&
           !FIFO_HEAD(&claim->waiting, struct access)->write)
        flitsim_line_order_admit(claim, &freed);
    return freed;
}

/* An access with this claim is over. Returns those that may go now. */
static inline struct fifo flitsim_line_order_leave(struct line_order *order,
                                                   struct line_claim *claim)
{
    struct fifo freed = { 0 };

    if (--claim->in_flight > 0)
        return freed;
    if (LIKELY(flitsim_fifo_empty(&claim->waiting))) {
        *claim->link = claim->next;
        if (claim->next != NULL)
            claim->next->link = claim->link;
        flitsim_pool_give(&order->claims, claim);
        return freed;
    }
    if (!FIFO_HEAD(&claim->waiting, struct access)->write)
        return flitsim_line_order_share(claim);
    flitsim_line_order_admit(claim, &freed);
    return freed;
}

#endif

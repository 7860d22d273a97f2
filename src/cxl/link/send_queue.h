/* The parcels of one channel, from when a part sends them until the peer has them.
 *
 * A parcel may be queued ahead of the time when it is ready. That turns a stage of fixed delay
 * before the link into no event at all. It also stays in the queue while its flit travels, so
 * packing only moves an index. The queue grows to what its sender has in flight. */
#ifndef FLITSIM_CXL_LINK_SEND_QUEUE_H
#define FLITSIM_CXL_LINK_SEND_QUEUE_H

#include "base/arena.h"
#include "cxl/link/parcel.h"

/* The most messages of one channel in a flit. */
#define QUEUE_LOOKAHEAD 4U

struct queued_parcel {
    uint64_t ready_ps; /* NEVER in the QUEUE_LOOKAHEAD entries after the last */
    uint64_t packed_ps;
    struct parcel *parcel;
};

/* A ring. The indices run freely, and wrap together. */
struct send_queue {
    struct queued_parcel *entries;
    uint32_t mask;
    uint32_t delivered;
    uint32_t packed;
    uint32_t added;
    uint64_t last_ready_ps;
};

/* Also makes the first ring of a zeroed queue. False when memory has run out. */
RARELY_RUN bool flitsim_queue_grow(struct send_queue *queue, struct arena *arena);

static inline struct queued_parcel *flitsim_queue_at(const struct send_queue *queue, uint32_t index)
{
    return &queue->entries[index & queue->mask];
}

static inline uint32_t flitsim_queue_unpacked(const struct send_queue *queue)
{
    return queue->added - queue->packed;
}

/* The parcel is ready no sooner than `ready_ps`, nor before earlier ones. False when memory has
 * run out. */
static inline bool flitsim_queue_add(struct send_queue *queue, struct arena *arena,
                                     struct parcel *parcel, uint64_t ready_ps)
{
    if (UNLIKELY(queue->added - queue->delivered + QUEUE_LOOKAHEAD > queue->mask) &&
        !flitsim_queue_grow(queue, arena))
        return false;

    struct queued_parcel *entry = flitsim_queue_at(queue, queue->added);
    entry->ready_ps = queue->last_ready_ps = max_u64(queue->last_ready_ps, ready_ps);
    entry->parcel = parcel;
    flitsim_queue_at(queue, queue->added + QUEUE_LOOKAHEAD)->ready_ps = NEVER;
    queue->added++;
    return true;
}

#endif

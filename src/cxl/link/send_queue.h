/* The parcels of one channel, from when a part sends them until the peer has them.
 *
 * A parcel may be queued ahead of the time when it is ready. That turns a stage of fixed delay
 * before the link into no event at all. It also stays in the queue while its flit travels, so
 * packing only moves a pointer. The queue grows to what its sender has in flight. */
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
    struct journey *journey; /* the parcel's, so that both can be prefetched at once */
};

/* No ring, so that the next few entries are always side by side. They creep towards the end of
 * their array, and are then moved back to its start. */
struct send_queue {
    struct queued_parcel *delivered;
    struct queued_parcel *packed;
    struct queued_parcel *added;
    struct queued_parcel *limit; /* of `added` */
    uint64_t last_ready_ps;

    struct queued_parcel *entries;
    size_t capacity;  /* less the look-ahead */
    uint32_t dropped; /* the parcels that came before the first of `entries`; it wraps */
};

/* These two return false when memory has run out. */
bool flitsim_queue_init(struct send_queue *queue, struct arena *arena);
bool flitsim_queue_make_room(struct send_queue *queue, struct arena *arena);

/* Forgets its parcels. It has no room until it is opened. */
void flitsim_queue_close(struct send_queue *queue);

static inline void flitsim_queue_open(struct send_queue *queue)
{
    queue->limit = queue->entries + queue->capacity;
}

static inline bool flitsim_queue_has_room(const struct send_queue *queue)
{
    return queue->added != queue->limit;
}

static inline uint32_t flitsim_queue_unpacked(const struct send_queue *queue)
{
    return (uint32_t)(queue->added - queue->packed);
}

/* How many parcels were ever added before this entry. It wraps. */
static inline uint32_t flitsim_queue_number(const struct send_queue *queue,
                                            const struct queued_parcel *entry)
{
    return queue->dropped + (uint32_t)(entry - queue->entries);
}

/* The queue has room. The parcel is ready no sooner than `ready_ps`, nor before earlier ones. */
static inline void flitsim_queue_add(struct send_queue *queue, struct parcel *parcel,
                                     uint64_t ready_ps)
{
    struct queued_parcel *entry = queue->added++;

    entry->ready_ps = queue->last_ready_ps = max_u64(queue->last_ready_ps, ready_ps);
    entry->parcel = parcel;
    entry->journey = parcel->journey;
    entry[QUEUE_LOOKAHEAD].ready_ps = NEVER;
}

#endif

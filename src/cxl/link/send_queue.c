#include "cxl/link/send_queue.h"

#define FIRST_CAPACITY 32U

static bool allocate(struct send_queue *queue, struct arena *arena, size_t capacity)
{
    struct queued_parcel *entries =
        ARENA_ARRAY(arena, struct queued_parcel, capacity + QUEUE_LOOKAHEAD);

    if (entries == NULL)
        return false;
    queue->entries = entries;
    queue->capacity = capacity;
    queue->limit = entries + capacity;
    return true;
}

void flitsim_queue_close(struct send_queue *queue)
{
    queue->delivered = queue->packed = queue->added = queue->limit = queue->entries;
    queue->last_ready_ps = 0;
    for (size_t i = 0; i < QUEUE_LOOKAHEAD; i++)
        queue->added[i].ready_ps = NEVER;
}

bool flitsim_queue_init(struct send_queue *queue, struct arena *arena)
{
    *queue = (struct send_queue){ 0 };
    if (!allocate(queue, arena, FIRST_CAPACITY))
        return false;
    flitsim_queue_close(queue);
    flitsim_queue_open(queue);
    return true;
}

/* It leaves at least half of the array free, so it moves no more entries than will be added. */
bool flitsim_queue_make_room(struct send_queue *queue, struct arena *arena)
{
    const struct queued_parcel *first = queue->delivered;
    uint32_t dropped = flitsim_queue_number(queue, first);
    size_t kept = (size_t)(queue->added - first);

    if (2 * kept > queue->capacity && !allocate(queue, arena, 2 * queue->capacity))
        return false;
    memmove(queue->entries, first, (kept + QUEUE_LOOKAHEAD) * sizeof(*first));
    queue->dropped = dropped;
    queue->delivered = queue->entries;
    queue->packed = queue->entries + (queue->packed - first);
    queue->added = queue->entries + kept;
    return true;
}

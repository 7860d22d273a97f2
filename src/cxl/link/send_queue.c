#include "cxl/link/send_queue.h"

#define FIRST_ENTRIES (2 * QUEUE_LOOKAHEAD)

bool flitsim_queue_grow(struct send_queue *queue, struct arena *arena)
{
    uint32_t count = queue->entries == NULL ? FIRST_ENTRIES : 2 * (queue->mask + 1);
    struct send_queue grown = *queue;

    grown.entries = ARENA_ARRAY(arena, struct queued_parcel, count);
    grown.mask = count - 1;
    if (grown.entries == NULL)
        return false;
    for (uint32_t index = queue->delivered; index != queue->added; index++)
        *flitsim_queue_at(&grown, index) = *flitsim_queue_at(queue, index);
    for (uint32_t i = 0; i < QUEUE_LOOKAHEAD; i++)
        flitsim_queue_at(&grown, queue->added + i)->ready_ps = NEVER;
    *queue = grown;
    return true;
}

/* Recycles objects of one size. It grows from an arena to the most that were ever in use, and
 * hands out the one freed last, which the processor's cache still holds. */
#ifndef FLITSIM_BASE_POOL_H
#define FLITSIM_BASE_POOL_H

#include <string.h>

#include "base/arena.h"

struct pool {
    void *free; /* each free object starts with a pointer to the next */
    struct arena *arena;
    size_t object_bytes;
};

#define POOL_OF(type, owner) ((struct pool){ .arena = (owner), .object_bytes = sizeof(type) })

/* An object with stale contents, or NULL when memory has run out. */
static inline void *flitsim_pool_take(struct pool *pool)
{
    void *object = pool->free;

    if (UNLIKELY(object == NULL))
        return flitsim_arena_alloc(pool->arena, 1, pool->object_bytes);
    memcpy(&pool->free, object, sizeof(pool->free));
    return object;
}

static inline void flitsim_pool_give(struct pool *pool, void *object)
{
    memcpy(object, &pool->free, sizeof(pool->free));
    pool->free = object;
}

#endif

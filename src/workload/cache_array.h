/* The storage of a set-associative cache with least-recently-used replacement. What a line's
 * state means is up to the controller. */
#ifndef FLITSIM_WORKLOAD_CACHE_ARRAY_H
#define FLITSIM_WORKLOAD_CACHE_ARRAY_H

#include "base/arena.h"

#define NO_WAY SIZE_MAX
#define MOST_CACHE_WAYS 64U
#define RANK_PINNED (UINT64_C(1) << 63)

struct cache_way {
    void *pending; /* the controller's, set by flitsim_cache_pin() */
    uint8_t state;
    bool poisoned;
};

/* Ways are numbered through all the sets. */
struct cache_array {
    uint64_t sets;
    size_t ways_per_set;
    uint64_t uses;

    /* These two are apart, so that a search of a set is short. Both are zero for an empty way. */
    uint64_t *tags;  /* the line's address plus one */
    uint64_t *ranks; /* its last use times MOST_CACHE_WAYS, and RANK_PINNED */
    struct cache_way *ways;
    uint8_t (*data)[LINE_BYTES];
};

/* False when memory has run out. */
bool flitsim_cache_array_init(struct cache_array *array, struct arena *arena, uint64_t size_bytes,
                              uint64_t ways_per_set);

/* The first way of the line's set. */
static inline size_t flitsim_cache_set(const struct cache_array *array, uint64_t address)
{
    return remainder_u64(address >> LINE_SHIFT, array->sets) * array->ways_per_set;
}

/* The way that holds the line, or NO_WAY. */
size_t flitsim_cache_find(const struct cache_array *array, uint64_t address);

/* The way that the line should replace, or NO_WAY if every way of its set is pinned. */
size_t flitsim_cache_victim(const struct cache_array *array, uint64_t address);

static inline void flitsim_cache_touch(struct cache_array *array, size_t way)
{
    array->ranks[way] = (array->ranks[way] & RANK_PINNED) | ++array->uses * MOST_CACHE_WAYS;
}

/* A way is no victim until it is pinned with NULL. */
static inline void flitsim_cache_pin(struct cache_array *array, size_t way, void *pending)
{
    array->ways[way].pending = pending;
    array->ranks[way] = (array->ranks[way] & ~RANK_PINNED) | (pending != NULL ? RANK_PINNED : 0);
}

static inline void flitsim_cache_assign(struct cache_array *array, size_t way, uint64_t address)
{
    array->tags[way] = address + 1;
    flitsim_cache_touch(array, way);
}

static inline void flitsim_cache_vacate(struct cache_array *array, size_t way)
{
    array->tags[way] = 0;
    array->ranks[way] = 0;
    array->ways[way] = (struct cache_way){ 0 };
}

static inline bool flitsim_cache_is_occupied(const struct cache_array *array, size_t way)
{
    return array->tags[way] != 0;
}

/* The way is not empty. */
static inline uint64_t flitsim_cache_address(const struct cache_array *array, size_t way)
{
    return array->tags[way] - 1;
}

#endif

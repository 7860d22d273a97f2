#include "workload/cache_array.h"

bool flitsim_cache_array_init(struct cache_array *array, struct arena *arena, uint64_t size_bytes,
                              uint64_t ways_per_set)
{
    uint64_t lines = size_bytes / LINE_BYTES;

    assert(lines > 0 && lines % ways_per_set == 0 && ways_per_set <= MOST_CACHE_WAYS);
    *array = (struct cache_array){
        .sets = lines / ways_per_set,
        .ways_per_set = ways_per_set,
        .tags = ARENA_ARRAY(arena, uint64_t, lines),
        .ways = ARENA_ARRAY(arena, struct cache_way, lines),
        .data = flitsim_arena_alloc(arena, lines, LINE_BYTES),
    };
    return array->tags != NULL && array->ways != NULL && array->data != NULL;
}

static size_t first_way(const struct cache_array *array, uint64_t address)
{
    return remainder_u64(address >> LINE_SHIFT, array->sets) * array->ways_per_set;
}

size_t flitsim_cache_find(const struct cache_array *array, uint64_t address)
{
    size_t first = first_way(array, address);

    for (size_t way = first; way < first + array->ways_per_set; way++)
        if (array->tags[way] == address + 1)
            return way;
    return NO_WAY;
}

size_t flitsim_cache_victim(const struct cache_array *array, uint64_t address)
{
    size_t first = first_way(array, address);
    uint64_t oldest = UINT64_MAX;

    /* Each way as one number, so that finding the least needs no branch. */
    for (size_t i = 0; i < array->ways_per_set; i++) {
        const struct cache_way *way = &array->ways[first + i];
        uint64_t if_pending = (uint64_t)(way->pending == NULL) - 1;
        oldest = min_u64(oldest, (way->last_used * MOST_CACHE_WAYS + i) | if_pending);
    }
    return oldest == UINT64_MAX ? NO_WAY : first + oldest % MOST_CACHE_WAYS;
}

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
        .ranks = ARENA_ARRAY(arena, uint64_t, lines),
        .ways = ARENA_ARRAY(arena, struct cache_way, lines),
        .data = flitsim_arena_alloc(arena, lines, LINE_BYTES),
    };
    return array->tags != NULL && array->ranks != NULL && array->ways != NULL &&
           array->data != NULL;
}

size_t flitsim_cache_find(const struct cache_array *array, uint64_t address)
{
    size_t first = flitsim_cache_set(array, address);

#pragma GCC unroll 8
    for (size_t way = first; way < first + array->ways_per_set; way++)
        if (array->tags[way] == address + 1)
            return way;
    return NO_WAY;
}

size_t flitsim_cache_victim(const struct cache_array *array, uint64_t address)
{
    size_t first = flitsim_cache_set(array, address);
    uint64_t least = RANK_PINNED;

    /* A rank has room for the way's position, so finding the least needs no branch. */
#pragma GCC unroll 8
    for (size_t i = 0; i < array->ways_per_set; i++)
        least = min_u64(least, array->ranks[first + i] + i);
    return least == RANK_PINNED ? NO_WAY : first + least % MOST_CACHE_WAYS;
}

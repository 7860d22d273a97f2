#include "workload/cache_array.h"

bool flitsim_cache_array_init(struct cache_array *array, struct arena *arena, uint64_t size_bytes,
                              uint64_t ways_per_set)
{
    uint64_t lines = size_bytes / LINE_BYTES;

    assert(lines > 0 && lines % ways_per_set == 0);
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
    uint64_t line = address >> LINE_SHIFT;
    uint64_t set = is_power_of_two(array->sets) ? line & (array->sets - 1) : line % array->sets;

    return set * array->ways_per_set;
}

size_t flitsim_cache_find(const struct cache_array *array, uint64_t address)
{
    size_t first = first_way(array, address);
    size_t found = flitsim_find_u64(array->tags + first, array->ways_per_set, address + 1);

    return found < array->ways_per_set ? first + found : NO_WAY;
}

size_t flitsim_cache_victim(const struct cache_array *array, uint64_t address)
{
    size_t first = first_way(array, address);
    size_t victim = NO_WAY;
    uint64_t oldest = UINT64_MAX;

    for (size_t way = first; way < first + array->ways_per_set; way++) {
        uint64_t last_used =
            array->ways[way].pending != NULL ? UINT64_MAX : array->ways[way].last_used;
        victim = last_used < oldest ? way : victim;
        oldest = min_u64(oldest, last_used);
    }
    return victim;
}

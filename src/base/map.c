#include "base/map.h"

#include "base/pages.h"

#define FIRST_ENTRIES 256U

static size_t table_bytes(const struct map *map)
{
    return (map->mask + 1) * sizeof(struct map_entry);
}

bool flitsim_map_grow(struct map *map)
{
    uint64_t old_count = map->entries == NULL ? 0 : map->mask + 1;
    uint64_t count = max_u64(2 * old_count, FIRST_ENTRIES);
    struct map grown = { .mask = count - 1, .room = count / 8 * 5, .shift = 64 - log2_u64(count) };

    grown.entries = flitsim_pages_alloc(table_bytes(&grown));
    if (grown.entries == NULL)
        return false;
    for (uint64_t i = 0; i < old_count; i++) {
        if (map->entries[i].value != 0) {
            *flitsim_map_probe(&grown, map->entries[i].key) = map->entries[i];
            grown.room--;
        }
    }
    flitsim_map_free(map);
    *map = grown;
    return true;
}

void flitsim_map_free(void *map)
{
    struct map *table = map;

    if (table->entries != NULL)
        flitsim_pages_free(table->entries, table_bytes(table));
    *table = (struct map){ 0 };
}

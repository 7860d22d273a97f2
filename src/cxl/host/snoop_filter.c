#include "cxl/host/snoop_filter.h"

bool flitsim_filter_init(struct snoop_filter *filter, struct arena *arena, uint64_t entries,
                         uint64_t ways)
{
    assert(entries > 0 && entries % ways == 0);
    *filter = (struct snoop_filter){
        .sets = entries / ways,
        .ways = ways,
        .tags = ARENA_ARRAY(arena, uint64_t, entries),
        .entries = ARENA_ARRAY(arena, struct filter_entry, entries),
    };
    return filter->tags != NULL && filter->entries != NULL;
}

static size_t first_entry(const struct snoop_filter *filter, uint64_t address)
{
    uint64_t line = address >> LINE_SHIFT;
    uint64_t set = is_power_of_two(filter->sets) ? line & (filter->sets - 1) : line % filter->sets;

    return set * filter->ways;
}

size_t flitsim_filter_claim(struct snoop_filter *filter, uint64_t address)
{
    size_t first = first_entry(filter, address);
    size_t entry = first + flitsim_find_u64(filter->tags + first, filter->ways, address + 1);

    if (entry == first + filter->ways) {
        entry = first + flitsim_find_u64(filter->tags + first, filter->ways, 0);
        if (entry == first + filter->ways)
            return NO_ENTRY;
        filter->tags[entry] = address + 1;
    }
    filter->entries[entry].last_used = ++filter->uses;
    return entry;
}

size_t flitsim_filter_victim(const struct snoop_filter *filter, uint64_t address)
{
    size_t first = first_entry(filter, address);
    size_t victim = first;
    uint64_t oldest = UINT64_MAX;

    for (size_t i = first; i < first + filter->ways; i++) {
        const struct filter_entry *entry = &filter->entries[i];
        uint64_t age = entry->last_used | (uint64_t)(entry->transaction != NULL) << 62;
        victim = age < oldest ? i : victim;
        oldest = min_u64(oldest, age);
    }
    return victim;
}

void flitsim_filter_prefetch(const struct snoop_filter *filter, uint64_t address)
{
    size_t first = first_entry(filter, address);

    __builtin_prefetch(&filter->tags[first]);
    __builtin_prefetch(&filter->tags[first + filter->ways - 1]);
    __builtin_prefetch(&filter->entries[first]);
}

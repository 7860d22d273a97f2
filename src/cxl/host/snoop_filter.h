/* A set-associative record of which caches may hold which lines. A line also has an entry while
 * the Home agent serves it, so that later requests find the one in progress. */
#ifndef FLITSIM_CXL_HOST_SNOOP_FILTER_H
#define FLITSIM_CXL_HOST_SNOOP_FILTER_H

#include "base/arena.h"

#define NO_ENTRY SIZE_MAX

struct filter_entry {
    uint64_t sharers;
    struct transaction *transaction; /* or NULL */
    uint64_t last_used;
    bool owned;
};

/* Entries are numbered through all the sets. */
struct snoop_filter {
    uint64_t sets;
    size_t ways;
    uint64_t uses;
    uint64_t *tags; /* the line's address plus one, or zero; apart, so that a search is short */
    struct filter_entry *entries;
};

/* False when memory has run out. */
bool flitsim_filter_init(struct snoop_filter *filter, struct arena *arena, uint64_t entries,
                         uint64_t ways);

/* The line's entry. If it has none: a free one of its set, which this gives it, or NO_ENTRY. */
size_t flitsim_filter_claim(struct snoop_filter *filter, uint64_t address);

/* In the line's full set: the entry that was used longest ago, preferring those that are idle. */
size_t flitsim_filter_victim(const struct snoop_filter *filter, uint64_t address);

void flitsim_filter_prefetch(const struct snoop_filter *filter, uint64_t address);

static inline uint64_t flitsim_filter_address(const struct snoop_filter *filter, size_t entry)
{
    return filter->tags[entry] - 1;
}

/* The entry has no transaction and no sharers. */
static inline void flitsim_filter_free(struct snoop_filter *filter, size_t entry)
{
    filter->tags[entry] = 0;
}

#endif

/* A set-associative record of which caches may hold which lines. A line also has an entry while
 * the Home agent serves it, so that later requests find the one in progress.
 *
 * A filter is mostly far from full, so each set is a list of only the entries that are in use. */
#ifndef FLITSIM_CXL_HOST_SNOOP_FILTER_H
#define FLITSIM_CXL_HOST_SNOOP_FILTER_H

#include "base/pool.h"
#include "sim/sim.h"

struct filter_entry {
    struct filter_entry *next; /* in its set; used less recently */
    uint64_t address;
    uint64_t sharers;
    struct transaction *transaction; /* or NULL */
    bool owned;
};

struct snoop_filter {
    struct sim *sim;
    uint64_t set_count;
    size_t ways;
    struct filter_entry **sets;
    struct pool entries;
};

/* False when memory has run out. */
bool flitsim_filter_init(struct snoop_filter *filter, struct sim *sim, uint64_t entries,
                         uint64_t ways);

/* The line's entry, which is new if it had none. NULL if its set is full, or if memory has run
 * out, which halts the simulation. */
struct filter_entry *flitsim_filter_claim(struct snoop_filter *filter, uint64_t address);

/* In the line's full set: the entry that was used longest ago, preferring those that are idle. */
struct filter_entry *flitsim_filter_victim(const struct snoop_filter *filter, uint64_t address);

void flitsim_filter_free(struct snoop_filter *filter, struct filter_entry *entry);

void flitsim_filter_prefetch(const struct snoop_filter *filter, uint64_t address);

#endif

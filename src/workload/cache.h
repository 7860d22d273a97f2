/* A write-back cache in front of a memory. One level stands for a whole hierarchy. A store that
 * misses reads its line first. Dirty lines stay in the cache when a run ends. */
#ifndef FLITSIM_WORKLOAD_CACHE_H
#define FLITSIM_WORKLOAD_CACHE_H

#include "base/pool.h"
#include "sim/delay_line.h"
#include "sim/sim.h"
#include "workload/cache_array.h"
#include "workload/config.h"

struct cache_stats {
    uint64_t hits; /* also on a line that is still on its way */
    uint64_t misses;
    uint64_t writebacks;
};

struct cache {
    struct memory memory;
    struct memory *below;
    struct sim *sim;
    struct cache_config config;
    struct cache_array array;

    struct pool transfers;
    uint64_t fills;
    uint64_t writebacks;
    struct fifo blocked; /* behind a miss that found no room; all wait, to keep their order */
    struct delay_line answers;
    struct cache_stats stats;
};

/* NULL when memory has run out. */
struct cache *flitsim_cache_new(struct sim *sim, const struct cache_config *config,
                                struct memory *below);

#endif

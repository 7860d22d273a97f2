/* A write-back cache in front of a memory. One level stands for a whole hierarchy. A store that
 * misses reads its line first. Dirty lines stay in the cache when a run ends.
 *
 * It keeps no poisoned line. A line whose write-back has failed reads as poison from then on, until
 * all of it is written. */
#ifndef FLITSIM_WORKLOAD_CACHE_H
#define FLITSIM_WORKLOAD_CACHE_H

#include "base/map.h"
#include "base/pool.h"
#include "sim/delay_line.h"
#include "sim/join.h"
#include "sim/line_set.h"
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

    struct map lost;     /* the addresses of the lines whose write-back has failed, to 1 */
    struct fifo flushes; /* only the first is under way */
    struct pool flush_pool;
};

/* NULL when memory has run out. */
struct cache *flitsim_cache_new(struct sim *sim, const struct cache_config *config,
                                struct memory *below);

/* Writes back and invalidates the lines. The job that `flushed` gets ends when memory has them. */
void flitsim_cache_flush(struct cache *cache, const struct line_set *lines, struct join *flushed);

/* Memory has lost or replaced the lines, which were flushed, so failed write-backs are forgotten.
 */
void flitsim_cache_forget(struct cache *cache, const struct line_set *lines);

#endif

/* What a workload measures, after its warm-up. */
#ifndef FLITSIM_WORKLOAD_STATS_H
#define FLITSIM_WORKLOAD_STATS_H

#include "base/histogram.h"
#include "sim/access.h"

/* Of the loads or of the stores that succeeded. */
struct access_stats {
    uint64_t bytes;
    /* Sums, which 10^12 accesses of 18 us each would fill. */
    uint64_t stages_ps[STAGE_COUNT];
    struct histogram latency_ps;
};

struct workload_stats {
    uint64_t errors;
    uint64_t poisoned; /* of those */
    uint64_t atomics;  /* which count as stores too */
    uint64_t instructions;
    uint64_t first_ps; /* when measuring begins; NEVER until that is known */
    uint64_t last_ps;
    struct access_stats kinds[2]; /* loads, stores */
};

static inline uint64_t flitsim_stats_run_time_ps(const struct workload_stats *stats)
{
    return stats->last_ps > stats->first_ps ? stats->last_ps - stats->first_ps : 0;
}

static inline uint64_t flitsim_stats_accesses(const struct workload_stats *stats)
{
    return stats->kinds[0].latency_ps.count + stats->kinds[1].latency_ps.count;
}

/* Counts a load, a store or an atomic that has just completed. */
static inline void flitsim_stats_add(struct workload_stats *stats, const struct access *access,
                                     uint32_t bytes, uint64_t issued_ps, uint64_t now_ps)
{
    struct access_stats *kind = &stats->kinds[access->write];

    stats->last_ps = now_ps;
    if (UNLIKELY(access->result != ACCESS_DONE)) {
        stats->errors++;
        stats->poisoned += access->result == ACCESS_POISONED;
        return;
    }
    kind->bytes += bytes;
    flitsim_histogram_add(&kind->latency_ps, now_ps - issued_ps);
    flitsim_stages_add(kind->stages_ps, access->journey.spent_ps);
}

void flitsim_stats_merge(struct workload_stats *into, const struct workload_stats *from);

#endif

/* A workload: it issues the steps of a source to a memory at their pace, checks every load, and
 * measures. */
#ifndef FLITSIM_WORKLOAD_WORKLOAD_H
#define FLITSIM_WORKLOAD_WORKLOAD_H

#include "base/pool.h"
#include "sim/access.h"
#include "sim/shadow.h"
#include "workload/core.h"
#include "workload/placement.h"
#include "workload/source.h"
#include "workload/stats.h"

/* Steps are read this far ahead, which also prefetches their shadow. */
#define WORKLOAD_BATCH_STEPS 32U

/* What sets the earliest time of a step. */
enum pace {
    PACE_NONE,
    PACE_OFFERED,
    PACE_TRACE_TIMES,
    PACE_CORE,
};

/* Names the part that holds a physical address, for the report of a wrong load. */
struct locator {
    const char *(*part_at)(const void *context, uint64_t address);
    const void *context;
};

struct workload_setup {
    const char *name;
    struct schedule_config schedule;
    struct core_config core;
    struct source *source;
    struct placement *placement;
    struct memory *memory;
    struct locator locator;
};

struct workload {
    struct sim *sim;
    struct workload_setup setup;
    struct timer timer;
    struct pool requests;
    struct shadow shadow;

    uint64_t start_ps;
    uint64_t warmup_left; /* requests that have yet to complete */
    uint64_t stop_ps;
    uint64_t room; /* for more requests in flight */
    uint64_t issued;
    uint64_t reads_checked;
    bool exhausted; /* nothing more will be issued */

    enum pace pace;
    struct core core;
    struct random arrivals;
    double arrival_ps;
    uint64_t lag_ps; /* how late the last step was */

    size_t next_step;
    size_t step_count;
    struct step steps[WORKLOAD_BATCH_STEPS];

    struct workload_stats stats;
};

/* It starts `schedule.start_ps` from now. NULL when memory has run out. */
struct workload *flitsim_workload_new(struct sim *sim, const struct workload_setup *setup);

static inline uint64_t flitsim_workload_in_flight(const struct workload *workload)
{
    return workload->setup.schedule.outstanding - workload->room;
}

#endif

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
    uint8_t operations[2]; /* of a load and of a store */
    bool shared;           /* others use its addresses, so it cannot check its loads */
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

/* What a runner, the other kind of workload, has in common with this one. */

/* `workload` is zeroed. Its timer first calls `fire` at its start. */
void flitsim_workload_start(struct workload *workload, struct sim *sim,
                            const struct workload_setup *setup, void (*fire)(struct timer *timer));

/* Whether the step's time has come. If so, this takes the time that it uses; if not, it sets the
 * timer. */
bool flitsim_workload_keep_pace(struct workload *workload, const struct step *step,
                                uint64_t now_ps);

/* Whether a request that has just completed is measured; if not, it counts towards the warm-up. To
 * go by its issue would count the time in which earlier requests drain, and not their bytes. */
static inline bool flitsim_workload_measures(struct workload *workload, uint64_t now_ps)
{
    if (LIKELY(now_ps >= workload->stats.first_ps))
        return true;
    if (workload->warmup_left > 0 && --workload->warmup_left == 0)
        workload->stats.first_ps = now_ps;
    return false;
}

#endif

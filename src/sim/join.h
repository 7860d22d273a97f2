/* Calls back once a number of jobs that run side by side have all ended. */
#ifndef FLITSIM_SIM_JOIN_H
#define FLITSIM_SIM_JOIN_H

#include "sim/clock.h"

/* Its owner begins it, gives it to any number of functions that start jobs, and closes it. It stays
 * where it is until `done` has been called, and may then begin again. */
struct join {
    struct timer timer;
    struct clock *clock;
    uint64_t open; /* jobs, and one more until it is closed */
    void (*done)(void *context);
    void *context;
};

void flitsim_join_begin(struct join *join, struct clock *clock, void (*done)(void *context),
                        void *context);

static inline void flitsim_join_add_job(struct join *join)
{
    join->open++;
}

void flitsim_join_end_job(struct join *join);

/* `done` is called in an event of its own, even if there was no job. */
static inline void flitsim_join_close(struct join *join)
{
    flitsim_join_end_job(join);
}

#endif

/* What all the parts of one simulation share: the clock, the seed, their memory, and the record
 * of what went wrong. */
#ifndef FLITSIM_SIM_SIM_H
#define FLITSIM_SIM_SIM_H

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "sim/clock.h"

/* The first violations are kept; the rest are only counted. */
#define KEPT_VIOLATIONS 16U

/* The simulated system broke a rule. That is a result of the run, not an error. */
struct violation {
    const char *check; /* such as "data" or "credits" */
    const char *part;
    const char *message;
    const char *history; /* lines that tell how it came about, or NULL */
    uint64_t at_ps;
};

/* Zeroed, with a seed, it is ready. */
struct sim {
    struct arena arena; /* owns every part */
    uint64_t seed;
    uint64_t zero_ps; /* when the boot was over */

    uint64_t violation_count;
    struct violation violations[KEPT_VIOLATIONS];
    struct map excused; /* physical addresses of lines, to 1 */

    enum flitsim_status status; /* of the error that halted the run */
    flitsim_error *error;

    struct clock clock;
};

static inline uint64_t flitsim_now(const struct sim *sim)
{
    return sim->clock.now_ps;
}

/* `check` and `part` outlive the simulation. Returns the violation, if it is one that is kept. */
PRINTF_LIKE(4, 5)
RARELY_RUN struct violation *flitsim_violation(struct sim *sim, const char *check, const char *part,
                                               const char *format, ...);

/* A memory has completed a write without storing it, as a viral one must. Copies of the old data
 * may then get anywhere, so no check judges a line at that address again. */
RARELY_RUN void flitsim_excuse_line(struct sim *sim, uint64_t address);

static inline bool flitsim_is_excused(const struct sim *sim, uint64_t address)
{
    return flitsim_map_get(&sim->excused, address) != 0;
}

/* The data of line `from` has gone to `to`, or is known there by that address. */
static inline void flitsim_pass_excuse(struct sim *sim, uint64_t to, uint64_t from)
{
    if (flitsim_is_excused(sim, from))
        flitsim_excuse_line(sim, to);
}

/* Ends the run after the current event, with its results so far. */
static inline void flitsim_stop(struct sim *sim)
{
    sim->clock.halted = true;
}

/* Ends the run after the current event, for bad input or a failing environment. It takes over
 * `error`. The first error stands. */
RARELY_RUN void flitsim_halt(struct sim *sim, enum flitsim_status status, flitsim_error *error);
RARELY_RUN void flitsim_halt_memory(struct sim *sim);

/* Frees what the simulation owns, but not the struct. */
void flitsim_sim_release(struct sim *sim);

#endif

/* A simple out-of-order core, which turns the latency of loads into run time.
 *
 * Instructions enter a window at a fixed rate and leave it in order. A load stays until its data
 * is back; any other instruction, a store too, leaves at once. Not modelled: dependences between
 * instructions, branches, instruction fetch, TLBs and prefetchers. */
#ifndef FLITSIM_WORKLOAD_CORE_H
#define FLITSIM_WORKLOAD_CORE_H

#include "base/arena.h"
#include "workload/config.h"

struct core_load {
    uint64_t instruction;
    uint64_t done_ps; /* NEVER until its data is back */
};

struct core {
    double instruction_ps;
    uint64_t window;
    uint64_t instructions; /* that have entered */
    double entered_ps;     /* when the last did */
    double unblocked_ps;   /* the earliest that the loads which have left allow for the next step */

    struct core_load *loads; /* a ring of those in the window */
    uint64_t mask;
    uint64_t oldest;
    uint64_t next;
};

/* Rounds a time down. One beyond the longest run stays beyond it, and short of NEVER. */
static inline uint64_t flitsim_whole_ps(double time_ps)
{
    return (uint64_t)(time_ps < 2.0 * (double)MAX_TIME_PS ? time_ps : 2.0 * (double)MAX_TIME_PS);
}

/* False when memory has run out. */
bool flitsim_core_init(struct core *core, struct arena *arena, const struct core_config *config,
                       uint64_t start_ps);

/* When the last of that many more instructions can enter, or NEVER while a load holds the window.
 * The number stays the same until flitsim_core_enter(). */
uint64_t flitsim_core_ready_ps(struct core *core, uint64_t instructions);

/* They have entered, the last one at `now_ps`. */
void flitsim_core_enter(struct core *core, uint64_t instructions, uint64_t now_ps);

/* The last instruction is a load. The caller sets `done_ps` when the data is back. */
struct core_load *flitsim_core_add_load(struct core *core);

#endif

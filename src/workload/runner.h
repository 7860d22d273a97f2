/* A workload that runs a program on shared memory, through a coherent cache. It keeps the order
 * that script.h states, and checks the values that steps expect. */
#ifndef FLITSIM_WORKLOAD_RUNNER_H
#define FLITSIM_WORKLOAD_RUNNER_H

#include "workload/program.h"
#include "workload/workload.h"

/* Polls are this far apart at least, and by this share of the time waited. So a wait of any length
 * takes few polls, and ends at most 0.1% late. */
#define LEAST_POLL_GAP_PS NS
#define POLL_BACKOFF 1024U

/* `setup` has no source, and its placement is contiguous. `buffer_bases` holds the physical address
 * of each of the scenario's buffers, and outlives the workload. NULL when memory has run out. */
struct workload *flitsim_runner_new(struct sim *sim, const struct workload_setup *setup,
                                    struct program *program, const uint64_t *buffer_bases);

#endif

/* An array of lines as a memory. An access takes effect at once, and completes later. */
#ifndef FLITSIM_TESTS_WORKLOAD_PLAIN_MEMORY_H
#define FLITSIM_TESTS_WORKLOAD_PLAIN_MEMORY_H

#include "support/test.h"

#include "sim/delay_line.h"
#include "sim/sim.h"

#define PLAIN_LINES 256U
#define PLAIN_LATENCY_PS (100 * NS)

struct plain_memory {
    struct memory memory;
    struct sim sim;
    struct delay_line returning;
    uint64_t poisoned; /* the address of a line whose reads fail, or NEVER */
    bool fails_writes; /* they take effect all the same */

    uint64_t counts[2]; /* reads, writes */
    uint64_t in_flight[2];
    uint64_t most_in_flight[2];
    uint8_t lines[PLAIN_LINES][LINE_BYTES];
};

struct plain_memory *plain_memory_new(void);
void plain_memory_free(struct plain_memory *plain);

/* Runs its simulation until no timer is set. */
void plain_memory_settle(struct plain_memory *plain);

#endif

/* Where a workload's accesses come from: a pattern or a trace. */
#ifndef FLITSIM_WORKLOAD_SOURCE_H
#define FLITSIM_WORKLOAD_SOURCE_H

#include "base/bits.h"
#include "base/random.h"
#include "sim/sim.h"
#include "workload/config.h"

enum step_kind {
    STEP_LOAD,
    STEP_STORE,
    STEP_COMPUTE, /* only `instructions` counts */
};

/* An access to one line, by the program's own address. */
struct step {
    uint64_t address;
    uint64_t mask;
    uint64_t time_ps;      /* the earliest, from the workload's start */
    uint64_t instructions; /* begun since the previous step, this one's own included */
    uint32_t bytes;        /* in the mask */
    enum step_kind kind;
};

struct source {
    /* Gives up to `capacity` steps, and none at the end. An error halts the simulation. */
    size_t (*read)(struct source *source, struct step *steps, size_t capacity);
    bool has_time;
    bool has_instructions;
    bool is_dependent; /* each access needs the result of the one before */
};

/* The data of a store to shared memory. Different seeds give data that differs in every word. */
static inline void flitsim_fill_line(uint64_t seed, uint8_t data[LINE_BYTES])
{
    for (unsigned at = 0; at < LINE_BYTES; at += sizeof(seed))
        flitsim_store_le64(data + at, seed * (at + 1));
}

/* An endless source. NULL when memory has run out. */
struct source *flitsim_pattern_new(struct sim *sim, const char *workload,
                                   const struct pattern_config *config);

#endif

/* Seeded random streams that are the same on every compiler and machine. The generator is
 * SplitMix64 (Steele, Lea and Flood, OOPSLA 2014), with Stafford's thirteenth mixer. */
#ifndef FLITSIM_BASE_RANDOM_H
#define FLITSIM_BASE_RANDOM_H

#include "base/common.h"

struct random {
    uint64_t state;
};

/* The stream of one part for one purpose. Other parts and purposes do not disturb it. */
struct random flitsim_random_stream(uint64_t seed, const char *part, const char *purpose);

/* A one-to-one scramble in which each bit of the input reaches every bit of the output. */
static inline uint64_t flitsim_mix(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
    return value ^ value >> 31;
}

static inline uint64_t flitsim_random_next(struct random *random)
{
    random->state += GOLDEN_RATIO_64;
    return flitsim_mix(random->state);
}

/* From 0 to bound - 1, with a bias of at most bound / 2^64. */
static inline uint64_t flitsim_random_below(struct random *random, uint64_t bound)
{
    __extension__ typedef unsigned __int128 wide;

    return (uint64_t)((wide)flitsim_random_next(random) * bound >> 64);
}

/* Uniform in [0, 1). */
static inline double flitsim_random_unit(struct random *random)
{
    return (double)(int64_t)(flitsim_random_next(random) >> 11) * 0x1p-53;
}

/* Exponentially distributed, with a mean of 1. */
double flitsim_random_exponential(struct random *random);

#endif

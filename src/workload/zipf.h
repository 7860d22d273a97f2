/* Draws rank k of n with a chance in proportion to 1 / (k + 1)^s, in constant time and memory.
 * The method is rejection-inversion (Hoermann and Derflinger, ACM TOMACS 6(3), 1996). */
#ifndef FLITSIM_WORKLOAD_ZIPF_H
#define FLITSIM_WORKLOAD_ZIPF_H

#include "base/random.h"

struct zipf {
    double count;
    double exponent;
    double least_area;
    double most_area;
    double sure_distance; /* a draw this close to its rank needs no second test */
};

struct zipf flitsim_zipf(uint64_t count, double exponent);

/* From 0, the most likely, to count - 1. */
uint64_t flitsim_zipf_draw(const struct zipf *zipf, struct random *random);

#endif

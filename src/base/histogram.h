/* A log-linear histogram: fixed memory, and percentiles within 0.4% of the true sample.
 * Zeroed, it is empty. */
#ifndef FLITSIM_BASE_HISTOGRAM_H
#define FLITSIM_BASE_HISTOGRAM_H

#include "base/common.h"

/* Each power of two is split into 2^HISTOGRAM_PRECISION buckets. */
#define HISTOGRAM_PRECISION 7U
#define HISTOGRAM_BUCKETS ((65 - HISTOGRAM_PRECISION) << HISTOGRAM_PRECISION)

struct histogram {
    uint64_t count;
    uint64_t max;
    uint64_t min_inverted; /* ~min, so that zero means "no sample yet" */
    double sum;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

static inline void flitsim_histogram_add(struct histogram *histogram, uint64_t value)
{
    unsigned shift = log2_u64(value | 1U << HISTOGRAM_PRECISION) - HISTOGRAM_PRECISION;

    histogram->buckets[(shift << HISTOGRAM_PRECISION) + (value >> shift)]++;
    histogram->count++;
    histogram->sum += (double)value;
    histogram->max = max_u64(histogram->max, value);
    histogram->min_inverted = max_u64(histogram->min_inverted, ~value);
}

void flitsim_histogram_merge(struct histogram *into, const struct histogram *from);

/* The least value that `per_mille` thousandths of the samples do not exceed. There are samples. */
uint64_t flitsim_histogram_percentile(const struct histogram *histogram, unsigned per_mille);

/* The least sample has rank 1. */
uint64_t flitsim_histogram_at_rank(const struct histogram *histogram, uint64_t rank);

/* The least value that falls into a bucket. */
uint64_t flitsim_histogram_bucket_start(uint64_t bucket);

#endif

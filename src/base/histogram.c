#include "base/histogram.h"

void flitsim_histogram_merge(struct histogram *into, const struct histogram *from)
{
    into->count += from->count;
    into->sum += from->sum;
    into->max = max_u64(into->max, from->max);
    into->min_inverted = max_u64(into->min_inverted, from->min_inverted);
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        into->buckets[i] += from->buckets[i];
}

static uint64_t bucket_middle(uint64_t bucket)
{
    uint64_t shift = max_u64(bucket >> HISTOGRAM_PRECISION, 1) - 1;
    uint64_t lowest = (bucket - (shift << HISTOGRAM_PRECISION)) << shift;

    return lowest + (UINT64_C(1) << shift) / 2;
}

uint64_t flitsim_histogram_percentile(const struct histogram *histogram, unsigned per_mille)
{
    assert(histogram->count > 0 && per_mille <= 1000);
    uint64_t rank = max_u64((histogram->count * per_mille + 999) / 1000, 1);
    uint64_t bucket = 0;

    for (uint64_t seen = histogram->buckets[0]; seen < rank; seen += histogram->buckets[bucket])
        bucket++;
    return min_u64(max_u64(bucket_middle(bucket), ~histogram->min_inverted), histogram->max);
}

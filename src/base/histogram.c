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

static uint64_t bucket_shift(uint64_t bucket)
{
    return max_u64(bucket >> HISTOGRAM_PRECISION, 1) - 1;
}

uint64_t flitsim_histogram_bucket_start(uint64_t bucket)
{
    return (bucket - (bucket_shift(bucket) << HISTOGRAM_PRECISION)) << bucket_shift(bucket);
}

static uint64_t bucket_middle(uint64_t bucket)
{
    return flitsim_histogram_bucket_start(bucket) + (UINT64_C(1) << bucket_shift(bucket)) / 2;
}

uint64_t flitsim_histogram_percentile(const struct histogram *histogram, unsigned per_mille)
{
    assert(per_mille <= 1000);
    return flitsim_histogram_at_rank(histogram,
                                     max_u64((histogram->count * per_mille + 999) / 1000, 1));
}

uint64_t flitsim_histogram_at_rank(const struct histogram *histogram, uint64_t rank)
{
    assert(rank >= 1 && rank <= histogram->count);
    uint64_t bucket = 0;

    for (uint64_t seen = histogram->buckets[0]; seen < rank; seen += histogram->buckets[bucket])
        bucket++;
    return min_u64(max_u64(bucket_middle(bucket), ~histogram->min_inverted), histogram->max);
}

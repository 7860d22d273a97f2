/* Writes the distribution of each subject's latencies, from the workloads' own histograms. */
#include <stdlib.h>

#include "observe/recording/internal.h"

#define MOST_BUCKETS 128U

/* Neighbours are joined until few enough are left. */
static void write_buckets(struct json_node list, const struct histogram *histogram)
{
    size_t first = 0;
    size_t last = HISTOGRAM_BUCKETS - 1;
    size_t joined = 1;

    while (histogram->buckets[first] == 0)
        first++;
    while (histogram->buckets[last] == 0)
        last--;
    while (last / joined - first / joined >= MOST_BUCKETS)
        joined *= 2;
    for (size_t from = first - first % joined; from <= last; from += joined) {
        uint64_t count = 0;

        for (size_t i = from; i < from + joined && i <= last; i++)
            count += histogram->buckets[i];
        if (count == 0)
            continue;

        struct json_node bucket = flitsim_json_array(list, NULL);

        flitsim_json_ns(bucket, NULL, (double)flitsim_histogram_bucket_start(from));
        flitsim_json_ns(bucket, NULL, (double)flitsim_histogram_bucket_start(from + joined));
        flitsim_json_count(bucket, NULL, count);
    }
}

static void write_point(struct json_node list, double share, uint64_t latency_ps)
{
    struct json_node point = flitsim_json_array(list, NULL);

    flitsim_json_real(point, NULL, share);
    flitsim_json_ns(point, NULL, (double)latency_ps);
}

/* The median, and then ever more nines, as far as JSON's six decimals go. */
static void write_tail(struct json_node list, const struct histogram *histogram)
{
    write_point(list, 0.5, flitsim_histogram_percentile(histogram, 500));
    for (uint64_t one_in = 10; one_in <= min_u64(histogram->count, 1000000); one_in *= 10)
        write_point(
            list, 1 - 1 / (double)one_in,
            flitsim_histogram_at_rank(histogram, histogram->count - histogram->count / one_in));
    write_point(list, 1, histogram->max);
}

static void write_subject(struct json_node node, const struct system *system,
                          const struct subject *subject, struct histogram *merged)
{
    static const char *const keys[] = { "reads", "writes" };

    flitsim_json_string(node, "name", subject->name);
    flitsim_json_bool(node, "is_group", subject->is_group);
    for (size_t kind = 0; kind < COUNT_OF(keys); kind++) {
        memset(merged, 0, sizeof(*merged));
        for (size_t i = 0; i < subject->member_count; i++)
            flitsim_histogram_merge(
                merged, &system->workloads[subject->members[i]]->stats.kinds[kind].latency_ps);
        if (merged->count == 0) {
            flitsim_json_null(node, keys[kind]);
            continue;
        }

        struct json_node of_kind = flitsim_json_object(node, keys[kind]);

        write_buckets(flitsim_json_array(of_kind, "buckets"), merged);
        write_tail(flitsim_json_array(of_kind, "tail"), merged);
    }
}

void flitsim_write_latencies(struct json_node root, const struct recording *recording)
{
    struct json_node list = flitsim_json_array(root, "latency");
    struct histogram *merged = calloc(1, sizeof(*merged));

    *root.failed |= merged == NULL;
    for (size_t i = 0; merged != NULL && i < recording->subject_count; i++)
        write_subject(flitsim_json_object(list, NULL), recording->system, &recording->subjects[i],
                      merged);
    free(merged);
}

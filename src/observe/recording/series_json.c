/* Writes a series: for each subject, and for the busiest links and the deepest queues. */
#include <math.h>

#include "observe/gauges.h"
#include "observe/recording/internal.h"

#define MOST_LINK_ROWS 192U
#define MOST_QUEUE_ROWS 64U

static uint64_t gain(const struct series *series, size_t bin, size_t column)
{
    uint64_t before = bin > 0 ? flitsim_series_row(series, bin - 1)[column] : 0;

    return flitsim_series_row(series, bin)[column] - before;
}

static uint64_t total(const struct series *series, size_t column)
{
    return flitsim_series_row(series, series->bin_count - 1)[column];
}

static double width_ps(const struct series *series, size_t bin)
{
    return (double)max_u64(min_u64(series->bin_ps, series->end_ps - bin * series->bin_ps), 1);
}

/* To four digits, which is more than a plot shows. */
static void write_figure(struct json_node list, double value)
{
    double scale = 1;

    while (value > 0 && value * scale < 1000 && scale < 1e6)
        scale *= 10;
    if (value >= 0 && (value == 0 || scale == 1))
        flitsim_json_count(list, NULL, (uint64_t)(value + 0.5));
    else
        flitsim_json_real(list, NULL, floor(value * scale + 0.5) / scale);
}

/* Null if there are none. */
static void write_counts(struct json_node parent, const char *key, const struct series *series,
                         size_t column)
{
    if (total(series, column) == 0) {
        flitsim_json_null(parent, key);
        return;
    }

    struct json_node list = flitsim_json_array(parent, key);

    for (size_t bin = 0; bin < series->bin_count; bin++)
        flitsim_json_count(list, NULL, gain(series, bin, column));
}

static void sum_members(const struct series *series, const struct subject *subject, size_t bin,
                        uint64_t sums[WORKLOAD_COLUMNS])
{
    for (size_t i = 0; i < subject->member_count; i++) {
        size_t first = flitsim_workload_columns(subject->members[i]);

        for (size_t column = 0; column < SLOWEST_PS; column++)
            sums[column] += gain(series, bin, first + column);
        sums[SLOWEST_PS] =
            max_u64(sums[SLOWEST_PS], flitsim_series_row(series, bin)[first + SLOWEST_PS]);
    }
}

static void write_subject(struct json_node node, const struct series *series,
                          const struct subject *subject)
{
    static const char *const keys[WORKLOAD_COLUMNS] = {
        [READS] = "reads",       [WRITES] = "writes",      [ERRORS] = "errors",
        [BYTES] = "gb_per_s",    [LATENCY_PS] = "mean_ns", [IN_FLIGHT] = "in_flight",
        [SLOWEST_PS] = "max_ns",
    };
    struct json_node lists[WORKLOAD_COLUMNS];

    flitsim_json_string(node, "name", subject->name);
    flitsim_json_bool(node, "is_group", subject->is_group);
    for (size_t column = 0; column < WORKLOAD_COLUMNS; column++)
        lists[column] = flitsim_json_array(node, keys[column]);
    for (size_t bin = 0; bin < series->bin_count; bin++) {
        uint64_t sums[WORKLOAD_COLUMNS] = { 0 };

        sum_members(series, subject, bin, sums);

        uint64_t accesses = sums[READS] + sums[WRITES];

        for (size_t column = READS; column <= ERRORS; column++)
            flitsim_json_count(lists[column], NULL, sums[column]);
        write_figure(lists[BYTES], (double)sums[BYTES] * NS / width_ps(series, bin));
        write_figure(lists[LATENCY_PS],
                     flitsim_ratio((double)sums[LATENCY_PS] / NS, (double)accesses));
        write_figure(lists[IN_FLIGHT], (double)sums[IN_FLIGHT] / (double)gain(series, bin, LOOKS));
        write_figure(lists[SLOWEST_PS], accesses > 0 ? (double)sums[SLOWEST_PS] / NS : -1);
    }
}

/* A packet counts as it starts, so what does not fit into its bin goes into the next. */
static void write_load(struct json_node list, const struct series *series, size_t column)
{
    double left_ps = 0;

    for (size_t bin = 0; bin < series->bin_count; bin++) {
        left_ps += (double)gain(series, bin, column);

        double busy_ps = left_ps < width_ps(series, bin) ? left_ps : width_ps(series, bin);

        write_figure(list, floor(1e4 * busy_ps / width_ps(series, bin) + 0.5) / 1e4);
        left_ps -= busy_ps;
    }
}

static void write_link(struct json_node node, const struct series *series, size_t link)
{
    size_t first = flitsim_link_columns(series, link);

    flitsim_json_string(node, "name",
                        flitsim_wire_spec(series->system->scenario, link).entry->name);
    write_load(flitsim_json_array(node, "down"), series, first + BUSY_PS + DOWN);
    write_load(flitsim_json_array(node, "up"), series, first + BUSY_PS + UP);
    write_counts(node, "errors", series, first + CRC_ERRORS);
}

static uint64_t link_weight(const struct series *series, size_t link)
{
    size_t first = flitsim_link_columns(series, link);

    return max_u64(total(series, first + BUSY_PS + DOWN), total(series, first + BUSY_PS + UP));
}

static void write_queue(struct json_node node, const struct series *series, size_t queue)
{
    size_t part = series->queues[queue];
    size_t first = flitsim_queue_columns(series, queue);

    flitsim_json_string(node, "name", series->system->scenario->components[part].entry.name);
    flitsim_json_count(node, "capacity", flitsim_queue_capacity(series->system, part));

    struct json_node depths = flitsim_json_array(node, "depth");

    for (size_t bin = 0; bin < series->bin_count; bin++)
        write_figure(depths,
                     (double)gain(series, bin, first + DEPTH) / (double)gain(series, bin, LOOKS));
    write_counts(node, "rnr_naks", series, first + RNR_NAKS);
}

static uint64_t queue_weight(const struct series *series, size_t queue)
{
    return total(series, flitsim_queue_columns(series, queue) + DEPTH);
}

struct row_kind {
    size_t most;
    uint64_t (*weight)(const struct series *series, size_t index);
    void (*write)(struct json_node node, const struct series *series, size_t index);
};

static size_t count_heavier(const struct series *series, const struct row_kind *kind, size_t count,
                            uint64_t weight)
{
    size_t heavier = 0;

    for (size_t i = 0; i < count; i++)
        heavier += kind->weight(series, i) > weight;
    return heavier;
}

/* Writes those that weigh most, in their own order, and returns how many are left out. */
static size_t write_heaviest(struct json_node list, const struct series *series,
                             const struct row_kind *kind, size_t count)
{
    uint64_t bar = 0; /* the least weight that no more than `most` exceed */

    for (uint64_t bit = UINT64_C(1) << 63; bit != 0; bit >>= 1)
        if (count_heavier(series, kind, count, bar + bit - 1) > kind->most)
            bar += bit;

    size_t ties = bar > 0 ? kind->most - count_heavier(series, kind, count, bar) : 0;
    size_t omitted = 0;

    for (size_t i = 0; i < count; i++) {
        uint64_t weight = kind->weight(series, i);
        bool is_tie = weight == bar && ties > 0;

        ties -= is_tie;
        if (weight > bar || is_tie)
            kind->write(flitsim_json_object(list, NULL), series, i);
        else
            omitted += weight > 0;
    }
    return omitted;
}

void flitsim_write_series(struct json_node root, const struct recording *recording,
                          struct omissions *omitted)
{
    static const struct row_kind links = { MOST_LINK_ROWS, link_weight, write_link };
    static const struct row_kind queues = { MOST_QUEUE_ROWS, queue_weight, write_queue };
    const struct series *series = &recording->series;
    struct json_node node = flitsim_json_object(root, "series");

    flitsim_json_ns(node, "bin_ns", (double)series->bin_ps);
    flitsim_json_count(node, "bins", series->bin_count);
    flitsim_json_ns(node, "end_ns", (double)series->end_ps);

    struct json_node subjects = flitsim_json_array(node, "workloads");

    for (size_t i = 0; i < recording->subject_count; i++)
        write_subject(flitsim_json_object(subjects, NULL), series, &recording->subjects[i]);
    omitted->links = write_heaviest(flitsim_json_array(node, "links"), series, &links,
                                    flitsim_wire_count(series->system->scenario));
    omitted->queues =
        write_heaviest(flitsim_json_array(node, "queues"), series, &queues, series->queue_count);
}

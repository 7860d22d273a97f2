/* How the run went over time. It reads the parts' own counters at the end of each bin, so the bins
 * add up to the result, and a request costs next to nothing. */
#include <math.h>
#include <stdlib.h>

#include "observe/gauges.h"
#include "observe/recording/internal.h"
#include "report/usage.h"

#define MOST_BINS 256U
#define FIRST_BIN_PS (2 * NS)
#define LOOKS_PER_BIN 8U /* at what is no counter: depths of queues */
#define MOST_LINK_ROWS 192U
#define MOST_QUEUE_ROWS 64U

/* A row has LOOKS, and then these columns for each workload, each link and each queue. All but
 * SLOWEST_PS are sums since time zero. */
#define LOOKS 0U

enum workload_column {
    READS,
    WRITES,
    ERRORS,
    BYTES,
    LATENCY_PS,
    IN_FLIGHT,
    SLOWEST_PS,
    WORKLOAD_COLUMNS,
};

enum link_column {
    BUSY_PS, /* for each direction */
    CRC_ERRORS = BUSY_PS + DIRECTION_COUNT,
    LINK_COLUMNS,
};

enum queue_column {
    DEPTH,
    RNR_NAKS,
    QUEUE_COLUMNS,
};

static size_t workload_columns(size_t workload)
{
    return 1 + workload * WORKLOAD_COLUMNS;
}

static size_t link_columns(const struct series *series, size_t link)
{
    return workload_columns(series->system->scenario->workload_count) + link * LINK_COLUMNS;
}

static size_t queue_columns(const struct series *series, size_t queue)
{
    return link_columns(series, flitsim_wire_count(series->system->scenario)) +
           queue * QUEUE_COLUMNS;
}

static uint64_t *row_of(const struct series *series, size_t bin)
{
    return series->rows + bin * series->columns;
}

/* Gathering */

bool flitsim_series_init(struct series *series, const struct system *system, struct arena *arena)
{
    size_t part_count = system->scenario->component_count;

    *series = (struct series){ .system = system,
                               .queues = ARENA_ARRAY(arena, size_t, part_count),
                               .bin_ps = FIRST_BIN_PS,
                               .end_ps = NEVER };
    for (size_t i = 0; series->queues != NULL && i < part_count; i++)
        if (flitsim_queue_capacity(system, i) > 0)
            series->queues[series->queue_count++] = i;
    series->columns = queue_columns(series, series->queue_count);
    series->now = ARENA_ARRAY(arena, uint64_t, series->columns);
    series->rows = ARENA_ARRAY(arena, uint64_t, MOST_BINS * series->columns);
    return series->queues != NULL && series->now != NULL && series->rows != NULL;
}

void flitsim_series_note_latency(struct series *series, size_t workload, uint64_t latency_ps)
{
    uint64_t *slowest_ps = &series->now[workload_columns(workload) + SLOWEST_PS];

    *slowest_ps = max_u64(*slowest_ps, latency_ps);
}

static void look_at_depths(struct series *series)
{
    const struct system *system = series->system;

    series->now[LOOKS]++;
    for (size_t i = 0; i < system->scenario->workload_count; i++)
        series->now[workload_columns(i) + IN_FLIGHT] +=
            flitsim_workload_in_flight(system->workloads[i]);
    for (size_t i = 0; i < series->queue_count; i++)
        series->now[queue_columns(series, i) + DEPTH] +=
            flitsim_queue_depth(&system->components[series->queues[i]]);
}

static void read_workload(uint64_t *cells, const struct workload_stats *stats)
{
    const struct access_stats *reads = &stats->kinds[0];
    const struct access_stats *writes = &stats->kinds[1];

    cells[READS] = reads->latency_ps.count;
    cells[WRITES] = writes->latency_ps.count;
    cells[ERRORS] = stats->errors;
    cells[BYTES] = reads->bytes + writes->bytes;
    cells[LATENCY_PS] = 0;
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        cells[LATENCY_PS] += reads->stages_ps[stage] + writes->stages_ps[stage];
}

static void close_bin(struct series *series)
{
    const struct system *system = series->system;
    uint64_t *row = row_of(series, series->bin_count++);

    memcpy(row, series->now, series->columns * sizeof(*row));
    for (size_t i = 0; i < system->scenario->workload_count; i++) {
        read_workload(row + workload_columns(i), &system->workloads[i]->stats);
        series->now[workload_columns(i) + SLOWEST_PS] = 0;
    }
    for (size_t i = 0; i < flitsim_wire_count(system->scenario); i++) {
        uint64_t *cells = row + link_columns(series, i);

        cells[BUSY_PS + DOWN] = flitsim_busy_ps(system, i, DOWN);
        cells[BUSY_PS + UP] = flitsim_busy_ps(system, i, UP);
        cells[CRC_ERRORS] = flitsim_crc_errors(system, i);
    }
    for (size_t i = 0; i < series->queue_count; i++) {
        const struct genz_component *genz = system->components[series->queues[i]].genz;

        row[queue_columns(series, i) + RNR_NAKS] =
            genz != NULL ? flitsim_rnr_naks(genz->stats.reasons_sent) : 0;
    }
}

static void merge_bins(struct series *series)
{
    for (size_t bin = 0; bin < MOST_BINS / 2; bin++) {
        const uint64_t *first = row_of(series, 2 * bin);
        uint64_t *second = row_of(series, 2 * bin + 1);

        for (size_t i = 0; i < series->system->scenario->workload_count; i++) {
            size_t column = workload_columns(i) + SLOWEST_PS;

            second[column] = max_u64(first[column], second[column]);
        }
        memcpy(row_of(series, bin), second, series->columns * sizeof(*second));
    }
    series->bin_count = MOST_BINS / 2;
    series->bin_ps *= 2;
}

static bool workloads_are_over(const struct system *system)
{
    for (size_t i = 0; i < system->scenario->workload_count; i++)
        if (!system->workloads[i]->exhausted ||
            flitsim_workload_in_flight(system->workloads[i]) > 0)
            return false;
    return system->scenario->workload_count > 0;
}

/* Timers may go on for seconds after the workloads, which would leave those a single bin. */
uint64_t flitsim_series_look(struct series *series, uint64_t time_ps)
{
    look_at_depths(series);
    if (time_ps == (series->bin_count + 1) * series->bin_ps)
        close_bin(series);
    if (series->bin_count == MOST_BINS && workloads_are_over(series->system)) {
        series->end_ps = time_ps;
        return NEVER;
    }
    if (series->bin_count == MOST_BINS)
        merge_bins(series);
    return time_ps + series->bin_ps / LOOKS_PER_BIN;
}

void flitsim_series_finish(struct series *series)
{
    const struct system *system = series->system;

    if (series->end_ps != NEVER)
        return;
    series->end_ps = flitsim_system_time_ps(system, flitsim_reached_ps(system));
    if (series->bin_count > 0 && series->end_ps <= series->bin_count * series->bin_ps) {
        series->end_ps = series->bin_count * series->bin_ps; /* nothing has happened since */
        return;
    }
    look_at_depths(series);
    close_bin(series);
}

/* Writing */

static uint64_t gain(const struct series *series, size_t bin, size_t column)
{
    uint64_t before = bin > 0 ? row_of(series, bin - 1)[column] : 0;

    return row_of(series, bin)[column] - before;
}

static uint64_t total(const struct series *series, size_t column)
{
    return row_of(series, series->bin_count - 1)[column];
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
        size_t first = workload_columns(subject->members[i]);

        for (size_t column = 0; column < SLOWEST_PS; column++)
            sums[column] += gain(series, bin, first + column);
        sums[SLOWEST_PS] = max_u64(sums[SLOWEST_PS], row_of(series, bin)[first + SLOWEST_PS]);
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
    size_t first = link_columns(series, link);

    flitsim_json_string(node, "name",
                        flitsim_wire_spec(series->system->scenario, link).entry->name);
    write_load(flitsim_json_array(node, "down"), series, first + BUSY_PS + DOWN);
    write_load(flitsim_json_array(node, "up"), series, first + BUSY_PS + UP);
    write_counts(node, "errors", series, first + CRC_ERRORS);
}

static uint64_t link_weight(const struct series *series, size_t link)
{
    size_t first = link_columns(series, link);

    return max_u64(total(series, first + BUSY_PS + DOWN), total(series, first + BUSY_PS + UP));
}

static void write_queue(struct json_node node, const struct series *series, size_t queue)
{
    size_t part = series->queues[queue];
    size_t first = queue_columns(series, queue);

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
    return total(series, queue_columns(series, queue) + DEPTH);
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

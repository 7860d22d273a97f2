#include "observe/recording/series.h"

#include "observe/gauges.h"
#include "report/usage.h"

#define MOST_BINS 256U
#define FIRST_BIN_PS (2 * NS)
#define LOOKS_PER_BIN 8U /* at what is no counter: depths of queues */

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
    series->columns = flitsim_queue_columns(series, series->queue_count);
    series->now = ARENA_ARRAY(arena, uint64_t, series->columns);
    series->rows = ARENA_ARRAY(arena, uint64_t, MOST_BINS * series->columns);
    return series->queues != NULL && series->now != NULL && series->rows != NULL;
}

void flitsim_series_note_latency(struct series *series, size_t workload, uint64_t latency_ps)
{
    uint64_t *slowest_ps = &series->now[flitsim_workload_columns(workload) + SLOWEST_PS];

    *slowest_ps = max_u64(*slowest_ps, latency_ps);
}

static void look_at_depths(struct series *series)
{
    const struct system *system = series->system;

    series->now[LOOKS]++;
    for (size_t i = 0; i < system->scenario->workload_count; i++)
        series->now[flitsim_workload_columns(i) + IN_FLIGHT] +=
            flitsim_workload_in_flight(system->workloads[i]);
    for (size_t i = 0; i < series->queue_count; i++)
        series->now[flitsim_queue_columns(series, i) + DEPTH] +=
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
    cells[LATENCY_PS] = (uint64_t)(reads->latency_ps.sum + writes->latency_ps.sum);
}

static void close_bin(struct series *series)
{
    const struct system *system = series->system;
    uint64_t *row = flitsim_series_row(series, series->bin_count++);

    memcpy(row, series->now, series->columns * sizeof(*row));
    for (size_t i = 0; i < system->scenario->workload_count; i++) {
        read_workload(row + flitsim_workload_columns(i), &system->workloads[i]->stats);
        series->now[flitsim_workload_columns(i) + SLOWEST_PS] = 0;
    }
    for (size_t i = 0; i < flitsim_wire_count(system->scenario); i++) {
        uint64_t *cells = row + flitsim_link_columns(series, i);

        cells[BUSY_PS + DOWN] = flitsim_busy_ps(system, i, DOWN);
        cells[BUSY_PS + UP] = flitsim_busy_ps(system, i, UP);
        cells[CRC_ERRORS] = flitsim_crc_errors(system, i);
    }
    for (size_t i = 0; i < series->queue_count; i++) {
        const struct genz_component *genz = system->components[series->queues[i]].genz;

        row[flitsim_queue_columns(series, i) + RNR_NAKS] =
            genz != NULL ? flitsim_rnr_naks(genz->stats.reasons_sent) : 0;
    }
}

static void merge_bins(struct series *series)
{
    for (size_t bin = 0; bin < MOST_BINS / 2; bin++) {
        const uint64_t *first = flitsim_series_row(series, 2 * bin);
        uint64_t *second = flitsim_series_row(series, 2 * bin + 1);

        for (size_t i = 0; i < series->system->scenario->workload_count; i++) {
            size_t column = flitsim_workload_columns(i) + SLOWEST_PS;

            second[column] = max_u64(first[column], second[column]);
        }
        memcpy(flitsim_series_row(series, bin), second, series->columns * sizeof(*second));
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

/* How a run went over time. It reads the parts' own counters at the end of each bin, so the bins
 * add up to the result, and a request costs next to nothing. */
#ifndef FLITSIM_OBSERVE_RECORDING_SERIES_H
#define FLITSIM_OBSERVE_RECORDING_SERIES_H

#include "observe/wires.h"

/* Counters as they stood at the end of each bin of time. When the bins are used up, each two become
 * one. */
struct series {
    const struct system *system;
    size_t *queues; /* the components that have one */
    size_t queue_count;

    size_t columns;
    uint64_t *now; /* a row: what has been gathered for the open bin */
    uint64_t *rows;
    size_t bin_count; /* that are closed */
    uint64_t bin_ps;
    uint64_t end_ps; /* NEVER until the last bin is closed */
};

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

static inline size_t flitsim_workload_columns(size_t workload)
{
    return 1 + workload * WORKLOAD_COLUMNS;
}

static inline size_t flitsim_link_columns(const struct series *series, size_t link)
{
    return flitsim_workload_columns(series->system->scenario->workload_count) + link * LINK_COLUMNS;
}

static inline size_t flitsim_queue_columns(const struct series *series, size_t queue)
{
    return flitsim_link_columns(series, flitsim_wire_count(series->system->scenario)) +
           queue * QUEUE_COLUMNS;
}

static inline uint64_t *flitsim_series_row(const struct series *series, size_t bin)
{
    return series->rows + bin * series->columns;
}

/* False when memory has run out. */
bool flitsim_series_init(struct series *series, const struct system *system, struct arena *arena);

/* Looks at the system at that time, and returns when to look again. */
uint64_t flitsim_series_look(struct series *series, uint64_t time_ps);

void flitsim_series_note_latency(struct series *series, size_t workload, uint64_t latency_ps);
void flitsim_series_finish(struct series *series);

#endif

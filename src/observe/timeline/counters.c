/* A timeline's counters. They are read at even times while anything happens, and written when they
 * have changed. */
#include "observe/gauges.h"
#include "observe/timeline/internal.h"

#define INTERVAL_PS (100 * NS)

struct counter {
    const struct counter_kind *kind;
    size_t index; /* of its workload, component, or link and direction */
    size_t process;
    const char *name;
    uint64_t reading; /* the last, of a rate */
    uint64_t shown;   /* the last value in the file */
};

/* A rate is the gain of its reading in a picosecond, times its `scale`. A level has no scale. */
struct counter_kind {
    const char *unit;
    uint64_t (*read)(const struct system *system, size_t index);
    uint64_t scale;
    uint64_t most;
};

static uint64_t read_in_flight(const struct system *system, size_t workload)
{
    return flitsim_workload_in_flight(system->workloads[workload]);
}

static uint64_t read_bytes(const struct system *system, size_t workload)
{
    const struct workload_stats *stats = &system->workloads[workload]->stats;

    return stats->kinds[0].bytes + stats->kinds[1].bytes;
}

static uint64_t read_depth(const struct system *system, size_t component)
{
    return flitsim_queue_depth(&system->components[component]);
}

static uint64_t read_busy(const struct system *system, size_t index)
{
    return flitsim_busy_ps(system, index / DIRECTION_COUNT, index % DIRECTION_COUNT);
}

static const struct counter_kind in_flight = { "in flight", read_in_flight, 0, UINT64_MAX };
static const struct counter_kind bandwidth = { "MB/s", read_bytes, 1000000, UINT64_MAX };
static const struct counter_kind depth = { "depth", read_depth, 0, UINT64_MAX };
static const struct counter_kind load = { "% busy", read_busy, 100, 100 };

static void add(struct timeline *timeline, const struct counter_kind *kind, size_t index,
                size_t process, const char *name)
{
    timeline->counters[timeline->counter_count++] =
        (struct counter){ .kind = kind, .index = index, .process = process, .name = name };
}

bool flitsim_timeline_make_counters(struct timeline *timeline)
{
    const struct scenario *scenario = timeline->system->scenario;
    size_t directions = DIRECTION_COUNT * flitsim_wire_count(scenario);

    timeline->counted_ps = NEVER;
    timeline->counters =
        ARENA_ARRAY(&timeline->arena, struct counter,
                    2 * scenario->workload_count + scenario->component_count + directions);
    if (timeline->counters == NULL)
        return false;
    for (size_t i = 0; i < scenario->workload_count; i++) {
        const struct workload_spec *spec = &scenario->workloads[i];

        add(timeline, &in_flight, i, flitsim_part_process(spec->agent), spec->entry.name);
        add(timeline, &bandwidth, i, flitsim_part_process(spec->agent), spec->entry.name);
    }
    for (size_t i = 0; i < scenario->component_count; i++)
        if (flitsim_queue_capacity(timeline->system, i) > 0)
            add(timeline, &depth, i, flitsim_part_process(i), "queue");
    for (size_t i = 0; i < directions; i++)
        if (timeline->chosen[i / DIRECTION_COUNT])
            add(timeline, &load, i, flitsim_link_process(scenario, i / DIRECTION_COUNT),
                i % DIRECTION_COUNT == DOWN ? "down" : "up");
    return true;
}

static void show(struct timeline *timeline, struct counter *counter, uint64_t at_ps, uint64_t value)
{
    if (value != counter->shown)
        flitsim_trace_counter(&timeline->writer, counter->process, counter->name,
                              counter->kind->unit, at_ps, value);
    counter->shown = value;
}

/* A rate holds from the beginning of its interval. Returns whether it is above zero. */
static bool update(struct timeline *timeline, struct counter *counter, uint64_t time_ps)
{
    const struct counter_kind *kind = counter->kind;
    uint64_t reading = kind->read(timeline->system, counter->index);
    uint64_t gain = reading - min_u64(reading, counter->reading);

    counter->reading = reading;
    if (kind->scale == 0)
        show(timeline, counter, time_ps, reading);
    if (kind->scale == 0 || timeline->counted_ps == NEVER)
        return false;
    show(timeline, counter, time_ps - INTERVAL_PS,
         min_u64((gain * kind->scale + INTERVAL_PS / 2) / INTERVAL_PS, kind->most));
    return counter->shown > 0;
}

uint64_t flitsim_timeline_count(struct timeline *timeline, uint64_t time_ps)
{
    bool is_busy = false;

    for (size_t i = 0; i < timeline->counter_count; i++)
        is_busy |= update(timeline, &timeline->counters[i], time_ps);
    timeline->counted_ps = time_ps;
    timeline->watcher.idle_stride_ps = is_busy ? 0 : INTERVAL_PS;
    return time_ps + INTERVAL_PS;
}

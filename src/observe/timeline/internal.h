/* The parts of a timeline. */
#ifndef FLITSIM_OBSERVE_TIMELINE_INTERNAL_H
#define FLITSIM_OBSERVE_TIMELINE_INTERNAL_H

#include "observe/journal/story.h"
#include "observe/marks.h"
#include "observe/timeline.h"
#include "observe/timeline/trace_events.h"

/* The processes: this one for the marks, and then one for each component and each link. */
#define RUN_PROCESS 0U

struct timeline {
    struct watcher watcher;
    struct arena arena;
    struct selection selection;
    uint64_t most_bytes;
    uint64_t full_at_ps;

    struct system *system;
    const bool *chosen; /* by link */
    struct map parts;   /* from the hash of a component's name to its process */
    struct trace_writer writer;
    struct journal journal;
    struct marks marks;

    uint64_t request_count;
    struct story story;
    struct text args;

    struct counter *counters;
    size_t counter_count;
    uint64_t counted_ps; /* when they were last read; NEVER before the first time */
};

static inline size_t flitsim_part_process(size_t component)
{
    return 1 + component;
}

static inline size_t flitsim_link_process(const struct scenario *scenario, size_t link)
{
    return flitsim_part_process(scenario->component_count) + link;
}

/* requests.c */

/* False when memory has run out, here and below. */
bool flitsim_timeline_index_parts(struct timeline *timeline);

void flitsim_timeline_add_request(struct timeline *timeline, size_t workload,
                                  const struct ended_access *ended);

/* counters.c */

bool flitsim_timeline_make_counters(struct timeline *timeline);

/* Writes those that have changed by that time, and returns when to do so again. */
uint64_t flitsim_timeline_count(struct timeline *timeline, uint64_t time_ps);

#endif

/* Writes the Trace Event Format: JSON, with one event to a line.
 *
 * Slices on one thread must nest, and those of requests only overlap. So a *track* is a run of
 * threads of one name, its *lanes*, and a slice takes the first that is free. Times are cut to
 * whole nanoseconds, as Perfetto's are. */
#ifndef FLITSIM_OBSERVE_TIMELINE_TRACE_EVENTS_H
#define FLITSIM_OBSERVE_TIMELINE_TRACE_EVENTS_H

#include "base/arena.h"
#include "base/map.h"
#include "base/sink.h"
#include "base/text.h"

#define MOST_LANES 8192U

struct trace_process {
    const char *name;
    const char *kind;
    bool is_named; /* in the file */
};

struct trace_writer {
    struct sink *sink;
    struct arena *arena;
    struct trace_process *processes; /* the caller's */
    size_t process_count;

    struct map track_numbers; /* from the hash of a process and a name, plus one */
    struct track *tracks;
    size_t track_count;

    struct text event; /* that is being written */
    uint64_t written_bytes;
    uint64_t lost_slices;
    bool failed; /* memory has run out */
};

enum flow_role {
    FLOW_NONE,
    FLOW_BEGINS,
    FLOW_PASSES, /* slices of a flow are joined in the order of their beginnings */
};

struct slice {
    size_t process;
    const char *track; /* it outlives the writer */
    const char *category;
    const char *verb; /* these two make its name; the first may be NULL */
    const char *noun;
    uint64_t from_ps;
    uint64_t to_ps;
    enum flow_role flow_role;
    uint64_t flow;
    const char *args; /* members of a JSON object; or NULL */
};

/* The caller has set the first four members, and zeroed the rest. */
void flitsim_trace_begin(struct trace_writer *writer);

/* False if it has found no lane. */
bool flitsim_trace_slice(struct trace_writer *writer, const struct slice *slice);

/* `text` may be any UTF-8. */
void flitsim_trace_instant(struct trace_writer *writer, size_t process, const char *category,
                           const char *text, uint64_t at_ps);

/* The counter is known by `name` and `unit` together. */
void flitsim_trace_counter(struct trace_writer *writer, size_t process, const char *name,
                           const char *unit, uint64_t at_ps, uint64_t value);

void flitsim_trace_end(struct trace_writer *writer);
void flitsim_trace_release(struct trace_writer *writer);

#endif

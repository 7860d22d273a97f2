/* Reads a memory trace as a stream, in constant memory, whatever its format and compression. */
#ifndef FLITSIM_WORKLOAD_TRACE_TRACE_H
#define FLITSIM_WORKLOAD_TRACE_TRACE_H

#include <signal.h>

#include "base/error.h"

enum trace_op {
    TRACE_READ,
    TRACE_WRITE,
    TRACE_COMPUTE, /* no access: only `instructions` counts */
};

/* The largest access. */
#define MAX_TRACE_ACCESS_BYTES (1U << 20)

/* Fetches are not records. They show in `instructions`, and in the counts. */
struct trace_record {
    uint64_t address;      /* address + size does not wrap */
    uint64_t time_ps;      /* the earliest issue, at most MAX_TIME_PS; 0 in a format without time */
    uint64_t instructions; /* begun since the previous record, this access's own included */
    uint32_t size;         /* in bytes; 0 in a format without sizes, meaning the whole line */
    enum trace_op op;
};

/* What a format records. */
struct trace_traits {
    const char *format;
    bool above_caches;
    bool has_instructions;
    bool has_time;
};

/* The accesses found in the file so far. */
struct trace_counts {
    uint64_t reads;
    uint64_t writes;
    uint64_t fetches;
};

struct trace_options {
    const char *path;   /* "-" is standard input */
    const char *format; /* one of flitsim_trace_format_name(); NULL to go by the content */
    uint64_t clock_hz;  /* of a format that counts cycles; 0 for the format's default */
    /* If not NULL: once it is set, a read that a signal broke gives FLITSIM_ERR_INTERRUPTED. */
    const volatile sig_atomic_t *stop;
};

struct trace;

/* The names that `format` accepts in turn, then NULL. */
const char *flitsim_trace_format_name(size_t index);

/* Opens the trace and settles its format. `at` is where the path was given, for a file that
 * cannot be opened. */
enum flitsim_status flitsim_trace_open(const struct trace_options *options, struct location at,
                                       struct trace **out, flitsim_error **err);

/* Gives up to `capacity` records, and none only at the end. */
enum flitsim_status flitsim_trace_read(struct trace *trace, struct trace_record *records,
                                       size_t capacity, size_t *count, flitsim_error **err);

struct trace_traits flitsim_trace_traits(const struct trace *trace);
struct trace_counts flitsim_trace_counts(const struct trace *trace);

/* Whether opening the path again gives the same records, as a file does and a pipe does not. */
bool flitsim_trace_can_reopen(const struct trace *trace);

/* Accepts NULL. */
void flitsim_trace_close(struct trace *trace);

#endif

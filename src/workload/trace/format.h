/* The table of trace formats. A new format is a parser, a row, and a row in docs/traces.md. */
#ifndef FLITSIM_WORKLOAD_TRACE_FORMAT_H
#define FLITSIM_WORKLOAD_TRACE_FORMAT_H

#include "workload/trace/parser.h"

/* Of text formats that fit a trace equally well, detection takes the first. */
enum format_id {
    FORMAT_LACKEY,
    FORMAT_DRAMSIM3,
    FORMAT_DRAMSYS,
    FORMAT_DRAMSYS_RELATIVE,
    FORMAT_RAMULATOR1_DRAM,
    FORMAT_RAMULATOR1_CPU,
    FORMAT_RAMULATOR1_UNFILTERED,
    FORMAT_RAMULATOR2_INST,
    FORMAT_RAMULATOR2_LOADSTORE,
    FORMAT_PIN,
    FORMAT_CHAMPSIM,
    FORMAT_CLOUDSUITE,
    FORMAT_GEM5,
    FORMAT_COUNT,
};

struct format {
    struct trace_traits traits;
    uint64_t default_clock_hz;
    const char *no_access_remedy; /* or NULL */

    /* A text format has these, though `skim`, a fast path, is optional. */
    const char *shape;
    line_parser *parse_line;
    void (*skim)(struct parser *parser, struct stream *stream, const struct trace_record *full,
                 uint64_t last_entry);

    /* A binary format has this. */
    record_parser *parse_record;
};

extern const struct format flitsim_trace_formats[FORMAT_COUNT];

/* Adds the names of all formats, for a message. */
void flitsim_list_trace_formats(struct text *text);

/* Fails with a message that was built up in `text`, and frees that. */
enum flitsim_status flitsim_trace_fail_with(struct text *text, struct location at,
                                            flitsim_error **err);

#endif

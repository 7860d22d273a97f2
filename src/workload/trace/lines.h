/* Cuts a stream into lines, whichever system saved it, and passes over those that say nothing. */
#ifndef FLITSIM_WORKLOAD_TRACE_LINES_H
#define FLITSIM_WORKLOAD_TRACE_LINES_H

#include "workload/trace/scan.h"
#include "workload/trace/stream.h"

#define MAX_TRACE_LINE_BYTES (64 * KIB)

/* Takes the next line, and counts it in `*number`. The line is valid until the stream is next
 * filled. At the end its `start` is NULL. */
enum flitsim_status flitsim_lines_take(struct stream *stream, uint64_t *number, struct line *line,
                                       flitsim_error **err);

/* The same, up to a line that is neither blank nor a comment. */
enum flitsim_status flitsim_lines_next(struct stream *stream, uint64_t *number, struct line *line,
                                       flitsim_error **err);

#endif

/* Tells a trace's format from its first bytes, which stay in the stream for the parser. */
#ifndef FLITSIM_WORKLOAD_TRACE_DETECT_H
#define FLITSIM_WORKLOAD_TRACE_DETECT_H

#include "workload/trace/format.h"

/* Always the same amount is judged, so that a pipe gets the verdict that a file gets. */
#define LOOK_AHEAD_BYTES MAX_WANTED_BYTES

/* Gives NULL for what may be text. */
enum flitsim_status flitsim_detect_binary(struct stream *stream, const struct format **format,
                                          flitsim_error **err);

/* It takes leading blank lines and comments, and adds them to `*number`. */
enum flitsim_status flitsim_detect_text(struct stream *stream, uint64_t *number,
                                        const struct format **format, flitsim_error **err);

#endif

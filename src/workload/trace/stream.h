/* A window onto a sequence of bytes that is read once, so that a pipe does as well as a file.
 * Streams stack: the lowest reads a descriptor, and each other decodes the one below it. */
#ifndef FLITSIM_WORKLOAD_TRACE_STREAM_H
#define FLITSIM_WORKLOAD_TRACE_STREAM_H

#include <signal.h>

#include "base/arena.h"
#include "base/error.h"
#include "workload/trace/codec.h"

/* The most that a reader may ask to see at once. */
#define MAX_WANTED_BYTES (128 * KIB)

/* This many zeros follow the window, so that a scanner stops without watching for the end. */
#define STREAM_PADDING_BYTES 16U

struct stream {
    const uint8_t *next; /* the reader advances this */
    const uint8_t *end;
    bool ended;   /* nothing follows `end` */
    bool is_file; /* a regular one, opened by its path */
    const char *name;
    const char *noun; /* for errors: "trace" */
    struct stream_source *source;
};

/* Opens a path, or standard input for "-", and unpacks it if it is an archive. The arena owns all
 * of it. `at` and `stop` are as in trace.h. */
enum flitsim_status flitsim_stream_open(struct stream *stream, struct arena *arena,
                                        const char *path, const char *noun, struct location at,
                                        const volatile sig_atomic_t *stop, flitsim_error **err);

/* From here on, the stream gives what `codec` makes of its bytes. */
enum flitsim_status flitsim_stream_decode(struct stream *stream, struct arena *arena,
                                          const struct codec *codec, flitsim_error **err);

enum flitsim_status flitsim_stream_refill(struct stream *stream, size_t bytes, flitsim_error **err);

static inline size_t flitsim_stream_held(const struct stream *stream)
{
    return (size_t)(stream->end - stream->next);
}

/* Widens the window to at least `bytes`, or to the stream's end. It may move the bytes. */
static inline enum flitsim_status flitsim_stream_want(struct stream *stream, size_t bytes,
                                                      flitsim_error **err)
{
    return LIKELY(flitsim_stream_held(stream) >= bytes) ? FLITSIM_OK
                                                        : flitsim_stream_refill(stream, bytes, err);
}

/* An error in the trace as a whole, or on a line of it. */
#define flitsim_stream_fail(err, stream, ...) flitsim_stream_fail_at(err, stream, 0, __VA_ARGS__)
#define flitsim_stream_fail_at(err, stream, line, ...)                                   \
    flitsim_fail(err, FLITSIM_ERR_TRACE, ((struct location){ (stream)->name, line, 0 }), \
                 __VA_ARGS__)

#endif

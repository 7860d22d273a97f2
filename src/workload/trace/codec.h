/* Decoders from bytes to bytes behind one interface: gzip, xz, zstd and UTF-16. */
#ifndef FLITSIM_WORKLOAD_TRACE_CODEC_H
#define FLITSIM_WORKLOAD_TRACE_CODEC_H

#include "base/common.h"

/* An archive states the size of its window, so without a limit it could claim any memory. */
#define MAX_WINDOW_SHIFT 28
#define MAX_WINDOW_BYTES (UINT64_C(1) << MAX_WINDOW_SHIFT)

#define MAX_MAGIC_BYTES 6U

/* A decoder that is offered this much, and room for output, makes progress. */
#define MIN_DECODE_BYTES 2U

enum decode_result {
    DECODE_MIDWAY,
    DECODE_WHOLE, /* the input may end here */
    DECODE_DAMAGED,
    DECODE_WINDOW_TOO_LARGE,
    DECODE_NO_MEMORY,
};

/* A decoder advances `in` and `out`. */
struct decode_buffers {
    const uint8_t *in;
    const uint8_t *in_end;
    uint8_t *out;
    uint8_t *out_end;
    bool last; /* nothing follows `in_end` */
};

struct codec {
    const char *name;
    void *(*create)(void); /* NULL when memory has run out */
    enum decode_result (*decode)(void *state, struct decode_buffers *io);
    void (*destroy)(void *state);
};

/* The codec that the first bytes call for, or NULL. */
const struct codec *flitsim_codec_of_archive(const uint8_t *bytes, size_t length);
const struct codec *flitsim_codec_of_text(const uint8_t *bytes, size_t length);

#endif

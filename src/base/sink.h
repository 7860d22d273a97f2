/* Where the library streams bytes to: a buffer, and a function of the caller's that empties it.
 * A failure sets `failed` and drops all that follows, so a writer need not check. */
#ifndef FLITSIM_BASE_SINK_H
#define FLITSIM_BASE_SINK_H

#include "base/common.h"

#define SINK_BYTES (256 * KIB)

/* Zeroed, with `drain`, it is ready. It is too large for a stack. */
struct sink {
    bool (*drain)(struct sink *sink, const uint8_t *bytes, size_t size_bytes);
    bool failed;
    size_t used_bytes;
    uint8_t bytes[SINK_BYTES];
};

/* Returns whether all so far has been taken. */
bool flitsim_sink_flush(struct sink *sink);

/* Where to put up to `most_bytes`, which are at most SINK_BYTES. */
static inline uint8_t *flitsim_sink_reserve(struct sink *sink, size_t most_bytes)
{
    assert(most_bytes <= SINK_BYTES);
    if (UNLIKELY(most_bytes > SINK_BYTES - sink->used_bytes))
        (void)flitsim_sink_flush(sink);
    return sink->bytes + sink->used_bytes;
}

/* So many of them have been put there. */
static inline void flitsim_sink_advance(struct sink *sink, size_t size_bytes)
{
    sink->used_bytes += size_bytes;
}

void flitsim_sink_write(struct sink *sink, const void *bytes, size_t size_bytes);

#endif

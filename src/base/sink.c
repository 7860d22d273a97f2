#include "base/sink.h"

#include <string.h>

bool flitsim_sink_flush(struct sink *sink)
{
    if (!sink->failed && sink->used_bytes > 0)
        sink->failed = !sink->drain(sink, sink->bytes, sink->used_bytes);
    sink->used_bytes = 0;
    return !sink->failed;
}

void flitsim_sink_write(struct sink *sink, const void *bytes, size_t size_bytes)
{
    for (size_t done = 0; done < size_bytes;) {
        size_t piece_bytes = min_u64(size_bytes - done, SINK_BYTES);

        memcpy(flitsim_sink_reserve(sink, piece_bytes), (const uint8_t *)bytes + done, piece_bytes);
        flitsim_sink_advance(sink, piece_bytes);
        done += piece_bytes;
    }
}

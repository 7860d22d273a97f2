/* The blocks of a pcapng file and their options, in either byte order. */
#ifndef FLITSIM_CHECK_READ_BLOCKS_H
#define FLITSIM_CHECK_READ_BLOCKS_H

#include <inttypes.h>

#include "base/bits.h"
#include "workload/trace/stream.h"

/* Zeroed but for its stream, it is at the start of a file. */
struct block_reader {
    struct stream *stream;
    bool is_big_endian;
    bool is_cut;           /* the file has ended inside a block */
    uint64_t offset_bytes; /* of the latest block */
    uint64_t next_offset_bytes;
};

/* Some bytes of a block. They last until the next one is read. */
struct span {
    const uint8_t *bytes;
    size_t size_bytes;
};

/* Gives the next block of a type that capture_format.h names, without its type and lengths. At the
 * end the body's bytes are NULL. */
enum flitsim_status flitsim_block_next(struct block_reader *reader, uint32_t *type,
                                       struct span *body, flitsim_error **err);

/* An error about the latest block. `fault` follows "the block at byte N". */
static inline enum flitsim_status flitsim_block_fail(const struct block_reader *reader,
                                                     const char *fault, flitsim_error **err)
{
    return flitsim_stream_fail(err, reader->stream,
                               "the block at byte %" PRIu64 " %s; copy or record the capture again",
                               reader->offset_bytes, fault);
}

/* Takes options off the front up to one with that code, and gives its value. False if none has. */
bool flitsim_block_option(const struct block_reader *reader, struct span *options, unsigned code,
                          struct span *value);

static inline uint32_t flitsim_block_u32(const struct block_reader *reader, const uint8_t *bytes)
{
    uint32_t value = flitsim_load_le32(bytes);

    return reader->is_big_endian ? __builtin_bswap32(value) : value;
}

static inline unsigned flitsim_block_u16(const struct block_reader *reader, const uint8_t *bytes)
{
    return (unsigned)bytes[!reader->is_big_endian] << 8 | bytes[reader->is_big_endian];
}

/* What follows the first bytes and their padding; nothing, if it is shorter. */
static inline struct span flitsim_span_after(struct span span, size_t bytes)
{
    size_t skipped = min_u64(round_up(bytes, 4), span.size_bytes);

    return (struct span){ span.bytes + skipped, span.size_bytes - skipped };
}

#endif

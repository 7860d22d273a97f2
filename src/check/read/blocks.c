#include "check/read/blocks.h"

#include "check/capture_format.h"

#define HEAD_BYTES 8U     /* the type and the length */
#define FRAMING_BYTES 12U /* and the length again, at the end */

/* The bytes that a body has before its options or its packet; 0 for a block of no interest. */
static size_t fixed_bytes(uint32_t type)
{
    switch (type) {
    case PCAPNG_PACKET:
        return 20;
    case PCAPNG_SIMPLE_PACKET:
        return 4;
    case PCAPNG_INTERFACE:
        return 8;
    case PCAPNG_STATISTICS:
        return 12;
    case PCAPNG_SECTION:
        return 16;
    default:
        return 0;
    }
}

static enum flitsim_status take_byte_order(struct block_reader *reader, flitsim_error **err)
{
    const uint8_t *mark = reader->stream->next + HEAD_BYTES;

    reader->is_big_endian = flitsim_load_le32(mark) != PCAPNG_BYTE_ORDER;
    if (flitsim_block_u32(reader, mark) != PCAPNG_BYTE_ORDER)
        return flitsim_block_fail(reader, "begins a section, but has no mark of byte order", err);
    return FLITSIM_OK;
}

/* Stops early at the end of the file. */
static enum flitsim_status skip(struct stream *stream, size_t bytes, flitsim_error **err)
{
    while (bytes > 0 && (flitsim_stream_held(stream) > 0 || !stream->ended)) {
        TRY(flitsim_stream_want(stream, 1, err));

        size_t step = min_u64(bytes, flitsim_stream_held(stream));

        stream->next += step;
        bytes -= step;
    }
    return FLITSIM_OK;
}

/* The body's bytes stay NULL for a block of no interest, and if the file ends in it. */
static enum flitsim_status take_block(struct block_reader *reader, uint32_t type, struct span *body,
                                      flitsim_error **err)
{
    struct stream *stream = reader->stream;
    uint32_t length = flitsim_block_u32(reader, stream->next + 4);
    size_t wanted = fixed_bytes(type) > 0 ? length : 4;

    if (UNLIKELY(length % 4 != 0 || length < FRAMING_BYTES + fixed_bytes(type)))
        return flitsim_block_fail(reader, "has a length that pcapng does not allow", err);
    if (UNLIKELY(wanted > MAX_WANTED_BYTES))
        return flitsim_block_fail(reader, "is longer than the limit of 128 KiB", err);
    TRY(skip(stream, length - wanted, err));
    TRY(flitsim_stream_want(stream, wanted, err));
    reader->is_cut = flitsim_stream_held(stream) < wanted;
    if (UNLIKELY(reader->is_cut))
        return FLITSIM_OK;
    if (UNLIKELY(flitsim_block_u32(reader, stream->next + wanted - 4) != length))
        return flitsim_block_fail(reader, "has another length at its end than at its start", err);
    if (wanted == length)
        *body = (struct span){ stream->next + HEAD_BYTES, length - FRAMING_BYTES };
    stream->next += wanted;
    reader->next_offset_bytes += length;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_block_next(struct block_reader *reader, uint32_t *type,
                                       struct span *body, flitsim_error **err)
{
    struct stream *stream = reader->stream;

    for (*body = (struct span){ 0 }; body->bytes == NULL && !reader->is_cut;) {
        TRY(flitsim_stream_want(stream, FRAMING_BYTES, err));
        if (UNLIKELY(flitsim_stream_held(stream) < FRAMING_BYTES)) {
            reader->is_cut = flitsim_stream_held(stream) > 0;
            break;
        }
        reader->offset_bytes = reader->next_offset_bytes;
        *type = flitsim_block_u32(reader, stream->next);
        if (UNLIKELY(*type == PCAPNG_SECTION))
            TRY(take_byte_order(reader, err));
        TRY(take_block(reader, *type, body, err));
    }
    return FLITSIM_OK;
}

bool flitsim_block_option(const struct block_reader *reader, struct span *options, unsigned code,
                          struct span *value)
{
    while (options->size_bytes >= 4) {
        unsigned found = flitsim_block_u16(reader, options->bytes);
        size_t length = flitsim_block_u16(reader, options->bytes + 2);

        if (found == PCAPNG_END_OF_OPTIONS || 4 + length > options->size_bytes)
            break;
        *value = (struct span){ options->bytes + 4, length };
        *options = flitsim_span_after(*options, 4 + length);
        if (found == code)
            return true;
    }
    return false;
}

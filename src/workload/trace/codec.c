/* Fits zlib, liblzma and libzstd to the codec interface, and narrows UTF-16. */
#include "workload/trace/codec.h"

#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

static void *gzip_create(void)
{
    const int gzip_wrapper = 16;
    z_stream *gzip = calloc(1, sizeof(*gzip));

    if (gzip != NULL && inflateInit2(gzip, MAX_WBITS + gzip_wrapper) == Z_OK)
        return gzip;
    free(gzip);
    return NULL;
}

static enum decode_result gzip_decode(void *state, struct decode_buffers *io)
{
    z_stream *gzip = state;

    gzip->next_in = io->in;
    gzip->avail_in = (uInt)(io->in_end - io->in);
    gzip->next_out = io->out;
    gzip->avail_out = (uInt)(io->out_end - io->out);
    int result = inflate(gzip, Z_NO_FLUSH);
    io->in = gzip->next_in;
    io->out = gzip->next_out;

    switch (result) {
    case Z_OK:
    case Z_BUF_ERROR:
        return DECODE_MIDWAY;
    case Z_STREAM_END:
        inflateReset(gzip); /* another member may follow */
        return DECODE_WHOLE;
    case Z_MEM_ERROR:
        return DECODE_NO_MEMORY;
    default:
        return DECODE_DAMAGED;
    }
}

static void gzip_destroy(void *state)
{
    inflateEnd(state);
    free(state);
}

static void *xz_create(void)
{
    lzma_stream *xz = calloc(1, sizeof(*xz));

    /* This limit also covers the decoder's own tables. */
    if (xz != NULL && lzma_stream_decoder(xz, MAX_WINDOW_BYTES + MIB, LZMA_CONCATENATED) == LZMA_OK)
        return xz;
    free(xz);
    return NULL;
}

static enum decode_result xz_decode(void *state, struct decode_buffers *io)
{
    lzma_stream *xz = state;

    xz->next_in = io->in;
    xz->avail_in = (size_t)(io->in_end - io->in);
    xz->next_out = io->out;
    xz->avail_out = (size_t)(io->out_end - io->out);
    lzma_ret result = lzma_code(xz, io->last ? LZMA_FINISH : LZMA_RUN);
    io->in = xz->next_in;
    io->out = xz->next_out;

    switch (result) {
    case LZMA_OK:
    case LZMA_BUF_ERROR:
        return DECODE_MIDWAY;
    case LZMA_STREAM_END:
        return DECODE_WHOLE;
    case LZMA_MEMLIMIT_ERROR:
        return DECODE_WINDOW_TOO_LARGE;
    case LZMA_MEM_ERROR:
        return DECODE_NO_MEMORY;
    default:
        return DECODE_DAMAGED;
    }
}

static void xz_destroy(void *state)
{
    lzma_end(state);
    free(state);
}

static void *zstd_create(void)
{
    ZSTD_DCtx *zstd = ZSTD_createDCtx();

    if (zstd != NULL)
        ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax, MAX_WINDOW_SHIFT);
    return zstd;
}

static enum decode_result zstd_decode(void *state, struct decode_buffers *io)
{
    ZSTD_inBuffer in = { .src = io->in, .size = (size_t)(io->in_end - io->in) };
    ZSTD_outBuffer out = { .dst = io->out, .size = (size_t)(io->out_end - io->out) };
    size_t result = ZSTD_decompressStream(state, &out, &in);

    io->in += in.pos;
    io->out += out.pos;
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return result == 0 ? DECODE_WHOLE : DECODE_MIDWAY;
    case ZSTD_error_frameParameter_windowTooLarge:
        return DECODE_WINDOW_TOO_LARGE;
    case ZSTD_error_memory_allocation:
        return DECODE_NO_MEMORY;
    default:
        return DECODE_DAMAGED;
    }
}

static void zstd_destroy(void *state)
{
    ZSTD_freeDCtx(state);
}

#define BYTE_ORDER_MARK 0xFEFFU

struct utf16 {
    bool big_endian;
};

static void *utf16_create(void)
{
    return calloc(1, sizeof(struct utf16));
}

/* Records are ASCII, so any other character may as well be a question mark. */
static enum decode_result utf16_decode(void *state, struct decode_buffers *io)
{
    struct utf16 *utf16 = state;

    for (; io->in_end - io->in >= 2 && io->out < io->out_end; io->in += 2) {
        unsigned unit = (unsigned)io->in[!utf16->big_endian] << 8 | io->in[utf16->big_endian];

        if (unit == __builtin_bswap16(BYTE_ORDER_MARK))
            utf16->big_endian = !utf16->big_endian;
        else if (unit != BYTE_ORDER_MARK)
            *io->out++ = (uint8_t)(unit < 0x80 ? unit : '?');
    }
    return DECODE_WHOLE;
}

static const struct codec gzip_codec = { "gzip", gzip_create, gzip_decode, gzip_destroy };
static const struct codec xz_codec = { "xz", xz_create, xz_decode, xz_destroy };
static const struct codec zstd_codec = { "zstd", zstd_create, zstd_decode, zstd_destroy };
static const struct codec utf16_codec = { "UTF-16", utf16_create, utf16_decode, free };

#define STARTS_WITH(bytes, length, magic) \
    ((length) >= sizeof(magic) - 1 && memcmp(bytes, magic, sizeof(magic) - 1) == 0)

/* RFC 1952 2.3.1; The .xz File Format 2.1.1.1; RFC 8878 3.1.1 and 3.1.2. */
const struct codec *flitsim_codec_of_archive(const uint8_t *bytes, size_t length)
{
    if (STARTS_WITH(bytes, length, "\x1F\x8B\x08"))
        return &gzip_codec;
    if (STARTS_WITH(bytes, length, "\3757zXZ\0"))
        return &xz_codec;
    if (STARTS_WITH(bytes, length, "\x28\xB5\x2F\xFD"))
        return &zstd_codec;

    bool skippable_frame =
        length > 0 && bytes[0] >> 4 == 5 && STARTS_WITH(bytes + 1, length - 1, "\x2A\x4D\x18");
    return skippable_frame ? &zstd_codec : NULL;
}

const struct codec *flitsim_codec_of_text(const uint8_t *bytes, size_t length)
{
    bool marked = STARTS_WITH(bytes, length, "\xFF\xFE") || STARTS_WITH(bytes, length, "\xFE\xFF");

    return marked ? &utf16_codec : NULL;
}

/* Makes records of a text that has a flit on each line. The first good CRC tells in which order
 * their bytes are written, so the flits before it wait. */
#include <inttypes.h>

#include "check/notes.h"
#include "check/read/flit_line.h"
#include "check/read/readers.h"
#include "cxl/wire/crc16.h"
#include "workload/trace/lines.h"

#define MOST_WAITING 4096U

enum byte_order {
    WIRE_ORDER,
    ALL_REVERSED,  /* as Verilog's %h prints a vector whose bit 0 goes first */
    FLIT_REVERSED, /* the same, but the protocol ID leads */
    UNKNOWN_ORDER,
};

struct hex_flit {
    struct capture_link *link;
    struct record record; /* but for its bytes; a gap has its kind */
    uint8_t bytes[FLIT_WIRE_BYTES];
};

struct hex_file {
    struct checker *checker;
    struct stream *stream;
    crc16_fn *crc16;
    bool is_transcript;
    enum byte_order order;
    uint64_t flit_count;
    size_t waiting_count;
    struct hex_flit waiting[MOST_WAITING];
};

/* The order of bytes */

/* The record then points into `bytes`. */
static struct record arrange(const struct hex_flit *flit, enum byte_order order,
                             uint8_t bytes[FLIT_WIRE_BYTES])
{
    struct record record = flit->record;
    size_t size = record.size_bytes;
    size_t kept = order == WIRE_ORDER ? size : order == FLIT_REVERSED ? size - FLIT_BYTES : 0;

    memcpy(bytes, flit->bytes, FLIT_WIRE_BYTES);
    for (size_t i = kept; i < size; i++)
        bytes[i] = flit->bytes[size - 1 - (i - kept)];
    if (record.kind != RECORD_GAP)
        flitsim_record_flit(&record, bytes, size);
    return record;
}

/* Zeros have a good CRC in any order, and tell nothing. */
static enum byte_order order_by_crc(const struct hex_file *file, const struct hex_flit *flit)
{
    static const uint8_t zeros[FLIT_BYTES];
    uint8_t bytes[FLIT_WIRE_BYTES];

    for (enum byte_order order = WIRE_ORDER; order < UNKNOWN_ORDER; order++) {
        struct record record = arrange(flit, order, bytes);

        if (record.kind == RECORD_CACHEMEM && memcmp(record.bytes, zeros, FLIT_BYTES) != 0 &&
            flitsim_flit_intact(record.bytes, file->crc16))
            return order;
    }
    return UNKNOWN_ORDER;
}

/* Only CXL.cache and CXL.mem have that CRC. Without them the protocol IDs must do. */
static enum flitsim_status order_by_ids(struct hex_file *file, flitsim_error **err)
{
    uint8_t bytes[FLIT_WIRE_BYTES];

    for (file->order = WIRE_ORDER; file->order <= ALL_REVERSED; file->order++) {
        size_t others = 0;

        for (size_t i = 0; i < file->waiting_count; i++)
            others += !(RECORDS(arrange(&file->waiting[i], file->order, bytes).kind) &
                        (RECORDS(RECORD_CACHEMEM) | RECORDS(RECORD_DROPPED)));
        if (2 * others > file->waiting_count)
            return FLITSIM_OK;
    }
    return flitsim_stream_fail_at(
        err, file->stream, file->waiting[0].record.number,
        "none of the first %zu flits has a good CRC, whether byte 0 is first or last; write all 66 "
        "bytes, and compare one with 'flitsim decode'",
        file->waiting_count);
}

/* Transcripts. ModelSim and Questa put "# " before each line, which elsewhere marks a comment. */

static bool has_mark(const struct line *text)
{
    return text->start[0] == '#' && text->start[1] == ' ';
}

static enum line_verdict parse(const struct line *text, bool skips_mark, struct flit_line *line)
{
    return flitsim_flit_line_parse(text->start + (skips_mark && has_mark(text)), text->end, line);
}

/* Reads a copy of the window. */
static bool has_unmarked_flit(struct stream ahead)
{
    const uint8_t *start = ahead.next;
    struct flit_line line;
    struct line text;
    uint64_t number = 0;

    ahead.ended = true;
    while (flitsim_lines_next(&ahead, &number, &text, NULL) == FLITSIM_OK && text.start != NULL &&
           (size_t)(ahead.next - start) <= MAX_WANTED_BYTES)
        if (parse(&text, false, &line) != LINE_OF_OTHER_TEXT)
            return true;
    return false;
}

/* Stops before the first line that has a flit, marked or not, and looks ahead from there. */
static enum flitsim_status detect_transcript(struct hex_file *file, record_number *number,
                                             flitsim_error **err)
{
    struct flit_line line;
    struct line text;

    do {
        TRY(flitsim_lines_take(file->stream, number, &text, err));
        if (text.start == NULL)
            return FLITSIM_OK;
    } while (parse(&text, true, &line) == LINE_OF_OTHER_TEXT);
    file->stream->next = (const uint8_t *)text.start;
    --*number;
    TRY(flitsim_stream_want(file->stream, MAX_WANTED_BYTES, err));
    file->is_transcript = !has_unmarked_flit(*file->stream);
    return FLITSIM_OK;
}

/* Lines */

static enum flitsim_status pass_on(struct hex_file *file, flitsim_error **err)
{
    uint8_t bytes[FLIT_WIRE_BYTES];

    for (size_t i = 0; i < file->waiting_count; i++) {
        struct record record = arrange(&file->waiting[i], file->order, bytes);

        TRY(flitsim_checker_take(file->waiting[i].link, &record, err));
    }
    file->waiting_count = 0;
    return FLITSIM_OK;
}

static enum flitsim_status take_flit(struct hex_file *file, const struct flit_line *line,
                                     record_number number, bool is_known, flitsim_error **err)
{
    struct hex_flit *flit = &file->waiting[file->waiting_count];

    TRY(flitsim_checker_link(file->checker, line->link, line->link_length, &flit->link, err));
    flit->record = (struct record){ is_known ? RECORD_CACHEMEM : RECORD_GAP, line->direction,
                                    number, line->at_ps, .size_bytes = line->digits / 2 };
    memcpy(flit->bytes, line->bytes, FLIT_WIRE_BYTES);
    file->flit_count++;
    if (!is_known)
        flitsim_check_omit(&flit->link->link, &flitsim_file_omissions[OMIT_INCOMPLETE], number);
    if (!is_known && file->order == UNKNOWN_ORDER && file->waiting_count == 0)
        return FLITSIM_OK; /* a design in reset prints any number of these */
    file->waiting_count++;
    if (file->order == UNKNOWN_ORDER)
        file->order = order_by_crc(file, flit);
    if (file->order == UNKNOWN_ORDER && file->waiting_count == MOST_WAITING)
        TRY(order_by_ids(file, err));
    return file->order != UNKNOWN_ORDER ? pass_on(file, err) : FLITSIM_OK;
}

static enum flitsim_status take_line(struct hex_file *file, const struct line *text,
                                     record_number number, flitsim_error **err)
{
    struct flit_line line;
    enum line_verdict verdict = parse(text, file->is_transcript, &line);
    bool is_unfinished = *text->end == '\0';

    if (file->is_transcript && verdict == LINE_OF_FLIT && !has_mark(text))
        return flitsim_stream_fail_at(err, file->stream, number,
                                      "the flits before this one begin with '# ', and were read as "
                                      "a transcript; if they are comments, begin them with //");

    /* A flit of 68 bytes that is cut in its last two is as long as one of 66. */
    if (is_unfinished && (verdict == LINE_WITH_WRONG_LENGTH ||
                          (verdict == LINE_OF_FLIT && file->flit_count > 0 &&
                           line.digits / 2 < file->waiting[0].record.size_bytes))) {
        flitsim_findings_omit(&file->checker->findings, &flitsim_file_omissions[OMIT_CUT_SHORT],
                              number);
        return FLITSIM_OK;
    }
    switch (verdict) {
    case LINE_OF_FLIT:
    case LINE_WITH_UNKNOWN_BITS:
        return take_flit(file, &line, number, verdict == LINE_OF_FLIT, err);
    case LINE_WITH_NO_DIRECTION:
        return flitsim_stream_fail_at(
            err, file->stream, number,
            "the flit has no direction; write before it " DIRECTION_WORDS);
    case LINE_WITH_WRONG_LENGTH:
        return flitsim_stream_fail_at(err, file->stream, number,
                                      "the flit has %zu hex digits; write 132, or 136 with its "
                                      "protocol ID, and keep leading zeros (%%h, not %%0h)",
                                      line.digits);
    default:
        return FLITSIM_OK;
    }
}

enum flitsim_status flitsim_read_hex_flits(struct checker *checker, struct stream *stream,
                                           flitsim_error **err)
{
    struct hex_file *file = ARENA_NEW(&checker->arena, struct hex_file);
    record_number number = 0;

    if (file == NULL)
        return flitsim_fail_memory(err);
    file->checker = checker;
    file->stream = stream;
    file->crc16 = flitsim_crc16_best();
    file->order = UNKNOWN_ORDER;
    TRY(detect_transcript(file, &number, err));
    for (;;) {
        struct line text;

        TRY(flitsim_lines_take(stream, &number, &text, err));
        if (text.start == NULL)
            break;
        TRY(take_line(file, &text, number, err));
    }
    if (file->flit_count == 0)
        return flitsim_stream_fail(
            err, stream,
            "the capture is not pcapng, and no line of it holds a flit; write one as "
            "'down' or 'up' and 132 hex digits, the CRC included");
    if (file->waiting_count > 0)
        TRY(order_by_ids(file, err));
    return pass_on(file, err);
}

/* ChampSim: a little-endian record for each instruction, with no header. The layouts are those of
 * input_instr and cloudsuite_instr in its inc/trace_instruction.h. */
#include <inttypes.h>
#include <string.h>

#include "base/bits.h"
#include "workload/trace/parser.h"

/* Both layouts start with the instruction pointer and two flags. */
#define IS_BRANCH_OFFSET 8U
#define TAKEN_OFFSET 9U
#define COMMON_BYTES 10U
#define LOAD_SLOTS 4U
#define MAX_RECORD_BYTES 96U

/* Of the mean step between instruction pointers, in bits: what code stays below, and the lead that
 * settles the layout. */
#define CODE_STEP_BITS 16U
#define DECISIVE_STEP_BITS 4U

struct layout {
    size_t record_bytes;
    size_t stores_offset;
    unsigned store_slots;
    size_t loads_offset;
};

static const struct layout standard = { 64, 16, 2, 32 };
static const struct layout cloudsuite = { MAX_RECORD_BYTES, 24, 4, 56 };

static bool has_flags(const uint8_t *record)
{
    return (record[IS_BRANCH_OFFSET] | record[TAKEN_OFFSET]) <= 1;
}

static void give_slots(struct parser *parser, enum trace_op op, const uint8_t *slots,
                       unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        uint64_t address = flitsim_load_le64(slots + i * sizeof(address));

        if (address != 0)
            flitsim_parser_give(parser, op, address, 0);
    }
}

static inline enum flitsim_status parse(const struct layout *layout, struct parser *parser,
                                        struct stream *stream, flitsim_error **err)
{
    static const uint8_t zeros[MAX_RECORD_BYTES];

    TRY(flitsim_stream_want(stream, layout->record_bytes, err));
    const uint8_t *record = stream->next;
    size_t held = flitsim_stream_held(stream);

    parser->ended = held == 0;
    if (parser->ended)
        return FLITSIM_OK;
    parser->entry++;
    if (held < layout->record_bytes)
        return flitsim_stream_fail(err, stream,
                                   "record %" PRIu64 ": found %zu bytes, expected %zu; the "
                                   "ChampSim trace is truncated",
                                   parser->entry, held, layout->record_bytes);
    if (!has_flags(record))
        return flitsim_stream_fail(
            err, stream,
            "record %" PRIu64 ": found branch flags %u and %u, expected 0 "
            "or 1; this is damaged, or no ChampSim trace of %zu-byte records",
            parser->entry, record[IS_BRANCH_OFFSET], record[TAKEN_OFFSET], layout->record_bytes);
    if (flitsim_load_le64(record) == 0 && memcmp(record, zeros, layout->record_bytes) == 0)
        return flitsim_stream_fail(err, stream,
                                   "record %" PRIu64 ": found only zeros, expected an instruction; "
                                   "this is damaged, or no ChampSim trace of %zu-byte records",
                                   parser->entry, layout->record_bytes);

    flitsim_parser_perform(parser, OPERATION_FETCH, 0, 0);
    give_slots(parser, TRACE_READ, record + layout->loads_offset, LOAD_SLOTS);
    give_slots(parser, TRACE_WRITE, record + layout->stores_offset, layout->store_slots);
    stream->next += layout->record_bytes;
    return FLITSIM_OK;
}

enum flitsim_status flitsim_parse_champsim(struct parser *parser, struct stream *stream,
                                           flitsim_error **err)
{
    return parse(&standard, parser, stream, err);
}

enum flitsim_status flitsim_parse_cloudsuite(struct parser *parser, struct stream *stream,
                                             flitsim_error **err)
{
    return parse(&cloudsuite, parser, stream, err);
}

struct fit {
    bool plausible;
    uint64_t step_bits;
};

/* Instructions mostly follow each other closely. With the wrong record size, every other
 * "instruction pointer" is a data address or zero, so the steps between them are long. */
static struct fit judge(const struct layout *layout, const uint8_t *bytes, size_t length)
{
    uint64_t records = 0;
    uint64_t good = 0;
    uint64_t bits = 0;
    uint64_t previous = 0;

    if (length < layout->record_bytes)
        return (struct fit){ .plausible = false };
    for (size_t at = 0; at + COMMON_BYTES <= length; at += layout->record_bytes) {
        uint64_t pointer = flitsim_load_le64(bytes + at);

        if (records++ != 0)
            bits += log2_u64((max_u64(pointer, previous) - min_u64(pointer, previous)) | 1);
        good += pointer != 0 && has_flags(bytes + at);
        previous = pointer;
    }
    uint64_t step_bits = records > 1 ? bits / (records - 1) : CODE_STEP_BITS;

    /* A few bad records among good code are left for the parser to report. */
    return (struct fit){ good == records || (good > records / 2 && step_bits < CODE_STEP_BITS),
                         step_bits };
}

enum champsim_guess flitsim_guess_champsim(const uint8_t *bytes, size_t length, bool whole)
{
    struct fit narrow = judge(&standard, bytes, length);
    struct fit wide = judge(&cloudsuite, bytes, length);
    bool narrow_divides = length % standard.record_bytes == 0;
    bool wide_divides = length % cloudsuite.record_bytes == 0;

    if (!wide.plausible)
        return narrow.plausible ? CHAMPSIM_STANDARD : CHAMPSIM_NEITHER;
    if (!narrow.plausible || wide.step_bits + DECISIVE_STEP_BITS <= narrow.step_bits)
        return CHAMPSIM_CLOUDSUITE;
    if (narrow.step_bits + DECISIVE_STEP_BITS <= wide.step_bits)
        return CHAMPSIM_STANDARD;
    if (!whole || narrow_divides == wide_divides)
        return CHAMPSIM_EITHER;
    return narrow_divides ? CHAMPSIM_STANDARD : CHAMPSIM_CLOUDSUITE;
}

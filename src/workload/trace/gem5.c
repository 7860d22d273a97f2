/* gem5's packet trace: a magic word, then the protobuf messages of its src/proto/packet.proto, each
 * after its length. They hold only integers that we need, so no protobuf library is called for. */
#include <inttypes.h>
#include <string.h>

#include "workload/trace/parser.h"

#define MAGIC "gem5"
#define MAX_VARINT_BYTES 10U
#define INSTRUCTION_FETCH_FLAG 0x100U

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
};

enum header_field {
    HEADER_TICKS_PER_SECOND = 3,
    HEADER_NAMES = 4,
};

enum packet_field {
    PACKET_TICK = 1,
    PACKET_COMMAND,
    PACKET_ADDRESS,
    PACKET_SIZE,
    PACKET_FLAGS,
    KEPT_FIELDS,
};

/* The varint fields with low numbers. Zeroed, it has none. */
struct message {
    bool has[KEPT_FIELDS];
    uint64_t value[KEPT_FIELDS];
};

enum effect {
    EFFECT_UNKNOWN,
    EFFECT_READ,
    EFFECT_WRITE,
    EFFECT_NONE, /* memory neither gives data nor gets any that is new */
};

/* Positions in MemCmd::Command of src/mem/packet.hh, at commit b1a44b89c7. */
static const enum effect effects[] = {
    [1] = EFFECT_READ,   /* ReadReq */
    [4] = EFFECT_WRITE,  /* WriteReq */
    [7] = EFFECT_WRITE,  /* WritebackDirty */
    [8] = EFFECT_NONE,   /* WritebackClean */
    [9] = EFFECT_WRITE,  /* WriteClean: dirty data, of which the cache keeps a copy */
    [10] = EFFECT_NONE,  /* CleanEvict */
    [11] = EFFECT_READ,  /* SoftPFReq */
    [12] = EFFECT_READ,  /* SoftPFExReq */
    [13] = EFFECT_READ,  /* HardPFReq */
    [16] = EFFECT_WRITE, /* WriteLineReq */
    [17] = EFFECT_NONE,  /* UpgradeReq */
    [22] = EFFECT_READ,  /* ReadExReq */
    [24] = EFFECT_READ,  /* ReadCleanReq */
    [25] = EFFECT_READ,  /* ReadSharedReq */
};

static bool take_varint(const uint8_t **at, const uint8_t *end, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; *at < end; shift += 7) {
        uint8_t byte = *(*at)++;

        if (shift == 63 && byte > 1)
            return false;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool take_field(const uint8_t **at, const uint8_t *end, struct message *message)
{
    uint64_t key = 0;
    uint64_t skipped = 0;

    if (!take_varint(at, end, &key))
        return false;
    uint64_t number = key >> 3;

    switch (key & 7) {
    case WIRE_VARINT:
        if (number >= KEPT_FIELDS)
            return take_varint(at, end, &skipped);
        message->has[number] = true;
        return take_varint(at, end, &message->value[number]);
    case WIRE_BYTES:
        if (!take_varint(at, end, &skipped))
            return false;
        break;
    case WIRE_FIXED64:
        skipped = sizeof(uint64_t);
        break;
    case WIRE_FIXED32:
        skipped = sizeof(uint32_t);
        break;
    default:
        return false;
    }
    if (skipped > (uint64_t)(end - *at))
        return false;
    *at += skipped;
    return true;
}

/* Record 0 is the header. */
static enum flitsim_status refuse(const struct stream *stream, uint64_t record, const char *found,
                                  const char *expected, flitsim_error **err)
{
    if (record == 0)
        return flitsim_stream_fail(err, stream, "gem5 header: found %s, expected %s", found,
                                   expected);
    return flitsim_stream_fail(err, stream, "record %" PRIu64 ": found %s, expected %s", record,
                               found, expected);
}

static enum flitsim_status take_message(struct stream *stream, uint64_t record,
                                        struct message *message, flitsim_error **err)
{
    uint64_t length = 0;

    TRY(flitsim_stream_want(stream, MAX_VARINT_BYTES, err));
    bool may_be_cut = flitsim_stream_held(stream) < MAX_VARINT_BYTES;
    bool has_length = take_varint(&stream->next, stream->end, &length);

    _Static_assert(MAX_WANTED_BYTES / KIB == 128, "the message states the limit");
    if (has_length ? length > MAX_WANTED_BYTES : !may_be_cut)
        return refuse(stream, record, "a huge length", "a message of at most 128 KiB", err);
    TRY(flitsim_stream_want(stream, has_length ? length : 0, err));
    if (!has_length || flitsim_stream_held(stream) < length)
        return refuse(stream, record, "the end of the trace", "a whole message; it is truncated",
                      err);

    for (const uint8_t *end = stream->next + length; stream->next < end;)
        if (!take_field(&stream->next, end, message))
            return refuse(stream, record, "a malformed field", "a protobuf message", err);
    return FLITSIM_OK;
}

bool flitsim_has_gem5_magic(const struct stream *stream)
{
    return memcmp(stream->next, MAGIC, strlen(MAGIC)) == 0;
}

static enum flitsim_status parse_header(struct parser *parser, struct stream *stream,
                                        flitsim_error **err)
{
    struct message header = { 0 };

    TRY(flitsim_stream_want(stream, strlen(MAGIC), err));
    if (!flitsim_has_gem5_magic(stream))
        return refuse(stream, 0, "other bytes", "\"" MAGIC "\"; check `format`", err);
    stream->next += strlen(MAGIC);
    TRY(take_message(stream, 0, &header, err));

    /* Where a packet trace lists names, gem5's other traces have a number. */
    if (header.has[HEADER_NAMES])
        return refuse(stream, 0, "that of an instruction or dependency trace",
                      "that of a packet trace; record one with a MemTraceProbe", err);
    parser->clock_hz = header.value[HEADER_TICKS_PER_SECOND];
    if (parser->clock_hz == 0)
        return refuse(stream, 0, "no tick rate", "the ticks in a second", err);
    return FLITSIM_OK;
}

static enum flitsim_status perform(struct parser *parser, const struct stream *stream,
                                   const uint64_t *packet, flitsim_error **err)
{
    uint64_t command = packet[PACKET_COMMAND];
    enum effect effect = command < COUNT_OF(effects) ? effects[command] : EFFECT_UNKNOWN;

    if (effect == EFFECT_NONE)
        return FLITSIM_OK;
    const char *expected = effect == EFFECT_UNKNOWN
                               ? "a known command, such as 1 (ReadReq) or 4 (WriteReq)"
                               : flitsim_check_extent(packet[PACKET_ADDRESS], packet[PACKET_SIZE]);
    if (expected == NULL)
        expected = flitsim_parser_set_cycle(parser, packet[PACKET_TICK]);
    if (expected != NULL)
        return flitsim_stream_fail(err, stream,
                                   "record %" PRIu64 ": found command %" PRIu64 " for %" PRIu64
                                   " bytes at 0x%" PRIx64 " on tick %" PRIu64 ", expected %s",
                                   parser->entry, command, packet[PACKET_SIZE],
                                   packet[PACKET_ADDRESS], packet[PACKET_TICK], expected);

    /* A fetch brings a block, so it says nothing of how many instructions ran. */
    if (effect == EFFECT_READ && (packet[PACKET_FLAGS] & INSTRUCTION_FETCH_FLAG) != 0)
        parser->counts.fetches++;
    else
        flitsim_parser_give(parser, effect == EFFECT_READ ? TRACE_READ : TRACE_WRITE,
                            packet[PACKET_ADDRESS], (uint32_t)packet[PACKET_SIZE]);
    return FLITSIM_OK;
}

enum flitsim_status flitsim_parse_gem5(struct parser *parser, struct stream *stream,
                                       flitsim_error **err)
{
    struct message packet = { 0 };

    if (parser->entry == 0)
        TRY(parse_header(parser, stream, err));
    TRY(flitsim_stream_want(stream, 1, err));
    parser->ended = flitsim_stream_held(stream) == 0;
    if (parser->ended)
        return FLITSIM_OK;

    TRY(take_message(stream, ++parser->entry, &packet, err));
    for (unsigned field = PACKET_TICK; field <= PACKET_SIZE; field++)
        if (!packet.has[field])
            return refuse(stream, parser->entry, "another kind of message",
                          "a packet with a tick, a command, an address and a size; of gem5's "
                          "traces, only packet traces can be read",
                          err);
    return perform(parser, stream, packet.value, err);
}

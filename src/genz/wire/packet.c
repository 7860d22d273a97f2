/* Between a packet's record and its bytes. The rows of layout.h expand here to shifts and masks. */
#include "genz/wire/packet.h"

#include "base/bits.h"
#include "genz/wire/crc.h"
#include "genz/wire/layout.h"

/* The fields that follow from the others. */
struct derived {
    uint32_t len, pcrc, ecrc, pad_bytes;
};

const uint8_t flitsim_genz_formats[OCL_CONTROL + 1][32] = {
    [OCL_CORE64] = {
        [GENZ_OP_ACK] = GENZ_ACK,
        [GENZ_OP_READ_RESPONSE] = GENZ_READ_RESPONSE,
        [GENZ_OP_WRITE] = GENZ_WRITE,
        [GENZ_OP_WRITE_PARTIAL] = GENZ_WRITE_PARTIAL,
        [GENZ_OP_READ] = GENZ_READ,
    },
    [OCL_CONTROL] = {
        [GENZ_OP_ACK] = GENZ_ACK,
        [GENZ_OP_READ_RESPONSE] = GENZ_READ_RESPONSE,
        [GENZ_OP_WRITE] = GENZ_CONTROL_WRITE,
        [GENZ_OP_EVENT] = GENZ_EVENT,
        [GENZ_OP_READ] = GENZ_CONTROL_READ,
    },
};

#define SHAPE(format, body, least, most, mgr_uuid) [format] = { body, mgr_uuid, least, most },
const struct genz_shape flitsim_genz_shapes[GENZ_FORMAT_COUNT] = { GENZ_FORMATS(SHAPE) };

#define BASE_WORDS(format, body, least, most, mgr_uuid) \
    [format] = GENZ_LEAST_WORDS + (body) + (mgr_uuid) * (UUID_BYTES / GENZ_WORD_BYTES),
const uint8_t flitsim_genz_base_words[GENZ_FORMAT_COUNT] = { GENZ_FORMATS(BASE_WORDS) };

#define PUT(name, word, lsb, width, from, member) \
    words[word] |= (uint32_t)(((uint64_t)(member) >> (from)&flitsim_ones(width)) << (lsb));
#define GET(name, word, lsb, width, from, member) \
    (member) |= (__typeof__(member))((words[word] >> (lsb)&flitsim_ones(width)) << (from));

#define PUT_FORMAT(format, ...) \
    case format:                \
        format##_ROWS(PUT) break;
#define GET_FORMAT(format, ...) \
    case format:                \
        format##_ROWS(GET) break;

/* The four below add bits to what starts as zeros. */
static void put_fields(enum genz_format format, const struct genz_fields *fields,
                       const struct derived *derived, uint32_t words[WORD_COUNT])
{
    GENZ_COMMON_ROWS(PUT)
    GENZ_FRAMING_ROWS(PUT)
    switch (format) {
        GENZ_FORMATS(PUT_FORMAT)
    case GENZ_FORMAT_COUNT:
        break;
    }
}

static void get_common(const uint32_t words[WORD_COUNT], struct genz_fields *fields)
{
    GENZ_COMMON_ROWS(GET)
}

static void get_framing(const uint32_t words[WORD_COUNT], struct derived *derived)
{
    GENZ_FRAMING_ROWS(GET)
}

static void get_own(enum genz_format format, const uint32_t words[WORD_COUNT],
                    struct genz_fields *fields, struct derived *derived)
{
    switch (format) {
        GENZ_FORMATS(GET_FORMAT)
    case GENZ_FORMAT_COUNT:
        break;
    }
}

static uint8_t *write_word(uint8_t *at, uint32_t word)
{
    flitsim_store_le32(at, word);
    return at + GENZ_WORD_BYTES;
}

static uint8_t *write_bytes(uint8_t *at, const uint8_t *bytes, size_t size_bytes)
{
    memcpy(at, bytes, size_bytes);
    return at + size_bytes;
}

static const uint8_t *read_word(const uint8_t *at, uint32_t *word)
{
    *word = flitsim_load_le32(at);
    return at + GENZ_WORD_BYTES;
}

static const uint8_t *read_bytes(const uint8_t *at, uint8_t *bytes, size_t size_bytes)
{
    memcpy(bytes, at, size_bytes);
    return at + size_bytes;
}

size_t flitsim_genz_join(enum genz_format format, const uint32_t words[WORD_COUNT],
                         const struct genz_packet *packet, uint8_t bytes[GENZ_MOST_BYTES])
{
    const struct genz_shape *shape = &flitsim_genz_shapes[format];
    const struct genz_fields *fields = &packet->fields;
    size_t padded_bytes = round_up(fields->payload_bytes, GENZ_WORD_BYTES);
    uint8_t *at = bytes;

    for (unsigned word = WORD_DW0; word <= WORD_DW2; word++)
        at = write_word(at, words[word]);
    if (fields->gc)
        at = write_word(at, words[WORD_SIDS]);
    if (fields->rk)
        at = write_word(at, words[WORD_RKEY]);
    for (unsigned i = 0; i < shape->body_words; i++)
        at = write_word(at, words[WORD_BODY0 + i]);
    if (padded_bytes != 0) {
        write_word(at + padded_bytes - GENZ_WORD_BYTES, 0);
        write_bytes(at, packet->payload, fields->payload_bytes);
        at += padded_bytes;
    }
    if (shape->has_mgr_uuid)
        at = write_bytes(at, packet->mgr_uuid.bytes, UUID_BYTES);
    if (fields->nh)
        at = write_bytes(at, packet->next_header, GENZ_NEXT_HEADER_BYTES);
    return (size_t)(write_word(at, words[WORD_LAST]) - bytes);
}

void flitsim_genz_seal(uint8_t *bytes, size_t size_bytes)
{
    size_t covered_bytes = size_bytes - GENZ_ECRC_BYTES;
    uint32_t ecrc = flitsim_genz_ecrc(bytes, covered_bytes);

    for (unsigned i = 0; i < GENZ_ECRC_BYTES; i++)
        bytes[covered_bytes + i] = (uint8_t)(ecrc >> 8 * i);
}

ALL_INLINED size_t flitsim_genz_pack(const struct genz_packet *packet,
                                     uint8_t bytes[GENZ_MOST_BYTES])
{
    const struct genz_fields *fields = &packet->fields;
    enum genz_format format = flitsim_genz_format(fields);
    unsigned len = flitsim_genz_words(fields);
    uint32_t words[WORD_COUNT] = { 0 };
    struct derived derived = {
        .len = len,
        .pcrc = flitsim_genz_pcrc(fields->vc, len),
        .pad_bytes = -(uint32_t)fields->payload_bytes % GENZ_WORD_BYTES,
    };

    assert(len <= GENZ_MOST_WORDS);
    put_fields(format, fields, &derived, words);

    size_t size_bytes = flitsim_genz_join(format, words, packet, bytes);

    flitsim_genz_seal(bytes, size_bytes);
    return size_bytes;
}

/* The words that every packet has. They say which others there are. */
static void read_ends(const uint8_t *bytes, size_t size_bytes, uint32_t words[WORD_COUNT])
{
    const uint8_t *at = bytes;

    memset(words, 0, WORD_COUNT * sizeof(words[0]));
    for (unsigned word = WORD_DW0; word <= WORD_DW2; word++)
        at = read_word(at, &words[word]);
    read_word(bytes + size_bytes - GENZ_WORD_BYTES, &words[WORD_LAST]);
}

bool flitsim_genz_split(const uint8_t *bytes, size_t size_bytes, uint32_t words[WORD_COUNT],
                        struct genz_packet *packet)
{
    const uint8_t *at = bytes + GENZ_HEADER_BYTES;
    struct genz_fields ends = { 0 };
    struct derived derived = { 0 };

    read_ends(bytes, size_bytes, words);
    get_common(words, &ends);
    if (ends.gc && size_bytes > GENZ_LEAST_BYTES)
        at = read_word(at, &words[WORD_SIDS]);
    packet->fields = (struct genz_fields){ .opclasses = GENZ_EXPLICIT };
    get_common(words, &packet->fields);

    enum genz_format format = flitsim_genz_format(&ends);
    const struct genz_shape *shape = &flitsim_genz_shapes[format];

    get_own(format, words, &ends, &derived);

    size_t other_bytes = flitsim_genz_words(&ends) * GENZ_WORD_BYTES + derived.pad_bytes;

    if (size_bytes < other_bytes + shape->least_payload_bytes ||
        size_bytes > other_bytes + shape->most_payload_bytes)
        return false;
    packet->fields.payload_bytes = (uint16_t)(size_bytes - other_bytes);
    if (ends.rk)
        at = read_word(at, &words[WORD_RKEY]);
    for (unsigned i = 0; i < shape->body_words; i++)
        at = read_word(at, &words[WORD_BODY0 + i]);
    if (size_bytes + derived.pad_bytes > other_bytes)
        at = read_bytes(at, packet->payload, size_bytes + derived.pad_bytes - other_bytes);
    if (shape->has_mgr_uuid)
        at = read_bytes(at, packet->mgr_uuid.bytes, UUID_BYTES);
    if (ends.nh)
        read_bytes(at, packet->next_header, GENZ_NEXT_HEADER_BYTES);
    get_own(format, words, &packet->fields, &derived);
    return true;
}

ALL_INLINED enum genz_reception flitsim_genz_unpack(const uint8_t *bytes, size_t size_bytes,
                                                    struct genz_packet *packet)
{
    uint32_t words[WORD_COUNT];
    struct genz_fields header = { 0 };
    struct derived derived = { 0 };

    read_ends(bytes, size_bytes, words);
    get_common(words, &header);
    get_framing(words, &derived);
    if (derived.pcrc != flitsim_genz_pcrc(header.vc, derived.len))
        return GENZ_BAD_PCRC;
    if (derived.len * GENZ_WORD_BYTES != size_bytes ||
        derived.ecrc != flitsim_genz_ecrc(bytes, size_bytes - GENZ_ECRC_BYTES))
        return GENZ_BAD_ECRC;
    return flitsim_genz_split(bytes, size_bytes, words, packet) ? GENZ_RECEIVED : GENZ_MISSHAPEN;
}

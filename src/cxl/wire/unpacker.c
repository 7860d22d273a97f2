/* A flit is first surveyed and held to the rules, and only then are its messages passed on. */
#include "cxl/wire/unpacker.h"

#define STEP static inline __attribute__((always_inline))

#define FLIT_WORDS (FLIT_PAYLOAD_BYTES / 8U)
#define MEMO_BITS 10U

struct found {
    struct place place;
    uint8_t slot;
};

/* The valid messages of a legal flit, from the lowest bit up, and its data. */
struct finds {
    uint8_t plain_count;
    uint8_t header_count;
    uint8_t owed;                                 /* chunks, after it */
    uint8_t data_slots;                           /* a bit for each slot that holds a chunk */
    struct found plain[FLIT_SLOTS * MOST_PLACES]; /* without data */
    struct found headers[MOST_PLACES];            /* all from one slot */
};

struct survey_memo {
    uint64_t valid_bits[DIRECTION_COUNT][2][SLOT_FORMATS][2]; /* as flitsim_slot_formats */
    struct memory_of_flit {
        uint64_t context; /* all else that the survey goes by; 0 in an empty one */
        uint64_t valid[FLIT_WORDS];
        struct finds finds;
    } flits[1U << MEMO_BITS];
};

/* What a protocol flit holds, as far as it has been read. */
struct survey {
    uint64_t header;
    uint64_t counts; /* of messages: four bits for each channel */
    unsigned plain_count;
    unsigned header_count;
    unsigned owed;        /* chunks */
    unsigned data_slots;  /* a bit for each slot that holds a chunk */
    unsigned passed_over; /* a bit for each channel that left a place empty in a slot in use */
};

STEP unsigned format_number(uint64_t header, unsigned slot)
{
    return (unsigned)(header >> FIELD_LSB(FLIT_SLOT_FORMAT(slot))) % SLOT_FORMATS;
}

STEP unsigned transfer_of(uint64_t header)
{
    return (flitsim_bits_get(&header, FLIT_BE) ? TRANSFER_ENABLES : 0U) |
           (flitsim_bits_get(&header, FLIT_SZ) ? 0U : TRANSFER_HALF);
}

/* Holds the data headers, which are all in, to the flit's BE and Sz. */
STEP const char *open_transfer(struct survey *survey, enum channel channel, bool multi_header)
{
    unsigned transfer = transfer_of(survey->header);

    if (UNLIKELY(!multi_header && survey->header_count > 1))
        return "a multi-header slot on a link that has them disabled";
    if (UNLIKELY(transfer != TRANSFER_LINE)) {
        if (survey->header_count > 1)
            return "a multi-header slot with byte enables or 32-byte data";
        if ((transfer & TRANSFER_ENABLES) && channel != M2S_RWD && channel != D2H_DATA)
            return "byte enables on a channel that has none";
        if ((transfer & TRANSFER_HALF) && channel == M2S_RWD)
            return "32-byte data on M2S RwD";
    }
    survey->owed += survey->header_count * flitsim_transfer_chunks(transfer);
    return NULL;
}

STEP const char *survey_slot(struct survey *survey, struct finds *finds, const uint8_t *flit,
                             uint8_t number, const struct slot_format *format, bool multi_header)
{
    const uint8_t *slot = flit + number * CHUNK_BYTES;
    const struct place *end = format->places + format->place_count;
    unsigned earlier_headers = survey->header_count;
    unsigned empty = 0; /* these two have a bit for each channel */
    unsigned used = 0;

    for (const struct place *place = format->places; place < end; place++) {
        unsigned channel = place->channel;

        if (!(slot[place->lsb / 8] >> place->lsb % 8 & 1)) {
            empty |= 1U << channel;
            continue;
        }
        used |= 1U << channel;
        survey->counts += UINT64_C(1) << 4 * channel;
        if (UNLIKELY(empty >> channel & 1))
            return "a message after an empty place of its kind in the slot";
        if (UNLIKELY((survey->counts >> 4 * channel & 15) >
                     flitsim_channels[channel].most_per_flit))
            return "more messages of one channel than a flit may hold";
        if (!flitsim_carries_data(channel))
            finds->plain[survey->plain_count++] = (struct found){ *place, number };
        else if (LIKELY(earlier_headers == 0))
            finds->headers[survey->header_count++] = (struct found){ *place, number };
        else
            return "two data headers outside a multi-header slot";
    }
    if (used == 0)
        return NULL;

    /* Several headers must share a slot, so a single place earlier on was not open to them. */
    if (survey->header_count > earlier_headers + 1)
        used &= ~(1U << finds->headers[0].place.channel);
    if (UNLIKELY(used & survey->passed_over))
        return "a message after an empty place of its kind in an earlier slot";
    survey->passed_over |= empty;
    if (survey->header_count == earlier_headers)
        return NULL;
    return open_transfer(survey, finds->headers[0].place.channel, multi_header);
}

NEVER_INLINED static const char *survey_flit(struct finds *finds, const struct unpacker *unpacker,
                                             const uint8_t *flit)
{
    struct survey state = { .header = flitsim_load_le64(flit), .owed = unpacker->rollover };
    struct survey *survey = &state;

    if (UNLIKELY(flitsim_bits_get(&survey->header, FLIT_TYPE)))
        return "a control flit in the place of a protocol flit";

#pragma GCC unroll 4
    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++) {
        unsigned number = format_number(survey->header, slot);
        const struct slot_format *format = flitsim_slot_format(unpacker->direction, slot, number);

        if (slot != 0 && survey->owed != 0) {
            if (UNLIKELY(number != FORMAT_G0))
                return "a slot other than G0 where data is owed";
            survey->data_slots |= 1U << slot;
            survey->owed--;
            continue;
        }
        if (UNLIKELY(slot != 0 && number == FORMAT_G0))
            return "a G0 slot where no data is owed";
        if (UNLIKELY(!format->defined))
            return "a reserved slot format";

        const char *broken =
            survey_slot(survey, finds, flit, (uint8_t)slot, format, unpacker->multi_header);

        if (UNLIKELY(broken != NULL))
            return broken;
    }
    finds->plain_count = (uint8_t)survey->plain_count;
    finds->header_count = (uint8_t)survey->header_count;
    finds->owed = (uint8_t)survey->owed;
    finds->data_slots = (uint8_t)survey->data_slots;
    return NULL;
}

/* The memo */

struct survey_memo *flitsim_survey_memo_new(struct arena *arena)
{
    struct survey_memo *memo = ARENA_NEW(arena, struct survey_memo);

    for (unsigned i = 0; memo != NULL && i < DIRECTION_COUNT * 2 * SLOT_FORMATS; i++) {
        unsigned direction = i / SLOT_FORMATS / 2;
        unsigned generic = i / SLOT_FORMATS % 2;
        const struct slot_format *format =
            &flitsim_slot_formats[direction][generic][i % SLOT_FORMATS];

        for (const struct place *place = format->places;
             place < format->places + format->place_count; place++)
            memo->valid_bits[direction][generic][i % SLOT_FORMATS][place->lsb / 64] |=
                UINT64_C(1) << place->lsb % 64;
    }
    return memo;
}

/* As survey_flit(), but `*finds` is set to where they are. The unpacker has a memo. */
STEP const char *recall_flit(const struct finds **finds, const struct unpacker *unpacker,
                             const uint8_t *flit)
{
    const uint64_t shape_bits =
        flitsim_ones(FIELD_LSB(FLIT_SLOT3) + FIELD_WIDTH(FLIT_SLOT3)) & ~(1U << FIELD_LSB(FLIT_AK));
    uint64_t header = flitsim_load_le64(flit);
    uint64_t context = (header & shape_bits) << 8 | unpacker->rollover << 3 |
                       (unsigned)unpacker->direction << 2 | (unsigned)unpacker->multi_header << 1 |
                       1;
    uint64_t valid[FLIT_WORDS];
    uint64_t hash = context;
    uint64_t differences = 0;

#pragma GCC unroll 8
    for (unsigned word = 0; word < FLIT_WORDS; word++) {
        valid[word] = flitsim_load_le64(flit + 8 * word) &
                      unpacker->memo->valid_bits[unpacker->direction][word >= 2]
                                                [format_number(header, word / 2)][word % 2];
        hash = 3 * hash + valid[word];
    }

    struct memory_of_flit *known =
        &unpacker->memo->flits[(hash ^ hash >> 32) * GOLDEN_RATIO_64 >> (64 - MEMO_BITS)];

#pragma GCC unroll 8
    for (unsigned word = 0; word < FLIT_WORDS; word++)
        differences |= known->valid[word] ^ valid[word];
    *finds = &known->finds;
    if (LIKELY((differences | (known->context ^ context)) == 0))
        return NULL;

    const char *broken = survey_flit(&known->finds, unpacker, flit);

    known->context = broken == NULL ? context : 0;
    memcpy(known->valid, valid, sizeof(valid));
    return broken;
}

/* Passing messages on */

STEP void read_message(const uint8_t *flit, struct found found, unsigned transfer,
                       struct message *message)
{
    const uint8_t *bytes = flit + found.slot * CHUNK_BYTES;
    uint64_t slot[2] = { flitsim_load_le64(bytes), flitsim_load_le64(bytes + 8) };

    flitsim_slot_get(slot, found.place, message->bits);
    message->channel = found.place.channel;
    message->transfer = (uint8_t)transfer;
}

/* Every slot is copied, and only those with data are kept, so that there is no branch to guess. */
STEP void queue_chunks(struct unpacker *unpacker, const uint8_t *flit, unsigned data_slots)
{
    unsigned next = unpacker->next_chunk;

#pragma GCC unroll 4
    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++) {
        memcpy(unpacker->chunks[next % UNPACKER_RING], flit + slot * CHUNK_BYTES, CHUNK_BYTES);
        next += data_slots >> slot & 1;
    }
    unpacker->next_chunk = next;
}

static void pass_on_data(struct unpacker *unpacker, unpacked_fn *unpacked, void *context)
{
    for (;;) {
        struct message *message = &unpacker->headers[unpacker->oldest_header % UNPACKER_RING];
        unsigned first = unpacker->oldest_chunk;
        unsigned count = flitsim_transfer_chunks(message->transfer);

        /* With no header waiting there is no chunk either. */
        if (unpacker->next_chunk - first < count)
            return;
#pragma GCC unroll 4
        for (unsigned i = 0; i < LINE_BYTES / CHUNK_BYTES; i++) {
            memcpy(message->data + i * CHUNK_BYTES, unpacker->chunks[(first + i) % UNPACKER_RING],
                   CHUNK_BYTES);
        }
        if (message->transfer & TRANSFER_ENABLES) {
            message->byte_enables =
                flitsim_load_le64(unpacker->chunks[(first + count - 1) % UNPACKER_RING]);
        }
        unpacker->oldest_header++;
        unpacker->oldest_chunk += count;
        unpacked(context, message);
    }
}

const char *flitsim_unpack(struct unpacker *unpacker, const uint8_t flit[FLIT_PAYLOAD_BYTES],
                           unpacked_fn *unpacked, void *context)
{
    if (flitsim_unpacker_expects_all_data(unpacker)) {
        unpacker->rollover -= FLIT_SLOTS;
        queue_chunks(unpacker, flit, (1U << FLIT_SLOTS) - 1);
        pass_on_data(unpacker, unpacked, context);
        return NULL;
    }

    struct finds own;
    const struct finds *finds = &own;
    const char *broken = LIKELY(unpacker->memo != NULL) ? recall_flit(&finds, unpacker, flit)
                                                        : survey_flit(&own, unpacker, flit);

    if (UNLIKELY(broken != NULL))
        return broken;
    unpacker->rollover = finds->owed;
    queue_chunks(unpacker, flit, finds->data_slots);
    for (unsigned i = 0; i < finds->header_count; i++) {
        read_message(flit, finds->headers[i], transfer_of(flitsim_load_le64(flit)),
                     &unpacker->headers[unpacker->next_header++ % UNPACKER_RING]);
    }
    for (unsigned i = 0; i < finds->plain_count; i++) {
        struct message message;

        read_message(flit, finds->plain[i], TRANSFER_LINE, &message);
        unpacked(context, &message);
    }
    pass_on_data(unpacker, unpacked, context);
    return NULL;
}

void flitsim_unpacker_join(struct unpacker *unpacker, unsigned rollover)
{
    assert(rollover < FLIT_SLOTS && unpacker->next_header == 0);
    if (rollover == 0)
        return;
    unpacker->rollover = rollover;
    unpacker->headers[unpacker->next_header++].channel = UNSEEN_CHANNEL;
    unpacker->next_chunk = flitsim_transfer_chunks(TRANSFER_LINE) - rollover;
}

bool flitsim_roll_over(enum direction direction, const uint8_t flit[FLIT_PAYLOAD_BYTES],
                       unsigned *rollover)
{
    struct unpacker unpacker = { direction, .multi_header = true, .rollover = *rollover };
    struct finds finds = { .owed = (uint8_t)(*rollover - FLIT_SLOTS) };

    if (*rollover < FLIT_SLOTS && survey_flit(&finds, &unpacker, flit) != NULL)
        return false;
    *rollover = finds.owed;
    return true;
}

const char *flitsim_lone_flit_breaks(enum direction direction,
                                     const uint8_t flit[FLIT_PAYLOAD_BYTES])
{
    struct unpacker unpacker = { .direction = direction, .multi_header = true };
    uint64_t header = flitsim_load_le64(flit);
    struct finds finds;

    if (flitsim_bits_get(&header, FLIT_TYPE))
        return NULL;

    /* Any number of the leading G0 slots may have rolled over. */
    for (;;) {
        const char *broken = survey_flit(&finds, &unpacker, flit);

        if (broken == NULL || ++unpacker.rollover == FLIT_SLOTS ||
            format_number(header, unpacker.rollover) != FORMAT_G0)
            return broken;
    }
}

/* A flit is first surveyed and held to the rules, and only then are its messages passed on. */
#include "cxl/wire/unpacker.h"

struct found {
    struct place place;
    uint8_t slot;
};

/* What a protocol flit holds. */
struct survey {
    uint64_t slots[FLIT_SLOTS][2];
    struct found plain[FLIT_SLOTS * MOST_PLACES]; /* the messages without data */
    struct found headers[MOST_PLACES];            /* the data headers, all from one slot */
    unsigned plain_count;
    unsigned header_count;
    unsigned transfer;    /* of those headers */
    unsigned data_slots;  /* a bit for each slot that holds a chunk */
    unsigned owed;        /* chunks, as of the slot being surveyed */
    unsigned passed_over; /* a bit for each channel that left a place empty in a slot in use */
    uint8_t counts[CHANNEL_COUNT];
};

static unsigned format_number(uint64_t header, unsigned slot)
{
    return (unsigned)(header >> FIELD_LSB(FLIT_SLOT_FORMAT(slot))) % SLOT_FORMATS;
}

/* Holds the data headers, which are all in, to the flit's BE and Sz. */
static const char *open_transfer(struct survey *survey, bool multi_header)
{
    enum channel channel = survey->headers[0].place.channel;
    unsigned transfer = (flitsim_bits_get(survey->slots[0], FLIT_BE) ? TRANSFER_ENABLES : 0U) |
                        (flitsim_bits_get(survey->slots[0], FLIT_SZ) ? 0U : TRANSFER_HALF);

    if (survey->header_count > 1 && !multi_header)
        return "a multi-header slot on a link that has them disabled";
    if (transfer != TRANSFER_LINE) {
        if (survey->header_count > 1)
            return "a multi-header slot with byte enables or 32-byte data";
        if ((transfer & TRANSFER_ENABLES) && channel != M2S_RWD && channel != D2H_DATA)
            return "byte enables on a channel that has none";
        if ((transfer & TRANSFER_HALF) && channel == M2S_RWD)
            return "32-byte data on M2S RwD";
    }
    survey->transfer = transfer;
    survey->owed += survey->header_count * flitsim_transfer_chunks(transfer);
    return NULL;
}

static const char *survey_messages(struct survey *survey, unsigned slot,
                                   const struct slot_format *format, bool multi_header)
{
    const uint64_t *words = survey->slots[slot];
    unsigned earlier_headers = survey->header_count;
    unsigned empty = 0; /* these two have a bit for each channel */
    unsigned used = 0;

    for (unsigned i = 0; i < format->place_count; i++) {
        struct found found = { format->places[i], (uint8_t)slot };
        enum channel channel = found.place.channel;

        if (!(words[found.place.lsb / 64] >> found.place.lsb % 64 & 1)) {
            empty |= 1U << channel;
            continue;
        }
        used |= 1U << channel;
        if (UNLIKELY(empty >> channel & 1))
            return "a message after an empty place of its kind in the slot";
        if (UNLIKELY(++survey->counts[channel] > flitsim_channels[channel].most_per_flit))
            return "more messages of one channel than a flit may hold";
        if (!flitsim_carries_data(channel))
            survey->plain[survey->plain_count++] = found;
        else if (LIKELY(earlier_headers == 0))
            survey->headers[survey->header_count++] = found;
        else
            return "two data headers outside a multi-header slot";
    }

    /* Several headers must share a slot, so a single place earlier on was not open to them. */
    if (survey->header_count > earlier_headers + 1)
        survey->passed_over &= ~(1U << survey->headers[0].place.channel);
    if (UNLIKELY(used & survey->passed_over))
        return "a message after an empty place of its kind in an earlier slot";
    if (used != 0)
        survey->passed_over |= empty;
    return survey->header_count > earlier_headers ? open_transfer(survey, multi_header) : NULL;
}

static const char *survey_flit(struct survey *survey, const struct unpacker *unpacker,
                               const uint8_t *flit)
{
    uint64_t header = flitsim_load_le64(flit);

    /* The lists are long and seldom full, so only their counts are cleared. */
    survey->plain_count = 0;
    survey->header_count = 0;
    survey->transfer = TRANSFER_LINE;
    survey->data_slots = 0;
    survey->owed = unpacker->rollover;
    survey->passed_over = 0;
    memset(survey->counts, 0, sizeof(survey->counts));

    if (flitsim_bits_get(&header, FLIT_TYPE))
        return "a control flit in the place of a protocol flit";
    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++) {
        unsigned number = format_number(header, slot);

        if (slot != 0 && survey->owed != 0) {
            if (UNLIKELY(number != FORMAT_G0))
                return "a slot other than G0 where data is owed";
            survey->data_slots |= 1U << slot;
            survey->owed--;
            continue;
        }

        const struct slot_format *format = flitsim_slot_format(unpacker->direction, slot, number);

        if (UNLIKELY(slot != 0 && number == FORMAT_G0))
            return "a G0 slot where no data is owed";
        if (UNLIKELY(!format->defined))
            return "a reserved slot format";
        survey->slots[slot][0] = flitsim_load_le64(flit + (size_t)slot * CHUNK_BYTES);
        survey->slots[slot][1] = flitsim_load_le64(flit + (size_t)slot * CHUNK_BYTES + 8);

        const char *broken = survey_messages(survey, slot, format, unpacker->multi_header);

        if (UNLIKELY(broken != NULL))
            return broken;
    }
    return NULL;
}

static inline void read_message(const struct survey *survey, struct found found, unsigned transfer,
                                struct message *message)
{
    flitsim_slot_get(survey->slots[found.slot], found.place, message->bits);
    message->channel = found.place.channel;
    message->transfer = (uint8_t)transfer;
}

/* Gives the chunks in `data_slots` to the waiting headers, oldest first. */
static void take_chunks(struct unpacker *unpacker, const uint8_t *flit, unsigned data_slots,
                        unpacked_fn *unpacked, void *context)
{
    for (; data_slots != 0; data_slots &= data_slots - 1) {
        const uint8_t *chunk = flit + (size_t)__builtin_ctz(data_slots) * CHUNK_BYTES;
        struct message *message = &unpacker->waiting[unpacker->oldest % UNPACKER_WAITING];
        size_t index = unpacker->chunks_taken++;
        bool last = unpacker->chunks_taken == flitsim_transfer_chunks(message->transfer);

        if ((message->transfer & TRANSFER_ENABLES) && last)
            message->byte_enables = flitsim_load_le64(chunk);
        else
            memcpy(message->data + index * CHUNK_BYTES, chunk, CHUNK_BYTES);
        if (last) {
            unpacker->chunks_taken = 0;
            unpacker->oldest++;
            unpacked(context, message);
        }
    }
}

const char *flitsim_unpack(struct unpacker *unpacker, const uint8_t flit[FLIT_PAYLOAD_BYTES],
                           unpacked_fn *unpacked, void *context)
{
    if (flitsim_unpacker_expects_all_data(unpacker)) {
        unpacker->rollover -= FLIT_SLOTS;
        take_chunks(unpacker, flit, (1U << FLIT_SLOTS) - 1, unpacked, context);
        return NULL;
    }

    struct survey survey;
    const char *broken = survey_flit(&survey, unpacker, flit);

    if (UNLIKELY(broken != NULL))
        return broken;
    unpacker->rollover = survey.owed;
    for (unsigned i = 0; i < survey.plain_count; i++) {
        struct message message;

        read_message(&survey, survey.plain[i], TRANSFER_LINE, &message);
        unpacked(context, &message);
    }
    for (unsigned i = 0; i < survey.header_count; i++) {
        read_message(&survey, survey.headers[i], survey.transfer,
                     &unpacker->waiting[unpacker->next++ % UNPACKER_WAITING]);
    }
    take_chunks(unpacker, flit, survey.data_slots, unpacked, context);
    return NULL;
}

const char *flitsim_lone_flit_breaks(enum direction direction,
                                     const uint8_t flit[FLIT_PAYLOAD_BYTES])
{
    struct unpacker unpacker = { .direction = direction, .multi_header = true };
    uint64_t header = flitsim_load_le64(flit);
    struct survey survey;

    if (flitsim_bits_get(&header, FLIT_TYPE))
        return NULL;

    /* Any number of the leading G0 slots may have rolled over. */
    for (;;) {
        const char *broken = survey_flit(&survey, &unpacker, flit);

        if (broken == NULL || ++unpacker.rollover == FLIT_SLOTS ||
            format_number(header, unpacker.rollover) != FORMAT_G0)
            return broken;
    }
}

#include "check/analyser.h"

#include "cxl/link/credits.h"
#include "cxl/link/retry.h"

/* One direction, while a flit of it is read. */
struct reading {
    struct analyser *analyser;
    struct analysed_stream *stream;
    enum direction direction;
    uint64_t sent_ps;
};

static struct reading reading_of(struct link_tap *tap, enum direction direction)
{
    struct analyser *analyser = CONTAINER_OF(tap, struct analyser, tap);

    return (struct reading){ analyser, &analyser->streams[direction], direction,
                             analyser->setup.clock->now_ps };
}

static void tell(const struct reading *reading, struct sighting *seen)
{
    const struct analyser_setup *setup = &reading->analyser->setup;

    seen->direction = reading->direction;
    seen->at_ps = setup->clock->now_ps;
    seen->sent_ps = reading->sent_ps;
    setup->found(setup->context, seen);
}

/* CXL.io */

static void read_tlp(const struct reading *reading, const struct frame *frame)
{
    struct sighting seen = { .kind = SEEN_TLP, .tlp.sequence = frame->sequence };
    struct tlp tlp;
    const char *broken = flitsim_tlp_unpack(frame->bytes, frame->size_bytes, &tlp);

    seen.tlp.header = tlp.header;
    seen.tlp.prefix = tlp.prefix;
    if (broken == NULL)
        memcpy(seen.tlp.payload, tlp.payload,
               min_u64(flitsim_tlp_payload_bytes(&tlp.header), KEPT_PAYLOAD_BYTES));
    seen.fault = !frame->crc_ok                   ? "bad LCRC"
                 : frame->kind == FRAME_NULLIFIED ? "nullified"
                                                  : broken;
    tell(reading, &seen);
}

static void read_io(const struct reading *reading, const uint8_t piece[IO_PIECE_BYTES])
{
    struct frame frame;

    for (size_t at = 0; flitsim_deframe(&reading->stream->deframer, piece, &at, &frame);) {
        if (frame.kind == FRAME_DLLP)
            tell(reading, &(struct sighting){ .kind = SEEN_DLLP,
                                              .fault = frame.crc_ok ? NULL : "bad CRC",
                                              .dllp = frame.dllp });
        else if (frame.kind == FRAME_ERROR)
            tell(reading, &(struct sighting){ .kind = SEEN_TLP, .fault = "bad framing" });
        else
            read_tlp(reading, &frame);
    }
}

/* CXL.cache and CXL.mem */

static void take_message(void *context, const struct message *message)
{
    tell(context, &(struct sighting){ .kind = SEEN_MESSAGE, .message = *message });
}

bool flitsim_looks_like_control(const uint8_t bytes[FLIT_BYTES])
{
    static const uint8_t empty[FLIT_PAYLOAD_BYTES - CHUNK_BYTES];
    uint64_t header = flitsim_load_le64(bytes);

    return flitsim_bits_get(&header, FLIT_TYPE) &&
           memcmp(bytes + CHUNK_BYTES, empty, sizeof(empty)) == 0;
}

static bool is_control(const struct reading *reading, const uint8_t bytes[FLIT_BYTES])
{
    const struct analysed_stream *stream = reading->stream;
    uint64_t header = flitsim_load_le64(bytes);

    if (stream->is_retrying || stream->is_lost || reading->analyser->setup.is_encrypted)
        return flitsim_looks_like_control(bytes);
    return flitsim_bits_get(&header, FLIT_TYPE) &&
           !flitsim_unpacker_expects_all_data(&stream->unpacker);
}

/* They are for the channels that go the other way. */
static void read_credits(const struct reading *reading, const uint8_t bytes[FLIT_BYTES])
{
    struct shape other = { flitsim_opposite(reading->direction), CXL_CACHE | CXL_MEM, true };
    struct credits credits = { 0 };

    flitsim_credits_collect(&credits, other, flitsim_load_le64(bytes));
    FOR_EACH_CHANNEL (channel, other)
        if (credits.usable[channel] > 0)
            tell(reading, &(struct sighting){ .kind = SEEN_CREDITS,
                                              .credits = { channel, credits.usable[channel] } });
}

static void read_control(const struct reading *reading, const uint8_t bytes[FLIT_BYTES])
{
    struct analysed_stream *stream = reading->stream;
    struct sighting seen = {
        .kind = SEEN_CONTROL,
        .control = { flitsim_load_le64(bytes), flitsim_load_le64(bytes + 8) },
    };
    uint64_t kind = flitsim_bits_get(seen.control, CONTROL_KIND);

    stream->is_retrying &= kind != RETRY_ACK || stream->frames < FRAMES_PER_SEQUENCE;
    stream->frames = kind == RETRY_FRAME ? stream->frames + 1 : 0;
    tell(reading, &seen);
    if ((kind == LLCRD || kind == LLCRD_ACK) && !stream->is_retrying)
        read_credits(reading, bytes);
}

static void read_cachemem(struct reading *reading, const uint8_t bytes[FLIT_BYTES])
{
    struct analysed_stream *stream = reading->stream;

    if (is_control(reading, bytes)) {
        read_control(reading, bytes);
        return;
    }
    stream->frames = 0;
    if (stream->is_retrying || stream->is_lost || reading->analyser->setup.is_encrypted)
        return;
    if (!flitsim_unpacker_expects_all_data(&stream->unpacker))
        read_credits(reading, bytes);

    const char *broken = flitsim_unpack(&stream->unpacker, bytes, take_message, reading);

    stream->is_lost = broken != NULL;
    if (broken != NULL)
        tell(reading, &(struct sighting){
                          .kind = SEEN_FLIT, .fault = broken, .flit.protocol = FLIT_OF_CACHEMEM });
}

/* The tap */

static void read_almp(const struct reading *reading, const uint8_t bytes[FLIT_BYTES])
{
    struct sighting seen = { .kind = SEEN_ALMP };

    seen.fault = flitsim_almp_unpack(bytes, &seen.almp) ? NULL : "its copies differ";
    tell(reading, &seen);
}

static void see_flit(struct link_tap *tap, const struct wire_flit *flit)
{
    struct reading reading = reading_of(tap, flit->direction);
    const uint8_t *bytes = flit->bytes;
    enum flit_protocol protocol = flitsim_wire_protocol(flit);
    struct sighting seen = { .kind = SEEN_FLIT,
                             .flit.has_id = flit->id != NULL,
                             .flit.has_sync_headers = flit->has_sync_headers };

    reading.sent_ps = flit->sent_ps;
    memcpy(seen.flit.bytes, bytes, flit->id != NULL ? FLIT_BYTES : IO_PIECE_BYTES);
    if (flit->id != NULL) {
        memcpy(seen.flit.id, flit->id, PROTOCOL_ID_BYTES);
        if (protocol == FLIT_PROTOCOLS || flit->id[0] != flit->id[1])
            seen.fault = "bad protocol ID";
    }

    bool is_damaged =
        protocol == FLIT_OF_CACHEMEM && !flitsim_flit_intact(bytes, reading.analyser->crc16);

    seen.flit.protocol = protocol;
    seen.fault = is_damaged ? "bad CRC" : seen.fault;
    tell(&reading, &seen);
    if (is_damaged) {
        reading.stream->is_retrying = true;
        reading.stream->frames = 0;
    } else if (protocol == FLIT_OF_CACHEMEM) {
        read_cachemem(&reading, bytes);
    } else if (protocol == FLIT_OF_IO) {
        read_io(&reading, bytes);
    } else if (protocol == FLIT_OF_ALMP) {
        read_almp(&reading, bytes);
    }
    if (*flit->followed_by != NO_SET)
        tell(&reading,
             &(struct sighting){ .kind = SEEN_STREAM_SET, .stream_set = *flit->followed_by });
}

static void see_ordered_set(struct link_tap *tap, enum direction direction,
                            const struct ordered_set *set)
{
    struct reading reading = reading_of(tap, direction);

    tell(&reading, &(struct sighting){ .kind = SEEN_ORDERED_SET, .set = *set });
}

static void restart(struct analyser *analyser)
{
    for (enum direction direction = DOWN; direction <= UP; direction++)
        analyser->streams[direction] =
            (struct analysed_stream){ .unpacker = { direction, .multi_header = true } };
}

/* Recovery loses the flits on the wires, so a retry follows it. */
static void see_state(struct link_tap *tap, enum ltssm_state state)
{
    struct reading reading = reading_of(tap, DOWN);

    if (state == LTSSM_DETECT)
        restart(reading.analyser);
    for (size_t i = 0; state == LTSSM_RECOVERY && i < DIRECTION_COUNT; i++) {
        reading.analyser->streams[i].is_retrying = true;
        flitsim_deframer_restart(&reading.analyser->streams[i].deframer);
    }
    tell(&reading, &(struct sighting){ .kind = SEEN_STATE, .state = state });
}

void flitsim_analyser_init(struct analyser *analyser, const struct analyser_setup *setup)
{
    analyser->tap = (struct link_tap){ see_flit, see_ordered_set, see_state, NULL };
    analyser->setup = *setup;
    analyser->crc16 = flitsim_crc16_best();
    restart(analyser);
}

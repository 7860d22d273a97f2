/* Streams of flits, legal and not. */
#include "support/test.h"

#include "base/random.h"
#include "cxl/wire/unpacker.h"

#define MOST_RECEIVED 16U

/* The flit header's Sz and BE. */
enum {
    HALF = 0x00,
    LINE = 0x10,
    ENABLES = 0x08,
};

/* Each slot is its format number, then a digit for each place: "401" is format 4 with only its
 * second place valid. "0" in a generic slot is data. */
struct sketch {
    uint8_t flags;
    const char *slots[FLIT_SLOTS];
};

/* Messages are numbered in their bits 12:1, and the bytes of data count up. */
struct stream {
    struct unpacker unpacker;
    unsigned messages_sent;
    uint8_t next_byte;
    size_t count;
    struct message received[MOST_RECEIVED];
};

#define SERIAL FIELD(1, 12)

static struct stream new_stream(enum direction direction)
{
    return (struct stream){ .unpacker = { .direction = direction, .multi_header = true } };
}

static void receive(void *context, const struct message *message)
{
    struct stream *stream = context;

    assert_true(stream->count < MOST_RECEIVED);
    stream->received[stream->count++] = *message;
}

static void write_chunk(struct stream *stream, uint8_t *chunk)
{
    for (unsigned i = 0; i < CHUNK_BYTES; i++)
        chunk[i] = stream->next_byte++;
}

static void write_slot(struct stream *stream, unsigned slot, const char *sketch, uint8_t *bytes)
{
    const struct slot_format *format =
        flitsim_slot_format(stream->unpacker.direction, slot, (unsigned)(sketch[0] - '0'));
    uint64_t words[2] = { 0 };

    for (unsigned i = 0; sketch[i + 1] != '\0'; i++) {
        assert_true(i < format->place_count);
        if (sketch[i + 1] == '1') {
            uint64_t bits[2] = { 1 | (stream->messages_sent++ & 0xFFF) << 1 };

            flitsim_slot_put(words, format->places[i], bits);
        }
    }
    flitsim_slot_store(bytes, flitsim_slot_join(words));
    if (slot != 0 && sketch[0] == '0')
        write_chunk(stream, bytes);
}

static const char *send(struct stream *stream, struct sketch sketch)
{
    uint8_t flit[FLIT_PAYLOAD_BYTES];
    uint64_t header = sketch.flags;

    assert_false(flitsim_unpacker_expects_all_data(&stream->unpacker));
    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++) {
        write_slot(stream, slot, sketch.slots[slot], flit + slot * CHUNK_BYTES);
        header |= (uint64_t)(sketch.slots[slot][0] - '0') << (5 + 3 * slot);
    }
    flitsim_store_le64(flit, flitsim_load_le64(flit) | header);

    const char *broken = flitsim_unpack(&stream->unpacker, flit, receive, stream);

    if (broken == NULL)
        assert_null(flitsim_lone_flit_breaks(stream->unpacker.direction, flit));
    return broken;
}

#define SEND(stream, flags, ...) \
    assert_null(send(stream, (struct sketch){ flags, { __VA_ARGS__ } }))

static void send_all_data(struct stream *stream)
{
    uint8_t flit[FLIT_PAYLOAD_BYTES];

    assert_true(flitsim_unpacker_expects_all_data(&stream->unpacker));
    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++)
        write_chunk(stream, flit + slot * CHUNK_BYTES);
    assert_null(flitsim_unpack(&stream->unpacker, flit, receive, stream));
}

static void expect(const struct stream *stream, size_t index, enum channel channel, unsigned serial)
{
    assert_true(index < stream->count);
    assert_int_equal(stream->received[index].channel, channel);
    assert_int_equal(flitsim_message_get(&stream->received[index], SERIAL), serial);
}

/* Gives the byte after the message's last chunk. */
static uint8_t expect_data(const struct message *message, unsigned transfer, uint8_t byte)
{
    assert_int_equal(message->transfer, transfer);
    for (unsigned i = 0; i < (transfer & TRANSFER_HALF ? 32U : 64U); i++)
        assert_int_equal(message->data[i], byte++);
    if (!(transfer & TRANSFER_ENABLES))
        return byte;
    assert_int_equal(message->byte_enables, 0x0706050403020100U + 0x0101010101010101U * byte);
    return (uint8_t)(byte + CHUNK_BYTES);
}

TEST(a_known_flit_holds_its_read)
{
    const uint8_t flit[FLIT_PAYLOAD_BYTES] = { 0xA0, 0x24, 1, 0, 3, 0x43, 0x23, 0x21, 0, 0, 0x80 };
    struct stream stream = new_stream(DOWN);
    const struct message *read = &stream.received[0];

    assert_null(flitsim_unpack(&stream.unpacker, flit, receive, &stream));
    assert_int_equal(stream.count, 1);
    assert_int_equal(read->channel, M2S_REQ);
    assert_int_equal(flitsim_message_get(read, M2S_OPCODE), MEM_RD);
    assert_int_equal(flitsim_message_get(read, M2S_META_FIELD), META_NO_OP);
    assert_int_equal(flitsim_message_get(read, M2S_TAG), 0x1234);
    assert_int_equal(flitsim_message_get(read, M2S_REQ_ADDR) << M2S_REQ_ADDR_SHIFT, 0x100000040);
}

TEST(four_writes_roll_over_into_an_all_data_flit)
{
    struct stream stream = new_stream(DOWN);

    for (unsigned sent = 1; sent <= 4; sent++) {
        SEND(&stream, LINE, "41", "0", "0", "0");
        assert_int_equal(stream.unpacker.rollover, sent);
        assert_int_equal(stream.count, sent - 1);
    }
    send_all_data(&stream);
    assert_int_equal(stream.unpacker.rollover, 0);
    for (unsigned i = 0; i < 4; i++) {
        expect(&stream, i, M2S_RWD, i);
        expect_data(&stream.received[i], TRANSFER_LINE, (uint8_t)(64 * i));
    }
}

TEST(byte_enables_come_last_and_plain_messages_first)
{
    struct stream stream = new_stream(DOWN);

    SEND(&stream, LINE | ENABLES, "51", "4", "4", "511");
    send_all_data(&stream);
    assert_int_equal(stream.count, 2);
    SEND(&stream, HALF, "5", "0", "41", "4");
    expect(&stream, 0, M2S_REQ, 0);
    expect(&stream, 1, H2D_RSP, 2);
    expect(&stream, 2, M2S_REQ, 3);
    expect(&stream, 3, M2S_RWD, 1);
    expect_data(&stream.received[3], TRANSFER_ENABLES, 0);
}

TEST(each_half_is_a_message)
{
    struct stream stream = new_stream(UP);

    SEND(&stream, HALF, "01", "0", "0", "4");
    SEND(&stream, HALF | ENABLES, "3", "201", "0", "0");
    SEND(&stream, HALF, "31", "0", "0", "0");
    expect(&stream, 1, D2H_DATA, 1);
    expect(&stream, 2, S2M_DRS, 2);
    expect_data(&stream.received[0], TRANSFER_HALF, 0);
    expect_data(&stream.received[1], TRANSFER_HALF | TRANSFER_ENABLES, 32);
    expect_data(&stream.received[2], TRANSFER_HALF, 80);
}

TEST(four_headers_behind_a_rollover_take_four_all_data_flits)
{
    struct stream stream = new_stream(UP);

    SEND(&stream, LINE, "31", "0", "0", "0");
    SEND(&stream, LINE, "3", "0", "4", "31111");
    for (unsigned i = 0; i < 4; i++)
        send_all_data(&stream);
    for (unsigned i = 0; i < 5; i++) {
        expect(&stream, i, i == 0 ? S2M_DRS : D2H_DATA, i);
        expect_data(&stream.received[i], TRANSFER_LINE, (uint8_t)(64 * i));
    }
}

TEST(several_headers_need_both_ends_to_allow_them)
{
    struct stream stream = { .unpacker.direction = UP };

    SEND(&stream, LINE, "510", "0", "0", "0");
    assert_contains(send(&stream, (struct sketch){ LINE, { "511", "0", "0", "0" } }), "disabled");
}

static const struct {
    enum direction direction;
    struct sketch sketch;
    const char *broken; /* NULL if legal */
} cases[] = {
    { DOWN, { 1, { "5", "4", "4", "4" } }, "control flit" },
    { DOWN, { 0, { "7", "4", "4", "4" } }, "reserved" },
    { DOWN, { 0, { "51", "4", "4", "6" } }, "reserved" },
    { UP, { 0, { "3", "7", "4", "4" } }, "reserved" },
    { UP, { 0, { "6", "4", "4", "6" } }, NULL },

    { DOWN, { 0, { "51", "4", "0", "4" } }, "no data is owed" },
    { UP, { HALF, { "31", "0", "0", "0" } }, "no data is owed" },
    { UP, { LINE, { "31", "0", "0", "4" } }, "other than G0" },

    { DOWN, { 0, { "51", "41", "4", "4" } }, NULL },
    { DOWN, { 0, { "51", "41", "41", "4" } }, "more messages" },
    { DOWN, { 0, { "01", "21", "4", "4" } }, NULL },
    { DOWN, { 0, { "01", "21", "21", "4" } }, "more messages" },
    { DOWN, { 0, { "5", "11111", "4", "4" } }, NULL },
    { DOWN, { 0, { "001", "11111", "4", "4" } }, "more messages" },
    { UP, { 0, { "11", "11", "11", "11" } }, NULL },
    { UP, { 0, { "3", "1011", "4", "4" } }, NULL },
    { UP, { 0, { "0011", "2001", "4", "4" } }, "more messages" },
    { UP, { 0, { "301", "51", "4", "4" } }, NULL },
    { UP, { 0, { "301", "511", "4", "4" } }, "more messages" },

    { UP, { HALF, { "31", "0", "0", "41" } }, "two data headers" },
    { DOWN, { HALF, { "11", "0", "0", "51" } }, "two data headers" },
    { UP, { HALF, { "511", "0", "0", "0" } }, "multi-header slot with" },
    { UP, { LINE | ENABLES, { "211", "0", "0", "0" } }, "multi-header slot with" },
    { UP, { LINE | ENABLES, { "31", "0", "0", "0" } }, "channel that has none" },
    { DOWN, { LINE | ENABLES, { "11", "0", "0", "0" } }, "channel that has none" },
    { DOWN, { HALF, { "41", "0", "0", "4" } }, "32-byte data on M2S RwD" },
    { DOWN, { LINE | ENABLES, { "51", "4", "4", "4" } }, NULL }, /* there is no data to describe */

    { UP, { 0, { "401", "4", "4", "4" } }, "in the slot" },
    { UP, { LINE, { "3", "6101", "0", "0" } }, "in the slot" },
    { UP, { 0, { "410", "51", "4", "4" } }, "earlier slot" },
    { UP, { LINE, { "301", "41", "0", "0" } }, "earlier slot" },
    { UP, { LINE, { "301", "611", "0", "0" } }, NULL }, /* H3 has no room for both */
    { UP, { 0, { "4", "5", "4", "511" } }, NULL },      /* empty slots may stand anywhere */
};

TEST(each_rule_is_held)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct stream stream = new_stream(cases[i].direction);
        const char *broken = send(&stream, cases[i].sketch);

        if ((broken == NULL) != (cases[i].broken == NULL))
            fail_msg("case %zu: %s", i, broken == NULL ? "accepted" : broken);
        if (broken != NULL && cases[i].broken != NULL) {
            assert_contains(broken, cases[i].broken);
            assert_int_equal(stream.count, 0);
        }
    }
}

TEST(rolled_over_data_comes_first)
{
    struct stream stream = new_stream(UP);

    SEND(&stream, LINE, "31", "0", "0", "0");
    assert_contains(send(&stream, (struct sketch){ 0, { "3", "4", "0", "4" } }), "other than G0");
}

/* Sends a flit of random formats, unless it breaks a rule. */
static void try_random_flit(struct stream *stream, struct random *random)
{
    static const uint8_t flags[] = { LINE, LINE, HALF, LINE | ENABLES, HALF | ENABLES };
    struct sketch sketch = { .flags = flags[flitsim_random_below(random, COUNT_OF(flags))] };
    char texts[FLIT_SLOTS][MOST_PLACES + 2] = { 0 };
    struct stream before = *stream;

    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++) {
        bool data = slot != 0 && flitsim_random_below(random, 3) != 0;
        unsigned number = data ? FORMAT_G0 : (unsigned)flitsim_random_below(random, SLOT_FORMATS);
        unsigned places =
            flitsim_slot_format(stream->unpacker.direction, slot, number)->place_count;

        texts[slot][0] = (char)('0' + number);
        for (unsigned i = 0; i < places; i++)
            texts[slot][i + 1] = (char)('0' + flitsim_random_below(random, 2));
        sketch.slots[slot] = texts[slot];
    }
    if (send(stream, sketch) != NULL) {
        assert_int_equal(stream->count, 0);
        *stream = before;
    }
}

static void check_random_stream(enum direction direction)
{
    struct random random = { direction };
    struct stream stream = new_stream(direction);
    unsigned by_channel[CHANNEL_COUNT] = { 0 };
    unsigned received = 0;
    uint8_t byte = 0;

    while (received < 10000 || stream.unpacker.rollover != 0) {
        stream.count = 0;
        if (flitsim_unpacker_expects_all_data(&stream.unpacker))
            send_all_data(&stream);
        else
            try_random_flit(&stream, &random);
        for (size_t i = 0; i < stream.count; i++, received++) {
            const struct message *message = &stream.received[i];

            by_channel[message->channel]++;
            if (flitsim_carries_data(message->channel))
                byte = expect_data(message, message->transfer, byte);
        }
    }
    assert_int_equal(received, stream.messages_sent);
    for (unsigned i = 0; i < CHANNELS_PER_DIRECTION; i++)
        assert_true(by_channel[flitsim_first_channel(direction) + i] > 100);
}

TEST(random_streams_lose_no_message_and_no_byte)
{
    check_random_stream(DOWN);
    check_random_stream(UP);
}

/* Flits come again and again, with other data and with a few bits changed, legal or not. */
TEST(a_memo_changes_no_verdict_and_no_message)
{
    struct arena arena = { 0 };
    struct survey_memo *memo = flitsim_survey_memo_new(&arena);
    struct random random = { 1 };
    unsigned legal = 0;

    for (unsigned i = 0; i < 400000; i++) {
        struct random shape = { flitsim_random_below(&random, 3000) };
        struct stream streams[2] = { new_stream((enum direction)flitsim_random_below(&random, 2)) };
        uint8_t flit[FLIT_PAYLOAD_BYTES] = { 0 };

        flitsim_store_le64(flit, flitsim_random_next(&shape) & 0x1FFF8);
        for (unsigned k = 0; k < 40; k++) {
            uint64_t bit = flitsim_random_below(k < 36 ? &shape : &random, 8 * sizeof(flit));

            flit[bit / 8] ^= (uint8_t)(1U << bit % 8);
        }
        streams[0].unpacker.rollover = (unsigned)flitsim_random_below(&random, 2);
        streams[0].unpacker.multi_header = flitsim_random_below(&random, 2);
        streams[1].unpacker = streams[0].unpacker;
        streams[1].unpacker.memo = memo;

        const char *broken = flitsim_unpack(&streams[0].unpacker, flit, receive, &streams[0]);

        assert_ptr_equal(flitsim_unpack(&streams[1].unpacker, flit, receive, &streams[1]), broken);
        assert_int_equal(streams[1].unpacker.rollover, streams[0].unpacker.rollover);
        assert_int_equal(streams[1].unpacker.next_header, streams[0].unpacker.next_header);
        assert_int_equal(streams[1].count, streams[0].count);
        for (size_t k = 0; k < streams[0].count; k++)
            assert_int_equal(streams[1].received[k].bits[0], streams[0].received[k].bits[0]);
        legal += broken == NULL && streams[0].count > 0;
    }
    assert_true(legal > 1000);
    flitsim_arena_free(&arena);
}

TEST(random_bytes_are_safe)
{
    struct random random = { 3 };
    struct stream stream = new_stream(DOWN);
    unsigned accepted = 0;

    for (unsigned round = 0; round < 200000; round++) {
        uint8_t flit[FLIT_PAYLOAD_BYTES];

        /* Sparse bytes get further than even ones. */
        for (unsigned i = 0; i < FLIT_PAYLOAD_BYTES; i += 8) {
            uint64_t word = flitsim_random_next(&random);

            flitsim_store_le64(flit + i, round % 2 ? word : word & flitsim_random_next(&random));
        }
        stream.count = 0;
        if (flitsim_unpack(&stream.unpacker, flit, receive, &stream) == NULL) {
            assert_in_range(stream.unpacker.rollover, 0, 16);
            accepted++;
        } else {
            assert_int_equal(stream.count, 0);
            stream.unpacker = new_stream(flitsim_opposite(stream.unpacker.direction)).unpacker;
        }
    }
    assert_true(accepted > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_flit_holds_its_read),
        cmocka_unit_test(four_writes_roll_over_into_an_all_data_flit),
        cmocka_unit_test(byte_enables_come_last_and_plain_messages_first),
        cmocka_unit_test(each_half_is_a_message),
        cmocka_unit_test(four_headers_behind_a_rollover_take_four_all_data_flits),
        cmocka_unit_test(several_headers_need_both_ends_to_allow_them),
        cmocka_unit_test(each_rule_is_held),
        cmocka_unit_test(rolled_over_data_comes_first),
        cmocka_unit_test(random_streams_lose_no_message_and_no_byte),
        cmocka_unit_test(a_memo_changes_no_verdict_and_no_message),
        cmocka_unit_test(random_bytes_are_safe),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

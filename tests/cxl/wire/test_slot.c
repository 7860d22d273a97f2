/* The layouts of messages and slots. */
#include "support/test.h"

#include "base/random.h"
#include "cxl/wire/slot.h"

#define HEADER_BITS 32U

/* Worked out from the figures of CXL 2.0 section 4.2.3: the bytes of each format when every
 * message in it has its first and its last bit set. */
/* clang-format off */
static const struct known_slot {
    enum direction direction;
    const char *format;
    const char *holds;
    uint8_t bytes[CHUNK_BYTES];
} known_slots[] = {
    { DOWN, "H0", "qs",    { [4] = 0x01, [11] = 0x80, 0x01, [15] = 0x80 } },
    { DOWN, "H1", "dss",   { [4] = 0x01, 0, 0x80, 0x01, 0, 0, 0x80, 0x01, 0, 0, 0x80 } },
    { DOWN, "H2", "qd",    { [4] = 0x01, [11] = 0x80, 0x01, 0, 0x80 } },
    { DOWN, "H3", "dddd",  { [4] = 0x01, 0, 0x80, 0x01, 0, 0x80, 0x01, 0, 0x80, 0x01, 0, 0x80 } },
    { DOWN, "H4", "W",     { [4] = 0x01, [14] = 0x40 } },
    { DOWN, "H5", "Q",     { [4] = 0x01, [14] = 0x40 } },
    { DOWN, "H6", "",      { 0 } },
    { DOWN, "G0", "",      { 0 } },
    { DOWN, "G1", "ssss",  { 1, 0, 0, 0x80, 1, 0, 0, 0x80, 1, 0, 0, 0x80, 1, 0, 0, 0x80 } },
    { DOWN, "G2", "qds",   { 0x01, [7] = 0x80, 0x01, 0, 0x80, 0x01, 0, 0, 0x80 } },
    { DOWN, "G3", "dddds", { 1, 0, 0x80, 1, 0, 0x80, 1, 0, 0x80, 1, 0, 0x80, 1, 0, 0, 0x80 } },
    { DOWN, "G4", "Qd",    { 0x01, [10] = 0x40, 0x01, 0, 0x80 } },
    { DOWN, "G5", "Ws",    { 0x01, [10] = 0x40, 0x01, 0, 0, 0x80 } },
    { UP,   "H0", "dssN",  { [4] = 0x01, 0, 0x03, 0, 0x30, 0, 0, 0x03, 0, 0, 0x40 } },
    { UP,   "H1", "qd",    { [4] = 0x01, [13] = 0xC0, 0, 0x80 } },
    { UP,   "H2", "dddds", { [4] = 0x01, 0, 0x03, 0, 0x06, 0, 0x0C, 0, 0x18, 0, 0x80 } },
    { UP,   "H3", "DN",    { [4] = 0x01, [8] = 0x80, 0x01, [12] = 0x20 } },
    { UP,   "H4", "NN",    { [4] = 0x01, [7] = 0x10, [11] = 0x0A } },
    { UP,   "H5", "DD",    { [4] = 0x01, [8] = 0x80, 0x01, [13] = 0x80 } },
    { UP,   "H6", "",      { 0 } },
    { UP,   "G0", "",      { 0 } },
    { UP,   "G1", "qss",   { 0x01, [9] = 0xC0, [12] = 0x0C, 0, 0x40 } },
    { UP,   "G2", "qds",   { 0x01, [9] = 0xC0, 0, 0x80, 0x01, 0, 0x08 } },
    { UP,   "G3", "dddd",  { 0x01, 0, 0x03, 0, 0x06, 0, 0x0C, 0, 0x08 } },
    { UP,   "G4", "DNN",   { 0x01, [4] = 0x80, 0x01, [8] = 0x10, [12] = 0x0A } },
    { UP,   "G5", "NN",    { 0x01, 0, 0, 0x10, [7] = 0x0A } },
    { UP,   "G6", "DDD",   { 0x01, [4] = 0x80, 0x01, [9] = 0x80, 0x01, [14] = 0x80 } },
};

/* The letters of `holds`. Capitals are CXL.mem. */
static const char letters[CHANNEL_COUNT] = {
    [H2D_REQ] = 'q', [H2D_RSP] = 's', [H2D_DATA] = 'd', [M2S_REQ] = 'Q', [M2S_RWD] = 'W',
    [D2H_REQ] = 'q', [D2H_RSP] = 's', [D2H_DATA] = 'd', [S2M_NDR] = 'N', [S2M_DRS] = 'D',
};
/* clang-format on */

static const struct slot_format *format_of(const struct known_slot *known)
{
    return flitsim_slot_format(known->direction, known->format[0] == 'G',
                               (unsigned)(known->format[1] - '0'));
}

static slot_bits whole_message(struct place place)
{
    return ((slot_bits)1 << flitsim_channels[place.channel].width) - 1;
}

static void put(uint64_t slot[2], struct place place, slot_bits message)
{
    flitsim_slot_put(slot, place, (uint64_t[]){ (uint64_t)message, (uint64_t)(message >> 64) });
}

TEST(every_format_has_its_known_bytes)
{
    for (size_t k = 0; k < COUNT_OF(known_slots); k++) {
        const struct known_slot *known = &known_slots[k];
        const struct slot_format *format = format_of(known);
        uint64_t slot[2] = { 0 };
        uint8_t bytes[CHUNK_BYTES];

        assert_true(format->defined);
        assert_int_equal(format->place_count, strlen(known->holds));
        for (unsigned i = 0; i < format->place_count; i++) {
            struct place place = format->places[i];

            assert_int_equal(letters[place.channel], known->holds[i]);
            assert_int_equal(place.channel / CHANNELS_PER_DIRECTION, known->direction);
            put(slot, place, whole_message(place) / 2 + 2);
        }
        flitsim_slot_store(bytes, flitsim_slot_join(slot));
        assert_memory_equal(bytes, known->bytes, CHUNK_BYTES);
    }
}

TEST(all_other_formats_are_reserved)
{
    size_t defined = 0;

    for (unsigned number = 0; number < SLOT_FORMATS; number++) {
        for (unsigned slot = 0; slot < 2; slot++) {
            defined += flitsim_slot_format(DOWN, slot, number)->defined;
            defined += flitsim_slot_format(UP, slot, number)->defined;
        }
    }
    assert_int_equal(defined, COUNT_OF(known_slots));
}

TEST(places_fit_and_do_not_overlap)
{
    for (size_t k = 0; k < COUNT_OF(known_slots); k++) {
        const struct slot_format *format = format_of(&known_slots[k]);
        slot_bits taken = known_slots[k].format[0] == 'H' ? flitsim_ones(HEADER_BITS) : 0;

        for (unsigned i = 0; i < format->place_count; i++) {
            uint64_t slot[2] = { 0 };

            put(slot, format->places[i], whole_message(format->places[i]));
            assert_int_equal(__builtin_popcountll(slot[0]) + __builtin_popcountll(slot[1]),
                             flitsim_channels[format->places[i].channel].width);
            assert_true((flitsim_slot_join(slot) & taken) == 0);
            taken |= flitsim_slot_join(slot);
        }
    }
}

TEST(messages_come_back_from_full_slots)
{
    struct random random = { 1 };

    for (size_t round = 0; round < 200 * COUNT_OF(known_slots); round++) {
        const struct slot_format *format = format_of(&known_slots[round % COUNT_OF(known_slots)]);
        slot_bits sent[MOST_PLACES] = { 0 };
        uint64_t slot[2] = { 0 };
        uint64_t bits[2];

        for (unsigned i = 0; i < format->place_count; i++) {
            bits[0] = flitsim_random_next(&random);
            bits[1] = flitsim_random_next(&random);
            sent[i] = flitsim_slot_join(bits) & whole_message(format->places[i]);
            put(slot, format->places[i], sent[i]);
        }
        for (unsigned i = 0; i < format->place_count; i++) {
            flitsim_slot_get(slot, format->places[i], bits);
            assert_true(flitsim_slot_join(bits) == sent[i]);
        }
    }
}

TEST(fields_fit_and_do_not_overlap)
{
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
        const struct channel_info *info = &flitsim_channels[channel];
        struct message message;

        flitsim_message_init(&message, channel);
        for (const struct named_field *row = info->fields; row->name != NULL; row++) {
            assert_in_range(FIELD_LSB(row->field), 1, info->width - FIELD_WIDTH(row->field));
            assert_int_equal(flitsim_message_get(&message, row->field), 0);
            flitsim_message_set(&message, row->field, flitsim_ones(FIELD_WIDTH(row->field)));
        }
    }
}

TEST(opcodes_have_names)
{
    struct message message;

    flitsim_message_init(&message, D2H_RSP);
    assert_null(flitsim_opcode_name(&message));
    flitsim_message_set(&message, D2H_RSP_OPCODE, 0x16);
    assert_string_equal(flitsim_opcode_name(&message), "RspVFwdV");
    message.channel = D2H_DATA;
    assert_null(flitsim_opcode_name(&message));
}

TEST(a_credit_field_returns_the_most_that_is_owed)
{
    static const unsigned counts[] = { 0, 1, 2, 4, 8, 16, 32, 64, UINT32_MAX };

    for (unsigned owed = 0; owed < 300; owed++) {
        unsigned code = flitsim_credit_code(owed);

        assert_in_range(code, 0, 7);
        assert_in_range(owed, counts[code], counts[code + 1] - 1);
        assert_int_equal(flitsim_credit_count(code | CREDIT_MEM), counts[code]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_has_its_known_bytes),
        cmocka_unit_test(all_other_formats_are_reserved),
        cmocka_unit_test(places_fit_and_do_not_overlap),
        cmocka_unit_test(messages_come_back_from_full_slots),
        cmocka_unit_test(fields_fit_and_do_not_overlap),
        cmocka_unit_test(opcodes_have_names),
        cmocka_unit_test(a_credit_field_returns_the_most_that_is_owed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Properties of the field lists, over every layout. tests/cli/test_codec.py pins their bytes. */
#include "support/test.h"

#include "base/hex.h"
#include "base/random.h"
#include "cxl/wire/flit_layout.h"

static void check_layout(enum flit_kind kind, uint64_t header)
{
    struct flit_layout layout = { .slots = { header } };
    slot_bits covered[FLIT_SLOTS + 1] = { 0 };

    flitsim_layout_list(&layout, kind);
    for (size_t i = 0; i < layout.field_count; i++) {
        const struct placed_field *field = &layout.fields[i];

        assert_in_range(field->lsb + field->width, 1, 8 * CHUNK_BYTES);
        assert_true((covered[field->slot] & field->mask << field->lsb) == 0);
        covered[field->slot] |= field->mask << field->lsb;
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_string_not_equal(field->name, layout.fields[earlier].name);
    }
    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++)
        assert_true(~covered[slot] == 0);
}

TEST(every_bit_is_in_one_field_of_its_own_name)
{
    for (uint64_t first = 0; first < SLOT_FORMATS; first++) {
        for (uint64_t rest = 0; rest < SLOT_FORMATS; rest++) {
            uint64_t header = first << 5 | rest << 8 | rest << 11 | rest << 14;

            check_layout(FLIT_DOWN, header);
            check_layout(FLIT_UP, header);
        }
    }
    for (uint64_t control = 0; control < 256; control++)
        check_layout(FLIT_DOWN, 1 | control << 32);
    check_layout(FLIT_ALL_DATA, 0);
}

TEST(any_bytes_come_back_from_their_fields_in_any_order)
{
    struct random random = { 1 };

    for (unsigned round = 0; round < 900; round++) {
        struct packet packet = { .size_bytes = round % 2 ? FLIT_BYTES : FLIT_WIRE_BYTES };
        struct packet again = { 0 };
        struct decoded decoded;
        struct assignment assignments[MOST_FIELDS] = { 0 };

        for (size_t i = 0; i < packet.size_bytes; i++) {
            if (flitsim_random_below(&random, 5) <= round % 5)
                packet.bytes[i] = (uint8_t)flitsim_random_next(&random);
        }
        assert_int_equal(flitsim_flit_decode(round % 3, &packet, &decoded, NULL), FLITSIM_OK);
        for (size_t i = 0; i < decoded.field_count; i++) {
            size_t at = flitsim_random_below(&random, i + 1);

            assignments[i] = assignments[at];
            assignments[at] =
                (struct assignment){ decoded.fields[i].name, decoded.fields[i].value };
        }
        assert_int_equal(
            flitsim_flit_encode(round % 3, assignments, decoded.field_count, &again, NULL),
            FLITSIM_OK);
        assert_int_equal(again.size_bytes, packet.size_bytes);
        assert_memory_equal(again.bytes, packet.bytes, packet.size_bytes);
    }
}

TEST(hex_is_counted_past_the_room_for_it)
{
    uint8_t bytes[3] = { 0 };
    size_t size_bytes = 0;

    assert_int_equal(flitsim_hex_parse(" 0xaB:Cd,0XeF\r\n01", bytes, 2, &size_bytes, NULL),
                     FLITSIM_OK);
    assert_int_equal(size_bytes, 4);
    assert_memory_equal(bytes, "\xAB\xCD", 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bit_is_in_one_field_of_its_own_name),
        cmocka_unit_test(any_bytes_come_back_from_their_fields_in_any_order),
        cmocka_unit_test(hex_is_counted_past_the_room_for_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

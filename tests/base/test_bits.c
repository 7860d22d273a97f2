/* Bit fields, against known words and a bit-by-bit model. */
#include "base/bits.h"

#include "base/random.h"
#include "support/test.h"

#define SAMPLE_FIELDS(X) \
    X(LOW, "Low", 4, 8)  \
    X(SPLIT, "Split", 56, 16)

enum {
    SAMPLE_FIELDS(FIELD_CONSTANT)
};

TEST(a_layout_gives_constants_and_a_table)
{
    static const struct named_field table[] = { SAMPLE_FIELDS(FIELD_ROW) };
    uint64_t words[2] = { 0 };

    flitsim_bits_set(words, LOW, 0xA5);
    flitsim_bits_set(words, SPLIT, 0x1234);
    assert_int_equal(words[0], 0x3400000000000A50);
    assert_int_equal(words[1], 0x12);

    assert_string_equal(table[1].name, "Split");
    assert_int_equal(FIELD_LSB(table[1].field), 56);
    assert_int_equal(FIELD_WIDTH(table[1].field), 16);
}

static void check_field(struct random *random, unsigned lsb, unsigned width)
{
    uint64_t words[3];
    uint64_t expected[3];
    uint64_t old_value = 0;
    uint64_t new_value = flitsim_random_next(random) >> (64 - width);

    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = expected[i] = flitsim_random_next(random);
    for (unsigned i = 0; i < width; i++) {
        unsigned at = lsb + i;
        uint64_t old_bit = words[at / 64] >> at % 64 & 1;
        old_value |= old_bit << i;
        expected[at / 64] ^= (old_bit ^ (new_value >> i & 1)) << at % 64;
    }
    assert_int_equal(flitsim_bits_get(words, FIELD(lsb, width)), old_value);
    flitsim_bits_set(words, FIELD(lsb, width), new_value);
    assert_memory_equal(words, expected, sizeof(words));
}

TEST(every_position_and_width_touches_just_its_bits)
{
    struct random random = { 1 };

    for (unsigned width = 1; width <= 64; width++)
        for (unsigned lsb = 0; lsb + width <= 192; lsb++)
            check_field(&random, lsb, width);
}

TEST(bytes_are_little_endian_at_any_alignment)
{
    uint8_t bytes[10] = { 0 };

    flitsim_store_le64(bytes + 1, 0x0807060504030201);
    assert_memory_equal(bytes, "\0\1\2\3\4\5\6\7\10\0", sizeof(bytes));
    assert_int_equal(flitsim_load_le64(bytes + 2), 0x0008070605040302);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layout_gives_constants_and_a_table),
        cmocka_unit_test(every_position_and_width_touches_just_its_bits),
        cmocka_unit_test(bytes_are_little_endian_at_any_alignment),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

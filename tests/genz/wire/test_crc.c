/* The PCRC and the ECRC, against linux-genz/genz-utils (commit 6a64a235) and a shift register. */
#include "support/test.h"

#include "base/random.h"
#include "genz/wire/crc.h"

static uint32_t shift_in(uint32_t crc, unsigned input, unsigned bits, uint32_t polynomial)
{
    for (unsigned bit = 0; bit < bits; bit++)
        crc = crc >> 1 ^ ((crc ^ input >> bit) & 1) * polynomial;
    return crc;
}

TEST(the_check_values_are_those_of_genz_utils)
{
    assert_int_equal(flitsim_genz_pcrc(0, 4), 0x07);
    assert_int_equal(flitsim_genz_pcrc(0, 6), 0x18);
    assert_int_equal(flitsim_genz_pcrc(0, 7), 0x2A);
    assert_int_equal(flitsim_genz_pcrc(1, 4), 0x0C);
    assert_int_equal(flitsim_genz_pcrc(31, 126), 0x1A);
    assert_int_equal(flitsim_genz_ecrc((const uint8_t *)"123456789", 9), 0xD90980);
}

TEST(every_pcrc_is_that_of_a_shift_register)
{
    for (unsigned input = 0; input < 4096; input++) {
        assert_int_equal(flitsim_genz_pcrc(input >> 7, input & 0x7F),
                         shift_in(0x3F, input, 12, 0x3D) ^ 0x3F);
    }
}

TEST(the_ecrc_of_every_length_is_that_of_a_shift_register)
{
    struct random random = { 1 };

    for (unsigned round = 0; round < 32; round++) {
        uint8_t bytes[504] = { 0 };
        uint32_t crc = 0xFFFFFF;

        for (size_t size_bytes = 0; size_bytes < sizeof(bytes); size_bytes++) {
            bytes[size_bytes] = (uint8_t)flitsim_random_next(&random);
            assert_int_equal(flitsim_genz_ecrc(bytes, size_bytes), crc ^ 0xFFFFFF);
            crc = shift_in(crc, bytes[size_bytes], 8, 0xAF23DA);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_check_values_are_those_of_genz_utils),
        cmocka_unit_test(every_pcrc_is_that_of_a_shift_register),
        cmocka_unit_test(the_ecrc_of_every_length_is_that_of_a_shift_register),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

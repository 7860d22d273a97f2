/* Quantities, against values worked out by hand and against the C library's strtod. */
#include "support/test.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/units.h"

static union amount parse(enum quantity quantity, const char *text)
{
    union amount amount = { 0 };
    struct complaint why;

    if (!flitsim_quantity_parse(quantity, text, &amount, &why))
        fail_msg("'%s' %s", text, why.text);
    return amount;
}

TEST(parses_whole_quantities_exactly)
{
    static const struct {
        enum quantity quantity;
        const char *text;
        uint64_t value;
    } cases[] = {
        { QUANTITY_COUNT, "1e6", 1000000 },
        { QUANTITY_COUNT, "1_000_000", 1000000 },
        { QUANTITY_COUNT, "+2.5E+3", 2500 },
        { QUANTITY_COUNT, "010", 10 },
        { QUANTITY_COUNT, "7.", 7 },
        { QUANTITY_COUNT, "1.000000000000000000000000000000", 1 },
        { QUANTITY_COUNT, "0e99999999999", 0 },
        { QUANTITY_COUNT, "9007199254740993", 9007199254740993 },
        { QUANTITY_COUNT, "18446744073709551615", UINT64_MAX },
        { QUANTITY_ADDRESS, "0x1000", 4096 },
        { QUANTITY_ADDRESS, "0XdEad_bEEb", 0xDEADBEEB },
        { QUANTITY_ADDRESS, "4KiB", 4096 },
        { QUANTITY_SIZE, "0", 0 },
        { QUANTITY_SIZE, "64GiB", 68719476736 },
        { QUANTITY_SIZE, "1.5 MIB", 1572864 },
        { QUANTITY_SIZE, ".0625KiB", 64 },
        { QUANTITY_SIZE, "0x10 B", 16 },
        { QUANTITY_SIZE, "16383PiB", 18445618173802708992U },
        { QUANTITY_TIME, "1.5us", 1500000 },
        { QUANTITY_TIME, "1.5\u00B5s", 1500000 },
        { QUANTITY_TIME, "0.001 NS", 1 },
        { QUANTITY_TIME, "2e-6s", 2000000 },
        { QUANTITY_TIME, "4.35ms", 4350000000 }, /* a double would give ...999 */
        { QUANTITY_BANDWIDTH, "25.6GB/s", 25600000000 },
        { QUANTITY_BANDWIDTH, "1GiB/s", 1073741824 },
        { QUANTITY_TRANSFER_RATE, "32gt/s", 32000000000 },
        { QUANTITY_FREQUENCY, "3GHz", 3000000000 },
        { QUANTITY_POWER, "12.5W", 12500 },
        { QUANTITY_ENERGY, "1.5mJ", 1500000 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(parse(cases[i].quantity, cases[i].text).whole, cases[i].value);
}

TEST(parses_reals_as_the_compiler_does)
{
    assert_true(parse(QUANTITY_SHARE, "67%").real == 0.67);
    assert_true(parse(QUANTITY_SHARE, "33.3 %").real == 0.333);
    assert_true(parse(QUANTITY_SHARE, "0").real == 0);
    assert_true(parse(QUANTITY_NUMBER, "2e-6").real == 2e-6);
    assert_true(parse(QUANTITY_NUMBER, "0.30000000000000004").real == 0.1 + 0.2);
    assert_true(parse(QUANTITY_NUMBER, "9007199254740993").real == 9007199254740992.0);
    assert_true(parse(QUANTITY_NUMBER, "1e23").real == 1e23);
    assert_near(parse(QUANTITY_NUMBER, "1e-300").real, 1e-300, 1e-15);
    assert_near(parse(QUANTITY_NUMBER, "1e300").real, 1e300, 1e-15);
}

TEST(rounds_reals_as_strtod_does)
{
    struct random random = flitsim_random_stream(1, "units", "test");

    for (int i = 0; i < 100000; i++) {
        uint64_t digits = flitsim_random_next(&random);
        char text[48];

        digits >>= flitsim_random_below(&random, 64);
        snprintf(text, sizeof(text), "%" PRIu64 "e%d", digits | 1,
                 (int)flitsim_random_below(&random, 55) - 27);
        if (parse(QUANTITY_NUMBER, text).real != strtod(text, NULL))
            fail_msg("%s is rounded wrongly", text);
    }
}

TEST(says_what_is_wrong)
{
    static const struct {
        enum quantity quantity;
        const char *text;
        const char *says;
    } cases[] = {
        { QUANTITY_SIZE, "64", "has no unit; use B, KiB" },
        { QUANTITY_SIZE, "0x100B", "has no unit" },
        { QUANTITY_SIZE, "64G", "doubtful unit; write 64GiB" },
        { QUANTITY_SIZE, "64Gb", "doubtful unit; write 64GiB" },
        { QUANTITY_SIZE, "64 GB", "doubtful unit; write 64GiB" },
        { QUANTITY_SIZE, "4kib", "doubtful unit; write 4KiB" },
        { QUANTITY_SIZE, "64b", "doubtful unit; write 64B" },
        { QUANTITY_SIZE, "64ns", "unknown unit" },
        { QUANTITY_SIZE, "0ns", "unknown unit" },
        { QUANTITY_SIZE, "0.1KiB", "not a whole number of bytes" },
        { QUANTITY_SIZE, "16384PiB", "too large" },
        { QUANTITY_SIZE, "1,5GiB", "use a point" },
        { QUANTITY_TIME, "80", "has no unit; use ps, ns" },
        { QUANTITY_TIME, "0.5ps", "picoseconds" },
        { QUANTITY_TIME, "-1ns", "negative" },
        { QUANTITY_BANDWIDTH, "25Gb/s", "capital B" },
        { QUANTITY_POWER, "1MW", "use mW, W or kW" },
        { QUANTITY_ENERGY, "1MJ", "unknown unit" },
        { QUANTITY_SHARE, "67", "percentage" },
        { QUANTITY_SHARE, "0.67", "percentage" },
        { QUANTITY_COUNT, "1.5", "not a whole number" },
        { QUANTITY_COUNT, "1M", "takes no unit" },
        { QUANTITY_COUNT, "1e", "takes no unit" },
        { QUANTITY_COUNT, "1 000", "not a number" },
        { QUANTITY_COUNT, "1__0", "not a number" },
        { QUANTITY_COUNT, "1.2.3", "not a number" },
        { QUANTITY_COUNT, "", "not a number" },
        { QUANTITY_COUNT, ".", "not a number" },
        { QUANTITY_COUNT, "18446744073709551616", "too many digits" },
        { QUANTITY_COUNT, "0x1_0000_0000_0000_0000", "too many digits" },
        { QUANTITY_COUNT, "1e4294967296", "too large" },
        { QUANTITY_NUMBER, ".nan", "not a number" },
        { QUANTITY_NUMBER, "1e309", "out of range" },
        { QUANTITY_NUMBER, "1e-400", "out of range" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        union amount amount;
        struct complaint why;

        if (flitsim_quantity_parse(cases[i].quantity, cases[i].text, &amount, &why))
            fail_msg("'%s' was accepted", cases[i].text);
        assert_contains(why.text, cases[i].says);
    }
}

static void check_format(enum quantity quantity, uint64_t value, const char *expected)
{
    struct quantity_text formatted = flitsim_quantity_format(quantity, value);

    assert_string_equal(formatted.text, expected);
}

TEST(formats_without_a_fraction)
{
    check_format(QUANTITY_SIZE, 0, "0B");
    check_format(QUANTITY_SIZE, 1536 * MIB, "1536MiB");
    check_format(QUANTITY_TIME, 2000000, "2us");
    check_format(QUANTITY_TIME, UINT64_MAX, "18446744073709551615ps");
    check_format(QUANTITY_BANDWIDTH, 25000000000, "25GB/s");
    check_format(QUANTITY_COUNT, 1000, "1000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parses_whole_quantities_exactly),
        cmocka_unit_test(parses_reals_as_the_compiler_does),
        cmocka_unit_test(rounds_reals_as_strtod_does),
        cmocka_unit_test(says_what_is_wrong),
        cmocka_unit_test(formats_without_a_fraction),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Random streams: known outputs, and the shapes of the distributions. */
#include "base/random.h"

#include <math.h>

#include "support/test.h"

#define SAMPLES 200000

/* From Rosetta Code, "Pseudo-random numbers/Splitmix64", which follows Vigna's splitmix64.c. */
TEST(it_is_splitmix64)
{
    static const uint64_t published[] = { 6457827717110365317U, 3203168211198807973U,
                                          9817491932198370423U, 4593380528125082431U,
                                          16408922859458223821U };
    struct random random = { 1234567 };

    for (size_t i = 0; i < COUNT_OF(published); i++)
        assert_int_equal(flitsim_random_next(&random), published[i]);
}

/* The same source counts the fifths of [0, 1) that 100,000 outputs fall in. */
TEST(fractions_and_bounded_values_give_the_published_counts)
{
    static const unsigned published[5] = { 20027, 19892, 20073, 19978, 20030 };
    struct random for_fractions = { 987654321 };
    struct random for_bounded = for_fractions;
    unsigned fractions[5] = { 0 };
    unsigned bounded[5] = { 0 };

    for (int i = 0; i < 100000; i++) {
        fractions[(int)(5 * flitsim_random_unit(&for_fractions))]++;
        bounded[flitsim_random_below(&for_bounded, 5)]++;
    }
    assert_memory_equal(fractions, published, sizeof(published));
    assert_memory_equal(bounded, published, sizeof(published));
}

/* Taking a remainder would put half of these values in the lowest third. */
TEST(a_huge_bound_is_filled_evenly)
{
    const uint64_t third = UINT64_C(1) << 62;
    struct random random = { 1 };
    double low = 0;

    for (int i = 0; i < SAMPLES; i++) {
        uint64_t value = flitsim_random_below(&random, 3 * third);
        assert_true(value < 3 * third);
        low += value < third;
    }
    assert_near(low / SAMPLES, 1. / 3, 0.02);
}

TEST(exponential_values_have_the_right_mean_and_tail)
{
    struct random random = { 1 };
    double sum = 0;
    double over_three = 0;

    for (int i = 0; i < SAMPLES; i++) {
        double value = flitsim_random_exponential(&random);
        assert_true(value >= 0);
        sum += value;
        over_three += value > 3;
    }
    assert_near(sum / SAMPLES, 1, 0.01);
    assert_near(over_three / SAMPLES, exp(-3), 0.04);
}

TEST(a_stream_depends_on_seed_part_and_purpose_alone)
{
    const struct random streams[] = {
        flitsim_random_stream(1, "ab", "c"), flitsim_random_stream(2, "ab", "c"),
        flitsim_random_stream(1, "ax", "c"), flitsim_random_stream(1, "ab", "x"),
        flitsim_random_stream(1, "a", "bc"), flitsim_random_stream(1, "c", "ab"),
    };

    assert_int_equal(flitsim_random_stream(1, "ab", "c").state, streams[0].state);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        for (size_t k = 0; k < i; k++)
            assert_int_not_equal(streams[i].state, streams[k].state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_splitmix64),
        cmocka_unit_test(fractions_and_bounded_values_give_the_published_counts),
        cmocka_unit_test(a_huge_bound_is_filled_evenly),
        cmocka_unit_test(exponential_values_have_the_right_mean_and_tail),
        cmocka_unit_test(a_stream_depends_on_seed_part_and_purpose_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

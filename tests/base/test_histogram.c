/* The histogram's percentiles, against those of the sorted samples. */
#include "base/histogram.h"

#include <stdlib.h>

#include "base/random.h"
#include "support/test.h"

#define PROMISED_ERROR 0.004

static int compare(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;

    return (left > right) - (left < right);
}

/* As likely in one power of two as in another, below 2^bits. */
static uint64_t draw(struct random *random, unsigned bits)
{
    uint64_t shift = 64 - bits + flitsim_random_below(random, bits);

    return flitsim_random_next(random) >> shift;
}

static void check_percentiles(size_t count, unsigned bits, double tolerance)
{
    static uint64_t samples[20000];
    struct histogram histogram = { 0 };
    struct random random = { count + bits };
    size_t within = 1;

    for (size_t i = 0; i < count; i++) {
        samples[i] = draw(&random, bits);
        flitsim_histogram_add(&histogram, samples[i]);
    }
    qsort(samples, count, sizeof(samples[0]), compare);
    assert_int_equal(histogram.max, samples[count - 1]);

    for (unsigned per_mille = 0; per_mille <= 1000; per_mille++) {
        while (within * 1000 < count * per_mille)
            within++;
        assert_near((double)flitsim_histogram_percentile(&histogram, per_mille),
                    (double)samples[within - 1], tolerance);
    }
}

TEST(percentiles_are_within_the_promised_error)
{
    static const size_t counts[] = { 2, 3, 999, 1001, 20000 };

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        check_percentiles(counts[i], 24, PROMISED_ERROR);
        check_percentiles(counts[i], 64, PROMISED_ERROR);
    }
}

TEST(small_values_are_exact)
{
    check_percentiles(777, 8, 0);
}

TEST(a_constant_is_exact_at_any_size)
{
    static const uint64_t values[] = { 0, 1, 256, 230401, 231423, UINT64_MAX };

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct histogram histogram = { 0 };

        flitsim_histogram_add(&histogram, values[i]);
        flitsim_histogram_add(&histogram, values[i]);
        assert_int_equal(flitsim_histogram_percentile(&histogram, 0), values[i]);
        assert_int_equal(flitsim_histogram_percentile(&histogram, 1000), values[i]);
        assert_near(histogram.sum, 2 * (double)values[i], 0);
    }
}

TEST(merging_equals_adding_all_to_one)
{
    static struct histogram parts[3]; /* the last stays empty */
    static struct histogram whole;
    static struct histogram merged;
    struct random random = { 1 };

    for (size_t i = 0; i < 5000; i++) {
        uint64_t value = 100 + draw(&random, 32);
        flitsim_histogram_add(&parts[i % 2], value);
        flitsim_histogram_add(&whole, value);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        flitsim_histogram_merge(&merged, &parts[i]);
    assert_int_equal(merged.count, 5000);
    assert_memory_equal(&merged, &whole, sizeof(whole));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_the_promised_error),
        cmocka_unit_test(small_values_are_exact),
        cmocka_unit_test(a_constant_is_exact_at_any_size),
        cmocka_unit_test(merging_equals_adding_all_to_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

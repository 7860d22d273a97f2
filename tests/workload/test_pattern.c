/* The addresses of the built-in patterns. */
#include <math.h>
#include <stdlib.h>

#include "support/test.h"
#include "workload/source.h"
#include "workload/zipf.h"

#define MOST_LINES 1100U

struct generating {
    struct sim sim;
    struct source *source;
    uint64_t lines;
};

static void start(struct generating *generating, const char *name, uint64_t lines,
                  struct pattern_config config)
{
    flitsim_sim_release(&generating->sim);
    config.footprint_bytes = lines * LINE_BYTES;
    generating->lines = lines;
    generating->source = flitsim_pattern_new(&generating->sim, name, &config);
    assert_non_null(generating->source);
}

static struct step next_step(struct generating *generating)
{
    struct step step;

    assert_int_equal(generating->source->read(generating->source, &step, 1), 1);
    assert_int_equal(step.address % LINE_BYTES, 0);
    assert_true(step.address / LINE_BYTES < generating->lines);
    assert_int_equal(step.mask, WHOLE_LINE);
    assert_int_equal(step.bytes, LINE_BYTES);
    return step;
}

static uint64_t next_line(struct generating *generating)
{
    return next_step(generating).address / LINE_BYTES;
}

TEST(sequential_and_stride_cover_the_footprint_in_a_fixed_order)
{
    static const struct {
        enum pattern kind;
        uint64_t stride_lines;
        const char *order;
    } cases[] = {
        { PATTERN_SEQUENTIAL, 3, "0123456012" },
        { PATTERN_STRIDE, 3, "0361425036" },
        { PATTERN_STRIDE, 7, "0123456012" },
        { PATTERN_STRIDE, 100, "0123456012" },
    };
    struct generating generating = { 0 };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start(&generating, "load", 7,
              (struct pattern_config){ .kind = cases[i].kind,
                                       .stride_bytes = cases[i].stride_lines * LINE_BYTES });
        assert_false(generating.source->is_dependent);
        for (const char *digit = cases[i].order; *digit != '\0'; digit++)
            assert_int_equal(next_line(&generating), *digit - '0');
    }
    flitsim_sim_release(&generating.sim);
}

TEST(a_chase_visits_every_line_once_a_lap_and_seldom_a_neighbour)
{
    static const uint64_t sizes[] = { 1, 2, 3, 5, 64, 1000, 1024, 1025 };
    struct generating generating = { 0 };

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint64_t lap[MOST_LINES];
        bool seen[MOST_LINES] = { false };
        uint64_t neighbours = 0;

        start(&generating, "load", sizes[i], (struct pattern_config){ .kind = PATTERN_CHASE });
        assert_true(generating.source->is_dependent);
        for (size_t k = 0; k < sizes[i]; k++) {
            lap[k] = next_line(&generating);
            assert_false(seen[lap[k]]);
            seen[lap[k]] = true;
            neighbours += k > 0 && lap[k] - lap[k - 1] + 1 <= 2;
        }
        for (size_t k = 0; k < sizes[i]; k++)
            assert_int_equal(next_line(&generating), lap[k]);
        assert_in_range(neighbours, 0, 10);
    }
    flitsim_sim_release(&generating.sim);
}

/* Pearson's test, with a limit about five standard deviations above the mean. */
static void assert_zipf(const uint64_t *counts, uint64_t ranks, double exponent)
{
    double weights = 0;
    double draws = 0;
    double chi_squared = 0;

    for (size_t k = 0; k < ranks; k++) {
        weights += pow((double)k + 1, -exponent);
        draws += (double)counts[k];
    }
    for (size_t k = 0; k < ranks; k++) {
        double expected = draws * pow((double)k + 1, -exponent) / weights;
        chi_squared += pow((double)counts[k] - expected, 2) / expected;
    }
    if (chi_squared > (double)ranks + 5 * sqrt(2 * (double)ranks))
        fail_msg("chi squared is %g for %g ranks and s = %g", chi_squared, (double)ranks, exponent);
}

TEST(random_lines_are_equally_likely)
{
    struct generating generating = { 0 };
    uint64_t counts[100] = { 0 };

    start(&generating, "load", COUNT_OF(counts), (struct pattern_config){ .kind = PATTERN_RANDOM });
    for (unsigned i = 0; i < 100000; i++)
        counts[next_line(&generating)]++;
    assert_zipf(counts, COUNT_OF(counts), 0);
    flitsim_sim_release(&generating.sim);
}

TEST(zipf_ranks_have_their_exact_chances)
{
    static const double exponents[] = { 0, 0.5, 0.99, 1, 1.0000001, 2, 3 };
    static const uint64_t sizes[] = { 1, 2, 25 };
    struct random random = { 0 };

    for (size_t i = 0; i < COUNT_OF(exponents) * COUNT_OF(sizes); i++) {
        uint64_t ranks = sizes[i % COUNT_OF(sizes)];
        struct zipf zipf = flitsim_zipf(ranks, exponents[i / COUNT_OF(sizes)]);
        uint64_t counts[25] = { 0 };

        for (unsigned k = 0; k < 100000; k++) {
            uint64_t rank = flitsim_zipf_draw(&zipf, &random);
            assert_true(rank < ranks);
            counts[rank]++;
        }
        assert_zipf(counts, ranks, exponents[i / COUNT_OF(sizes)]);
    }
}

/* For s = 1 the first n ranks weigh ln n + 0.5772. */
TEST(zipf_holds_over_the_lines_of_a_petabyte)
{
    struct zipf zipf = flitsim_zipf(UINT64_C(1) << 44, 1);
    struct random random = { 0 };
    double first = 0;
    double low = 0;

    for (unsigned i = 0; i < 200000; i++) {
        uint64_t rank = flitsim_zipf_draw(&zipf, &random);
        first += rank == 0;
        low += rank < UINT64_C(1) << 30;
    }
    assert_near(first / 200000, 1 / (44 * log(2) + 0.5772), 0.05);
    assert_near(low / 200000, (30 * log(2) + 0.5772) / (44 * log(2) + 0.5772), 0.006);
}

static int by_descending_count(const void *a, const void *b)
{
    return (*(const uint64_t *)a < *(const uint64_t *)b) -
           (*(const uint64_t *)a > *(const uint64_t *)b);
}

TEST(the_zipf_pattern_scatters_its_ranks)
{
    struct generating generating = { 0 };
    uint64_t counts[20] = { 0 };
    uint64_t sorted[COUNT_OF(counts)];

    start(&generating, "load", COUNT_OF(counts),
          (struct pattern_config){ .kind = PATTERN_ZIPF, .zipf_exponent = 1.2 });
    for (unsigned i = 0; i < 100000; i++)
        counts[next_line(&generating)]++;
    memcpy(sorted, counts, sizeof(counts));
    qsort(sorted, COUNT_OF(sorted), sizeof(sorted[0]), by_descending_count);
    assert_zipf(sorted, COUNT_OF(sorted), 1.2);
    assert_memory_not_equal(counts, sorted, 3 * sizeof(counts[0]));
    flitsim_sim_release(&generating.sim);
}

TEST(the_read_share_holds_and_is_exact_at_its_ends)
{
    static const double shares[] = { 0, 0.3, 0.67, 1 };
    struct generating generating = { 0 };

    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        double loads = 0;

        start(&generating, "load", 9, (struct pattern_config){ .read_share = shares[i] });
        for (unsigned k = 0; k < 100000; k++)
            loads += next_step(&generating).kind == STEP_LOAD;
        assert_near(loads / 100000, shares[i], shares[i] == 1 ? 0 : 0.02);
    }
    flitsim_sim_release(&generating.sim);
}

static uint64_t first_random_line(uint64_t seed, const char *name)
{
    struct generating generating = { .sim.seed = seed };

    start(&generating, name, UINT64_C(1) << 40, (struct pattern_config){ .kind = PATTERN_RANDOM });
    uint64_t line = next_line(&generating);
    flitsim_sim_release(&generating.sim);
    return line;
}

TEST(the_seed_and_the_name_fix_the_addresses)
{
    assert_int_equal(first_random_line(1, "a"), first_random_line(1, "a"));
    assert_int_not_equal(first_random_line(1, "a"), first_random_line(1, "b"));
    assert_int_not_equal(first_random_line(1, "a"), first_random_line(2, "a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequential_and_stride_cover_the_footprint_in_a_fixed_order),
        cmocka_unit_test(a_chase_visits_every_line_once_a_lap_and_seldom_a_neighbour),
        cmocka_unit_test(random_lines_are_equally_likely),
        cmocka_unit_test(zipf_ranks_have_their_exact_chances),
        cmocka_unit_test(zipf_holds_over_the_lines_of_a_petabyte),
        cmocka_unit_test(the_zipf_pattern_scatters_its_ranks),
        cmocka_unit_test(the_read_share_holds_and_is_exact_at_its_ends),
        cmocka_unit_test(the_seed_and_the_name_fix_the_addresses),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

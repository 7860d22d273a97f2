/* When flits can start, and how often their bits flip. */
#include "cxl/rig.h"

#define FLIT_BITS (UINT64_C(8) * FLIT_BYTES)

static struct flit_grid grid_of(uint64_t lanes, uint64_t gt_per_s, bool bypass)
{
    return flitsim_grid((struct link_signal){ lanes, gt_per_s * 1000000000, bypass, false });
}

static double exact_ns(uint64_t time)
{
    return (double)time / (1U << GRID_FRACTION_BITS) / NS;
}

TEST(a_flit_is_544_bits_over_the_lanes)
{
    assert_near(exact_ns(grid_of(16, 32, true).flit_time), 1.0625, 0);
    assert_near(exact_ns(grid_of(16, 32, false).flit_time), 1.0791, 1e-5);
    for (uint64_t lanes = 1; lanes <= 16; lanes *= 2) {
        for (uint64_t rate = 8; rate <= 32; rate *= 2) {
            double bare_ns = 544.0 / (double)(lanes * rate);
            assert_near(exact_ns(grid_of(lanes, rate, true).flit_time), bare_ns, 1e-12);
            assert_near(exact_ns(grid_of(lanes, rate, false).flit_time), bare_ns * 130 / 128,
                        1e-12);
        }
    }
}

/* Walks the grid over a few SKPs. Each must be one block long, and come after `blocks` others. */
static void check_skps(const struct flit_grid *grid, double block_ns, double blocks)
{
    struct grid_slot slot = flitsim_grid_find(grid, 0);
    uint64_t since = 0;

    assert_int_equal(slot.start, 0);
    for (unsigned skps = 0; skps < 3;) {
        struct grid_slot next = flitsim_grid_next(grid, slot);
        uint64_t end = slot.start + grid->flit_time;

        if (next.start != end) {
            assert_near(exact_ns(next.start - end), block_ns, 1e-12);
            assert_near(exact_ns(end - since), blocks * block_ns, 1e-12);
            since = next.start;
            skps++;
        }
        assert_true(exact_ns(end - min_u64(since, end)) < 376 * block_ns);
        slot = next;
    }
}

TEST(a_skp_follows_340_blocks_with_bypass_and_374_without)
{
    for (uint64_t lanes = 1; lanes <= 16; lanes *= 2) {
        for (uint64_t rate = 8; rate <= 32; rate *= 2) {
            struct flit_grid bypassed = grid_of(lanes, rate, true);
            struct flit_grid plain = grid_of(lanes, rate, false);
            check_skps(&bypassed, 128.0 / (double)rate, 340);
            check_skps(&plain, 130.0 / (double)rate, 374);
        }
    }
}

TEST(finding_a_slot_agrees_with_walking_to_it)
{
    for (unsigned i = 0; i < 30; i++) {
        struct flit_grid grid = grid_of(1U << i % 5, 8U << i % 3, i % 2);
        struct grid_slot slot = flitsim_grid_find(&grid, 0);

        for (uint64_t k = 0; k < 2 * grid.flits_between_skps + 2; k++) {
            struct grid_slot next = flitsim_grid_next(&grid, slot);
            struct grid_slot on_time = flitsim_grid_find(&grid, flitsim_grid_ps(slot.start));
            struct grid_slot late = flitsim_grid_find(&grid, flitsim_grid_ps(slot.start) + 1);

            assert_memory_equal(&on_time, &slot, sizeof(slot));
            assert_memory_equal(&late, &next, sizeof(next));
            slot = next;
        }
    }
}

TEST(the_grid_reaches_the_end_of_the_longest_run)
{
    struct flit_grid grid = grid_of(16, 32, false);

    assert_in_range(flitsim_grid_ps(flitsim_grid_find(&grid, MAX_TIME_PS).start), MAX_TIME_PS,
                    MAX_TIME_PS + 6 * NS);
}

struct flips {
    double total;
    double bad_flits;
    double by_bit[FLIT_BITS];
};

static struct flips count_flips(double error_rate, uint64_t flits)
{
    struct noise noise = flitsim_noise(error_rate, (struct random){ 1 });
    struct flips flips = { 0 };

    for (; flits > 0; flits--) {
        static const uint8_t clean[FLIT_BYTES];
        uint8_t flit[FLIT_BYTES] = { 0 };

        flitsim_noise_apply(&noise, flit, FLIT_BYTES);
        if (memcmp(flit, clean, FLIT_BYTES) == 0)
            continue;
        flips.bad_flits++;
        for (size_t bit = 0; bit < FLIT_BITS; bit++) {
            flips.by_bit[bit] += flit[bit / 8] >> bit % 8 & 1;
            flips.total += flit[bit / 8] >> bit % 8 & 1;
        }
    }
    return flips;
}

/* Each tolerance is about four standard deviations. */
TEST(bits_flip_at_the_given_rate)
{
    assert_near(count_flips(0, 100000).total, 0, 0);
    assert_near(count_flips(2e-6, 4000000).total, 2e-6 * 528 * 4000000, 0.06);
    assert_near(count_flips(1e-3, 40000).total, 1e-3 * 528 * 40000, 0.03);
    assert_near(count_flips(0.5, 1000).total, 0.5 * 528 * 1000, 0.006);
}

TEST(flips_are_independent_and_reach_every_bit)
{
    struct flips flips = count_flips(0.05, 10000);

    for (size_t bit = 0; bit < FLIT_BITS; bit++)
        assert_near(flips.by_bit[bit], 500, 0.2);
    /* 1 - 0.999^528 of the flits are hit. */
    assert_near(count_flips(1e-3, 40000).bad_flits, 0.41037 * 40000, 0.025);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flit_is_544_bits_over_the_lanes),
        cmocka_unit_test(a_skp_follows_340_blocks_with_bypass_and_374_without),
        cmocka_unit_test(finding_a_slot_agrees_with_walking_to_it),
        cmocka_unit_test(the_grid_reaches_the_end_of_the_longest_run),
        cmocka_unit_test(bits_flip_at_the_given_rate),
        cmocka_unit_test(flips_are_independent_and_reach_every_bit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Where a workload's pages go. */
#include "workload/placement.h"

#include "support/test.h"

#define PAGE (4 * KIB)
#define ZONES 3U

/* Zone n starts at n TiB. */
struct placing {
    struct sim sim;
    struct zone zones[ZONES];
    struct share shares[ZONES];
    struct placement placement;
};

static void start(struct placing *placing, const double weights[ZONES], const uint64_t pages[ZONES])
{
    for (size_t i = 0; i < ZONES; i++) {
        placing->zones[i] = (struct zone){ .base = i * TIB, .size_bytes = pages[i] * PAGE };
        placing->shares[i] = (struct share){ .zone = &placing->zones[i], .weight = weights[i] };
    }
    placing->placement = (struct placement){
        .sim = &placing->sim,
        .shares = placing->shares,
        .share_count = ZONES,
        .page_shift = 12,
        .at = { "tiers.yaml", 7, 3 },
    };
    assert_true(flitsim_place_on_touch(&placing->placement));
}

TEST(pages_keep_to_the_weights_at_every_moment_and_never_move)
{
    static const double weights[ZONES] = { 0.625, 0.25, 0.125 };
    static const uint64_t room[ZONES] = { 1000, 1000, 1000 };
    struct placing placing = { 0 };
    uint64_t counts[ZONES] = { 0 };
    uint64_t frames[800];

    start(&placing, weights, room);
    for (uint64_t i = 0; i < COUNT_OF(frames); i++) {
        frames[i] = flitsim_translate(&placing.placement, (0 - i) * 77 * PAGE + 0x123) - 0x123;
        assert_int_equal(frames[i] % TIB, counts[frames[i] / TIB]++ * PAGE);
        for (size_t zone = 0; zone < ZONES; zone++) {
            double ahead = (double)counts[zone] - weights[zone] * (double)(i + 1);
            assert_true(ahead > -1 && ahead < 1);
        }
    }
    for (uint64_t i = 0; i < COUNT_OF(frames); i++)
        assert_int_equal(flitsim_translate(&placing.placement, (0 - i) * 77 * PAGE + PAGE - 1),
                         frames[i] + PAGE - 1);
    assert_int_equal(placing.shares[0].pages, 500);
    flitsim_sim_release(&placing.sim);
}

TEST(a_full_zone_spills_and_a_full_target_halts_the_run)
{
    static const double weights[ZONES] = { 0, 0.75, 0.25 };
    static const uint64_t room[ZONES] = { 2, 2, 3 };
    static const uint64_t zones[] = { 1, 1, 2, 2, 2, 0, 0 };
    struct placing placing = { 0 };

    start(&placing, weights, room);
    for (size_t page = 0; page < COUNT_OF(zones); page++)
        assert_int_equal(flitsim_translate(&placing.placement, page * PAGE) / TIB, zones[page]);
    assert_int_equal(flitsim_translate(&placing.placement, 5 * PAGE), 0);
    assert_int_equal(placing.sim.status, FLITSIM_OK);

    assert_int_equal(flitsim_translate(&placing.placement, 7 * PAGE), NO_ADDRESS);
    assert_int_equal(placing.sim.status, FLITSIM_ERR_SCENARIO);
    assert_string_equal(flitsim_error_location(placing.sim.error), "tiers.yaml:7:3");
    assert_contains(flitsim_error_message(placing.sim.error), "full after 7 pages of 4096 bytes");
    flitsim_sim_release(&placing.sim);
}

TEST(workloads_in_one_zone_get_whole_pages_of_their_own)
{
    struct sim sim = { 0 };
    struct zone zone = { .base = GIB, .size_bytes = MIB };
    struct share shares[] = { { &zone, 1, 0 }, { &zone, 1, 0 }, { &zone, 1, 0 } };
    struct placement placements[COUNT_OF(shares)];

    for (size_t i = 0; i < COUNT_OF(shares); i++)
        placements[i] = (struct placement){
            .sim = &sim, .shares = &shares[i], .share_count = 1, .page_shift = 12
        };
    flitsim_place_contiguously(&placements[0], PAGE + LINE_BYTES);
    flitsim_place_contiguously(&placements[1], 3 * PAGE);
    assert_true(flitsim_place_on_touch(&placements[2]));

    assert_int_equal(flitsim_translate(&placements[0], PAGE), GIB + PAGE);
    assert_int_equal(flitsim_translate(&placements[1], PAGE), GIB + 3 * PAGE);
    assert_int_equal(flitsim_translate(&placements[2], PAGE), GIB + 5 * PAGE);
    flitsim_sim_release(&sim);
}

TEST(a_physical_address_leads_back_to_its_page_even_if_that_is_not_aligned)
{
    static const double weights[ZONES] = { 0.5, 0.25, 0.25 };
    static const uint64_t room[ZONES] = { 100, 100, 100 };
    struct placing placing = { 0 };

    start(&placing, weights, room);
    placing.zones[1].used_bytes = 3 * LINE_BYTES;
    for (uint64_t i = 0; i < 100; i++) {
        uint64_t address = i * 77 * PAGE + i * 13 * LINE_BYTES % PAGE;
        uint64_t physical = flitsim_translate(&placing.placement, address);

        assert_int_equal(flitsim_translate_back(&placing.placement, physical), address);
    }
    assert_int_equal(flitsim_translate_back(&placing.placement, TIB), NO_ADDRESS);
    for (size_t i = 0; i < ZONES; i++)
        assert_int_equal(
            flitsim_translate_back(&placing.placement, i * TIB + placing.zones[i].used_bytes),
            NO_ADDRESS);
    flitsim_sim_release(&placing.sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_keep_to_the_weights_at_every_moment_and_never_move),
        cmocka_unit_test(a_full_zone_spills_and_a_full_target_halts_the_run),
        cmocka_unit_test(workloads_in_one_zone_get_whole_pages_of_their_own),
        cmocka_unit_test(a_physical_address_leads_back_to_its_page_even_if_that_is_not_aligned),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

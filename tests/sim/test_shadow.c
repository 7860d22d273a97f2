/* The shadow of memory, against a plain array. */
#include "sim/shadow.h"

#include "support/test.h"

#define LINES 500U

TEST(a_load_gives_the_bytes_of_the_latest_stores)
{
    static uint8_t lines[LINES][LINE_BYTES];
    struct sim sim = { 0 };
    struct random random = { 0 };
    struct shadow shadow;

    assert_true(flitsim_shadow_init(&shadow, &sim, "load"));
    for (unsigned i = 0; i < 20 * LINES; i++) {
        uint64_t line = flitsim_random_below(&random, LINES);
        uint64_t address = (0 - line) << LINE_SHIFT; /* 0, and the very top */
        uint64_t mask = i % 8 == 0 ? flitsim_random_next(&random) : WHOLE_LINE;
        uint8_t data[LINE_BYTES];

        flitsim_shadow_load(&shadow, address, data);
        assert_memory_equal(data, lines[line], LINE_BYTES);
        flitsim_shadow_store(&shadow, address, mask, data);
        for (size_t at = 0; at < LINE_BYTES; at++)
            if (mask >> at & 1)
                lines[line][at] = data[at];
    }
    flitsim_sim_release(&sim);
}

/* Otherwise a lost store, or chunks that changed places, could pass for right. */
TEST(no_two_words_of_stored_data_are_alike)
{
    static const char *const owners[] = { "first", "second" };
    struct sim sim = { 0 };
    struct shadow shadows[COUNT_OF(owners)];
    struct map seen = { 0 };

    for (size_t owner = 0; owner < COUNT_OF(owners); owner++) {
        assert_true(flitsim_shadow_init(&shadows[owner], &sim, owners[owner]));
        for (unsigned i = 0; i < 2000; i++) {
            uint64_t words[LINE_BYTES / 8];

            flitsim_shadow_store(&shadows[owner], 0, WHOLE_LINE, (uint8_t *)words);
            for (size_t k = 0; k < COUNT_OF(words); k++) {
                uint64_t *count = flitsim_map_put(&seen, words[k]);
                assert_non_null(count);
                assert_int_equal(++*count, 1);
                assert_int_not_equal(words[k], 0);
            }
        }
    }
    flitsim_map_free(&seen);
    flitsim_sim_release(&sim);
}

TEST(a_line_is_in_doubt_from_a_failed_store_until_a_whole_one_succeeds)
{
    struct sim sim = { 0 };
    struct shadow shadow;

    assert_true(flitsim_shadow_init(&shadow, &sim, "load"));
    flitsim_shadow_end_store(&shadow, 64, WHOLE_LINE, 1, false);
    assert_false(flitsim_shadow_doubts(&shadow, 64));
    flitsim_shadow_end_store(&shadow, 64, 1, 2, true);
    flitsim_shadow_end_store(&shadow, 64, WHOLE_LINE - 1, 3, false);
    flitsim_shadow_end_store(&shadow, 0, WHOLE_LINE, 4, false);
    assert_true(flitsim_shadow_doubts(&shadow, 64));
    assert_false(flitsim_shadow_doubts(&shadow, 0));
    flitsim_shadow_end_store(&shadow, 64, WHOLE_LINE, 5, false);
    assert_false(flitsim_shadow_doubts(&shadow, 64));
    flitsim_sim_release(&sim);
}

TEST(an_earlier_store_that_ends_later_lifts_no_doubt)
{
    struct sim sim = { 0 };
    struct shadow shadow;

    assert_true(flitsim_shadow_init(&shadow, &sim, "load"));
    flitsim_shadow_end_store(&shadow, 64, WHOLE_LINE, 30, true);
    flitsim_shadow_end_store(&shadow, 64, WHOLE_LINE, 10, true);
    flitsim_shadow_end_store(&shadow, 64, WHOLE_LINE, 20, false);
    assert_true(flitsim_shadow_doubts(&shadow, 64));
    flitsim_sim_release(&sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_gives_the_bytes_of_the_latest_stores),
        cmocka_unit_test(no_two_words_of_stored_data_are_alike),
        cmocka_unit_test(a_line_is_in_doubt_from_a_failed_store_until_a_whole_one_succeeds),
        cmocka_unit_test(an_earlier_store_that_ends_later_lifts_no_doubt),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What each helper does when an allocation fails. */
#include "base/map.h"
#include "base/text.h"
#include "sim/sim.h"
#include "support/failing_alloc.h"
#include "support/test.h"

/* Fails each of the allocations of `attempt` in turn. It returns whether it succeeded. */
static void fail_each_allocation(bool (*attempt)(void))
{
    unsigned nth = 0;
    bool reached = true;

    while (reached) {
        countdown = ++nth;
        bool succeeded = attempt();
        reached = countdown == 0;
        countdown = 0;
        assert_true(succeeded != reached);
    }
    assert_true(nth > 1);
}

static bool make_error(void)
{
    flitsim_error *error = NULL;

    flitsim_error_set(&error, (struct location){ "a.yaml", 1, 2 }, "bad");
    bool whole = strcmp(flitsim_error_message(error), "bad") == 0;
    assert_string_equal(flitsim_error_message(error), whole ? "bad" : "out of memory");
    assert_string_equal(flitsim_error_location(error), whole ? "a.yaml:1:2" : "");
    flitsim_error_free(error);
    return whole;
}

TEST(an_error_becomes_out_of_memory)
{
    fail_each_allocation(make_error);
}

static bool grow_text(void)
{
    struct text text = { 0 };

    flitsim_text_append(&text, "a", 1);
    flitsim_text_printf(&text, "%200d", 1);
    flitsim_text_append(&text, "z", 1);

    bool whole = !text.failed;
    assert_true(whole == (strchr(flitsim_text_string(&text), 'z') != NULL));
    flitsim_text_free(&text);
    return whole;
}

TEST(a_text_drops_all_that_follows)
{
    fail_each_allocation(grow_text);
}

static void count_call(void *calls)
{
    ++*(unsigned *)calls;
}

static bool fill_arena(void)
{
    struct arena arena = { 0 };
    unsigned calls = 0;
    bool whole = flitsim_arena_defer(&arena, count_call, &calls) &&
                 flitsim_arena_printf(&arena, "%d", 1) != NULL &&
                 flitsim_arena_alloc(&arena, 1, MIB) != NULL;

    flitsim_arena_free(&arena);
    assert_int_equal(calls, 1);
    return whole;
}

TEST(an_arena_still_releases_what_it_was_given)
{
    fail_each_allocation(fill_arena);
}

static bool note_violation(void)
{
    struct sim sim = { 0 };

    flitsim_violation(&sim, "data", "mem0", "line %d", 1);
    bool noted = sim.violation_count == 1;
    assert_int_equal(sim.status, noted ? FLITSIM_OK : FLITSIM_ERR_MEMORY);
    flitsim_sim_release(&sim);
    return noted;
}

TEST(a_violation_that_cannot_be_kept_halts_the_run)
{
    fail_each_allocation(note_violation);
}

TEST(a_map_that_cannot_grow_is_left_alone)
{
    struct map_entry entry = { 0 };
    const struct map full = { .entries = &entry, .mask = UINT64_MAX >> 6, .shift = 6 };
    struct map map = full;

    assert_null(flitsim_map_put(&map, 1));
    assert_true(map.entries == full.entries && map.mask == full.mask && map.room == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_becomes_out_of_memory),
        cmocka_unit_test(a_text_drops_all_that_follows),
        cmocka_unit_test(an_arena_still_releases_what_it_was_given),
        cmocka_unit_test(a_violation_that_cannot_be_kept_halts_the_run),
        cmocka_unit_test(a_map_that_cannot_grow_is_left_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

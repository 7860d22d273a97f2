/* The core's window, on cases worked by hand and against one instruction at a time. */
#include "workload/core.h"

#include "base/random.h"
#include "support/test.h"

#define START_PS 1000U
#define WINDOW 8U

/* An instruction takes 100 ps. */
static struct core new_core(struct arena *arena)
{
    static const struct core_config config = { .clock_hz = 2500000000,
                                               .width = 4,
                                               .window = WINDOW };
    struct core core;

    assert_true(flitsim_core_init(&core, arena, &config, START_PS));
    return core;
}

/* Returns when they enter. */
static uint64_t enter(struct core *core, uint64_t instructions)
{
    uint64_t ready_ps = flitsim_core_ready_ps(core, instructions);

    assert_int_not_equal(ready_ps, NEVER);
    flitsim_core_enter(core, instructions, ready_ps);
    return ready_ps;
}

TEST(a_load_holds_up_the_instruction_one_window_behind_it)
{
    struct arena arena = { 0 };
    struct core core = new_core(&arena);

    assert_int_equal(enter(&core, 3), 1300);
    struct core_load *load = flitsim_core_add_load(&core);
    assert_int_equal(enter(&core, WINDOW - 1), 2000);
    assert_int_equal(flitsim_core_ready_ps(&core, 1), NEVER);
    load->done_ps = 9000;
    assert_int_equal(enter(&core, 1), 9000);
    assert_int_equal(enter(&core, 20), 11000);
    flitsim_arena_free(&arena);
}

TEST(loads_in_one_window_overlap_and_leave_in_order)
{
    struct arena arena = { 0 };
    struct core core = new_core(&arena);

    (void)enter(&core, 1);
    struct core_load *first = flitsim_core_add_load(&core);
    (void)enter(&core, 2);
    flitsim_core_add_load(&core)->done_ps = 5000;
    assert_int_equal(flitsim_core_ready_ps(&core, 17), NEVER);

    /* Instruction 9 enters when the first is back, and instruction 20 eleven later. */
    first->done_ps = 7000;
    assert_int_equal(enter(&core, 17), 8100);
    flitsim_arena_free(&arena);
}

TEST(time_lost_to_something_else_is_not_made_up)
{
    struct arena arena = { 0 };
    struct core core = new_core(&arena);

    flitsim_core_enter(&core, 1, 5000);
    assert_int_equal(enter(&core, 1), 5100);
    flitsim_arena_free(&arena);
}

TEST(fractions_of_a_picosecond_add_up)
{
    static const struct core_config config = { .clock_hz = 3000000000, .width = 4, .window = 1 };
    struct arena arena = { 0 };
    struct core core;
    uint64_t now_ps = 0;

    assert_true(flitsim_core_init(&core, &arena, &config, 0));
    for (unsigned i = 0; i < 12000; i++)
        now_ps = enter(&core, 1);
    assert_in_range(now_ps, US - 1, US);
    assert_in_range(flitsim_core_ready_ps(&core, UINT64_C(1) << 62), MAX_TIME_PS + 1, NEVER - 1);
    flitsim_arena_free(&arena);
}

TEST(one_instruction_with_very_many_loads_waits_for_its_first)
{
    struct arena arena = { 0 };
    struct core core = new_core(&arena);
    unsigned loads = 1;

    (void)enter(&core, 1);
    struct core_load *first = flitsim_core_add_load(&core);
    for (; flitsim_core_ready_ps(&core, 0) != NEVER; loads++) {
        assert_true(loads < 1000);
        (void)flitsim_core_add_load(&core);
    }
    assert_true(loads >= WINDOW);
    first->done_ps = 4000;
    assert_int_equal(enter(&core, 0), 4000);
    flitsim_arena_free(&arena);
}

TEST(steps_of_many_instructions_agree_with_one_at_a_time)
{
    struct arena arena = { 0 };
    struct core core = new_core(&arena);
    struct random random = { 0 };
    uint64_t leaves_ps[WINDOW] = { 0 }; /* of the latest instructions, in a ring */
    uint64_t entered_ps = START_PS;
    uint64_t left_ps = 0;
    uint64_t pending = 0;

    for (uint64_t i = 0; i < 50000; i++) {
        entered_ps = max_u64(entered_ps + 100, leaves_ps[i % WINDOW]);
        pending++;
        if (flitsim_random_below(&random, 5) == 0) {
            uint64_t done_ps = entered_ps + flitsim_random_below(&random, 3000);

            assert_int_equal(enter(&core, pending), entered_ps);
            flitsim_core_add_load(&core)->done_ps = done_ps;
            left_ps = max_u64(left_ps, done_ps);
            pending = 0;
        }
        leaves_ps[i % WINDOW] = left_ps;
    }
    flitsim_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_holds_up_the_instruction_one_window_behind_it),
        cmocka_unit_test(loads_in_one_window_overlap_and_leave_in_order),
        cmocka_unit_test(time_lost_to_something_else_is_not_made_up),
        cmocka_unit_test(fractions_of_a_picosecond_add_up),
        cmocka_unit_test(one_instruction_with_very_many_loads_waits_for_its_first),
        cmocka_unit_test(steps_of_many_instructions_agree_with_one_at_a_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* How a simulation records violations and errors. */
#include "sim/sim.h"

#include "support/test.h"

TEST(the_first_violations_are_kept_and_all_are_counted)
{
    struct sim sim = { 0 };

    for (unsigned i = 0; i < 100; i++) {
        sim.clock.now_ps = i * NS;
        flitsim_violation(&sim, "data", "mem0", "line %u is stale", i);
    }
    assert_int_equal(sim.violation_count, 100);
    assert_string_equal(sim.violations[3].check, "data");
    assert_string_equal(sim.violations[3].part, "mem0");
    assert_string_equal(sim.violations[3].message, "line 3 is stale");
    assert_int_equal(sim.violations[KEPT_VIOLATIONS - 1].at_ps, (KEPT_VIOLATIONS - 1) * NS);
    assert_int_equal(sim.status, FLITSIM_OK);
    assert_false(sim.clock.halted);
    flitsim_sim_release(&sim);
}

TEST(the_first_error_halts_the_clock_and_stands)
{
    struct sim sim = { 0 };
    flitsim_error *first = NULL;
    flitsim_error *second = NULL;

    flitsim_error_set(&first, NOWHERE, "first");
    flitsim_error_set(&second, NOWHERE, "second");
    flitsim_halt(&sim, FLITSIM_ERR_TRACE, first);
    flitsim_halt(&sim, FLITSIM_ERR_SYSTEM, second);
    flitsim_halt_memory(&sim);

    assert_true(sim.clock.halted);
    assert_int_equal(sim.status, FLITSIM_ERR_TRACE);
    assert_string_equal(flitsim_error_message(sim.error), "first");
    flitsim_sim_release(&sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_violations_are_kept_and_all_are_counted),
        cmocka_unit_test(the_first_error_halts_the_clock_and_stands),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

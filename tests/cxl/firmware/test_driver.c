/* The driver's handling of errors, on a system that has booted. */
#include "scenario/loading.h"
#include "scenario/system.h"

static bool swallow(struct io_filter *filter, struct io_parcel *parcel)
{
    (void)filter, (void)parcel;
    return false;
}

TEST(a_device_that_answers_nothing_is_asked_once)
{
    struct io_filter silence = { .outbound = swallow };
    struct system *system = NULL;

    assert_int_equal(flitsim_system_new(LOAD(SYSTEM), &(struct system_options){ 0 }, &system, NULL),
                     FLITSIM_OK);
    flitsim_io_add_filter(system->transactors[0][UP]->port, &silence);
    flitsim_io_error(system->transactors[0][DOWN], IO_POISONED_TLP, NULL);
    flitsim_clock_run(&system->sim.clock, NEVER, 100000);

    assert_int_equal(flitsim_clock_next_ps(&system->sim.clock), NEVER);
    assert_int_equal(system->transactors[0][DOWN]->timeouts, 1);
    assert_int_equal(system->slots[0].driver->errors.io_errors,
                     1U << IO_POISONED_TLP | 1U << IO_COMPLETION_TIMEOUT);
    flitsim_system_free(system);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_that_answers_nothing_is_asked_once),
    };

    return cmocka_run_group_tests(tests, NULL, unload);
}

/* A Function Level Reset of a device that is at work. */
#include "comply/equipment/exercise.h"

#define LOOPS 36U
#define FLR_PS (100 * MS)

/* Every loop writes the same, so the device's bytes are known wherever it stops. */
static void flr_during_test(struct station *at)
{
    struct exercise *exercise =
        flitsim_exercise_new(at, ALGORITHM_1A, flitsim_best_protocol(&at->subject));

    flitsim_plan_copy(at, exercise);
    exercise->program.self_check = 1;
    exercise->program.loops = LOOPS;
    flitsim_exercise_start(at, exercise);
    flitsim_start_cores(at, exercise);
    flitsim_exercise_await(at, exercise, LOOPS / 3 + flitsim_random_below(at->random, LOOPS / 9));
    flitsim_test_write(at, AT_DEVICE, PCIE_START_FLR, 1);
    flitsim_test_sleep(at, 10 * US);
    flitsim_stop_cores(at, exercise);
    flitsim_test_sleep(at, FLR_PS);
    if (!flitsim_firmware_configure(at->firmware))
        flitsim_test_fail(at, "the device to come back", "the firmware could not configure it");
    flitsim_open_test_registers(at);
    if (exercise->program.protocol ==
        TEST_ON_IO) /* PCIe lets it log the answers to its last reads */
        flitsim_test_write(at, AT_DEVICE, AER_UE_STATUS, 1U << IO_UNEXPECTED_COMPLETION);
    flitsim_expect_field(at, AT_DEVICE, TEST_ALGORITHM, ALGORITHM_NONE);
    flitsim_exercise_predict(exercise);
    flitsim_exercise_check(at, exercise);

    if (exercise->program.protocol == TEST_ON_CACHE)
        flitsim_set_trust(at, FULL_TRUST);
    flitsim_plan_copy(at, exercise);
    flitsim_exercise_run(at, exercise, true);
}

static const struct compliance_test tests[] = {
    { "reset.flr-during-test", "CXL 1.1 14.9.4",
      .setup = "A device that runs algorithm 1a with self-checking, on CXL.cache if it has that. "
               "Two cores use the other bytes of the lines.",
      .steps = "In the middle third of the run, software starts an FLR. It then runs another test.",
      .pass = "No error is logged, every byte is right, and no message breaks a rule.",
      .flaws = "flr-upsets-test", .needs = flitsim_needs_engine_registers, .run = flr_during_test },
};

const struct test_list flitsim_flr_during_test_tests = TEST_LIST(tests);

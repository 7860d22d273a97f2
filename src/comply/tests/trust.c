/* A device that its root port does not trust. */
#include "comply/equipment/exercise.h"

#define BOTH_PAGES 3U

static void distrust(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE);

    flitsim_plan_copy(at, exercise);
    flitsim_set_trust(at, NO_TRUST);
    exercise->forbidden_pages = BOTH_PAGES;
    flitsim_exercise_run(at, exercise, false);

    exercise->forbidden_pages = 0;
    exercise->program.protocol = TEST_ON_IO;
    flitsim_plan_copy(at, exercise);
    flitsim_exercise_run(at, exercise, false);

    flitsim_set_trust(at, FULL_TRUST);
    exercise->program.protocol = TEST_ON_CACHE;
    flitsim_plan_copy(at, exercise);
    flitsim_exercise_run(at, exercise, false);
}

static const struct compliance_test tests[] = {
    { "security.no-trust", "CXL 2.0 8.2.5.10", .setup = "A device with CXL.cache.",
      .steps = "At Device Trust Level 2, the device runs algorithm 1a on CXL.cache and on CXL.io. "
               "At level 0 it runs on CXL.cache again.",
      .pass = "The first run leaves the host's memory as it was. The others write their patterns.",
      .flaws = "trust-every-device", .needs = flitsim_needs_cache_engine, .run = distrust },
};

const struct test_list flitsim_trust_tests = TEST_LIST(tests);

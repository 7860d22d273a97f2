/* A device's cache, when it is told to empty that while it is at work (CXL 2.0 sections 9.3, 9.7
 * and 9.8). */
#include "comply/equipment/exercise.h"
#include "comply/equipment/power.h"
#include "cxl/coherence/encoding.h"

#define QUIET_PS (20 * US)

/* It ends each loop as the owner of its lines. */
static void run_in_page(struct station *at, struct exercise *exercise, unsigned page,
                        uint64_t loops)
{
    struct test_program *program = &exercise->program;

    flitsim_plan_copy(at, exercise);
    program->start += exercise->pages[page] - exercise->pages[0];
    program->write_by = WRITE_BY_DIRTY_EVICT;
    program->verify_by = VERIFY_BY_RD_OWN;
    program->self_check = 1;
    program->loops = loops;
    flitsim_exercise_start(at, exercise);
    flitsim_exercise_await(at, exercise, 1);
    flitsim_exercise_predict(exercise);
}

/* The lines of one page rest in its cache, and it works on the other. Every loop writes the same,
 * so its bytes are known wherever it stops. */
static struct exercise *set_to_work(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE);

    run_in_page(at, exercise, 1, 1);
    run_in_page(at, exercise, 0, 0);
    flitsim_test_sleep(at, flitsim_random_below(at->random, 2 * US));
    return exercise;
}

static void expect_empty_cache(struct station *at, struct exercise *exercise, const char *after)
{
    const char *expected =
        flitsim_test_text(at, "no request and no snoop that hits, after %s", after);
    const struct sighting *seen = NULL;
    size_t next = at->recorder->count;

    flitsim_test_sleep(at, QUIET_PS);
    for (; (seen = flitsim_sighting(at, next, 0)) != NULL; next++)
        if (seen->kind == SEEN_MESSAGE && seen->message.channel == D2H_REQ)
            flitsim_test_fail(at, expected, "%s", flitsim_blame(at, seen));
    flitsim_exercise_check(at, exercise);
    for (; (seen = flitsim_sighting(at, next, 0)) != NULL; next++)
        if (seen->kind == SEEN_MESSAGE && seen->message.channel == D2H_RSP &&
            flitsim_decode_for_home(&seen->message).event != RSP_I_HIT_I)
            flitsim_test_fail(at, expected, "a line that is still in its cache: %s",
                              flitsim_blame(at, seen));
}

static void before_reset(struct station *at)
{
    struct exercise *exercise = set_to_work(at);

    flitsim_prepare_reset(at);
    expect_empty_cache(at, exercise, "its response to RESETPREP");
}

static void in_cxl_reset(struct station *at)
{
    struct exercise *exercise = set_to_work(at);

    flitsim_begin_reset(at, RESET_CXL, false);
    expect_empty_cache(at, exercise, "CXL Reset Complete");
}

static void in_phase_1(struct station *at)
{
    struct exercise *exercise = set_to_work(at);

    flitsim_run_gpf_phase(at, 1, false);
    expect_empty_cache(at, exercise, "its response to phase 1");
    flitsim_run_gpf_phase(at, 2, false);
}

static const char *needs_resetprep(const struct subject *subject)
{
    const char *needed = flitsim_needs_visible_cache(subject);

    return needed != NULL ? needed : flitsim_needs_device_in_root_port(subject);
}

static const char *needs_2_0(const struct subject *subject)
{
    const char *needed = flitsim_needs_visible_cache(subject);

    return needed != NULL ? needed : flitsim_needs_cxl_2_0_device(subject);
}

static const char *needs_gpf(const struct subject *subject)
{
    return needs_resetprep(subject) != NULL ? needs_resetprep(subject) : needs_2_0(subject);
}

#define AT_WORK "A device that runs algorithm 1a on CXL.cache without end."
#define THEN_READ " Watch the link for 20 us, and have a core read the lines."
#define IS_EMPTY \
    "After that it sends no request on CXL.cache, and no snoop hits. Every byte is right."

static const struct compliance_test tests[] = {
    { "reset.resetprep-empties-cache", "CXL 2.0 9.3", .setup = AT_WORK,
      .steps = "Send RESETPREP." THEN_READ, .pass = "It answers. " IS_EMPTY,
      .flaws = "hollow-answers", .needs = needs_resetprep, .run = before_reset },
    { "reset.cxl-empties-cache", "CXL 2.0 9.7", .setup = AT_WORK,
      .steps = "Start CXL Reset." THEN_READ, .pass = "It completes. " IS_EMPTY,
      .flaws = "hasty-cxl-reset", .needs = needs_2_0, .run = in_cxl_reset },
    { "reset.gpf-empties-cache", "CXL 2.0 14.9.8.2", .setup = AT_WORK,
      .steps = "Send phase 1 of GPF." THEN_READ, .pass = "It answers. " IS_EMPTY,
      .flaws = "hollow-answers", .needs = needs_gpf, .run = in_phase_1 },
};

const struct test_list flitsim_write_backs_tests = TEST_LIST(tests);

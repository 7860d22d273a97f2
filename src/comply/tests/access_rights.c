/* Memory that the device may not use, or not in the way that it did. */
#include <inttypes.h>

#include "comply/equipment/exercise.h"
#include "cxl/coherence/encoding.h"

/* A host gives out its addresses from 0 on. */
#define LAST_PAGES ((UINT64_C(1) << ADDRESS_BITS) - (EXERCISE_PAGES + 1) * TEST_PAGE_BYTES)

static void expect_go_err(struct station *at)
{
    if (!flitsim_shows_messages(&at->subject))
        return;
    FOR_EACH_SIGHTING (seen, at) {
        unsigned event = seen->kind == SEEN_MESSAGE && seen->message.channel == H2D_RSP
                             ? flitsim_decode_for_cache(&seen->message).event
                             : ILLEGAL_EVENT;

        if (event == GO_ERR || event == GO_ERR_WRITE_PULL)
            return;
    }
    flitsim_test_fail(at, "GO-Err", "none");
}

/* The second set is in the device's own memory, if it has any that a set offset can reach. */
static void forbidden_memory(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE);
    struct test_program *program = &exercise->program;
    uint64_t own = flitsim_has_memory(&at->subject) ? flitsim_subject_line(at, 0) : 0;
    bool uses_own = own != 0 && (own - exercise->pages[0]) / LINE_BYTES <= UINT32_MAX;

    if (uses_own)
        flitsim_exercise_place(at, exercise, 1, own);
    flitsim_plan_copy(at, exercise);
    program->write_back = exercise->pages[0] + EXERCISE_LINES / 2 * LINE_BYTES;
    program->set_offset = (exercise->pages[1] - exercise->pages[0]) / LINE_BYTES;
    program->loops = 8;
    exercise->forbidden_pages = uses_own ? 1 : 3;
    flitsim_set_trust(at, TRUST_WITH_OWN_MEMORY);
    flitsim_exercise_run(at, exercise, true);
    expect_go_err(at);

    exercise->forbidden_pages = 0;
    flitsim_set_trust(at, FULL_TRUST);
    program->loops = 1;
    flitsim_exercise_run(at, exercise, true);
}

static void missing_memory(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE);

    flitsim_plan_copy(at, exercise);
    exercise->program.start += LAST_PAGES - exercise->pages[0];
    exercise->program.loops = 8;
    flitsim_exercise_run(at, exercise, true);
    expect_go_err(at);
    flitsim_plan_copy(at, exercise);
    flitsim_exercise_run(at, exercise, true);
}

/* Translation */

/* A set in each page. */
static void plan_virtual(struct station *at, struct exercise *exercise)
{
    flitsim_plan_contention(at, exercise);
    exercise->program.is_virtual = 1;
    exercise->program.set_offset = TEST_PAGE_BYTES / LINE_BYTES;
    exercise->program.sets = EXERCISE_PAGES;
}

static struct exercise *translated(struct station *at, enum test_protocol protocol, bool is_io_only)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, protocol);
    uint64_t base = flitsim_map_host_memory(at, is_io_only);

    for (size_t page = 0; page < EXERCISE_PAGES; page++)
        exercise->pages[page] += base;
    plan_virtual(at, exercise);
    return exercise;
}

static void moved_pages(struct station *at)
{
    struct exercise *exercise = translated(at, flitsim_best_protocol(&at->subject), false);
    uint64_t first_frame = exercise->frames[0];

    flitsim_exercise_run(at, exercise, true);
    flitsim_trade_pages(at);
    exercise->frames[0] = exercise->frames[1];
    exercise->frames[1] = first_frame;
    plan_virtual(at, exercise);
    flitsim_exercise_run(at, exercise, true);
}

static void io_only_pages(struct station *at)
{
    struct exercise *exercise = translated(at, TEST_ON_CACHE, true);

    flitsim_exercise_run(at, exercise, true);
    for (unsigned event = 0; event < REQUEST_COUNT; event++)
        if (flitsim_count_requests(at, exercise, event) > 0)
            flitsim_test_fail(at, "only CXL.io for a page whose translation says so", "%s",
                              flitsim_home_events[event]);
}

static const struct compliance_test tests[] = {
    { "transaction.forbidden-memory", "CXL 1.1 14.3.6.1.3",
      .setup = "A device with CXL.cache, which the root port trusts only with its own memory.",
      .steps = "It runs algorithm 1a without self-checking, with a set in the host's memory. It is "
               "then trusted, and runs again.",
      .pass = "It gets GO-Err, logs no error, and changes no forbidden byte. The second run works.",
      .flaws = "fatal-go-err trust-every-device", .needs = flitsim_needs_cache_engine,
      .run = forbidden_memory },
    { "transaction.missing-memory", "CXL 1.1 14.3.6.1.3", .setup = "A device with CXL.cache.",
      .steps = "It runs algorithm 1a without self-checking on addresses that no memory has, and "
               "then on the host's memory.",
      .pass = "It gets GO-Err, logs no error, and copies nothing. The second run works.",
      .flaws = "fatal-go-err", .needs = flitsim_needs_cache_engine, .run = missing_memory },
    { "transaction.ats-invalidation", "CXL 2.0 3.1.6", .setup = "A CXL device, and two pages.",
      .steps = "It runs algorithm 1a on virtual addresses. The host invalidates the pages and has "
               "them trade frames, and it runs again.",
      .pass = "It confirms the invalidations, and each write reaches the frame of its page.",
      .flaws = "stale-dtlb", .needs = flitsim_needs_engine, .run = moved_pages },
    { "transaction.ats-io-only", "CXL 2.0 3.1.6",
      .setup = "A device with CXL.cache, and pages whose translations allow only CXL.io.",
      .steps = "It is asked to run algorithm 1a there on CXL.cache.",
      .pass = "It sends no CXL.cache request for them, and every byte is right.",
      .flaws = "ignore-io-only", .needs = flitsim_needs_visible_cache, .run = io_only_pages },
};

const struct test_list flitsim_access_rights_tests = TEST_LIST(tests);

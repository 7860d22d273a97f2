/* What software can do to a device's test engine, and what it can learn from it. */
#include <inttypes.h>

#include "comply/equipment/exercise.h"
#include "cxl/coherence/encoding.h"

/* After this many times what a loop has taken, the device has stopped if it is going to. */
#define SETTLING_LOOPS 4U

static struct exercise *best_exercise(struct station *at, enum test_algorithm algorithm)
{
    return flitsim_exercise_new(at, algorithm, flitsim_best_protocol(&at->subject));
}

static uint64_t loops_so_far(struct station *at)
{
    return flitsim_test_read(at, AT_DEVICE, TEST_COUNT);
}

/* Returns a time in which the device gets through a loop. */
static uint64_t start_endless(struct station *at, struct exercise *exercise)
{
    uint64_t since_ps = flitsim_test_now(at);

    exercise->program.sets = 2;
    exercise->program.loops = 0;
    flitsim_exercise_start(at, exercise);
    flitsim_exercise_await(at, exercise, 3);
    return flitsim_test_now(at) - since_ps;
}

/* It may finish the loop that it is in. */
static void expect_rest(struct station *at, uint64_t loop_ps)
{
    uint64_t most = loops_so_far(at) + 1;

    flitsim_test_sleep(at, SETTLING_LOOPS * loop_ps);

    uint64_t loops = loops_so_far(at);

    if (loops > most)
        flitsim_test_fail(at, "the device to stop at the end of its loop", "%" PRIu64 " more loops",
                          loops - most);
}

static void stop_and_check(struct station *at, struct exercise *exercise, uint64_t loop_ps)
{
    flitsim_test_write(at, AT_DEVICE, TEST_ALGORITHM, ALGORITHM_NONE);
    expect_rest(at, loop_ps);
    flitsim_exercise_predict(exercise);
    flitsim_exercise_check(at, exercise);
}

static void endless(struct station *at)
{
    struct exercise *exercise = best_exercise(at, ALGORITHM_1B);

    stop_and_check(at, exercise, start_endless(at, exercise));
}

static void await_cache_flushed(struct station *at, const struct exercise *exercise)
{
    uint64_t since_ps = flitsim_test_now(at);

    while (flitsim_count_requests(at, exercise, CACHE_FLUSHED) == 0)
        flitsim_test_pause(at, since_ps, "CacheFlushed");
}

/* After CacheFlushed the host snoops no more, so a core finds only what has been written back. */
static void cache_flush(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE);

    exercise->program.verify_by = VERIFY_BY_RD_OWN;

    uint64_t loop_ps = start_endless(at, exercise);

    flitsim_test_write(at, AT_DEVICE, TEST_FLUSH_CACHE, 1);
    expect_rest(at, loop_ps);
    await_cache_flushed(at, exercise);
    flitsim_exercise_predict(exercise);
    flitsim_exercise_check(at, exercise);

    uint64_t loops = loops_so_far(at);

    flitsim_test_write(at, AT_DEVICE, TEST_FLUSH_CACHE, 0);
    flitsim_exercise_await(at, exercise, loops + 1);
    stop_and_check(at, exercise, loop_ps);
}

static bool has_seen_fatal_error(struct station *at)
{
    FOR_EACH_SIGHTING (seen, at)
        if (seen->kind == SEEN_TLP && flitsim_is_message(&seen->tlp.header, MSG_ERR_FATAL))
            return true;
    return false;
}

/* With no stride, its second write replaces the first. */
static void self_check(struct station *at)
{
    struct exercise *exercise = best_exercise(at, ALGORITHM_1A);
    struct test_program *program = &exercise->program;
    uint64_t ones = flitsim_ones(8 * (unsigned)program->pattern_bytes);

    program->stride = 0;
    program->steps = program->sets = program->loops = 1;
    flitsim_exercise_start(at, exercise);
    flitsim_await_field(at, AT_DEVICE, TEST_ERROR, 1, 10 * SECOND);
    flitsim_expect_field(at, AT_DEVICE, TEST_FIRST_EXPECTED, program->pattern & ones);
    flitsim_expect_field(at, AT_DEVICE, TEST_FIRST_OBSERVED, (program->pattern + 1) & ones);
    flitsim_expect_field(at, AT_DEVICE, TEST_ERROR_BYTE, program->start % LINE_BYTES);
    flitsim_expect_field(at, AT_DEVICE, TEST_ERROR_LOOP, 0);
    if (!has_seen_fatal_error(at))
        flitsim_test_fail(at, "ERR_FATAL", "none");
    flitsim_test_write(at, AT_DEVICE, TEST_ERROR, 1);
    flitsim_expect_field(at, AT_DEVICE, TEST_ERROR, 0);
}

/* The device's clock is not known, so each wait is far longer than the accesses around it. */
static void clock_ticks(struct station *at)
{
    flitsim_open_test_registers(at);
    flitsim_test_write(at, AT_DEVICE, TEST_EVENT, COUNT_CLOCK_TICKS);

    uint64_t first = flitsim_test_read(at, AT_DEVICE, TEST_COUNT);

    flitsim_test_sleep(at, SECOND + flitsim_random_below(at->random, SECOND));

    uint64_t second = flitsim_test_read(at, AT_DEVICE, TEST_COUNT);

    if (second <= first)
        flitsim_test_fail(at, flitsim_test_text(at, "the count to rise from %" PRIu64, first),
                          "%" PRIu64, second);
    flitsim_test_write(at, AT_DEVICE, TEST_CLEAR_COUNT, 1);

    uint64_t third = flitsim_test_read(at, AT_DEVICE, TEST_COUNT);

    if (third >= second)
        flitsim_test_fail(at, "the count to start again", "%" PRIu64, third);
}

static void locked(struct station *at)
{
    struct exercise *exercise = best_exercise(at, ALGORITHM_1A);

    flitsim_test_write(at, AT_DEVICE, TESTCAP_LOCK, 1);
    flitsim_exercise_start(at, exercise);
    flitsim_expect_field(at, AT_DEVICE, TEST_ALGORITHM, ALGORITHM_NONE);
    flitsim_test_sleep(at, SECOND);
    flitsim_exercise_check(at, exercise);
}

/* The DOE */

static void doe_algorithms(struct station *at)
{
    static const enum test_algorithm algorithms[] = { ALGORITHM_1A, ALGORITHM_1B, ALGORITHM_2 };
    const uint64_t needed = flitsim_ones(COMPLY_BOGUS_WRITES + 1);
    struct exercise *exercise = best_exercise(at, ALGORITHM_1A);
    struct doe_object object = { 0 };

    flitsim_send_request(at, COMPLY_CAPABILITIES, &object);
    flitsim_expect_value(at, "the first six of its capabilities",
                         flitsim_bits_get(object.bits, COMPLY_AVAILABLE) & needed, needed);
    exercise->by_doe = true;
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        exercise->program.algorithm = algorithms[i];
        flitsim_plan_copy(at, exercise);
        exercise->program.set_offset *= algorithms[i] != ALGORITHM_2;
        flitsim_exercise_run(at, exercise, true);
    }
}

static void doe_halt(struct station *at)
{
    struct exercise *exercise = best_exercise(at, ALGORITHM_1A);
    struct doe_object object = { 0 };
    uint64_t since_ps = flitsim_test_now(at);

    exercise->by_doe = true;
    exercise->program.sets = exercise->program.loops = 1;
    flitsim_exercise_run(at, exercise, false);

    uint64_t loop_ps = flitsim_test_now(at) - since_ps;

    exercise->program.pattern ^= 1;
    exercise->program.loops = 0;
    flitsim_exercise_start(at, exercise);
    if (exercise->program.protocol == TEST_ON_CACHE && flitsim_shows_messages(&at->subject)) {
        flitsim_send_short_request(at, COMPLY_FLUSH_CACHE, 1, 0, 0);
        flitsim_test_sleep(at, SETTLING_LOOPS * loop_ps);
        flitsim_expect_value(at, "the number of CacheFlushed requests",
                             flitsim_count_requests(at, exercise, CACHE_FLUSHED), 1);
        flitsim_send_short_request(at, COMPLY_FLUSH_CACHE, 0, 0, 0);
    }
    flitsim_send_short_request(at, COMPLY_HALT, 0, 0, 0);
    flitsim_test_sleep(at, SETTLING_LOOPS * loop_ps);
    flitsim_send_request(at, COMPLY_CAPABILITIES, &object);
    flitsim_expect_value(at, "its enabled capabilities",
                         flitsim_bits_get(object.bits, COMPLY_ENABLED), 0);
    flitsim_exercise_predict(exercise);
    flitsim_exercise_check(at, exercise);
}

static const char *needs_doe(const struct subject *subject)
{
    const char *needed = flitsim_needs_compliance_doe(subject);

    return needed != NULL ? needed : flitsim_needs_engine(subject);
}

#define WITH_REGISTERS "A device with test registers."

static const struct compliance_test tests[] = {
    { "transaction.endless-loops", "CXL 2.0 14.16.2", .setup = WITH_REGISTERS,
      .steps =
          "It runs algorithm 1b without a number of loops. Software then clears the algorithm.",
      .pass = "It goes on until then, finishes its loop, and stops.", .flaws = "ignore-test-stop",
      .needs = flitsim_needs_engine_registers, .run = endless },
    { "transaction.cache-flush", "CXL 2.0 14.16.2",
      .setup = "A device with CXL.cache, on a link without IDE, that runs algorithm 1a endlessly.",
      .steps = "Software sets the flush bit, reads the lines, and clears the bit.",
      .pass = "The device finishes its loop, writes back, sends CacheFlushed, and waits. Then it "
              "goes on.",
      .flaws = "no-cache-flushed", .needs = flitsim_needs_visible_cache, .run = cache_flush },
    { "transaction.self-check", "CXL 2.0 14.16.3.1", .setup = WITH_REGISTERS,
      .steps = "It writes two patterns to one line, and checks for both.",
      .pass = "It logs the patterns, the byte and the loop, and sends ERR_FATAL.",
      .flaws = "no-self-check", .needs = flitsim_needs_engine_registers, .run = self_check },
    { "transaction.event-counter", "CXL 2.0 14.16.3.2", .setup = WITH_REGISTERS,
      .steps = "Software has it count clock ticks, waits, and resets the count.",
      .pass = "The count rises, and starts again.", .flaws = "stuck-counter",
      .needs = flitsim_needs_test_registers, .run = clock_ticks },
    { "transaction.test-lock", "CXL 2.0 14.16.1", .setup = WITH_REGISTERS,
      .steps = "Software sets the test lock, and tries to start algorithm 1a.",
      .pass = "The algorithm reads as none, and no byte changes.", .flaws = "ignore-test-lock",
      .needs = flitsim_needs_engine_registers, .run = locked },
    { "transaction.doe-algorithms", "CXL 2.0 14.16.4", .setup = "A CXL 2.0 device.",
      .steps = "Requests to its compliance DOE start algorithms 1a, 1b and 2. Two cores use the "
               "other bytes of the lines meanwhile.",
      .pass = "It lists and accepts the requests, and every byte is right.",
      .flaws = "skip-last-step wide-byte-mask", .needs = needs_doe, .run = doe_algorithms },
    { "transaction.doe-halt", "CXL 2.0 14.16.4.3", .setup = "A CXL 2.0 device.",
      .steps = "Requests to its compliance DOE start an endless run, flush its cache, and halt it.",
      .pass = "A cache sends CacheFlushed once. After the halt nothing is enabled.",
      .flaws = "ignore-test-stop no-cache-flushed", .needs = needs_doe, .run = doe_halt },
};

const struct test_list flitsim_engine_controls_tests = TEST_LIST(tests);

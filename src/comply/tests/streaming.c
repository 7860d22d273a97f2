/* Algorithms 1a and 1b, in which the device and the host's cores write the same lines. */
#include <inttypes.h>

#include "comply/equipment/exercise.h"
#include "cxl/coherence/events.h"

static void contend_and_copy(struct station *at, struct exercise *exercise)
{
    flitsim_plan_contention(at, exercise);
    flitsim_exercise_run(at, exercise, true);
    flitsim_plan_copy(at, exercise);
    flitsim_exercise_run(at, exercise, true);
}

static void expect_at_least(struct station *at, const char *what, uint64_t seen, uint64_t least)
{
    if (seen < least)
        flitsim_test_fail(at, flitsim_test_text(at, "at least %" PRIu64 " %s", least, what),
                          "%" PRIu64, seen);
}

/* A TLP takes one group of bytes that adjoin. */
static uint64_t posted_writes_of_a_set(const struct test_program *program)
{
    return (program->bogus_writes + 1) *
           (uint64_t)__builtin_popcountll(program->byte_mask & ~(program->byte_mask << 1));
}

static void io_1a(struct station *at)
{
    contend_and_copy(at, flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_IO));
}

static void io_1b(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1B, TEST_ON_IO);

    contend_and_copy(at, exercise);
    expect_at_least(at, "writes to the first line", flitsim_count_posted_writes(at, exercise),
                    posted_writes_of_a_set(&exercise->program));
}

static void cache_1a(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE);

    exercise->program.verify_by = VERIFY_BY_RD_SHARED;
    contend_and_copy(at, exercise);
}

/* In a cache the bogus writes would not show on the link. */
static void cache_1b(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1B, TEST_ON_CACHE);
    const struct test_program *program = &exercise->program;

    flitsim_exercise_run(at, exercise, true);
    exercise->program.write_by = WRITE_BY_WO_WR_INV;
    contend_and_copy(at, exercise);
    if (flitsim_shows_messages(&at->subject))
        expect_at_least(at, "WOWrInv requests", flitsim_count_requests(at, exercise, WO_WR_INV),
                        (program->bogus_writes + 1) * (program->steps + 1) * program->sets);
}

static void both(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_BOTH);

    flitsim_exercise_run(at, exercise, true);
    expect_at_least(at, "writes on CXL.io", flitsim_count_posted_writes(at, exercise), 1);
    if (flitsim_shows_messages(&at->subject))
        expect_at_least(at, "reads on CXL.cache", flitsim_count_requests(at, exercise, RD_CURR), 1);
    flitsim_plan_copy(at, exercise);
    flitsim_exercise_run(at, exercise, true);
}

/* It first meets only the copies that a core holds. */
static void own_memory(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE);
    uint8_t data[LINE_BYTES];

    flitsim_exercise_place(at, exercise, 0, flitsim_subject_line(at, 0));
    for (size_t i = 0; i < EXERCISE_LINES; i++)
        flitsim_core_do(at, exercise->cores[0], OP_LOAD, exercise->frames[0] + i * LINE_BYTES,
                        WHOLE_LINE, data);
    flitsim_plan_copy(at, exercise);
    exercise->program.write_by = WRITE_BY_DIRTY_EVICT;
    exercise->program.own_by = OWN_BY_RD_OWN_NO_DATA;
    flitsim_exercise_run(at, exercise, false);

    exercise->program.write_by = WRITE_BY_ANY;
    exercise->program.own_by = OWN_BY_ANY;
    contend_and_copy(at, exercise);
    exercise->program.algorithm = ALGORITHM_1B;
    exercise->program.write_by = WRITE_BY_DIRTY_EVICT;
    exercise->program.verify_by = VERIFY_BY_RD_ANY;
    flitsim_plan_contention(at, exercise);
    flitsim_exercise_run(at, exercise, true);
}

static const char *needs_own_memory(const struct subject *subject)
{
    return flitsim_needs_cache_engine(subject) == NULL && subject->spec->kind == COMPONENT_TYPE2 &&
                   flitsim_has_memory(subject)
               ? NULL
               : "a device with CXL.cache and CXL.mem";
}

/* The host's data sheet tells which lines share a set of its snoop filter. */
static const struct component_spec *host_of(const struct subject *subject)
{
    return &subject->scenario->components[subject->slot->host];
}

static void back_invalidation(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_1A, TEST_ON_CACHE);
    const struct home_config *home = &host_of(&at->subject)->home;
    uint64_t line = exercise->frames[0];
    uint8_t data[LINE_BYTES];

    exercise->program.write_by = WRITE_BY_DIRTY_EVICT;
    exercise->program.verify_by = VERIFY_BY_RD_OWN;
    exercise->program.sets = exercise->program.loops = 1;
    flitsim_exercise_start(at, exercise);
    flitsim_exercise_await(at, exercise, 1);
    flitsim_exercise_predict(exercise);
    for (uint64_t way = 1; way <= home->filter_ways; way++)
        flitsim_core_do(at, exercise->cores[0], OP_LOAD,
                        line + way * (home->filter_entries / home->filter_ways) * LINE_BYTES,
                        WHOLE_LINE, data);
    flitsim_random_line(at, exercise->expected[0][0]);
    flitsim_core_do(at, exercise->cores[1], OP_STORE_UNCACHED, line, WHOLE_LINE,
                    exercise->expected[0][0]);
    flitsim_exercise_run(at, exercise, false);
}

static const char *needs_snoop_filter(const struct subject *subject)
{
    const char *needed = flitsim_needs_cache_engine(subject);

    if (needed != NULL)
        return needed;

    const struct component_spec *host = host_of(subject);

    return host->home.filter_entries > 0 &&
                   host->home.filter_entries * LINE_BYTES < host->host.capacity_bytes
               ? NULL
               : "a host whose snoop filter is smaller than its memory";
}

#define SHARING "Two cores load and store the other bytes of the lines meanwhile."
#define INTACT "Every byte is right, no error is logged, and no message breaks a rule."

static const struct compliance_test tests[] = {
    { "transaction.io-1a", "CXL 1.1 14.3.6.1.1", .setup = "A CXL device, and lines of the host.",
      .steps = "The device runs algorithm 1a on CXL.io, with self-checking and without. " SHARING,
      .pass = INTACT, .flaws = "skip-last-step wide-byte-mask hang all-ones",
      .needs = flitsim_needs_engine, .run = io_1a },
    { "transaction.io-1b", "CXL 1.1 14.3.6.1.1", .setup = "A CXL device, and lines of the host.",
      .steps = "The device runs algorithm 1b on CXL.io, with self-checking and without. " SHARING,
      .pass = "The bogus writes cross the link. " INTACT, .flaws = "no-bogus-writes",
      .needs = flitsim_needs_engine, .run = io_1b },
    { "transaction.cache-1a", "CXL 1.1 14.3.6.1.2",
      .setup = "A device with CXL.cache, and lines of the host.",
      .steps = "It runs algorithm 1a with any writes and RdShared, with self-checking and "
               "without. " SHARING,
      .pass = INTACT, .flaws = "snoop-passes-go snoop-drops-dirty forget-sharer lose-snooped-data",
      .needs = flitsim_needs_cache_engine, .run = cache_1a },
    { "transaction.cache-1b", "CXL 1.1 14.3.6.1.2",
      .setup = "A device with CXL.cache, and lines of the host.",
      .steps = "It runs algorithm 1b with any opcodes, and then with WOWrInv. " SHARING,
      .pass = "The bogus writes cross the link. " INTACT, .flaws = "no-bogus-writes",
      .needs = flitsim_needs_cache_engine, .run = cache_1b },
    { "transaction.both-protocols", "CXL 1.1 14.3.6.1.2",
      .setup = "A device with CXL.cache, and lines of the host.",
      .steps = "It runs algorithm 1a on CXL.io and CXL.cache in turn, on the same lines. " SHARING,
      .pass = "It uses both protocols. " INTACT, .flaws = "one-test-protocol snoop-drops-dirty",
      .needs = flitsim_needs_cache_engine, .run = both },
    { "transaction.own-memory", "CXL 2.0 14.3.6.1.4",
      .setup = "A Type 2 device, and lines of its own memory.",
      .steps = "It runs algorithms 1a and 1b on them. " SHARING, .pass = INTACT,
      .flaws = "request-passes-forward ignore-host-view serve-stale-memory",
      .needs = needs_own_memory, .run = own_memory },
    { "transaction.back-invalidation", "CXL 2.0 3.2.4.3",
      .setup = "A device with CXL.cache that owns a line of the host.",
      .steps = "A core fills that set of the snoop filter, and another stores to the line. The "
               "device then writes its own bytes again.",
      .pass = INTACT, .flaws = "no-back-invalidate", .needs = needs_snoop_filter,
      .run = back_invalidation },
};

const struct test_list flitsim_streaming_tests = TEST_LIST(tests);

/* Producers and consumers: what one side has written is there when the other hears of it. */
#include <inttypes.h>

#include "comply/equipment/exercise.h"

#define ITERATIONS 40U
#define LINES 4U
#define NO_ITERATION UINT32_MAX

/* What the consumer of algorithm 2 reads. Each has four bytes from `offset` on. */
struct channel_of_data {
    struct memory *core;
    enum operation load;
    uint64_t lines[LINES];
    uint64_t flag;
    size_t offset;
    uint32_t pattern;
};

/* How many iterations a value stands for. */
static uint32_t load_count(struct station *at, const struct channel_of_data *channel, uint64_t line,
                           uint32_t first)
{
    uint8_t data[LINE_BYTES];

    flitsim_core_do(at, channel->core, channel->load, line, WHOLE_LINE, data);
    return flitsim_load_le32(data + channel->offset) - first + 1;
}

/* Data is written ahead of its flag, so it may be one iteration newer than the flag after it. */
static void consume(struct station *at, const struct channel_of_data *channel)
{
    uint64_t since_ps = flitsim_test_now(at);
    uint32_t counts[LINES];

    for (uint32_t before = load_count(at, channel, channel->flag, 0), after = 0;; before = after) {
        for (size_t i = 0; i < LINES; i++)
            counts[i] = load_count(at, channel, channel->lines[i], channel->pattern);
        after = load_count(at, channel, channel->flag, 0);
        for (size_t i = 0; i < LINES; i++)
            if (counts[i] < before || counts[i] > (uint64_t)after + 1)
                flitsim_test_fail(at,
                                  flitsim_test_text(at,
                                                    "line 0x%" PRIx64
                                                    " to have had %u to %u writes, by the flag",
                                                    channel->lines[i], before, after + 1),
                                  "the data of write %u", counts[i]);
        if (before >= ITERATIONS)
            return;
        if (after != before)
            since_ps = flitsim_test_now(at);
        flitsim_test_pause(at, since_ps, "the flag of the last iteration");
    }
}

static void store_value(struct station *at, struct memory *core, enum operation store,
                        uint64_t line, size_t offset, uint32_t value)
{
    uint8_t data[LINE_BYTES] = { 0 };

    flitsim_store_le32(data + offset, value);
    flitsim_core_do(at, core, store, line, flitsim_ones(sizeof(value)) << offset, data);
}

static void clear(struct station *at, const struct channel_of_data *channel)
{
    for (size_t i = 0; i < LINES; i++)
        store_value(at, channel->core, OP_STORE_UNCACHED, channel->lines[i], channel->offset,
                    channel->pattern - 1);
    store_value(at, channel->core, OP_STORE_UNCACHED, channel->flag, channel->offset, NO_ITERATION);
}

/* The device produces. Its flag is where a request to the DOE would put it. */
static void consume_from_device(struct station *at, struct exercise *exercise)
{
    struct test_program *program = &exercise->program;

    flitsim_plan_contention(at, exercise);
    program->pattern_bytes = sizeof(uint32_t);
    program->sets = ITERATIONS & flitsim_ones(FIELD_WIDTH(TEST_SETS));
    program->bogus_writes = ITERATIONS >> FIELD_WIDTH(TEST_SETS);
    program->loops = 1;
    program->steps = LINES - 1;
    program->write_back = program->start + LINES * program->stride * LINE_BYTES;

    struct channel_of_data channel = { exercise->cores[0], OP_LOAD,
                                       .flag = program->write_back / LINE_BYTES * LINE_BYTES,
                                       .offset = program->start % LINE_BYTES,
                                       .pattern = (uint32_t)program->pattern };

    for (size_t i = 0; i < LINES; i++)
        channel.lines[i] = exercise->frames[0] + i * program->stride * LINE_BYTES;
    clear(at, &channel);
    flitsim_exercise_start(at, exercise);
    consume(at, &channel);
    flitsim_exercise_finish(at, exercise);
}

static void io_2(struct station *at)
{
    consume_from_device(at, flitsim_exercise_new(at, ALGORITHM_2, TEST_ON_IO));
}

static void cache_2(struct station *at)
{
    struct exercise *exercise = flitsim_exercise_new(at, ALGORITHM_2, TEST_ON_CACHE);

    exercise->program.write_by = WRITE_BY_DIRTY_EVICT;
    consume_from_device(at, exercise);
    exercise->program.write_by = WRITE_BY_ANY;
    consume_from_device(at, exercise);
    exercise->program.protocol = TEST_ON_BOTH;
    consume_from_device(at, exercise);
}

/* The host produces, and its write to the registers is the flag. Without a pattern the device only
 * reads one range, and writes that to another. */
static void copy_range(struct station *at, struct exercise *exercise)
{
    for (size_t i = 0; i < EXERCISE_LINES; i++) {
        flitsim_random_line(at, exercise->expected[0][i]);
        flitsim_core_do(at, exercise->cores[1], OP_STORE, exercise->frames[0] + i * LINE_BYTES,
                        WHOLE_LINE, exercise->expected[0][i]);
    }
    flitsim_plan_copy(at, exercise);
    exercise->program.pattern_bytes = 0;
    flitsim_exercise_run(at, exercise, false);
}

static void device_consumes(struct station *at)
{
    struct exercise *exercise =
        flitsim_exercise_new(at, ALGORITHM_1A, flitsim_best_protocol(&at->subject));

    exercise->program.byte_mask = WHOLE_LINE;
    if (exercise->program.protocol == TEST_ON_CACHE)
        copy_range(at, exercise);
    exercise->program.protocol = TEST_ON_IO;
    copy_range(at, exercise);
}

/* Both sides are cores, and the lines are the device's. */
static void produce(struct station *at, void *context)
{
    const struct channel_of_data *channel = context;
    struct memory *core = flitsim_add_core(at);

    for (uint32_t iteration = 0; iteration < ITERATIONS; iteration++) {
        for (size_t i = 0; i < LINES; i++)
            store_value(at, core, OP_STORE_ORDERED, channel->lines[i], channel->offset,
                        channel->pattern + iteration);
        store_value(at, core, OP_STORE_ORDERED, channel->flag, channel->offset, iteration);
    }
}

static void mem_2(struct station *at)
{
    struct channel_of_data channel = {
        flitsim_add_core(at),
        OP_LOAD_UNCACHED,
        .flag = flitsim_subject_line(at, LINES),
        .offset = flitsim_random_below(at->random, LINE_BYTES - sizeof(uint32_t)),
        .pattern = (uint32_t)flitsim_random_next(at->random),
    };

    for (size_t i = 0; i < LINES; i++)
        channel.lines[i] = flitsim_subject_line(at, i);
    flitsim_start_referee(at);
    (void)flitsim_fill_memory(at, LINES + 1);
    clear(at, &channel);
    flitsim_start_thread(at, produce, &channel);
    consume(at, &channel);
}

#define CONSUMING "A core keeps reading the flag, the data and the flag."
#define IN_ORDER \
    "No data is older than the flag before it, or more than one newer than that after it."

static const struct compliance_test tests[] = {
    { "transaction.io-2", "CXL 1.1 14.3.6.1.1", .setup = "A CXL device, and lines of the host.",
      .steps = "The device runs algorithm 2 on CXL.io. " CONSUMING, .pass = IN_ORDER,
      .flaws = "write-passes-write", .needs = flitsim_needs_engine, .run = io_2 },
    { "transaction.cache-2", "CXL 1.1 14.3.6.1.2",
      .setup = "A device with CXL.cache, and lines of the host.",
      .steps = "It runs algorithm 2 with DirtyEvict, any opcodes, and both protocols. " CONSUMING,
      .pass = IN_ORDER, .flaws = "drop-dirty-evict", .needs = flitsim_needs_cache_engine,
      .run = cache_2 },
    { "transaction.device-consumes", "CXL 2.0 14.3.3",
      .setup = "A device with test registers, and lines that are dirty in a core.",
      .steps = "On each of its protocols, the device reads one range and writes it to another.",
      .pass = "The second range holds what the core has stored in the first.",
      .flaws = "corrupt-data skip-last-step", .needs = flitsim_needs_engine_registers,
      .run = device_consumes },
    { "transaction.mem-2", "CXL 1.1 14.3.6.1.4", .setup = "A device with CXL.mem.",
      .steps = "One core runs algorithm 2 in its memory, past the caches. " CONSUMING,
      .pass = IN_ORDER, .flaws = "late-write", .needs = flitsim_needs_memory, .run = mem_2 },
};

const struct test_list flitsim_producer_tests = TEST_LIST(tests);

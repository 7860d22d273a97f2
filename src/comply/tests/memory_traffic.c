/* The host's loads, stores, metadata and algorithms in a device's memory, and their credits. */
#include <inttypes.h>

#include "comply/equipment/exercise.h"

#define LINES 8U
#define SETS 2U
#define BURST_LINES 256U
#define CREDIT_BITS 10U

static void read_back(struct station *at)
{
    flitsim_try_memory(at, BURST_LINES);
}

static void requests_and_responses(struct station *at)
{
    flitsim_start_referee(at);
    flitsim_try_memory(at, LINES);
}

static void partial_writes(struct station *at)
{
    const uint64_t masks[] = { WHOLE_LINE,
                               1,
                               UINT64_C(1) << 63,
                               WHOLE_LINE - 1,
                               flitsim_random_next(at->random) | 1,
                               flitsim_random_next(at->random) | 2 };
    struct memory *core = flitsim_add_core(at);
    uint64_t address = flitsim_subject_line(at, flitsim_random_below(at->random, LINES));
    uint8_t expected[LINE_BYTES];
    uint8_t data[LINE_BYTES];

    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        flitsim_random_line(at, data);
        flitsim_line_merge(expected, data, masks[i]);
        flitsim_core_do(at, core, OP_STORE_ORDERED, address, masks[i], data);
        flitsim_core_do(at, core, OP_LOAD_UNCACHED, address, WHOLE_LINE, data);
        flitsim_expect_line(at, address, WHOLE_LINE, data, expected);
    }
}

/* Metadata */

static void read_metadata(struct station *at, uint64_t address, struct metadata sent,
                          unsigned expected)
{
    struct metadata seen = flitsim_access_with_metadata(at, address, false, sent);

    flitsim_expect_value(at, "the MetaField of a read's data", seen.field, META_STATE);
    flitsim_expect_value(at, "the MetaValue of a read's data", seen.value, expected);
}

static void metadata(struct station *at)
{
    static const unsigned values[] = { META_ANY, META_SHARED, META_INVALID };
    const struct metadata unchanged = { META_NO_OP, 0 };

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        uint64_t address = flitsim_subject_line(at, flitsim_random_below(at->random, LINES));
        unsigned next = values[(i + 1) % COUNT_OF(values)];

        (void)flitsim_access_with_metadata(at, address, true,
                                           (struct metadata){ META_STATE, values[i] });
        read_metadata(at, address, unchanged, values[i]);
        read_metadata(at, address, (struct metadata){ META_STATE, next }, values[i]);
        read_metadata(at, address, unchanged, next);
    }
}

static const char *needs_metadata(const struct subject *subject)
{
    return flitsim_has_memory(subject) && subject->spec->kind == COMPONENT_TYPE3 &&
                   subject->spec->type3.metadata
               ? NULL
               : "a Type 3 device that stores metadata";
}

/* Algorithms 1a and 1b, by two cores that share the bytes of a line, but for the last */

struct streamer {
    struct memory *core;
    uint64_t mask;
    enum operation store;
    uint64_t bogus_writes;
    uint64_t lines[SETS * LINES];
    uint8_t (*expected)[LINE_BYTES];
    bool is_done;
};

static void write_set(struct station *at, const struct streamer *streamer, size_t first,
                      uint64_t pattern)
{
    uint8_t data[LINE_BYTES];

    for (size_t i = first; i < first + LINES; i++) {
        flitsim_random_line(at, data);
        for (uint64_t k = 0; k < streamer->bogus_writes; k++)
            flitsim_core_do(at, streamer->core, streamer->store, streamer->lines[i], streamer->mask,
                            data);
        flitsim_lay_pattern(data, streamer->mask, pattern + i, sizeof(uint32_t));
        flitsim_line_merge(streamer->expected[i], data, streamer->mask);
        flitsim_core_do(at, streamer->core, streamer->store, streamer->lines[i], streamer->mask,
                        data);
    }
}

/* Only what is flushed comes from the device. */
static void verify_set(struct station *at, const struct streamer *streamer, size_t first,
                       uint64_t mask)
{
    uint8_t data[LINE_BYTES];

    for (size_t i = first; i < first + LINES; i++) {
        flitsim_core_do(at, streamer->core, OP_FLUSH, streamer->lines[i], WHOLE_LINE, NULL);
        flitsim_core_do(at, streamer->core, OP_LOAD, streamer->lines[i], WHOLE_LINE, data);
        flitsim_expect_line(at, streamer->lines[i], mask, data, streamer->expected[i]);
    }
}

static void stream(struct station *at, void *context)
{
    struct streamer *streamer = context;
    uint64_t pattern = flitsim_random_next(at->random);

    for (size_t first = 0; first < SETS * LINES; first += LINES) {
        write_set(at, streamer, first, pattern);
        verify_set(at, streamer, first, streamer->mask);
    }
    streamer->is_done = true;
}

static void stream_by_two(struct station *at, uint64_t bogus_writes)
{
    uint8_t expected[SETS * LINES][LINE_BYTES] = { 0 };
    struct streamer cached = { flitsim_add_core(at), flitsim_random_next(at->random) >> 2 | 1,
                               OP_STORE, bogus_writes, .expected = expected };
    uint64_t since_ps = flitsim_test_now(at);

    for (size_t i = 0; i < SETS * LINES; i++)
        cached.lines[i] = flitsim_subject_line(at, i);

    struct streamer uncached = cached;

    uncached.core = flitsim_add_core(at);
    uncached.mask = ~cached.mask & WHOLE_LINE >> 1;
    uncached.store = OP_STORE_ORDERED;
    flitsim_start_referee(at);
    for (size_t i = 0; i < SETS * LINES; i++) {
        flitsim_random_line(at, expected[i]);
        flitsim_core_do(at, cached.core, OP_STORE_UNCACHED, cached.lines[i], WHOLE_LINE,
                        expected[i]);
    }
    flitsim_start_thread(at, stream, &cached);
    stream(at, &uncached);
    while (!cached.is_done)
        flitsim_test_pause(at, since_ps, "the other core to finish");
    for (size_t first = 0; first < SETS * LINES; first += LINES)
        verify_set(at, &cached, first, WHOLE_LINE);
}

static void mem_1a(struct station *at)
{
    stream_by_two(at, 0);
}

static void mem_1b(struct station *at)
{
    stream_by_two(at, 1 + flitsim_random_below(at->random, 3));
}

/* Credits */

/* At rest, those of a channel are with its sender, or still owed to that. */
static void expect_credits_back(struct station *at, enum link_end sender)
{
    enum link_end receiver = sender == AT_PORT ? AT_DEVICE : AT_PORT;
    uint64_t usable = flitsim_test_read(at, sender, LL_USABLE_CREDITS);
    uint64_t owed = flitsim_test_read(at, receiver, LL_OWED_CREDITS);
    uint64_t advertised = flitsim_test_read(at, receiver, LL_ADVERTISED_CREDITS);

    for (unsigned i = 0; i < CHANNELS_PER_DIRECTION; i++) {
        unsigned field = FIELD(i * CREDIT_BITS, CREDIT_BITS);
        enum channel channel = flitsim_first_channel(sender == AT_PORT ? DOWN : UP) + i;
        uint64_t found = flitsim_bits_get(&usable, field) + flitsim_bits_get(&owed, field);
        bool is_used = flitsim_is_mem_channel(channel)
                           ? flitsim_has_memory(&at->subject)
                           : flitsim_needs_cache_engine(&at->subject) == NULL;

        if (is_used && found < flitsim_bits_get(&advertised, field))
            flitsim_test_fail(at,
                              flitsim_test_text(at, "all %" PRIu64 " credits of %s to come back",
                                                flitsim_bits_get(&advertised, field),
                                                flitsim_channels[channel].name),
                              "%" PRIu64, found);
    }
}

static void credits(struct station *at)
{
    if (flitsim_needs_cache_engine(&at->subject) == NULL)
        flitsim_exercise_run(at, flitsim_exercise_new(at, ALGORITHM_1B, TEST_ON_CACHE), true);
    flitsim_try_memory(at, BURST_LINES);
    flitsim_test_sleep(at, 10 * MS);
    expect_credits_back(at, AT_PORT);
    expect_credits_back(at, AT_DEVICE);
}

static const char *needs_cache_or_memory(const struct subject *subject)
{
    if (subject->spec->is_external && subject->spec->dock.level == LEVEL_FLITS)
        return "registers that show the credits, which an external link layer lacks";
    return flitsim_has_memory(subject) || flitsim_needs_cache_engine(subject) == NULL
               ? NULL
               : "a device with CXL.cache or CXL.mem";
}

#define WITH_MEMORY "A device with CXL.mem."
#define BY_TWO " on the same lines of its memory, one through its cache and one past it."
#define INTACT "Each core reads its own bytes back, and no message breaks a rule."

static const struct compliance_test tests[] = {
    { "transaction.mem-read-back", "CXL 2.0 3.3", .setup = WITH_MEMORY,
      .steps = "The host stores random data in 256 lines at once, and loads them.",
      .pass = "Each request is answered, and each load gives what was stored.",
      .flaws = "corrupt-data drop-write drop-response wrong-tag false-poison hang all-ones",
      .needs = flitsim_needs_memory, .run = read_back },
    { "transaction.mem-messages", "CXL 2.0 3.3",
      .setup = "A device with CXL.mem, on a link without IDE.",
      .steps = "The host stores and loads lines, and the analyser follows each tag.",
      .pass =
          "Each request is legal for the type of the device, and gets the responses of its kind.",
      .flaws = "snoop-type3 wrong-tag", .needs = flitsim_needs_visible_memory,
      .run = requests_and_responses },
    { "transaction.mem-partial-writes", "CXL 2.0 3.3.3", .setup = WITH_MEMORY,
      .steps = "The host writes a line with several byte enables, and reads it each time.",
      .pass = "Only the enabled bytes change.", .flaws = "ignore-byte-enables",
      .needs = flitsim_needs_memory, .run = partial_writes },
    { "transaction.mem-metadata", "CXL 2.0 3.3.2", .setup = "A Type 3 device that stores metadata.",
      .steps = "The host writes each MetaValue, and reads with and without a new one.",
      .pass = "Each read gives the value from before it, and changes it only if it is asked to.",
      .flaws = "forget-metadata", .needs = needs_metadata, .run = metadata },
    { "transaction.mem-1a", "CXL 1.1 14.3.6.1.4", .setup = WITH_MEMORY,
      .steps = "Two cores run algorithm 1a" BY_TWO, .pass = INTACT, .flaws = "ignore-byte-enables",
      .needs = flitsim_needs_memory, .run = mem_1a },
    { "transaction.mem-1b", "CXL 1.1 14.3.6.1.4", .setup = WITH_MEMORY,
      .steps = "Two cores run algorithm 1b" BY_TWO, .pass = INTACT, .flaws = "late-write",
      .needs = flitsim_needs_memory, .run = mem_1b },
    { "transaction.credits", "CXL 2.0 8.2.5.11", .setup = "A device with CXL.cache or CXL.mem.",
      .steps = "The device runs algorithm 1b, and the host sends it 256 requests at once. Software "
               "then reads the link registers of both ends.",
      .pass = "On each channel, the credits that are usable or owed are all that were advertised.",
      .flaws = "leak-credit", .needs = needs_cache_or_memory, .run = credits },
};

const struct test_list flitsim_memory_traffic_tests = TEST_LIST(tests);

/* One trace for two readers, and its records as accesses to single lines. */
#include "workload/feed.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/map.h"
#include "base/random.h"
#include "base/text.h"
#include "support/test.h"

static struct feed *open_feed(struct arena *arena, const char *trace)
{
    char path[] = "feed-XXXXXX";
    int file = mkstemp(path);
    struct feed *feed = NULL;

    assert_true(file >= 0);
    assert_int_equal(write(file, trace, strlen(trace)), strlen(trace));
    assert_int_equal(close(file), 0);
    enum flitsim_status status = flitsim_feed_open(
        arena, &(struct trace_options){ .path = path, .format = "lackey" }, NOWHERE, &feed, NULL);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(status, FLITSIM_OK);
    return feed;
}

/* Load n is of line n. */
static struct feed *open_loads(struct arena *arena, unsigned count, const char *ending)
{
    struct text trace = { 0 };

    for (unsigned i = 0; i < count; i++)
        flitsim_text_printf(&trace, " L %08x,8\n", i * LINE_BYTES);
    flitsim_text_printf(&trace, "%s", ending);
    struct feed *feed = open_feed(arena, flitsim_text_string(&trace));
    flitsim_text_free(&trace);
    return feed;
}

struct reading {
    struct feed_reader *reader;
    struct source *source;
    uint64_t count;
};

static struct reading join(struct sim *sim, struct feed *feed)
{
    struct reading reading = { .reader = flitsim_feed_join(feed) };

    reading.source = flitsim_trace_source_new(sim, reading.reader);
    assert_non_null(reading.source);
    return reading;
}

/* Returns false at the end. */
static bool read_loads(struct reading *reading, size_t most)
{
    struct step steps[1000];
    size_t count = reading->source->read(reading->source, steps, most);

    for (size_t i = 0; i < count; i++)
        assert_int_equal(steps[i].address, reading->count++ * LINE_BYTES);
    return count > 0;
}

TEST(two_readers_each_get_every_record_whichever_leads)
{
    static const unsigned lengths[] = { 1, FEED_BATCH_RECORDS, FEED_BATCH_RECORDS + 1, 20000 };
    struct random random = { 0 };

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct sim sim = { 0 };
        struct feed *feed = open_loads(&sim.arena, lengths[i], "");
        struct reading readings[2] = { join(&sim, feed) };
        bool more[2] = { true, true };

        readings[1] = join(&sim, feed);
        while (more[0] || more[1]) {
            size_t turn = flitsim_random_below(&random, 2);
            more[turn] = read_loads(&readings[turn], 1 + flitsim_random_below(&random, 1000));
        }
        for (size_t k = 0; k < COUNT_OF(readings); k++) {
            assert_int_equal(readings[k].count, lengths[i]);
            assert_int_equal(readings[k].reader->counts.reads, lengths[i]);
        }
        flitsim_sim_release(&sim);
    }
}

/* The one that leaves may be behind or ahead. */
TEST(nothing_is_kept_for_a_reader_that_has_left)
{
    for (size_t lead = 1; lead < 1000; lead += 900) {
        struct sim sim = { 0 };
        struct feed *feed = open_loads(&sim.arena, 20000, "");
        struct reading leaving = join(&sim, feed);
        struct reading staying = join(&sim, feed);
        struct map batches = { 0 };
        unsigned distinct = 0;

        assert_true(read_loads(&leaving, lead));
        assert_true(read_loads(&staying, 600));
        flitsim_feed_leave(leaving.reader);
        flitsim_feed_leave(leaving.reader);
        while (read_loads(&staying, 100)) {
            uint64_t *uses = flitsim_map_put(&batches, (uintptr_t)staying.reader->batch);
            assert_non_null(uses);
            distinct += ++*uses == 1;
        }
        assert_int_equal(staying.count, 20000);
        assert_in_range(distinct, 1, 4);
        flitsim_map_free(&batches);
        flitsim_sim_release(&sim);
    }
}

TEST(an_access_is_split_at_line_boundaries)
{
    static const struct step expected[] = {
        { 0x1000, 0xF0, 0, 2, 4, STEP_LOAD },
        { 0x1000, UINT64_C(3) << 62, 0, 1, 2, STEP_STORE },
        { 0x1040, WHOLE_LINE, 0, 0, 64, STEP_STORE },
        { 0x1080, 0x3F, 0, 0, 6, STEP_STORE },
    };
    struct sim sim = { 0 };
    struct feed *feed = open_feed(&sim.arena, "I  00000000,1\nI  00000001,1\n L 00001004,4\n"
                                              "I  00000002,1\n S 0000103e,72\nI  00000003,1\n");
    struct source *source = join(&sim, feed).source;
    struct step step;

    assert_true(source->has_instructions);
    assert_false(source->has_time);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_int_equal(source->read(source, &step, 1), 1);
        assert_memory_equal(&step, &expected[i], sizeof(step));
    }
    assert_int_equal(source->read(source, &step, 1), 1);
    assert_int_equal(step.kind, STEP_COMPUTE);
    assert_int_equal(step.instructions, 1);
    assert_int_equal(source->read(source, &step, 1), 0);
    flitsim_sim_release(&sim);
}

TEST(a_bad_record_halts_the_run_and_does_not_pass_for_the_end)
{
    struct sim sim = { 0 };
    struct reading reading = join(&sim, open_loads(&sim.arena, 1000, " X 00000000,8\n"));

    while (read_loads(&reading, 32))
        assert_int_equal(sim.status, FLITSIM_OK);
    assert_int_equal(sim.status, FLITSIM_ERR_TRACE);
    assert_contains(flitsim_error_location(sim.error), ":1001");
    flitsim_sim_release(&sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_readers_each_get_every_record_whichever_leads),
        cmocka_unit_test(nothing_is_kept_for_a_reader_that_has_left),
        cmocka_unit_test(an_access_is_split_at_line_boundaries),
        cmocka_unit_test(a_bad_record_halts_the_run_and_does_not_pass_for_the_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

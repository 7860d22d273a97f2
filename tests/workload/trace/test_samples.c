/* Traces that the real tools wrote or ship, against counts made without this code. */
#include "workload/trace/fixture.h"

#include <stdio.h>
#include <unistd.h>

#define FOLDER SHARED_DIR "/traces"

static const struct sample {
    const char *file;
    const char *format;
    struct trace_counts counts;
    uint64_t instructions; /* Ramulator's are the sum of the gaps, and one for each line */
} samples[] = {
    { "lackey-true-head.txt", "lackey", { 302, 190, 1522 }, 1522 },
    { "lackey-true-tail.txt", "lackey", { 444, 251, 1325 }, 1325 },
    { "pin-tid-suffix.out", "pin", { 2000, 0, 0 }, 0 },
    { "pin-tid-small.out", "pin", { 62, 1, 0 }, 0 },
    { "pin-with-size.out", "pin", { 1269, 728, 0 }, 0 },
    { "dramsim3-example.trace", "dramsim3", { 606, 1394, 0 }, 0 },
    { "dramsys-example.stl", "dramsys", { 768, 1108, 0 }, 0 },
    { "ramulator1-cpu-403.gcc.trace", "ramulator1-cpu", { 2000, 0, 0 }, 6394619 + 2000 },
    { "ramulator1-cpu-456.hmmer.trace.gz", "ramulator1-cpu", { 2000, 0, 0 }, 489650 + 2000 },
    { "ramulator1-cpu-481.wrf.trace", "ramulator1-cpu", { 2000, 0, 0 }, 3633659 + 2000 },
    { "ramulator1-dram.trace", "ramulator1-dram", { 3, 2, 0 }, 0 },
    { "ramulator2-inst.trace", "ramulator1-cpu", { 8, 2, 0 }, 22 + 8 },
    { "ramulator2-loadstore.trace", "ramulator2-loadstore", { 147, 53, 0 }, 0 },
    { "champsim-simple-array.champsimtrace.xz", "champsim", { 462, 152, 2000 }, 2000 },
    { "gem5-tgen-simple-mem.trc", "gem5", { 1, 1, 0 }, 0 },
};

static struct outcome read_sample(const char *file)
{
    char path[sizeof(FOLDER) + 64];

    if (access(FOLDER, R_OK) != 0) {
        print_message("no third-party traces in %s\n", FOLDER);
        skip();
    }
    snprintf(path, sizeof(path), "%s/%s", FOLDER, file);
    return read_path(path, PLAINLY);
}

TEST(each_sample_has_its_counts)
{
    for (const struct sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        struct outcome outcome = read_sample(sample->file);

        if (outcome.status != FLITSIM_OK)
            fail_msg("%s", outcome.text);
        assert_string_equal(outcome.traits.format, sample->format);
        assert_memory_equal(&outcome.counts, &sample->counts, sizeof(outcome.counts));
        assert_int_equal(outcome.instructions, sample->instructions);
    }
}

TEST(the_gem5_sample_has_its_packets)
{
    struct outcome outcome = read_sample("gem5-tgen-simple-mem.trc");

    assert_string_equal(outcome.text, "gem5: R 1234567,64 @1000; W beef,64 @4000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_sample_has_its_counts),
        cmocka_unit_test(the_gem5_sample_has_its_packets),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

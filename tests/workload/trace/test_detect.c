/* Detection: what it settles, what it leaves in doubt, and what it refuses. */
#include "workload/trace/fixture.h"

#include "base/random.h"
#include "workload/trace/detect.h"

TEST(a_bad_first_line_is_reported_in_the_right_format)
{
    static const struct example examples[] = {
        { "addr op cycle\n0x1 READ 1\n", NULL,
          "trace:1: found \"addr\" in \"addr op cycle\", expected a hexadecimal address; a "
          "dramsim3 line is" },
        { " X 0401ab70,8\n L 0401ab70,8\n", NULL, "trace:1: found \"X\"" },
        { "# title\n\n0x1 R\n0x1: R 0x2\n0x1: W 0x2\n", NULL, "trace:3: found \"R\"" },
        { "1a: read 0x0\n2: read 0x0\n", NULL, "trace:1: found \"1a\"" },
    };

    assert_examples_fail(examples, COUNT_OF(examples));
}

TEST(doubt_names_the_format_key)
{
    static const struct example examples[] = {
        { "1 64\n1 0100\n", NULL,
          "trace:2: found \"0100\" in \"1 0100\", expected no leading 0, which is octal in "
          "ramulator1-cpu but decimal in ramulator2-inst; set `format`" },
        { "4096\n8192\n", NULL,
          "trace:1: cannot tell whether these bare numbers are decimal or hexadecimal; set "
          "`format`" },
    };
    static const struct example settled[] = {
        { "4096\n8192\n", "ramulator1-dram", "ramulator1-dram: R 4096; R 8192" },
        { "10 R\n", NULL, "ramulator1-dram: R 10" },
        { "1 0099\n", NULL, "ramulator2-inst: R 63 +2" },
    };

    assert_examples_fail(examples, COUNT_OF(examples));
    assert_examples_read(settled, COUNT_OF(settled));
}

TEST(an_operation_beyond_the_look_ahead_names_the_format)
{
    struct text trace = { 0 };

    add_repeated(&trace, "1 2\n", LOOK_AHEAD_BYTES / 4);
    ADD_BYTES(&trace, "1 2 W\n");
    struct outcome outcome = read_built(&trace);

    assert_refused(outcome, "trace:32769: found \"W\"");
    assert_contains(outcome.text, "set `format` to ramulator1-cpu-unfiltered");
    flitsim_text_free(&trace);
}

TEST(comments_do_not_use_up_the_look_ahead)
{
    struct text trace = { 0 };

    add_repeated(&trace, "# header\n", LOOK_AHEAD_BYTES / 4);
    ADD_BYTES(&trace, "LD 1\nLD\n");
    assert_refused(read_built(&trace), "trace:32770: found nothing after \"LD\"");
    flitsim_text_free(&trace);
}

TEST(the_name_tells_relative_from_absolute)
{
    static const struct {
        struct reading how;
        const char *format;
    } cases[] = {
        { { .name = "a.stl" }, "dramsys" },
        { { .name = "a.rstl.txt" }, "dramsys" },
        { { .name = "a.rstl", .format = "dramsys" }, "dramsys" },
        { { .name = "a.rstl" }, "dramsys-relative" },
        { { .name = "A.RSTL" }, "dramsys-relative" },
        { { .name = "a.rstl.gz" }, "dramsys-relative" },
        { { .name = "a.rstl.xz" }, "dramsys-relative" },
        { { .name = "a.rstl.zst" }, "dramsys-relative" },
    };
    static const char trace[] = "1: read 0x0\n";

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(read_bytes(trace, strlen(trace), cases[i].how).traits.format,
                            cases[i].format);
}

TEST(a_trace_needs_an_access)
{
    static const struct example examples[] = {
        { "", NULL, "trace: the trace is empty" },
        { "", "champsim", "trace: the trace is empty" },
        { "\n# nothing\n", NULL, "trace: the trace is empty but for blank lines and comments" },
        { "#eof\n", "pin", "trace: the pin trace has no memory access" },
        { "I  0401ab70,3\n", NULL, "trace: the lackey trace has no memory access" },
        { "==9== Lackey\n1 2\n3 4\n", NULL,
          "trace: the lackey trace has no memory access; run valgrind with --tool=lackey "
          "--trace-mem=yes" },
    };

    assert_examples_fail(examples, COUNT_OF(examples));
}

TEST(other_files_are_refused)
{
    static const struct example examples[] = {
        { "\nDear reader,\nadd\nthis to\nyour list\n", NULL,
          "trace:2: unknown trace format: found \"Dear reader,\", expected a trace in one of the "
          "formats lackey, " },
        { "0x100 FETCH 10\n", NULL,
          "trace:1: unknown trace format; the nearest is dramsim3 (ADDRESS READ|WRITE CYCLE), but "
          "found \"FETCH\"" },
        { "R 0,1,2,100,32\n", NULL, "trace:1: unknown trace format" },
        { "\1\2\3", NULL, "trace:1: unknown trace format: found NUL or other control bytes" },
        { "\177ELF\2\1\1", NULL, "trace: found an executable, expected a trace; trace it with" },
        { "BZh91AY&SY", NULL, "trace: found bzip2 data" },
        { "PK\3\4", NULL, "trace: found a zip archive" },
        { "LD 1\n", "ramulator", "s.yaml:7:3: unknown trace format \"ramulator\"; " },
    };
    char tar[512] = "a.trace";

    assert_examples_fail(examples, COUNT_OF(examples));
    memcpy(tar + 257, "ustar", sizeof("ustar"));
    assert_refused(read_bytes(tar, sizeof(tar), PLAINLY), "trace: found a tar archive");
}

TEST(zeros_and_random_bytes_are_no_champsim_trace)
{
    struct random random = flitsim_random_stream(1, "detect", "bytes");
    uint64_t words[3 * 192] = { 0 };

    for (size_t round = 0; round < 100; round++) {
        size_t length = 192 * (1 + round % 24);

        assert_int_equal(read_bytes(words, length, PLAINLY).status, FLITSIM_ERR_TRACE);
        assert_refused(read_bytes(words, length, (struct reading){ .format = "champsim" }),
                       "trace: record 1: found ");
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = flitsim_random_next(&random);
    }
}

TEST(traits_say_what_each_format_records)
{
    static const char *const expected[] = {
        "lackey above instructions",
        "dramsim3 time",
        "dramsys time",
        "dramsys-relative time",
        "ramulator1-dram",
        "ramulator1-cpu instructions",
        "ramulator1-cpu-unfiltered above instructions",
        "ramulator2-inst above instructions",
        "ramulator2-loadstore",
        "pin above",
        "champsim above instructions",
        "champsim-cloudsuite above instructions",
        "gem5 time",
    };

    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        struct reading how = { .format = flitsim_trace_format_name(i) };
        struct trace_traits traits = read_bytes("?", 1, how).traits;
        struct text text = { 0 };

        flitsim_text_printf(&text, "%s%s%s%s", traits.format, traits.above_caches ? " above" : "",
                            traits.has_instructions ? " instructions" : "",
                            traits.has_time ? " time" : "");
        assert_string_equal(flitsim_text_string(&text), expected[i]);
        flitsim_text_free(&text);
    }
    assert_null(flitsim_trace_format_name(COUNT_OF(expected)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_first_line_is_reported_in_the_right_format),
        cmocka_unit_test(doubt_names_the_format_key),
        cmocka_unit_test(an_operation_beyond_the_look_ahead_names_the_format),
        cmocka_unit_test(comments_do_not_use_up_the_look_ahead),
        cmocka_unit_test(the_name_tells_relative_from_absolute),
        cmocka_unit_test(a_trace_needs_an_access),
        cmocka_unit_test(other_files_are_refused),
        cmocka_unit_test(zeros_and_random_bytes_are_no_champsim_trace),
        cmocka_unit_test(traits_say_what_each_format_records),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

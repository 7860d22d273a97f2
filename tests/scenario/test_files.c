/* Scenarios as bytes: encodings, paths, and mistakes in the YAML itself. */
#include "scenario/loading.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum encoding {
    UTF8,
    UTF8_WITH_MARK,
    UTF16_LITTLE,
    UTF16_BIG,
};

#define SAVED "saved/s.yaml"

static const struct scenario_source saved = { .path = SAVED };

static void save(const char *bytes, size_t length)
{
    FILE *file = fopen(SAVED, "wb");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}

static void put(struct text *text, char letter, enum encoding encoding)
{
    flitsim_text_append(text, "", encoding == UTF16_BIG);
    flitsim_text_append(text, &letter, 1);
    flitsim_text_append(text, "", encoding == UTF16_LITTLE);
}

static void save_as(const char *ascii, enum encoding encoding, const char *line_end)
{
    static const char *const marks[] = { "", "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF" };
    struct text text = { 0 };

    flitsim_text_printf(&text, "%s", marks[encoding]);
    for (; *ascii != '\0'; ascii++) {
        if (*ascii != '\n')
            put(&text, *ascii, encoding);
        for (const char *end = line_end; *ascii == '\n' && *end != '\0'; end++)
            put(&text, *end, encoding);
    }
    save(text.bytes, text.length);
    flitsim_text_free(&text);
}

TEST(reads_any_encoding_and_line_end_alike)
{
    static const char *const line_ends[] = { "\n", "\r\n", "\r", " \t\n" };

    for (enum encoding encoding = UTF8; encoding <= UTF16_BIG; encoding++) {
        for (size_t i = 0; i < COUNT_OF(line_ends); i++) {
            save_as("components:\n\n\t\n\t# note\n  a:\n    kind: host\n\t\nseed: 7", encoding,
                    line_ends[i]);
            assert_int_equal(load_source(&saved)->seed, 7);
            save_as("seeed: 7\n", encoding, line_ends[i]);
            check_refused(&saved, SAVED ":1:1", "did you mean 'seed'?");
            save_as("components:\n  a:\n  \tkind: host\n", encoding, line_ends[i]);
            check_refused(&saved, SAVED ":3:3", "indent with spaces");
            save_as("\n\nseed: \x1B", encoding, line_ends[i]);
            check_refused(&saved, SAVED ":3:7", "U+001B");
        }
    }
}

TEST(takes_a_no_break_space_for_a_space)
{
    const struct scenario *scenario = LOAD(
        "components:\n\u00A0 a:\u00A0{kind: host}\n  b: {kind: host}\ndescription: \"\u00E0\\_\"");

    assert_int_equal(scenario->component_count, 2);
    assert_string_equal(scenario->description, "\u00E0\u00A0");
    save_as(SYSTEM "seed:\xA0 7", UTF16_BIG, "\n");
    assert_int_equal(load_source(&saved)->seed, 7);
}

TEST(refuses_bytes_that_are_no_text)
{
    static const char with_nul[] = SYSTEM "# \xC3\xA9\0\nseed: 2\n";

    save(with_nul, sizeof(with_nul) - 1);
    check_refused(&saved, SAVED ":3:4", "NUL");
    save("# \xA9 me\n", 7);
    check_refused(&saved, SAVED ":1:3", "save the scenario as UTF-8");
    save("", 0);
    check_refused(&saved, SAVED ":1:1", "empty");
    assert_int_equal(truncate(SAVED, 16 * MIB + 1), 0);
    check_refused(&saved, SAVED, "over 16MiB");
}

TEST(refuses_what_cannot_be_read)
{
    check_refused(&(struct scenario_source){ .path = "absent" }, "absent", "No such file");
    check_refused(&(struct scenario_source){ .path = "saved" }, "saved", "Is a directory");
}

TEST(finds_a_trace_beside_whoever_named_it)
{
    static const char *const settings[] = { "workloads.w.trace=set" };
    struct scenario_source source = saved;

    save_as(WORKLOAD("trace: /t"), UTF8, "\n");
    assert_string_equal(load_source(&source)->workloads->trace.path, "/t");
    save_as(WORKLOAD("trace: '-'"), UTF8, "\n");
    assert_string_equal(load_source(&source)->workloads->trace.path, "-");
    save_as(WORKLOAD("trace: ../t"), UTF8, "\n");
    assert_string_equal(load_source(&source)->workloads->trace.path, "saved/../t");
    source.trace = "given";
    assert_string_equal(load_source(&source)->workloads->trace.path, "given");
    source.settings = settings;
    source.setting_count = 1;
    assert_string_equal(load_source(&source)->workloads->trace.path, "set");
}

TEST(reads_standard_input_once)
{
    struct scenario_source source = { .path = "-" };

    save_as(WORKLOAD("trace: t"), UTF8, "\n");
    assert_non_null(freopen(SAVED, "rb", stdin));
    assert_string_equal(load_source(&source)->workloads->trace.path, "t");
    assert_non_null(freopen(SAVED, "rb", stdin));
    source.trace = "-";
    check_refused(&source, "--trace -", "standard input already");
}

TEST(merges_with_the_nearest_key_winning)
{
    const struct component_spec *host = &LOAD("---\n"
                                              "components:\n"
                                              "  a: &a {kind: host, tags: 1, latency: 1ns}\n"
                                              "  b: &b {kind: host, latency: 2ns, cache: 1MiB}\n"
                                              "  c: {<<: [*a, *b], tags: !!int 3}\n"
                                              "...\n")
                                             ->components[2];

    assert_int_equal(host->host.tags, 3);
    assert_int_equal(host->host.latency_ps, NS);
    assert_int_equal(host->cache.size_bytes, MIB);
}

TEST(explains_bad_yaml)
{
    static const struct refusal refusals[] = {
        { "a:\n\tb: 1", "2:1", "indent with spaces" },
        { "a: 1\n\tb: 1", "2:1", "indent with spaces" },
        { "a:\n  -\tb", "2:4", "indent with spaces" },
        { "a: 1\n  b: 2", "2:4", "indent the keys of one map alike" },
        { "a:\n    b: 1\n  c: 2", "3:3", "indent the keys of one map alike" },
        { "a: 1\nb\nc: 2", "2:1", "write 'key: value'" },
        { "a: {b: 1\nc: 2", "1:4", "close the {" },
        { "a: [1, 2\nc: 2", "1:4", "close the [" },
        { "a: \"b\nc: 2", "1:4", "close the quotation" },
        { "trace: -\n", "1:8", "write a lone - as \"-\"" },
        { "a: \"C:\\data\"", "1:7", "single quotes" },
        { "a: [*.b > 1]", "1:6", "starts with *" },
        { "a: {b:1}", "1:5", "a space after the colon" },
        { "a: {b: 1,000,000}", "1:10", "without commas" },
        { "a: 1\nb: 2\n'a': 3", "3:1", "'a' is given twice, first on line 1" },
        { "a: 1\n---\nb: 2", "2:1", "a second YAML document" },
        { "a: *b", "1:4", "marked &b" },
        { "a: &b [*b]", "1:8", "marked &b" },
        { "a: {<<: 1}", "1:5", "merges maps only" },
        { "[a]: 1", "1:1", "a key is a list or a map" },
        { "a: !include b", "1:4", "the tag '!include'" },
        { "a: \"b\\0c\"", "1:4", "NUL" },
    };

    check_refusals(refusals, COUNT_OF(refusals));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_any_encoding_and_line_end_alike),
        cmocka_unit_test(takes_a_no_break_space_for_a_space),
        cmocka_unit_test(refuses_bytes_that_are_no_text),
        cmocka_unit_test(refuses_what_cannot_be_read),
        cmocka_unit_test(finds_a_trace_beside_whoever_named_it),
        cmocka_unit_test(reads_standard_input_once),
        cmocka_unit_test(merges_with_the_nearest_key_winning),
        cmocka_unit_test(explains_bad_yaml),
    };
    char folder[] = "/tmp/flitsim-XXXXXX";

    if (mkdtemp(folder) == NULL || chdir(folder) != 0 || mkdir("saved", 0700) != 0)
        return EXIT_FAILURE;

    int failures = cmocka_run_group_tests(tests, NULL, unload);

    unlink(SAVED);
    rmdir("saved");
    rmdir(folder);
    return failures;
}

/* Text as people save it reads like clean text, and lines keep their numbers. */
#include "workload/trace/fixture.h"

#include "workload/trace/lines.h"

static const char *const clean_traces[] = {
    "I  0401ab70,3\n L 04032830,1\n M 04032838,8\n",
    "0x1: R 0x10 8 0x5\n0x2: W 0x20; TID: 4\n",
    "0x10 READ 1\n0x20 WRITE 2\n",
    "1: read 0x10\n2: (8) write 0x20 0xff\n",
    "0x10 R\n0x20 W\n",
    "1 64\n2 128 192\n",
    "1 64 R\n2 128 W\n",
    "LD 0x10\nST 32\n",
};

static const struct habit {
    const char *start;
    char from;
    const char *to;
} habits[] = {
    { "", '\n', "\r\n" },
    { "", '\n', "\r" },
    { "", '\n', "\r\r\n" },
    { "\n \n", '\n', "\n\t\n" },
    { "# a\n", '\n', "\n # b\n" },
    { "", '\n', " # c\n" },
    { "\t", '\n', " \n  " },
    { "", ' ', "\t" },
    { "", ' ', " \t " },
    { "\xEF\xBB\xBF", ' ', " " },
    { "", '\n', "\n\xEF\xBB\xBF" },
    { "", 'x', "X" },
};

static struct text saved_with(const struct habit *habit, const char *clean)
{
    struct text text = { 0 };

    add_repeated(&text, habit->start, 1);
    for (; *clean != '\0'; clean++) {
        if (*clean == habit->from)
            add_repeated(&text, habit->to, 1);
        else
            flitsim_text_append(&text, clean, 1);
    }
    return text;
}

static void assert_reads_like(struct outcome outcome, const char *clean)
{
    struct outcome expected = read_bytes(clean, strlen(clean), PLAINLY);

    assert_int_equal(expected.status, FLITSIM_OK);
    assert_string_equal(outcome.text, expected.text);
    assert_int_equal(outcome.digest, expected.digest);
}

TEST(habits_change_nothing)
{
    for (size_t i = 0; i < COUNT_OF(clean_traces); i++) {
        const char *clean = clean_traces[i];

        assert_reads_like(read_bytes(clean, strlen(clean) - 1, PLAINLY), clean);
        for (size_t k = 0; k < COUNT_OF(habits); k++) {
            struct text text = saved_with(&habits[k], clean);

            assert_reads_like(read_built(&text), clean);
            flitsim_text_free(&text);
        }
    }
}

TEST(utf16_is_read_in_either_byte_order)
{
    static const uint16_t trace[] = u"\uFEFF# caf\u00E9 \u0A0A\r\nLD 16\r\nST 32\r\n";
    uint16_t swapped[COUNT_OF(trace)];
    size_t length = sizeof(trace) - sizeof(trace[0]);

    for (size_t i = 0; i < COUNT_OF(trace); i++)
        swapped[i] = __builtin_bswap16(trace[i]);
    assert_reads_like(read_bytes(trace, length, PLAINLY), "LD 16\nST 32\n");
    assert_reads_like(read_bytes(swapped, length, PLAINLY), "LD 16\nST 32\n");
    assert_refused(read_bytes(trace, length - 1, PLAINLY), "trace: the UTF-16 data is truncated");
}

/* The padding moves the CR and the LF across each edge of the window in turn. */
TEST(line_numbers_survive_refills)
{
    static const char *const lines[] = { "LD 1\n", "LD 1\r\n", "LD 1\r" };

    for (size_t i = 0; i < 6 * COUNT_OF(lines); i++) {
        struct text text = { 0 };

        add_repeated(&text, " ", i % 6);
        add_repeated(&text, lines[i / 6], 60000);
        ADD_BYTES(&text, "LD x");
        assert_refused(read_built(&text), "trace:60001: found \"x\"");
        flitsim_text_free(&text);
    }
}

/* Only lines that end in LF take lackey's fast path. */
TEST(the_fast_path_agrees_with_the_line_parser)
{
    struct text clean = { 0 };

    add_lackey_lines(&clean, 40000);
    struct text slow = saved_with(&habits[0], flitsim_text_string(&clean));

    assert_reads_like(read_built(&slow), flitsim_text_string(&clean));
    ADD_BYTES(&clean, " L 10,0\n");
    assert_refused(read_built(&clean), "trace:40001: found \"0\"");
    flitsim_text_free(&clean);
    flitsim_text_free(&slow);
}

TEST(a_line_has_a_limit)
{
    struct text text = { 0 };

    ADD_BYTES(&text, "LD 1\nLD 2");
    add_repeated(&text, " ", MAX_TRACE_LINE_BYTES - strlen("LD 2"));
    assert_reads_like(read_built(&text), "LD 1\nLD 2");
    ADD_BYTES(&text, " ");
    assert_refused(read_built(&text), "trace:2: the line is longer than the limit of 65536 bytes");
    flitsim_text_free(&text);
}

TEST(a_long_line_is_quoted_in_part)
{
    struct text text = { 0 };

    ADD_BYTES(&text, "LD 1\nLD ");
    add_repeated(&text, "z", 5000);
    struct outcome outcome = read_built(&text);

    assert_contains(outcome.text, "zzz...\", expected an address");
    flitsim_text_free(&text);
}

TEST(nul_is_an_error_anywhere)
{
    char trace[] = " L 00000010,4\n L 00000020,4\n";
    size_t length = strlen(trace);

    for (size_t i = length / 2; i < length; i++) {
        char kept = trace[i];

        trace[i] = '\0';
        assert_refused(read_bytes(trace, length, PLAINLY), "trace:2: found a NUL byte");
        trace[i] = kept;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(habits_change_nothing),
        cmocka_unit_test(utf16_is_read_in_either_byte_order),
        cmocka_unit_test(line_numbers_survive_refills),
        cmocka_unit_test(the_fast_path_agrees_with_the_line_parser),
        cmocka_unit_test(a_line_has_a_limit),
        cmocka_unit_test(a_long_line_is_quoted_in_part),
        cmocka_unit_test(nul_is_an_error_anywhere),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "report/table.h"

#include "support/test.h"

#define assert_figure(figure, expected) assert_string_equal((figure).text, expected)

TEST(figures)
{
    assert_figure(flitsim_figure(0, 0), "0");
    assert_figure(flitsim_figure(999.96, 1), "1,000.0");
    assert_figure(flitsim_figure(1234567.891, 2), "1,234,567.89");
    assert_figure(flitsim_short_figure(0), "0");
    assert_figure(flitsim_short_figure(0.0123), "0.012");
    assert_figure(flitsim_short_figure(9.996), "10.0");
    assert_figure(flitsim_short_figure(361.5), "362");
    assert_figure(flitsim_counted(1, "link"), "1 link");
    assert_figure(flitsim_counted(4096, "link"), "4,096 links");
}

TEST(a_time_takes_the_next_unit_when_it_rounds_up_to_it)
{
    assert_figure(flitsim_time_figure(999.4), "999 ns");
    assert_figure(flitsim_time_figure(999.6), "1.00 us");
    assert_figure(flitsim_time_figure(13.13e6), "13.1 ms");
    assert_figure(flitsim_time_figure(36e12), "36,000 s");
}

TEST(a_long_name_keeps_both_ends)
{
    assert_figure(flitsim_clipped("exactly8", 8), "exactly8");
    assert_figure(flitsim_clipped("workload12", 8), "work~d12");
    assert_figure(flitsim_clipped("workload12", 3), "w~2");
}

TEST(a_list_counts_what_it_leaves_out)
{
    static const char *const told[] = { "", "Ports: 0.\n", "Ports: 0, 1.\n",
                                        "Ports: 0, 1, and 1 more.\n" };

    for (size_t count = 0; count < COUNT_OF(told); count++) {
        struct listing listing = { .most = 2 };
        struct text out = { 0 };

        for (size_t i = 0; i < count; i++)
            flitsim_list(&listing, "%zu", i);
        flitsim_tell_list(&out, "Ports", &listing);
        assert_string_equal(flitsim_text_string(&out), told[count]);
        flitsim_text_free(&out);
    }
}

TEST(columns_line_up)
{
    struct text rows = { 0 };
    struct text out = { 0 };

    flitsim_text_printf(&rows, "name\tcount\tnote\na\t1\nlonger\t22\t\n");
    flitsim_table(&out, &rows, "lrl");
    assert_string_equal(flitsim_text_string(&out), "name    count  note\n"
                                                   "a           1\n"
                                                   "longer     22\n");
    flitsim_text_free(&out);
}

TEST(columns_close_up_to_fit)
{
    for (int width = 97; width <= 98; width++) {
        struct text rows = { 0 };
        struct text out = { 0 };

        flitsim_text_printf(&rows, "%0*d\tx\n", width, 0);
        flitsim_table(&out, &rows, "ll");
        assert_int_equal(out.length, LINE_COLUMNS + 1);
        flitsim_text_free(&out);
    }
}

TEST(a_paragraph_breaks_between_words)
{
    struct text sentence = { 0 };
    struct text out = { 0 };

    flitsim_text_printf(&sentence, "%097d ab cd", 0);
    flitsim_paragraph(&out, flitsim_text_string(&sentence));
    assert_string_equal(flitsim_text_string(&out) + 97, " ab\n  cd\n");
    flitsim_text_free(&sentence);
    flitsim_text_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures),
        cmocka_unit_test(a_time_takes_the_next_unit_when_it_rounds_up_to_it),
        cmocka_unit_test(a_long_name_keeps_both_ends),
        cmocka_unit_test(a_list_counts_what_it_leaves_out),
        cmocka_unit_test(columns_line_up),
        cmocka_unit_test(columns_close_up_to_fit),
        cmocka_unit_test(a_paragraph_breaks_between_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

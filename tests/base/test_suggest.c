/* "Did you mean". */
#include "support/test.h"

#include "base/suggest.h"

static const char *closest(const char *wrong)
{
    static const char *const names[] = { "lanes", "rate", "latency", "mem0", "mem1", "sequential" };
    struct suggestion suggestion = { .wrong = wrong };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        flitsim_suggest(&suggestion, names[i]);
    return suggestion.best != NULL ? suggestion.best : "(none)";
}

static size_t distance(const char *wrong, const char *name)
{
    struct suggestion suggestion = { .wrong = wrong };

    flitsim_suggest(&suggestion, name);
    assert_non_null(suggestion.best);
    return suggestion.distance;
}

TEST(finds_the_closest_name)
{
    assert_string_equal(closest("lnaes"), "lanes");
    assert_string_equal(closest("RATE"), "rate");
    assert_string_equal(closest("latncy"), "latency");
    assert_string_equal(closest("seq"), "sequential");
    assert_string_equal(closest("latency_in_ns"), "latency");
}

TEST(keeps_the_first_of_equals)
{
    assert_string_equal(closest("mem2"), "mem0");
}

TEST(suggests_nothing_far)
{
    char long_name[200] = "lanes";

    assert_string_equal(closest("width"), "(none)");
    assert_string_equal(closest("l"), "(none)");
    assert_string_equal(closest(""), "(none)");
    memset(long_name + 5, 's', sizeof(long_name) - 6);
    assert_string_equal(closest(long_name), "(none)");
}

TEST(counts_each_kind_of_edit_once)
{
    assert_int_equal(distance("capacity", "CAPACITY"), 0);
    assert_int_equal(distance("capactiy", "capacity"), 1);
    assert_int_equal(distance("capcity", "capacity"), 1);
    assert_int_equal(distance("cappacity", "capacity"), 1);
    assert_int_equal(distance("acpasity", "capacity"), 2);
}

TEST(folds_only_letters)
{
    assert_true(flitsim_same_word("DDR5-4800", "ddr5-4800"));
    assert_false(flitsim_same_word("ddr5", "ddr5-4800"));
    assert_false(flitsim_same_word("[", "{"));
    assert_false(flitsim_same_word("@", "`"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_closest_name), cmocka_unit_test(keeps_the_first_of_equals),
        cmocka_unit_test(suggests_nothing_far),   cmocka_unit_test(counts_each_kind_of_edit_once),
        cmocka_unit_test(folds_only_letters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

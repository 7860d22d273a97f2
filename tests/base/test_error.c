/* Errors: their text, their place, and how they are passed up. */
#include "base/error.h"

#include "support/test.h"

TEST(a_location_shows_as_much_as_is_known)
{
    static const struct {
        struct location at;
        const char *shown;
    } cases[] = {
        { { "a.yaml", 14, 12 }, "a.yaml:14:12" },
        { { "a.trace", 5000000000, 0 }, "a.trace:5000000000" },
        { { "a.yaml", 0, 0 }, "a.yaml" },
        { { "a.yaml", 0, 12 }, "a.yaml" },
        { { NULL, 14, 12 }, "" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        flitsim_error *error = NULL;

        flitsim_error_set(&error, cases[i].at, "link has %d lanes", 12);
        assert_string_equal(flitsim_error_location(error), cases[i].shown);
        assert_string_equal(flitsim_error_message(error), "link has 12 lanes");
        flitsim_error_free(error);
    }
}

TEST(quoted_input_is_made_printable)
{
    struct location at = { "a\nb", 1, 0 };
    flitsim_error *error = NULL;

    flitsim_error_set(&error, at, "found '%s'", "\033[2J\xFF");
    assert_string_equal(flitsim_error_location(error), "a?b:1");
    assert_string_equal(flitsim_error_message(error), "found '?[2J?'");
    flitsim_error_free(error);
}

TEST(a_caller_may_decline_the_error)
{
    assert_int_equal(flitsim_fail(NULL, FLITSIM_ERR_TRACE, NOWHERE, "bad"), FLITSIM_ERR_TRACE);
    assert_int_equal(flitsim_fail_memory(NULL), FLITSIM_ERR_MEMORY);
    flitsim_error_free(NULL);
}

static enum flitsim_status step(unsigned *steps, enum flitsim_status status)
{
    ++*steps;
    return status;
}

static enum flitsim_status fail_second_step(unsigned *steps)
{
    TRY(step(steps, FLITSIM_OK));
    TRY(step(steps, FLITSIM_ERR_USAGE));
    return step(steps, FLITSIM_OK);
}

TEST(try_returns_at_the_first_failure)
{
    unsigned steps = 0;

    assert_int_equal(fail_second_step(&steps), FLITSIM_ERR_USAGE);
    assert_int_equal(steps, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_location_shows_as_much_as_is_known),
        cmocka_unit_test(quoted_input_is_made_printable),
        cmocka_unit_test(a_caller_may_decline_the_error),
        cmocka_unit_test(try_returns_at_the_first_failure),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

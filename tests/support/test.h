/* cmocka, with the headers that it wants before it. */
#ifndef FLITSIM_TESTS_SUPPORT_TEST_H
#define FLITSIM_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* A failed assertion leaves its test by longjmp, which cmocka's header does not tell analysers. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_false
#undef assert_non_null
#undef assert_null
#undef fail
#define fail() __builtin_trap()
#define assert_true(condition) ((condition) ? (void)0 : fail())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_null(pointer) assert_true((pointer) == NULL)
#endif

/* Opens a test that needs no fixture. */
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part)                          \
    do {                                                     \
        if (strstr((text), (part)) == NULL)                  \
            fail_msg("\"%s\" lacks \"%s\"", (text), (part)); \
    } while (0)

/* `tolerance` is a share of `expected`. */
#define assert_near(value, expected, tolerance) \
    check_near((value), (expected), (tolerance), __FILE__, __LINE__)

static inline void check_near(double value, double expected, double tolerance, const char *file,
                              int line)
{
    double allowed = (expected < 0 ? -expected : expected) * tolerance;

    if (value >= expected - allowed && value <= expected + allowed)
        return;
    print_error("%.17g is not within %g of %.17g\n", value, allowed, expected);
    _fail(file, line);
}

#endif

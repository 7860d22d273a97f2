/* Our logarithm and exponential, against the C library's. */
#include "base/portable_math.h"

#include <float.h>
#include <math.h>

#include "base/random.h"
#include "support/test.h"

#define PROMISED_ERROR 1e-13
#define SAMPLES 100000

/* Below 2^most, and as likely in one power of two as in another. */
static double draw(struct random *random, int least, int most)
{
    int exponent = least + (int)flitsim_random_below(random, (uint64_t)most - (uint64_t)least);

    return ldexp(1 + flitsim_random_unit(random), exponent);
}

TEST(logarithms_match)
{
    struct random random = { 1 };

    for (int i = 0; i < SAMPLES; i++) {
        double any = draw(&random, DBL_MIN_EXP, DBL_MAX_EXP - 1);
        double small = draw(&random, -60, 0);

        assert_near(flitsim_log(any), log(any), PROMISED_ERROR);
        assert_near(flitsim_log(1 + small), log(1 + small), PROMISED_ERROR);
        assert_near(flitsim_log(1 - small), log(1 - small), PROMISED_ERROR);
        assert_near(flitsim_log1p(any), log1p(any), PROMISED_ERROR);
        assert_near(flitsim_log1p(small), log1p(small), PROMISED_ERROR);
        assert_near(flitsim_log1p(-small), log1p(-small), PROMISED_ERROR);
    }
    assert_near(flitsim_log(DBL_MAX), log(DBL_MAX), PROMISED_ERROR);
    assert_near(flitsim_log(DBL_TRUE_MIN), log(DBL_TRUE_MIN), PROMISED_ERROR);
}

TEST(exponentials_match)
{
    struct random random = { 2 };

    for (int i = 0; i < SAMPLES; i++) {
        double sign = i % 2 == 0 ? 1 : -1;
        double any = sign * 700 * flitsim_random_unit(&random);
        double small = sign * draw(&random, -60, 2);

        assert_near(flitsim_exp(any), exp(any), PROMISED_ERROR);
        assert_near(flitsim_exp(small), exp(small), PROMISED_ERROR);
        assert_near(flitsim_expm1(any), expm1(any), PROMISED_ERROR);
        assert_near(flitsim_expm1(small), expm1(small), PROMISED_ERROR);
    }
}

TEST(the_identities_are_exact)
{
    assert_true(flitsim_log(1) == 0);
    assert_true(flitsim_log1p(0) == 0);
    assert_true(flitsim_exp(0) == 1);
    assert_true(flitsim_expm1(0) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logarithms_match),
        cmocka_unit_test(exponentials_match),
        cmocka_unit_test(the_identities_are_exact),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

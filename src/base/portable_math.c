#include "base/portable_math.h"

#include <math.h>

#include "base/common.h"

/* ln((1 + s) / (1 - s)) = 2 (s + s^3/3 + s^5/5 + ...), for |s| < 0.18. */
static double log_series(double s)
{
    static const double terms[] = { 1. / 19, 1. / 17, 1. / 15, 1. / 13, 1. / 11,
                                    1. / 9,  1. / 7,  1. / 5,  1. / 3,  1. };
    double sum = 0;

    for (size_t i = 0; i < COUNT_OF(terms); i++)
        sum = sum * (s * s) + terms[i];
    return 2 * s * sum;
}

/* e^x - 1 = x (1 + x/2 (1 + x/3 (1 + ...))), for |x| < 0.35. */
static double expm1_series(double x)
{
    static const double terms[] = { 1. / 13, 1. / 12, 1. / 11, 1. / 10, 1. / 9, 1. / 8,
                                    1. / 7,  1. / 6,  1. / 5,  1. / 4,  1. / 3, 1. / 2 };
    double sum = 1;

    for (size_t i = 0; i < COUNT_OF(terms); i++)
        sum = 1 + sum * (x * terms[i]);
    return x * sum;
}

double flitsim_log(double x)
{
    int exponent = 0;

    assert(x > 0);
    double mantissa = frexp(x, &exponent);
    if (mantissa < M_SQRT1_2) {
        mantissa *= 2;
        exponent--;
    }
    return exponent * M_LN2 + log_series((mantissa - 1) / (mantissa + 1));
}

double flitsim_log1p(double x)
{
    return fabs(x) < 0.25 ? log_series(x / (2 + x)) : flitsim_log(1 + x);
}

double flitsim_exp(double x)
{
    assert(fabs(x) < 700);
    double exponent = floor(x * M_LOG2E + 0.5);

    return ldexp(1 + expm1_series(x - exponent * M_LN2), (int)exponent);
}

double flitsim_expm1(double x)
{
    return fabs(x) < 0.35 ? expm1_series(x) : flitsim_exp(x) - 1;
}

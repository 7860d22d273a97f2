#include "workload/zipf.h"

#include <math.h>

#include "base/portable_math.h"

/* x^-s */
static double height(double exponent, double x)
{
    return flitsim_exp(-exponent * flitsim_log(x));
}

/* The area under the height from 1 to x, in a form that also holds for s = 1. */
static double area(double exponent, double x)
{
    double log_x = flitsim_log(x);
    double y = (1 - exponent) * log_x;

    return y == 0 ? log_x : log_x * flitsim_expm1(y) / y;
}

static double inverse_area(double exponent, double value)
{
    double y = (1 - exponent) * value;

    if (y <= -1) /* by rounding, at either end */
        return exponent > 1 ? HUGE_VAL : 0;
    return flitsim_exp(y == 0 ? value : value * flitsim_log1p(y) / y);
}

struct zipf flitsim_zipf(uint64_t count, double exponent)
{
    return (struct zipf){
        .count = (double)count,
        .exponent = exponent,
        .least_area = area(exponent, 1.5) - 1,
        .most_area = area(exponent, (double)count + 0.5),
        .sure_distance = 2 - inverse_area(exponent, area(exponent, 2.5) - height(exponent, 2)),
    };
}

uint64_t flitsim_zipf_draw(const struct zipf *zipf, struct random *random)
{
    for (;;) {
        double value =
            zipf->least_area + flitsim_random_unit(random) * (zipf->most_area - zipf->least_area);
        double x = inverse_area(zipf->exponent, value);
        double k = x < 1 ? 1 : floor(x + 0.5);

        if (k > zipf->count)
            k = zipf->count;
        if (k - x <= zipf->sure_distance ||
            value >= area(zipf->exponent, k + 0.5) - height(zipf->exponent, k))
            return (uint64_t)k - 1;
    }
}

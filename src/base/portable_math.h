/* Logarithm and exponential from the four operations that IEEE 754 defines exactly. C libraries
 * differ in the last bit, and that would make a seed's results depend on the machine. The
 * relative error is below 1e-13. */
#ifndef FLITSIM_BASE_PORTABLE_MATH_H
#define FLITSIM_BASE_PORTABLE_MATH_H

/* ln(x), for x > 0. */
double flitsim_log(double x);

/* ln(1 + x), for x > -1. It keeps its precision near zero. */
double flitsim_log1p(double x);

/* e^x, for |x| < 700. */
double flitsim_exp(double x);

/* e^x - 1. It keeps its precision near zero. */
double flitsim_expm1(double x);

#endif

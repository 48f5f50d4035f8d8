/* The maths functions whose error is measured, each with its arguments and the usual range of x. */
#ifndef GW_CPU_TEST_ACCURACY_H
#define GW_CPU_TEST_ACCURACY_H

/* clang-format off */
#define MATHS_FUNCTIONS(X) \
    X(acos, (x), -1, 1) X(acosh, (x), 1, 10) X(asin, (x), -1, 1) X(asinh, (x), -5, 5) X(atan, (x), -5, 5) \
    X(atan2, (x, y), -9, 9) X(atanh, (x), -1, 1) X(cbrt, (x), -9, 9) X(ceil, (x), -9, 9) \
    X(copysign, (x, y), -9, 9) X(cos, (x), -100, 100) X(cosh, (x), -90, 90) X(erf, (x), -5, 5) \
    X(erfc, (x), -3, 11) X(exp, (x), -105, 90) X(exp2, (x), -152, 130) X(expm1, (x), -3, 3) \
    X(fabs, (x), -9, 9) X(fdim, (x, y), -9, 9) X(floor, (x), -9, 9) X(fma, (x, y, x), -9, 9) \
    X(fmax, (x, y), -9, 9) X(fmin, (x, y), -9, 9) X(fmod, (x, y), -99, 99) X(gw_rsqrt, (x), 0, 4) \
    X(hypot, (x, y), -9, 9) X(lgamma, (x), -9, 9) X(log, (x), 0, 3) X(log10, (x), 0, 3) X(log1p, (x), -1, 2) \
    X(log2, (x), 0, 3) X(logb, (x), -9, 9) X(nearbyint, (x), -9, 9) X(pow, (x, y), -2, 30) \
    X(remainder, (x, y), -99, 99) X(rint, (x), -9, 9) X(round, (x), -9, 9) X(sin, (x), -100, 100) \
    X(sinh, (x), -90, 90) X(sqrt, (x), 0, 4) X(tan, (x), -100, 100) X(tanh, (x), -10, 10) \
    X(tgamma, (x), -9, 36) X(trunc, (x), -9, 9)
/* clang-format on */

#define AS_ENUMERATOR(name, arguments, from, to) MATHS_##name,
enum { MATHS_FUNCTIONS(AS_ENUMERATOR) MATHS_COUNT };

#endif

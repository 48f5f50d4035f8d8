/* The names of math.h, with one promotion rule. tgmath.h would take the name I from users, and the vendors
 * disagree on the type of pow(f, 2). */
#ifndef GRIDWORK_KERNEL_MATHS_H
#define GRIDWORK_KERNEL_MATHS_H

/* Comes first because it calls the plain functions. */
#include <gridwork/kernel/generic.h>

GW_FUNC float gw_impl_reciprocal_sqrtf(float x)
{
    return gw_impl_rsqrtf(x);
}

GW_FUNC double gw_impl_reciprocal_sqrt(double x)
{
    return gw_impl_rsqrt(x);
}

/* GW_IMPL_REAL_CALL(name, sum) is the function to call, and GW_IMPL_REAL_ARGUMENT(x, sum) an argument for it,
 * where `sum` adds up all real arguments. */
#ifdef __cplusplus
template <class Sum> struct gw_impl_real {
    typedef double type;
};
template <> struct gw_impl_real<float> {
    typedef float type;
};

GW_FUNC float gw_impl_reciprocal_sqrt(float x)
{
    return gw_impl_reciprocal_sqrtf(x);
}

/* The name stays first, so that std::sqrt(x) still works. */
#define GW_IMPL_REAL_CALL(name, sum) name
#define GW_IMPL_REAL_ARGUMENT(x, sum) static_cast<typename gw_impl_real<decltype(sum)>::type>(x)
#else
#define GW_IMPL_REAL_CALL(name, sum) _Generic(sum, float: name##f, default: name)
#define GW_IMPL_REAL_ARGUMENT(x, sum) x
#endif

#define GW_IMPL_REAL_1(name, x) GW_IMPL_REAL_CALL(name, +(x))(GW_IMPL_REAL_ARGUMENT(x, +(x)))
#define GW_IMPL_REAL_2(name, x, y)                                          \
    GW_IMPL_REAL_CALL(name, (x) + (y))(GW_IMPL_REAL_ARGUMENT(x, (x) + (y)), \
                                       GW_IMPL_REAL_ARGUMENT(y, (x) + (y)))
#define GW_IMPL_REAL_AND(name, x, other) GW_IMPL_REAL_CALL(name, +(x))(GW_IMPL_REAL_ARGUMENT(x, +(x)), other)
#define GW_IMPL_REAL_2_AND(name, x, y, other)                               \
    GW_IMPL_REAL_CALL(name, (x) + (y))(GW_IMPL_REAL_ARGUMENT(x, (x) + (y)), \
                                       GW_IMPL_REAL_ARGUMENT(y, (x) + (y)), other)

/* A ported file has C++'s overloads, and may add its own. */
#ifndef GW_IMPL_PORTED
#define acos(x) GW_IMPL_REAL_1(acos, x)
#define acosh(x) GW_IMPL_REAL_1(acosh, x)
#define asin(x) GW_IMPL_REAL_1(asin, x)
#define asinh(x) GW_IMPL_REAL_1(asinh, x)
#define atan(x) GW_IMPL_REAL_1(atan, x)
#define atanh(x) GW_IMPL_REAL_1(atanh, x)
#define cbrt(x) GW_IMPL_REAL_1(cbrt, x)
#define ceil(x) GW_IMPL_REAL_1(ceil, x)
#define cos(x) GW_IMPL_REAL_1(cos, x)
#define cosh(x) GW_IMPL_REAL_1(cosh, x)
#define erf(x) GW_IMPL_REAL_1(erf, x)
#define erfc(x) GW_IMPL_REAL_1(erfc, x)
#define exp(x) GW_IMPL_REAL_1(exp, x)
#define exp2(x) GW_IMPL_REAL_1(exp2, x)
#define expm1(x) GW_IMPL_REAL_1(expm1, x)
#define fabs(x) GW_IMPL_REAL_1(fabs, x)
#define floor(x) GW_IMPL_REAL_1(floor, x)
#define ilogb(x) GW_IMPL_REAL_1(ilogb, x)
#define lgamma(x) GW_IMPL_REAL_1(lgamma, x)
#define llrint(x) GW_IMPL_REAL_1(llrint, x)
#define llround(x) GW_IMPL_REAL_1(llround, x)
#define log(x) GW_IMPL_REAL_1(log, x)
#define log10(x) GW_IMPL_REAL_1(log10, x)
#define log1p(x) GW_IMPL_REAL_1(log1p, x)
#define log2(x) GW_IMPL_REAL_1(log2, x)
#define logb(x) GW_IMPL_REAL_1(logb, x)
#define lrint(x) GW_IMPL_REAL_1(lrint, x)
#define lround(x) GW_IMPL_REAL_1(lround, x)
#define nearbyint(x) GW_IMPL_REAL_1(nearbyint, x)
#define rint(x) GW_IMPL_REAL_1(rint, x)
#define round(x) GW_IMPL_REAL_1(round, x)
#define sin(x) GW_IMPL_REAL_1(sin, x)
#define sinh(x) GW_IMPL_REAL_1(sinh, x)
#define sqrt(x) GW_IMPL_REAL_1(sqrt, x)
#define tan(x) GW_IMPL_REAL_1(tan, x)
#define tanh(x) GW_IMPL_REAL_1(tanh, x)
#define tgamma(x) GW_IMPL_REAL_1(tgamma, x)
#define trunc(x) GW_IMPL_REAL_1(trunc, x)

#define atan2(x, y) GW_IMPL_REAL_2(atan2, x, y)
#define copysign(x, y) GW_IMPL_REAL_2(copysign, x, y)
#define fdim(x, y) GW_IMPL_REAL_2(fdim, x, y)
#define fmax(x, y) GW_IMPL_REAL_2(fmax, x, y)
#define fmin(x, y) GW_IMPL_REAL_2(fmin, x, y)
#define fmod(x, y) GW_IMPL_REAL_2(fmod, x, y)
#define hypot(x, y) GW_IMPL_REAL_2(hypot, x, y)
#define nextafter(x, y) GW_IMPL_REAL_2(nextafter, x, y)
#define pow(x, y) GW_IMPL_REAL_2(pow, x, y)
#define remainder(x, y) GW_IMPL_REAL_2(remainder, x, y)

#define frexp(x, exponent) GW_IMPL_REAL_AND(frexp, x, exponent)
#define ldexp(x, exponent) GW_IMPL_REAL_AND(ldexp, x, exponent)
#define modf(x, whole) GW_IMPL_REAL_AND(modf, x, whole)
#define scalbln(x, exponent) GW_IMPL_REAL_AND(scalbln, x, exponent)
#define scalbn(x, exponent) GW_IMPL_REAL_AND(scalbn, x, exponent)
#define remquo(x, y, quotient) GW_IMPL_REAL_2_AND(remquo, x, y, quotient)
#define fma(x, y, z)                                                                   \
    GW_IMPL_REAL_CALL(fma, (x) + (y) + (z))(GW_IMPL_REAL_ARGUMENT(x, (x) + (y) + (z)), \
                                            GW_IMPL_REAL_ARGUMENT(y, (x) + (y) + (z)), \
                                            GW_IMPL_REAL_ARGUMENT(z, (x) + (y) + (z)))

/* nvcc has the rest of math.h's tests only for the host. */
GW_FUNC int gw_impl_classify(double magnitude, double least_normal)
{
    if (isnan(magnitude)) return FP_NAN;
    if (magnitude > DBL_MAX) return FP_INFINITE;
    return magnitude >= least_normal ? FP_NORMAL : magnitude > 0 ? FP_SUBNORMAL : FP_ZERO;
}

GW_FUNC bool gw_impl_is_less_or_greater(double x, double y)
{
    return x < y || x > y;
}

GW_FUNC bool gw_impl_is_unordered(double x, double y)
{
    return isnan(x) || isnan(y);
}

#undef fpclassify
#undef isnormal
#undef isgreater
#undef isgreaterequal
#undef isless
#undef islessequal
#undef islessgreater
#undef isunordered
#define fpclassify(x) \
    gw_impl_classify((double)fabs(x), sizeof(x) == sizeof(float) ? (double)FLT_MIN : DBL_MIN)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define isgreater(x, y) ((x) > (y))
#define isgreaterequal(x, y) ((x) >= (y))
#define isless(x, y) ((x) < (y))
#define islessequal(x, y) ((x) <= (y))
#define islessgreater(x, y) gw_impl_is_less_or_greater((double)(x), (double)(y))
#define isunordered(x, y) gw_impl_is_unordered((double)(x), (double)(y))
#endif

/* Where C would silently differ from C++: its tests give any non-zero value, and its abs truncates. */
#ifndef __cplusplus
#undef isinf
#undef signbit
#define isinf(x) (__builtin_isinf(x) != 0)
#define signbit(x) (__builtin_signbit(x) != 0)
#define abs(x) gw_abs(x)
#endif

/* Strict C hides these. */
#ifndef M_PI
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#endif

#endif

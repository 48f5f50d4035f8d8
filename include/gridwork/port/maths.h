/* The maths that GPU compilers have and the C library lacks. Fast forms such as __expf are the exact ones. */
#ifndef GRIDWORK_PORT_MATHS_H
#define GRIDWORK_PORT_MATHS_H

#include <gridwork/port/rounded.h>

#ifndef GW_IMPL_TARGET_CUDA
/* Of two different types. Naming the first makes these a better match than HIP's own, which give a double. */
template <class A, class B>
using gw_impl_mixed = std::enable_if_t<std::is_arithmetic_v<B> && !std::is_same_v<A, B>, decltype(A() + B())>;
#define GW_IMPL_MIXED_MIN_AND_MAX(name, A)                                                          \
    template <class B, class T = gw_impl_mixed<A, B>> GW_IMPL_DEFINE(T min(A a, B b), gw_min(a, b)) \
    template <class B, class T = gw_impl_mixed<A, B>> GW_IMPL_DEFINE(T max(A a, B b), gw_max(a, b))
GW_IMPL_EACH_VECTOR_FAMILY(GW_IMPL_MIXED_MIN_AND_MAX)
GW_IMPL_DEFINE(unsigned umin(unsigned a, unsigned b), gw_min(a, b))
GW_IMPL_DEFINE(unsigned umax(unsigned a, unsigned b), gw_max(a, b))
GW_IMPL_DEFINE(long long llmin(long long a, long long b), gw_min(a, b))
GW_IMPL_DEFINE(long long llmax(long long a, long long b), gw_max(a, b))
GW_IMPL_DEFINE(unsigned long long ullmin(unsigned long long a, unsigned long long b), gw_min(a, b))
GW_IMPL_DEFINE(unsigned long long ullmax(unsigned long long a, unsigned long long b), gw_max(a, b))
#endif

#if !defined(GW_IMPL_TARGET_CUDA) && !defined(GW_IMPL_TARGET_HIP)
#define GW_IMPL_MIN_AND_MAX(T)                    \
    GW_IMPL_DEFINE(T min(T a, T b), gw_min(a, b)) \
    GW_IMPL_DEFINE(T max(T a, T b), gw_max(a, b))
GW_IMPL_MIN_AND_MAX(int)
GW_IMPL_MIN_AND_MAX(unsigned)
GW_IMPL_MIN_AND_MAX(long)
GW_IMPL_MIN_AND_MAX(unsigned long)
GW_IMPL_MIN_AND_MAX(long long)
GW_IMPL_MIN_AND_MAX(unsigned long long)
GW_IMPL_MIN_AND_MAX(float)
GW_IMPL_MIN_AND_MAX(double)

/* Macros, because the C library declares these names. */
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define sincosf gw_impl_sincos
#define sincos gw_impl_sincos
#define sinpi gw_impl_sinpi
#define cospi gw_impl_cospi
#define rsqrt gw_impl_reciprocal_sqrt
#define sinpif gw_impl_sinpif
#define cospif gw_impl_cospif
#define rsqrtf gw_impl_reciprocal_sqrtf

GW_IMPL_DEFINE(double rsqrt(int x), rsqrt((double)x))
GW_IMPL_DEFINE(float fdividef(float a, float b), a / b)
GW_IMPL_DEFINE(float __fdividef(float a, float b), a / b)

template <class T> GW_FUNC void gw_impl_sincos(gw_impl_same<T> x, T *sine, T *cosine)
{
    *sine = sin(x);
    *cosine = cos(x);
}

/* For |x| up to a half. A parabola is near enough to the slope to make up for the angle's rounding. */
template <class T> GW_FUNC T gw_impl_sine_of_half_turns(T x)
{
    constexpr T pi = (T)M_PI, rest_of_pi = (T)(M_PI - pi + 1.2246467991473532e-16);
    const T angle = pi * x;
    return sin(angle) + (fma(pi, x, -angle) + rest_of_pi * x) * (1 - 4 * x * x);
}

/* Each reduces its argument exactly, so that whole and half turns give exact results. */
template <class X, class T = typename gw_impl_real<X>::type> GW_FUNC T gw_impl_sinpi(X x)
{
    const T turn = x - 2 * rint((T)x / 2), size = fabs(turn);
    const T sine = gw_impl_sine_of_half_turns(fmin(size, 1 - size));
    return copysign(sine, sine == 0 ? (T)x : turn);
}

template <class X, class T = typename gw_impl_real<X>::type> GW_FUNC T gw_impl_cospi(X x)
{
    return gw_impl_sine_of_half_turns((T)0.5 - fabs(x - 2 * rint((T)x / 2)));
}

GW_IMPL_DEFINE(float sinpif(float x), sinpi(x))
GW_IMPL_DEFINE(float cospif(float x), cospi(x))

template <class T, class... Rest> GW_FUNC T gw_impl_length(T x, Rest... rest)
{
    ((x = hypot(x, rest)), ...);
    return x;
}

/* A length may overflow where its reciprocal is still above zero. */
template <class... T> GW_FUNC auto gw_impl_reciprocal_length(T... sides)
{
    const auto length = gw_impl_length(sides...);
    return isinf(length) ? 0.25F / gw_impl_length(sides / 4 ...) : 1 / length;
}

/* In the lower tail, erfc magnifies the rounding of its argument by up to a thousand. */
GW_FUNC double gw_impl_normal_cdf(double x)
{
    constexpr double rest_of_root = -4.833646656726457e-17;
    const double scaled = -x * M_SQRT1_2, lost = fma(-x, M_SQRT1_2, -scaled) - x * rest_of_root;
    const double rough = erfc(scaled) / 2;
    return scaled > 1 && rough > 0 ? rough - rough * (2 * scaled * lost) : rough;
}

/* The x for which erf(x) is y, given also `rest`, which is 1 - |y| without its rounding. Halley's steps start
 * from a closed form that is good to three digits. */
GW_FUNC double gw_impl_inverse_erf(double y, double rest)
{
    const double shape = 0.147, logarithm = rest > 0.5 ? log1p(-y * y) : log(rest * (2 - rest));
    const double middle = 2 / (M_PI * shape) + logarithm / 2, quotient = -logarithm / shape;
    const double root = sqrt(middle * middle + quotient);
    double x = sqrt(middle > 0 ? quotient / (root + middle) : root - middle);
    for (int i = 0; i < 4; i++) {
        const double step = (rest > 0.5 ? erf(x) - fabs(y) : rest - erfc(x)) / (M_2_SQRTPI * exp(-x * x));
        x -= step / (1 + x * step);
    }
    return copysign(rest == 0 ? (double)INFINITY : x, y);
}

#define GW_IMPL_BOTH_PRECISIONS(T, f)                                                            \
    GW_IMPL_DEFINE(T rcbrt##f(T x), 1 / cbrt(x))                                                 \
    GW_IMPL_DEFINE(T rhypot##f(T x, T y), gw_impl_reciprocal_length(x, y))                       \
    GW_IMPL_DEFINE(T norm3d##f(T x, T y, T z), gw_impl_length(x, y, z))                          \
    GW_IMPL_DEFINE(T rnorm3d##f(T x, T y, T z), gw_impl_reciprocal_length(x, y, z))              \
    GW_IMPL_DEFINE(T norm4d##f(T x, T y, T z, T w), gw_impl_length(x, y, z, w))                  \
    GW_IMPL_DEFINE(T rnorm4d##f(T x, T y, T z, T w), gw_impl_reciprocal_length(x, y, z, w))      \
    GW_IMPL_DEFINE(T normcdf##f(T x), (T)gw_impl_normal_cdf(x))                                  \
    GW_IMPL_DEFINE(T erfinv##f(T y), (T)gw_impl_inverse_erf(y, 1 - fabs((double)y)))             \
    GW_IMPL_DEFINE(T erfcinv##f(T y), (T)gw_impl_inverse_erf(1.0 - y, fmin((double)y, 2.0 - y))) \
    GW_IMPL_DEFINE(T normcdfinv##f(T p), (T)(-M_SQRT2 * erfcinv(2.0 * p)))                       \
    GW_IMPL_DEFINE(void sincospi##f(T x, T *sine, T *cosine), (void)(*sine = sinpi(x), *cosine = cospi(x)))
GW_IMPL_BOTH_PRECISIONS(double, )
GW_IMPL_BOTH_PRECISIONS(float, f)

/* Templates, so that an integer still picks the double. */
#define GW_IMPL_FLOAT_OVERLOAD(name)                                                           \
    template <class T, class = std::enable_if_t<std::is_same_v<T, float>>> GW_FUNC T name(T x) \
    {                                                                                          \
        return name##f(x);                                                                     \
    }
GW_IMPL_FLOAT_OVERLOAD(exp10)
GW_IMPL_FLOAT_OVERLOAD(rcbrt)
GW_IMPL_FLOAT_OVERLOAD(normcdf)
GW_IMPL_FLOAT_OVERLOAD(normcdfinv)
GW_IMPL_FLOAT_OVERLOAD(erfinv)
GW_IMPL_FLOAT_OVERLOAD(erfcinv)
GW_IMPL_DEFINE(void sincospi(float x, float *sine, float *cosine), sincospif(x, sine, cosine))
#endif

#endif

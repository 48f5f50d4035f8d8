/* A 16-bit real and its pair, which compute in float. Included once for each type, given:
 *     GW_IMPL_ONE, GW_IMPL_TWO     the types' names
 *     GW_IMPL_STORED               gw_half or gw_bfloat16
 *     GW_IMPL_NARROW               the function that makes one of those
 *     GW_IMPL_NAME(before, after)  joins a function's name around "half" or "bfloat16" */
#include <gridwork/port.h>

#define GW_IMPL_RAW(type) GW_IMPL_JOIN(type, _raw)

struct GW_IMPL_RAW(GW_IMPL_ONE) {
    unsigned short x;
};

struct GW_ALIGN(4) GW_IMPL_RAW(GW_IMPL_TWO) {
    unsigned short x, y;
};

struct GW_IMPL_ONE {
    GW_IMPL_STORED gw_impl_stored;

    GW_IMPL_ONE() = default;
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
    GW_IMPL_METHOD GW_IMPL_ONE(T value) : gw_impl_stored(GW_IMPL_NARROW((float)value))
    {
    }
    template <class T, class = decltype(T::gw_impl_stored)>
    GW_IMPL_METHOD explicit GW_IMPL_ONE(const T &other) : GW_IMPL_ONE((float)other)
    {
    }
    constexpr GW_IMPL_ONE(GW_IMPL_RAW(GW_IMPL_ONE) raw) : gw_impl_stored{raw.x} {}
    GW_IMPL_METHOD operator float() const
    {
        return gw_to_float(gw_impl_stored);
    }
    GW_IMPL_METHOD operator GW_IMPL_RAW(GW_IMPL_ONE)() const
    {
        return {gw_impl_stored.bits};
    }
};

struct GW_ALIGN(4) GW_IMPL_TWO {
    GW_IMPL_ONE x, y;

    GW_IMPL_TWO() = default;
    constexpr GW_IMPL_TWO(GW_IMPL_ONE low, GW_IMPL_ONE high) : x(low), y(high) {}
    constexpr GW_IMPL_TWO(GW_IMPL_RAW(GW_IMPL_TWO) raw)
        : x(GW_IMPL_RAW(GW_IMPL_ONE){raw.x}), y(GW_IMPL_RAW(GW_IMPL_ONE){raw.y})
    {
    }
};

/* ---- Conversions ---- */

GW_IMPL_DEFINE(float GW_IMPL_NAME(__, 2float)(GW_IMPL_ONE a), a)
GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__float2, )(float a), a)
GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__float2, _rn)(float a), a)
GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__double2, )(double a), a)
GW_IMPL_DEFINE(unsigned short GW_IMPL_NAME(__, _as_ushort)(GW_IMPL_ONE a), a.gw_impl_stored.bits)
GW_IMPL_DEFINE(short GW_IMPL_NAME(__, _as_short)(GW_IMPL_ONE a), a.gw_impl_stored.bits)
GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__ushort_as_, )(unsigned short bits), GW_IMPL_RAW(GW_IMPL_ONE){bits})
GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__short_as_, )(short bits), GW_IMPL_NAME(__ushort_as_, )(bits))

/* The nearest value, or its neighbour where that lies past `a` on the side away from `toward`. */
GW_FUNC GW_IMPL_ONE GW_IMPL_NAME(gw_impl_to_, _toward)(float a, float toward)
{
    GW_IMPL_ONE nearest = a;
    if (toward > a ? (float)nearest < a : (float)nearest > a)
        nearest.gw_impl_stored.bits += fabsf(nearest) < fabsf(a) ? 1 : -1;
    return nearest;
}

GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__float2, _rz)(float a), GW_IMPL_NAME(gw_impl_to_, _toward)(a, 0))
GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__float2, _ru)(float a),
               GW_IMPL_NAME(gw_impl_to_, _toward)(a, INFINITY))
GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__float2, _rd)(float a),
               GW_IMPL_NAME(gw_impl_to_, _toward)(a, -INFINITY))

#define GW_IMPL_WITH_INTEGER(name, Integer)                                  \
    GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__##name##2, _rn)(Integer a), a) \
    GW_IMPL_DEFINE(Integer GW_IMPL_NAME(__, 2##name##_rn)(GW_IMPL_ONE a),    \
                   gw_impl_saturate<Integer>(rintf(a)))                      \
    GW_IMPL_DEFINE(Integer GW_IMPL_NAME(__, 2##name##_rz)(GW_IMPL_ONE a),    \
                   gw_impl_saturate<Integer>(truncf(a)))                     \
    GW_IMPL_DEFINE(Integer GW_IMPL_NAME(__, 2##name##_ru)(GW_IMPL_ONE a),    \
                   gw_impl_saturate<Integer>(ceilf(a)))                      \
    GW_IMPL_DEFINE(Integer GW_IMPL_NAME(__, 2##name##_rd)(GW_IMPL_ONE a),    \
                   gw_impl_saturate<Integer>(floorf(a)))
GW_IMPL_WITH_INTEGER(short, short)
GW_IMPL_WITH_INTEGER(ushort, unsigned short)
GW_IMPL_WITH_INTEGER(int, int)
GW_IMPL_WITH_INTEGER(uint, unsigned)
GW_IMPL_WITH_INTEGER(ll, long long)
GW_IMPL_WITH_INTEGER(ull, unsigned long long)

GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_NAME(make_, 2)(GW_IMPL_ONE low, GW_IMPL_ONE high), {low, high})
GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_NAME(__halves2, 2)(GW_IMPL_ONE low, GW_IMPL_ONE high), {low, high})
GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_NAME(__floats2, 2_rn)(float low, float high), {low, high})
GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_NAME(__float2, 2_rn)(float a), {a, a})
GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_NAME(__float22, 2_rn)(float2 a), {a.x, a.y})
GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_JOIN(GW_IMPL_NAME(__, 2), GW_IMPL_NAME(, 2))(GW_IMPL_ONE a), {a, a})
GW_IMPL_DEFINE(float2 GW_IMPL_NAME(__, 22float2)(GW_IMPL_TWO a), {a.x, a.y})
GW_IMPL_DEFINE(float __low2float(GW_IMPL_TWO a), a.x)
GW_IMPL_DEFINE(float __high2float(GW_IMPL_TWO a), a.y)
GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__low2, )(GW_IMPL_TWO a), a.x)
GW_IMPL_DEFINE(GW_IMPL_ONE GW_IMPL_NAME(__high2, )(GW_IMPL_TWO a), a.y)
GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_NAME(__low2, 2)(GW_IMPL_TWO a), {a.x, a.x})
GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_NAME(__high2, 2)(GW_IMPL_TWO a), {a.y, a.y})
GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_NAME(__lows2, 2)(GW_IMPL_TWO a, GW_IMPL_TWO b), {a.x, b.x})
GW_IMPL_DEFINE(GW_IMPL_TWO GW_IMPL_NAME(__highs2, 2)(GW_IMPL_TWO a, GW_IMPL_TWO b), {a.y, b.y})
GW_IMPL_DEFINE(GW_IMPL_TWO __lowhigh2highlow(GW_IMPL_TWO a), {a.y, a.x})

/* ---- Arithmetic. Each `result` is an expression in the floats a and b. ---- */

#define GW_IMPL_UNARY(one, two, result)        \
    GW_FUNC GW_IMPL_ONE one(GW_IMPL_ONE value) \
    {                                          \
        const float a = value;                 \
        return result;                         \
    }                                          \
    GW_IMPL_DEFINE(GW_IMPL_TWO two(GW_IMPL_TWO a), {one(a.x), one(a.y)})
#define GW_IMPL_BINARY(Result, one, two, result)            \
    GW_FUNC Result one(GW_IMPL_ONE left, GW_IMPL_ONE right) \
    {                                                       \
        const float a = left, b = right;                    \
        return result;                                      \
    }                                                       \
    GW_IMPL_DEFINE(GW_IMPL_TWO two(GW_IMPL_TWO a, GW_IMPL_TWO b), {one(a.x, b.x), one(a.y, b.y)})
/* The operator on single values is a template, so that a mix with other numbers computes in float. */
#define GW_IMPL_OPERATOR(op, one, two)                                                                    \
    GW_IMPL_BINARY(GW_IMPL_ONE, one, two, a op b)                                                         \
    template <class T, class = std::enable_if_t<std::is_same_v<T, GW_IMPL_ONE>>, GW_IMPL_ONE * = nullptr> \
    GW_IMPL_DEFINE(T operator op(const T &a, const T &b), one(a, b))                                      \
    GW_IMPL_DEFINE(GW_IMPL_TWO operator op(GW_IMPL_TWO a, GW_IMPL_TWO b), two(a, b))                      \
        GW_IMPL_DEFINE(GW_IMPL_ONE &operator op##=(GW_IMPL_ONE &a, GW_IMPL_ONE b), a = one(a, b))         \
            GW_IMPL_DEFINE(GW_IMPL_TWO &operator op##=(GW_IMPL_TWO &a, GW_IMPL_TWO b), a = two(a, b))
#define GW_IMPL_COMPARISON(op, name)                                 \
    GW_IMPL_BINARY(bool, __h##name, __h##name##2, a op b)            \
    GW_IMPL_DEFINE(bool __hb##name##2(GW_IMPL_TWO a, GW_IMPL_TWO b), \
                   __h##name(a.x, b.x) && __h##name(a.y, b.y))

GW_IMPL_OPERATOR(+, __hadd, __hadd2)
GW_IMPL_OPERATOR(-, __hsub, __hsub2)
GW_IMPL_OPERATOR(*, __hmul, __hmul2)
GW_IMPL_OPERATOR(/, __hdiv, __h2div)
GW_IMPL_BINARY(GW_IMPL_ONE, __hadd_rn, __hadd2_rn, a + b)
GW_IMPL_BINARY(GW_IMPL_ONE, __hsub_rn, __hsub2_rn, a - b)
GW_IMPL_BINARY(GW_IMPL_ONE, __hmul_rn, __hmul2_rn, a *b)
GW_IMPL_BINARY(GW_IMPL_ONE, __hmin, __hmin2, fminf(a, b))
GW_IMPL_BINARY(GW_IMPL_ONE, __hmax, __hmax2, fmaxf(a, b))
GW_IMPL_COMPARISON(==, eq)
GW_IMPL_COMPARISON(<, lt)
GW_IMPL_COMPARISON(<=, le)
GW_IMPL_COMPARISON(>, gt)
GW_IMPL_COMPARISON(>=, ge)
GW_IMPL_BINARY(bool, __hne, __hne2, a<b || a> b)
GW_IMPL_UNARY(__hneg, __hneg2, -a)
GW_IMPL_UNARY(__habs, __habs2, fabsf(a))
GW_IMPL_UNARY(hsqrt, h2sqrt, sqrtf(a))
GW_IMPL_UNARY(hrsqrt, h2rsqrt, rsqrtf(a))
GW_IMPL_UNARY(hrcp, h2rcp, 1 / a)
GW_IMPL_UNARY(hexp, h2exp, expf(a))
GW_IMPL_UNARY(hexp2, h2exp2, exp2f(a))
GW_IMPL_UNARY(hexp10, h2exp10, exp10f(a))
GW_IMPL_UNARY(hlog, h2log, logf(a))
GW_IMPL_UNARY(hlog2, h2log2, log2f(a))
GW_IMPL_UNARY(hlog10, h2log10, log10f(a))
GW_IMPL_UNARY(hsin, h2sin, sinf(a))
GW_IMPL_UNARY(hcos, h2cos, cosf(a))
GW_IMPL_UNARY(htanh, h2tanh, tanhf(a))
GW_IMPL_UNARY(hfloor, h2floor, floorf(a))
GW_IMPL_UNARY(hceil, h2ceil, ceilf(a))
GW_IMPL_UNARY(htrunc, h2trunc, truncf(a))
GW_IMPL_UNARY(hrint, h2rint, rintf(a))

GW_IMPL_DEFINE(GW_IMPL_ONE operator-(GW_IMPL_ONE a), __hneg(a))
GW_IMPL_DEFINE(GW_IMPL_TWO operator-(GW_IMPL_TWO a), __hneg2(a))
GW_IMPL_DEFINE(bool operator==(GW_IMPL_TWO a, GW_IMPL_TWO b), __hbeq2(a, b))
GW_IMPL_DEFINE(bool __hisnan(GW_IMPL_ONE a), isnan((float)a))
GW_IMPL_DEFINE(int __hisinf(GW_IMPL_ONE a), ((float)a == INFINITY) - ((float)a == -INFINITY))
/* The product is exact in float. */
GW_IMPL_DEFINE(GW_IMPL_ONE __hfma(GW_IMPL_ONE a, GW_IMPL_ONE b, GW_IMPL_ONE c), (float)a *(float)b + (float)c)
GW_IMPL_DEFINE(GW_IMPL_TWO __hfma2(GW_IMPL_TWO a, GW_IMPL_TWO b, GW_IMPL_TWO c),
               {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)})

GW_IMPL_DEFINE(GW_IMPL_ONE atomicAdd(GW_IMPL_ONE *p, GW_IMPL_ONE value),
               gw_impl_atomic_update(p, [=](GW_IMPL_ONE old) { return old + value; }))
GW_IMPL_DEFINE(GW_IMPL_TWO atomicAdd(GW_IMPL_TWO *p, GW_IMPL_TWO value),
               gw_impl_atomic_update(p, [=](GW_IMPL_TWO old) { return old + value; }))

#undef GW_IMPL_ONE
#undef GW_IMPL_TWO
#undef GW_IMPL_STORED
#undef GW_IMPL_NARROW
#undef GW_IMPL_NAME

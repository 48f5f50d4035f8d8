/* Kernels whose items work alone: plain C, maths and small types. */
#include <gridwork/kernel.h>

#include "item_cases.h"
#include "kernel_types.h"

#define ITEM_KERNEL(name)                                              \
    GW_KERNEL void name(unsigned n, const uint32_t *in, uint32_t *out) \
    {                                                                  \
        name##_item((unsigned)gw_global_id(0), n, in, out);            \
    }

ITEM_CASES(ITEM_KERNEL)

GW_KERNEL void grid_stride(size_t n, const float *GW_RESTRICT x, float *GW_RESTRICT y)
{
    GW_UNROLL(2)
    for (size_t i = gw_global_id(0); i < n; i += gw_global_size(0)) y[i] += 2 * x[i];
}

/* ---- Maths ---- */

#define MATHS_CASE(name, arguments) \
    case MATHS_##name: *out = name arguments; break;

GW_KERNEL void float_maths(maths_function function, const float *xs, const float *ys, float *out)
{
    const float x = xs[gw_global_id(0)], y = ys[gw_global_id(0)];
    out += gw_global_id(0);
    switch (function) {
        CORRECTLY_ROUNDED_MATHS(MATHS_CASE)
        COMMON_MATHS(MATHS_CASE)
        OTHER_MATHS(MATHS_CASE)
    default: *out = gw_rsqrt(x);
    }
}

GW_KERNEL void double_maths(maths_function function, const double *xs, const double *ys, double *out)
{
    const double x = xs[gw_global_id(0)], y = ys[gw_global_id(0)];
    out += gw_global_id(0);
    switch (function) {
        CORRECTLY_ROUNDED_MATHS(MATHS_CASE)
        COMMON_MATHS(MATHS_CASE)
    default: *out = gw_rsqrt(x);
    }
}

/* NOLINTBEGIN(bugprone-sizeof-expression): the types of the expressions are the point */
GW_KERNEL void promotions(float f, double d, uint32_t *out)
{
    const int I = 2; /* a name that tgmath.h would take */
    const int16_t narrow = -3;
    out[0] = sizeof pow(f, I);
    out[1] = sizeof pow(f, d);
    out[2] = sizeof sqrt(I);
    out[3] = sizeof fma(I, f, narrow);
    out[4] = sizeof gw_min(f, d);
    out[5] = sizeof gw_abs(narrow);
    out[6] = sizeof gw_reduce(gw_this_subgroup(), narrow, GW_ADD);
    out[7] = (uint32_t)gw_max(f, gw_bits_to_float(0x7fc00000));
    out[8] = sizeof remquo(f, I, (int *)out);
    out[9] = sizeof scalbln(f, I);
}
/* NOLINTEND(bugprone-sizeof-expression) */

/* What takes a pointer, or tells classes apart, under a mask. */
GW_KERNEL void split_reals(const float *in, gw_float4 *out)
{
    const float x = in[gw_global_id(0)];
    int exponent = 0;
    gw_float4 parts = {0, 0, 0, 0};
    if (isfinite(x)) {
        parts.x = frexp(x, &exponent);
        parts.y = modf(x, &parts.z);
    }
    parts.w = (float)(8 * exponent + (isnan(x) ? 4 : 0) + (isinf(x) ? 2 : 0) + (signbit(x) ? 1 : 0));
    out[gw_global_id(0)] = parts;
}

GW_KERNEL void compare_reals(const float *restrict in, int *restrict out)
{
    const float x = in[gw_global_id(0)], y = in[gw_global_id(1)];
    out[gw_global_id(1) * gw_global_size(0) + gw_global_id(0)] = REAL_RELATIONS(x, y);
}

GW_KERNEL void integer_functions(const uint64_t *in, uint64_t *out)
{
    const size_t n = gw_global_size(0);
    const uint64_t wide = in[gw_global_id(0)];
    const uint32_t word = (uint32_t)wide;
    out += gw_global_id(0);
    out[0 * n] = gw_popcount(word);
    out[1 * n] = gw_popcount(wide);
    out[2 * n] = gw_leading_zeros(word);
    out[3 * n] = gw_leading_zeros(wide);
    out[4 * n] = gw_trailing_zeros(word);
    out[5 * n] = gw_trailing_zeros(wide);
    out[6 * n] = gw_reverse_bits(word);
    out[7 * n] = gw_reverse_bits(wide);
    out[8 * n] = gw_min(word, 1u << 30);
    out[9 * n] = gw_max(wide, UINT64_C(1) << 62);
    out[10 * n] = (uint64_t)gw_min((int32_t)word, 5);
    out[11 * n] = (uint64_t)gw_max((int64_t)wide, INT64_C(-5));
    const int32_t half_word = (int32_t)word / 2;
    const int64_t half_wide = (int64_t)wide / 2;
    out[12 * n] = (uint64_t)gw_abs(half_word);
    out[13 * n] = (uint64_t)gw_abs(half_wide);
}

/* ---- 16-bit floating point ---- */

GW_KERNEL void widen_16_bits(const gw_half *halves, const gw_bfloat16 *bfloats, float *from_half,
                             float *from_bfloat)
{
    const size_t i = gw_global_id(0);
    from_half[i] = gw_to_float(halves[i]);
    from_bfloat[i] = gw_to_float(bfloats[i]);
}

GW_KERNEL void narrow_to_16_bits(const float *in, gw_half *halves, gw_bfloat16 *bfloats)
{
    const size_t i = gw_global_id(0);
    halves[i] = gw_to_half(in[i]);
    bfloats[i] = gw_to_bfloat16(in[i]);
}

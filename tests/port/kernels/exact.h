/* Expressions whose every bit CUDA's manuals define. Each thread gives f, d and i a zero of its own, which
 * keeps the compilers from working the answers out. */
#ifndef GW_TEST_EXACT_H
#define GW_TEST_EXACT_H

/* clang-format off */
/* Fused, each would keep the product's lowest bit. */
#define UNFUSED_CASES(X) \
    X(__fadd_rn(__fmul_rn(0x1.001p0f + f, 0x1.001p0f), -1), 0x3a000000) \
    X(__fadd_rn((0x1.003p0f + f) * 0x1.001p0f, -1), 0x3a800800) \
    X(__fmul_rn(0x1.001p1f + f, 0x1.001p0f) - 2, 0x3a800000) \
    X(__fsub_rn(4, (0x1.001p2f + f) * 0x1.001p0f), 0xbb000000) \
    X(__fdiv_rn(0x1p-149f + f, 2) + 0x1p-149f, 1) \
    X(__dadd_rn(__dmul_rn(0x1.0000001p0 + d, 0x1.0000001p0), -1), 0x3e40000000000000) \
    X(__dadd_rn((0x1.0000001p1 + d) * 0x1.0000001p0, -2), 0x3e50000000000000) \
    X(__dmul_rn(0x1.0000001p2 + d, 0x1.0000001p0) - 4, 0x3e60000000000000) \
    X(__dsub_rn(8, (0x1.0000001p3 + d) * 0x1.0000001p0), 0xbe70000000000000) \
    X(__hadd_rn(__hmul_rn(H(0x3c01), H(0x3c01)), H(0xbc02)), 0)

#define EXACT_CASES(X) \
    UNFUSED_CASES(X) \
    X(__fsqrt_rn(0x1.fffffep1f + f), 0x3fffffff) \
    X(__frsqrt_rn(0x1.fffffcp1f + f), 0x3f000001) \
    X(__saturatef(NAN + f), 0) \
    X(__saturatef(__int_as_float(0x7f800001 + i)), 0) \
    X(__float2int_rz(NAN + f), 0) \
    X(__float2ll_rn(NAN + f), 0x8000000000000000) \
    X(__float2ull_rz(NAN + f), 0x8000000000000000) \
    X(__double2int_rn(NAN + d), 0x80000000) \
    X(__double2uint_rz(NAN + d), 0x80000000) \
    X(__float2ll_rd(0x1p63f + f), 0x7fffffffffffffff) \
    X(__double2uint_ru(4294967295.5 + d), 0xffffffff) \
    X(__double2int_rd(-2147483648.5 + d), 0x80000000) \
    X(__int2float_rz(0x7fffffff - i), 0x4effffff) \
    X(__ull2float_ru(0x8000000000000001 + i), 0x5f000001) \
    X(__ll2double_rd(-0x4000000000000001 + i), 0xc3d0000000000001) \
    X(__double2float_rz(1e300 + d), 0x7f7fffff) \
    X(__double2float_rd(-1e-300 + d), 0x80000001) \
    X(__dp4a(make_char4(1, 0, 0, 0), make_char4(1 + i, 0, 0, 0), 0x7fffffff), 0x80000000) \
    X(sinpif(-f), 0x80000000) \
    X(__double2half(0x1.0020000001p0 + d), 0x3c01) \
    X(half(0x1.005ffffffffp0 + d), 0x3c01) \
    X(__double2bfloat16(0x1.0100000001p0 + d), 0x3f81) \
    X(__int2bfloat16_rn(0x40400001 + i), 0x4e81) \
    X(__ull2bfloat16_rn(0x8080000000000800 + i), 0x5f01) \
    X(__int2half_rz(100000 + i), 0x7bff) \
    X(__int2half_ru(2049 + i), 0x6801) \
    X(__half2ll_rz(H(0x7e00)), 0x8000000000000000) \
    X((short)H(0x7bff), 0x7fff) \
    X((unsigned)H(0xbc00), 0) \
    X(__hfma(H(0x5e00), H(0x3c01), H(0x8001)), 0x5e01) \
    X(BFLOAT16_FMA(B(0x3fc0), B(0x3f81), B(0xab80)), 0x3fc1) \
    X(__hfma_sat(H(0x3c00), H(0xc000), H(0x3c00)), 0) \
    X(__hadd_sat(H(0x7c00), H(0xfc00)), 0) \
    X(__hmul_sat(H(0x4000), H(0x4000)), 0x3c00) \
    X(__hmax(H(0x8000), H(0)), 0) \
    X(__hmax(H(0), H(0x8000)), 0) \
    X(__hmin(H(0), H(0x8000)), 0x8000) \
    X(__hmin(H(0x7c01), H(0x3c00)), 0x3c00) \
    X(__hmax(H(0xfe00), H(0x7e00)), 0x7fff) \
    X(__hltu(H(0x7e00), H(0)) + 2 * __hne(H(0x7e00), H(0)), 1) \
    X(hexp(H(0x1f79)), 0x3c07)
/* clang-format on */

#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define H(bits) __ushort_as_half((bits) + i)
#define B(bits) __ushort_as_bfloat16((bits) + i)
#if __CUDA_ARCH__ >= 800
#define BFLOAT16_FMA __hfma
#else /* the toolkit has none */
#define BFLOAT16_FMA(a, b, c) __double2bfloat16((double)(float)(a) * (float)(b) + (float)(c))
#endif
#define WRITE_BITS(expression, bits) *out++ = bits_of(expression);
#define COUNT_CASE(expression, bits) +1

/* Each thread writes a row of results. */
#define WRITE_ROW(CASES)                        \
    const int i = zeros[threadIdx.x];           \
    const float f = i;                          \
    const double d = i;                         \
    out += threadIdx.x * (0 CASES(COUNT_CASE)); \
    CASES(WRITE_BITS)

template <class T> __device__ unsigned long long bits_of(T value)
{
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}
#endif

#endif

/* Expressions for rules.cu, each with the value that CUDA's manuals give it. */
#ifndef GW_TEST_RULES_H
#define GW_TEST_RULES_H

#define ROW 12

/* clang-format off */
#define INTEGER_CASES(X) \
    X(__popc(0xf0f0 + zero), 8) \
    X(__popcll(~0ULL + zero), 64) \
    X(__clz(zero), 32) \
    X(__clzll(1 + zero), 63) \
    X(__ffs(zero), 0) \
    X(__ffsll((1LL << 40) + zero), 41) \
    X(__brev(3 + zero), 0xc0000000) \
    X(__byte_perm(0x33221100 + zero, 0x77665544, 0x0572), 0x00557722) \
    X(__funnelshift_l(0x80000000, 1, 33 + zero), 3) \
    X(__funnelshift_rc(1, 7, 40 + zero), 7) \
    X(__mul24(0x01ffffff + zero, 5), -5) \
    X(__mulhi(-2 + zero, 0x40000000), -1) \
    X(__umulhi(0x80000000 + zero, 6), 3) \
    X(__umul64hi(1ULL << 63, 10 + zero), 5) \
    X(__hadd(0x7fffffff + zero, 0x7ffffffd), 0x7ffffffe) \
    X(__sad(-3 + zero, 4, 10), 17) \
    X(__dp4a(0x02ff0301 + zero, 0x05020301, 100), 118) \
    X(__vsubss4(0x807f0005 + zero, 0x01ff0107), 0x807ffffe) \
    X(__vaddus2(0xfff00001 + zero, 0x00200002), 0xffff0003) \
    X(__vcmpgts4(0x01ff0200 + zero, 0x00000100), 0xff00ff00) \
    X(__float_as_int(1.0f + zero), 0x3f800000) \
    X(__double2hiint(1.0 + zero), 0x3ff00000) \
    X(__float2int_rn(2.5f + zero), 2) \
    X(__float2int_rd(-0.5f + zero), -1) \
    X(__float2int_rz(3e9f + zero), 0x7fffffff) \
    X(__float2int_ru(CUDART_NAN_F + zero), 0) \
    X(__float2uint_rn(-7.0f + zero), 0) \
    X(min(-1 + zero, 1U), 1) \
    X(max(5LL + zero, -7LL), 5) \
    X(sizeof(min(1.0f, 2.0)), 8) \
    X(__half_as_ushort(__float2half(65520.0f + zero)), 0x7c00) \
    X(__half_as_ushort(__float2half_rz(65520.0f + zero)), 0x7bff) \
    X(__half_as_ushort(__float2half_ru(1.0001f + zero)), 0x3c01) \
    X(__half_as_ushort(__float2half_rd(-1e-9f + zero)), 0x8001) \
    X(__bfloat16_as_ushort(__float2bfloat16(1.00390625f + zero)), 0x3f80) \
    X(__half2int_rn(__int2half_rn(2049 + zero) + half(1)), 2048) \
    X(__hlt(half(-1), __ushort_as_half(zero)), 1) \
    X(alignof(float3) + alignof(char4) + alignof(double2) + sizeof(dim3), 36)

#define REAL_CASES(X) \
    X(rsqrtf(4 * one), 0.5) \
    X(rcbrt(8.0 * one), 0.5) \
    X(__powf(2 * one, 3), 8) \
    X(__log2f(8 * one) + __exp10f(one), 13) \
    X(__saturatef(3 * one) + __saturatef(-one), 1) \
    X(__fmaf_rn(one, 2, 3) * __frcp_rn(2 * one), 2.5) \
    X(sinpif(one / 6) + sinpi(-5.5 * one), 1.5) \
    X(cospif(7 * one) + cospi(one / 3.0), -0.5) \
    X(normcdff(one), 0.841344746) \
    X(normcdfinvf(0.001f * one), -3.09023231) \
    X(erfinvf(one / 2), 0.476936276) \
    X(erfcinv(1e-20 * one), 6.60158062) \
    X(norm3df(2 * one, 3, 6), 7) \
    X(cuCimagf(cuCdivf(make_cuComplex(1e30f * one, 7e30f), make_cuComplex(3e30f, 1e30f))), 2) \
    X(std::sqrt(9 * one) + pow(one * 2, 2), 7) \
    X(__high2float(__hfma2(make_half2(1, 2), __float2half2_rn(3 * one), make_half2(4, 5))), 11) \
    X(__low2float(__floats2bfloat162_rn(257 * one, 0)), 256) \
    X(__half2float(hexp(__hneg(half(one)))), 0.367919922)
/* clang-format on */

#endif

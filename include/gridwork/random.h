/* Random numbers that are a function of where they are used, so there is no state to keep or to share out.
 * kernel.h includes this header, and plain C and C++ may too.
 *
 *     const gw_float4 kick = gw_normal_float4(gw_random_bits(seed, particle, step));
 *
 * Each function gives the same bits on every device and on the host, unless it is built with fast maths. */
#ifndef GRIDWORK_RANDOM_H
#define GRIDWORK_RANDOM_H

#include <gridwork/types.h>
#include <math.h>

/* 128 bits of Philox4x32-10. With the low word of each first, the key is `seed`, and the generator's counter
 * is `counter` and then `stream`. cuRAND's Philox has that layout, with a subsequence for `stream` and an
 * offset of 4 * counter. Not for cryptography. */
GW_IMPL_ANYWHERE gw_uint4 gw_random_bits(uint64_t seed, uint64_t stream, uint64_t counter)
{
    uint32_t key_low = (uint32_t)seed, key_high = (uint32_t)(seed >> 32);
    gw_uint4 bits = {(uint32_t)counter, (uint32_t)(counter >> 32), (uint32_t)stream,
                     (uint32_t)(stream >> 32)};
    for (int rounds = 0; rounds < 10; rounds++) {
        const uint64_t of_x = (uint64_t)bits.x * 0xd2511f53U, of_z = (uint64_t)bits.z * 0xcd9e8d57U;
        bits = gw_make_uint4((uint32_t)(of_z >> 32) ^ bits.y ^ key_low, (uint32_t)of_z,
                             (uint32_t)(of_x >> 32) ^ bits.w ^ key_high, (uint32_t)of_x);
        key_low += 0x9e3779b9U;
        key_high += 0xbb67ae85U;
    }
    return bits;
}

/* ---- Uniform values, in [0, 1) ---- */

/* The word's upper 24 bits, as a fraction. */
GW_IMPL_ANYWHERE float gw_uniform_float(uint32_t word)
{
    return (float)(int32_t)(word >> 8) * (1.0f / (1 << 24));
}

/* The upper 53 of the 64 bits, as a fraction. */
GW_IMPL_ANYWHERE double gw_uniform_double(uint32_t low, uint32_t high)
{
    return ((double)high + (double)(int32_t)(low >> 11) * (1.0 / (1 << 21))) * (1.0 / 4294967296.0);
}

GW_IMPL_ANYWHERE gw_float4 gw_uniform_float4(gw_uint4 bits)
{
    return gw_make_float4(gw_uniform_float(bits.x), gw_uniform_float(bits.y), gw_uniform_float(bits.z),
                          gw_uniform_float(bits.w));
}

GW_IMPL_ANYWHERE gw_double2 gw_uniform_double2(gw_uint4 bits)
{
    return gw_make_double2(gw_uniform_double(bits.x, bits.y), gw_uniform_double(bits.z, bits.w));
}

/* ---- Independent normal values, of mean 0 and variance 1 ---- */

/* Box and Muller's transform of `u`, in (0, 1], and of an angle of `turn` + `quarters` quarter turns, where
 * `turn` is within 1/2 of zero. Each maths library rounds in its own way, so this sums its own series. Every
 * product that meets a sum, here or in the caller, is an explicit fma, which leaves a compiler nothing to
 * contract. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define GW_IMPL_BOX_MULLER(real, word, suffix, fraction_bits, terms)                                         \
    GW_IMPL_ANYWHERE gw_##real##2 gw_impl_box_muller_##real(real u, real turn, uint32_t quarters)            \
    {                                                                                                        \
        /* u is 2^exponent m, with m near 1, and log m is 2 atanh s. */                                      \
        const word one = gw_##real##_to_bits(1), least = gw_##real##_to_bits((real)0.7071067811865476);      \
        const word moved = gw_##real##_to_bits(u) + (one - least);                                           \
        const int32_t exponent = (int32_t)(moved >> fraction_bits) - (int32_t)(one >> fraction_bits);        \
        const real m = gw_bits_to_##real((moved & (((word)1 << fraction_bits) - 1)) + least);                \
        const real s = (m - 1) / (m + 1), angle = turn * (real)1.5707963267948966;                           \
        real atanh_by_s = 0, sine_by_angle = 1, cosine = 1;                                                  \
        for (int n = 2 * terms; n > 0; n -= 2) {                                                             \
            atanh_by_s = (fma##suffix)(atanh_by_s, s * s, 1 / (real)(n - 1));                                \
            sine_by_angle = (fma##suffix)(sine_by_angle, angle * angle * (-1 / (real)(n * (n + 1))), 1);     \
            cosine = (fma##suffix)(cosine, angle * angle * (-1 / (real)(n * (n - 1))), 1);                   \
        }                                                                                                    \
        const real size =                                                                                    \
            (sqrt##suffix)((fma##suffix)((real)exponent, (real) - 1.3862943611198906, -4 * s * atanh_by_s)); \
        const real radius = quarters & 2 ? -size : size, sine = angle * sine_by_angle;                       \
        return gw_make_##real##2((fma##suffix)(radius, quarters & 1 ? -sine : cosine, 0),                    \
                                 (fma##suffix)(radius, quarters & 1 ? cosine : sine, 0));                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

GW_IMPL_BOX_MULLER(float, uint32_t, f, 23, 5)
GW_IMPL_BOX_MULLER(double, uint64_t, , 52, 10)

/* None is beyond 6.67 in size. */
GW_IMPL_ANYWHERE gw_float4 gw_normal_float4(gw_uint4 bits)
{
    const float scale = 1.0f / 4294967296.0f;
    const gw_float2 first =
        gw_impl_box_muller_float((float)(bits.x | 1) * scale, gw_uniform_float(bits.y) - 0.5f, bits.y);
    const gw_float2 second =
        gw_impl_box_muller_float((float)(bits.z | 1) * scale, gw_uniform_float(bits.w) - 0.5f, bits.w);
    return gw_make_float4(first.x, first.y, second.x, second.y);
}

/* None is beyond 8.58 in size. */
GW_IMPL_ANYWHERE gw_double2 gw_normal_double2(gw_uint4 bits)
{
    const gw_double2 uniform = gw_uniform_double2(bits);
    return gw_impl_box_muller_double(1 - uniform.x, uniform.y - 0.5, bits.z);
}

#endif

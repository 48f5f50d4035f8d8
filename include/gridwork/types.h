/* Small types for kernels and their hosts. They have the same layout everywhere, so they can be kernel
 * arguments and can be copied to and from devices. Plain C and C++ may include this header. */
#ifndef GRIDWORK_TYPES_H
#define GRIDWORK_TYPES_H

#include <stdint.h>

#define GW_ALIGN(n) __attribute__((aligned(n)))

#if defined(__CUDACC__) || defined(__CUDA__) || defined(__HIP__)
#define GW_IMPL_ANYWHERE static inline __attribute__((host, device, always_inline))
#else
#define GW_IMPL_ANYWHERE static inline __attribute__((always_inline, unused))
#endif

/* For reductions and scans. Integers wrap. GW_MIN and GW_MAX pass over NaNs, as fmin does. The last three
 * take integers only. */
typedef enum gw_operator { GW_ADD, GW_MUL, GW_MIN, GW_MAX, GW_AND, GW_OR, GW_XOR } gw_operator;

/* ---- The bits of a float or a double ---- */

#define GW_IMPL_BIT_CAST(name, to, from)                  \
    GW_IMPL_ANYWHERE to name(from value)                  \
    {                                                     \
        to result;                                        \
        __builtin_memcpy(&result, &value, sizeof result); \
        return result;                                    \
    }

GW_IMPL_BIT_CAST(gw_float_to_bits, uint32_t, float)
GW_IMPL_BIT_CAST(gw_bits_to_float, float, uint32_t)
GW_IMPL_BIT_CAST(gw_double_to_bits, uint64_t, double)
GW_IMPL_BIT_CAST(gw_bits_to_double, double, uint64_t)

/* ---- 16-bit floating point ----
 *
 * These only store values: convert to float to compute. Narrowing rounds to nearest, ties to even, keeps
 * subnormals and overflows to infinity. A NaN stays a NaN, of any sign and payload. */

/* IEEE 754 binary16. */
typedef struct gw_half {
    uint16_t bits;
} gw_half;

/* The upper half of a float. */
typedef struct gw_bfloat16 {
    uint16_t bits;
} gw_bfloat16;

GW_IMPL_ANYWHERE gw_half gw_to_half(float value)
{
    gw_half result;
#if defined(__CUDA_ARCH__) && !defined(GW_IMPL_TARGET_NEUTRAL)
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
#elif defined(__HIP_DEVICE_COMPILE__) && !defined(GW_IMPL_TARGET_NEUTRAL)
    result.bits = __builtin_bit_cast(uint16_t, (_Float16)value);
#else
    /* Every case is computed and one is picked, which suits SIMD lanes. */
    const uint32_t sign = gw_float_to_bits(value) >> 16 & 0x8000U;
    const uint32_t magnitude = gw_float_to_bits(value) & 0x7fffffffU;
    const uint32_t normal = (magnitude - ((127U - 15U) << 23) + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    /* Floats just above 0.5 are as far apart as subnormal halves, so the addition does the rounding. */
    const uint32_t subnormal = gw_float_to_bits(gw_bits_to_float(magnitude) + 0.5f) - gw_float_to_bits(0.5f);
    const uint32_t in_range = magnitude < (127U - 14U) << 23 ? subnormal : normal;
    const uint32_t beyond = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    result.bits = (uint16_t)(sign | (magnitude < (127U + 16U) << 23 ? in_range : beyond));
#endif
    return result;
}

GW_IMPL_ANYWHERE gw_bfloat16 gw_to_bfloat16(float value)
{
    gw_bfloat16 result;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && !defined(GW_IMPL_TARGET_NEUTRAL)
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
#else
    const uint32_t bits = gw_float_to_bits(value);
    const uint32_t rounded = bits + 0x7fffU + (bits >> 16 & 1U);
    const uint32_t quiet_nan = bits | 0x00400000U;
    result.bits = (uint16_t)(((bits & 0x7fffffffU) > 0x7f800000U ? quiet_nan : rounded) >> 16);
#endif
    return result;
}

GW_IMPL_ANYWHERE float gw_impl_half_to_float(gw_half value)
{
#if defined(__CUDA_ARCH__) && !defined(GW_IMPL_TARGET_NEUTRAL)
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
    return result;
#elif defined(__HIP_DEVICE_COMPILE__) && !defined(GW_IMPL_TARGET_NEUTRAL)
    return (float)__builtin_bit_cast(_Float16, value.bits);
#else
    const uint32_t sign = (value.bits & 0x8000U) << 16;
    const uint32_t magnitude = value.bits & 0x7fffU;
    const uint32_t normal = (magnitude << 13) + ((magnitude >= 0x7c00U ? 255U - 31U : 127U - 15U) << 23);
    const uint32_t subnormal = gw_float_to_bits((float)(int32_t)magnitude * (1.0f / (1 << 24)));
    return gw_bits_to_float(sign | (magnitude < 0x0400U ? subnormal : normal));
#endif
}

GW_IMPL_ANYWHERE float gw_impl_bfloat16_to_float(gw_bfloat16 value)
{
    return gw_bits_to_float((uint32_t)value.bits << 16);
}

/* gw_to_float(value) widens a gw_half or a gw_bfloat16, exactly, and converts any other number as a cast
 * does. */
#ifdef __cplusplus
extern "C++" {
GW_IMPL_ANYWHERE float gw_to_float(gw_half value)
{
    return gw_impl_half_to_float(value);
}

GW_IMPL_ANYWHERE float gw_to_float(gw_bfloat16 value)
{
    return gw_impl_bfloat16_to_float(value);
}

template <class Number> GW_IMPL_ANYWHERE auto gw_to_float(Number value) -> decltype((void)(value * 1), 0.0f)
{
    return static_cast<float>(value);
}
}
#else
/* Every case has to be valid for every type. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one, and `value` comes in parentheses */
#define GW_IMPL_IF_A(type, value) _Generic(value, type: value, default: (type){0})
#define GW_IMPL_TO_FLOAT(value)                                                    \
    ((float)_Generic(value,                                                        \
         gw_half: gw_impl_half_to_float(GW_IMPL_IF_A(gw_half, value)),             \
         gw_bfloat16: gw_impl_bfloat16_to_float(GW_IMPL_IF_A(gw_bfloat16, value)), \
         default: value))
/* NOLINTEND(bugprone-macro-parentheses) */
#define gw_to_float(...) GW_IMPL_TO_FLOAT((__VA_ARGS__))
#endif

/* ---- Vectors ----
 *
 * Structs of x, y, z and w, or the first two or three of those, with no operators. Those of two and four are
 * aligned to their size, up to 16 bytes, so that a GPU moves them in wide accesses. Each gw_NAME has a
 * function gw_make_NAME, such as gw_make_float3(x, y, z). */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define GW_IMPL_DEFINE_VECTOR(name, element, alignment, parameters, ...) \
    typedef struct GW_ALIGN(alignment) gw_##name {                       \
        element __VA_ARGS__;                                             \
    } gw_##name;                                                         \
    GW_IMPL_ANYWHERE gw_##name gw_make_##name parameters                 \
    {                                                                    \
        const gw_##name made = {__VA_ARGS__};                            \
        return made;                                                     \
    }
#define GW_IMPL_VECTORS(stem, element)                                                                     \
    GW_IMPL_DEFINE_VECTOR(stem##2, element, 2 * sizeof(element), (element x, element y), x, y)             \
    GW_IMPL_DEFINE_VECTOR(stem##3, element, __alignof__(element), (element x, element y, element z), x, y, \
                          z)                                                                               \
    GW_IMPL_DEFINE_VECTOR(stem##4, element, sizeof(element) < 4 ? 4 * sizeof(element) : 16,                \
                          (element x, element y, element z, element w), x, y, z, w)
/* NOLINTEND(bugprone-macro-parentheses) */

GW_IMPL_VECTORS(char, int8_t) /* gw_char2, gw_char3 and gw_char4 */
GW_IMPL_VECTORS(uchar, uint8_t)
GW_IMPL_VECTORS(short, int16_t)
GW_IMPL_VECTORS(ushort, uint16_t)
GW_IMPL_VECTORS(int, int32_t)
GW_IMPL_VECTORS(uint, uint32_t)
GW_IMPL_VECTORS(long, int64_t)
GW_IMPL_VECTORS(ulong, uint64_t)
GW_IMPL_VECTORS(half, gw_half)
GW_IMPL_VECTORS(bfloat16x, gw_bfloat16)
GW_IMPL_VECTORS(float, float)
GW_IMPL_VECTORS(double, double)

#endif

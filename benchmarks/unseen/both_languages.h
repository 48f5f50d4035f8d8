/* Lets one file be both a Gridwork kernel and OpenCL C, so that Gridwork and its peers run the same
 * statements. Such a file marks its pointers GLOBAL or LOCAL, and uses only the names that are mapped here.
 */
#ifndef BENCH_BOTH_LANGUAGES_H
#define BENCH_BOTH_LANGUAGES_H

#ifndef __OPENCL_VERSION__
#include <gridwork/kernel.h>

#define GLOBAL
#define LOCAL
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define GLOBAL global
#define LOCAL local
#define GW_KERNEL kernel
#define GW_FUNC static inline
#define GW_SHARED local
#define GW_CONSTANT constant
#define GW_RESTRICT restrict
#define GW_GROUP_SIZE(...) SIZES(__VA_ARGS__, 1, 1, 1)
#define SIZES(x, y, z, ...) __attribute__((reqd_work_group_size(x, y, z)))

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;
typedef float2 gw_float2;
typedef float4 gw_float4;
typedef int2 gw_int2;
typedef int4 gw_int4;
typedef uint4 gw_uint4;
typedef uchar4 gw_uchar4;
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX

#define gw_global_id get_global_id
#define gw_global_size get_global_size
#define gw_local_id get_local_id
#define gw_group_id get_group_id
#define gw_group_size get_local_size
#define gw_full_group_size get_local_size
#define gw_num_groups get_num_groups
#define gw_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define AS_SUM(a, b) ((__typeof__((a) + (b)))(a))
#define gw_min(a, b) min(AS_SUM(a, b), AS_SUM(b, a))
#define gw_max(a, b) max(AS_SUM(a, b), AS_SUM(b, a))
#define gw_abs(x) \
    _Generic((x) + 0, float: fabs((float)(x)), double: fabs((double)(x)), default: (x) < 0 ? -(x) : (x))
#define gw_rsqrt rsqrt
#define gw_popcount(x) ((uint)popcount((x) + 0))
#define gw_leading_zeros(x) ((uint)clz((x) + 0))
#define gw_float_to_bits as_uint
#define gw_bits_to_float as_float

#define gw_atomic_min atomic_min
#define gw_atomic_max atomic_max
#define gw_atomic_or atomic_or
#define gw_atomic_and atomic_and
#define gw_atomic_cas atomic_cmpxchg
#define ATOMIC_ADDS(space)                                                               \
    __attribute__((overloadable)) static int gw_atomic_add(space int *p, int v)          \
    {                                                                                    \
        return atomic_add(p, v);                                                         \
    }                                                                                    \
    __attribute__((overloadable)) static uint gw_atomic_add(space uint *p, uint v)       \
    {                                                                                    \
        return atomic_add(p, v);                                                         \
    }                                                                                    \
    __attribute__((overloadable)) static float gw_atomic_add(space float *p, float v)    \
    {                                                                                    \
        uint seen = as_uint(*p), guess;                                                  \
        do {                                                                             \
            guess = seen;                                                                \
            seen = atomic_cmpxchg((space uint *)p, guess, as_uint(as_float(guess) + v)); \
        } while (seen != guess);                                                         \
        return as_float(seen);                                                           \
    }
ATOMIC_ADDS(global)
ATOMIC_ADDS(local)

#define acosf(x) acos((float)(x))
#define asinf(x) asin((float)(x))
#define atanf(x) atan((float)(x))
#define cbrtf(x) cbrt((float)(x))
#define ceilf(x) ceil((float)(x))
#define cosf(x) cos((float)(x))
#define coshf(x) cosh((float)(x))
#define erff(x) erf((float)(x))
#define erfcf(x) erfc((float)(x))
#define expf(x) exp((float)(x))
#define exp2f(x) exp2((float)(x))
#define fabsf(x) fabs((float)(x))
#define floorf(x) floor((float)(x))
#define logf(x) log((float)(x))
#define log1pf(x) log1p((float)(x))
#define log2f(x) log2((float)(x))
#define log10f(x) log10((float)(x))
#define rintf(x) rint((float)(x))
#define roundf(x) round((float)(x))
#define sinf(x) sin((float)(x))
#define sinhf(x) sinh((float)(x))
#define sqrtf(x) sqrt((float)(x))
#define tanf(x) tan((float)(x))
#define tanhf(x) tanh((float)(x))
#define truncf(x) trunc((float)(x))
#define atan2f(x, y) atan2((float)(x), (float)(y))
#define copysignf(x, y) copysign((float)(x), (float)(y))
#define fmaxf(x, y) fmax((float)(x), (float)(y))
#define fminf(x, y) fmin((float)(x), (float)(y))
#define fmodf(x, y) fmod((float)(x), (float)(y))
#define hypotf(x, y) hypot((float)(x), (float)(y))
#define powf(x, y) pow((float)(x), (float)(y))
#define fmaf fma
#endif

#endif

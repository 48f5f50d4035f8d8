/* What both CPU engines share; see target.h. gwcc's scan and editors also get this target. */
#ifndef GRIDWORK_KERNEL_CPU_H
#define GRIDWORK_KERNEL_CPU_H

#include <gridwork/descriptor.h>
#include <math.h>
#include <stdbool.h>

#if defined(GW_IMPL_TARGET_CPU_CHECK)
#define GW_IMPL_THREAD_LOCAL
#elif defined(__cplusplus)
#define GW_IMPL_THREAD_LOCAL thread_local
#else
#define GW_IMPL_THREAD_LOCAL _Thread_local
#endif

#ifdef __cplusplus
#define GW_IMPL_EXTERN_C extern "C"
#else
#define GW_IMPL_EXTERN_C extern
#endif

/* A thread runs one group at a time, and all of it. */
#define GW_SHARED static GW_IMPL_THREAD_LOCAL

#ifdef GW_IMPL_TARGET_SCAN
#define GW_FUNC gw_impl_function_marker
#define GW_CONSTANT gw_impl_constant_marker
#else
#define GW_FUNC static inline __attribute__((always_inline, unused))
#define GW_CONSTANT static const
#endif

#if defined(GW_IMPL_TARGET_CPU_VECTOR)
#define GW_IMPL_PRAGMA(text) _Pragma(#text)
#define GW_KERNEL GW_FUNC
#define GW_RESTRICT __restrict__
#define GW_UNROLL(n) GW_IMPL_PRAGMA(clang loop unroll_count(n))
#elif defined(GW_IMPL_TARGET_SCAN)
#define GW_KERNEL gw_impl_kernel_marker
#define GW_RESTRICT __restrict__
#define GW_UNROLL(n)
#else
#define GW_KERNEL static __attribute__((unused))
/* The compiler would keep a restrict pointer's data in registers while other items run. */
#define GW_RESTRICT
#define GW_UNROLL(n)
#endif

#ifdef __cplusplus
extern "C" {
#endif
#ifdef GW_IMPL_TARGET_CPU_CHECK
#include <gridwork/kernel/cpu_check.h>
#else
#define GW_IMPL_ANNOUNCE(p, kind, expected) ((void)0)
#define GW_IMPL_ANNOUNCE_FENCE(is_device_wide) ((void)0)
#endif
#ifdef GW_IMPL_TARGET_CPU_VECTOR
#include <gridwork/kernel/cpu_vector.h>
#else
#include <gridwork/kernel/cpu_scalar.h>
#endif
#ifdef __cplusplus
}
#endif

#define gw_impl_grid_words() (((const gw_cpu_grid *)gw_impl_fault())->words)

/* ---- Atomics ---- */

#define GW_IMPL_ATOMIC(kind, builtin, p, ...) (GW_IMPL_ANNOUNCE(p, kind, 0), builtin(p, __VA_ARGS__))

/* Stores `update`, an expression in gw_impl_old, and gives the old value. */
#define GW_IMPL_ATOMIC_UPDATE(p, update)                                                         \
    __extension__({                                                                              \
        __typeof__(*(p)) gw_impl_old, gw_impl_new;                                               \
        GW_IMPL_ATOMIC(UPDATE, __atomic_load, p, &gw_impl_old, __ATOMIC_RELAXED);                \
        do gw_impl_new = (update);                                                               \
        while (!__atomic_compare_exchange(p, &gw_impl_old, &gw_impl_new, true, __ATOMIC_RELAXED, \
                                          __ATOMIC_RELAXED));                                    \
        gw_impl_old;                                                                             \
    })

#if defined(__clang__) && __clang_major__ >= 18
/* One instruction each, which the vectorizer can combine across lanes. */
#define gw_impl_atomic_min(p, v) GW_IMPL_ATOMIC(UPDATE, __atomic_fetch_min, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_max(p, v) GW_IMPL_ATOMIC(UPDATE, __atomic_fetch_max, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_add_real gw_impl_atomic_add
#define gw_impl_atomic_min_real gw_impl_atomic_min
#define gw_impl_atomic_max_real gw_impl_atomic_max
#else
#define gw_impl_atomic_min(p, v) GW_IMPL_ATOMIC_UPDATE(p, (v) < gw_impl_old ? (v) : gw_impl_old)
#define gw_impl_atomic_max(p, v) GW_IMPL_ATOMIC_UPDATE(p, (v) > gw_impl_old ? (v) : gw_impl_old)
#define gw_impl_atomic_add_real(p, v) GW_IMPL_ATOMIC_UPDATE(p, gw_impl_old + (v))
#define gw_impl_atomic_min_real(p, v) \
    GW_IMPL_ATOMIC_UPDATE(p, (v) < gw_impl_old || __builtin_isnan(gw_impl_old) ? (v) : gw_impl_old)
#define gw_impl_atomic_max_real(p, v) \
    GW_IMPL_ATOMIC_UPDATE(p, (v) > gw_impl_old || __builtin_isnan(gw_impl_old) ? (v) : gw_impl_old)
#endif

#define gw_impl_atomic_add(p, v) GW_IMPL_ATOMIC(UPDATE, __atomic_fetch_add, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_and(p, v) GW_IMPL_ATOMIC(UPDATE, __atomic_fetch_and, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_or(p, v) GW_IMPL_ATOMIC(UPDATE, __atomic_fetch_or, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_xor(p, v) GW_IMPL_ATOMIC(UPDATE, __atomic_fetch_xor, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_exchange(p, v) GW_IMPL_ATOMIC(EXCHANGE, __atomic_exchange_n, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_cas(p, expected, desired)                                                          \
    __extension__({                                                                                       \
        __typeof__(*(p)) gw_impl_old = (expected);                                                        \
        GW_IMPL_ANNOUNCE(p, CAS, gw_impl_old);                                                            \
        __atomic_compare_exchange_n(p, &gw_impl_old, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
        gw_impl_old;                                                                                      \
    })
#define gw_impl_atomic_load(p) GW_IMPL_ATOMIC(LOAD, __atomic_load_n, p, __ATOMIC_RELAXED)
#define gw_impl_atomic_load_acquire(p) GW_IMPL_ATOMIC(LOAD_ACQUIRE, __atomic_load_n, p, __ATOMIC_ACQUIRE)
#define gw_impl_atomic_store(p, v) GW_IMPL_ATOMIC(STORE, __atomic_store_n, p, v, __ATOMIC_RELAXED)
#define gw_impl_atomic_store_release(p, v) \
    GW_IMPL_ATOMIC(STORE_RELEASE, __atomic_store_n, p, v, __ATOMIC_RELEASE)

#define gw_impl_fence_group() (GW_IMPL_ANNOUNCE_FENCE(false), __atomic_signal_fence(__ATOMIC_SEQ_CST))
#define gw_impl_fence_device() (GW_IMPL_ANNOUNCE_FENCE(true), __atomic_thread_fence(__ATOMIC_SEQ_CST))
#define gw_impl_fence_system() gw_impl_fence_device()

/* ---- Bits and maths ---- */

#define gw_impl_popcount32(x) __builtin_popcount(x)
#define gw_impl_popcount64(x) __builtin_popcountll(x)
#define gw_impl_clz32(x) ((x) ? __builtin_clz(x) : 32)
#define gw_impl_clz64(x) ((x) ? __builtin_clzll(x) : 64)
#define gw_impl_rsqrt(x) (1.0 / sqrt(x))

GW_FUNC float gw_impl_rsqrtf(float x)
{
#ifdef GW_IMPL_TARGET_CPU_VECTOR
    /* The mark by which the vectorizer tells this from a user's own division, which stays exact. */
#pragma clang fp reciprocal(on)
#endif
    return 1.0f / sqrtf(x);
}

GW_FUNC uint32_t gw_impl_reverse32(uint32_t x)
{
    x = (x & 0x55555555U) << 1 | (x >> 1 & 0x55555555U);
    x = (x & 0x33333333U) << 2 | (x >> 2 & 0x33333333U);
    return __builtin_bswap32((x & 0x0f0f0f0fU) << 4 | (x >> 4 & 0x0f0f0f0fU));
}

GW_FUNC uint64_t gw_impl_reverse64(uint64_t x)
{
    return (uint64_t)gw_impl_reverse32((uint32_t)x) << 32 | gw_impl_reverse32((uint32_t)(x >> 32));
}

/* ---- Asserts ---- */

GW_FUNC __attribute__((noreturn)) void gw_impl_assert_failed(const char *expression, const char *file,
                                                             unsigned line)
{
    gw_cpu_fault *const fault = gw_impl_fault();
    if (__atomic_exchange_n(&fault->failed, 1U, __ATOMIC_RELAXED) == 0) {
        fault->expression = expression;
        fault->file = file;
        fault->line = line;
        fault->group_id[0] = gw_impl_group_id(0);
        fault->group_id[1] = gw_impl_group_id(1);
        fault->group_id[2] = gw_impl_group_id(2);
        fault->local_id[0] = gw_impl_local_id(0);
        fault->local_id[1] = gw_impl_local_id(1);
        fault->local_id[2] = gw_impl_local_id(2);
    }
    gw_impl_exit_item();
}

#endif

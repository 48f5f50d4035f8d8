/* The target of a whole program's device code, which is compiled once for all engines and GPUs; see target.h.
 * Its primitives are calls, which bridge.h defines for each real target. */
#ifndef GRIDWORK_KERNEL_NEUTRAL_H
#define GRIDWORK_KERNEL_NEUTRAL_H

/* X(result, name, parameters, what a real target does) */
#define GW_IMPL_EACH_QUERY(X)                                          \
    X(unsigned, local_id, (int axis), gw_local_id(axis))               \
    X(unsigned, group_id, (int axis), gw_group_id(axis))               \
    X(unsigned, num_groups, (int axis), gw_num_groups(axis))           \
    X(unsigned, group_size, (int axis), gw_group_size(axis))           \
    X(unsigned, full_group_size, (int axis), gw_full_group_size(axis)) \
    X(size_t, global_id, (int axis), gw_global_id(axis))               \
    X(size_t, global_size, (int axis), gw_global_size(axis))           \
    X(void *, dynamic_shared, (void), gw_dynamic_shared())             \
    X(uint64_t *, grid_words, (void), gw_impl_grid_words())            \
    X(unsigned, subgroup_size, (void), gw_impl_subgroup_size())        \
    X(unsigned, subgroup_id, (void), gw_impl_subgroup_id())            \
    X(unsigned, lane, (void), gw_impl_lane())                          \
    X(unsigned, is_checked, (void), GW_IMPL_IS_CHECKED)

#define GW_IMPL_EACH_COMMAND(X)                                                                  \
    X(void, barrier, (void), gw_impl_barrier())                                                  \
    X(void, grid_barrier, (void), gw_impl_grid_barrier())                                        \
    X(void, use_grid, (void), (void)0) /* gwcc makes a kernel that can reach it cooperative */   \
    X(void, full_barrier, (void), gw_impl_full_barrier())                                        \
    X(void, sync_lanes, (uint64_t members), gw_impl_sync_lanes(GW_IMPL_MEETING(members)))        \
    X(void, fence_group, (void), gw_impl_fence_group())                                          \
    X(void, fence_device, (void), gw_impl_fence_device())                                        \
    X(void, fence_system, (void), gw_impl_fence_system())                                        \
    X(void, mask_omits_caller, (uint64_t mask), ((void)mask, gw_impl_mask_omits_caller(mask)))   \
    X(void, bad_width, (int width), ((void)width, gw_impl_bad_width(width)))                     \
    X(void, store_32, (unsigned *p, unsigned v), gw_impl_atomic_store(p, v))                     \
    X(void, store_64, (unsigned long long *p, unsigned long long v), gw_impl_atomic_store(p, v)) \
    X(void, store_release_32, (unsigned *p, unsigned v), gw_impl_atomic_store_release(p, v))     \
    X(void, store_release_64, (unsigned long long *p, unsigned long long v),                     \
      gw_impl_atomic_store_release(p, v))

#define GW_IMPL_ATOMIC_FUNCTION(X, name, suffix, T) \
    X(T, name##_##suffix, (T * p, T v), gw_impl_atomic_##name(p, v))
#define GW_IMPL_ATOMICS_OF_SIZE(X, bits, Word, Signed, Real)                                               \
    GW_IMPL_ATOMIC_FUNCTION(X, add, bits, Word)                                                            \
    GW_IMPL_ATOMIC_FUNCTION(X, and, bits, Word)                                                            \
    GW_IMPL_ATOMIC_FUNCTION(X, or, bits, Word)                                                             \
    GW_IMPL_ATOMIC_FUNCTION(X, xor, bits, Word)                                                            \
    GW_IMPL_ATOMIC_FUNCTION(X, exchange, bits, Word)                                                       \
    GW_IMPL_ATOMIC_FUNCTION(X, min, bits, Word)                                                            \
    GW_IMPL_ATOMIC_FUNCTION(X, max, bits, Word)                                                            \
    GW_IMPL_ATOMIC_FUNCTION(X, min, signed_##bits, Signed)                                                 \
    GW_IMPL_ATOMIC_FUNCTION(X, max, signed_##bits, Signed)                                                 \
    GW_IMPL_ATOMIC_FUNCTION(X, add_real, bits, Real)                                                       \
    GW_IMPL_ATOMIC_FUNCTION(X, min_real, bits, Real)                                                       \
    GW_IMPL_ATOMIC_FUNCTION(X, max_real, bits, Real)                                                       \
    X(Word, cas_##bits, (Word * p, Word expected, Word desired), gw_impl_atomic_cas(p, expected, desired)) \
    X(Word, load_##bits, (const Word *p), gw_impl_atomic_load(p))                                          \
    X(Word, load_acquire_##bits, (const Word *p), gw_impl_atomic_load_acquire(p))

#define GW_IMPL_EACH_FUNCTION(X)                                                                     \
    X(uint64_t, ballot, (uint64_t members, bool predicate),                                          \
      gw_impl_ballot(GW_IMPL_MEETING(members), predicate))                                           \
    X(uint32_t, shuffle, (uint64_t members, uint32_t value, unsigned lane),                          \
      gw_impl_shuffle(GW_IMPL_MEETING(members), value, lane))                                        \
    X(uint32_t, shuffle_xor, (uint64_t members, uint32_t value, unsigned mask),                      \
      gw_impl_shuffle_xor(GW_IMPL_MEETING(members), value, mask))                                    \
    X(uint32_t, shuffle_up, (uint64_t members, uint32_t value, unsigned distance, unsigned width),   \
      gw_impl_shuffle_up(GW_IMPL_MEETING(members), value, distance, width))                          \
    X(uint32_t, shuffle_down, (uint64_t members, uint32_t value, unsigned distance, unsigned width), \
      gw_impl_shuffle_down(GW_IMPL_MEETING(members), value, distance, width))                        \
    X(uint32_t, absent_source, (uint32_t word, unsigned mask),                                       \
      ((void)mask, gw_impl_absent_source(word, mask)))                                               \
    X(uint64_t, active_lanes, (void), gw_impl_active_lanes())                                        \
    X(uint64_t, clock, (void), gw_impl_clock())                                                      \
    X(float, rsqrtf, (float x), gw_impl_rsqrtf(x))                                                   \
    X(double, rsqrt, (double x), gw_impl_rsqrt(x))                                                   \
    X(uint16_t, cas_16, (uint16_t *p, uint16_t expected, uint16_t desired),                          \
      gw_impl_atomic_cas(p, expected, desired))                                                      \
    X(uint16_t, load_16, (const uint16_t *p), gw_impl_atomic_load(p))                                \
    GW_IMPL_ATOMICS_OF_SIZE(X, 32, unsigned, int, float)                                             \
    GW_IMPL_ATOMICS_OF_SIZE(X, 64, unsigned long long, long long, double)

#ifdef GW_IMPL_TARGET_NEUTRAL
#include <gridwork/descriptor.h>

/* The host may call these too, as it does min, rsqrtf and the conversions of halves. */
#define GW_FUNC static inline __attribute__((host, device, always_inline, unused))
#define GW_KERNEL __global__
#define GW_SHARED __shared__
#define GW_CONSTANT static __device__ const
#define GW_RESTRICT __restrict__
#define GW_IMPL_PRAGMA(text) _Pragma(#text)
#define GW_UNROLL(n) GW_IMPL_PRAGMA(unroll n)

#define GW_IMPL_NEUTRAL extern "C" __attribute__((host, device, nothrow))
#define GW_IMPL_DECLARE(result, name, parameters, ...) \
    GW_IMPL_NEUTRAL result gw_impl_neutral_##name parameters;
#define GW_IMPL_DECLARE_QUERY(result, name, parameters, ...) \
    GW_IMPL_NEUTRAL __attribute__((const)) result gw_impl_neutral_##name parameters;
GW_IMPL_EACH_QUERY(GW_IMPL_DECLARE_QUERY)
GW_IMPL_EACH_COMMAND(GW_IMPL_DECLARE)
GW_IMPL_EACH_FUNCTION(GW_IMPL_DECLARE)
GW_IMPL_NEUTRAL __attribute__((noreturn)) void gw_impl_neutral_assert_failed(const char *expression,
                                                                             const char *file, unsigned line);

#define GW_IMPL_HAS_FULL_BARRIER
#define GW_IMPL_HAS_ABSENT_SOURCE
#define GW_IMPL_HAS_MISUSES
#define GW_IMPL_HAS_RELATIVE_SHUFFLES
#define gw_impl_local_id gw_impl_neutral_local_id
#define gw_impl_group_id gw_impl_neutral_group_id
#define gw_impl_num_groups gw_impl_neutral_num_groups
#define gw_impl_group_size gw_impl_neutral_group_size
#define gw_impl_full_group_size gw_impl_neutral_full_group_size
#define gw_impl_global_id gw_impl_neutral_global_id
#define gw_impl_global_size gw_impl_neutral_global_size
#define gw_impl_dynamic_shared gw_impl_neutral_dynamic_shared
#define gw_impl_subgroup_size gw_impl_neutral_subgroup_size
#define gw_impl_subgroup_id gw_impl_neutral_subgroup_id
#define gw_impl_lane gw_impl_neutral_lane
#define gw_impl_barrier gw_impl_neutral_barrier
#define gw_impl_grid_barrier gw_impl_neutral_grid_barrier
#define gw_impl_grid_words gw_impl_neutral_grid_words
#define gw_impl_full_barrier gw_impl_neutral_full_barrier
#define gw_impl_sync_lanes gw_impl_neutral_sync_lanes
#define gw_impl_ballot gw_impl_neutral_ballot
#define gw_impl_shuffle gw_impl_neutral_shuffle
#define gw_impl_shuffle_xor gw_impl_neutral_shuffle_xor
#define gw_impl_shuffle_up gw_impl_neutral_shuffle_up
#define gw_impl_shuffle_down gw_impl_neutral_shuffle_down
#define gw_impl_fence_group gw_impl_neutral_fence_group
#define gw_impl_fence_device gw_impl_neutral_fence_device
#define gw_impl_fence_system gw_impl_neutral_fence_system
#define gw_impl_absent_source gw_impl_neutral_absent_source
#define gw_impl_mask_omits_caller gw_impl_neutral_mask_omits_caller
#define gw_impl_bad_width gw_impl_neutral_bad_width
#define gw_impl_assert_failed gw_impl_neutral_assert_failed

/* Only the branch that suits the type is compiled. */
#define GW_IMPL_BY_SIZE(name, ...)                                                                \
    template <class T, class... Rest> GW_FUNC auto gw_impl_atomic_##name(T *p, Rest... rest)      \
    {                                                                                             \
        __VA_ARGS__ if constexpr (sizeof(T) == 4) return gw_impl_neutral_##name##_32(p, rest...); \
        else return gw_impl_neutral_##name##_64(p, rest...);                                      \
    }
#define GW_IMPL_ALSO_SHORT(name)                        \
    if constexpr (sizeof(T) == 2)                       \
        return gw_impl_neutral_##name##_16(p, rest...); \
    else
#define GW_IMPL_ALSO_SIGNED(name)                              \
    if constexpr (__is_same(T, int))                           \
        return gw_impl_neutral_##name##_signed_32(p, rest...); \
    else if constexpr (__is_same(T, long long))                \
        return gw_impl_neutral_##name##_signed_64(p, rest...); \
    else
GW_IMPL_BY_SIZE(add)
GW_IMPL_BY_SIZE(and)
GW_IMPL_BY_SIZE(or)
GW_IMPL_BY_SIZE(xor)
GW_IMPL_BY_SIZE(exchange)
GW_IMPL_BY_SIZE(min, GW_IMPL_ALSO_SIGNED(min))
GW_IMPL_BY_SIZE(max, GW_IMPL_ALSO_SIGNED(max))
GW_IMPL_BY_SIZE(add_real)
GW_IMPL_BY_SIZE(min_real)
GW_IMPL_BY_SIZE(max_real)
GW_IMPL_BY_SIZE(cas, GW_IMPL_ALSO_SHORT(cas))
GW_IMPL_BY_SIZE(load, GW_IMPL_ALSO_SHORT(load))
GW_IMPL_BY_SIZE(load_acquire)
GW_IMPL_BY_SIZE(store)
GW_IMPL_BY_SIZE(store_release)

#define gw_impl_popcount32 __builtin_popcount
#define gw_impl_popcount64 __builtin_popcountll
#define gw_impl_clz32(x) ((x) ? __builtin_clz(x) : 32)
#define gw_impl_clz64(x) ((x) ? __builtin_clzll(x) : 64)
#define gw_impl_reverse32 __builtin_bitreverse32
#define gw_impl_reverse64 __builtin_bitreverse64
#ifdef GW_IMPL_DEVICE_PASS
#define gw_impl_rsqrtf gw_impl_neutral_rsqrtf
#define gw_impl_rsqrt gw_impl_neutral_rsqrt
#else
#define gw_impl_rsqrtf(x) (1 / sqrtf(x))
#define gw_impl_rsqrt(x) (1 / sqrt(x))
#endif
#endif

#endif

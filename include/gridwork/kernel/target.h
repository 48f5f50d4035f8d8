/* Picks the target's header. The language is written once, over what that header supplies.
 *
 * Qualifiers: GW_KERNEL, GW_FUNC, GW_SHARED, GW_CONSTANT, GW_RESTRICT and GW_UNROLL(n).
 * printf, and the functions of math.h in both precisions (in C++, also overloaded for float).
 *
 * Primitives, as functions or macros. cpu_vector.h gives the types and the contract of this first batch:
 *     gw_impl_local_id, _group_id, _num_groups, _group_size, _full_group_size, _global_id, _global_size
 *     gw_impl_dynamic_shared, _subgroup_size, _subgroup_id, _lane
 *     gw_impl_barrier, _grid_barrier, _sync_lanes, _ballot, _shuffle
 * Disjoint sets of one sub-group may call together, each with its own `members`.
 * gw_impl_grid_words() gives GW_GRID_WORDS of global memory, or NULL where the launch is not cooperative.
 *
 * Atomics are relaxed, at device scope, on a plain pointer to shared or global memory, and return the old
 * value. A word is an unsigned or an unsigned long long; a real is a float or a double.
 *     gw_impl_atomic_add, _and, _or, _xor, _exchange (word *, word)
 *     gw_impl_atomic_min, _max                       (word *, word), and on int and long long
 *     gw_impl_atomic_add_real, _min_real, _max_real  (real *, real); min and max as fmin and fmax
 *     gw_impl_atomic_cas                             (word *, word expected, word desired)
 *     gw_impl_atomic_load, _load_acquire             (const word *)
 *     gw_impl_atomic_store, _store_release           (word *, word)
 *     gw_impl_fence_group, _fence_device, _fence_system (void)
 *
 * Bits and maths:
 *     gw_impl_popcount32, _popcount64, _clz32, _clz64 (word), giving any integer type; clz takes zero
 *     gw_impl_reverse32, _reverse64                   (word)
 *     gw_impl_rsqrtf (float), gw_impl_rsqrt (double)
 *
 * gw_impl_assert_failed(expression, file, line) is a void expression that takes two string literals, records
 * the launch's first failure and ends the item.
 *
 * A target may also replace each default below, and says so by defining the macro that guards it. */
#ifndef GRIDWORK_KERNEL_TARGET_H
#define GRIDWORK_KERNEL_TARGET_H

#include <assert.h>
#include <float.h>
#include <gridwork/types.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(GW_IMPL_TARGET_CUDA)
#include <gridwork/kernel/cuda.h>
#elif defined(GW_IMPL_TARGET_HIP)
#include <gridwork/kernel/hip.h>
#elif defined(GW_IMPL_TARGET_NEUTRAL)
#include <gridwork/kernel/neutral.h>
#else
#include <gridwork/kernel/cpu.h>
#endif

/* Qualifies the long parts of collectives, which only need inlining where sub-groups are real. */
#ifndef GW_IMPL_LONG_FUNC
#define GW_IMPL_LONG_FUNC GW_FUNC
#endif

/* Ends the item where a kernel misuses a collective. It is dead code in a correct kernel. */
#ifndef GW_IMPL_HAS_RULE_BROKEN
#define gw_impl_rule_broken(rule) gw_impl_assert_failed(rule, "gridwork/kernel.h", 0)
#endif

/* The check device's code replaces the next three. */
#ifndef GW_IMPL_IS_CHECKED
#define GW_IMPL_IS_CHECKED 0
#endif

/* Hears of an xor shuffle whose source is no member of the set, and gives the caller's own word. */
#ifndef GW_IMPL_HAS_ABSENT_SOURCE
#define gw_impl_absent_source(word, mask) (word)
#endif

/* These hear of CUDA's warp functions being given what it forbids. */
#ifndef GW_IMPL_HAS_MISUSES
#define gw_impl_mask_omits_caller(mask) ((void)0)
#define gw_impl_bad_width(width) ((void)0)
#endif

/* The barrier inside group-wide collectives, from which no item may have returned. */
#ifndef GW_IMPL_HAS_FULL_BARRIER
#define gw_impl_full_barrier() gw_impl_barrier()
#endif

/* Shuffles within aligned runs of `width` lanes, a power of two. Up and down give the caller's own value
 * where the source is outside its run. Any result will do for a mask or distance of `width` or more. */
#ifndef GW_IMPL_HAS_RELATIVE_SHUFFLES
GW_FUNC uint32_t gw_impl_shuffle_xor(uint64_t members, uint32_t value, unsigned mask)
{
    return gw_impl_shuffle(members, value, (gw_impl_lane() ^ mask) & (gw_impl_subgroup_size() - 1));
}

GW_FUNC uint32_t gw_impl_shuffle_up(uint64_t members, uint32_t value, unsigned distance, unsigned width)
{
    const unsigned lane = gw_impl_lane();
    const uint32_t moved = gw_impl_shuffle(members, value, (lane - distance) & (gw_impl_subgroup_size() - 1));
    return (lane & (width - 1)) >= distance ? moved : value;
}

GW_FUNC uint32_t gw_impl_shuffle_down(uint64_t members, uint32_t value, unsigned distance, unsigned width)
{
    const unsigned lane = gw_impl_lane();
    const uint32_t moved = gw_impl_shuffle(members, value, (lane + distance) & (gw_impl_subgroup_size() - 1));
    return (lane & (width - 1)) + distance < width ? moved : value;
}
#endif

#endif

/* Gridwork's kernel language: the common subset of C11 and C++17, with no recursion, no function pointers and
 * no strict aliasing. What builds for the CPU builds for a GPU and means the same, FMA contraction and the
 * last bits of maths aside.
 *
 * This header also supplies size_t, bool, the types of stdint.h and gridwork/types.h, the limits of limits.h
 * and float.h, the functions of math.h and gridwork/random.h, printf and assert.
 *
 * An item is one instance of a kernel. A group is the items that share memory and a barrier. A sub-group is
 * 32 or 64 consecutive items of a group, counted x fastest over the group's real extent. No lockstep is
 * promised, and no item may spin on another of its group. Groups start in any order; one that has started
 * keeps making progress. */
#ifndef GRIDWORK_KERNEL_H
#define GRIDWORK_KERNEL_H

#include <gridwork/kernel/target.h>
#include <gridwork/version.h>

/* ---- Functions and data ----
 *
 *     GW_KERNEL void k(...)             a kernel; gwcc generates k_launch()
 *     GW_FUNC float helper(...)         a function that kernels call; static, and always inlined
 *     GW_SHARED float tile[16][17];     in a function: one for each group, uninitialised
 *     GW_CONSTANT float table[] = {..}; at file scope: read-only data
 *     float *GW_RESTRICT p              or restrict: nothing else reaches this memory during the launch
 *     GW_ALIGN(16)                      on a variable or a member
 *     GW_UNROLL(4)                      before a loop: a hint, with a constant count */

/* The launch's dynamic shared memory, one block for each group: 16-byte aligned and uninitialised. */
GW_FUNC void *gw_dynamic_shared(void);

/* ---- Limits and variants, written between GW_KERNEL and void ---- */

#ifndef GW_IMPL_TARGET_SCAN
#define GW_GROUP_SIZE(...)        /* (x[, y[, z]]): the one shape that a group may have */
#define GW_MAX_GROUP_SIZE(...)    /* (x[, y[, z]]): the most on each axis */
#define GW_MAX_GROUP_ITEMS(n)     /* the most for x * y * z */
#define GW_SUBGROUP_SIZE(n)       /* devices of another width refuse the launch */
#define GW_MIN_RESIDENT_GROUPS(n) /* asks a GPU compiler to leave registers for this many groups */
#define GW_COOPERATIVE            /* all groups are resident together, and can meet as gw_this_grid() */
/* (x[, y[, z]]): how many of gw_launch.work_size's elements one item covers, or else one group. */
#define GW_WORK_PER_ITEM(...)
#define GW_WORK_PER_GROUP(...)
/* One variant for each value. `name` is an int constant in this kernel's attributes and body only: helpers
 * get it as an argument, and it may not appear in the signature or in #if. */
#define GW_PARAM(name, ...)
#define GW_REQUIRE(...) /* drops the variants for which the expression is false */
#endif

/* ---- One kernel for several types ----
 *
 * `GW_TYPES(real, float, double);` at file scope compiles the rest of the file once for each type, with
 * `real` as a typedef of it. For a kernel k, gwcc generates k_float_launch() and k_double_launch(), and a
 * k_launch() that picks by its arguments. */

#ifndef GW_IMPL_PORTED
#define GW_TYPES(name, ...) GW_IMPL_TYPES(name, __VA_ARGS__)
/* The vector of 2, 3 or 4 of the type that GW_TYPES calls `name`: gw_float3 or gw_double3, say. */
#define GW_VECTOR(name, count) GW_IMPL_VECTOR_OF(name, count)
/* (name, x, y[, z[, w]]): makes one. */
#define gw_make_vector(name, ...) \
    GW_IMPL_MAKE_VECTOR(name, GW_IMPL_COUNT_PARTS(__VA_ARGS__, 4, 3, 2, 1, ~), __VA_ARGS__)
#include <gridwork/kernel/type_list.h>
#endif

/* ---- Ids, by axis 0 to 2. Any other axis counts as 2 ---- */

GW_FUNC size_t gw_global_id(int axis);
GW_FUNC size_t gw_global_size(int axis);
GW_FUNC unsigned gw_local_id(int axis);
GW_FUNC unsigned gw_group_id(int axis);
GW_FUNC unsigned gw_num_groups(int axis);
/* This group's real extent, which is short where the launch's global_size ends inside it. */
GW_FUNC unsigned gw_group_size(int axis);
GW_FUNC unsigned gw_full_group_size(int axis);

/* For array bounds. */
#define GW_MIN_SUBGROUP_SIZE 32
#define GW_MAX_SUBGROUP_SIZE 64

/* The width, even in a partial sub-group; gw_size(gw_this_subgroup()) counts the items. */
GW_FUNC unsigned gw_subgroup_size(void);
GW_FUNC unsigned gw_subgroup_id(void);
GW_FUNC unsigned gw_num_subgroups(void);

/* ---- Sets of items ----
 *
 * Keep a set in a local variable or pass it to a helper. The last sub-group or fixed-size group of a group
 * may be partial. */

typedef struct gw_impl_set gw_group;

/* All items of a GW_COOPERATIVE kernel's launch, ranked group by group. It has gw_sync, gw_any, gw_all,
 * gw_broadcast and gw_reduce, each of which orders memory across the launch. Groups wait for one another only
 * there, and not by spinning. Each group's first item must come to gw_sync, or else the launch can fail. */
#if defined(__cplusplus) && defined(GW_IMPL_PORTED) && !defined(GW_IMPL_TARGET_NEUTRAL)
gw_group gw_this_grid() = delete; /* it takes a .gw.c file, or a whole program */
#else
GW_FUNC gw_group gw_this_grid(void);
#endif
/* Its parent is the launch. */
GW_FUNC gw_group gw_this_group(void);
/* Its parent is the group. */
GW_FUNC gw_group gw_this_subgroup(void);
/* `n` consecutive items, where n is a constant power of two up to 32. Its parent is the group. */
#define gw_fixed_size_group(n) gw_impl_run_of(GW_IMPL_CHECKED_FIXED_SIZE(n))
/* The items of the sub-group, its parent, whose predicate equals the caller's. The whole sub-group calls. */
GW_FUNC gw_group gw_ballot_group(bool predicate);

/* The caller's place in the set. Ranks follow item order. */
GW_FUNC unsigned gw_rank(gw_group set);
/* Counts launched items, whether or not they have returned. */
GW_FUNC unsigned gw_size(gw_group set);
/* Which of its parent's sets this is, and how many there are. Groups count x fastest. Ballot groups are
 * always two: 0 where the predicate is false and 1 where it is true. */
GW_FUNC size_t gw_index_in_parent(gw_group set);
GW_FUNC size_t gw_count_in_parent(gw_group set);

/* ---- Collectives, on any set ----
 *
 * Every member of the set calls: at the same place in the source, in the same trip of any loop around it, and
 * with the same operator. Values are 32- or 64-bit integers, float or double; narrower ones promote to int,
 * and the result has the promoted type. On gw_this_group() a collective acts as a barrier, and all but
 * gw_sync use 256 bytes of shared memory. On smaller sets only gw_sync orders memory. */

/* Waits for the members that have not returned, and orders their accesses to shared and global memory. */
GW_FUNC void gw_sync(gw_group set);
/* gw_sync(gw_this_group()). */
GW_FUNC void gw_barrier(void);

GW_FUNC bool gw_any(gw_group set, bool predicate);
GW_FUNC bool gw_all(gw_group set, bool predicate);
/* The value of one member. All pass the same rank, which wraps as in gw_shuffle. */
#define gw_broadcast(set, value, rank) \
    GW_IMPL_FOR_NUMBER(broadcast, GW_IMPL_PROMOTED(value))(set, value, (int)(rank))

/* Gives every member the result. The order is a balanced tree over ranks, ((0 1) (2 3)) and so on, on every
 * device and at either width. A grid reduces each group so, and then the groups' results in the same way.
 * The value may also be a vector of 32- or 64-bit components, such as a gw_float3; each is reduced by itself.
 */
#define gw_reduce(set, value, op) GW_IMPL_REDUCER(value)(set, value, op)
/* Combines the values of ranks up to the caller's, in an order that depends on the rank alone. Not for a
 * grid. */
#define gw_scan_inclusive(set, value, op) \
    GW_IMPL_FOR_NUMBER(scan, GW_IMPL_PROMOTED(value))(set, value, op, true)
/* As above, without the caller's. Rank 0 gets the identity: 0, 1, the type's greatest or least value (an
 * infinity for float and double), or all ones for GW_AND. */
#define gw_scan_exclusive(set, value, op) \
    GW_IMPL_FOR_NUMBER(scan, GW_IMPL_PROMOTED(value))(set, value, op, false)

/* ---- Collectives within one sub-group ----
 *
 * On a group or a grid these fail the launch, as an assert does. Members may pass different ranks, distances
 * and masks. */

/* Bit k is the predicate of rank k. */
GW_FUNC uint64_t gw_ballot(gw_group set, bool predicate);
/* The value of `rank`, taken as an int and wrapped to the set's size, so that -1 is the last member. */
#define gw_shuffle(set, value, rank) GW_IMPL_SHUFFLE(set, value, GW_IMPL_FROM_RANK, rank)
/* The value of the member that is `distance` ranks lower (up) or higher (down), or whose rank is the caller's
 * xor `mask`. Where the set has no such member, the caller's own value; for xor, do not rely on that. */
#define gw_shuffle_up(set, value, distance) GW_IMPL_SHUFFLE(set, value, GW_IMPL_FROM_BELOW, distance)
#define gw_shuffle_down(set, value, distance) GW_IMPL_SHUFFLE(set, value, GW_IMPL_FROM_ABOVE, distance)
#define gw_shuffle_xor(set, value, mask) GW_IMPL_SHUFFLE(set, value, GW_IMPL_FROM_XOR, mask)

/* ---- Atomics ----
 *
 * `p` points to a 32- or 64-bit integer, a float or a double, in shared or global memory. Each is relaxed
 * unless its name says otherwise, has device scope, and, stores aside, returns the old value. */

#define gw_atomic_add(p, value) GW_IMPL_FOR_NUMBER(fetch_add, *(p))(p, value)
#define gw_atomic_sub(p, value) GW_IMPL_FOR_NUMBER(fetch_sub, *(p))(p, value)
#define gw_atomic_min(p, value) GW_IMPL_FOR_NUMBER(fetch_min, *(p))(p, value)
#define gw_atomic_max(p, value) GW_IMPL_FOR_NUMBER(fetch_max, *(p))(p, value)
#define gw_atomic_and(p, value) GW_IMPL_FOR_INTEGER(fetch_and, *(p))(p, value)
#define gw_atomic_or(p, value) GW_IMPL_FOR_INTEGER(fetch_or, *(p))(p, value)
#define gw_atomic_xor(p, value) GW_IMPL_FOR_INTEGER(fetch_xor, *(p))(p, value)
#define gw_atomic_exchange(p, value) GW_IMPL_FOR_NUMBER(exchange, *(p))(p, value)
/* Stores `desired` if *p has the bits of `expected`. Never fails spuriously. */
#define gw_atomic_cas(p, expected, desired) GW_IMPL_FOR_NUMBER(cas, *(p))(p, expected, desired)
#define gw_atomic_load(p) GW_IMPL_FOR_NUMBER(load, *(p))(p)
#define gw_atomic_store(p, value) GW_IMPL_FOR_NUMBER(store, *(p))(p, value)
/* An item that reads a released value with an acquire also sees what its writer wrote before. */
#define gw_atomic_load_acquire(p) GW_IMPL_FOR_NUMBER(load_acquire, *(p))(p)
#define gw_atomic_store_release(p, value) GW_IMPL_FOR_NUMBER(store_release, *(p))(p, value)

typedef enum gw_scope { GW_SCOPE_GROUP, GW_SCOPE_DEVICE, GW_SCOPE_SYSTEM } gw_scope;

/* Orders the caller's earlier accesses before its later ones, for observers in the scope. To publish data:
 * write, fence, then an atomic. To consume it: an atomic, fence, then read. */
GW_FUNC void gw_fence(gw_scope scope);

/* ---- Maths and bits ----
 *
 * The usual math.h names work in float if an argument is float and none is double, and otherwise in double:
 * pow(f, 2) is float, and sqrt(2) is double. The names that end in f are there too. */

/* In the type of a + b, so cast an unsigned id to int before clamping it at zero. A NaN loses to a number. */
#define gw_min(a, b) GW_IMPL_FOR_PAIR(min, a, b)
#define gw_max(a, b) GW_IMPL_FOR_PAIR(max, a, b)
#define gw_abs(x) GW_IMPL_FOR_NUMBER(abs, GW_IMPL_PROMOTED(x))(x)
/* 1 / sqrt(x). */
#define gw_rsqrt(x) GW_IMPL_REAL_1(gw_impl_reciprocal_sqrt, x)

/* These take 32 or 64 bits. The counts are unsigned, and zero has 32 or 64 leading and trailing zeros. */
#define gw_popcount(x) GW_IMPL_FOR_INTEGER(count_ones, GW_IMPL_PROMOTED(x))(x)
#define gw_leading_zeros(x) GW_IMPL_FOR_INTEGER(leading_zeros, GW_IMPL_PROMOTED(x))(x)
#define gw_trailing_zeros(x) GW_IMPL_FOR_INTEGER(trailing_zeros, GW_IMPL_PROMOTED(x))(x)
#define gw_reverse_bits(x) GW_IMPL_FOR_INTEGER(reverse_bits, GW_IMPL_PROMOTED(x))(x)

/* ---- printf and assert ----
 *
 * printf writes to standard output, by the time that the queue has been waited for. Its result means nothing.
 * A failed assert ends its item and fails the queue, with the file, the line and the item. NDEBUG turns
 * asserts off, except on the check device. */

#include <gridwork/kernel/assert.h>
#include <gridwork/kernel/generic.h>
#include <gridwork/kernel/ids.h>
#include <gridwork/kernel/maths.h>
#include <gridwork/kernel/vector_reductions.h>
#include <gridwork/kernel/votes.h>
#ifndef GW_IMPL_PORTED
#include <gridwork/kernel/editor.h>
#include <gridwork/random.h>
#endif

/* C++ has no such keyword, and a C compiler would take it to rule out the writes of other items. */
#if !defined(GW_IMPL_PORTED) && !defined(restrict)
#define restrict GW_RESTRICT
#endif

#ifdef GW_IMPL_TARGET_CPU_CHECK
#include <gridwork/kernel/cpu_checked.h>
#endif

#else
/* gwcc may have included this header ahead of a file that defines NDEBUG. */
#include <gridwork/kernel/assert.h>
#endif

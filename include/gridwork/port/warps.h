/* Shuffles, votes and ballots. A warp is a fixed-size group of 32 in a .cu file, and the sub-group in a .hip
 * file. */
#ifndef GRIDWORK_PORT_WARPS_H
#define GRIDWORK_PORT_WARPS_H

#include <gridwork/port/builtins.h>
#include <gridwork/port/places.h>

#ifdef GW_IMPL_HIP_SPELLING
typedef unsigned long long gw_impl_warp_bits;
#else
typedef unsigned gw_impl_warp_bits;
#endif

static GW_IMPL_ENGINE_CODE unsigned gw_impl_own_lane()
{
    return gw_impl_lane();
}

GW_FUNC unsigned gw_impl_first_lane_of_warp()
{
    return gw_impl_first_lane_of_run(gw_impl_warpSize());
}

GW_FUNC unsigned __lane_id()
{
    return gw_impl_own_lane() & (gw_impl_warpSize() - 1);
}

/* `move` takes each 32 bits of the value. */
template <class T, class Move> GW_FUNC T gw_impl_move_words(T value, Move move)
{
    uint32_t words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, (const void *)&value, sizeof value);
    /* The check device's code is not unrolled, so a loop would keep even one word in memory. */
    words[0] = move(words[0]);
    if constexpr (sizeof(T) > 4) words[1] = move(words[1]);
    if constexpr (sizeof(T) > 8) {
#pragma unroll
        for (unsigned i = 2; i < (sizeof(T) + 3) / 4; i++) words[i] = move(words[i]);
    }
    __builtin_memcpy((void *)&value, words, sizeof value);
    return value;
}

#ifndef GW_IMPL_TARGET_CUDA
/* A mask of the warp's lanes, as launched lanes of the sub-group. */
struct gw_impl_mask {
    uint64_t members;

    template <class Bits> GW_IMPL_METHOD gw_impl_mask(Bits bits)
    {
        /* 0xffffffff means every lane, however wide the warp. */
        const bool is_all = sizeof(Bits) == 4 && (uint32_t)bits == UINT32_MAX;
        members = (is_all ? ~UINT64_C(0) : (uint64_t)bits << gw_impl_first_lane_of_warp()) &
                  gw_impl_run_of(gw_impl_warpSize()).members;
        if (members >> gw_impl_own_lane() & 1) return;
        gw_impl_mask_omits_caller((gw_impl_warp_bits)bits);
#ifdef GRIDWORK_KERNEL_CPU_SCALAR_H
        members = UINT64_C(1) << gw_impl_own_lane(); /* it meets nobody, and so waits for nobody */
#endif
    }
};

GW_FUNC void gw_impl_expect_width(int width)
{
    if (width < 1 || width > GW_IMPL_WIDEST_WARP || (width & (width - 1))) gw_impl_bad_width(width);
}

GW_FUNC gw_impl_warp_bits __activemask()
{
    return (gw_impl_warp_bits)(gw_impl_active_lanes() >> gw_impl_first_lane_of_warp());
}

GW_FUNC void __syncwarp(gw_impl_mask mask = UINT32_MAX)
{
    gw_impl_sync_lanes(mask.members);
}

/* ---- Votes ---- */

GW_FUNC gw_impl_warp_bits __ballot_sync(gw_impl_mask mask, int predicate)
{
    return (gw_impl_warp_bits)(gw_impl_ballot(mask.members, predicate != 0) >> gw_impl_first_lane_of_warp());
}

GW_FUNC int __any_sync(gw_impl_mask mask, int predicate)
{
    return gw_impl_ballot(mask.members, predicate != 0) != 0;
}

GW_FUNC int __all_sync(gw_impl_mask mask, int predicate)
{
    return !__any_sync(mask, !predicate);
}

GW_FUNC int __uni_sync(gw_impl_mask mask, int predicate)
{
    return __all_sync(mask, predicate) | __all_sync(mask, !predicate);
}

/* ---- Shuffles ---- */

template <class T>
GW_FUNC T __shfl_sync(gw_impl_mask mask, T value, int source, int width = gw_impl_warpSize())
{
    gw_impl_expect_width(width);
    const unsigned lane = gw_impl_first_lane_of_run(width) + (source & (width - 1));
    return gw_impl_move_words(value,
                              [=](uint32_t word) { return gw_impl_shuffle(mask.members, word, lane); });
}

template <class T>
GW_FUNC T __shfl_up_sync(gw_impl_mask mask, T value, unsigned distance, int width = gw_impl_warpSize())
{
    gw_impl_expect_width(width);
    return gw_impl_move_words(
        value, [=](uint32_t word) { return gw_impl_shuffle_up(mask.members, word, distance, width); });
}

template <class T>
GW_FUNC T __shfl_down_sync(gw_impl_mask mask, T value, unsigned distance, int width = gw_impl_warpSize())
{
    gw_impl_expect_width(width);
    return gw_impl_move_words(
        value, [=](uint32_t word) { return gw_impl_shuffle_down(mask.members, word, distance, width); });
}

/* A lane may read from an earlier segment of `width` lanes, but not from a later one. */
template <class T>
GW_FUNC T __shfl_xor_sync(gw_impl_mask mask, T value, int bits, int width = gw_impl_warpSize())
{
    gw_impl_expect_width(width);
    const unsigned flipped = bits & (gw_impl_warpSize() - 1), lane = gw_impl_own_lane();
    const T moved = gw_impl_move_words(
        value, [=](uint32_t word) { return gw_impl_shuffle_xor(mask.members, word, flipped); });
    return flipped < (unsigned)width || (lane ^ flipped) < lane ? moved : value;
}

/* ---- Matches and reductions ---- */

/* The members that hold the caller's bits. Each trip settles those that agree with the lowest one left. */
template <class T> GW_FUNC uint64_t gw_impl_match(uint64_t members, T value)
{
    uint64_t peers = 0;
    for (uint64_t rest = gw_impl_ballot(members, true); rest != 0;) {
        bool agrees = true;
        gw_impl_move_words(value, [&](uint32_t word) {
            agrees &= gw_impl_shuffle(members, word, gw_trailing_zeros(rest)) == word;
            return word;
        });
        const uint64_t agreeing = gw_impl_ballot(members, agrees);
        if (agrees) peers = agreeing;
        rest &= ~agreeing;
    }
    return peers;
}

template <class T> GW_FUNC gw_impl_warp_bits __match_any_sync(gw_impl_mask mask, T value)
{
    return (gw_impl_warp_bits)(gw_impl_match(mask.members, value) >> gw_impl_first_lane_of_warp());
}

template <class T> GW_FUNC gw_impl_warp_bits __match_all_sync(gw_impl_mask mask, T value, int *predicate)
{
    const gw_impl_warp_bits peers = __match_any_sync(mask, value);
    *predicate = peers == __ballot_sync(mask, 1);
    return *predicate ? peers : 0;
}

#define GW_IMPL_WARP_REDUCTION(name, op)                                                       \
    template <class T> GW_FUNC auto __reduce_##name##_sync(gw_impl_mask mask, T value)         \
    {                                                                                          \
        return gw_reduce(gw_impl_set_of_lanes(gw_impl_ballot(mask.members, true)), value, op); \
    }
GW_IMPL_WARP_REDUCTION(add, GW_ADD)
GW_IMPL_WARP_REDUCTION(min, GW_MIN)
GW_IMPL_WARP_REDUCTION(max, GW_MAX)
GW_IMPL_WARP_REDUCTION(and, GW_AND)
GW_IMPL_WARP_REDUCTION(or, GW_OR)
GW_IMPL_WARP_REDUCTION(xor, GW_XOR)
#endif

/* ---- The forms without a mask, among the active lanes ---- */

/* nvcc still declares these, but cannot assemble them. */
#ifdef GW_IMPL_TARGET_CUDA
#define __any gw_impl_active_any
#define __all gw_impl_active_all
#define __ballot gw_impl_active_ballot
#endif

#define GW_IMPL_ACTIVE_VOTE(result, name, with_mask) \
    GW_FUNC result name(int predicate)               \
    {                                                \
        return with_mask(__activemask(), predicate); \
    }
GW_IMPL_ACTIVE_VOTE(int, __any, __any_sync)
GW_IMPL_ACTIVE_VOTE(int, __all, __all_sync)
GW_IMPL_ACTIVE_VOTE(gw_impl_warp_bits, __ballot, __ballot_sync)

#define GW_IMPL_ACTIVE_SHUFFLE(name)                                                        \
    template <class T> GW_FUNC T name(T value, int operand, int width = gw_impl_warpSize()) \
    {                                                                                       \
        return name##_sync(__activemask(), value, operand, width);                          \
    }
GW_IMPL_ACTIVE_SHUFFLE(__shfl)
GW_IMPL_ACTIVE_SHUFFLE(__shfl_up)
GW_IMPL_ACTIVE_SHUFFLE(__shfl_down)
GW_IMPL_ACTIVE_SHUFFLE(__shfl_xor)

#endif

/* Cooperative groups, as kernel.h's sets of items. */
#ifndef GRIDWORK_PORT_GROUPS_H
#define GRIDWORK_PORT_GROUPS_H

#include <gridwork/port.h>

#define GW_IMPL_GETTER(head, ...) \
    GW_IMPL_METHOD head           \
    {                             \
        return __VA_ARGS__;       \
    }

#if __has_attribute(unavailable)
#define GW_IMPL_REFUSED(reason) __attribute__((unavailable(reason)))
#else
#define GW_IMPL_REFUSED(reason) = delete
#endif
#define GW_IMPL_NO_GRID_SYNC                                                                              \
    GW_IMPL_REFUSED("grid sync is not supported in a kernel file; build a whole program, or use a .gw.c " \
                    "file")

namespace cooperative_groups
{

struct thread_group {
    gw_group gw_impl_set;

    GW_IMPL_GETTER(void sync() const, gw_sync(gw_impl_set))
    GW_IMPL_GETTER(unsigned thread_rank() const, gw_rank(gw_impl_set))
    GW_IMPL_GETTER(unsigned num_threads() const, gw_size(gw_impl_set))
    GW_IMPL_GETTER(unsigned size() const, gw_size(gw_impl_set))
};

struct thread_block : thread_group {
    static GW_IMPL_GETTER(void sync(), gw_barrier())
    static GW_IMPL_GETTER(dim3 group_index(), gw_impl_blockIdx())
    static GW_IMPL_GETTER(dim3 thread_index(), gw_impl_threadIdx())
    static GW_IMPL_GETTER(dim3 dim_threads(), gw_impl_blockDim())
    static GW_IMPL_GETTER(dim3 group_dim(), gw_impl_blockDim())
};

GW_IMPL_DEFINE(thread_block this_thread_block(), {{gw_this_group()}})

struct grid_group {
    static GW_IMPL_GETTER(unsigned long long block_rank(), gw_index_in_parent(gw_this_group()))
    static GW_IMPL_GETTER(unsigned long long num_blocks(), gw_count_in_parent(gw_this_group()))
    static GW_IMPL_GETTER(unsigned long long thread_rank(),
                          block_rank() * gw_impl_full() + gw_rank(gw_this_group()))
    static GW_IMPL_GETTER(unsigned long long num_threads(), num_blocks() * gw_impl_full())
    static GW_IMPL_GETTER(unsigned long long size(), num_threads())
    static GW_IMPL_GETTER(dim3 block_index(), gw_impl_blockIdx())
    static GW_IMPL_GETTER(dim3 dim_blocks(), gw_impl_gridDim())
    static GW_IMPL_GETTER(dim3 group_dim(), gw_impl_gridDim())
    static GW_IMPL_GETTER(unsigned gw_impl_full(),
                          gw_full_group_size(0) * gw_full_group_size(1) * gw_full_group_size(2))
#ifdef GW_IMPL_TARGET_NEUTRAL
    static GW_IMPL_GETTER(void sync(), gw_sync(gw_this_grid()))
    static GW_IMPL_GETTER(bool is_valid(), gw_impl_neutral_use_grid(), gw_impl_grid_words() != nullptr)
    GW_IMPL_GETTER(operator thread_group() const, {gw_this_grid()})
#else
    GW_IMPL_DEVICE_CODE void sync() const GW_IMPL_NO_GRID_SYNC;
#endif
};

GW_IMPL_DEFINE(grid_group this_grid(), {})
GW_IMPL_DEFINE(void sync(const thread_group &group), group.sync())
#ifdef GW_IMPL_TARGET_NEUTRAL
GW_IMPL_DEFINE(void sync(const grid_group &grid), grid.sync())
#else
GW_IMPL_DEVICE_CODE void sync(const grid_group &) GW_IMPL_NO_GRID_SYNC;
#endif
template <class Group> GW_IMPL_DEFINE(auto thread_rank(const Group &group), group.thread_rank())
template <class Group> GW_IMPL_DEFINE(auto group_size(const Group &group), group.size())

/* ---- Within a warp ---- */

struct gw_impl_lanes : thread_group {
    template <class T> GW_IMPL_METHOD T gw_impl_move(T value, gw_impl_source source, unsigned operand) const
    {
        return gw_impl_move_words(
            value, [&](uint32_t word) { return gw_impl_move_word(&gw_impl_set, word, source, operand); });
    }
    template <class T>
    GW_IMPL_GETTER(T shfl(T value, int rank) const, gw_impl_move(value, GW_IMPL_FROM_RANK, rank))
    template <class T>
    GW_IMPL_GETTER(T shfl_up(T value, int by) const, gw_impl_move(value, GW_IMPL_FROM_BELOW, by))
    template <class T>
    GW_IMPL_GETTER(T shfl_down(T value, int by) const, gw_impl_move(value, GW_IMPL_FROM_ABOVE, by))
    template <class T>
    GW_IMPL_GETTER(T shfl_xor(T value, int bits) const, gw_impl_move(value, GW_IMPL_FROM_XOR, bits))
    GW_IMPL_GETTER(int any(int predicate) const, gw_any(gw_impl_set, predicate))
    GW_IMPL_GETTER(int all(int predicate) const, gw_all(gw_impl_set, predicate))
    GW_IMPL_GETTER(gw_impl_warp_bits ballot(int predicate) const, gw_ballot(gw_impl_set, predicate))
    GW_IMPL_GETTER(unsigned meta_group_rank() const, gw_index_in_parent(gw_impl_set))
    GW_IMPL_GETTER(unsigned meta_group_size() const, gw_count_in_parent(gw_impl_set))

    template <class T> GW_IMPL_METHOD gw_impl_warp_bits match_any(T value) const
    {
        const uint64_t peers = gw_impl_match(gw_impl_set.members, value);
        if (gw_impl_set.kind == GW_IMPL_RUN) return peers >> gw_impl_first_lane_of_run(gw_impl_set.width);
        gw_impl_warp_bits ranks = 0;
        for (unsigned rank = 0; rank < size(); rank++)
            ranks |= (peers >> gw_impl_lane_of_rank(&gw_impl_set, rank) & 1) << rank;
        return ranks;
    }
};

/* ---- Tiles ---- */

/* A tile of several warps. Its threads meet at the block's barrier, so all tiles must make the same calls. */
template <unsigned width> struct gw_impl_warps {
    gw_group gw_impl_set; /* only its index and count */

    static GW_IMPL_GETTER(void sync(), gw_barrier())
    static GW_IMPL_GETTER(unsigned thread_rank(), gw_rank(gw_this_group()) % width)
    GW_IMPL_GETTER(unsigned meta_group_rank() const, gw_impl_set.index)
    GW_IMPL_GETTER(unsigned meta_group_size() const, gw_impl_set.count)

    static GW_IMPL_METHOD uint32_t gw_impl_move(uint32_t word, unsigned rank)
    {
        GW_SHARED uint32_t gw_impl_words[GW_IMPL_MAX_GROUP_ITEMS];
        const unsigned own = gw_rank(gw_this_group());
        gw_impl_words[own] = word;
        sync();
        word = gw_impl_words[own - thread_rank() + rank % width];
        sync();
        return word;
    }
    template <class T>
    static GW_IMPL_GETTER(T shfl(T value, unsigned rank),
                          gw_impl_move_words(value, [=](uint32_t word) { return gw_impl_move(word, rank); }))

    /* Of values that are each the same throughout their warp. */
    template <class T, class Op> static GW_IMPL_METHOD T gw_impl_combine(T value, Op op)
    {
        for (unsigned bit = 32; bit < width; bit *= 2) {
            const T other = shfl(value, thread_rank() ^ bit);
            value = thread_rank() & bit ? op(other, value) : op(value, other);
        }
        return value;
    }
    static GW_IMPL_GETTER(int any(int predicate),
                          gw_impl_combine((int)gw_any(gw_fixed_size_group(32), predicate),
                                          [](int a, int b) { return a | b; }))
    static GW_IMPL_GETTER(int all(int predicate), !any(!predicate))
};

template <unsigned = 0> struct block_tile_memory {
};
template <unsigned size>
GW_IMPL_DEFINE(thread_block this_thread_block(block_tile_memory<size> &), this_thread_block())

template <unsigned width>
using gw_impl_tile =
    std::conditional_t<width <= 8 * sizeof(gw_impl_warp_bits), gw_impl_lanes, gw_impl_warps<width>>;

template <unsigned width, class Parent = void> struct thread_block_tile : gw_impl_tile<width> {
    static_assert(width && !(width & (width - 1)) && width <= 512,
                  "a tile's size is a power of two up to 512");

    GW_IMPL_METHOD explicit thread_block_tile(gw_group set)
    {
        this->gw_impl_set = set;
    }
    template <class Other>
    GW_IMPL_METHOD thread_block_tile(const thread_block_tile<width, Other> &other)
        : gw_impl_tile<width>(other)
    {
    }
    static constexpr GW_IMPL_GETTER(unsigned num_threads(), width)
    static constexpr GW_IMPL_GETTER(unsigned size(), width)
};

struct coalesced_group : gw_impl_lanes {
};

GW_FUNC gw_group gw_impl_tile_of(const thread_group &parent, unsigned width)
{
    gw_group tile = gw_impl_run_of(width);
    if (parent.gw_impl_set.kind == GW_IMPL_BALLOT_GROUP) {
        tile = gw_impl_set_of_lanes(gw_impl_match(parent.gw_impl_set.members, parent.thread_rank() / width));
    }
    if (parent.gw_impl_set.kind != GW_IMPL_GROUP) {
        tile.index = parent.thread_rank() / width;
        tile.count = (parent.size() + width - 1) / width;
    }
    return tile;
}

template <unsigned width, class Parent>
GW_FUNC thread_block_tile<width, Parent> tiled_partition(const Parent &parent)
{
    constexpr bool is_in_warp = std::is_base_of_v<thread_group, gw_impl_tile<width>>;
    if (is_in_warp && width > gw_impl_warpSize()) gw_impl_rule_broken("a tile of 64 needs wavefronts of 64");
    if constexpr (!is_in_warp || !std::is_base_of_v<thread_group, Parent>) {
        gw_group tile = gw_impl_run_of(is_in_warp ? width : 1);
        tile.index = parent.thread_rank() / width;
        tile.count = (parent.size() + width - 1) / width;
        return thread_block_tile<width, Parent>(tile);
    } else {
        return thread_block_tile<width, Parent>(gw_impl_tile_of(parent, width));
    }
}

GW_IMPL_DEFINE(thread_group tiled_partition(const thread_group &parent, unsigned width),
               {gw_impl_tile_of(parent, width)})
GW_IMPL_DEFINE(coalesced_group tiled_partition(const coalesced_group &parent, unsigned width),
               {{{gw_impl_tile_of(parent, width)}}})
GW_IMPL_DEFINE(thread_block_tile<1> this_thread(), thread_block_tile<1>(gw_fixed_size_group(1)))

GW_IMPL_DEFINE(coalesced_group gw_impl_coalesce(uint64_t members), {{{gw_impl_set_of_lanes(members)}}})
GW_IMPL_DEFINE(coalesced_group coalesced_threads(),
               gw_impl_coalesce(gw_impl_active_lanes() & gw_impl_whole_run(gw_impl_warpSize())))

/* The parts count in the order of their first lanes, but the false one of two comes first. */
template <class T> GW_FUNC coalesced_group labeled_partition(const gw_impl_lanes &parent, T label)
{
    gw_group part = gw_impl_set_of_lanes(gw_impl_match(parent.gw_impl_set.members, label));
    const unsigned first = gw_trailing_zeros(part.members);
    const uint64_t firsts = gw_impl_ballot(parent.gw_impl_set.members, gw_impl_own_lane() == first);
    part.count = gw_popcount(firsts);
    part.index = gw_popcount(firsts & ((UINT64_C(1) << first) - 1));
    if constexpr (std::is_same_v<T, bool>) part.index = label && part.count > 1;
    return {{{part}}};
}

GW_FUNC coalesced_group binary_partition(const gw_impl_lanes &parent, bool side)
{
    return labeled_partition(parent, side);
}

/* ---- Reductions and scans ---- */

#define GW_IMPL_FUNCTOR(name, op, result)                    \
    template <class T> struct name {                         \
        static constexpr gw_operator gw_impl_operator = op;  \
        GW_IMPL_GETTER(T operator()(T a, T b) const, result) \
    };
GW_IMPL_FUNCTOR(plus, GW_ADD, a + b)
GW_IMPL_FUNCTOR(less, GW_MIN, b < a ? b : a)
GW_IMPL_FUNCTOR(greater, GW_MAX, a < b ? b : a)
GW_IMPL_FUNCTOR(bit_and, GW_AND, a &b)
GW_IMPL_FUNCTOR(bit_or, GW_OR, a | b)
GW_IMPL_FUNCTOR(bit_xor, GW_XOR, a ^ b)

/* Whether kernel.h has this operator on this type. */
template <class Op, class T, class = void> constexpr bool gw_impl_is_built_in = false;
template <class Op, class T>
constexpr bool gw_impl_is_built_in<Op, T, decltype((void)Op::gw_impl_operator)> = std::is_arithmetic_v<T>;

template <class T, class Op = plus<T>>
GW_FUNC auto inclusive_scan(const gw_impl_lanes &group, T own, Op op = {})
{
    auto value = (std::decay_t<decltype(op(own, own))>)own;
    if constexpr (gw_impl_is_built_in<Op, decltype(value)>) {
        value = gw_scan_inclusive(group.gw_impl_set, value, Op::gw_impl_operator);
    } else {
        for (unsigned distance = 1; distance < group.gw_impl_set.width; distance *= 2) {
            auto before = group.shfl_up(value, distance);
            if (group.thread_rank() >= distance) value = op(before, value);
        }
    }
    return value;
}

/* The first member gets a zero, whatever the operator. */
template <class T, class Op = plus<T>>
GW_FUNC auto exclusive_scan(const gw_impl_lanes &group, T own, Op op = {})
{
    const auto before = group.shfl_up(cooperative_groups::inclusive_scan(group, own, op), 1);
    return group.thread_rank() == 0 ? decltype(before){} : before;
}

template <class T, class Op> GW_FUNC auto reduce(const gw_impl_lanes &group, T own, Op op)
{
    typedef std::decay_t<decltype(op(own, own))> Result;
    if constexpr (gw_impl_is_built_in<Op, Result>)
        return (Result)gw_reduce(group.gw_impl_set, (Result)own, Op::gw_impl_operator);
    else
        return group.shfl(cooperative_groups::inclusive_scan(group, own, op), group.size() - 1);
}

template <unsigned width, class T, class Op>
GW_FUNC auto reduce(const gw_impl_warps<width> &tile, T own, Op op)
{
    return tile.gw_impl_combine(cooperative_groups::reduce(gw_impl_lanes{{gw_fixed_size_group(32)}}, own, op),
                                op);
}

template <unsigned width> GW_IMPL_DEFINE(void sync(const gw_impl_warps<width> &tile), tile.sync())

} // namespace cooperative_groups

#endif

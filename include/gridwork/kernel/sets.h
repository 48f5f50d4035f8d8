/* Sets of items, and moving 32 bits between their members. */
#ifndef GRIDWORK_KERNEL_SETS_H
#define GRIDWORK_KERNEL_SETS_H

#include <gridwork/descriptor.h>
#include <gridwork/kernel/ids.h>

/* A run is an aligned stretch of lanes: a sub-group or a fixed-size group. */
typedef enum gw_impl_set_kind {
    GW_IMPL_GROUP,
    GW_IMPL_RUN,
    GW_IMPL_BALLOT_GROUP,
    GW_IMPL_GRID
} gw_impl_set_kind;

/* gwcc tells of a cooperative kernel, so that other files have no code for grids. */
#if defined(GW_IMPL_HAS_GRIDS) || defined(GW_IMPL_TARGET_NEUTRAL)
#define GW_IMPL_IS_GRID(set) ((set).kind == GW_IMPL_GRID)
#else
#define GW_IMPL_IS_GRID(set) false
#endif
#define GW_IMPL_SPANS_SUBGROUPS(set) ((set).kind == GW_IMPL_GROUP || GW_IMPL_IS_GRID(set))

/* After inlining, `kind` and `width` are constants and the fields that nothing reads are gone. */
struct gw_impl_set {
    uint64_t members; /* lanes of the caller's sub-group */
    size_t index;
    size_t count;
    gw_impl_set_kind kind;
    unsigned width; /* a power of two that bounds `size` */
    unsigned rank;
    unsigned size;
    bool whole; /* it and all other runs of its sub-group have `width` members */
};

#define GW_IMPL_IS_FIXED_SIZE(n) ((n) >= 1 && (n) <= GW_MIN_SUBGROUP_SIZE && ((n) & ((n) - 1)) == 0)
#define GW_IMPL_FIXED_SIZE_RULE "gw_fixed_size_group takes a constant power of two up to 32"
#ifdef __cplusplus
template <long long size> struct gw_impl_fixed_size {
    static_assert(GW_IMPL_IS_FIXED_SIZE(size), GW_IMPL_FIXED_SIZE_RULE);
    static constexpr unsigned value = size;
};
#define GW_IMPL_CHECKED_FIXED_SIZE(n) (gw_impl_fixed_size<(n)>::value)
#else
#define GW_IMPL_CHECKED_FIXED_SIZE(n)                                       \
    ((void)sizeof(struct {                                                  \
         _Static_assert(GW_IMPL_IS_FIXED_SIZE(n), GW_IMPL_FIXED_SIZE_RULE); \
         char gw_impl_unused;                                               \
     }),                                                                    \
     (unsigned)(n))
#endif

/* An assert that NDEBUG leaves on, for rules that fold away in a correct kernel. */
#define GW_IMPL_ENFORCE(condition, rule) ((condition) ? (void)0 : gw_impl_rule_broken(rule))

/* ---- Making sets ---- */

/* `count` is 1 to 64. */
GW_FUNC uint64_t gw_impl_low_lanes(unsigned count)
{
    return ~UINT64_C(0) >> (64 - count) % 64;
}

GW_FUNC unsigned gw_impl_first_lane_of_run(unsigned width)
{
    return gw_impl_lane() & (gw_impl_subgroup_size() - width);
}

GW_FUNC uint64_t gw_impl_whole_run(unsigned width)
{
    return gw_impl_low_lanes(width) << gw_impl_first_lane_of_run(width);
}

GW_FUNC gw_group gw_this_group(void)
{
    gw_group set;
    set.members = 0;
    set.index =
        ((size_t)gw_impl_group_id(2) * gw_impl_num_groups(1) + gw_impl_group_id(1)) * gw_impl_num_groups(0) +
        gw_impl_group_id(0);
    set.count = (size_t)gw_impl_num_groups(2) * gw_impl_num_groups(1) * gw_impl_num_groups(0);
    set.kind = GW_IMPL_GROUP;
    set.width = 0;
    set.rank = (gw_impl_local_id(2) * gw_impl_group_size(1) + gw_impl_local_id(1)) * gw_impl_group_size(0) +
               gw_impl_local_id(0);
    set.size = gw_impl_items_in_group();
    set.whole = false;
    return set;
}

#if !defined(__cplusplus) || !defined(GW_IMPL_PORTED) || defined(GW_IMPL_TARGET_NEUTRAL)
GW_FUNC gw_group gw_this_grid(void)
{
#ifdef GW_IMPL_TARGET_NEUTRAL
    gw_impl_neutral_use_grid();
#endif
    const unsigned x = (unsigned)gw_impl_global_size(0), y = (unsigned)gw_impl_global_size(1);
    /* Earlier groups fill whole layers, then rows as deep as this group, then part of its row. */
    const unsigned in_row = gw_impl_group_id(0) * gw_impl_full_group_size(0) * gw_impl_group_size(1);
    const unsigned in_layer = gw_impl_group_id(1) * gw_impl_full_group_size(1) * x + in_row;
    gw_group set = gw_this_group();
    set.rank += gw_impl_group_id(2) * gw_impl_full_group_size(2) * y * x + in_layer * gw_impl_group_size(2);
    set.size = x * y * (unsigned)gw_impl_global_size(2);
    set.index = 0;
    set.count = 1;
    set.kind = GW_IMPL_GRID;
    return set;
}
#endif

GW_FUNC gw_group gw_impl_run_of(unsigned width)
{
    const unsigned items = gw_impl_items_in_group();
    const unsigned subgroup_start = gw_impl_subgroup_id() * gw_impl_subgroup_size();
    const unsigned first_lane = gw_impl_first_lane_of_run(width);
    const unsigned left = items - subgroup_start - first_lane;
    const bool divides = (items & (width - 1)) == 0; /* constant where the kernel declares its group size */

    gw_group set;
    set.index = (subgroup_start + first_lane) / width;
    set.count = (items + width - 1) / width;
    set.kind = GW_IMPL_RUN;
    set.width = width;
    set.rank = gw_impl_lane() & (width - 1);
    set.size = divides || left > width ? width : left;
    set.whole = divides;
#ifndef GW_IMPL_TARGET_CUDA /* there, a test that the whole group agrees on earns shuffles the full mask */
    set.whole |= items - subgroup_start >= gw_impl_subgroup_size();
#endif
    set.members = gw_impl_low_lanes(set.size) << first_lane;
    return set;
}

GW_FUNC gw_group gw_this_subgroup(void)
{
    return gw_impl_run_of(gw_impl_subgroup_size());
}

/* Any lanes of the sub-group, the caller's among them. */
GW_FUNC gw_group gw_impl_set_of_lanes(uint64_t members)
{
    gw_group set;
    set.members = members;
    set.index = 0;
    set.count = 1;
    set.kind = GW_IMPL_BALLOT_GROUP;
    set.width = gw_impl_subgroup_size();
    set.rank = (unsigned)gw_impl_popcount64(members & ((UINT64_C(1) << gw_impl_lane()) - 1));
    set.size = (unsigned)gw_impl_popcount64(members);
    set.whole = false;
    return set;
}

GW_FUNC gw_group gw_ballot_group(bool predicate)
{
    const uint64_t all = gw_this_subgroup().members, agreeing = gw_impl_ballot(all, predicate);
    gw_group set = gw_impl_set_of_lanes(predicate ? agreeing : all & ~agreeing);
    set.index = predicate ? 1 : 0;
    set.count = 2;
    return set;
}

/* ---- Asking them ---- */

GW_FUNC unsigned gw_rank(gw_group set)
{
    return set.rank;
}

GW_FUNC unsigned gw_size(gw_group set)
{
    return set.size;
}

GW_FUNC size_t gw_index_in_parent(gw_group set)
{
    return set.index;
}

GW_FUNC size_t gw_count_in_parent(gw_group set)
{
    return set.count;
}

GW_FUNC void gw_barrier(void)
{
    gw_impl_barrier();
}

GW_FUNC void gw_sync(gw_group set)
{
#ifdef GW_IMPL_TARGET_NEUTRAL
    GW_IMPL_ENFORCE(!GW_IMPL_IS_GRID(set) || gw_impl_grid_words() != NULL,
                    "a grid can sync only in a cooperative launch");
#endif
    if (GW_IMPL_IS_GRID(set))
        gw_impl_grid_barrier();
    else if (set.kind == GW_IMPL_GROUP)
        gw_impl_barrier();
    else
        gw_impl_sync_lanes(set.members);
}

/* ---- Moving words ---- */

typedef enum gw_impl_source {
    GW_IMPL_FROM_RANK,
    GW_IMPL_FROM_BELOW,
    GW_IMPL_FROM_ABOVE,
    GW_IMPL_FROM_XOR
} gw_impl_source;

GW_FUNC unsigned gw_impl_wrap_rank(int rank, unsigned size)
{
    const int remainder = rank % (int)size;
    return (unsigned)(remainder < 0 ? remainder + (int)size : remainder);
}

/* `rank` is below the set's size. */
GW_IMPL_LONG_FUNC unsigned gw_impl_lane_of_rank(const gw_group *set, unsigned rank)
{
    if (set->kind == GW_IMPL_RUN) return gw_impl_first_lane_of_run(set->width) + rank;

    /* The highest lane that has at most `rank` members below it. */
    unsigned lane = 0;
    GW_UNROLL(6)
    for (unsigned step = set->width / 2; step != 0; step /= 2)
        lane +=
            (unsigned)gw_impl_popcount64(set->members & gw_impl_low_lanes(lane + step)) <= rank ? step : 0;
    return lane;
}

GW_FUNC uint32_t gw_impl_word_from_rank(const gw_group *set, uint32_t word, unsigned rank)
{
    return gw_impl_shuffle(set->members, word, gw_impl_lane_of_rank(set, rank));
}

/* Any result will do where the set has no such member. */
GW_FUNC uint32_t gw_impl_word_from_below(const gw_group *set, uint32_t word, unsigned distance)
{
    if (set->kind == GW_IMPL_RUN) return gw_impl_shuffle_up(set->members, word, distance, set->width);
    return gw_impl_word_from_rank(set, word, set->rank >= distance ? set->rank - distance : 0);
}

/* Only valid where gw_impl_has_source() holds. */
GW_FUNC unsigned gw_impl_source_rank(const gw_group *set, gw_impl_source source, unsigned operand)
{
    if (source == GW_IMPL_FROM_BELOW) return set->rank - operand;
    return source == GW_IMPL_FROM_ABOVE ? set->rank + operand : set->rank ^ operand;
}

GW_FUNC bool gw_impl_has_source(const gw_group *set, gw_impl_source source, unsigned operand)
{
    return operand < set->width && gw_impl_source_rank(set, source, operand) < set->size;
}

/* The four shuffles. In a run, the lanes depend only on the caller's lane and `operand`. */
GW_IMPL_LONG_FUNC uint32_t gw_impl_move_word(const gw_group *set, uint32_t word, gw_impl_source source,
                                             unsigned operand)
{
    if (source == GW_IMPL_FROM_RANK) {
        if (set->whole)
            return gw_impl_shuffle(gw_impl_whole_run(set->width), word,
                                   gw_impl_first_lane_of_run(set->width) + (operand & (set->width - 1)));
        return gw_impl_word_from_rank(set, word, gw_impl_wrap_rank((int)operand, set->size));
    }

    const bool has_source = gw_impl_has_source(set, source, operand);
    if (source == GW_IMPL_FROM_XOR && !has_source) word = gw_impl_absent_source(word, operand);
    if (set->kind == GW_IMPL_BALLOT_GROUP)
        return gw_impl_word_from_rank(set, word,
                                      has_source ? gw_impl_source_rank(set, source, operand) : set->rank);

    const uint32_t moved =
        source == GW_IMPL_FROM_BELOW   ? gw_impl_shuffle_up(set->members, word, operand, set->width)
        : source == GW_IMPL_FROM_ABOVE ? gw_impl_shuffle_down(set->members, word, operand, set->width)
                                       : gw_impl_shuffle_xor(set->members, word, operand);
    /* The primitives see to the ends of a whole run, and nothing is absent below the caller. */
    const bool is_right = set->whole || source == GW_IMPL_FROM_BELOW ? operand < set->width : has_source;
    return is_right ? moved : word;
}

/* ---- Group-wide collectives ----
 *
 * They work on runs of 32 at either sub-group width, so that their order never depends on it. Each run posts
 * a value in its slot; the first run combines the slots and writes each one's answer back; each run then
 * collects from its own slot. As no other run touches that slot until after the next barrier, two barriers
 * are enough even where collectives follow one another. */

#define GW_IMPL_SLOT_RUN 32U

GW_FUNC uint64_t *gw_impl_slots(void)
{
    GW_SHARED uint64_t gw_impl_collective_slots[GW_IMPL_MAX_GROUP_ITEMS / GW_IMPL_SLOT_RUN];
    return gw_impl_collective_slots;
}

/* The set itself, or the caller's run of a group or a grid. */
GW_FUNC gw_group gw_impl_lanes_of(gw_group set)
{
    if (GW_IMPL_SPANS_SUBGROUPS(set)) return gw_impl_run_of(GW_IMPL_SLOT_RUN);
    return set;
}

/* True in a whole run, or nowhere if the group has only one. */
GW_FUNC bool gw_impl_combines_slots(const gw_group *run)
{
    return run->count > 1 && gw_impl_subgroup_id() == 0 && gw_impl_first_lane_of_run(GW_IMPL_SLOT_RUN) == 0;
}

#endif

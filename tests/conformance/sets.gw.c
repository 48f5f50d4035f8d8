/* Kernels that use sets of items and their collectives. */
#include "any_collective.h"

/* A slice of all_sets.gw.c: every type on one set, and every kind of set on one type. */
COLLECTIVES_KERNEL(on_2, gw_fixed_size_group(2), call.type)
COLLECTIVES_KERNEL(float_on_subgroup, gw_this_subgroup(), FLOAT)
COLLECTIVES_KERNEL(uint32_on_ballot_group, gw_ballot_group(call.sides[linear_id()]), UINT32)
COLLECTIVES_KERNEL(int32_on_group, gw_this_group(), INT32)

/* ---- Divergence: neighbouring sets take other branches and leave the loop at other trips ---- */

GW_FUNC void diverge(gw_group set, int only_subgroup, uint32_t *data)
{
    GW_SHARED uint32_t notes[MAX_ITEMS];
    if (only_subgroup != EVERY_SUBGROUP && gw_subgroup_id() != (unsigned)only_subgroup) return;
    uint32_t value = data[linear_id()];
    const uint32_t trips = gw_broadcast(set, value, 0) % 4;
    const unsigned place = gw_rank(gw_this_group()), leader = gw_broadcast(set, place, -1);
    for (uint32_t trip = 0; trip < trips; trip++) {
        if ((gw_index_in_parent(set) + trip) % 2) {
            value += gw_scan_exclusive(set, value, GW_ADD);
        } else {
            notes[place] = value;
            gw_sync(set);
            value = value * 3 + notes[leader];
            gw_sync(set);
        }
        if (gw_reduce(set, value, GW_XOR) % 4 == 0) break;
    }
    data[linear_id()] = value;
}

#define DIVERGE_KERNEL(name, set)                                             \
    GW_KERNEL void name(const bool *sides, int only_subgroup, uint32_t *data) \
    {                                                                         \
        (void)sides;                                                          \
        diverge(set, only_subgroup, data);                                    \
    }

DIVERGE_KERNEL(diverge_group, gw_this_group())
DIVERGE_KERNEL(diverge_subgroup, gw_this_subgroup())
DIVERGE_KERNEL(diverge_ballot_group, gw_ballot_group(sides[linear_id()]))
DIVERGE_KERNEL(diverge_4, gw_fixed_size_group(4))

/* ---- Kernels as people write them, with constant operators and distances ---- */

/* For one group. */
GW_KERNEL void compact(const bool *passes, uint32_t *out)
{
    GW_SHARED unsigned counts[MAX_ITEMS / GW_MIN_SUBGROUP_SIZE];
    const gw_group subgroup = gw_this_subgroup();
    const uint64_t passing = gw_ballot(subgroup, passes[gw_local_id(0)]);
    if (gw_rank(subgroup) == 0) counts[gw_subgroup_id()] = gw_popcount(passing);
    gw_barrier();
    unsigned offset = gw_popcount(passing & ((UINT64_C(1) << gw_rank(subgroup)) - 1));
    for (unsigned earlier = 0; earlier < gw_subgroup_id(); earlier++) offset += counts[earlier];
    if (passes[gw_local_id(0)]) out[offset] = gw_local_id(0);
}

GW_KERNEL GW_GROUP_SIZE(256) void shuffle_edges(uint32_t *out)
{
    const gw_group eight = gw_fixed_size_group(8), subgroup = gw_this_subgroup();
    const unsigned me = gw_local_id(0);
    out[me] = gw_shuffle(eight, me, gw_rank(eight) + 4);
    out[256 + me] = gw_shuffle_down(subgroup, me, 16);
    out[512 + me] = gw_shuffle_up(eight, me, 3);
    out[768 + me] = (uint32_t)gw_shuffle_xor(subgroup, (int8_t)me, 21);
}

/* With ITEMS, the size is known when the kernel is compiled. */
GW_KERNEL GW_PARAM(ITEMS, 1, 16, 33, 65, 100) GW_GROUP_SIZE(ITEMS) void sum_ones(uint32_t *out)
{
    const gw_group subgroup = gw_this_subgroup();
    const uint8_t large = 200; /* promotes, so that its sum does not wrap */
    out += gw_local_id(0);
    out[0] = (uint32_t)gw_reduce(subgroup, 1.0f, GW_ADD);
    out[ITEMS] = (uint32_t)gw_reduce(gw_this_group(), large, GW_ADD);
    out[(size_t)2 * ITEMS] = gw_subgroup_size();
}

/* Breaks the rule that every member reaches a collective. */
GW_KERNEL void return_before_reduce(unsigned live, uint32_t *out)
{
    if (gw_local_id(0) >= live) return;
    out[gw_local_id(0)] = gw_reduce(gw_this_group(), 1u, GW_ADD);
}

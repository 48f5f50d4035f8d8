/* Stream compaction: keeps the values that pass a test, in their order. Each group counts what it keeps, one
 * group turns the counts into offsets, and each group then writes its values from its offset. */
#include <gridwork/kernel.h>

#include "compact.h"

GW_FUNC bool is_kept(uint32_t count, const float *values, float threshold)
{
    const size_t i = gw_global_id(0);
    return i < count && values[i] > threshold;
}

GW_KERNEL GW_GROUP_SIZE(COMPACT_GROUP) void count_kept(uint32_t count, const float *values, float threshold,
                                                       uint32_t *group_counts)
{
    const uint32_t kept = gw_reduce(gw_this_group(), is_kept(count, values, threshold) ? 1u : 0u, GW_ADD);
    if (gw_local_id(0) == 0) group_counts[gw_group_id(0)] = kept;
}

/* Launch one group. */
GW_KERNEL GW_GROUP_SIZE(COMPACT_GROUP) void counts_to_offsets(uint32_t groups, uint32_t *group_counts,
                                                              uint32_t *total)
{
    const gw_group group = gw_this_group();
    uint32_t carry = 0;
    for (uint32_t first = 0; first < groups; first += COMPACT_GROUP) {
        const uint32_t i = first + gw_rank(group);
        const uint32_t own = i < groups ? group_counts[i] : 0;
        const uint32_t through = carry + gw_scan_inclusive(group, own, GW_ADD);
        if (i < groups) group_counts[i] = through - own;
        carry = gw_broadcast(group, through, COMPACT_GROUP - 1);
    }
    if (gw_rank(group) == 0) *total = carry;
}

GW_KERNEL GW_GROUP_SIZE(COMPACT_GROUP) void write_kept(uint32_t count, const float *GW_RESTRICT values,
                                                       float threshold,
                                                       const uint32_t *GW_RESTRICT group_offsets,
                                                       float *GW_RESTRICT kept)
{
    /* Sized for the narrowest sub-group, and the ballot has 64 bits, so both widths work. */
    GW_SHARED uint32_t subgroup_counts[COMPACT_GROUP / GW_MIN_SUBGROUP_SIZE];
    const gw_group subgroup = gw_this_subgroup();
    const bool keep = is_kept(count, values, threshold);
    const uint64_t keepers = gw_ballot(subgroup, keep);
    if (gw_rank(subgroup) == 0) subgroup_counts[gw_subgroup_id()] = (uint32_t)gw_popcount(keepers);
    gw_barrier();

    const uint64_t lower_ranks = ((uint64_t)1 << gw_rank(subgroup)) - 1;
    uint32_t position = group_offsets[gw_group_id(0)] + (uint32_t)gw_popcount(keepers & lower_ranks);
    for (unsigned earlier = 0; earlier < gw_subgroup_id(); earlier++) position += subgroup_counts[earlier];
    if (keep) kept[position] = values[gw_global_id(0)];
}

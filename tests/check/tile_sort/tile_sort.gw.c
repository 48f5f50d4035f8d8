/* Barriers among ballots and shared atomics, and in a loop, for examples.cmake to delete. */
#include <gridwork/kernel.h>

enum { DIGITS = 128 };

/* One group sorts keys below DIGITS. `count` is a multiple of that. */
GW_KERNEL GW_GROUP_SIZE(DIGITS) void tile_sort(uint32_t count, const uint32_t *keys, uint32_t *sorted)
{
    /* For each sub-group and key: first how many there are, then where they go. */
    GW_SHARED uint32_t counts[DIGITS], slots[DIGITS / GW_MIN_SUBGROUP_SIZE][DIGITS];
    const gw_group subgroup = gw_this_subgroup();
    const uint32_t local = gw_local_id(0);
    counts[local] = 0;
    gw_barrier();
    for (uint32_t i = local; i < count; i += DIGITS) gw_atomic_add(&counts[keys[i]], 1u);
    gw_barrier();
    uint32_t next = gw_scan_exclusive(gw_this_group(), counts[local], GW_ADD);

    for (uint32_t i = local; i < count; i += DIGITS) {
        for (unsigned s = 0; s < gw_num_subgroups(); s++) slots[s][local] = 0;
        gw_barrier();

        uint64_t same = gw_ballot(subgroup, true);
        for (uint32_t bit = 1; bit < DIGITS; bit *= 2) {
            const uint64_t with_bit = gw_ballot(subgroup, keys[i] & bit);
            same &= keys[i] & bit ? with_bit : ~with_bit;
        }
        const uint32_t rank = gw_popcount(same & (((uint64_t)1 << gw_rank(subgroup)) - 1));
        if (rank == 0) slots[gw_subgroup_id()][keys[i]] = gw_popcount(same);
        gw_barrier();

        for (unsigned s = 0; s < gw_num_subgroups(); s++) {
            const uint32_t here = slots[s][local];
            slots[s][local] = next;
            next += here;
        }
        gw_barrier();

        sorted[slots[gw_subgroup_id()][keys[i]] + rank] = keys[i];
        gw_barrier();
    }
}

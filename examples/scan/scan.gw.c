/* An inclusive prefix sum in one pass, by decoupled look-back. Each group sums a tile, publishes that sum,
 * and adds up what earlier tiles have published until it meets one that knows its whole prefix. */
#include <gridwork/kernel.h>

#include "scan.h"

/* A tile's status is one word, with its kind above its sum. As both change at once, no fence is needed. */
enum { NOT_READY = 0, TILE_SUM = 1, WHOLE_PREFIX = 2 };

GW_FUNC uint64_t status_word(uint64_t kind, uint32_t sum)
{
    return kind << 32 | sum;
}

/* The sum of all tiles before `tile`. A whole sub-group calls it, and each member watches one tile. */
GW_FUNC uint32_t look_back(gw_group subgroup, uint64_t *statuses, uint32_t tile)
{
    const uint32_t rank = gw_rank(subgroup);
    uint32_t sum = 0;
    for (uint32_t end = tile;; end -= gw_size(subgroup)) {
        uint64_t status = status_word(WHOLE_PREFIX, 0);
        do {
            if (rank < end) status = gw_atomic_load(&statuses[end - 1 - rank]);
        } while (gw_any(subgroup, status >> 32 == NOT_READY));

        const uint64_t whole = gw_ballot(subgroup, status >> 32 == WHOLE_PREFIX);
        const bool is_covered = (whole & (((uint64_t)1 << rank) - 1)) != 0; /* by a nearer tile's prefix */
        sum += gw_reduce(subgroup, is_covered ? 0 : (uint32_t)status, GW_ADD);
        if (whole != 0) return sum;
    }
}

/* `statuses`, one for each tile, and `next_tile` start as zeros. `in` and `out` may be the same array. */
GW_KERNEL GW_GROUP_SIZE(SCAN_GROUP) void scan(uint32_t count, const uint32_t *in, uint32_t *out,
                                              uint64_t *statuses, uint32_t *next_tile)
{
    const gw_group group = gw_this_group();
    const bool is_leader = gw_rank(group) == 0;

    /* Groups start in any order, so waiting on a lower gw_group_id could hang. With tickets, every earlier
     * tile belongs to a group that has started, and such a group keeps making progress. */
    const uint32_t tile = gw_broadcast(group, is_leader ? gw_atomic_add(next_tile, 1u) : 0u, 0);
    const uint32_t first = tile * SCAN_TILE + gw_rank(group) * VALUES_PER_ITEM;

    uint32_t sums[VALUES_PER_ITEM];
    uint32_t own = 0;
    for (uint32_t k = 0; k < VALUES_PER_ITEM; k++) {
        if (first + k < count) own += in[first + k];
        sums[k] = own;
    }
    const uint32_t through = gw_scan_inclusive(group, own, GW_ADD);
    const uint32_t tile_sum = gw_broadcast(group, through, SCAN_GROUP - 1);

    uint32_t before = 0;
    if (gw_subgroup_id() == 0) {
        if (is_leader) gw_atomic_store(&statuses[tile], status_word(TILE_SUM, tile_sum));
        before = look_back(gw_this_subgroup(), statuses, tile);
        if (is_leader) gw_atomic_store(&statuses[tile], status_word(WHOLE_PREFIX, before + tile_sum));
    }
    before = gw_broadcast(group, before, 0) + through - own;

    for (uint32_t k = 0; k < VALUES_PER_ITEM; k++)
        if (first + k < count) out[first + k] = before + sums[k];
}

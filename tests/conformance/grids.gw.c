#include <gridwork/kernel.h>

GW_FUNC void meet(gw_group set)
{
    gw_sync(set);
}

/* In each round, every item takes its value from the item `shift` ranks on. It then adds up what it has kept
 * meanwhile in each kind of memory. Items from `working` on return, unless they are first in their groups. */
GW_KERNEL GW_COOPERATIVE void pass_round(uint32_t *ring, uint32_t *sums, unsigned working, unsigned shift,
                                         unsigned rounds)
{
    GW_SHARED uint32_t fixed[1024];
    const gw_group grid = gw_this_grid();
    const unsigned rank = gw_rank(grid), local = gw_rank(gw_this_group());
    uint32_t *const either = rounds % 2 ? fixed : (uint32_t *)gw_dynamic_shared();
    uint32_t *const other = rounds % 2 ? (uint32_t *)gw_dynamic_shared() : fixed;
    uint32_t seen[8], of_group = (uint32_t)gw_index_in_parent(gw_this_group());
    either[local] = 3 * rank;
    other[local] = 5 * rank;
    if (rank >= working && local > 0) return;
    if (rank < working) ring[rank] = rank;
    for (unsigned round = 0; round < rounds; round++) {
        meet(grid);
        seen[round % 8] = ring[(rank + shift) % working];
        of_group = of_group * 7 + round;
        gw_sync(grid);
        if (rank < working) ring[rank] = seen[round % 8];
    }
    uint32_t sum = either[local] + other[0] + of_group + gw_size(grid);
    for (unsigned round = 0; round < rounds; round++) sum = sum * 31 + seen[round];
    const size_t row = gw_global_id(2) * gw_global_size(1) + gw_global_id(1);
    if (rank < working) sums[row * gw_global_size(0) + gw_global_id(0)] = sum;
}

GW_KERNEL GW_COOPERATIVE void combine_grid(const float *values, int source, float *sums, int64_t *others)
{
    const gw_group grid = gw_this_grid();
    const size_t rank = gw_rank(grid);
    sums[rank] = gw_reduce(grid, values[rank], GW_ADD);
    const int64_t least = gw_reduce(grid, (int64_t)((rank ^ 5) + 1) << 33, GW_MIN);
    const int64_t told = gw_broadcast(grid, (int)rank, source);
    others[rank] =
        least + told * 4 + (gw_any(grid, rank + 1 == gw_size(grid)) ? 2 : 0) + gw_all(grid, rank != 40);
}

/* It would go on for ever. */
GW_KERNEL GW_COOPERATIVE void desert(unsigned returning_group, unsigned failing_rank, const uint32_t *zero)
{
    for (unsigned trip = 0; *zero == 0; trip++) {
        if (trip == 2 && gw_group_id(0) == returning_group) return;
        assert(trip < 2 || gw_rank(gw_this_grid()) != failing_rank);
        gw_sync(gw_this_grid());
    }
}

#include <gridwork/kernel.h>

/* Each item adds to its own counter a digit for each thing that it sees rightly. */
GW_KERNEL void tally(unsigned subgroup_size, unsigned *counters)
{
    size_t index = 0;
    unsigned right_ids = 1;
    for (int axis = 2; axis >= 0; axis--) {
        const size_t first = (size_t)gw_group_id(axis) * gw_full_group_size(axis);
        const size_t extent = gw_min(gw_global_size(axis) - first, (size_t)gw_full_group_size(axis));
        if (gw_global_id(axis) != first + gw_local_id(axis) || gw_group_size(axis) != extent) right_ids = 0;
        index = index * gw_global_size(axis) + gw_global_id(axis);
    }
    gw_atomic_add(&counters[index], 100U + 10U * right_ids + (gw_subgroup_size() == subgroup_size ? 1U : 0U));
}

GW_KERNEL void last_shared_word(unsigned words, unsigned *out)
{
    unsigned *shared = (unsigned *)gw_dynamic_shared();
    if (gw_local_id(0) == 0) shared[words - 1] = words;
    gw_barrier();
    if (gw_local_id(0) == 1) *out = shared[words - 1];
}

GW_KERNEL GW_COOPERATIVE void meet(void)
{
    gw_sync(gw_this_grid());
}

#include <gridwork/kernel.h>

/* Takes the value of the item at `own xor partner`, with only a sub-group's sync between. */
GW_KERNEL GW_GROUP_SIZE(128) void swap(int *data, unsigned partner)
{
    GW_SHARED int slots[128];
    int kept[4] = {0};
    kept[partner % 4] = (int)gw_group_size(0);
    slots[gw_local_id(0)] = data[gw_global_id(0)];
    gw_sync(gw_this_subgroup());
    data[gw_global_id(0)] = slots[gw_local_id(0) ^ partner] + kept[partner % 4];
}

GW_KERNEL void count_lanes(int *counts)
{
    gw_atomic_add(&counts[gw_rank(gw_this_subgroup())], 1);
}

GW_KERNEL GW_PARAM(SURPLUS, 0, 1) void raise_flag(int *flag)
{
    flag[SURPLUS * 1000L] = 1;
}

#include <gridwork/kernel.h>

/* Reverses each group of four, and counts the items. */
GW_KERNEL GW_PARAM(UNUSED, 1, 2) GW_GROUP_SIZE(4) void reverse(int *values, int *count)
{
    GW_SHARED int held[4];
    int *const more = (int *)gw_dynamic_shared();
    held[gw_local_id(0)] = more[gw_local_id(0)] = values[gw_global_id(0)];
    gw_barrier();
    values[gw_global_id(0)] = (held[3 - gw_local_id(0)] + more[3 - gw_local_id(0)]) / 2;
    gw_fence(GW_SCOPE_DEVICE);
    gw_atomic_add(count, 1);
}

GW_KERNEL GW_COOPERATIVE GW_GROUP_SIZE(4) void swap_groups(int *values)
{
    GW_SHARED int held[4];
    held[gw_local_id(0)] = values[gw_global_id(0) ^ 4];
    gw_sync(gw_this_grid());
    values[gw_global_id(0)] = held[gw_local_id(0)];
}

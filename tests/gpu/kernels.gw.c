/* Kernels whose images the tests read and load. None of them is run. */
#include "arguments.h"

#include <gridwork/kernel.h>

GW_KERNEL void plain(size_t *out)
{
    out[gw_global_id(0)] = gw_global_id(1);
}

GW_KERNEL void mixed(char letter, float *GW_RESTRICT out, padded pair, gw_float4 quad, short last)
{
    out[gw_global_id(0)] = (float)(letter + pair.number + pair.letter + last) + quad.w;
}

GW_KERNEL GW_GROUP_SIZE(8, 4, 2) void shaped(unsigned *out)
{
    out[gw_local_id(2)] = gw_group_size(0) * gw_group_size(1);
}

GW_KERNEL GW_GROUP_SIZE(1, 64) void column(unsigned *out)
{
    out[gw_local_id(1)] = 1;
}

GW_KERNEL GW_MAX_GROUP_SIZE(16, 12) void per_axis(unsigned *out)
{
    *out = 1;
}

GW_KERNEL GW_MAX_GROUP_SIZE(64, 64) GW_MAX_GROUP_ITEMS(96) void product(unsigned *out)
{
    *out = 1;
}

/* Needs more registers than its declared residency leaves. */
GW_KERNEL GW_PARAM(GROUPS, 1, 8) GW_GROUP_SIZE(256)
    GW_MIN_RESIDENT_GROUPS(GROUPS) void resident(volatile float *data)
{
    float held[96];
    GW_UNROLL(96)
    for (int i = 0; i < 96; i++) held[i] = data[i];
    GW_UNROLL(96)
    for (int i = 0; i < 96; i++) data[i] = held[95 - i];
}

GW_KERNEL void both_shared(int *out)
{
    GW_SHARED int fixed;
    int *const dynamic = (int *)gw_dynamic_shared();
    fixed = out[0];
    dynamic[gw_local_id(0)] = out[1];
    gw_barrier();
    out[2] = fixed + dynamic[1];
}

GW_KERNEL void in_subgroups(int *data)
{
    const gw_group subgroup = gw_this_subgroup(), eight = gw_fixed_size_group(8);
    int value = gw_reduce(subgroup, data[gw_global_id(0)], GW_ADD);
    value += gw_scan_exclusive(eight, value, GW_MAX) + gw_shuffle_down(subgroup, value, 1);
    gw_sync(eight);
    value += gw_broadcast(gw_ballot_group(value > 0), value, 0) + (int)gw_ballot(subgroup, value == 3);
    data[gw_global_id(0)] = value;
}

GW_KERNEL void in_groups(int *data)
{
    data[gw_global_id(0)] = gw_reduce(gw_this_group(), data[gw_global_id(0)], GW_ADD);
}

GW_KERNEL void publishes(unsigned *flag, float *least)
{
    gw_atomic_min(least, 1.0f);
    gw_fence(GW_SCOPE_DEVICE);
    gw_atomic_store_release(flag, gw_atomic_add(flag + 1, 1) + gw_atomic_load_acquire(flag + 2));
}

GW_KERNEL void restricted(const float *GW_RESTRICT in, float *GW_RESTRICT out, float *GW_RESTRICT other)
{
    out[0] = in[gw_global_id(0)];
    other[0] = 1;
    other[1] = out[0];
}

GW_KERNEL void asserts(const int *data)
{
    assert(data[gw_global_id(0)] > 0);
}

GW_KERNEL GW_COOPERATIVE void meets(void)
{
    gw_sync(gw_this_grid());
}

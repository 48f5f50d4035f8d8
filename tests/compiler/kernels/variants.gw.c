#include <gridwork/kernel.h>

enum { EDGE = 4 };
#define SIZES 64, 128, 4 * 64

GW_KERNEL GW_PARAM(BLOCK, SIZES) GW_GROUP_SIZE(BLOCK) void reverse(int *reverse)
{
    GW_SHARED int part[BLOCK];
#if 0
    {
#endif
    part[gw_local_id(0)] = (int)gw_local_id(0);
    gw_barrier();
    reverse[gw_local_id(0)] = part[BLOCK - 1 - gw_local_id(0)];
}

GW_KERNEL GW_PARAM(BLOCK, -1, 0, 2) GW_PARAM(DEPTH, 1, 2) GW_REQUIRE(BLOCK != 0) GW_REQUIRE(BLOCK != DEPTH)
    GW_MAX_GROUP_ITEMS(64 / (BLOCK * BLOCK)) void pair(int *out)
{
    *out = 10 * BLOCK + DEPTH;
}

GW_KERNEL GW_GROUP_SIZE(EDGE, sizeof(double)) GW_MAX_GROUP_SIZE(EDGE, 2 * EDGE, 3) GW_MAX_GROUP_ITEMS(32)
    GW_SUBGROUP_SIZE(GW_MAX_SUBGROUP_SIZE) GW_MIN_RESIDENT_GROUPS(2) void limited(void)
{
}

GW_FUNC int sum_over(gw_group set, int value)
{
    return gw_reduce(set, value, GW_ADD);
}

GW_KERNEL void group_sum(int *out)
{
    *out = sum_over(gw_this_group(), 1);
}

GW_KERNEL void subgroup_sum(int *out)
{
    *out = sum_over(gw_this_subgroup(), 1);
}

/* math.h has a function of this name, so only gwcc can compile it. */
#ifndef GW_IMPL_EDITOR
GW_KERNEL void gamma(int *out)
{
    *out = __LINE__;
}
#endif

#define NAME by_ten
#define FACTOR 10
#include "scaled.h"
#define NAME by_hundred
#define FACTOR 100
#include "scaled.h"

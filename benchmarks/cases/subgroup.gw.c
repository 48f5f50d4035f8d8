/* The same sums as reduce, by shuffles within each sub-group and then within the first. */
#include "bench_kernel.h"

GW_FUNC float subgroup_sum(float value)
{
    for (unsigned offset = gw_subgroup_size() / 2; offset > 0; offset >>= 1)
        value += gw_shuffle_xor(gw_this_subgroup(), value, offset);
    return value;
}

GW_KERNEL BENCH_GROUP_SIZE(256) void subgroup(const float *GW_RESTRICT in, float *GW_RESTRICT out, int n)
{
    GW_SHARED float part[256 / GW_MIN_SUBGROUP_SIZE];
    const int i = (int)gw_global_id(0), lane = (int)gw_rank(gw_this_subgroup()),
              index = (int)gw_subgroup_id();
    float value = subgroup_sum(i < n ? in[i] : 0.0f);
    if (lane == 0) part[index] = value;
    gw_barrier();
    if (index == 0) {
        value = subgroup_sum(lane < 256 / (int)gw_subgroup_size() ? part[lane] : 0.0f);
        if (gw_local_id(0) == 0) out[gw_group_id(0)] = value;
    }
}

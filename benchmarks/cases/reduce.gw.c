/* A tree sum in shared memory: a barrier at each level, and ever fewer items at work. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void reduce(const float *GW_RESTRICT in, float *GW_RESTRICT out, int n)
{
    GW_SHARED float sums[256];
    const int local = (int)gw_local_id(0), i = (int)gw_global_id(0);
    sums[local] = i < n ? in[i] : 0.0f;
    gw_barrier();
    for (int offset = 128; offset > 0; offset >>= 1) {
        if (local < offset) sums[local] += sums[local + offset];
        gw_barrier();
    }
    if (local == 0) out[gw_group_id(0)] = sums[0];
}

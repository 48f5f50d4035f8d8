/* A grid-stride loop: m groups each sum their share of the products of n pairs. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void gridstride(const float *GW_RESTRICT a, const float *GW_RESTRICT b,
                                                float *GW_RESTRICT out, int n)
{
    GW_SHARED float sums[256];
    const int local = (int)gw_local_id(0);
    float sum = 0.0f;
    for (int i = (int)gw_global_id(0); i < n; i += (int)gw_global_size(0)) sum += a[i] * b[i];
    sums[local] = sum;
    gw_barrier();
    for (int offset = 128; offset > 0; offset >>= 1) {
        if (local < offset) sums[local] += sums[local + offset];
        gw_barrier();
    }
    if (local == 0) out[gw_group_id(0)] = sums[0];
}

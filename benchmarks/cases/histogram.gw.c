/* Shared atomics: each group counts the low bytes of its own run of 256 * m values. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void histogram(const int *GW_RESTRICT in, int *GW_RESTRICT out, int m)
{
    GW_SHARED int bins[256];
    const int local = (int)gw_local_id(0), base = (int)gw_group_id(0) * 256 * m + local;
    bins[local] = 0;
    gw_barrier();
    for (int k = 0; k < m; k++) gw_atomic_add(&bins[in[base + k * 256] & 255], 1);
    gw_barrier();
    gw_atomic_add(&out[local], bins[local]);
}

/* An inclusive prefix sum within each group, in doubling steps. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void scan(const int *GW_RESTRICT in, int *GW_RESTRICT out)
{
    GW_SHARED int sums[256];
    const int local = (int)gw_local_id(0), i = (int)gw_global_id(0);
    sums[local] = in[i];
    gw_barrier();
    for (int offset = 1; offset < 256; offset <<= 1) {
        const int earlier = local >= offset ? sums[local - offset] : 0;
        gw_barrier();
        sums[local] += earlier;
        gw_barrier();
    }
    out[i] = sums[local];
}

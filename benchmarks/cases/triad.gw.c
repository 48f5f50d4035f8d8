/* Memory bandwidth: two streams in, one out. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void triad(const float *GW_RESTRICT a, const float *GW_RESTRICT b,
                                           float *GW_RESTRICT out, int n)
{
    const int i = (int)gw_global_id(0);
    if (i < n) out[i] = a[i] + 3.0f * b[i];
}

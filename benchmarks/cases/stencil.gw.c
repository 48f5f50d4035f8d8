/* Five-point average of an n x n field, leaving its border alone. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(16, 16) void stencil(const float *GW_RESTRICT in, float *GW_RESTRICT out, int n)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

/* The product of two n x n matrices through 16 x 16 shared tiles; n is a multiple of 16. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(16, 16) void matmul(const float *GW_RESTRICT a, const float *GW_RESTRICT b,
                                               float *GW_RESTRICT out, int n)
{
    GW_SHARED float tile_a[16][16], tile_b[16][16];
    const int x = (int)gw_local_id(0), y = (int)gw_local_id(1);
    const int column = (int)gw_global_id(0), row = (int)gw_global_id(1);
    float sum = 0.0f;
    for (int t = 0; t < n; t += 16) {
        tile_a[y][x] = a[row * n + t + x];
        tile_b[y][x] = b[(t + y) * n + column];
        gw_barrier();
        for (int k = 0; k < 16; k++) sum += tile_a[y][k] * tile_b[k][x];
        gw_barrier();
    }
    out[row * n + column] = sum;
}

/* Bytes and clamped coordinates: a 3 x 3 filter on an n x n grey picture. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(16, 16) void sharpen(const uint8_t *GW_RESTRICT in, uint8_t *GW_RESTRICT out,
                                                int n)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    if (x >= n || y >= n) return;
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            const int row = gw_min(gw_max(y + dy, 0), n - 1), column = gw_min(gw_max(x + dx, 0), n - 1);
            sum += (dx == 0 && dy == 0 ? 16 : -1) * in[row * n + column];
        }
    out[y * n + x] = (uint8_t)gw_min(gw_max(sum / 8, 0), 255);
}

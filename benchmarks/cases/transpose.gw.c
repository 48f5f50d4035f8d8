/* An n x n transpose through a padded shared tile; n is a multiple of 16. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(16, 16) void transpose(const float *GW_RESTRICT in, float *GW_RESTRICT out, int n)
{
    GW_SHARED float tile[16][17];
    const int x = (int)gw_local_id(0), y = (int)gw_local_id(1);
    const int x0 = (int)gw_group_id(0) * 16, y0 = (int)gw_group_id(1) * 16;
    tile[y][x] = in[(y0 + y) * n + x0 + x];
    gw_barrier();
    out[(x0 + y) * n + y0 + x] = tile[x][y];
}

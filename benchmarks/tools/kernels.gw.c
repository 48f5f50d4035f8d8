#include <gridwork/kernel.h>

GW_KERNEL GW_GROUP_SIZE(1) void tick(unsigned *count)
{
    ++*count;
}

/* The product of two n x n matrices through shared tiles; n is a multiple of 32. */
GW_KERNEL GW_PARAM(COLUMNS, 8, 16, 32) GW_PARAM(ROWS, 8, 32)
    GW_GROUP_SIZE(COLUMNS, ROWS) void matmul(const float *GW_RESTRICT a, const float *GW_RESTRICT b,
                                             float *GW_RESTRICT out, int n)
{
    GW_SHARED float tile_a[ROWS][COLUMNS], tile_b[COLUMNS][COLUMNS];
    const int x = (int)gw_local_id(0), y = (int)gw_local_id(1);
    const int column = (int)gw_global_id(0), row = (int)gw_global_id(1);
    float sum = 0.0f;
    for (int t = 0; t < n; t += COLUMNS) {
        tile_a[y][x] = a[row * n + t + x];
        for (int k = y; k < COLUMNS; k += ROWS) tile_b[k][x] = b[(t + k) * n + column];
        gw_barrier();
        for (int k = 0; k < COLUMNS; k++) sum += tile_a[y][k] * tile_b[k][x];
        gw_barrier();
    }
    out[row * n + column] = sum;
}

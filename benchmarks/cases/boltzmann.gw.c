/* Eighteen streams and a private array: one D2Q9 lattice Boltzmann step on a periodic n x n grid. */
#include "bench_kernel.h"

GW_CONSTANT int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
GW_CONSTANT float weight[9] = {4 / 9.0f,  1 / 9.0f,  1 / 9.0f,  1 / 9.0f, 1 / 9.0f,
                               1 / 36.0f, 1 / 36.0f, 1 / 36.0f, 1 / 36.0f};

GW_KERNEL BENCH_GROUP_SIZE(16, 16) void boltzmann(const float *GW_RESTRICT in, float *GW_RESTRICT out, int n)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    if (x >= n || y >= n) return;
    float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int q = 0; q < 9; q++) {
        f[q] = in[(q * n + (y - step_y[q] + n) % n) * n + (x - step_x[q] + n) % n];
        density += f[q], ux += f[q] * (float)step_x[q], uy += f[q] * (float)step_y[q];
    }
    ux /= density, uy /= density;
    for (int q = 0; q < 9; q++) {
        const float along = ux * (float)step_x[q] + uy * (float)step_y[q];
        const float settled =
            weight[q] * density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
        out[(q * n + y) * n + x] = f[q] + 0.6f * (settled - f[q]);
    }
}

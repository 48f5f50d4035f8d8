/* A divergent loop: escape counts, up to m, over n x n points. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(16, 16) void mandelbrot(int *GW_RESTRICT out, int n, int m)
{
    const int px = (int)gw_global_id(0), py = (int)gw_global_id(1);
    const float step = 3.0f / (float)n, cx = (float)px * step - 2.0f, cy = (float)py * step - 1.5f;
    float x = 0.0f, y = 0.0f;
    int count = 0;
    while (count < m && x * x + y * y <= 4.0f) {
        const float next_x = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next_x;
        count++;
    }
    out[py * n + px] = count;
}

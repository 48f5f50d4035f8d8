/* Butterflies in shared memory: each group transforms 512 complex points, in Stockham's order. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void fft(const gw_float2 *GW_RESTRICT in, gw_float2 *GW_RESTRICT out)
{
    GW_SHARED float re[2][512], im[2][512];
    const int t = (int)gw_local_id(0), base = (int)gw_group_id(0) * 512;
    for (int half = 0; half < 512; half += 256) {
        const gw_float2 point = in[base + half + t];
        re[0][half + t] = point.x, im[0][half + t] = point.y;
    }
    gw_barrier();
    int from = 0;
    for (int span = 1; span < 512; span *= 2, from ^= 1) {
        const int k = t & (span - 1), j = 2 * t - k;
        const float angle = -3.14159265f * (float)k / (float)span, c = cos(angle), s = sin(angle);
        const float ar = re[from][t], ai = im[from][t], xr = re[from][t + 256], xi = im[from][t + 256];
        const float br = xr * c - xi * s, bi = xr * s + xi * c;
        re[from ^ 1][j] = ar + br, im[from ^ 1][j] = ai + bi;
        re[from ^ 1][j + span] = ar - br, im[from ^ 1][j + span] = ai - bi;
        gw_barrier();
    }
    for (int half = 0; half < 512; half += 256) {
        const gw_float2 point = {re[from][half + t], im[from][half + t]};
        out[base + half + t] = point;
    }
}

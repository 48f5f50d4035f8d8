/* One explicit update of the real part of a wave function on a periodic n x n x m grid, by the
 * Schroedinger equation in Visscher's staggered scheme. */
#include "both_languages.h"

GW_KERNEL void wave_packet(GLOBAL const float *GW_RESTRICT re, GLOBAL const float *GW_RESTRICT im,
                           GLOBAL const float *GW_RESTRICT potential, GLOBAL float *GW_RESTRICT next, int n,
                           int m)
{
    int i = (int)gw_global_id(0);
    if (i >= n * n * m) return;
    int x = i % n, y = i / n % n, z = i / (n * n);

    const float dt = 0.002f, dx = 0.2f;
    float around = im[(z * n + y) * n + (x + 1) % n] + im[(z * n + y) * n + (x + n - 1) % n] +
                   im[(z * n + (y + 1) % n) * n + x] + im[(z * n + (y + n - 1) % n) * n + x] +
                   im[((z + 1) % m * n + y) * n + x] + im[((z + m - 1) % m * n + y) * n + x];
    float laplacian = (around - 6.0f * im[i]) / (dx * dx);
    next[i] = re[i] + dt * (-0.5f * laplacian + potential[i] * im[i]);
}

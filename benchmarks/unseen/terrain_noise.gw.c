/* An n x n height map from m octaves of gradient noise. Each group of 16 x 16 caches the permutation. */
#include "both_languages.h"

GW_CONSTANT float grad_x[8] = {1, -1, 0, 0, 0.7071f, -0.7071f, 0.7071f, -0.7071f};
GW_CONSTANT float grad_y[8] = {0, 0, 1, -1, 0.7071f, 0.7071f, -0.7071f, -0.7071f};

GW_FUNC float corner(LOCAL const int *perm, int ix, int iy, float dx, float dy)
{
    int h = perm[(perm[ix & 255] + iy) & 255] & 7;
    return grad_x[h] * dx + grad_y[h] * dy;
}

GW_FUNC float fade_between(float a, float b, float t)
{
    return a + (b - a) * t * t * t * (t * (t * 6.0f - 15.0f) + 10.0f);
}

GW_KERNEL void terrain_noise(GLOBAL const int *permutation, GLOBAL float *height, int n, int m)
{
    GW_SHARED int perm[256];
    int tid = (int)(gw_local_id(1) * 16 + gw_local_id(0));
    perm[tid] = permutation[tid];
    gw_barrier();

    int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    if (x >= n || y >= n) return;
    float sum = 0, amplitude = 1, frequency = 0.011f;
    for (int octave = 0; octave < m; octave++) {
        float px = x * frequency, py = y * frequency;
        int ix = (int)floor(px), iy = (int)floor(py);
        float u = px - ix, v = py - iy;
        float low = fade_between(corner(perm, ix, iy, u, v), corner(perm, ix + 1, iy, u - 1, v), u);
        float high =
            fade_between(corner(perm, ix, iy + 1, u, v - 1), corner(perm, ix + 1, iy + 1, u - 1, v - 1), u);
        sum += amplitude * fade_between(low, high, v);
        amplitude *= 0.5f;
        frequency *= 2.0f;
    }
    height[y * n + x] = sum;
}

/* Radio interferometry: an n x n image of the sky by a direct Fourier sum over m weighted visibilities. */
#include "both_languages.h"

GW_KERNEL void dirty_image(GLOBAL const gw_float4 *uvw_weight, GLOBAL const gw_float2 *visibilities,
                           GLOBAL float *image, int n, int m)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    if (x >= n || y >= n) return;
    const float cell = 0.1f / (float)n;
    const float east = (float)(x - n / 2) * cell, north = (float)(y - n / 2) * cell;
    const float up = sqrt(1.0f - east * east - north * north) - 1.0f;

    float sum = 0, weights = 0;
    for (int k = 0; k < m; k++) {
        const gw_float4 b = uvw_weight[k];
        const gw_float2 v = visibilities[k];
        float phase = 6.2831853f * (b.x * east + b.y * north + b.z * up);
        sum += b.w * (v.x * cos(phase) - v.y * sin(phase));
        weights += b.w;
    }
    image[y * n + x] = sum / weights;
}

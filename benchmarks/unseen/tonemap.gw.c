/* Exposure, vignette, a filmic curve and sRGB encoding for an n x m HDR image. */
#include "both_languages.h"

GW_FUNC float to_display(float v)
{
    v = v * (2.51f * v + 0.03f) / (v * (2.43f * v + 0.59f) + 0.14f);
    v = fmin(fmax(v, 0.0f), 1.0f);
    return v <= 0.0031308f ? 12.92f * v : 1.055f * pow(v, 1.0f / 2.4f) - 0.055f;
}

GW_KERNEL void tonemap(GLOBAL const gw_float4 *hdr, GLOBAL const float *exposure, GLOBAL gw_float4 *out,
                       int n, int m)
{
    int x = (int)gw_global_id(0);
    int y = (int)gw_global_id(1);
    if (x >= n || y >= m) return;

    float u = (x + 0.5f) / n - 0.5f;
    float v = (y + 0.5f) / m - 0.5f;
    float gain = exp2(exposure[0]) * (1.0f - 0.8f * (u * u + v * v));
    gw_float4 c = hdr[y * n + x];
    c.x = to_display(c.x * gain);
    c.y = to_display(c.y * gain);
    c.z = to_display(c.z * gain);
    out[y * n + x] = c;
}

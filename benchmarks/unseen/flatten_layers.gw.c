/* Flattens m RGBA layers of n pixels onto white, each with its own opacity and blend mode. */
#include "both_languages.h"

GW_FUNC int blend_channel(int below, int above, int mode, int alpha)
{
    int value;
    switch (mode) {
    case 1: value = below * above / 255; break;                                           /* multiply */
    case 2: value = 255 - (255 - below) * (255 - above) / 255; break;                     /* screen */
    case 3: value = above == 255 ? 255 : gw_min(255, below * 255 / (255 - above)); break; /* dodge */
    default: value = above;
    }
    return (value * alpha + below * (255 - alpha) + 127) / 255;
}

GW_KERNEL void flatten_layers(GLOBAL const gw_uchar4 *layers, GLOBAL const int *modes,
                              GLOBAL const int *opacity, GLOBAL gw_uchar4 *out, int n, int m)
{
    int i = (int)gw_global_id(0);
    if (i >= n) return;

    int r = 255, g = 255, b = 255;
    for (int layer = 0; layer < m; layer++) {
        gw_uchar4 p = layers[layer * n + i];
        int alpha = p.w * opacity[layer] / 255;
        if (alpha == 0) continue;
        r = blend_channel(r, p.x, modes[layer], alpha);
        g = blend_channel(g, p.y, modes[layer], alpha);
        b = blend_channel(b, p.z, modes[layer], alpha);
    }
    gw_uchar4 result;
    result.x = (uint8_t)r;
    result.y = (uint8_t)g;
    result.z = (uint8_t)b;
    result.w = 255;
    out[i] = result;
}

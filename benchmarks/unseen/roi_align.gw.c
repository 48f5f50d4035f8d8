/* RoI align: pools each of n regions of an m-channel feature map to 7 x 7 by averaging bilinear samples. */
#include "roi_align.h"
#include "both_languages.h"

GW_FUNC float bilinear(GLOBAL const float *plane, float x, float y)
{
    x = fmin(fmax(x, 0.0f), (float)(MAP_SIDE - 1));
    y = fmin(fmax(y, 0.0f), (float)(MAP_SIDE - 1));
    int x0 = (int)x, y0 = (int)y;
    int x1 = gw_min(x0 + 1, MAP_SIDE - 1), y1 = gw_min(y0 + 1, MAP_SIDE - 1);
    float fx = x - (float)x0, fy = y - (float)y0;
    float upper = plane[y0 * MAP_SIDE + x0] * (1 - fx) + plane[y0 * MAP_SIDE + x1] * fx;
    float lower = plane[y1 * MAP_SIDE + x0] * (1 - fx) + plane[y1 * MAP_SIDE + x1] * fx;
    return upper * (1 - fy) + lower * fy;
}

GW_KERNEL void roi_align(GLOBAL const float *features, GLOBAL const region *regions, GLOBAL float *out, int n,
                         int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n * m * POOLED * POOLED) return;
    const int px = i % POOLED, py = i / POOLED % POOLED;
    const int channel = i / (POOLED * POOLED) % m;
    const region r = regions[i / (POOLED * POOLED * m)];
    GLOBAL const float *plane = features + (r.image * m + channel) * MAP_SIDE * MAP_SIDE;

    const float bin_w = r.width / POOLED, bin_h = r.height / POOLED;
    const int nx = (int)ceil(bin_w), ny = (int)ceil(bin_h);
    float sum = 0;
    for (int sy = 0; sy < ny; sy++) {
        float y = r.y + bin_h * ((float)py + ((float)sy + 0.5f) / (float)ny);
        for (int sx = 0; sx < nx; sx++) {
            float x = r.x + bin_w * ((float)px + ((float)sx + 0.5f) / (float)nx);
            sum += bilinear(plane, x, y);
        }
    }
    out[i] = sum / (float)(nx * ny);
}

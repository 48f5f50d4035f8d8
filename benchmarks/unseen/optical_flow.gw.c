/* Lucas-Kanade optical flow between two n x m grey frames, over 5 x 5 windows. */
#include "both_languages.h"

#define TILE 16
#define R 2
#define SPAN (TILE + 2 * R)

GW_KERNEL void optical_flow(GLOBAL const uint8_t *before, GLOBAL const uint8_t *after, GLOBAL gw_float2 *flow,
                            int n, int m)
{
    GW_SHARED float ix[SPAN][SPAN];
    GW_SHARED float iy[SPAN][SPAN];
    GW_SHARED float it[SPAN][SPAN];
    int tx = (int)gw_local_id(0), ty = (int)gw_local_id(1);
    int left = (int)gw_group_id(0) * TILE, top = (int)gw_group_id(1) * TILE;
    for (int j = ty; j < SPAN; j += TILE) {
        for (int i = tx; i < SPAN; i += TILE) {
            int p = gw_min(gw_max(top + j - R, 1), m - 2) * n + gw_min(gw_max(left + i - R, 1), n - 2);
            ix[j][i] = 0.5f * (before[p + 1] - before[p - 1]);
            iy[j][i] = 0.5f * (before[p + n] - before[p - n]);
            it[j][i] = (float)(after[p] - before[p]);
        }
    }
    gw_barrier();
    if (left + tx >= n || top + ty >= m) return;

    float xx = 0, xy = 0, yy = 0, xt = 0, yt = 0;
    for (int j = ty; j <= ty + 2 * R; j++) {
        for (int i = tx; i <= tx + 2 * R; i++) {
            xx += ix[j][i] * ix[j][i];
            xy += ix[j][i] * iy[j][i];
            yy += iy[j][i] * iy[j][i];
            xt += ix[j][i] * it[j][i];
            yt += iy[j][i] * it[j][i];
        }
    }
    float det = xx * yy - xy * xy;
    gw_float2 motion;
    motion.x = det > 10.0f ? (xy * yt - yy * xt) / det : 0.0f;
    motion.y = det > 10.0f ? (xy * xt - xx * yt) / det : 0.0f;
    flow[(top + ty) * n + left + tx] = motion;
}

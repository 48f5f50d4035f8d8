/* Compresses an n x n RGBA texture to BC1. The end colours of a 4 x 4 block span its bounding box. */
#include "both_languages.h"

GW_FUNC uint32_t pack565(int r, int g, int b)
{
    return (uint32_t)((r >> 3) << 11 | (g >> 2) << 5 | b >> 3);
}

GW_KERNEL void bc1_encode(GLOBAL const gw_uchar4 *texture, GLOBAL uint32_t *blocks, int n, int m)
{
    const int bx = (int)gw_global_id(0), by = (int)gw_global_id(1);
    if (bx >= n / 4 || by >= n / 4) return;
    int texel[16][3], low[3] = {255, 255, 255}, high[3] = {0, 0, 0};
    for (int i = 0; i < 16; i++) {
        const gw_uchar4 p = texture[(by * 4 + i / 4) * n + bx * 4 + i % 4];
        texel[i][0] = p.x;
        texel[i][1] = p.y;
        texel[i][2] = p.z;
        for (int c = 0; c < 3; c++) {
            low[c] = gw_min(low[c], texel[i][c]);
            high[c] = gw_max(high[c], texel[i][c]);
        }
    }
    const int thirds[4] = {3, 0, 2, 1};
    uint32_t indices = 0;
    for (int i = 0; i < 16; i++) {
        int best = 0, best_error = 1 << 30;
        for (int k = 0; k < 4; k++) {
            int error = 0;
            for (int c = 0; c < 3; c++) {
                int d = texel[i][c] - (thirds[k] * high[c] + (3 - thirds[k]) * low[c]) / 3;
                error += d * d;
            }
            if (error < best_error) {
                best_error = error;
                best = k;
            }
        }
        indices |= (uint32_t)best << (2 * i);
    }
    const uint32_t first = pack565(high[0], high[1], high[2]), second = pack565(low[0], low[1], low[2]);
    blocks[2 * (by * (n / 4) + bx)] = first | second << 16;
    blocks[2 * (by * (n / 4) + bx) + 1] = first == second ? 0u : indices;
}

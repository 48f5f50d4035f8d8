/* The D8 flow direction of each cell of an n x m elevation model: a bit for the steepest way down, or 0. */
#include "both_languages.h"

GW_CONSTANT int offset_x[8] = {1, 1, 0, -1, -1, -1, 0, 1};
GW_CONSTANT int offset_y[8] = {0, 1, 1, 1, 0, -1, -1, -1};
#define NO_DATA (-9999.0f)

GW_KERNEL void flow_direction(GLOBAL const float *dem, GLOBAL int *out, int n, int m)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    if (x >= n || y >= m) return;
    const float here = dem[y * n + x];
    if (here == NO_DATA) {
        out[y * n + x] = -1;
        return;
    }
    float steepest = 0;
    int code = 0;
    for (int k = 0; k < 8; k++) {
        int nx = x + offset_x[k], ny = y + offset_y[k];
        if (nx < 0 || nx >= n || ny < 0 || ny >= m) continue;
        float there = dem[ny * n + nx];
        if (there == NO_DATA) continue;
        float drop = here - there;
        if (k & 1) drop *= 0.70710678f;
        if (drop > steepest) {
            steepest = drop;
            code = 1 << k;
        }
    }
    out[y * n + x] = code;
}

/* One Lax-Friedrichs step of the shallow-water equations on a periodic n x m grid. The output holds the new
 * depth, then the two momenta. */
#include "both_languages.h"

#define SIDE 16

GW_KERNEL void shallow_water(GLOBAL const float *depth, GLOBAL const float *flow_x,
                             GLOBAL const float *flow_y, GLOBAL float *out, int n, int m)
{
    GW_SHARED float h[SIDE + 2][SIDE + 2];
    GW_SHARED float p[SIDE + 2][SIDE + 2];
    GW_SHARED float q[SIDE + 2][SIDE + 2];
    const int tx = (int)gw_local_id(0), ty = (int)gw_local_id(1);
    const int left = (int)gw_group_id(0) * SIDE, top = (int)gw_group_id(1) * SIDE;
    for (int k = ty * SIDE + tx; k < (SIDE + 2) * (SIDE + 2); k += SIDE * SIDE) {
        int row = k / (SIDE + 2), col = k % (SIDE + 2);
        int source = (top + row - 1 + m) % m * n + (left + col - 1 + n) % n;
        h[row][col] = depth[source];
        p[row][col] = flow_x[source];
        q[row][col] = flow_y[source];
    }
    gw_barrier();

    const int x = left + tx, y = top + ty, i = tx + 1, j = ty + 1;
    if (x >= n || y >= m) return;
    const float g = 9.81f, c = 0.05f;
    float he = h[j][i + 1], hw = h[j][i - 1], hn = h[j + 1][i], hs = h[j - 1][i];
    float pe = p[j][i + 1], pw = p[j][i - 1], pn = p[j + 1][i], ps = p[j - 1][i];
    float qe = q[j][i + 1], qw = q[j][i - 1], qn = q[j + 1][i], qs = q[j - 1][i];
    float dp = pe * pe / he - pw * pw / hw + 0.5f * g * (he * he - hw * hw) + pn * qn / hn - ps * qs / hs;
    float dq = qn * qn / hn - qs * qs / hs + 0.5f * g * (hn * hn - hs * hs) + pe * qe / he - pw * qw / hw;
    out[y * n + x] = 0.25f * (he + hw + hn + hs) - c * (pe - pw + qn - qs);
    out[(m + y) * n + x] = 0.25f * (pe + pw + pn + ps) - c * dp;
    out[(2 * m + y) * n + x] = 0.25f * (qe + qw + qn + qs) - c * dq;
}

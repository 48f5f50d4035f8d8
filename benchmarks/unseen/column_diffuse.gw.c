/* One implicit step of vertical diffusion in n air columns of m levels (at most 64), by the Thomas
 * algorithm. Fields are stored level by level. */
#include "both_languages.h"

#define MAX_LEVELS 64

GW_KERNEL void column_diffuse(GLOBAL const float *theta, GLOBAL const float *diffusivity,
                              GLOBAL const float *dz, GLOBAL float *out, int n, int m)
{
    const int col = (int)gw_global_id(0);
    if (col >= n) return;
    const float dt = 300.0f;
    float c[MAX_LEVELS], d[MAX_LEVELS];
    for (int k = 0; k < m; k++) {
        float below = 0, above = 0;
        if (k > 0) below = -2.0f * dt * diffusivity[(k - 1) * n + col] / (dz[k] * (dz[k] + dz[k - 1]));
        if (k < m - 1) above = -2.0f * dt * diffusivity[k * n + col] / (dz[k] * (dz[k] + dz[k + 1]));
        float diagonal = 1.0f - below - above;
        float rhs = theta[k * n + col];
        if (k > 0) {
            diagonal -= below * c[k - 1];
            rhs -= below * d[k - 1];
        }
        c[k] = above / diagonal;
        d[k] = rhs / diagonal;
    }
    for (int k = m - 2; k >= 0; k--) d[k] -= c[k] * d[k + 1];
    for (int k = 0; k < m; k++) out[k * n + col] = d[k];
}

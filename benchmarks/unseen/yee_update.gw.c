/* FDTD: advances the electric field on an n x n x m Yee grid from the curl of the magnetic field.
 * Each field is stored as three volumes, and each cell has a material with two coefficients. */
#include "both_languages.h"

GW_KERNEL void yee_update(GLOBAL const float *GW_RESTRICT e, GLOBAL const float *GW_RESTRICT h,
                          GLOBAL const uint8_t *GW_RESTRICT material,
                          GLOBAL const gw_float2 *GW_RESTRICT coefficients, GLOBAL float *GW_RESTRICT out,
                          int n, int m)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    if (x < 1 || y < 1 || x >= n || y >= n) return;
    const int plane = n * n, cells = plane * m;
    GLOBAL const float *hx = h;
    GLOBAL const float *hy = h + cells;
    GLOBAL const float *hz = h + 2 * cells;

    for (int z = 1; z < m; z++) {
        const int i = z * plane + y * n + x;
        const gw_float2 c = coefficients[material[i]];
        float curl_x = (hz[i] - hz[i - n]) - (hy[i] - hy[i - plane]);
        float curl_y = (hx[i] - hx[i - plane]) - (hz[i] - hz[i - 1]);
        float curl_z = (hy[i] - hy[i - 1]) - (hx[i] - hx[i - n]);
        out[i] = c.x * e[i] + c.y * curl_x;
        out[cells + i] = c.x * e[cells + i] + c.y * curl_y;
        out[2 * cells + i] = c.x * e[2 * cells + i] + c.y * curl_z;
    }
}

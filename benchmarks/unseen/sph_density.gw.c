/* The SPH density of n particles (mass in w), sorted into an m x m x m grid of cells one smoothing length
 * wide, with the poly6 kernel. */
#include "both_languages.h"

GW_KERNEL void sph_density(GLOBAL const gw_float4 *pos, GLOBAL const int *cell_start, GLOBAL float *density,
                           int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const float h = 1.0f / (float)m;
    const gw_float4 p = pos[i];
    const int cx = (int)(p.x / h), cy = (int)(p.y / h), cz = (int)(p.z / h);
    float sum = 0;
    for (int z = cz - 1; z <= cz + 1; z++) {
        for (int y = cy - 1; y <= cy + 1; y++) {
            for (int x = cx - 1; x <= cx + 1; x++) {
                if (x < 0 || y < 0 || z < 0 || x >= m || y >= m || z >= m) continue;
                int cell = (z * m + y) * m + x;
                for (int j = cell_start[cell]; j < cell_start[cell + 1]; j++) {
                    gw_float4 q = pos[j];
                    float dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z;
                    float r2 = dx * dx + dy * dy + dz * dz;
                    if (r2 < h * h) {
                        float d = h * h - r2;
                        sum += q.w * d * d * d;
                    }
                }
            }
        }
    }
    density[i] = sum * 315.0f / (64.0f * 3.14159265f * pow(h, 9.0f));
}

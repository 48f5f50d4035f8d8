/* Adds n lidar points to an m x m robot-centred map: a cell keeps its hits and its greatest height in mm. */
#include "both_languages.h"

GW_KERNEL void lidar_map(GLOBAL const gw_float4 *GW_RESTRICT points, GLOBAL const float *GW_RESTRICT pose,
                         GLOBAL int *GW_RESTRICT map, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const gw_float4 p = points[i];
    if (p.w < 0.05f || p.x * p.x + p.y * p.y < 1.0f) return; /* too faint, or the vehicle itself */

    const float x = pose[0] * p.x + pose[1] * p.y + pose[2] * p.z + pose[3];
    const float y = pose[4] * p.x + pose[5] * p.y + pose[6] * p.z + pose[7];
    const float z = pose[8] * p.x + pose[9] * p.y + pose[10] * p.z + pose[11];
    const int column = (int)floor(x / 0.2f) + m / 2, row = (int)floor(y / 0.2f) + m / 2;
    if (column < 0 || column >= m || row < 0 || row >= m || z < 0 || z > 4.0f) return;

    gw_atomic_add(&map[2 * (row * m + column)], 1);
    gw_atomic_max(&map[2 * (row * m + column) + 1], (int)(z * 1000.0f));
}

/* Whether each of n points lies inside a polygon of m vertices, by counting crossings, a tile at a time. */
#include "both_languages.h"

#define TILE 256

GW_KERNEL GW_GROUP_SIZE(256) void in_polygon(GLOBAL const gw_float2 *points, GLOBAL const gw_float2 *vertices,
                                             GLOBAL int *out, int n, int m)
{
    GW_SHARED gw_float2 from[TILE];
    GW_SHARED gw_float2 to[TILE];
    const int i = (int)gw_global_id(0), tid = (int)gw_local_id(0);
    const gw_float2 p = points[gw_min(i, n - 1)];
    int inside = 0;
    for (int base = 0; base < m; base += TILE) {
        if (base + tid < m) {
            from[tid] = vertices[base + tid];
            to[tid] = vertices[(base + tid + 1) % m];
        }
        gw_barrier();
        const int count = gw_min(TILE, m - base);
        for (int k = 0; k < count; k++) {
            gw_float2 a = from[k], b = to[k];
            if ((a.y > p.y) != (b.y > p.y) && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x)
                inside = !inside;
        }
        gw_barrier();
    }
    if (i < n) out[i] = inside;
}

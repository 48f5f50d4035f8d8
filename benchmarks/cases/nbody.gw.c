/* The acceleration of each body by all others, through a shared tile; w is the mass. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void nbody(const gw_float4 *GW_RESTRICT body, gw_float4 *GW_RESTRICT out,
                                           int n)
{
    GW_SHARED gw_float4 tile[256];
    const int local = (int)gw_local_id(0), i = (int)gw_global_id(0);
    const gw_float4 p = body[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int t = 0; t < n; t += 256) {
        tile[local] = body[t + local];
        gw_barrier();
        for (int j = 0; j < 256; j++) {
            const gw_float4 q = tile[j];
            const float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
            const float r = gw_rsqrt(dx * dx + dy * dy + dz * dz + 0.01f), f = q.w * r * r * r;
            ax += dx * f, ay += dy * f, az += dz * f;
        }
        gw_barrier();
    }
    const gw_float4 acceleration = {ax, ay, az, 0.0f};
    out[i] = acceleration;
}

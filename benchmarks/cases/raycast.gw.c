/* Divergent branches and an early exit: m spheres with shadows, in an n x n picture. w is the radius. */
#include "bench_kernel.h"

/* How far a ray of unit length goes to meet the sphere, or 0. */
GW_FUNC float distance_to(gw_float4 sphere, float ox, float oy, float oz, float dx, float dy, float dz)
{
    const float x = sphere.x - ox, y = sphere.y - oy, z = sphere.z - oz, along = x * dx + y * dy + z * dz;
    const float inside = along * along - (x * x + y * y + z * z) + sphere.w * sphere.w;
    if (inside <= 0.0f) return 0.0f;
    return along - sqrt(inside);
}

GW_KERNEL BENCH_GROUP_SIZE(16, 16) void raycast(const gw_float4 *GW_RESTRICT spheres, float *GW_RESTRICT out,
                                                int n, int m)
{
    const int px = (int)gw_global_id(0), py = (int)gw_global_id(1);
    if (px >= n || py >= n) return;
    const float u = (float)px / (float)n - 0.5f, v = (float)py / (float)n - 0.5f;
    const float dz = gw_rsqrt(u * u + v * v + 1.0f), dx = u * dz, dy = v * dz;
    float nearest = 100.0f, shade = 0.0f;
    int hit = -1;
    for (int i = 0; i < m; i++) {
        const float t = distance_to(spheres[i], 0.0f, 0.0f, 0.0f, dx, dy, dz);
        if (t > 0.0f && t < nearest) nearest = t, hit = i;
    }
    if (hit >= 0) {
        const gw_float4 s = spheres[hit];
        const float x = dx * nearest, y = dy * nearest, z = dz * nearest;
        float light = ((x - s.x) * 0.48f + (y - s.y) * 0.6f - (z - s.z) * 0.64f) / s.w;
        for (int i = 0; i < m && light > 0.0f; i++)
            if (i != hit && distance_to(spheres[i], x, y, z, 0.48f, 0.6f, -0.64f) > 0.0f) light = 0.0f;
        shade = 0.1f + fmax(light, 0.0f);
    }
    out[py * n + px] = shade;
}

/* Where each of n golf balls lands, with drag, lift and wind, in at most m steps. A shot is its speed,
 * elevation, azimuth and backspin. */
#include "both_languages.h"

GW_KERNEL void golf_carry(GLOBAL const gw_float4 *shots, GLOBAL const gw_float2 *wind,
                          GLOBAL gw_float2 *landing, int n, int m)
{
    int i = (int)gw_global_id(0);
    if (i >= n) return;

    const float dt = 0.02f, radius = 0.02135f, k = 0.0191f;
    gw_float4 shot = shots[i];
    float vx = shot.x * cos(shot.y) * cos(shot.z);
    float vy = shot.x * cos(shot.y) * sin(shot.z);
    float vz = shot.x * sin(shot.y);
    float x = 0, y = 0, z = 0, spin = shot.w;
    for (int t = 0; t < m; t++) {
        float ax = vx - wind[i].x, ay = vy - wind[i].y;
        float speed = sqrt(ax * ax + ay * ay + vz * vz);
        float ratio = spin * radius / speed;
        float drag = k * speed * (0.22f + 0.2f * ratio);
        float lift = k * speed * fmin(0.08f + 0.9f * ratio, 0.32f);
        vx -= (drag * ax + lift * vz) * dt;
        vy -= drag * ay * dt;
        vz += (lift * ax - drag * vz - 9.81f) * dt;
        x += vx * dt;
        y += vy * dt;
        z += vz * dt;
        spin *= 1.0f - 0.04f * dt;
        if (z < 0) {
            x -= vx * z / vz;
            y -= vy * z / vz;
            break;
        }
    }
    landing[i].x = x;
    landing[i].y = y;
}

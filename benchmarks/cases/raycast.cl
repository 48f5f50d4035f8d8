static float distance_to(float4 sphere, float ox, float oy, float oz, float dx, float dy, float dz)
{
    float x = sphere.x - ox, y = sphere.y - oy, z = sphere.z - oz, along = x * dx + y * dy + z * dz;
    float inside = along * along - (x * x + y * y + z * z) + sphere.w * sphere.w;
    if (inside <= 0.0f) return 0.0f;
    return along - sqrt(inside);
}

kernel void raycast(global const float4 *restrict spheres, global float *restrict out, int n, int m)
{
    int px = get_global_id(0), py = get_global_id(1);
    if (px >= n || py >= n) return;
    float u = (float)px / (float)n - 0.5f, v = (float)py / (float)n - 0.5f;
    float dz = rsqrt(u * u + v * v + 1.0f), dx = u * dz, dy = v * dz;
    float nearest = 100.0f, shade = 0.0f;
    int hit = -1;
    for (int i = 0; i < m; i++) {
        float t = distance_to(spheres[i], 0.0f, 0.0f, 0.0f, dx, dy, dz);
        if (t > 0.0f && t < nearest) nearest = t, hit = i;
    }
    if (hit >= 0) {
        float4 s = spheres[hit];
        float x = dx * nearest, y = dy * nearest, z = dz * nearest;
        float light = ((x - s.x) * 0.48f + (y - s.y) * 0.6f - (z - s.z) * 0.64f) / s.w;
        for (int i = 0; i < m && light > 0.0f; i++)
            if (i != hit && distance_to(spheres[i], x, y, z, 0.48f, 0.6f, -0.64f) > 0.0f) light = 0.0f;
        shade = 0.1f + fmax(light, 0.0f);
    }
    out[py * n + px] = shade;
}

kernel void nbody(global const float4 *restrict body, global float4 *restrict out, int n, int m)
{
    local float4 tile[256];
    int l = get_local_id(0), i = get_global_id(0);
    float4 p = body[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int t = 0; t < n; t += 256) {
        tile[l] = body[t + l];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 256; j++) {
            float4 q = tile[j];
            float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
            float r = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f), f = q.w * r * r * r;
            ax += dx * f, ay += dy * f, az += dz * f;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = (float4)(ax, ay, az, 0.0f);
}

kernel void fft(global const float2 *restrict in, global float2 *restrict out, int n, int m)
{
    local float re[2][512], im[2][512];
    int t = get_local_id(0), base = get_group_id(0) * 512;
    for (int part = 0; part < 512; part += 256) {
        float2 point = in[base + part + t];
        re[0][part + t] = point.x, im[0][part + t] = point.y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int from = 0;
    for (int span = 1; span < 512; span *= 2, from ^= 1) {
        int k = t & (span - 1), j = 2 * t - k;
        float angle = -3.14159265f * (float)k / (float)span, c = cos(angle), s = sin(angle);
        float ar = re[from][t], ai = im[from][t], xr = re[from][t + 256], xi = im[from][t + 256];
        float br = xr * c - xi * s, bi = xr * s + xi * c;
        re[from ^ 1][j] = ar + br, im[from ^ 1][j] = ai + bi;
        re[from ^ 1][j + span] = ar - br, im[from ^ 1][j + span] = ai - bi;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int part = 0; part < 512; part += 256)
        out[base + part + t] = (float2)(re[from][part + t], im[from][part + t]);
}

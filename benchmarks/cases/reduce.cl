kernel void reduce(global const float *restrict in, global float *restrict out, int n, int m)
{
    local float s[256];
    int l = get_local_id(0), i = get_global_id(0);
    s[l] = i < n ? in[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int o = 128; o > 0; o >>= 1) {
        if (l < o) s[l] += s[l + o];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0) out[get_group_id(0)] = s[0];
}

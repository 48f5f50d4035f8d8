kernel void scan(global const int *restrict in, global int *restrict out, int n, int m)
{
    local int s[256];
    int l = get_local_id(0), i = get_global_id(0);
    s[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int o = 1; o < 256; o <<= 1) {
        int t = l >= o ? s[l - o] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        s[l] += t;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = s[l];
}

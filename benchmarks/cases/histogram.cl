kernel void histogram(global const int *restrict in, global int *restrict out, int n, int m)
{
    local int bins[256];
    int l = get_local_id(0), base = get_group_id(0) * 256 * m + l;
    bins[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < m; k++) atomic_inc(&bins[in[base + k * 256] & 255]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[l], bins[l]);
}

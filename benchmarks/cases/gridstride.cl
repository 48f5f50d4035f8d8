kernel void gridstride(global const float *restrict a, global const float *restrict b,
                       global float *restrict out, int n, int m)
{
    local float sums[256];
    int t = get_local_id(0);
    float sum = 0.0f;
    for (int i = get_global_id(0); i < n; i += (int)get_global_size(0)) sum += a[i] * b[i];
    sums[t] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int offset = 128; offset > 0; offset >>= 1) {
        if (t < offset) sums[t] += sums[t + offset];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0) out[get_group_id(0)] = sums[0];
}

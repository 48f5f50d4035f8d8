kernel void attention(global const float *restrict queries, global const float *restrict keys,
                      global const float *restrict values, global float *restrict out, int n, int m)
{
    local float key_tile[64 * 32], value_tile[64 * 32];
    int t = get_local_id(0), i = get_global_id(0);
    float query[32], mixed[32], peak = -1e30f, total = 0.0f;
    for (int d = 0; d < 32; d++) query[d] = queries[i * 32 + d] * 0.17677670f, mixed[d] = 0.0f;
    for (int first = 0; first < m; first += 64) {
        for (int k = t; k < 64 * 32; k += 256)
            key_tile[k] = keys[first * 32 + k], value_tile[k] = values[first * 32 + k];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 64; j++) {
            float score = 0.0f;
            for (int d = 0; d < 32; d++) score += query[d] * key_tile[j * 32 + d];
            float new_peak = fmax(peak, score), fade = exp(peak - new_peak), share = exp(score - new_peak);
            for (int d = 0; d < 32; d++) mixed[d] = mixed[d] * fade + share * value_tile[j * 32 + d];
            total = total * fade + share, peak = new_peak;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int d = 0; d < 32; d++) out[i * 32 + d] = mixed[d] / total;
}

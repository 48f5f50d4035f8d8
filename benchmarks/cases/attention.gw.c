/* Large private arrays: n queries of 32 values attend to m keys, through shared tiles, with a running
 * softmax. n is a multiple of 256, and m of 64. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void attention(const float *GW_RESTRICT queries,
                                               const float *GW_RESTRICT keys, const float *GW_RESTRICT values,
                                               float *GW_RESTRICT out, int m)
{
    GW_SHARED float key_tile[64 * 32], value_tile[64 * 32];
    const int t = (int)gw_local_id(0), i = (int)gw_global_id(0);
    float query[32], mixed[32], peak = -1e30f, total = 0.0f;
    for (int d = 0; d < 32; d++) query[d] = queries[i * 32 + d] * 0.17677670f, mixed[d] = 0.0f;
    for (int first = 0; first < m; first += 64) {
        for (int k = t; k < 64 * 32; k += 256)
            key_tile[k] = keys[first * 32 + k], value_tile[k] = values[first * 32 + k];
        gw_barrier();
        for (int j = 0; j < 64; j++) {
            float score = 0.0f;
            for (int d = 0; d < 32; d++) score += query[d] * key_tile[j * 32 + d];
            const float new_peak = fmax(peak, score), fade = exp(peak - new_peak),
                        share = exp(score - new_peak);
            for (int d = 0; d < 32; d++) mixed[d] = mixed[d] * fade + share * value_tile[j * 32 + d];
            total = total * fade + share, peak = new_peak;
        }
        gw_barrier();
    }
    for (int d = 0; d < 32; d++) out[i * 32 + d] = mixed[d] / total;
}

#include "bench_kernels.h"

#include <math.h>

enum { DEPTH = 32, TILE = 64, LANES = 16, BLOCK = 8 };

typedef float lanes[LANES];

/* sums[i] += weights[k] * factors[i * across + k * along], for eight sums at a time. */
static inline void accumulate(lanes *restrict sums, int sum_count, const float *restrict weights,
                              int weight_count, const float *factors, int across, int along)
{
    for (int first = 0; first < sum_count; first += BLOCK)
#pragma omp simd simdlen(LANES)
        for (int l = 0; l < LANES; l++) {
            float block[BLOCK];
#pragma GCC unroll 8
            for (int i = 0; i < BLOCK; i++) block[i] = sums[first + i][l];
#pragma GCC unroll 64
            for (int k = 0; k < weight_count; k++)
#pragma GCC unroll 8
                for (int i = 0; i < BLOCK; i++)
                    block[i] += weights[k * LANES + l] * factors[(first + i) * across + k * along];
#pragma GCC unroll 8
            for (int i = 0; i < BLOCK; i++) sums[first + i][l] = block[i];
        }
}

/* Sixteen queries side by side, rescaled once for each tile of keys. */
void attention_openmp(const bench_job *job)
{
    const float *queries = job->input[0], *keys = job->input[1], *values = job->input[2];
#pragma omp parallel for
    for (int i = 0; i < job->n; i += LANES) {
        _Alignas(64) lanes query[DEPTH], mixed[DEPTH] = {{0}}, peak, total = {0};
        for (int l = 0; l < LANES; l++) {
            for (int d = 0; d < DEPTH; d++) query[d][l] = queries[(i + l) * DEPTH + d] * 0.17677670f;
            peak[l] = -1e30f;
        }
        for (int first = 0; first < job->m; first += TILE) {
            _Alignas(64) lanes scores[TILE] = {{0}}, top, fade;
            accumulate(scores, TILE, (const float *)query, DEPTH, keys + first * DEPTH, DEPTH, 1);
            for (int l = 0; l < LANES; l++) top[l] = peak[l];
            for (int j = 0; j < TILE; j++) {
#pragma omp simd
                for (int l = 0; l < LANES; l++) top[l] = fmaxf(top[l], scores[j][l]);
            }
#pragma omp simd
            for (int l = 0; l < LANES; l++)
                fade[l] = expf(fmaxf(peak[l] - top[l], -80.0f)), total[l] *= fade[l], peak[l] = top[l];
            for (int j = 0; j < TILE; j++)
#pragma omp simd
                for (int l = 0; l < LANES; l++)
                    scores[j][l] = expf(scores[j][l] - top[l]), total[l] += scores[j][l];
            for (int d = 0; d < DEPTH; d++)
#pragma omp simd
                for (int l = 0; l < LANES; l++) mixed[d][l] *= fade[l];
            accumulate(mixed, DEPTH, (const float *)scores, TILE, values + first * DEPTH, 1, DEPTH);
        }
        for (int l = 0; l < LANES; l++)
            for (int d = 0; d < DEPTH; d++)
                ((float *)job->output)[(i + l) * DEPTH + d] = mixed[d][l] / total[l];
    }
}

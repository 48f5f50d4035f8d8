#include "bench_kernels.h"
#include "xorshift.h"

#include <math.h>

enum { PATHS = 64 };

void montecarlo_openmp(const bench_job *job)
{
    const uint32_t *seeds = job->input[0];
    float *out = job->output;
#pragma omp parallel for
    for (int first = 0; first < job->n; first += PATHS) {
        const int count = job->n - first < PATHS ? job->n - first : PATHS;
        uint32_t state[PATHS];
        float price[PATHS], sum[PATHS] = {0};
        for (int l = 0; l < PATHS; l++) state[l] = l < count ? seeds[first + l] + 1 : 1, price[l] = 100.0f;
        for (int step = 0; step < job->m; step++)
#pragma omp simd
            for (int l = 0; l < PATHS; l++) {
                const float radius = sqrtf(-2.0f * logf(draw(&state[l])));
                price[l] *= expf(0.0005f + 0.02f * radius * cosf(6.2831853f * draw(&state[l])));
                sum[l] += price[l];
            }
        for (int l = 0; l < count; l++) out[first + l] = sum[l] / (float)job->m;
    }
}

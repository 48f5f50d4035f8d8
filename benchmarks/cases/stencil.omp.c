#include "bench_kernels.h"

void stencil_openmp(const bench_job *job)
{
    const long n = job->n;
#pragma omp parallel for
    for (long y = 1; y < n - 1; y++) {
        const float *in = (const float *)job->input[0] + y * n;
        float *out = (float *)job->output + y * n;
#pragma omp simd
        for (long x = 1; x < n - 1; x++)
            out[x] = 0.2f * (in[x] + in[x - 1] + in[x + 1] + in[x - n] + in[x + n]);
    }
}

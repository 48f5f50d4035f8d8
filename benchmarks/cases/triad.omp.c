#include "bench_kernels.h"

void triad_openmp(const bench_job *job)
{
    const float *a = job->input[0], *b = job->input[1];
    float *out = job->output;
    const int n = job->n;
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) out[i] = a[i] + 3.0f * b[i];
}

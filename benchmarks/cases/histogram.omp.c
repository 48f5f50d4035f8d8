#include "bench_kernels.h"

void histogram_openmp(const bench_job *job)
{
    const int *in = job->input[0];
    int *bins = job->output;
    const int n = job->n;
#pragma omp parallel for reduction(+ : bins[ : 256])
    for (int i = 0; i < n; i++) bins[in[i] & 255]++;
}

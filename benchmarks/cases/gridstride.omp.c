#include "bench_kernels.h"

#include <string.h>

/* Reads memory in order. */
void gridstride_openmp(const bench_job *job)
{
    const float *a = job->input[0], *b = job->input[1];
    const int n = job->n, m = job->m;
    float *out = job->output;
    memset(out, 0, (size_t)m * sizeof *out);
#pragma omp parallel for reduction(+ : out[ : m])
    for (int first = 0; first < n; first += 256) {
        const int end = first + 256 < n ? first + 256 : n;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = first; i < end; i++) sum += a[i] * b[i];
        out[first / 256 % m] += sum;
    }
}

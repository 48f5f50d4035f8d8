#include "bench_kernels.h"

enum { BLOCK = 400 }; /* divides n */

void transpose_openmp(const bench_job *job)
{
    const float *in = job->input[0];
    float *out = job->output;
    const long n = job->n;
#pragma omp parallel for collapse(2)
    for (long y0 = 0; y0 < n; y0 += BLOCK)
        for (long x0 = 0; x0 < n; x0 += BLOCK)
            for (int y = 0; y < BLOCK; y++)
                for (int x = 0; x < BLOCK; x++) out[(y0 + y) * n + x0 + x] = in[(x0 + x) * n + y0 + y];
}

#include "bench_kernels.h"

static inline float sum_of(const float *in, int count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++) sum += in[i];
    return sum;
}

void reduce_openmp(const bench_job *job)
{
    const float *in = job->input[0];
    float *out = job->output;
    const int whole = job->n / 256, rest = job->n % 256;
#pragma omp parallel for
    for (int group = 0; group < whole; group++) out[group] = sum_of(in + group * 256, 256);
    if (rest > 0) out[whole] = sum_of(in + whole * 256, rest);
}

#include "bench_kernels.h"

void scan_openmp(const bench_job *job)
{
#pragma omp parallel for
    for (int group = 0; group < job->n / 256; group++) {
        const int *in = (const int *)job->input[0] + group * 256;
        int *out = (int *)job->output + group * 256;
        int sum = 0;
#pragma omp simd reduction(inscan, + : sum)
        for (int i = 0; i < 256; i++) {
            sum += in[i];
#pragma omp scan inclusive(sum)
            out[i] = sum;
        }
    }
}

#include "bench_kernels.h"

void empty_openmp(const bench_job *job)
{
    (void)job;
#pragma omp parallel
    __asm__ volatile(""); /* compilers drop an empty region */
}

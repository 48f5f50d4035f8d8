#include "bench_kernels.h"

void subgroup_openmp(const bench_job *job)
{
    reduce_openmp(job);
}

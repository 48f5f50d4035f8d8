/* What reduce and subgroup both compute: the sum of each run of 256 values. */
#ifndef BENCH_GROUP_SUMS_H
#define BENCH_GROUP_SUMS_H

#include "case.h"

/* 256 positive terms in any order lose at most 256 * 2^-24; one missing term is 2e-3 or more. */
#define GROUP_SUMS_TOLERANCE {.relative = 2e-5}

static inline void prepare_group_sums(workload *work)
{
    add_floats(work, (size_t)work->job.n, 1, 2);
    launch_line(work, work->job.n);
    work->shape.output_words = work->shape.items[0] / 256;
}

static inline void reference_group_sums(const bench_job *job)
{
    const float *in = job->input[0];
    float *out = job->output;
    for (int first = 0; first < job->n; first += 256) {
        double sum = 0;
        for (int i = first; i < first + 256 && i < job->n; i++) sum += in[i];
        out[first / 256] = (float)sum;
    }
}

#endif

#include "case.h"

static void prepare(workload *work)
{
    const size_t n = (size_t)work->job.n;
    add_floats(work, n, 1, 2);
    add_floats(work, n, 1, 2);
    work->shape.output_words = n;
    launch_line(work, work->job.n);
}

static void reference(const bench_job *job)
{
    const float *a = job->input[0], *b = job->input[1];
    float *out = job->output;
    for (int i = 0; i < job->n; i++) out[i] = (float)(a[i] + 3.0 * b[i]);
}

const bench_case triad_case = {
    .name = "triad",
    .sets = SET_BASELINE | SET_QUICK,
    .timed = {.n = 1 << 24},
    .small = {.n = 1000},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.relative = 3e-7}, /* two roundings, and the reference's one */
};

#include "case.h"

static void prepare(workload *work)
{
    const size_t n = (size_t)work->job.n;
    add_floats(work, n * n, 1, 2);
    work->shape.output_words = n * n;
    launch_square(work, work->job.n);
}

static void reference(const bench_job *job)
{
    const float *in = job->input[0];
    float *out = job->output;
    const int n = job->n;
    for (int y = 1; y < n - 1; y++)
        for (int i = y * n + 1; i < y * n + n - 1; i++)
            out[i] = (float)(((double)in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 5);
}

const bench_case stencil_case = {
    .name = "stencil",
    .sets = SET_BASELINE,
    .timed = {.n = 4000},
    .small = {.n = 53},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.relative = 1e-6}, /* six roundings */
};

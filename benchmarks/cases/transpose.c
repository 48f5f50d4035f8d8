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
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) out[y * n + x] = in[x * n + y];
}

const bench_case transpose_case = {
    .name = "transpose",
    .sets = SET_BASELINE,
    .timed = {.n = 4000},
    .small = {.n = 400},
    .prepare = prepare,
    .reference = reference,
};

#include "case.h"

static void prepare(workload *work)
{
    add_ints(work, (size_t)work->job.n, 1 << 20);
    work->shape.output_words = 256;
    launch_line(work, work->job.n / work->job.m);
}

static void reference(const bench_job *job)
{
    const int *in = job->input[0];
    int *bins = job->output;
    for (int i = 0; i < job->n; i++) bins[in[i] % 256]++;
}

const bench_case histogram_case = {
    .name = "histogram",
    .sets = SET_BASELINE,
    .timed = {.n = 1 << 23, .m = 32},
    .small = {.n = 5 * 256 * 3, .m = 3},
    .prepare = prepare,
    .reference = reference,
    .accumulates = true,
};

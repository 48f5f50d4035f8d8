#include "case.h"

static void prepare(workload *work)
{
    add_ints(work, (size_t)work->job.n, 1000);
    work->shape.output_words = (size_t)work->job.n;
    launch_line(work, work->job.n);
}

static void reference(const bench_job *job)
{
    const int *in = job->input[0];
    int *out = job->output;
    for (int i = 0; i < job->n; i++) out[i] = in[i] + (i % 256 ? out[i - 1] : 0);
}

const bench_case scan_case = {
    .name = "scan",
    .sets = SET_BASELINE,
    .timed = {.n = 1 << 22},
    .small = {.n = 1280},
    .prepare = prepare,
    .reference = reference,
};

#include "case.h"

static void prepare(workload *work)
{
    add_floats(work, (size_t)work->job.n, 1, 2);
    add_floats(work, (size_t)work->job.n, 1, 2);
    work->shape.output_words = (size_t)work->job.m;
    launch_line(work, work->job.m * 256);
}

static void reference(const bench_job *job)
{
    const float *a = job->input[0], *b = job->input[1];
    for (int group = 0; group < job->m; group++) {
        double sum = 0;
        for (int first = group * 256; first < job->n; first += job->m * 256)
            for (int i = first; i < first + 256 && i < job->n; i++) sum += (double)a[i] * b[i];
        ((float *)job->output)[group] = (float)sum;
    }
}

const bench_case gridstride_case = {
    .name = "gridstride",
    .sets = SET_FURTHER,
    .timed = {.n = 10 * 1000 * 1000, .m = 240},
    .small = {.n = 5000, .m = 3},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.relative = 1e-5}, /* chains of 170 additions; one missing term is 1e-5 or more */
};

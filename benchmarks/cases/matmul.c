#include "case.h"

static void prepare(workload *work)
{
    const size_t n = (size_t)work->job.n;
    add_floats(work, n * n, 0.5f, 2);
    add_floats(work, n * n, 0.5f, 2);
    work->shape.output_words = n * n;
    launch_square(work, work->job.n);
}

static void reference(const bench_job *job)
{
    const float *a = job->input[0], *b = job->input[1];
    float *out = job->output;
    const int n = job->n;
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += (double)a[row * n + k] * b[k * n + column];
            out[row * n + column] = (float)sum;
        }
}

const bench_case matmul_case = {
    .name = "matmul",
    .sets = SET_BASELINE | SET_QUICK,
    .timed = {.n = 512},
    .small = {.n = 48},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.relative = 4e-5}, /* 512 positive terms lose at most 513 * 2^-24 */
};

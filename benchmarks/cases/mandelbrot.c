#include "case.h"

static void prepare(workload *work)
{
    work->shape.output_words = (size_t)work->job.n * (size_t)work->job.n;
    launch_square(work, work->job.n);
}

static int escape_count(double cx, double cy, int limit)
{
    int count = 0;
    for (double x = 0, y = 0; count < limit && x * x + y * y <= 4; count++) {
        const double next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    return count;
}

static void reference(const bench_job *job)
{
    int *out = job->output;
    const int n = job->n;
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) out[y * n + x] = escape_count(3.0 * x / n - 2, 3.0 * y / n - 1.5, job->m);
}

const bench_case mandelbrot_case = {
    .name = "mandelbrot",
    .sets = SET_BASELINE | SET_QUICK,
    .timed = {.n = 1024, .m = 256},
    .small = {.n = 64, .m = 50},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.outliers = 0.003}, /* at the set's edge, one rounding changes the count */
};

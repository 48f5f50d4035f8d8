#include "case.h"
#include "lattice.h"

static void prepare(workload *work)
{
    const size_t n = (size_t)work->job.n;
    work->shape.output_words = 9 * n * n;
    add_floats(work, work->shape.output_words, 0.1f, 0.12f);
    launch_square(work, work->job.n);
}

static void collide(const float *in, float *out, int n, int x, int y)
{
    double f[9], density = 0, ux = 0, uy = 0;
    for (int q = 0; q < 9; q++) {
        f[q] = in[(q * n + (y - step_y[q] + n) % n) * n + (x - step_x[q] + n) % n];
        density += f[q], ux += f[q] * step_x[q], uy += f[q] * step_y[q];
    }
    for (int q = 0; q < 9; q++) {
        const double along = ux * step_x[q] + uy * step_y[q];
        const double settled =
            density + 3 * along + (4.5 * along * along - 1.5 * (ux * ux + uy * uy)) / density;
        out[(q * n + y) * n + x] = (float)(0.4 * f[q] + 0.6 * weight[q] * settled);
    }
}

static void reference(const bench_job *job)
{
    for (int y = 0; y < job->n; y++)
        for (int x = 0; x < job->n; x++) collide(job->input[0], job->output, job->n, x, y);
}

const bench_case boltzmann_case = {
    .name = "boltzmann",
    .sets = SET_FURTHER,
    .timed = {.n = 1000},
    .small = {.n = 53},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.relative = 2e-6}, /* some twenty roundings */
};

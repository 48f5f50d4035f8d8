#include "case.h"

#include <math.h>

static void prepare(workload *work)
{
    const size_t n = (size_t)work->job.n;
    float *body = add_floats(work, 4 * n, 0, 1);
    for (size_t i = 0; i < n; i++) body[4 * i + 3] = (0.5f + body[4 * i + 3]) / (float)n;
    work->shape.output_words = 4 * n;
    launch_line(work, work->job.n);
}

static void reference(const bench_job *job)
{
    const float *body = job->input[0];
    float *out = job->output;
    for (int i = 0; i < job->n; i++) {
        double sum[3] = {0};
        for (int j = 0; j < job->n; j++) {
            double d[3];
            for (int axis = 0; axis < 3; axis++) d[axis] = (double)body[4 * j + axis] - body[4 * i + axis];
            const double squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01;
            const double pull = body[4 * j + 3] / (squared * sqrt(squared));
            for (int axis = 0; axis < 3; axis++) sum[axis] += d[axis] * pull;
        }
        for (int axis = 0; axis < 3; axis++) out[4 * i + axis] = (float)sum[axis];
    }
}

const bench_case nbody_case = {
    .name = "nbody",
    .sets = SET_BASELINE,
    .timed = {.n = 6144},
    .small = {.n = 512},
    .prepare = prepare,
    .reference = reference,
    /* Results are near 1, or cancel. An unrefined 12-bit reciprocal square root does not pass. */
    .tolerance = {.absolute = 1e-5, .relative = 1e-5},
};

#include "case.h"

#include <math.h>

static void prepare(workload *work)
{
    float *sphere = add_floats(work, 4 * (size_t)work->job.m, -1, 1);
    for (int i = 0; i < work->job.m; i++, sphere += 4) sphere[2] += 3, sphere[3] = 0.18f + 0.06f * sphere[3];
    work->shape.output_words = (size_t)work->job.n * (size_t)work->job.n;
    launch_square(work, work->job.n);
}

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The nearest sphere that a ray meets, other than `skipped`, or -1. */
static int trace(const bench_job *job, const double *from, const double *direction, int skipped,
                 double *nearest)
{
    int hit = -1;
    *nearest = INFINITY;
    for (int i = 0; i < job->m; i++) {
        const float *sphere = (const float *)job->input[0] + 4 * i;
        const double centre[] = {sphere[0] - from[0], sphere[1] - from[1], sphere[2] - from[2]};
        const double along = dot(centre, direction);
        const double inside = along * along - dot(centre, centre) + (double)sphere[3] * sphere[3];
        const double t = inside > 0 && i != skipped ? along - sqrt(inside) : 0;
        if (t > 0 && t < *nearest) *nearest = t, hit = i;
    }
    return hit;
}

static double shade(const bench_job *job, double u, double v)
{
    static const double eye[3] = {0}, sun[] = {0.48, 0.6, -0.64};
    const double length = sqrt(u * u + v * v + 1), ray[] = {u / length, v / length, 1 / length};
    double t = 0;
    const int hit = trace(job, eye, ray, -1, &t);
    if (hit < 0) return 0;
    const float *sphere = (const float *)job->input[0] + 4 * hit;
    const double point[] = {ray[0] * t, ray[1] * t, ray[2] * t};
    const double normal[] = {point[0] - sphere[0], point[1] - sphere[1], point[2] - sphere[2]};
    return 0.1 + (trace(job, point, sun, hit, &t) < 0 ? fmax(dot(normal, sun) / sphere[3], 0) : 0);
}

static void reference(const bench_job *job)
{
    float *out = job->output;
    for (int y = 0; y < job->n; y++)
        for (int x = 0; x < job->n; x++)
            *out++ = (float)shade(job, (double)x / job->n - 0.5, (double)y / job->n - 0.5);
}

const bench_case raycast_case = {
    .name = "raycast",
    .sets = SET_FURTHER,
    .timed = {.n = 1024, .m = 64},
    .small = {.n = 53, .m = 20},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.absolute = 1e-3, .outliers = 1e-3}, /* a ray that grazes a sphere may fall either way */
};

#include "case.h"

#include <complex.h>
#include <math.h>

enum { POINTS = 512 };

static void prepare(workload *work)
{
    work->shape.output_words = (size_t)work->job.n * POINTS * 2;
    add_floats(work, work->shape.output_words, -1, 1);
    launch_line(work, work->job.n * POINTS / 2);
}

/* Of the `count` points that lie POINTS / count apart. */
static void transform(const float *in, double complex *out, int count, const double complex *roots)
{
    const int stride = POINTS / count, half = count / 2;
    if (count == 1) {
        *out = in[0] + in[1] * I;
        return;
    }
    transform(in, out, half, roots);
    transform(in + 2 * stride, out + half, half, roots);
    for (int k = 0; k < half; k++) {
        const double complex odd = roots[k * stride] * out[half + k];
        out[half + k] = out[k] - odd;
        out[k] += odd;
    }
}

static void reference(const bench_job *job)
{
    double complex roots[POINTS / 2], spectrum[POINTS];
    for (int k = 0; k < POINTS / 2; k++) roots[k] = cexp(-2 * M_PI * k / (double)POINTS * (double complex)I);
    float *out = job->output;
    for (int i = 0; i < job->n; i++) {
        transform((const float *)job->input[0] + i * POINTS * 2, spectrum, POINTS, roots);
        for (int k = 0; k < POINTS; k++)
            *out++ = (float)creal(spectrum[k]), *out++ = (float)cimag(spectrum[k]);
    }
}

const bench_case fft_case = {
    .name = "fft",
    .sets = SET_FURTHER,
    .timed = {.n = 2048},
    .small = {.n = 19},
    .prepare = prepare,
    .reference = reference,
    .tolerance = {.absolute = 1e-4}, /* nine rounds on values up to about 60 */
};

#include "bench_kernels.h"

#include <math.h>

enum { POINTS = 512, LANES = 16 };

typedef float lanes[LANES];

static inline void butterflies(lanes *restrict re, lanes *restrict im, const float *cosines,
                               const float *sines)
{
    for (int span = 1; span < POINTS; span *= 2)
        for (int first = 0; first < POINTS; first += 2 * span)
            for (int k = 0; k < span; k++) {
                const int a = first + k, b = a + span, root = k * (POINTS / 2 / span);
                const float c = cosines[root], s = sines[root];
#pragma omp simd
                for (int l = 0; l < LANES; l++) {
                    const float br = re[b][l] * c - im[b][l] * s, bi = re[b][l] * s + im[b][l] * c;
                    re[b][l] = re[a][l] - br, im[b][l] = im[a][l] - bi;
                    re[a][l] += br, im[a][l] += bi;
                }
            }
}

/* Sixteen transforms side by side, with a table of roots. */
void fft_openmp(const bench_job *job)
{
    float cosines[POINTS / 2], sines[POINTS / 2];
    int reversed[POINTS] = {0};
    for (int k = 0; k < POINTS / 2; k++)
        cosines[k] = (float)cos(2 * M_PI * k / (double)POINTS),
        sines[k] = (float)-sin(2 * M_PI * k / (double)POINTS);
    for (int k = 1; k < POINTS; k++) reversed[k] = reversed[k / 2] / 2 + k % 2 * POINTS / 2;
#pragma omp parallel for
    for (int first = 0; first < job->n; first += LANES) {
        _Alignas(64) lanes re[POINTS], im[POINTS];
        const int count = job->n - first < LANES ? job->n - first : LANES;
        const float *in = (const float *)job->input[0] + first * POINTS * 2;
        float *out = (float *)job->output + first * POINTS * 2;
        for (int k = 0; k < POINTS; k++)
            for (int l = 0; l < LANES; l++) {
                const float *point = in + ((l < count ? l : 0) * POINTS + k) * 2;
                re[reversed[k]][l] = point[0], im[reversed[k]][l] = point[1];
            }
        butterflies(re, im, cosines, sines);
        for (int l = 0; l < count; l++)
            for (int k = 0; k < POINTS; k++)
                out[(l * POINTS + k) * 2] = re[k][l], out[(l * POINTS + k) * 2 + 1] = im[k][l];
    }
}

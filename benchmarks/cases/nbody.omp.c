#include "bench_kernels.h"

#include <math.h>
#include <stdlib.h>

void nbody_openmp(const bench_job *job)
{
    const int n = job->n;
    const float *body = job->input[0];
    float *out = job->output;
    float *x = aligned_alloc(64, 4 * (size_t)n * sizeof *x);
    if (!x) return;
    float *y = x + n, *z = y + n, *mass = z + n;
    for (int i = 0; i < n; i++) {
        x[i] = body[4 * i];
        y[i] = body[4 * i + 1];
        z[i] = body[4 * i + 2];
        mass[i] = body[4 * i + 3];
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        const float px = x[i], py = y[i], pz = z[i];
        float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
        for (int j = 0; j < n; j++) {
            const float dx = x[j] - px, dy = y[j] - py, dz = z[j] - pz;
            const float r = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f), f = mass[j] * r * r * r;
            ax += dx * f, ay += dy * f, az += dz * f;
        }
        out[4 * i] = ax, out[4 * i + 1] = ay, out[4 * i + 2] = az;
    }
    free(x);
}

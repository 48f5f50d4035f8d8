#include "bench_kernels.h"
#include "lattice.h"

/* `from` holds the row that feeds each direction, and `to` the row of the first. */
static inline void collide(const float *const *from, float *to, long plane, long left, long x, long right)
{
    float f[9], density = 0, ux = 0, uy = 0;
#pragma GCC unroll 9
    for (int q = 0; q < 9; q++) {
        f[q] = from[q][step_x[q] > 0 ? left : step_x[q] < 0 ? right : x];
        density += f[q], ux += f[q] * (float)step_x[q], uy += f[q] * (float)step_y[q];
    }
    ux /= density, uy /= density;
#pragma GCC unroll 9
    for (int q = 0; q < 9; q++) {
        const float along = ux * (float)step_x[q] + uy * (float)step_y[q];
        const float settled =
            weight[q] * density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
        to[q * plane + x] = f[q] + 0.6f * (settled - f[q]);
    }
}

/* Row by row, with the two columns that wrap done apart. */
void boltzmann_openmp(const bench_job *job)
{
    const long n = job->n;
#pragma omp parallel for
    for (long y = 0; y < n; y++) {
        const float *from[9];
        for (long q = 0; q < 9; q++)
            from[q] = (const float *)job->input[0] + (q * n + (y - step_y[q] + n) % n) * n;
        float *to = (float *)job->output + y * n;
        collide(from, to, n * n, n - 1, 0, 1);
#pragma omp simd
        for (long x = 1; x < n - 1; x++) collide(from, to, n * n, x - 1, x, x + 1);
        collide(from, to, n * n, n - 2, n - 1, 0);
    }
}

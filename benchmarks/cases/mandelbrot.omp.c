#include "bench_kernels.h"

enum { RUN = 32 }; /* pixels at a time; divides n */

void mandelbrot_openmp(const bench_job *job)
{
    int *out = job->output;
    const int n = job->n, m = job->m;
#pragma omp parallel for schedule(static, 4)
    for (int py = 0; py < n; py++)
        for (int px = 0; px < n; px += RUN) {
            const float step = 3.0f / (float)n, cy = (float)py * step - 1.5f;
            float cx[RUN], x[RUN] = {0}, y[RUN] = {0};
            int count[RUN] = {0};
            for (int j = 0; j < RUN; j++) cx[j] = (float)(px + j) * step - 2.0f;
            for (int k = 0, any = 1; k < m && any; k++) {
                any = 0;
                for (int j = 0; j < RUN; j++) {
                    const int on = (count[j] == k) & (x[j] * x[j] + y[j] * y[j] <= 4.0f);
                    const float next_x = x[j] * x[j] - y[j] * y[j] + cx[j];
                    y[j] = 2.0f * x[j] * y[j] + cy;
                    x[j] = next_x;
                    count[j] += on;
                    any |= on;
                }
            }
            for (int j = 0; j < RUN; j++) out[py * n + px + j] = count[j];
        }
}

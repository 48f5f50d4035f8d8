#include "bench_kernels.h"

#include <math.h>

enum { LANES = 32 };

static inline float distance_to(const float *sphere, float ox, float oy, float oz, float dx, float dy,
                                float dz)
{
    const float x = sphere[0] - ox, y = sphere[1] - oy, z = sphere[2] - oz, along = x * dx + y * dy + z * dz;
    const float inside = along * along - (x * x + y * y + z * z) + sphere[3] * sphere[3];
    return inside > 0.0f ? along - sqrtf(fmaxf(inside, 0.0f)) : 0.0f;
}

/* A packet of rays, without branches. */
static inline void shade(const float *spheres, int m, float u, float step, float v, float *restrict out)
{
    float x[LANES], y[LANES], z[LANES], nearest[LANES], light[LANES];
    int hit[LANES], lit = 0;
#pragma omp simd
    for (int l = 0; l < LANES; l++) {
        const float across = u + (float)l * step;
        z[l] = 1.0f / sqrtf(across * across + v * v + 1.0f), x[l] = across * z[l], y[l] = v * z[l];
        nearest[l] = 100.0f, hit[l] = -1;
    }
    for (int i = 0; i < m; i++)
#pragma omp simd
        for (int l = 0; l < LANES; l++) {
            const float t = distance_to(spheres + 4 * i, 0, 0, 0, x[l], y[l], z[l]);
            const bool nearer = (t > 0.0f) & (t < nearest[l]);
            nearest[l] = nearer ? t : nearest[l], hit[l] = nearer ? i : hit[l];
        }
    for (int l = 0; l < LANES; l++) {
        const float *s = spheres + 4 * (hit[l] < 0 ? 0 : hit[l]);
        x[l] *= nearest[l], y[l] *= nearest[l], z[l] *= nearest[l];
        light[l] = ((x[l] - s[0]) * 0.48f + (y[l] - s[1]) * 0.6f - (z[l] - s[2]) * 0.64f) / s[3];
        lit |= (hit[l] >= 0) & (light[l] > 0.0f);
    }
    for (int i = 0; i < m && lit; i++)
#pragma omp simd
        for (int l = 0; l < LANES; l++) {
            const float t = distance_to(spheres + 4 * i, x[l], y[l], z[l], 0.48f, 0.6f, -0.64f);
            light[l] = ((i != hit[l]) & (t > 0.0f)) ? 0.0f : light[l];
        }
    for (int l = 0; l < LANES; l++) out[l] = hit[l] < 0 ? 0.0f : 0.1f + fmaxf(light[l], 0.0f);
}

void raycast_openmp(const bench_job *job)
{
    const int n = job->n;
    const float step = 1.0f / (float)n;
#pragma omp parallel for schedule(dynamic, 4)
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x += LANES) {
            float packet[LANES];
            shade(job->input[0], job->m, (float)x * step - 0.5f, step, (float)y * step - 0.5f, packet);
            for (int l = 0; l < LANES && x + l < n; l++) ((float *)job->output)[y * n + x + l] = packet[l];
        }
}

#include "bench_kernels.h"

#include <math.h>

static inline float normal_cdf(float d)
{
    const float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    const float p =
        k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    const float c = 0.39894228f * expf(-0.5f * d * d) * p;
    return d > 0.0f ? 1.0f - c : c;
}

/* Under gcc, exp and log come from glibc's vector maths library. */
void blackscholes_openmp(const bench_job *job)
{
    const float *price = job->input[0], *strike = job->input[1], *years = job->input[2];
    const int n = job->n;
    float *call = job->output, *put = call + n;
#pragma omp parallel for simd firstprivate(price, strike, years, call, put)
    for (int i = 0; i < n; i++) {
        const float s = price[i], x = strike[i], t = years[i], v = 0.3f * sqrtf(t);
        const float d = (logf(s / x) + 0.065f * t) / v, e = x * expf(-0.02f * t);
        const float c1 = normal_cdf(d), c2 = normal_cdf(d - v);
        call[i] = s * c1 - e * c2;
        put[i] = e * (1.0f - c2) - s * (1.0f - c1);
    }
}

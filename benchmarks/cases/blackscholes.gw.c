/* Transcendental maths: n call prices, then n put prices, at 2% interest and 30% volatility. */
#include "bench_kernel.h"

GW_FUNC float normal_cdf(float d)
{
    const float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    const float p =
        k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    const float c = 0.39894228f * exp(-0.5f * d * d) * p;
    return d > 0.0f ? 1.0f - c : c;
}

GW_KERNEL BENCH_GROUP_SIZE(256) void blackscholes(const float *GW_RESTRICT price,
                                                  const float *GW_RESTRICT strike,
                                                  const float *GW_RESTRICT years, float *GW_RESTRICT out,
                                                  int n)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const float s = price[i], x = strike[i], t = years[i], v = 0.3f * sqrt(t);
    const float d = (log(s / x) + 0.065f * t) / v, e = x * exp(-0.02f * t);
    const float c1 = normal_cdf(d), c2 = normal_cdf(d - v);
    out[i] = s * c1 - e * c2;
    out[n + i] = e * (1.0f - c2) - s * (1.0f - c1);
}

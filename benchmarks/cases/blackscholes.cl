static float normal_cdf(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float p = k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    float c = 0.39894228f * exp(-0.5f * d * d) * p;
    return d > 0.0f ? 1.0f - c : c;
}

kernel void blackscholes(global const float *restrict price, global const float *restrict strike,
                         global const float *restrict years, global float *restrict out, int n, int m)
{
    int i = get_global_id(0);
    if (i >= n) return;
    float s = price[i], x = strike[i], t = years[i], v = 0.3f * sqrt(t);
    float d = (log(s / x) + 0.065f * t) / v, e = x * exp(-0.02f * t);
    float c1 = normal_cdf(d), c2 = normal_cdf(d - v);
    out[i] = s * c1 - e * c2;
    out[n + i] = e * (1.0f - c2) - s * (1.0f - c1);
}

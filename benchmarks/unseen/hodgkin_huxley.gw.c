/* Advances n Hodgkin-Huxley neurons by m Euler steps, each under its own constant current. */
#include "hodgkin_huxley.h"
#include "both_languages.h"

GW_FUNC float ramp_rate(float x)
{
    if (fabs(x) < 0.05f) return 1.0f + 0.5f * x + x * x / 12.0f;
    return x / (1.0f - exp(-x));
}

GW_KERNEL void hodgkin_huxley(GLOBAL const neuron_state *in, GLOBAL const float *current,
                              GLOBAL neuron_state *out, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const float dt = 0.01f;
    neuron_state s = in[i];
    for (int t = 0; t < m; t++) {
        float am = ramp_rate((s.v + 40.0f) / 10.0f), bm = 4.0f * exp(-(s.v + 65.0f) / 18.0f);
        float ah = 0.07f * exp(-(s.v + 65.0f) / 20.0f), bh = 1.0f / (1.0f + exp(-(s.v + 35.0f) / 10.0f));
        float an = 0.1f * ramp_rate((s.v + 55.0f) / 10.0f), bn = 0.125f * exp(-(s.v + 65.0f) / 80.0f);
        float sodium = 120.0f * s.na_on * s.na_on * s.na_on * s.na_off * (s.v - 50.0f);
        float potassium = 36.0f * s.k_on * s.k_on * s.k_on * s.k_on * (s.v + 77.0f);
        float leak = 0.3f * (s.v + 54.387f);
        s.na_on += dt * (am * (1.0f - s.na_on) - bm * s.na_on);
        s.na_off += dt * (ah * (1.0f - s.na_off) - bh * s.na_off);
        s.k_on += dt * (an * (1.0f - s.k_on) - bn * s.k_on);
        s.v += dt * (current[i] - sodium - potassium - leak);
    }
    out[i] = s;
}

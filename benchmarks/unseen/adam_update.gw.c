/* Step m of the AdamW optimiser on n weights, with clipped gradients. The output holds the new weights,
 * then the first moments, then the second. */
#include "both_languages.h"

GW_KERNEL void adam_update(GLOBAL const float *GW_RESTRICT weight, GLOBAL const float *GW_RESTRICT grad,
                           GLOBAL const float *GW_RESTRICT mean, GLOBAL const float *GW_RESTRICT variance,
                           GLOBAL float *GW_RESTRICT out, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const float rate = 1e-3f, beta1 = 0.9f, beta2 = 0.999f, decay = 0.01f;
    float g = fmin(fmax(grad[i], -1.0f), 1.0f);
    float m1 = beta1 * mean[i] + (1.0f - beta1) * g;
    float m2 = beta2 * variance[i] + (1.0f - beta2) * g * g;
    float m1_hat = m1 / (1.0f - pow(beta1, (float)m));
    float m2_hat = m2 / (1.0f - pow(beta2, (float)m));
    out[i] = weight[i] - rate * (m1_hat / (sqrt(m2_hat) + 1e-8f) + decay * weight[i]);
    out[n + i] = m1;
    out[2 * n + i] = m2;
}

/* The head lost to friction in each of n water pipes, iterating the Colebrook equation at most m times. */
#include "both_languages.h"

GW_KERNEL void pipe_loss(GLOBAL const float *flow, GLOBAL const float *diameter, GLOBAL const float *metres,
                         GLOBAL const float *roughness, GLOBAL float *loss, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const double d = diameter[i];
    const double speed = flow[i] / (0.25 * 3.141592653589793 * d * d);
    const double reynolds = fabs(speed) * d / 1.004e-6;
    if (reynolds == 0) return;

    double friction;
    if (reynolds < 2300) {
        friction = 64 / reynolds;
    } else {
        friction = 0.02;
        for (int k = 0; k < m; k++) {
            double x = -2 * log10(roughness[i] / (3.7 * d) + 2.51 / (reynolds * sqrt(friction)));
            double before = friction;
            friction = 1 / (x * x);
            if (fabs(friction - before) < 1e-9) break;
        }
    }
    loss[i] = (float)(friction * metres[i] / d * speed * fabs(speed) / (2 * 9.81));
}

/* Integrates n SEIR epidemics for m days by fourth-order Runge-Kutta: the peak and the final size. */
#include "seir_sweep.h"
#include "both_languages.h"

GW_FUNC void derivatives(scenario p, const double *y, double *dy)
{
    const double infections = p.contact_rate * y[0] * y[2];
    dy[0] = -infections;
    dy[1] = infections - p.incubation_rate * y[1];
    dy[2] = p.incubation_rate * y[1] - p.recovery_rate * y[2];
    dy[3] = p.recovery_rate * y[2];
}

GW_KERNEL void seir_sweep(GLOBAL const scenario *scenarios, GLOBAL float *out, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    const scenario p = scenarios[i];
    const double dt = 1.0;
    double y[4] = {1.0 - p.first_cases, 0.0, p.first_cases, 0.0};
    double k1[4], k2[4], k3[4], k4[4], trial[4], peak = 0;

    for (int day = 0; day < m; day++) {
        derivatives(p, y, k1);
        for (int c = 0; c < 4; c++) trial[c] = y[c] + 0.5 * dt * k1[c];
        derivatives(p, trial, k2);
        for (int c = 0; c < 4; c++) trial[c] = y[c] + 0.5 * dt * k2[c];
        derivatives(p, trial, k3);
        for (int c = 0; c < 4; c++) trial[c] = y[c] + dt * k3[c];
        derivatives(p, trial, k4);
        for (int c = 0; c < 4; c++) y[c] += dt / 6.0 * (k1[c] + 2.0 * k2[c] + 2.0 * k3[c] + k4[c]);
        if (y[2] > peak) peak = y[2];
    }
    out[2 * i] = (float)peak;
    out[2 * i + 1] = (float)y[3];
}

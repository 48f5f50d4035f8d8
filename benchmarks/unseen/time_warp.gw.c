/* The dynamic time warping distance from a query to each of n series of m samples, within a band. */
#include "both_languages.h"

#define MAX_SAMPLES 96
#define BAND 8
#define UNREACHED 1e30f

GW_KERNEL void time_warp(GLOBAL const float *series, GLOBAL const float *query, GLOBAL float *out, int n,
                         int m)
{
    const int s = (int)gw_global_id(0);
    if (s >= n) return;
    float previous[MAX_SAMPLES + 1], current[MAX_SAMPLES + 1];
    previous[0] = 0;
    for (int j = 1; j <= m; j++) previous[j] = UNREACHED;

    for (int i = 1; i <= m; i++) {
        const int first = gw_max(1, i - BAND), last = gw_min(m, i + BAND);
        const float value = series[s * m + i - 1];
        current[first - 1] = UNREACHED;
        for (int j = first; j <= last; j++) {
            float d = value - query[j - 1];
            current[j] = d * d + fmin(previous[j - 1], fmin(previous[j], current[j - 1]));
        }
        for (int j = first - 1; j <= last; j++) previous[j] = current[j];
    }
    out[s] = sqrt(previous[m]);
}

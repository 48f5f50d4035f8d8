/* The Lomb-Scargle power of a light curve of m unevenly spaced, zero-mean points at n frequencies. */
#include "both_languages.h"

#define CHUNK 256

GW_KERNEL void periodogram(GLOBAL const double *times, GLOBAL const double *flux, GLOBAL const double *omega,
                           GLOBAL float *power, int n, int m)
{
    GW_SHARED double t[CHUNK];
    GW_SHARED double y[CHUNK];
    int f = (int)gw_global_id(0), tid = (int)gw_local_id(0);
    double w = f < n ? omega[f] : 0.0;

    double yc = 0, ys = 0, cc = 0, cs = 0;
    for (int start = 0; start < m; start += CHUNK) {
        if (start + tid < m) {
            t[tid] = times[start + tid];
            y[tid] = flux[start + tid];
        }
        gw_barrier();
        int count = gw_min(CHUNK, m - start);
        for (int j = 0; j < count; j++) {
            double c = cos(w * t[j]), s = sin(w * t[j]);
            yc += y[j] * c;
            ys += y[j] * s;
            cc += c * c;
            cs += c * s;
        }
        gw_barrier();
    }
    if (f < n) {
        double ss = m - cc;
        power[f] = (float)(0.5 * (ss * yc * yc + cc * ys * ys - 2.0 * cs * yc * ys) / (cc * ss - cs * cs));
    }
}

/* A five-band parametric equalizer: cascaded biquads over n tracks of m 16-bit samples, a track each. */
#include "equalizer.h"
#include "both_languages.h"

GW_KERNEL void equalizer(GLOBAL const int16_t *pcm, GLOBAL const biquad *bands, GLOBAL float *out, int n,
                         int m)
{
    int track = (int)gw_global_id(0);
    if (track >= n) return;

    biquad f[EQ_BANDS];
    float z1[EQ_BANDS], z2[EQ_BANDS];
    for (int b = 0; b < EQ_BANDS; b++) {
        f[b] = bands[track * EQ_BANDS + b];
        z1[b] = 0.0f;
        z2[b] = 0.0f;
    }
    for (int t = 0; t < m; t++) {
        float x = pcm[track * m + t] / 32768.0f;
        for (int b = 0; b < EQ_BANDS; b++) {
            float y = f[b].b0 * x + z1[b];
            z1[b] = f[b].b1 * x - f[b].a1 * y + z2[b];
            z2[b] = f[b].b2 * x - f[b].a2 * y;
            x = y;
        }
        out[track * m + t] = x;
    }
}

/* Seismic normal-moveout correction and stack: n gathers of 24 traces, each of m samples 4 ms apart. */
#include "both_languages.h"

#define FOLD 24
#define INTERVAL 0.004f

GW_KERNEL void nmo_stack(GLOBAL const float *traces, GLOBAL const float *offsets,
                         GLOBAL const float *velocity, GLOBAL float *stacked, int n, int m)
{
    const int sample = (int)gw_global_id(0), gather = (int)gw_global_id(1);
    if (sample >= m || gather >= n) return;
    const float t0 = (float)sample * INTERVAL;
    const float v = velocity[gather * m + sample];

    float sum = 0;
    int live = 0;
    for (int k = 0; k < FOLD; k++) {
        const float x = offsets[gather * FOLD + k];
        const float t = sqrt(t0 * t0 + x * x / (v * v));
        if (t > 1.5f * t0) continue; /* the stretch mute */
        const float place = t / INTERVAL;
        const int j = (int)place;
        if (j + 1 >= m) continue;
        GLOBAL const float *trace = traces + (gather * FOLD + k) * m;
        sum += trace[j] + (place - (float)j) * (trace[j + 1] - trace[j]);
        live++;
    }
    stacked[gather * m + sample] = live > 0 ? sum / (float)live : 0.0f;
}

/* The autocorrelation, at m lags, of n Hamming-windowed frames of 16-bit speech. A group takes one frame. */
#include "both_languages.h"

#define FRAME 400
#define HOP 160

GW_KERNEL void autocorrelate(GLOBAL const int16_t *pcm, GLOBAL float *out, int n, int m)
{
    GW_SHARED float frame[FRAME];
    const int f = (int)gw_group_id(0), tid = (int)gw_local_id(0), threads = (int)gw_group_size(0);
    for (int k = tid; k < FRAME; k += threads) {
        float window = 0.54f - 0.46f * cos(6.2831853f * (float)k / (float)(FRAME - 1));
        frame[k] = window * (float)pcm[f * HOP + k] / 32768.0f;
    }
    gw_barrier();

    for (int lag = tid; lag < m; lag += threads) {
        float sum = 0;
        for (int k = 0; k + lag < FRAME; k++) sum += frame[k] * frame[k + lag];
        out[f * m + lag] = sum;
    }
}

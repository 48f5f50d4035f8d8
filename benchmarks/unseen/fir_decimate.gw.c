/* Low-pass filters complex radio samples with m real taps (at most 128) and keeps every fourth: n outputs. */
#include "both_languages.h"

#define DECIMATION 4
#define MAX_TAPS 128

GW_KERNEL void fir_decimate(GLOBAL const gw_float2 *GW_RESTRICT in, GLOBAL const float *GW_RESTRICT taps,
                            GLOBAL gw_float2 *GW_RESTRICT out, int n, int m)
{
    GW_SHARED float coeff[MAX_TAPS];
    for (int k = (int)gw_local_id(0); k < m; k += (int)gw_group_size(0)) coeff[k] = taps[k];
    gw_barrier();

    const int i = (int)gw_global_id(0);
    if (i < n) {
        gw_float2 acc;
        acc.x = 0;
        acc.y = 0;
        for (int k = 0; k < m; k++) {
            gw_float2 s = in[i * DECIMATION + m - 1 - k];
            acc.x += coeff[k] * s.x;
            acc.y += coeff[k] * s.y;
        }
        out[i] = acc;
    }
}

/* Three levels of the reversible 5/3 lifting wavelet on each of n blocks of 512 16-bit samples. */
#include "both_languages.h"

#define SAMPLES 512

GW_KERNEL GW_GROUP_SIZE(256) void wavelet53(GLOBAL const int16_t *in, GLOBAL int16_t *out, int n, int m)
{
    GW_SHARED int line[SAMPLES];
    const int t = (int)gw_local_id(0), base = (int)gw_group_id(0) * SAMPLES;
    line[t] = in[base + t];
    line[t + SAMPLES / 2] = in[base + t + SAMPLES / 2];
    gw_barrier();

    int pairs = SAMPLES / 2;
    for (int level = 0; level < 3; level++, pairs /= 2) {
        if (t < pairs) {
            int right = t == pairs - 1 ? line[2 * t] : line[2 * t + 2];
            line[2 * t + 1] -= (line[2 * t] + right) >> 1;
        }
        gw_barrier();
        int smooth = 0;
        if (t < pairs) {
            int left = t == 0 ? line[1] : line[2 * t - 1];
            smooth = line[2 * t] + ((left + line[2 * t + 1] + 2) >> 2);
            out[base + pairs + t] = (int16_t)line[2 * t + 1];
        }
        gw_barrier();
        if (t < pairs) line[t] = smooth;
        gw_barrier();
    }
    if (t < 2 * pairs) out[base + t] = (int16_t)line[t];
}

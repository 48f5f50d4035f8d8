/* Symmetric int8 quantization of n rows of m activations, a group to a row. Each output row is the
 * largest magnitude, as a float, and then m bytes. */
#include "both_languages.h"

#define BLOCK 128

GW_KERNEL GW_GROUP_SIZE(128) void quantize_rows(GLOBAL const float *in, GLOBAL int8_t *out, int n, int m)
{
    GW_SHARED float largest[BLOCK];
    int row = (int)gw_group_id(0), tid = (int)gw_local_id(0);
    GLOBAL const float *x = in + row * m;
    GLOBAL int8_t *q = out + row * (m + 4);

    float mine = 1e-8f;
    for (int j = tid; j < m; j += BLOCK) mine = fmax(mine, fabs(x[j]));
    largest[tid] = mine;
    gw_barrier();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (tid < stride) largest[tid] = fmax(largest[tid], largest[tid + stride]);
        gw_barrier();
    }
    float scale = 127.0f / largest[0];
    if (tid == 0) *(GLOBAL float *)q = largest[0];
    for (int j = tid; j < m; j += BLOCK) q[4 + j] = (int8_t)rint(x[j] * scale);
}

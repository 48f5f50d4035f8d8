/* The softmax cross-entropy loss of n rows of m logits. A group of 128 items takes one row. */
#include "both_languages.h"

#define THREADS 128

GW_KERNEL GW_GROUP_SIZE(128) void cross_entropy(GLOBAL const float *logits, GLOBAL const int *labels,
                                                GLOBAL float *loss, int n, int m)
{
    GW_SHARED float scratch[THREADS];
    const int row = (int)gw_group_id(0), tid = (int)gw_local_id(0);
    GLOBAL const float *x = logits + row * m;

    float top = -1e30f;
    for (int k = tid; k < m; k += THREADS) top = fmax(top, x[k]);
    scratch[tid] = top;
    gw_barrier();
    for (int s = THREADS / 2; s > 0; s >>= 1) {
        if (tid < s) scratch[tid] = fmax(scratch[tid], scratch[tid + s]);
        gw_barrier();
    }
    top = scratch[0];
    gw_barrier();

    float sum = 0;
    for (int k = tid; k < m; k += THREADS) sum += exp(x[k] - top);
    scratch[tid] = sum;
    gw_barrier();
    for (int s = THREADS / 2; s > 0; s >>= 1) {
        if (tid < s) scratch[tid] += scratch[tid + s];
        gw_barrier();
    }
    if (tid == 0) loss[row] = log(scratch[0]) + top - x[labels[row]];
}

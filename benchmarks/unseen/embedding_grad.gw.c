/* The gradient of an embedding table: adds each of n tokens' m gradients to its word's row. 0 is padding. */
#include "both_languages.h"

GW_KERNEL void embedding_grad(GLOBAL const int *tokens, GLOBAL const float *grad_out,
                              GLOBAL float *grad_table, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n * m) return;
    const int position = i / m;
    const int channel = i % m;
    const int word = tokens[position];
    if (word == 0) return;
    gw_atomic_add(&grad_table[word * m + channel], grad_out[i] * sqrt((float)m));
}

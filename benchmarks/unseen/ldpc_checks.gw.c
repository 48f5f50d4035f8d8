/* The check-node update of a normalised min-sum LDPC decoder, for m frames of a code with n checks and
 * 2n bits. */
#include "both_languages.h"

GW_KERNEL void ldpc_checks(GLOBAL const int *first_edge, GLOBAL const int *edge_bit, GLOBAL const float *llr,
                           GLOBAL const float *previous, GLOBAL float *messages, int n, int m)
{
    int id = (int)gw_global_id(0);
    if (id >= n * m) return;
    int frame = id / n, check = id % n;
    int base = frame * first_edge[n];

    float min1 = 1e30f, min2 = 1e30f;
    int weakest = -1, parity = 0;
    unsigned negative = 0;
    int begin = first_edge[check], end = first_edge[check + 1];
    for (int e = begin; e < end; e++) {
        float q = llr[frame * 2 * n + edge_bit[e]] - previous[base + e];
        if (q < 0) {
            parity ^= 1;
            negative |= 1u << (e - begin);
        }
        float a = fabs(q);
        if (a < min1) {
            min2 = min1;
            min1 = a;
            weakest = e;
        } else if (a < min2) {
            min2 = a;
        }
    }
    for (int e = begin; e < end; e++) {
        float r = 0.75f * (e == weakest ? min2 : min1);
        int flip = parity ^ (int)((negative >> (e - begin)) & 1);
        messages[base + e] = flip ? -r : r;
    }
}

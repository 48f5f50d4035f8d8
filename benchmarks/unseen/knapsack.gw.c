/* The best value at every capacity up to 511 for n 0/1 knapsack problems of m objects, a group each. */
#include "both_languages.h"

#define CAPACITIES 512

GW_KERNEL void knapsack(GLOBAL const int *weights, GLOBAL const int *values, GLOBAL int *out, int n, int m)
{
    GW_SHARED int best[2][CAPACITIES];
    int problem = (int)gw_group_id(0);
    int tid = (int)gw_local_id(0), threads = (int)gw_group_size(0);
    for (int c = tid; c < CAPACITIES; c += threads) best[0][c] = 0;
    gw_barrier();

    int now = 0;
    for (int k = 0; k < m; k++) {
        int w = weights[problem * m + k];
        int v = values[problem * m + k];
        for (int c = tid; c < CAPACITIES; c += threads) {
            int value = best[now][c];
            if (c >= w) value = gw_max(value, best[now][c - w] + v);
            best[1 - now][c] = value;
        }
        now = 1 - now;
        gw_barrier();
    }
    for (int c = tid; c < CAPACITIES; c += threads) out[problem * CAPACITIES + c] = best[now][c];
}

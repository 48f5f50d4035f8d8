/* Mixture-of-experts routing: for each of n tokens, a softmax over the best four of m logits. The other
 * gates stay zero. */
#include "both_languages.h"

#define TOP_K 4

GW_KERNEL void expert_gates(GLOBAL const float *GW_RESTRICT logits, GLOBAL const float *GW_RESTRICT bias,
                            GLOBAL float *GW_RESTRICT gates, int n, int m)
{
    int token = (int)gw_global_id(0);
    if (token >= n) return;

    float score[TOP_K];
    int expert[TOP_K];
    for (int k = 0; k < TOP_K; k++) {
        score[k] = -1e30f;
        expert[k] = 0;
    }
    for (int e = 0; e < m; e++) {
        float v = logits[token * m + e] + bias[e];
        if (v <= score[TOP_K - 1]) continue;
        int k = TOP_K - 1;
        while (k > 0 && score[k - 1] < v) {
            score[k] = score[k - 1];
            expert[k] = expert[k - 1];
            k--;
        }
        score[k] = v;
        expert[k] = e;
    }
    float top = score[0], sum = 0.0f;
    for (int k = 0; k < TOP_K; k++) {
        score[k] = exp(score[k] - top);
        sum += score[k];
    }
    for (int k = 0; k < TOP_K; k++) gates[token * m + expert[k]] = score[k] / sum;
}

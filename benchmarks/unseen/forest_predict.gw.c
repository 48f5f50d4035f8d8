/* The probability that a boosted ensemble of m decision trees gives each of n samples. */
#include "forest_predict.h"
#include "both_languages.h"

GW_KERNEL void forest_predict(GLOBAL const float *samples, GLOBAL const tree_node *nodes,
                              GLOBAL const int *roots, GLOBAL float *out, int n, int m)
{
    const int i = (int)gw_global_id(0);
    if (i >= n) return;
    GLOBAL const float *row = samples + i * FOREST_FEATURES;
    float score = 0;
    for (int t = 0; t < m; t++) {
        tree_node node = nodes[roots[t]];
        while (node.feature >= 0) {
            if (row[node.feature] < node.value)
                node = nodes[node.left];
            else
                node = nodes[node.right];
        }
        score += node.value;
    }
    out[i] = 1.0f / (1.0f + exp(-score));
}

/* For each of n genetic variants, over m people: the allele frequency and the Hardy-Weinberg chi-square.
 * A genotype is 0, 1 or 2 copies, or 3 where missing. A group of 128 takes a variant. */
#include "both_languages.h"

#define BLOCK 128

GW_KERNEL void allele_stats(GLOBAL const uint8_t *genotypes, GLOBAL float *out, int n, int m)
{
    GW_SHARED int counts[3][BLOCK];
    const int variant = (int)gw_group_id(0), t = (int)gw_local_id(0);
    int mine[3] = {0, 0, 0};
    for (int person = t; person < m; person += BLOCK) {
        const int g = genotypes[variant * m + person];
        if (g < 3) mine[g]++;
    }
    for (int g = 0; g < 3; g++) counts[g][t] = mine[g];
    gw_barrier();

    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            for (int g = 0; g < 3; g++) counts[g][t] += counts[g][t + stride];
        }
        gw_barrier();
    }
    if (t == 0) {
        const float called = (float)gw_max(counts[0][0] + counts[1][0] + counts[2][0], 1);
        const float q = (float)(counts[1][0] + 2 * counts[2][0]) / (2 * called), p = 1 - q;
        const float expected[3] = {p * p * called, 2 * p * q * called, q * q * called};
        float chi_square = 0;
        for (int g = 0; g < 3; g++) {
            const float d = (float)counts[g][0] - expected[g];
            if (expected[g] > 0) chi_square += d * d / expected[g];
        }
        out[2 * variant] = q;
        out[2 * variant + 1] = chi_square;
    }
}

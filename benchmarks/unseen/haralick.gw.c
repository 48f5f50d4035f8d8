/* Contrast, homogeneity, energy and entropy of the 16-level co-occurrence matrix of each m x m patch
 * of an n x n 12-bit image. A group of 16 x 16 takes a patch. */
#include "both_languages.h"

#define LEVELS 16

GW_KERNEL void haralick(GLOBAL const uint16_t *image, GLOBAL float *features, int n, int m)
{
    GW_SHARED int pairs[LEVELS][LEVELS];
    GW_SHARED float terms[4][LEVELS * LEVELS];
    int i = (int)gw_local_id(0), j = (int)gw_local_id(1), tid = j * LEVELS + i;
    int px = (int)gw_group_id(0), py = (int)gw_group_id(1);
    pairs[j][i] = 0;
    gw_barrier();

    for (int y = j; y < m; y += LEVELS) {
        for (int x = i; x < m - 1; x += LEVELS) {
            int at = (py * m + y) * n + px * m + x;
            gw_atomic_add(&pairs[image[at] >> 8][image[at + 1] >> 8], 1);
        }
    }
    gw_barrier();

    float p = (pairs[j][i] + pairs[i][j]) / (2.0f * m * (m - 1));
    float d2 = (float)((i - j) * (i - j));
    terms[0][tid] = p * d2;
    terms[1][tid] = p / (1.0f + d2);
    terms[2][tid] = p * p;
    terms[3][tid] = p > 0 ? -p * log2(p) : 0.0f;
    gw_barrier();

    if (tid < 4) {
        float sum = 0;
        for (int k = 0; k < LEVELS * LEVELS; k++) sum += terms[tid][k];
        features[(py * (n / m) + px) * 4 + tid] = sum;
    }
}

/* Histograms of oriented gradients for an n x n grey image: nine bins for each 8 x 8 cell, normalised.
 * A group takes a cell, and votes in fixed point. */
#include "both_languages.h"

#define BINS 9

GW_KERNEL void hog_cells(GLOBAL const uint8_t *image, GLOBAL float *cells, int n, int m)
{
    GW_SHARED int votes[BINS];
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    const int t = (int)(gw_local_id(1) * 8 + gw_local_id(0));
    if (t < BINS) votes[t] = 0;
    gw_barrier();

    float gx = (float)(image[y * n + gw_min(x + 1, n - 1)] - image[y * n + gw_max(x - 1, 0)]);
    float gy = (float)(image[gw_min(y + 1, n - 1) * n + x] - image[gw_max(y - 1, 0) * n + x]);
    float magnitude = sqrt(gx * gx + gy * gy);
    if (magnitude > 0) {
        float angle = atan2(gy, gx);
        if (angle < 0) angle += 3.14159265f;
        float place = angle * (BINS / 3.14159265f);
        int bin = (int)place;
        float share = place - (float)bin;
        gw_atomic_add(&votes[bin % BINS], (int)(magnitude * (1 - share) * 1024 + 0.5f));
        gw_atomic_add(&votes[(bin + 1) % BINS], (int)(magnitude * share * 1024 + 0.5f));
    }
    gw_barrier();

    if (t < BINS) {
        float squares = 1.0f;
        for (int b = 0; b < BINS; b++) squares += (float)votes[b] * (float)votes[b];
        const int cell = (int)(gw_group_id(1) * gw_num_groups(0) + gw_group_id(0));
        cells[cell * BINS + t] = (float)votes[t] * gw_rsqrt(squares);
    }
}

/* Each edge pixel of an n x n image votes for the lines through it, at m angles and 4n distances. */
#include "both_languages.h"

GW_KERNEL void hough_lines(GLOBAL const uint8_t *edges, GLOBAL const float *cosines,
                           GLOBAL const float *sines, GLOBAL int *votes, int n, int m)
{
    const int x = (int)gw_global_id(0), y = (int)gw_global_id(1);
    if (x >= n || y >= n) return;
    if (edges[y * n + x] == 0) return;
    for (int a = 0; a < m; a++) {
        float rho = (float)x * cosines[a] + (float)y * sines[a];
        int bin = (int)floor(rho + 0.5f) + 2 * n;
        gw_atomic_add(&votes[a * 4 * n + bin], 1);
    }
}

/* One pass of jump flooding on an n x n grid: each cell keeps the nearest seed known to itself or to
 * its eight neighbours m cells away. -1 means no seed yet. */
#include "both_languages.h"

GW_KERNEL void jump_flood(GLOBAL const int *owner, GLOBAL const gw_int2 *seeds, GLOBAL int *out, int n, int m)
{
    int x = (int)gw_global_id(0);
    int y = (int)gw_global_id(1);
    if (x >= n || y >= n) return;

    int best = -1;
    int best_d2 = 0x7fffffff;
    for (int j = -1; j <= 1; j++) {
        for (int i = -1; i <= 1; i++) {
            int nx = x + i * m, ny = y + j * m;
            if (nx < 0 || nx >= n || ny < 0 || ny >= n) continue;
            int id = owner[ny * n + nx];
            if (id < 0) continue;
            gw_int2 s = seeds[id];
            int d2 = (s.x - x) * (s.x - x) + (s.y - y) * (s.y - y);
            if (d2 < best_d2) {
                best_d2 = d2;
                best = id;
            }
        }
    }
    out[y * n + x] = best;
}

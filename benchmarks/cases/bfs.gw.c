/* Irregular loops and gathers: one level of a breadth-first search, in which each vertex that has no level
 * yet looks for a neighbour at level m. */
#include "bench_kernel.h"

GW_KERNEL BENCH_GROUP_SIZE(256) void bfs(const int *GW_RESTRICT first_edge, const int *GW_RESTRICT neighbours,
                                         const int *GW_RESTRICT levels, int *GW_RESTRICT out, int n, int m)
{
    const int vertex = (int)gw_global_id(0);
    if (vertex >= n) return;
    int level = levels[vertex];
    if (level == 0) {
        const int end = first_edge[vertex + 1];
        for (int edge = first_edge[vertex]; edge < end; edge++)
            if (levels[neighbours[edge]] == m) {
                level = m + 1;
                break;
            }
    }
    out[vertex] = level;
}

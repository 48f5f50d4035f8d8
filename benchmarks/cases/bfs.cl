kernel void bfs(global const int *restrict first_edge, global const int *restrict neighbours,
                global const int *restrict levels, global int *restrict out, int n, int m)
{
    int vertex = get_global_id(0);
    if (vertex >= n) return;
    int level = levels[vertex];
    if (level == 0) {
        int end = first_edge[vertex + 1];
        for (int edge = first_edge[vertex]; edge < end; edge++)
            if (levels[neighbours[edge]] == m) {
                level = m + 1;
                break;
            }
    }
    out[vertex] = level;
}

#include "bench_kernels.h"

void bfs_openmp(const bench_job *job)
{
    const int *first_edge = job->input[0], *neighbours = job->input[1], *levels = job->input[2];
    const int m = job->m;
    int *out = job->output;
#pragma omp parallel for firstprivate(first_edge, neighbours, levels, out)
    for (int vertex = 0; vertex < job->n; vertex++) {
        int level = levels[vertex];
        for (int edge = first_edge[vertex]; level == 0 && edge < first_edge[vertex + 1]; edge++)
            if (levels[neighbours[edge]] == m) level = m + 1;
        out[vertex] = level;
    }
}

#include "case.h"

enum { MAX_DEGREE = 16 };

static void prepare(workload *work)
{
    const int n = work->job.n, m = work->job.m;
    int32_t *first_edge = add_ints(work, (size_t)n + 1, MAX_DEGREE + 1);
    first_edge[0] = 0;
    for (int i = 0; i < n; i++) first_edge[i + 1] += first_edge[i];
    add_ints(work, (size_t)first_edge[n], n);
    int32_t *levels = add_ints(work, (size_t)n, 4 * m);
    for (int i = 0; i < n; i++)
        if (levels[i] > m) levels[i] = 0;
    work->shape.output_words = (size_t)n;
    launch_line(work, n);
}

static void reference(const bench_job *job)
{
    const int *first_edge = job->input[0], *neighbours = job->input[1], *levels = job->input[2];
    int *out = job->output;
    for (int vertex = 0; vertex < job->n; vertex++) {
        int on_frontier = 0;
        for (int edge = first_edge[vertex]; edge < first_edge[vertex + 1]; edge++)
            on_frontier += levels[neighbours[edge]] == job->m;
        out[vertex] = levels[vertex] == 0 && on_frontier ? job->m + 1 : levels[vertex];
    }
}

const bench_case bfs_case = {
    .name = "bfs",
    .sets = SET_FURTHER,
    .timed = {.n = 1 << 19, .m = 3},
    .small = {.n = 1000, .m = 3},
    .prepare = prepare,
    .reference = reference,
};

/* A program that is both C and C++, and makes each call. With -DMISTAKE=CALL it must not compile. */
#include <gridwork/algorithms.h>
#include <stdio.h>

enum { N = 6 };
typedef struct arrays {
    double reals[N], kept[N], sum;
    long long keys[N];
    unsigned counts[4];
    bool flags[N];
    short indices[N];
    gw_float2 points[N];
    size_t selected;
} arrays;

int main(void)
{
    arrays host = {{0},      {0}, 0, {3, -1, 2, 9, -7, 0}, {0}, {0, 1, 0, 1, 1, 0}, {3, -1, 3, 0, 4, 3},
                   {{0, 0}}, 0};
    for (int i = 0; i < N; i++) host.points[i].y = (float)i;
    gw_queue *const queue = gw_queue_create(gw_device_find(NULL), NULL);
    arrays *const a = (arrays *)gw_alloc(gw_queue_device(queue), sizeof *a);
    if (!a) return 1;
    const arrays *const read = a;
    gw_copy(queue, a, &host, sizeof host);
#ifdef MISTAKE
    const gw_gemm_shape shape = GW_IMPL_ZEROED;
    MISTAKE;
#endif
    gw_array_fill(queue, a->reals, 2, N);
    gw_array_scan_inclusive(queue, a->reals, read->reals, N, GW_MUL);
    gw_array_scan_exclusive(queue, a->reals, a->reals, N, GW_ADD);
    gw_array_select(queue, a->kept, &a->selected, read->reals, read->flags, N);
    gw_array_reduce(queue, &a->sum, read->kept, 3, GW_ADD);
    gw_array_histogram(queue, a->counts, 4, read->indices, N);
    gw_array_sort(queue, a->counts, 4);
    gw_array_sort_pairs(queue, a->keys, a->points, N);
    gw_copy(queue, &host, a, sizeof host);
    const gw_status status = gw_queue_wait(queue);
    printf("%s%zu %g %u %u %lld %g\n", gw_last_error(), host.selected, host.sum, host.counts[2],
           host.counts[3], host.keys[0], (double)host.points[0].y);
    gw_free(a); /* the queue is left, and its scratch memory is no leak of the program's */
    return status != GW_OK;
}

/* What the array algorithms refuse, and how they use scratch memory. The conformance suite has their results.
 */
#include "test.h"

#include <gridwork/algorithms.h>
#include <gridwork/library.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { N = 1000, LARGE = 1 << 20 };

static gw_queue *queue;
static uint32_t *words; /* N of them, falling */

static void start(bool async)
{
    queue = gw_queue_create(gw_device_find("cpu"), &(gw_queue_options){.async = async});
    words = gw_alloc(gw_queue_device(queue), N * sizeof *words);
    CHECK_MSG(words, "%s", gw_last_error());
    for (uint32_t i = 0; i < N; i++) words[i] = N - i;
}

static void finish(void)
{
    gw_queue_destroy(queue), gw_free(words);
    queue = NULL, words = NULL;
}

__attribute__((constructor)) static void join_harness(void)
{
    test_clean_up = finish;
}

#define CHECK_REFUSED(call, part) \
    (CHECK_FAILS(call, GW_ERROR_INVALID, part), CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_INVALID, part))

static void check_untouched(void)
{
    for (uint32_t i = 0; i < N; i++) CHECK_EQ(words[i], N - i);
}

TEST(overlaps_are_refused_before_anything_is_written)
{
    start(false);
    uint32_t *const half = words + N / 2;
    CHECK_REFUSED(gw_array_reduce(queue, words + 9, words, 10, GW_ADD),
                  "gw_array_reduce: out and in overlap");
    CHECK_REFUSED(gw_array_scan_inclusive(queue, words + 1, words, 10, GW_ADD),
                  "be the same array, or share");
    CHECK_REFUSED(gw_array_scan_exclusive(queue, words, words + 9, 10, GW_ADD), "36 bytes apart");
    CHECK_REFUSED(gw_array_sort_pairs(queue, words, words, 10), "keys and values overlap");
    CHECK_REFUSED(gw_array_select(queue, words, half, words, half + 1, 10), "out and in overlap");
    CHECK_REFUSED(gw_array_select(queue, words, words + 9, half, half, 10), "out and out_count overlap");
    CHECK_REFUSED(gw_array_select(queue, words, words + 19, half, words + 10, 10),
                  "out_count and flags overlap");
    CHECK_REFUSED(gw_array_histogram(queue, words, 11, words + 10, 10), "counts and indices overlap");
    check_untouched();
    CHECK_OK(gw_array_reduce(queue, words + 10, words, 10, GW_ADD));
    CHECK_OK(gw_array_select(queue, words, words + 10, half, half, 10));
}

TEST(ranges_past_an_allocation_are_refused_before_anything_is_written)
{
    start(false);
    uint32_t own[N] = {0}, total;
    CHECK_REFUSED(gw_array_fill(queue, words, 0, N + 1),
                  "gw_array_fill: 4004 bytes at offset 0 run past the end of out");
    CHECK_REFUSED(gw_array_reduce(queue, &total, words + 1, N, GW_ADD), "end of in");
    CHECK_REFUSED(gw_array_scan_inclusive(queue, words + 1, own, N, GW_ADD), "end of out");
    CHECK_REFUSED(gw_array_sort(queue, words, (size_t)1 << 40), "end of keys");
    CHECK_REFUSED(gw_array_sort(queue, words, SIZE_MAX), "more than the address space holds");
    CHECK_REFUSED(gw_array_sort_pairs(queue, own, (uint64_t *)words, N), "end of values");
    CHECK_REFUSED(gw_array_select(queue, words + 1, &total, own, own, N), "end of out");
    CHECK_REFUSED(gw_array_histogram(queue, words, N + 1, own, N), "end of counts");
    CHECK_REFUSED(gw_array_histogram(queue, words, SIZE_MAX, own, N), "more than the address space holds");
    check_untouched();
    CHECK_EQ(gw_queue_scratch_bytes(queue), 0);
}

TEST(other_mistakes_are_named_and_the_queue_keeps_the_first)
{
    start(false);
    float real = 0;
    CHECK_REFUSED(gw_array_reduce(queue, &real, (float *)words, N, GW_XOR), "take integers, not floats");
    CHECK_REFUSED(gw_array_scan_exclusive(queue, words, words, N, (gw_operator)7), "7 is no gw_operator");
    CHECK_REFUSED(gw_array_sort(queue, (float *)NULL, 1), "keys");
    CHECK_REFUSED(gw_array_sort(queue, (double *)(words + 1), 2), "keys is not aligned");
    CHECK_REFUSED(gw_array_sort_typed(queue, GW_INT16, words, 2), "the keys must be");
    CHECK_REFUSED(gw_array_sort_pairs_typed(queue, GW_INT32, words, 12, &real, 2), "4 or 8 bytes, not 12");
    CHECK_REFUSED(gw_array_histogram_typed(queue, GW_INT32, words, 1, GW_FLOAT32, &real, 1),
                  "the indices must be");
    CHECK_FAILS(gw_array_sort(NULL, words, N), GW_ERROR_INVALID, "gw_array_sort");

    CHECK_FAILS(gw_array_select(queue, words, (int32_t *)words, words, words, (size_t)1 << 31),
                GW_ERROR_LIMIT, "out_count holds at most 2147483647");
    CHECK_FAILS(gw_array_sort(queue, words, N), GW_ERROR_LIMIT, "out_count");
    CHECK_FAILS(gw_array_reduce(queue, &real, &real, 1, GW_OR), GW_ERROR_LIMIT, "out_count");
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_LIMIT, "out_count");
    check_untouched();
}

TEST(empty_arrays_may_be_null)
{
    start(false);
    double *const none = NULL, least = 0;
    size_t selected = 1;
    gw_array_fill(queue, none, 1, 0);
    gw_array_reduce(queue, &least, none, 0, GW_MIN);
    gw_array_scan_exclusive(queue, none, none, 0, GW_ADD);
    gw_array_sort_pairs(queue, none, none, 0);
    gw_array_select(queue, none, &selected, none, (bool *)NULL, 0);
    gw_array_histogram(queue, words, N, (int *)NULL, 0);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(least == INFINITY && selected == 0 && words[0] == 0 && words[N - 1] == 0);
}

TEST(each_argument_is_evaluated_once_and_a_value_is_converted)
{
    start(false);
    uint32_t *next = words;
    uint8_t value = 6;
    double real = 0;
    gw_array_fill(queue, next++, ++value, 1);
    gw_array_reduce(queue, next++, (const uint32_t *)words, 1, GW_ADD);
    CHECK_OK(gw_array_fill(queue, &real, 3, 1));
    CHECK(next == words + 2 && value == 7 && words[0] == 7 && words[1] == 7 && real == 3);
}

TEST(a_float_sum_is_within_the_stated_bound)
{
    start(false);
    float *const tenths = malloc(LARGE * sizeof *tenths), sum = 0;
    gw_array_fill(queue, tenths, 0.1f, LARGE);
    gw_array_reduce(queue, &sum, tenths, LARGE - 1, GW_ADD);
    CHECK_OK(gw_array_scan_inclusive(queue, tenths, tenths, LARGE, GW_ADD));
    double worst = 0;
    for (size_t i = 0; i < LARGE; i++) worst = fmax(worst, fabs(tenths[i] / ((double)(i + 1) * 0.1f) - 1));
    free(tenths);
    CHECK(fabs(sum / ((LARGE - 1) * (double)0.1f) - 1) <= 20 * 0x1p-24 && worst <= 40 * 0x1p-24);
}

TEST(scratch_memory_is_small_and_is_reused)
{
    start(true);
    const size_t bytes = LARGE * sizeof(uint32_t);
    uint32_t *const keys = gw_alloc(gw_queue_device(queue), 2 * bytes), *const values = keys + LARGE;
    gw_array_fill(queue, keys, 1, (size_t)2 * LARGE);
    gw_array_scan_inclusive(queue, keys, keys, LARGE, GW_ADD);
    gw_array_reduce(queue, words, keys, LARGE, GW_MAX);
    CHECK(gw_queue_scratch_bytes(queue) <= bytes / 100);
    gw_array_histogram(queue, values, LARGE / 3, keys, LARGE);
    CHECK(gw_queue_scratch_bytes(queue) <= bytes);
    gw_array_sort_pairs(queue, keys, values, LARGE - 1000);
    const size_t kept = gw_queue_scratch_bytes(queue);
    CHECK(kept > bytes && kept <= 2 * bytes / 100 * 104);
    gw_array_sort(queue, keys, LARGE);
    gw_array_sort_pairs(queue, keys, values, LARGE);
    CHECK_EQ(gw_queue_scratch_bytes(queue), kept);
    CHECK_OK(gw_queue_free_scratch(queue));
    CHECK_EQ(gw_queue_scratch_bytes(queue), 0);
    CHECK_OK(gw_queue_wait(queue));
    CHECK_OK(gw_free(keys));
    CHECK_EQ(words[0], LARGE);
}

TEST(a_nested_graph_keeps_its_scratch_memory_and_a_freed_array_refuses_it)
{
    start(true);
    gw_graph_begin(queue);
    gw_array_sort(queue, words, N);
    gw_graph *const inner = gw_graph_end(queue);
    gw_graph_begin(queue);
    gw_graph_launch(queue, inner);
    gw_graph *const outer = gw_graph_end(queue);
    CHECK_OK(gw_graph_destroy(inner));
    check_untouched();
    gw_graph_launch(queue, outer);
    CHECK_OK(gw_queue_wait(queue));
    for (uint32_t i = 0; i < N; i++) CHECK_EQ(words[i], i + 1);
    gw_free(words), words = NULL;
    CHECK_REFUSED(gw_graph_launch(queue, outer), "which gw_array_sort uses in the graph, was freed");
    CHECK_OK(gw_graph_destroy(outer));
}

/* A scan spoils the order, for the next sort to mend. */
static void *sort_often(void *array)
{
    uint32_t *const keys = array;
    for (int i = 0; i < 200; i++) {
        gw_array_scan_inclusive(queue, keys, keys, N / 2, GW_XOR);
        gw_array_sort(queue, keys, N / 2);
    }
    return NULL;
}

TEST(threads_that_share_a_queue_do_not_share_its_scratch_memory)
{
    start(true);
    uint32_t alone[N];
    memcpy(alone, words, sizeof alone);
    sort_often(alone), sort_often(alone + N / 2);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, sort_often, words + N / 2) == 0);
    sort_often(words);
    pthread_join(other, NULL);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(memcmp(alone, words, sizeof alone) == 0);
}

static gw_status sort_within(gw_queue *own, void *scratch, const void *context)
{
    (void)context;
    return gw_array_sort(own, (uint32_t *)scratch, 2);
}

TEST(a_routine_is_refused_another_or_more_memory_than_there_is)
{
    start(false);
    CHECK_REFUSED(gw_queue_run(queue, &(gw_routine){"outer", sort_within, .scratch_bytes = 8}),
                  "cannot run another");
    CHECK_FAILS(gw_queue_run(queue, &(gw_routine){"greedy", sort_within, .scratch_bytes = SIZE_MAX - 9}),
                GW_ERROR_MEMORY, "greedy: scratch memory: cannot allocate");
    CHECK_EQ(gw_queue_wait(queue), GW_ERROR_MEMORY);
    CHECK_OK(gw_array_sort(queue, words, N));
    CHECK_EQ(words[0], 1);
}

#include "fixture.h"

#include <stdlib.h>

enum { MAX_KEPT = 64 };

static gw_queue *queues[MAX_KEPT];
static int *arrays[MAX_KEPT];
static size_t queue_count, array_count;

gw_queue *new_queue(const char *device_name)
{
    gw_queue *const queue = gw_queue_create(gw_device_find(device_name), NULL);
    CHECK_MSG(queue && queue_count < MAX_KEPT, "%s", gw_last_error());
    return queues[queue_count++] = queue;
}

int *new_array(gw_queue *queue, size_t count)
{
    int *const array = gw_alloc(gw_queue_device(queue), count * sizeof *array);
    CHECK_MSG(array && array_count < MAX_KEPT, "%s", gw_last_error());
    return arrays[array_count++] = array;
}

int *new_series(gw_queue *queue, size_t count, int first, int step)
{
    int *const array = new_array(queue, count), *const values = malloc(count * sizeof *values);
    CHECK(values);
    for (size_t i = 0; i < count; i++) values[i] = first + step * (int)i;
    gw_copy(queue, array, values, count * sizeof *values);
    const gw_status status = gw_queue_wait(queue);
    free(values);
    CHECK_OK(status);
    return array;
}

void free_all(void)
{
    while (queue_count > 0) gw_queue_destroy(queues[--queue_count]);
    while (array_count > 0) gw_free(arrays[--array_count]);
}

__attribute__((constructor)) static void join_harness(void)
{
    test_clean_up = free_all;
}

void check_report(const char *file, int line, gw_queue *queue, const char *const *phrases)
{
    if (gw_queue_wait(queue) != GW_ERROR_KERNEL) test_fail(file, line, "no report of \"%s\"", *phrases);
    if (strchr(gw_last_error(), '\n')) test_fail(file, line, "more than one report: %s", gw_last_error());
    for (; *phrases; phrases++) test_check_contains(file, line, gw_last_error(), *phrases);
}

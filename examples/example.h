/* The host chores that the examples share. Each ends the program with a message when it fails. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <gridwork/gridwork.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noreturn, format(printf, 1, 2))) static inline void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    exit(EXIT_FAILURE);
}

static inline void must(gw_status status)
{
    if (status != GW_OK) fail("%s", gw_last_error());
}

/* The optional argument at `index`, a whole number from 0 to `limit`. */
static inline uint32_t count_argument(int argc, char **argv, int index, uint32_t otherwise, uint32_t limit)
{
    if (index >= argc) return otherwise;
    char *end = NULL;
    const long long count = strtoll(argv[index], &end, 10);
    if (end == argv[index] || *end || count < 0 || count > limit)
        fail("argument %d must be a number from 0 to %u, not '%s'", index, limit, argv[index]);
    return (uint32_t)count;
}

/* On the device that GW_DEVICE names, else the best one present. */
static inline gw_queue *open_queue(void)
{
    gw_queue *queue = gw_queue_create(gw_device_find(NULL), NULL);
    if (!queue) fail("%s", gw_last_error());
    return queue;
}

static inline gw_device_info device_of(const gw_queue *queue)
{
    gw_device_info info;
    must(gw_device_get_info(gw_queue_device(queue), &info));
    return info;
}

/* Zeroed. */
static inline void *host_array(size_t count, size_t item_bytes)
{
    void *array = calloc(count ? count : 1, item_bytes);
    if (!array) fail("out of memory for %zu values", count);
    return array;
}

static inline void *device_array(const gw_queue *queue, size_t count, size_t item_bytes)
{
    void *array = gw_alloc(gw_queue_device(queue), count * item_bytes);
    if (!array) fail("%s", gw_last_error());
    return array;
}

/* A device copy. `host` belongs to the queue until the next wait. */
static inline void *upload(gw_queue *queue, const void *host, size_t count, size_t item_bytes)
{
    void *array = device_array(queue, count, item_bytes);
    gw_copy(queue, array, host, count * item_bytes);
    return array;
}

/* A host copy. It waits for the queue, so a failure of any earlier launch shows here. */
static inline void *download(gw_queue *queue, const void *device, size_t count, size_t item_bytes)
{
    void *array = host_array(count, item_bytes);
    gw_copy(queue, array, device, count * item_bytes);
    must(gw_queue_wait(queue));
    return array;
}

static inline uint32_t divide_up(uint32_t count, uint32_t step)
{
    return count / step + (count % step != 0);
}

/* Xorshift: the same numbers on every run. */
static inline uint32_t random_bits(void)
{
    static uint32_t state = 2463534242u;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

/* From -1 to 1. */
static inline float random_float(void)
{
    return (float)(random_bits() >> 8) * 0x1p-23f - 1.0f;
}

#endif

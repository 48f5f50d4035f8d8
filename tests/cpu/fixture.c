#include "fixture.h"

enum { MAX_OWNED = 64 };

static gw_queue *queues[MAX_OWNED];
static void *allocations[MAX_OWNED];
static size_t queue_count, allocation_count;

static gw_queue *own_queue(const char *device, bool async)
{
    CHECK(queue_count < MAX_OWNED);
    gw_queue *queue = gw_queue_create(gw_device_find(device), &(gw_queue_options){.async = async});
    CHECK_MSG(queue, "%s", gw_last_error());
    return queues[queue_count++] = queue;
}

gw_queue *queue_on(const char *device)
{
    return own_queue(device, false);
}

gw_queue *async_queue_on(const char *device)
{
    return own_queue(device, true);
}

void *zeros(size_t bytes)
{
    CHECK(allocation_count < MAX_OWNED);
    void *memory = gw_alloc_host(gw_device_find("cpu"), bytes);
    CHECK_MSG(memory, "%s", gw_last_error());
    return allocations[allocation_count++] = memset(memory, 0, bytes);
}

static void clean_up(void)
{
    while (queue_count > 0) gw_queue_destroy(queues[--queue_count]);
    while (allocation_count > 0) gw_free(allocations[--allocation_count]);
}

__attribute__((constructor)) static void install(void)
{
    test_clean_up = clean_up;
}

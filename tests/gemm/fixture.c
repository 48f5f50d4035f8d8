#include "fixture.h"

enum { MOST = 16 };

static gw_queue *queues[MOST], *usual;
static void *allocations[MOST];
static size_t queue_count, allocation_count;

gw_device *the_device(void)
{
    gw_device *const device = gw_device_find(NULL);
    CHECK_MSG(device, "%s", gw_last_error());
    return device;
}

bool is_on(const char *backend)
{
    gw_device_info info;
    CHECK_OK(gw_device_get_info(the_device(), &info));
    return strcmp(info.backend, backend) == 0;
}

gw_queue *make_queue(bool is_async)
{
    CHECK(queue_count < MOST);
    return queues[queue_count++] = gw_queue_create(the_device(), &(gw_queue_options){.async = is_async});
}

gw_queue *the_queue(void)
{
    if (!usual) usual = make_queue(false);
    return usual;
}

void *upload(const void *from, size_t bytes)
{
    CHECK(allocation_count < MOST);
    void *const made = allocations[allocation_count++] = gw_alloc(the_device(), bytes);
    gw_copy(the_queue(), made, from, bytes);
    CHECK_OK(gw_queue_wait(the_queue()));
    return made;
}

void download(void *to, const void *from, size_t bytes)
{
    gw_copy(the_queue(), to, from, bytes);
    CHECK_OK(gw_queue_wait(the_queue()));
}

void release_all(void)
{
    while (queue_count > 0) gw_queue_destroy(queues[--queue_count]);
    while (allocation_count > 0) gw_free(allocations[--allocation_count]);
    usual = NULL;
}

__attribute__((constructor)) static void set_clean_up(void)
{
    test_clean_up = release_all;
}

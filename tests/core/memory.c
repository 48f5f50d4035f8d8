#include "fixtures.h"

/* Also clears the queue, which keeps the refusal. */
#define CHECK_REFUSED(queue, call, part) \
    (CHECK_FAILS(call, GW_ERROR_INVALID, part), CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_INVALID, part))

TEST(free_takes_only_the_start_of_a_live_allocation)
{
    char *block = gw_alloc(device_named("mock"), 100);
    char elsewhere = 0;
    CHECK_OK(gw_free(NULL));
    CHECK_FAILS(gw_free(block + 99), GW_ERROR_INVALID, "is 99 bytes into an allocation of 100");
    CHECK_FAILS(gw_free(block + 100), GW_ERROR_INVALID, "is no live allocation");
    CHECK_FAILS(gw_free(&elsewhere), GW_ERROR_INVALID, "is no live allocation");
    CHECK_EQ(mock.releases, 0);
    CHECK_OK(gw_free(block));
    CHECK_FAILS(gw_free(block), GW_ERROR_INVALID, "freed already");
    CHECK_EQ(mock.releases, 1);
}

TEST(zero_bytes_succeed_and_reach_no_queue)
{
    gw_device *device = device_named("mock");
    gw_queue *queue = queue_on(device);
    void *first = gw_alloc(device, 0), *second = gw_alloc_host(device, 0);
    CHECK(first && second && first != second);
    CHECK_OK(gw_copy(queue, first, NULL, 0));
    CHECK_OK(gw_fill(queue, NULL, 1, 0));
    CHECK_REFUSED(queue, gw_fill(queue, first, 1, 1), "an allocation of 0 bytes");
    CHECK_EQ(mock.transfers, 0);
    CHECK_OK(gw_free(first));
    CHECK_OK(gw_free(second));
}

TEST(too_large_an_allocation_names_the_size_and_the_limit)
{
    gw_device *device = device_named("mockgpu");
    CHECK_NULL(gw_alloc(device, (1 << 20) + 1),
               "1048577 bytes on mockgpu:0, which has memory for at most 1048576");
    CHECK_NULL(gw_alloc_host(device, SIZE_MAX), "gw_alloc_host: cannot allocate 18446744073709551615 bytes");
    void *all = gw_alloc(device, 1 << 20), *oversubscribed = gw_alloc_managed(device, 2 << 20);
    CHECK(all && oversubscribed);
    CHECK_OK(gw_free(all));
    CHECK_OK(gw_free(oversubscribed));
}

TEST(copies_and_fills_stay_inside_their_allocations)
{
    gw_device *device = device_named("mock");
    gw_queue *queue = queue_on(device);
    char *block = gw_alloc(device, 100), host[200] = {0};
    CHECK_OK(gw_fill(queue, block, 7, 100));
    CHECK_OK(gw_copy(queue, block, block + 50, 50));
    CHECK_OK(gw_copy(queue, host, block + 40, 60));
    CHECK(host[59] == 7 && host[60] == 0);

    CHECK_REFUSED(queue, gw_copy(queue, host, block + 40, 61),
                  "gw_copy: 61 bytes at offset 40 run past the end of the source, an allocation of 100 "
                  "bytes; 60 would fit");
    CHECK_REFUSED(queue, gw_copy(queue, block, host, 101), "the destination, an allocation of 100 bytes");
    CHECK_REFUSED(queue, gw_fill(queue, block + 1, 0, SIZE_MAX), "99 would fit");
    CHECK_REFUSED(queue, gw_fill(queue, block - 1, 0, 2), "its 2 bytes run into one");
    CHECK_REFUSED(queue, gw_copy(queue, block, block + 49, 50), "the ranges overlap");
    CHECK_REFUSED(queue, gw_copy(queue, block, NULL, 1), "the source is NULL");
    CHECK_OK(gw_free(block));
    CHECK_REFUSED(queue, gw_fill(queue, host, 0, SIZE_MAX), "more than the address space holds");
    CHECK_EQ(mock.transfers, 3);
}

TEST(a_host_queue_cannot_reach_gpu_memory)
{
    gw_queue *queue = queue_on(device_named("mock"));
    void *on_gpu = gw_alloc(device_named("mockgpu"), 8), *pinned = gw_alloc_host(device_named("mockgpu"), 8);
    CHECK_OK(gw_fill(queue, pinned, 0, 8));
    CHECK_REFUSED(queue, gw_copy(queue, pinned, on_gpu, 8),
                  "the source is memory of mockgpu:0, which a queue of mock");
    CHECK_OK(gw_copy(queue_on(device_named("mockgpu:1")), on_gpu, pinned, 8));
    CHECK_OK(gw_free(on_gpu));
    CHECK_OK(gw_free(pinned));
}

TEST(free_waits_for_the_hardwares_queues_and_leaves_them_their_failures)
{
    gw_queue *same_hardware = queue_on(device_named("mock,a=1"));
    queue_on(device_named("mockgpu"));
    void *block = gw_alloc(device_named("mock"), 8);
    mock.late_status = GW_ERROR_KERNEL;
    CHECK_OK(gw_free(block));
    CHECK_EQ(mock.waits_before_release, 1);
    CHECK_FAILS(gw_queue_wait(same_hardware), GW_ERROR_KERNEL, "earlier work failed");
}

TEST(many_allocations_freed_in_any_order_are_each_found)
{
    static char *blocks[5000];
    gw_device *device = device_named("mock");
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT(blocks); i++)
        CHECK((blocks[i] = gw_alloc(device, test_random(&seed) % 600)));
    for (size_t left = COUNT(blocks); left > 0; left--) {
        const size_t pick = test_random(&seed) % left;
        CHECK_OK(gw_free(blocks[pick]));
        blocks[pick] = blocks[left - 1];
    }
    CHECK_EQ(mock.releases, COUNT(blocks));
}

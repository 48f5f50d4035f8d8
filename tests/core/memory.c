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

TEST(a_host_queue_copies_gpu_memory_but_cannot_fill_it)
{
    gw_queue *queue = queue_on(device_named("mock"));
    char *on_gpu = gw_alloc(device_named("mockgpu"), 8), *pinned = gw_alloc_host(device_named("mockgpu"), 8);
    char back[8] = {0};
    CHECK_OK(gw_fill(queue, pinned, 5, 8));
    CHECK_REFUSED(queue, gw_fill(queue, on_gpu, 0, 8),
                  "the destination is memory of mockgpu:0, which a queue of mock cannot reach");
    CHECK_OK(gw_copy(queue, on_gpu, pinned, 8));
    CHECK_OK(gw_copy(queue, back, on_gpu, 8));
    CHECK(back[0] == 5 && back[7] == 5);
    CHECK_OK(gw_free(on_gpu));
    CHECK_OK(gw_free(pinned));
}

TEST(free_waits_for_other_hardware_that_copied_the_memory)
{
    gw_queue *other = queue_on(device_named("mockgpu:1"));
    void *block = gw_alloc(device_named("mockgpu:0"), 8);
    CHECK_OK(gw_copy(other, block, "1234567", 8));
    CHECK_OK(gw_free(block));
    CHECK_EQ(mock.waits_before_release, 1);
}

TEST(free_after_neither_waits_nor_releases_until_the_queue_is_waited_for)
{
    gw_device *device = device_named("mockgpu");
    gw_queue *queue = queue_on(device);
    char *first = gw_alloc(device, 8), *second = gw_alloc(device, 8);
    CHECK_OK(gw_free_after(queue, NULL));
    CHECK_OK(gw_free_after(queue, first));
    CHECK_FAILS(gw_fill(queue, first, 0, 8), GW_ERROR_INVALID, "the destination was freed already");
    CHECK_FAILS(gw_free(first), GW_ERROR_INVALID, "freed already");
    CHECK_OK(gw_free_after(queue, second));
    CHECK(mock.waits == 0 && mock.releases == 0);
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_INVALID, "gw_fill");
    CHECK(mock.waits_before_release == 1 && mock.releases == 2);
    CHECK_REFUSED(queue, gw_free_after(queue, first), "gw_free_after: 0x");
}

TEST(free_after_holds_back_a_bounded_share_of_the_device)
{
    enum { ROUNDS = 100, SIXTEENTH = 1 << 16 };
    gw_device *device = device_named("mockgpu");
    gw_queue *queue = queue_on(device);
    for (unsigned round = 1; round <= ROUNDS; round++) {
        CHECK_OK(gw_free_after(queue, gw_alloc(device, SIXTEENTH)));
        CHECK_EQ(round - mock.releases, round % 3);
    }
}

TEST(free_after_on_an_idle_host_queue_releases_at_once)
{
    gw_queue *queue = queue_on(device_named("mock"));
    mock.busy = true;
    CHECK_OK(gw_free_after(queue, gw_alloc(device_named("mock"), 8)));
    CHECK_EQ(mock.releases, 0);
    mock.busy = false;
    CHECK_OK(gw_free_after(queue, gw_alloc(device_named("mock"), 8)));
    CHECK_EQ(mock.releases, 2);
}

#define BOX(...) ((gw_pitched){__VA_ARGS__})

TEST(a_bad_box_is_refused_with_the_field_at_fault)
{
    gw_queue *queue = queue_on(device_named("mock"));
    char *block = gw_alloc(device_named("mock"), 100), host[200] = {0};
    const struct {
        gw_pitched box;
        const char *says;
    } cases[] = {
        {{.size = {4, 4, 1, 0}}, "size was not made by GW_DIM"},
        {{.size = GW_DIM(4, -1)}, "size (4, -1, 1) is negative"},
        {{.size = GW_DIM(8, 2), .to_row_pitch = 7}, "to_row_pitch is 7, less than the 8 bytes of a row"},
        {{.size = GW_DIM(8, 2, 2), .from_row_pitch = 10, .from_layer_pitch = 17},
         "from_layer_pitch is 17, less than the 18 bytes of a layer"},
        {{.size = GW_DIM(11, 10), .from_row_pitch = 11},
         "110 bytes at offset 0 run past the end of the destination"},
        {{.size = GW_DIM(1, 3), .to_row_pitch = SIZE_MAX / 2 + 1}, "run past the end of the destination"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_REFUSED(queue, gw_copy_pitched(queue, block, host, cases[i].box), cases[i].says);
    CHECK_OK(gw_copy_pitched(queue, NULL, NULL, BOX(.size = GW_DIM(8, 0))));
    CHECK_EQ(mock.transfers, 0);
    CHECK_OK(gw_copy_pitched(queue, block, host, BOX(.size = GW_DIM(5, 5, 4))));
    CHECK_EQ(mock.transfers, 1);
    CHECK_OK(gw_free(block));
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

static unsigned waits_of_a_free(gw_device *device)
{
    const unsigned before = mock.waits;
    CHECK_OK(gw_free(gw_alloc(device, 8)));
    return mock.waits - before;
}

TEST(free_waits_again_only_for_queues_that_may_have_new_work)
{
    gw_device *device = device_named("mockgpu");
    gw_queue *queues[10];
    for (size_t i = 0; i < COUNT(queues); i++) queues[i] = queue_on(device);
    CHECK_EQ(waits_of_a_free(device), COUNT(queues));
    CHECK_EQ(waits_of_a_free(device), 0);
    CHECK_OK(run(queues[3], PLAIN_KERNEL(), LAUNCH(.global_size = GW_DIM(8))));
    CHECK_OK(gw_free_after(queues[5], gw_alloc(device, 8)));
    CHECK_EQ(waits_of_a_free(device), 2);
    CHECK_EQ(waits_of_a_free(device), 0);

    /* The program may put work on these two streams at any time. */
    gw_queue_native(queues[7]);
    gw_queue *wrapped = gw_queue_wrap(device, NULL);
    for (int i = 0; i < 2; i++) CHECK_EQ(waits_of_a_free(device), 2);
    CHECK_OK(gw_queue_destroy(wrapped));
}

static void free_meanwhile(const gw_geometry *geometry, const void *arguments)
{
    (void)geometry, (void)arguments;
    waits_of_a_free(device_named("mockgpu"));
}

TEST(free_waits_for_a_launch_that_an_earlier_free_overtook)
{
    gw_device *device = device_named("mockgpu");
    mock.on_dispatch = free_meanwhile;
    CHECK_OK(run(queue_on(device), PLAIN_KERNEL(), LAUNCH(.global_size = GW_DIM(8))));
    CHECK_EQ(waits_of_a_free(device), 1);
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

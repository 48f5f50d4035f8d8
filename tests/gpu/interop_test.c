/* Sharing a process with the vendor's own calls, and copies between devices, against the doubles. */
#include "fixture.h"
#include "kernels.gw.h"

#include <stdlib.h>

DOUBLE_TEST(ranks_take_the_gpus_in_turn_and_can_make_theirs_current)
{
    for (int rank = 0; rank < 4; rank++) {
        CHECK_OK(gw_device_make_current(gw_device_find_for_rank(tested->backend, rank)));
        CHECK_EQ(fake->current_device(), rank % 2);
    }
}

static void count_launches(void *seen)
{
    *(size_t *)seen = launch_count;
}

DOUBLE_TEST(a_librarys_work_on_the_native_stream_keeps_its_place)
{
    gw_queue *const queue = open_queue(tested->second_device);
    size_t seen = 0;
    CHECK_OK(gw_device_make_current(gw_queue_device(queue)));
    CHECK_OK(plain_launch(queue, one_group, NULL));
    CHECK_EQ(fake->enqueue(gw_queue_native(queue), count_launches, &seen), 0);
    CHECK_OK(plain_launch(queue, one_group, NULL));
    CHECK_OK(gw_queue_wait(queue));
    CHECK(seen == 1 && launch_count == 2);
}

DOUBLE_TEST(a_wrapped_stream_shares_its_order_and_stays_its_owners)
{
    gw_queue *const owner = open_queue(tested->second_device);
    gw_device *const device = gw_queue_device(owner);
    gw_queue *const wrapped = gw_queue_wrap(device, gw_queue_native(owner));
    CHECK(wrapped && gw_queue_native(wrapped) == gw_queue_native(owner));
    char *const data = gw_alloc(device, 1), result = 0;
    CHECK_OK(gw_fill(owner, data, 7, 1));
    CHECK_OK(gw_copy(wrapped, &result, data, 1));
    CHECK_OK(gw_queue_destroy(wrapped));
    CHECK(result == 7 && fake->live_streams == 1);

    gw_queue *const on_default = gw_queue_wrap(device, NULL);
    CHECK_OK(plain_launch(on_default, one_group, NULL));
    CHECK_OK(gw_queue_destroy(on_default));
    CHECK_EQ(last_launch.device, 1);

    CHECK(!gw_queue_wrap(gw_device_find(tested->backend), gw_queue_native(owner)));
    CHECK_CONTAINS(gw_last_error(), "the stream is not one of");
}

DOUBLE_TEST(warm_work_makes_no_call_that_a_graph_capture_forbids)
{
    gw_queue *const queue = open_queue(tested->backend);
    gw_event *const event = gw_event_create(gw_queue_device(queue));
    char *const data = gw_alloc(gw_queue_device(queue), 64);
    CHECK_OK(plain_launch(queue, one_group, NULL));
    CHECK_OK(asserts_launch(queue, one_group, NULL));
    CHECK_OK(gw_queue_wait(queue));

    fake->is_capturing = true;
    CHECK_OK(plain_launch(queue, one_group, NULL));
    CHECK_OK(plain_launch(queue, (gw_launch){.global_size = GW_DIM(65)}, NULL));
    CHECK_OK(asserts_launch(queue, one_group, NULL));
    CHECK_OK(gw_fill(queue, data, 0, 64));
    CHECK_OK(gw_copy(queue, data, data + 32, 32));
    CHECK_OK(gw_copy_pitched(queue, data, data + 32, (gw_pitched){.size = GW_DIM(2, 2), .to_row_pitch = 4}));
    CHECK_OK(gw_event_record(queue, event));
    CHECK_OK(gw_queue_wait_event(queue, event));
    CHECK_OK(gw_free_after(queue, data));
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_DRIVER, "(900)");
    gw_event_destroy(event);
}

DOUBLE_TEST(memory_held_back_returns_when_an_allocation_needs_it)
{
    gw_queue *const queue = open_queue(tested->backend);
    gw_device *const device = gw_queue_device(queue);
    CHECK_OK(gw_free_after(queue, gw_alloc(device, DOUBLE_MEMORY_BYTES)));
    CHECK(fake->live_allocations == 1 && fake->synchronisations == 0);
    CHECK(gw_alloc(device, DOUBLE_MEMORY_BYTES));
}

DOUBLE_TEST(a_pitched_copy_on_the_host_waits_for_its_turn)
{
    gw_queue *const queue = open_queue(tested->backend);
    char *const data = gw_alloc(gw_queue_device(queue), 4), middle[4] = "", result[4] = "...";
    CHECK_OK(gw_fill(queue, data, 'x', 4));
    CHECK_OK(gw_copy(queue, middle, data, 4));
    CHECK_OK(gw_copy_pitched(queue, result, middle, (gw_pitched){.size = GW_DIM(1, 2), .to_row_pitch = 2}));
    CHECK_OK(gw_queue_wait(queue));
    CHECK_CONTAINS(result, "x.x");
}

/* Larger than a piece of a staged copy, along each axis in turn. */
DOUBLE_TEST(any_queue_copies_between_devices)
{
    enum { LONG = 17 << 20, BYTES = LONG + 4096 };
    const gw_pitched boxes[] = {
        {.size = GW_DIM(LONG)},
        {.size = GW_DIM(LONG / 16, 16), .to_row_pitch = LONG / 16 + 3, .from_row_pitch = LONG / 16 + 3},
        {.size = GW_DIM(LONG / 16, 2, 8), .to_layer_pitch = LONG / 8 + 5, .from_layer_pitch = LONG / 8 + 5}};
    gw_queue *const first = open_queue(tested->backend), *const second = open_queue(tested->second_device);
    gw_queue *const host = gw_queue_create(gw_device_find("cpu"), NULL);
    char *const from = gw_alloc(gw_queue_device(first), BYTES), *const to =
                                                                    gw_alloc(gw_queue_device(second), BYTES);
    uint64_t *const source = fake->resolve(from, BYTES), seed = 1;
    for (size_t i = 0; i < BYTES / sizeof *source; i++) source[i] = test_random(&seed);

    gw_queue *const queues[] = {first, second, host ? host : first};
    for (size_t q = 0; q < 3; q++)
        for (size_t b = 0; b < 3; b++) {
            char *const target = memset(fake->resolve(to, BYTES), 0, BYTES);
            CHECK_OK(gw_copy_pitched(queues[q], to, from, boxes[b]));
            CHECK_OK(gw_queue_wait(queues[q]));
            const size_t run = (size_t)(boxes[b].size.x * (b == 2 ? 2 : 1));
            const size_t pitch = b == 0 ? BYTES : boxes[b].to_row_pitch + boxes[b].to_layer_pitch;
            for (size_t at = 0; at + run <= BYTES; at += pitch)
                CHECK(memcmp(target + at, (char *)source + at, run) == 0 && target[at + run] == 0);
        }
}

static void copy_both_ways(void)
{
    gw_queue *const first = open_queue(tested->backend), *const second = open_queue(tested->second_device);
    char *const here = gw_alloc(gw_queue_device(first), 8), *const there =
                                                                gw_alloc(gw_queue_device(second), 8);
    char result[4] = "";
    CHECK_OK(gw_copy(first, here, "abc", 4));
    CHECK_OK(gw_copy(second, there, there + 4, 4));
    CHECK_OK(gw_queue_wait(second));
    CHECK_EQ(fake->peer_requests, 0);
    CHECK_OK(gw_copy_pitched(first, there + 1, here, (gw_pitched){.size = GW_DIM(1, 2), .to_row_pitch = 2}));
    CHECK_OK(gw_queue_wait(first));
    CHECK_OK(gw_copy(second, here + 4, there + 3, 1));
    CHECK_OK(gw_copy(second, result, there + 1, 3));
    CHECK_OK(gw_queue_wait(second));
    CHECK(result[0] == 'a' && result[2] == 'b');
}

DOUBLE_TEST(gpus_that_copy_to_each_other_do_so_directly)
{
    copy_both_ways();
    CHECK_EQ(fake->copies_through_host, 0);
    CHECK_EQ(fake->peer_requests, 2);
}

DOUBLE_TEST(gpus_that_cannot_be_peers_still_copy)
{
    fake->lacks_peer_access = true;
    copy_both_ways();
    CHECK(fake->copies_through_host > 0);
}

DOUBLE_TEST(peer_access_can_be_turned_off)
{
    setenv("GW_PEER_ACCESS", "0", 1);
    copy_both_ways();
    CHECK_EQ(fake->peer_requests, 0);
}

/* Kernels reduced from the sweep's failures. They are built with --require-vector. */
#include "finds.gw.h"
#include "test.h"

enum { ITEMS = 100, UNMATCHED = 77 };

TEST(a_compare_exchange_is_read_after_its_loop)
{
    gw_device *const device = gw_device_find("cpu,engine=vector");
    gw_queue *const queue = gw_queue_create(device, NULL);
    uint32_t *const counts = gw_alloc(device, sizeof(uint32_t[3][ITEMS]));
    uint32_t *const last_seen = counts + ITEMS, *const tries = last_seen + ITEMS;
    for (uint32_t i = 0; i < ITEMS; i++) {
        counts[i] = i % 3 ? 0 : UNMATCHED;
        tries[i] = 1 + i % 4;
    }
    CHECK_OK(
        count_up_to_four_launch(queue, (gw_launch){.global_size = GW_DIM(ITEMS)}, counts, last_seen, tries));
    CHECK_OK(gw_queue_wait(queue));
    for (uint32_t i = 0; i < ITEMS; i++) {
        CHECK_EQ(counts[i], i % 3 ? tries[i] : UNMATCHED);
        CHECK_EQ(last_seen[i], i % 3 ? tries[i] - 1 : UNMATCHED);
    }
    CHECK_OK(gw_free(counts));
    CHECK_OK(gw_queue_destroy(queue));
}

TEST(a_dead_branch_in_a_loop_is_dropped)
{
    gw_device *const device = gw_device_find("cpu,engine=vector");
    gw_queue *const queue = gw_queue_create(device, NULL);
    uint32_t *const out = gw_alloc(device, sizeof(uint32_t[2][ITEMS])), *const in = out + ITEMS;
    for (uint32_t i = 0; i < ITEMS; i++) in[i] = 8;
    CHECK_OK(sum_past_dead_branch_launch(queue, (gw_launch){.global_size = GW_DIM(ITEMS)}, out, in));
    CHECK_OK(gw_queue_wait(queue));
    for (uint32_t i = 0; i < ITEMS; i++) CHECK_EQ(out[i], i % 3 ? 5 : 5 + 28);
    CHECK_OK(gw_free(out));
    CHECK_OK(gw_queue_destroy(queue));
}

TEST(bytes_are_woven_in_every_lane)
{
    enum { PIXELS = 512 };
    gw_device *const device = gw_device_find("cpu,engine=vector");
    gw_queue *const queue = gw_queue_create(device, NULL);
    uint8_t *const out = gw_alloc(device, sizeof(uint8_t[PIXELS][4]));
    uint32_t *const tries = gw_alloc(device, sizeof(uint32_t[PIXELS]));
    for (uint32_t i = 0; i < PIXELS; i++) tries[i] = 2;
    CHECK_OK(weave_bytes_launch(queue, (gw_launch){.global_size = GW_DIM(PIXELS)}, out, tries));
    CHECK_OK(gw_queue_wait(queue));
    for (uint32_t i = 0; i < 4 * PIXELS; i++) CHECK_EQ(out[i], (uint8_t)(i / 4 >> i % 4));
    CHECK_OK(gw_free(tries));
    CHECK_OK(gw_free(out));
    CHECK_OK(gw_queue_destroy(queue));
}

TEST(a_lone_lane_takes_the_high_half_of_a_product)
{
    gw_device *const device = gw_device_find("cpu,engine=vector");
    gw_queue *const queue = gw_queue_create(device, NULL);
    uint32_t *const values = gw_alloc(device, sizeof(uint32_t[ITEMS + 1])), *const lock = values + ITEMS;
    *lock = 0;
    for (uint32_t i = 0; i < ITEMS; i++) values[i] = i << 20;
    CHECK_OK(square_high_half_launch(queue, (gw_launch){.global_size = GW_DIM(ITEMS)}, values, lock));
    CHECK_OK(gw_queue_wait(queue));
    for (uint32_t i = 0; i < ITEMS; i++) CHECK_EQ(values[i], i * i << 8);
    CHECK_OK(gw_free(values));
    CHECK_OK(gw_queue_destroy(queue));
}

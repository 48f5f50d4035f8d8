/* A queue remembers plans, which must never show. */
#include "fixtures.h"

#include <stdio.h>

static gw_geometry dispatched;

static void note_geometry(const gw_geometry *geometry, const void *arguments)
{
    (void)arguments;
    dispatched = *geometry;
}

static const gw_kernel *two_blocks(void)
{
    const fake_variant variants[] = {
        {.limits.group_size = {32, 1, 1}, .params = "BLOCK=32,UNROLL=1", .values = {32, 1}},
        {.limits.group_size = {64, 1, 1}, .params = "BLOCK=64,UNROLL=1", .values = {64, 1}}};
    return make_variants(NULL, variants, COUNT(variants));
}

static uint32_t items_in_group(gw_queue *queue, const gw_kernel *kernel, gw_launch launch)
{
    mock.on_dispatch = note_geometry;
    CHECK_OK(run(queue, kernel, launch));
    return dispatched.group_size[0];
}

TEST(params_are_read_again_when_their_buffer_changes)
{
    gw_queue *const queue = queue_on(device_named("mock"));
    const gw_kernel *const kernel = two_blocks();
    char params[256];
    const gw_launch launch = {.num_groups = GW_DIM(1), .params = params};
    for (int blanks = 0; blanks < 200; blanks++)
        for (int block = 32; block <= 64; block += 32) {
            snprintf(params, sizeof params, "%*sBLOCK=%d", blanks, "", block);
            for (int i = 0; i < 2; i++) CHECK_EQ(items_in_group(queue, kernel, launch), block);
        }
}

/* As when one library is closed and another is loaded in its place. */
TEST(another_kernel_at_the_same_address_gets_its_own_plan)
{
    gw_queue *const queue = queue_on(device_named("mock"));
    static gw_kernel place;
    const gw_launch launch = {.min_global_size = GW_DIM(1), .params = "BLOCK=64"};
    place = *two_blocks();
    CHECK_EQ(items_in_group(queue, &place, launch), 64);
    place = *KERNEL(.limits.group_size = {7, 1, 1}, .params = "BLOCK=64,UNROLL=1", .values = {64, 1});
    CHECK_EQ(items_in_group(queue, &place, launch), 7);
    place = *KERNEL(.limits.group_size = {9, 1, 1}, .params = "BLOCK=64,UNROLL=1", .values = {64, 1});
    CHECK_EQ(items_in_group(queue, &place, launch), 9);
}

TEST(a_repeated_launch_is_still_checked)
{
    gw_queue *const queue = queue_on(device_named("mock"));
    const gw_kernel *const kernel = PLAIN_KERNEL();
    const gw_launch launch = {.global_size = GW_DIM(8)};
    const int64_t wider = 0;
    CHECK_OK(run(queue, kernel, launch));
    CHECK_FAILS(gw_launch_kernel_sized(queue, kernel, &launch, sizeof launch, &wider, sizeof wider),
                GW_ERROR_INVALID, "the caller passed 8 bytes");
    CHECK_FAILS(run(queue, kernel, launch), GW_ERROR_INVALID, "the caller passed 8 bytes");
    CHECK_EQ(gw_queue_wait(queue), GW_ERROR_INVALID);
    CHECK_FAILS(gw_launch_kernel_sized(queue, kernel, NULL, sizeof launch, &wider, sizeof(int)),
                GW_ERROR_INVALID, "the launch is NULL");
    CHECK_EQ(mock.dispatches, 1);
}

/* Each step changes at most one field, or the kernel, of which there are more than a queue remembers. */
TEST(any_series_of_launches_follows_the_plans)
{
    gw_device *const device = like("h100");
    gw_queue *const queue = queue_on(device);
    const gw_kernel *kernels[20];
    for (uint32_t i = 0; i < COUNT(kernels); i++)
        kernels[i] = KERNEL_FOR("sm_90", .limits.max_group_items = 1024 - 32 * i, .resources.registers = 40);
    mock.on_dispatch = note_geometry;
    const gw_kernel *kernel = kernels[0];
    gw_launch launch = {.global_size = GW_DIM(1)};
    unsigned accepted = 0, refused = 0;
    uint64_t seed = 15;
    for (int step = 0; step < 20000; step++) {
        const uint64_t pick = test_random(&seed) % 8, value = test_random(&seed) % 4;
        if (pick == 0) kernel = kernels[test_random(&seed) % COUNT(kernels)];
        if (pick == 1) launch.global_size = GW_DIM(100000 * value, 1 + value % 2);
        if (pick == 2) launch.group_size = value ? GW_DIM(250 * value) : (gw_dim){0};
        if (pick == 3) launch.shared_bytes = 20000 * value;
        if (pick == 4) launch.shared_bytes_per_item = 100 * value;
        if (pick == 5) launch.flags = value % 2 ? GW_BEST_OCCUPANCY : 0;
        gw_plan plan;
        const gw_status planned = gw_plan_launch(kernel, device, launch, &plan);
        mock.dispatches = 0;
        CHECK_EQ(run(queue, kernel, launch), planned);
        CHECK_EQ(gw_queue_wait(queue), planned);
        CHECK_EQ(mock.dispatches, planned == GW_OK ? plan.dispatches : 0);
        refused += planned != GW_OK;
        if (mock.dispatches == 0) continue;
        accepted++;
        CHECK(memcmp(dispatched.global_size, plan.global_size, sizeof plan.global_size) == 0);
        CHECK(memcmp(dispatched.group_size, plan.group_size, sizeof plan.group_size) == 0);
        CHECK_EQ(dispatched.dynamic_shared_bytes, plan.dynamic_shared_bytes);
    }
    CHECK(accepted > 5000 && refused > 500);
}

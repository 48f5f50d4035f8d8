/* Sizing a launch. */
#include "fixtures.h"

#include <gridwork/cuda_launch.h>
#include <gridwork/metal_launch.h>

static gw_plan plain(const char *profile, gw_launch launch)
{
    return plan_of(PLAIN_KERNEL(), profile ? like(profile) : device_named("mock"), launch);
}

static gw_status try_plain(gw_launch launch)
{
    return try_plan(PLAIN_KERNEL(), device_named("mock"), launch);
}

TEST(any_two_sizes_give_the_third)
{
    const gw_dim groups = GW_DIM(4, 3), size = GW_DIM(8, 2), total = GW_DIM(32, 6);
    const gw_launch launches[] = {
        {.num_groups = groups, .group_size = size},
        {.global_size = total, .group_size = size},
        {.min_global_size = total, .group_size = size},
        {.global_size = total, .num_groups = groups},
        {.min_global_size = total, .num_groups = groups},
        {.global_size = total, .num_groups = groups, .group_size = size},
    };
    for (size_t i = 0; i < COUNT(launches); i++) {
        const gw_plan plan = plain(NULL, launches[i]);
        CHECK_EXTENT(plan.num_groups, 4, 3, 1);
        CHECK_EXTENT(plan.group_size, 8, 2, 1);
        CHECK_EXTENT(plan.global_size, 32, 6, 1);
        CHECK_EQ(plan.dispatches, 1);
    }
}

TEST(global_size_is_exact_and_min_global_size_rounds_up)
{
    gw_plan plan = plain(NULL, LAUNCH(.global_size = GW_DIM(100), .group_size = GW_DIM(64)));
    CHECK(plan.global_size[0] == 100 && plan.num_groups[0] == 2);
    plan = plain(NULL, LAUNCH(.min_global_size = GW_DIM(100), .group_size = GW_DIM(64)));
    CHECK(plan.global_size[0] == 128 && plan.num_groups[0] == 2);
    plan = plain(NULL, LAUNCH(.global_size = GW_DIM(10), .num_groups = GW_DIM(4)));
    CHECK(plan.global_size[0] == 10 && plan.group_size[0] == 3);
    plan = plain(NULL, LAUNCH(.min_global_size = GW_DIM(10), .num_groups = GW_DIM(6)));
    CHECK(plan.global_size[0] == 12 && plan.group_size[0] == 2);
}

TEST(fields_that_disagree_are_refused)
{
    CHECK_SAYS(
        try_plain(LAUNCH(.global_size = GW_DIM(100), .num_groups = GW_DIM(3), .group_size = GW_DIM(64))),
        GW_ERROR_INVALID,
        "work: global_size (100, 1, 1) disagrees with num_groups (3, 1, 1) and group_size (64, 1, 1): on x "
        "it makes 2 groups, not 3");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(10), .num_groups = GW_DIM(6))), GW_ERROR_INVALID,
                "no group size cuts 10 items into 6 groups");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(10), .num_groups = GW_DIM(0))), GW_ERROR_INVALID,
                "disagrees");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(0), .num_groups = GW_DIM(2))), GW_ERROR_INVALID,
                "disagrees");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(10), .group_size = GW_DIM(0))), GW_ERROR_INVALID,
                "hold no items");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(8), .min_global_size = GW_DIM(8))), GW_ERROR_INVALID,
                "set only one");
    CHECK_FAILS(try_plain(LAUNCH(.num_groups = GW_DIM(8), .flags = GW_FILL_DEVICE)), GW_ERROR_INVALID,
                "GW_FILL_DEVICE and num_groups");
    CHECK_FAILS(try_plain(LAUNCH(.group_size = GW_DIM(8))), GW_ERROR_INVALID, "the launch has no size");
    CHECK_FAILS(try_plain(LAUNCH(.num_groups = GW_DIM(8))), GW_ERROR_INVALID, "num_groups alone");
}

TEST(bare_braces_and_negative_extents_are_refused)
{
    CHECK_FAILS(try_plain(LAUNCH(.global_size = {.x = 8})), GW_ERROR_INVALID,
                "work: global_size was not made by GW_DIM");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(8), .group_size = GW_DIM(4, -1))), GW_ERROR_INVALID,
                "group_size (4, -1, 1) is negative");
    CHECK_FAILS(try_plain(LAUNCH(.min_global_size = GW_DIM(SIZE_MAX))), GW_ERROR_INVALID,
                "min_global_size (-1, 1, 1)");
}

TEST(an_empty_launch_succeeds_and_dispatches_nothing)
{
    const gw_launch launches[] = {
        {.global_size = GW_DIM(0)},
        {.global_size = GW_DIM(8, 0)},
        {.min_global_size = GW_DIM(8, 8, 0), .flags = GW_BEST_OCCUPANCY},
        {.global_size = GW_DIM(0), .group_size = GW_DIM(0)},
        {.global_size = GW_DIM(0), .num_groups = GW_DIM(0)},
        {.num_groups = GW_DIM(0), .group_size = GW_DIM(16)},
        {.num_groups = GW_DIM(5), .group_size = GW_DIM(0)},
        {.group_size = GW_DIM(0), .flags = GW_FILL_DEVICE},
    };
    const gw_kernel *kernels[] = {PLAIN_KERNEL(), KERNEL(.limits.group_size = {16, 1, 1})};
    gw_queue *queues[] = {queue_on(device_named("mock")), queue_on(device_named("mockgpu")),
                          queue_on(like("gfx942"))};
    for (size_t i = 0; i < COUNT(launches) * COUNT(kernels) * COUNT(queues); i++) {
        const gw_launch launch = launches[i % COUNT(launches)];
        const gw_kernel *kernel = kernels[i / COUNT(launches) % COUNT(kernels)];
        gw_queue *queue = queues[i / COUNT(launches) / COUNT(kernels)];
        CHECK_EQ(plan_of(kernel, gw_queue_device(queue), launch).dispatches, 0);
        CHECK_OK(run(queue, kernel, launch));
    }
    CHECK_EQ(mock.dispatches, 0);
}

static gw_geometry last_geometry;

static void remember(const gw_geometry *geometry, const void *arguments)
{
    CHECK_EQ(*(const int *)arguments, 42);
    last_geometry = *geometry;
}

TEST(seventy_thousand_groups_in_y_are_split_on_gpus)
{
    const gw_launch tall = {.num_groups = GW_DIM(1, 70000), .group_size = GW_DIM(32)};
    CHECK_EQ(plain(NULL, tall).dispatches, 1);
    CHECK_EQ(plain("sm_90", LAUNCH(.num_groups = GW_DIM(1, 65535), .group_size = GW_DIM(32))).dispatches, 1);
    CHECK_EQ(plain("sm_90", LAUNCH(.num_groups = GW_DIM(1, 65536), .group_size = GW_DIM(32))).dispatches, 2);
    mock.on_dispatch = remember;
    CHECK_OK(run(queue_on(like("sm_90")), PLAIN_KERNEL(), tall));
    CHECK_EQ(mock.dispatches, 2);
    CHECK_EXTENT(last_geometry.num_groups, 1, 70000, 1);
    CHECK_EXTENT(last_geometry.first_group, 0, 65535, 0);
    CHECK_EXTENT(last_geometry.dispatch_groups, 1, 4465, 1);
}

TEST(over_two_to_the_32_items_are_split_on_amd)
{
    const int64_t four_gi = INT64_C(1) << 32;
    const gw_launch long_row = {.global_size = GW_DIM(four_gi + 256), .group_size = GW_DIM(256)};
    CHECK_EQ(plain("sm_90", long_row).dispatches, 1);
    CHECK_EQ(
        plain("gfx942", LAUNCH(.global_size = GW_DIM(four_gi - 256), .group_size = GW_DIM(256))).dispatches,
        1);
    CHECK_EQ(
        plain("gfx942", LAUNCH(.global_size = GW_DIM(four_gi - 255), .group_size = GW_DIM(256))).dispatches,
        2);
    mock.on_dispatch = remember;
    CHECK_OK(run(queue_on(like("gfx942")), PLAIN_KERNEL(), long_row));
    CHECK_EQ(last_geometry.global_size[0], four_gi + 256);
    CHECK_EQ(last_geometry.first_group[0], (1 << 24) - 1);
    CHECK_EQ(last_geometry.dispatch_groups[0], 2);
    CHECK_EQ(last_geometry.subgroup_size, 64);
}

TEST(sizes_up_to_64_bits_do_not_wrap)
{
    const int64_t most = UINT32_MAX;
    CHECK_EQ(plain("sm_90", LAUNCH(.num_groups = GW_DIM(most), .group_size = GW_DIM(1024))).dispatches, 3);
    CHECK_EQ(plain("sm_90", LAUNCH(.global_size = GW_DIM(most * 1024))).group_size[0], 1024);
    CHECK_EQ(plain("sm_90", LAUNCH(.global_size = GW_DIM(64, most * 100))).group_size[1], 100);
    CHECK_FAILS(try_plain(LAUNCH(.num_groups = GW_DIM(most + 1), .group_size = GW_DIM(1))), GW_ERROR_LIMIT,
                "num_groups (4294967296, 1, 1) makes 4294967296 groups of 1 on x, but an axis holds at most "
                "4294967295");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(most * 1024 + 1))), GW_ERROR_LIMIT,
                "at most 4294967295");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(most * 256, most * 8))), GW_ERROR_LIMIT,
                "global_size (1099511627520, 34359738360, 1) makes 8589934590 groups of 4 on y");
    CHECK_FAILS(try_plain(LAUNCH(.min_global_size = GW_DIM(INT64_MAX), .group_size = GW_DIM(1000))),
                GW_ERROR_LIMIT, "at most 4294967295");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(1 << 22, 1 << 21, 1 << 21))), GW_ERROR_LIMIT,
                "at most 9223372036854775807");
    CHECK_FAILS(try_plain(LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(most + 1, most + 1))),
                GW_ERROR_LIMIT, "4294967296 items on x");
    CHECK_FAILS(try_plain(LAUNCH(.global_size = GW_DIM(2), .group_size = GW_DIM(2),
                                 .shared_bytes_per_item = (size_t)1 << 63)),
                GW_ERROR_LIMIT, "shared_bytes_per_item");
    CHECK_FAILS(
        try_plain(LAUNCH(.global_size = GW_DIM(1), .shared_bytes = SIZE_MAX, .shared_bytes_per_item = 1)),
        GW_ERROR_LIMIT, "shared_bytes");
}

TEST(automatic_groups_suit_the_extent_and_the_device)
{
    static const struct {
        const char *profile;
        int64_t extent[3];
        uint32_t size[3];
    } cases[] = {
        {"h100", {1 << 24, 1, 1}, {256, 1, 1}},  {"h100", {1920, 1080, 1}, {32, 8, 1}},
        {"mi300x", {1920, 1080, 1}, {64, 4, 1}}, {"h100", {1, 1 << 24, 1}, {1, 256, 1}},
        {"h100", {1, 1, 1 << 24}, {1, 1, 64}},   {"h100", {1 << 24, 2, 1}, {128, 2, 1}},
        {"h100", {3, 1 << 20, 1}, {3, 85, 1}},   {"h100", {INT64_C(128) * 10001, 1, 1}, {128, 1, 1}},
        {"h100", {10000, 1, 1}, {64, 1, 1}},     {"h100", {7, 1, 1}, {7, 1, 1}},
        {NULL, {1 << 24, 1, 1}, {1024, 1, 1}},   {NULL, {4001, 3001, 1}, {256, 4, 1}},
        {NULL, {10000, 1, 1}, {64, 1, 1}},       {NULL, {100, 100, 1}, {64, 1, 1}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const int64_t *extent = cases[i].extent;
        const gw_plan plan =
            plain(cases[i].profile, LAUNCH(.global_size = GW_DIM(extent[0], extent[1], extent[2])));
        CHECK_EXTENT(plan.group_size, cases[i].size[0], cases[i].size[1], cases[i].size[2]);
    }
}

TEST(automatic_groups_on_a_cpu_fill_its_lanes_and_threads)
{
    const gw_kernel *kernel = KERNEL(.limits.max_group_items = 500);
    for (int64_t width = 256; width < 3000000; width += width / 7) {
        for (int64_t height = 1; height < 100; height *= 9) {
            const gw_plan plan =
                plan_of(kernel, device_named("mock"), LAUNCH(.global_size = GW_DIM(width, height)));
            CHECK(plan.group_size[0] % 32 == 0 || plan.group_size[0] == width);
            CHECK(plan.num_groups[0] * plan.num_groups[1] >= 8);
        }
    }
}

TEST(filling_the_device_launches_its_resident_groups)
{
    const gw_kernel *kernel = KERNEL_FOR("sm_90", .resources.registers = 40);
    gw_plan plan =
        plan_of(kernel, like("h100"), LAUNCH(.group_size = GW_DIM(16, 16), .flags = GW_FILL_DEVICE));
    CHECK_EXTENT(plan.num_groups, 6 * 132, 1, 1);
    CHECK_EXTENT(plan.global_size, 6 * 132 * 16, 16, 1);
    plan = plan_of(kernel, like("h100"), LAUNCH(.flags = GW_FILL_DEVICE));
    CHECK(plan.group_size[0] == 768 && plan.num_groups[0] == 2 * 132);
    plan = plan_of(kernel, like("h100"), LAUNCH(.global_size = GW_DIM(1000000), .flags = GW_BEST_OCCUPANCY));
    CHECK(plan.group_size[0] == 768 && plan.global_size[0] == 1000000);
    plan = plan_of(kernel, device_named("mock"), LAUNCH(.flags = GW_FILL_DEVICE));
    CHECK(plan.num_groups[0] == 8 && plan.resident_groups == 1);
}

TEST(shared_memory_that_grows_with_the_group_bounds_it)
{
    gw_plan plan = plain(
        "mi300x", LAUNCH(.global_size = GW_DIM(1 << 24), .shared_bytes = 100, .shared_bytes_per_item = 300));
    CHECK(plan.group_size[0] == 192 && plan.dynamic_shared_bytes == 100 + 192 * 300);
    /* One group of 1,024 would leave over a third of the 164 KiB idle. */
    const gw_kernel *kernel = PLAIN_KERNEL();
    for (int i = 0; i < 6; i++) {
        const bool grows = i % 3 != 2;
        plan = plan_of(kernel, like("sm_80"),
                       LAUNCH(.shared_bytes_per_item = grows ? 100 : 0, .flags = GW_FILL_DEVICE));
        CHECK_EQ(plan.group_size[0], grows ? 544 : 1024);
        CHECK_EQ(plan.resident_groups, grows ? 3 : 2);
    }
}

TEST(the_grid_counts_blocks_in_cuda_and_threads_in_metal)
{
    gw_cuda_launch cuda = {
        .grid_size = GW_DIM(100), .block_size = GW_DIM(64), .shared_bytes = 16, .shared_bytes_per_thread = 2};
    CHECK(&cuda.num_blocks == &cuda.grid_size);
    gw_plan plan = plain(NULL, gw_from_cuda_launch(cuda));
    CHECK(plan.global_size[0] == 6400 && plan.dynamic_shared_bytes == 144);
    plan = plain(
        NULL, gw_from_cuda_launch((gw_cuda_launch){.overall_size = GW_DIM(100), .block_size = GW_DIM(64)}));
    CHECK(plan.global_size[0] == 128 && plan.num_groups[0] == 2);

    gw_metal_launch metal = {
        .grid = GW_DIM(100), .threads = GW_DIM(64), .shared_bytes = 16, .shared_bytes_per_thread = 2};
    plan = plain(NULL, gw_from_metal_launch(metal));
    CHECK(plan.global_size[0] == 100 && plan.num_groups[0] == 2 && plan.dynamic_shared_bytes == 144);
    plan = plain(NULL, gw_from_metal_launch((gw_metal_launch){.groups = GW_DIM(100), .threads = GW_DIM(64)}));
    CHECK_EQ(plan.global_size[0], 6400);

    const gw_launch converted[] = {
        gw_from_cuda_launch((gw_cuda_launch){.params = "A=1", .flags = GW_FILL_DEVICE}),
        gw_from_metal_launch((gw_metal_launch){.params = "A=1", .flags = GW_FILL_DEVICE})};
    for (size_t i = 0; i < COUNT(converted); i++)
        CHECK(converted[i].params && converted[i].flags == GW_FILL_DEVICE);
}

/* Limits of devices and kernels, variants, and the words that refuse a launch. */
#include "fixtures.h"

#include <stdio.h>

#define ONE_GROUP(...) LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(__VA_ARGS__))

static gw_kernel_limits limits_of(const gw_kernel *kernel, gw_device *device, const char *params)
{
    gw_kernel_limits limits;
    CHECK_OK(gw_kernel_get_limits(kernel, device, params, &limits));
    return limits;
}

static void check_edge(const gw_kernel *kernel, gw_device *device, gw_launch at, gw_launch past,
                       const char *field, uint32_t limit)
{
    char number[16];
    snprintf(number, sizeof number, " %u", limit);
    CHECK_OK(try_plan(kernel, device, at));
    CHECK_FAILS(try_plan(kernel, device, past), GW_ERROR_LIMIT, field);
    CHECK_CONTAINS(gw_last_error(), number);
    CHECK_CONTAINS(gw_last_error(), "would fit");
}

static void check_device_edges(gw_device *device)
{
    const gw_device_info info = info_of(device);
    const gw_kernel *kernel = KERNEL(.static_shared_bytes = 4);
    const uint32_t *most = info.max_group_size, items = info.max_group_items, shared = info.max_shared_bytes;
    check_edge(kernel, device, ONE_GROUP(most[0]), ONE_GROUP(most[0] + 1), "group_size", most[0]);
    check_edge(kernel, device, ONE_GROUP(1, most[1]), ONE_GROUP(1, most[1] + 1), "group_size", most[1]);
    check_edge(kernel, device, ONE_GROUP(1, 1, most[2]), ONE_GROUP(1, 1, most[2] + 1), "group_size", most[2]);
    check_edge(kernel, device, ONE_GROUP(items / 4, 4), ONE_GROUP((items + 1) / 5, 5), "group_size", items);
    check_edge(kernel, device, LAUNCH(.global_size = GW_DIM(1), .shared_bytes = shared - 4),
               LAUNCH(.global_size = GW_DIM(1), .shared_bytes = shared - 3), "shared_bytes", shared);
}

TEST(each_device_limit_holds_at_its_value_and_refuses_one_past_it)
{
    for (size_t i = 0; gw_profile_name_at(i); i++) check_device_edges(like(gw_profile_name_at(i)));
    check_device_edges(device_named("mock"));
    check_device_edges(device_named("mockgpu"));
}

TEST(the_z_limit_is_nvidias_alone)
{
    CHECK_OK(try_plan(PLAIN_KERNEL(), like("mi300x"), ONE_GROUP(1, 1, 128)));
    CHECK_SAYS(
        try_plan(PLAIN_KERNEL(), like("h100"), ONE_GROUP(1, 1, 128)), GW_ERROR_LIMIT,
        "work: group_size (1, 1, 128) has 128 items on z, but mock,like=h100 allows at most 64; global_size "
        "(1, 1, 128) and group_size (1, 1, 64) would fit, without num_groups");
}

TEST(the_limit_belongs_to_the_kernel)
{
    const gw_kernel *heavy = KERNEL_FOR("sm_90", .resources.registers = 128);
    const gw_launch widest = {.global_size = GW_DIM(1 << 20), .group_size = GW_DIM(1024)};
    CHECK_SAYS(try_plan(heavy, like("h100"), widest), GW_ERROR_LIMIT,
               "work: group_size (1024, 1, 1) has 1024 items, but the kernel uses 128 registers an item on "
               "sm_90, which "
               "allows at most 512; group_size (512, 1, 1) would fit");
    check_edge(heavy, like("portable"), ONE_GROUP(512), ONE_GROUP(513), "128 registers an item on sm_90",
               512);
    CHECK_OK(try_plan(heavy, like("a100"), widest));
    CHECK_OK(try_plan(heavy, device_named("mock"), widest));
    CHECK_EQ(plan_of(heavy, like("h100"), LAUNCH(.flags = GW_FILL_DEVICE)).group_size[0], 512);

    const gw_kernel *bounded = KERNEL_FOR("odd", .resources = {.registers = 200, .max_group_items = 96});
    check_edge(bounded, device_named("mockgpu"), ONE_GROUP(96), ONE_GROUP(97),
               "code for odd, with 200 registers", 96);
    CHECK_EQ(plan_of(bounded, device_named("mockgpu"), LAUNCH(.global_size = GW_DIM(100000))).group_size[0],
             96);
}

TEST(shared_memory_is_judged_on_static_plus_dynamic)
{
    const gw_kernel *kernel =
        KERNEL_FOR("gfx942", .static_shared_bytes = 4, .resources.static_shared_bytes = 16);
    CHECK_EQ(plan_of(kernel, like("sm_75"), LAUNCH(.global_size = GW_DIM(1), .shared_bytes = 49152))
                 .static_shared_bytes,
             4);
    CHECK_SAYS(
        try_plan(kernel, like("mi300x"), LAUNCH(.global_size = GW_DIM(1), .shared_bytes = 65536)),
        GW_ERROR_LIMIT,
        "work: shared_bytes 65536 plus 16 static bytes is more than the 65536 bytes of shared memory that "
        "mock,like=mi300x allows a group; shared_bytes 65520 would fit");
    CHECK_EQ(limits_of(kernel, like("portable"), NULL).max_dynamic_shared_bytes, 65520);
    CHECK_FAILS(try_plan(kernel, like("mi300x"),
                         LAUNCH(.global_size = GW_DIM(4096), .group_size = GW_DIM(1024),
                                .shared_bytes_per_item = 100)),
                GW_ERROR_LIMIT, "group_size (640, 1, 1) would fit");

    CHECK_OK(try_plan(KERNEL(.static_shared_bytes = 49152), like("h100"), ONE_GROUP(1)));
    CHECK_OK(try_plan(KERNEL(.static_shared_bytes = 65536), like("mi300x"), ONE_GROUP(1)));
    CHECK_SAYS(try_plan(KERNEL(.static_shared_bytes = 49153), like("h100"), ONE_GROUP(1)), GW_ERROR_LIMIT,
               "work: the kernel has 49153 bytes of static shared memory, but mock,like=h100 allows at most "
               "49152; as "
               "dynamic shared memory it would fit");
}

TEST(declared_limits_hold_on_every_device)
{
    const gw_kernel *boxed = KERNEL(.limits.max_group_size = {2, 7, 3}),
                    *small = KERNEL(.limits.max_group_items = 35);
    gw_device *devices[] = {device_named("mock"), device_named("mockgpu"), like("gfx90a")};
    for (size_t i = 0; i < COUNT(devices); i++) {
        check_edge(boxed, devices[i], ONE_GROUP(2, 7, 3), ONE_GROUP(3, 1, 1), "GW_MAX_GROUP_SIZE(2, 7, 3)",
                   2);
        check_edge(boxed, devices[i], ONE_GROUP(1, 7, 1), ONE_GROUP(1, 8, 1), "8 items on y", 7);
        check_edge(boxed, devices[i], ONE_GROUP(1, 1, 3), ONE_GROUP(1, 1, 4), "4 items on z", 3);
        check_edge(small, devices[i], ONE_GROUP(5, 7), ONE_GROUP(6, 6), "GW_MAX_GROUP_ITEMS", 35);
        CHECK_EXTENT(plan_of(boxed, devices[i], LAUNCH(.global_size = GW_DIM(1000, 1000, 1000))).group_size,
                     2, 7, 3);
    }

    const gw_kernel *wide = KERNEL(.limits.subgroup_size = 64);
    CHECK_OK(try_plan(wide, like("gfx90a"), ONE_GROUP(64)));
    CHECK_SAYS(try_plan(wide, like("gfx1100"), ONE_GROUP(64)), GW_ERROR_LIMIT,
               "work: the kernel requires GW_SUBGROUP_SIZE(64), but mock,like=gfx1100 has sub-groups of 32");
}

TEST(a_required_shape_is_the_only_one)
{
    const gw_kernel *tiled = KERNEL(.limits.group_size = {16, 8, 1});
    gw_device *device = device_named("mock");
    CHECK_EXTENT(plan_of(tiled, device, LAUNCH(.num_groups = GW_DIM(2, 3))).global_size, 32, 24, 1);
    CHECK_EXTENT(plan_of(tiled, device, LAUNCH(.global_size = GW_DIM(32, 24))).num_groups, 2, 3, 1);
    CHECK_EXTENT(plan_of(tiled, device, LAUNCH(.min_global_size = GW_DIM(17, 17), .num_groups = GW_DIM(2, 3)))
                     .group_size,
                 16, 8, 1);
    CHECK_SAYS(try_plan(tiled, device, LAUNCH(.global_size = GW_DIM(32, 32), .group_size = GW_DIM(8, 16))),
               GW_ERROR_LIMIT,
               "work: group_size (8, 16, 1) is not the shape that GW_GROUP_SIZE requires, (16, 8, 1); "
               "group_size (16, 8, 1) would fit");
    CHECK_SAYS(try_plan(tiled, device, LAUNCH(.global_size = GW_DIM(32, 25))), GW_ERROR_LIMIT,
               "work: global_size (32, 25, 1) would cut a group short on y, but the kernel requires "
               "GW_GROUP_SIZE(16, 8, 1); use "
               "min_global_size and guard the surplus items");
    CHECK_FAILS(
        try_plan(KERNEL(.limits.group_size = {1, 1, 128}), like("h100"), LAUNCH(.num_groups = GW_DIM(1))),
        GW_ERROR_LIMIT, "GW_GROUP_SIZE(1, 1, 128) has 128 items on z");
    CHECK_EQ(
        plan_of(KERNEL(.limits.max_group_items = 1), device, LAUNCH(.num_groups = GW_DIM(9))).global_size[0],
        9);
}

/* A kernel with GW_GROUP_SIZE(BLOCK), some of whose combinations were dropped. */
static const gw_kernel *blocked(void)
{
    static const fake_variant variants[] = {
        {.limits.group_size = {256, 1, 1},
         .static_shared_bytes = 30000,
         .params = "BLOCK=256,UNROLL=1",
         .values = {256, 1}},
        {.limits.group_size = {256, 1, 1},
         .static_shared_bytes = 60000,
         .params = "BLOCK=256,UNROLL=4",
         .values = {256, 4}},
        {.limits.group_size = {128, 1, 1},
         .static_shared_bytes = 8000,
         .params = "BLOCK=128,UNROLL=1",
         .values = {128, 1}},
        {.limits.group_size = {128, 1, 1},
         .static_shared_bytes = 9000,
         .params = "BLOCK=128,UNROLL=4",
         .values = {128, 4}},
        {.limits.group_size = {64, 1, 1}, .params = "BLOCK=64,UNROLL=-2", .values = {64, -2}},
    };
    return make_variants(NULL, variants, COUNT(variants));
}

TEST(the_first_variant_that_agrees_and_fits_runs)
{
    const gw_kernel *kernel = blocked();
    gw_device *host = device_named("mock");
    const gw_dim total = GW_DIM(1024);
    CHECK_EQ(plan_of(kernel, host, LAUNCH(.global_size = total, .params = "")).variant, 0);
    CHECK_EQ(plan_of(kernel, host, LAUNCH(.global_size = total, .group_size = GW_DIM(128))).variant, 2);
    CHECK_EQ(mock.kernel_loads, 2);
    CHECK_EQ(plan_of(kernel, host, LAUNCH(.global_size = total, .num_groups = GW_DIM(16))).variant, 4);
    CHECK_EQ(plan_of(kernel, host, LAUNCH(.global_size = GW_DIM(192))).variant, 4);
    CHECK_EQ(plan_of(kernel, host, LAUNCH(.global_size = total, .params = "UNROLL=4")).variant, 1);
    CHECK_EQ(plan_of(kernel, host, LAUNCH(.global_size = total, .params = "UNROLL=-2")).variant, 4);
    CHECK_EQ(plan_of(kernel, like("h100"), LAUNCH(.global_size = total, .params = "UNROLL=4")).variant, 3);
    CHECK_EQ(
        plan_of(kernel, device_named("mockgpu"), LAUNCH(.global_size = total, .shared_bytes = 2001)).variant,
        4);
    CHECK_TEXT(
        plan_of(kernel, host, LAUNCH(.global_size = total, .params = " UNROLL = 4 , BLOCK=128\r\n")).params,
        "BLOCK=128,UNROLL=4");

    CHECK_FAILS(try_plan(kernel, host, LAUNCH(.num_groups = GW_DIM(2))), GW_ERROR_INVALID,
                "num_groups alone");
    CHECK_EQ(plan_of(kernel, host, LAUNCH(.num_groups = GW_DIM(2), .params = "BLOCK=128")).global_size[0],
             256);
}

TEST(a_refusal_names_the_variant_that_came_closest)
{
    const gw_kernel *kernel = blocked();
    const gw_dim total = GW_DIM(1024);
    CHECK_SAYS(try_plan(kernel, like("h100"), LAUNCH(.global_size = total, .group_size = GW_DIM(100))),
               GW_ERROR_LIMIT,
               "work: group_size (100, 1, 1) is not the shape that GW_GROUP_SIZE requires, (256, 1, 1) or "
               "(128, 1, 1) or (64, 1, 1); "
               "group_size (128, 1, 1) would fit");
    CHECK_FAILS(try_plan(kernel, like("t4"),
                         LAUNCH(.global_size = total, .group_size = GW_DIM(128), .shared_bytes = 60000)),
                GW_ERROR_LIMIT, "work (BLOCK=128,UNROLL=1): shared_bytes 60000 plus 8000 static bytes");
    CHECK_FAILS(try_plan(kernel, like("h100"), LAUNCH(.global_size = total, .params = "BLOCK=256,UNROLL=4")),
                GW_ERROR_LIMIT, "params \"BLOCK=256,UNROLL=1\" would fit");
}

TEST(bad_params_are_refused_with_the_choices)
{
    static const char *const cases[][2] = {
        {"BLOK=64", "work: params names 'BLOK', which is no GW_PARAM of the kernel; it has BLOCK, UNROLL"},
        {"BLOC=64", "names 'BLOC'"},
        {"BLOCK=65", "work: no variant has params \"BLOCK=65\"; BLOCK can be 256, 128 or 64"},
        {"BLOCK=4294967360", "BLOCK can be"},
        {"BLOCK=99999999999999999999999", "BLOCK can be"},
        {"BLOCK=64,UNROLL=4", "with the values before it, UNROLL can be -2"},
        {"BLOCK=64,BLOCK=128", "BLOCK can be 64"},
        {"BLOCK", "is not a list of NAME=integer"},
        {"BLOCK=", "is not a list"},
        {"=64", "is not a list"},
        {"BLOCK=64,", "is not a list"},
        {"BLOCK=64.0", "is not a list"},
        {"BLOCK=64 UNROLL=-2", "is not a list"},
    };
    const gw_kernel *kernel = blocked();
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_FAILS(
            try_plan(kernel, device_named("mock"), LAUNCH(.global_size = GW_DIM(256), .params = cases[i][0])),
            GW_ERROR_INVALID, cases[i][1]);
    CHECK_FAILS(
        try_plan(PLAIN_KERNEL(), device_named("mock"), LAUNCH(.global_size = GW_DIM(1), .params = "A=1")),
        GW_ERROR_INVALID, "it has none");
}

TEST(the_last_of_64_variants_can_be_picked)
{
    fake_variant variants[GW_MAX_VARIANTS];
    for (int i = 0; i < GW_MAX_VARIANTS; i++)
        variants[i] = (fake_variant){.params = "some", .values = {i, 0}};
    const gw_kernel *kernel = make_variants(NULL, variants, GW_MAX_VARIANTS);
    CHECK_EQ(
        plan_of(kernel, device_named("mock"), LAUNCH(.global_size = GW_DIM(1), .params = "BLOCK=63")).variant,
        63);
}

TEST(the_host_can_list_variants_and_their_limits)
{
    const gw_kernel *kernel = blocked();
    int32_t value = 0;
    CHECK_TEXT(gw_kernel_name(kernel), "work");
    CHECK_EQ(gw_kernel_variant_count(kernel), 5);
    CHECK_TEXT(gw_kernel_variant_params(kernel, 4), "BLOCK=64,UNROLL=-2");
    CHECK_NULL(gw_kernel_variant_params(kernel, 5), "work: there is no variant 5; the last is 4");
    CHECK_OK(gw_kernel_param_value(kernel, 3, "UNROLL", &value));
    CHECK_EQ(value, 4);
    CHECK_FAILS(gw_kernel_param_value(kernel, 3, "TILE", &value), GW_ERROR_INVALID, "it has BLOCK, UNROLL");

    gw_kernel_limits limits = limits_of(kernel, device_named("mockgpu"), "UNROLL=4");
    CHECK_TEXT(limits.params, "BLOCK=128,UNROLL=4");
    CHECK_EXTENT(limits.required_group_size, 128, 1, 1);
    CHECK(limits.max_group_items == 128 && limits.static_shared_bytes == 9000 &&
          limits.max_dynamic_shared_bytes == 1000);

    limits =
        limits_of(KERNEL_FOR("sm_90", .limits.max_group_size = {1024, 8, 100}, .resources.registers = 168),
                  like("h100"), NULL);
    CHECK_EXTENT(limits.required_group_size, 0, 0, 0);
    CHECK_EXTENT(limits.max_group_size, 384, 8, 64);
    CHECK(limits.max_group_items == 384 && limits.subgroup_size == 32);
}

TEST(the_nearest_launch_covers_the_same_items)
{
    const gw_kernel *heavy = KERNEL_FOR("sm_90", .resources.registers = 128);
    gw_launch nearest;
    CHECK_OK(gw_nearest_launch(heavy, like("h100"),
                               LAUNCH(.num_groups = GW_DIM(3, 5), .group_size = GW_DIM(32, 32)), &nearest));
    const gw_plan plan = plan_of(heavy, like("h100"), nearest);
    CHECK_EXTENT(plan.group_size, 32, 16, 1);
    CHECK_EXTENT(plan.global_size, 96, 160, 1);

    CHECK_OK(gw_nearest_launch(heavy, like("h100"), ONE_GROUP(512), &nearest));
    CHECK(nearest.num_groups.x == 1 && nearest.group_size.x == 512);
    CHECK_OK(gw_nearest_launch(KERNEL(.limits.group_size = {64, 1, 1}), like("h100"),
                               LAUNCH(.global_size = GW_DIM(100)), &nearest));
    CHECK(nearest.min_global_size.x == 100 && !nearest.global_size.mark);
    CHECK_FAILS(gw_nearest_launch(KERNEL(.limits.subgroup_size = 64), like("h100"), ONE_GROUP(64), &nearest),
                GW_ERROR_LIMIT, "GW_SUBGROUP_SIZE(64)");
}

/* Each limit of the device and of a kernel, at its value and one past it; and variants. */
#include "ids.h"

static gw_launch two_groups_of(gw_dim group_size)
{
    return LAUNCH(.num_groups = GW_DIM(2), .group_size = group_size);
}

static void check_axis_limits(const id_kernel *kernel)
{
    for (int axis = 0; axis < 3; axis++) {
        const int64_t limit = group_size_limit(kernel, axis);
        check_ids(kernel, two_groups_of(dim_along(axis, limit, 1)));
        check_refusal(kernel, two_groups_of(dim_along(axis, limit + 1, 1)), GW_ERROR_LIMIT, "group_size");
        CHECK_NAMES_NUMBER(limit + 1);
        CHECK_NAMES_NUMBER(limit);
    }
}

TEST(host_devices_allow_1024_items_a_group)
{
    if (!on_host()) test_skip("a GPU has its own limit");
    CHECK_EQ(device_info.max_group_items, 1024);
}

TEST(device_limit_on_each_axis)
{
    check_axis_limits(&id_kernels[IDS_PLAIN]);
}

TEST(device_limit_on_items)
{
    if (device_info.max_group_items != 1024) test_skip("the shapes are for a limit of 1,024 items");
    check_ids(&id_kernels[IDS_WITH_SETS], two_groups_of(GW_DIM(16, 8, 8)));
    check_refusal(&id_kernels[IDS_WITH_SETS], two_groups_of(GW_DIM(41, 5, 5)), GW_ERROR_LIMIT, "group_size");
    CHECK_NAMES_NUMBER(1025);
    CHECK_NAMES_NUMBER(1024);
}

TEST(group_of_128_in_z_runs_on_amd_but_not_on_nvidia)
{
    if (!on_host()) test_skip("only a host device can stand in for a GPU");
    stand_in_for("gfx90a");
    check_ids(&id_kernels[IDS_WITH_SETS], two_groups_of(GW_DIM(1, 1, 128)));
    stand_in_for("sm_80");
    check_refusal(&id_kernels[IDS_WITH_SETS], two_groups_of(GW_DIM(1, 1, 128)), GW_ERROR_LIMIT, "group_size");
    CHECK_NAMES_NUMBER(64);
}

TEST(declared_limit_on_each_axis)
{
    check_axis_limits(&id_kernels[IDS_IN_BOUNDS]);
}

TEST(declared_limit_on_items)
{
    const id_kernel *const kernel = &id_kernels[IDS_IN_BOUNDS];
    check_ids(kernel, two_groups_of(GW_DIM(8, 4, 3)));
    /* The next product that the axes' own limits allow. */
    check_refusal(kernel, two_groups_of(GW_DIM(11, 3, 3)), GW_ERROR_LIMIT, "group_size");
    CHECK_NAMES_NUMBER(99);
    CHECK_NAMES_NUMBER(96);
    check_ids(kernel, LAUNCH(.global_size = GW_DIM(5000)));
    check_ids(kernel, LAUNCH(.global_size = GW_DIM(30, 20, 10)));
}

TEST(reported_limits_are_the_enforced_ones)
{
    for (const id_kernel *kernel = id_kernels; kernel < id_kernels + ID_KERNELS; kernel++) {
        gw_kernel_limits limits;
        CHECK_OK(gw_kernel_get_limits(kernel->kernel, device, NULL, &limits));
        CHECK(memcmp(limits.required_group_size, kernel->group_size, sizeof kernel->group_size) == 0);
        CHECK_EQ(limits.max_dynamic_shared_bytes, device_info.max_shared_bytes);
        if (kernel->group_size[0]) continue;
        CHECK_EQ(limits.max_group_items, group_items_limit(kernel));
        for (int axis = 0; axis < 3; axis++)
            CHECK_EQ(limits.max_group_size[axis], group_size_limit(kernel, axis));
    }
}

TEST(required_shape)
{
    const id_kernel *const kernel = &id_kernels[IDS_IN_7X3X2];
    check_ids(kernel, LAUNCH(.num_groups = GW_DIM(2, 3, 2)));
    check_ids(kernel, LAUNCH(.global_size = GW_DIM(14, 3, 6)));
    check_ids(kernel, LAUNCH(.min_global_size = GW_DIM(15, 1, 3)));
    check_ids(kernel, two_groups_of(GW_DIM(7, 3, 2)));
    check_refusal(kernel, two_groups_of(GW_DIM(2, 3, 7)), GW_ERROR_LIMIT, "group_size");
    check_refusal(kernel, two_groups_of(GW_DIM(6, 3, 2)), GW_ERROR_LIMIT, "group_size");
    check_refusal(kernel, two_groups_of(GW_DIM(7, 3, 3)), GW_ERROR_LIMIT, "group_size");
    check_refusal(kernel, LAUNCH(.global_size = GW_DIM(15, 3, 2)), GW_ERROR_LIMIT, "min_global_size");
}

TEST(required_subgroup_size)
{
    const uint32_t width = device_info.subgroup_size, want[] = {width, width};
    uint32_t *const out = device_unwritten(sizeof want);
    CHECK_OK(needs_width_launch(queue, LAUNCH(.global_size = GW_DIM(1)), out));
    CHECK_ARRAY(out, want);

    const gw_launch other = {.global_size = GW_DIM(1), .params = width == 32 ? "WIDTH=64" : "WIDTH=32"};
    CHECK_REFUSED(needs_width_launch(queue, other, out), GW_ERROR_LIMIT, "needs_width");
    CHECK_NAMES_NUMBER(32);
    CHECK_NAMES_NUMBER(64);
}

static void run_many_registers(gw_launch launch)
{
    enum { ROUNDS = 100 };
    gw_plan plan;
    CHECK_OK(gw_plan_launch(&many_registers_kernel, device, launch, &plan));
    const size_t items = plan.global_size[0];
    const uint32_t *const in = host_random(HEAVY_VALUES, 1);
    uint32_t *const want = host_zeros(items * sizeof *want), *const out =
                                                                 device_unwritten(items * sizeof *out);
    for (size_t i = 0; i < items; i++) {
        uint32_t values[HEAVY_VALUES];
        for (int k = 0; k < HEAVY_VALUES; k++) values[k] = in[k] + (uint32_t)(i % plan.group_size[0]);
        for (int pass = 0; pass < ROUNDS; pass++)
            for (int k = 0; k < HEAVY_VALUES; k++) values[k] += values[(k + 1) % HEAVY_VALUES];
        want[i] = values[0];
    }
    CHECK_OK(
        many_registers_launch(queue, launch, ROUNDS, device_copy_of(in, HEAVY_VALUES * sizeof *in), out));
    CHECK_ARRAY(out, want);
}

TEST(the_group_limit_belongs_to_the_kernel)
{
    run_many_registers(LAUNCH(.global_size = GW_DIM(1100)));

    gw_kernel_limits limits;
    CHECK_OK(gw_kernel_get_limits(&many_registers_kernel, device, NULL, &limits));
    const uint32_t fits = limits.max_group_items;
    run_many_registers(two_groups_of(GW_DIM(fits)));
    if (fits == device_info.max_group_items) return;
    const gw_launch past = two_groups_of(GW_DIM(fits + 1));
    CHECK_REFUSED(many_registers_launch(queue, past, 0, NULL, NULL), GW_ERROR_LIMIT, "register");
    CHECK_NAMES_NUMBER(fits);
    gw_launch nearest;
    CHECK_OK(gw_nearest_launch(&many_registers_kernel, device, past, &nearest));
    run_many_registers(nearest);
}

/* ---- Variants ---- */

static void check_variant(gw_launch launch, int block, int step)
{
    enum { ITEMS = 256 };
    char params[32];
    (void)snprintf(params, sizeof params, "BLOCK=%d,STEP=%d", block, step);
    set_case("%s", params);
    launch.global_size = GW_DIM(ITEMS);
    gw_plan plan;
    CHECK_OK(gw_plan_launch(&reverse_block_kernel, device, launch, &plan));
    CHECK_MSG(strcmp(plan.params, params) == 0, "chose %s, not %s", plan.params, params);
    CHECK_EQ(plan.static_shared_bytes, block * (int)sizeof(int32_t));

    int32_t want[ITEMS], *const out = device_unwritten(sizeof want);
    for (int i = 0; i < ITEMS; i++) want[i] = (i / block * block + block - 1 - i % block) * step;
    CHECK_OK(reverse_block_launch(queue, launch, out));
    CHECK_ARRAY(out, want);
}

TEST(variants_are_listed_in_declaration_order)
{
    const char *const want[] = {"BLOCK=64,STEP=5", "BLOCK=64,STEP=-3", "BLOCK=32,STEP=-3", "BLOCK=128,STEP=5",
                                "BLOCK=128,STEP=-3"};
    CHECK_EQ(gw_kernel_variant_count(&reverse_block_kernel), COUNT(want));
    for (size_t i = 0; i < COUNT(want); i++)
        CHECK_CONTAINS(gw_kernel_variant_params(&reverse_block_kernel, i), want[i]);
}

TEST(the_first_variant_that_agrees_runs)
{
    check_variant(LAUNCH(.params = NULL), 64, 5);
    check_variant(LAUNCH(.params = ""), 64, 5);
    check_variant(LAUNCH(.params = "STEP=-3"), 64, -3);
    check_variant(LAUNCH(.params = "STEP=-3,BLOCK=128"), 128, -3);
    check_variant(LAUNCH(.group_size = GW_DIM(128)), 128, 5);
    check_variant(LAUNCH(.num_groups = GW_DIM(2)), 128, 5);
    /* GW_REQUIRE dropped BLOCK=32,STEP=5. */
    check_variant(LAUNCH(.group_size = GW_DIM(32)), 32, -3);
}

TEST(a_variant_that_does_not_fit_is_passed_over)
{
    for (int items = 10; items <= 11; items++) {
        int32_t want[11], *const out = device_unwritten((size_t)items * sizeof *out);
        for (int i = 0; i < items; i++) want[i] = items <= 10 ? 10 : 20;
        CHECK_OK(
            store_block_launch(queue, LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(items)), out));
        CHECK_ARRAY(out, want);
    }
    CHECK_REFUSED(store_block_launch(queue, two_groups_of(GW_DIM(21)), NULL), GW_ERROR_LIMIT, "21");
}

TEST(params_that_match_no_variant_are_refused)
{
    const char *const refused[][2] = {
        {"TILE=64", "TILE"}, {"BLOCK=96", "96"}, {"BLOCK=32,STEP=5", "STEP"}, {"BLOCK", "BLOCK"}};
    for (size_t i = 0; i < COUNT(refused); i++)
        CHECK_REFUSED(
            reverse_block_launch(queue, LAUNCH(.global_size = GW_DIM(256), .params = refused[i][0]), NULL),
            GW_ERROR_INVALID, refused[i][1]);

    gw_plan plan;
    const gw_launch disagrees = {.num_groups = GW_DIM(1), .group_size = GW_DIM(128), .params = "BLOCK=64"};
    CHECK(gw_plan_launch(&reverse_block_kernel, device, disagrees, &plan) != GW_OK);
    CHECK_NAMES_NUMBER(128);
    CHECK_NAMES_NUMBER(64);
}

TEST(num_groups_alone_needs_one_possible_shape)
{
    gw_plan plan;
    CHECK_FAILS(gw_plan_launch(&reverse_block_kernel, device, LAUNCH(.num_groups = GW_DIM(3)), &plan),
                GW_ERROR_INVALID, "num_groups");
    CHECK_OK(gw_plan_launch(&reverse_block_kernel, device,
                            LAUNCH(.num_groups = GW_DIM(3), .params = "BLOCK=128"), &plan));
    CHECK_EQ(plan.global_size[0], 384);
}

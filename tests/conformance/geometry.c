/* Ids under each way to size a launch, and the launch shapes that break other libraries. */
#include "ids.h"

typedef struct shape {
    int64_t global[3], group[3];
} shape;

#define DIM(axes) GW_DIM((axes)[0], (axes)[1], (axes)[2])

/* Each but the first two ends in short groups. */
static const shape shapes[] = {
    {{1, 1, 1}, {1, 1, 1}},   {{512, 1, 1}, {128, 1, 1}},   {{1000, 1, 1}, {64, 1, 1}},
    {{5, 1, 1}, {256, 1, 1}}, {{1025, 1, 1}, {1024, 1, 1}}, {{37, 19, 1}, {16, 8, 1}},
    {{3, 70, 1}, {2, 33, 1}}, {{131, 3, 1}, {65, 2, 1}},    {{11, 7, 5}, {4, 3, 2}},
    {{1, 1, 70}, {1, 1, 64}}, {{33, 9, 5}, {32, 8, 4}},
};

static gw_dim groups_of(const shape *s)
{
    gw_dim groups = GW_DIM(1);
    for (int axis = 0; axis < 3; axis++)
        *axis_of(&groups, axis) = (s->global[axis] + s->group[axis] - 1) / s->group[axis];
    return groups;
}

static void on_every_shape(gw_launch (*describe)(const shape *))
{
    for (size_t i = 0; i < COUNT(shapes); i++)
        for (int kernel = IDS_PLAIN; kernel <= IDS_AFTER_LATE_BARRIER; kernel++)
            check_ids(&id_kernels[kernel], describe(&shapes[i]));
}

static gw_launch by_num_groups(const shape *s)
{
    return LAUNCH(.num_groups = groups_of(s), .group_size = DIM(s->group));
}

static gw_launch by_global_size(const shape *s)
{
    return LAUNCH(.global_size = DIM(s->global), .group_size = DIM(s->group));
}

static gw_launch by_min_global_size(const shape *s)
{
    return LAUNCH(.min_global_size = DIM(s->global), .group_size = DIM(s->group));
}

static gw_launch by_global_size_alone(const shape *s)
{
    return LAUNCH(.global_size = DIM(s->global));
}

static gw_launch by_min_global_size_alone(const shape *s)
{
    return LAUNCH(.min_global_size = DIM(s->global));
}

TEST(ids_by_num_groups)
{
    on_every_shape(by_num_groups);
}

TEST(ids_by_global_size_with_short_edge_groups)
{
    on_every_shape(by_global_size);
}

TEST(ids_by_min_global_size)
{
    on_every_shape(by_min_global_size);
}

TEST(ids_by_work_size)
{
    for (size_t i = 0; i < COUNT(shapes); i++)
        check_ids(&id_kernels[IDS_PLAIN],
                  LAUNCH(.work_size = DIM(shapes[i].global), .group_size = DIM(shapes[i].group)));
}

TEST(ids_with_automatic_group_size)
{
    on_every_shape(by_global_size_alone);
    on_every_shape(by_min_global_size_alone);
}

TEST(group_size_follows_from_groups_and_items)
{
    const id_kernel *const kernel = &id_kernels[IDS_PLAIN];
    gw_plan plan = check_ids(kernel, LAUNCH(.num_groups = GW_DIM(4, 3), .global_size = GW_DIM(48, 15)));
    CHECK(plan.group_size[0] == 12 && plan.group_size[1] == 5);
    plan = check_ids(kernel, LAUNCH(.num_groups = GW_DIM(4, 3), .min_global_size = GW_DIM(45, 13)));
    CHECK(plan.group_size[0] == 12 && plan.group_size[1] == 5);
}

TEST(filling_the_device_launches_its_resident_groups)
{
    const gw_launch launch = {.flags = GW_FILL_DEVICE, .group_size = GW_DIM(3)};
    const gw_plan plan = check_ids(&id_kernels[IDS_PLAIN], launch);
    CHECK_EQ(plan.num_groups[0], device_info.processors * plan.resident_groups);
}

TEST(empty_launches_succeed_and_do_nothing)
{
    const id_log ids = {.visits = device_zeros(sizeof(uint32_t))};
    gw_event *const after = new_event();
    for (int axis = 0; axis < 3; axis++) {
        const gw_dim empty = dim_along(axis, 0, 8);
        const gw_launch launches[] = {{.global_size = empty},
                                      {.min_global_size = empty},
                                      {.global_size = empty, .group_size = GW_DIM(4, 2)},
                                      {.num_groups = empty, .group_size = GW_DIM(64)}};
        for (size_t i = 0; i < COUNT(launches); i++) {
            gw_plan plan;
            CHECK_OK(gw_plan_launch(&ids_plain_kernel, device, launches[i], &plan));
            CHECK_EQ(plan.dispatches, 0);
            CHECK_OK(ids_plain_launch(queue, launches[i], ids));
            CHECK_OK(gw_event_record(queue, after));
            CHECK_OK(gw_event_wait(after));
        }
    }
    CHECK_ARRAY(ids.visits, &(const uint32_t){0});
}

TEST(more_than_65535_groups_in_y_and_z)
{
    for (int axis = 1; axis < 3; axis++) {
        const gw_launch whole = {.num_groups = dim_along(axis, 70000, 1), .group_size = GW_DIM(1)};
        const gw_plan plan = check_ids(&id_kernels[IDS_PLAIN], whole);
        CHECK_EQ(plan.dispatches > 1, device_info.max_groups_per_dispatch[axis] < 70000);
    }
    /* The short group falls in the second dispatch. */
    check_ids(&id_kernels[IDS_WITH_SETS],
              LAUNCH(.global_size = GW_DIM(1, 131075), .group_size = GW_DIM(1, 2)));
}

TEST(more_than_2_to_the_32_items)
{
    if (strcmp(device_info.engine, "scalar") == 0 && !test_full())
        test_skip("slow on the scalar engine; GW_TEST_FULL=1 runs it");
    if (on_double()) test_skip("too slow on a test double; gpu_backends checks the ids of such a launch");
    enum { TRACED = 512 };
    const uint64_t items = (UINT64_C(1) << 32) + 256, first = items - TRACED;
    uint64_t want[TRACED];
    for (size_t i = 0; i < TRACED; i++) want[i] = first + i + items;
    uint64_t *const out = device_unwritten(sizeof want);
    CHECK_OK(store_last_ids_launch(queue, LAUNCH(.global_size = GW_DIM(items), .group_size = GW_DIM(1000)),
                                   first, out));
    CHECK_ARRAY(out, want);
}

TEST(huge_grids_plan_without_overflow)
{
    gw_plan plan;
    const gw_launch most = {.num_groups = GW_DIM(UINT32_MAX), .group_size = GW_DIM(256)};
    CHECK_OK(gw_plan_launch(&ids_plain_kernel, device, most, &plan));
    CHECK_EQ(plan.global_size[0], UINT64_C(256) * UINT32_MAX);
    CHECK(plan.dispatches >= divide_up(UINT32_MAX, device_info.max_groups_per_dispatch[0]));
    CHECK(plan.global_size[0] / plan.dispatches <= device_info.max_items_per_dispatch);

    const id_kernel *const kernel = &id_kernels[IDS_PLAIN];
    check_refusal(kernel, LAUNCH(.num_groups = GW_DIM(INT64_C(1) << 32), .group_size = GW_DIM(256)),
                  GW_ERROR_LIMIT, "num_groups");
    CHECK_NAMES_NUMBER(UINT32_MAX);
    check_refusal(kernel, LAUNCH(.global_size = GW_DIM(INT64_MAX)), GW_ERROR_LIMIT, "global_size");
    check_refusal(kernel, LAUNCH(.min_global_size = GW_DIM(INT64_MAX), .group_size = GW_DIM(256)),
                  GW_ERROR_LIMIT, "min_global_size");
    /* The product is 2^64, which wraps to zero. */
    const gw_dim wraps = GW_DIM(INT64_C(1) << 32, INT64_C(1) << 32);
    check_refusal(kernel, LAUNCH(.num_groups = GW_DIM(1), .group_size = wraps), GW_ERROR_LIMIT, "group_size");
}

TEST(malformed_descriptions_are_refused)
{
    const id_kernel *const kernel = &id_kernels[IDS_PLAIN];
    check_refusal(kernel, LAUNCH(.group_size = GW_DIM(64)), GW_ERROR_INVALID, "global_size");
    check_refusal(kernel, LAUNCH(.num_groups = GW_DIM(4)), GW_ERROR_INVALID, "group_size");
    check_refusal(kernel, LAUNCH(.global_size = {.x = 8, .y = 1, .z = 1}), GW_ERROR_INVALID, "GW_DIM");
}

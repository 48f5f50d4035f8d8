/* Cooperative launches: grid barriers, what survives them, the grid's collectives, and what is refused. */
#include "grids.gw.h"
#include "suite.h"

static gw_plan plan_grid(const gw_kernel *kernel, gw_launch launch)
{
    gw_plan plan;
    const gw_status status = gw_plan_launch(kernel, device, launch, &plan);
    skip_if_unsupported(status);
    CHECK_OK(status);
    return plan;
}

static size_t items_of(const gw_plan *plan)
{
    return plan->global_size[0] * plan->global_size[1] * plan->global_size[2];
}

/* Walks the items in the order of their ranks. */
static void check_passing(gw_launch launch, size_t idle_items, unsigned rounds)
{
    enum { SHIFT = 77 };
    launch.shared_bytes_per_item = sizeof(uint32_t);
    const gw_plan plan = plan_grid(&pass_round_kernel, launch);
    const uint32_t items = (uint32_t)items_of(&plan), working = items - (uint32_t)idle_items;
    const uint64_t *const all = plan.global_size;
    set_case("%u items in groups of %u x %u x %u", items, plan.group_size[0], plan.group_size[1],
             plan.group_size[2]);
    uint32_t *const want = host_zeros(items * sizeof *want), rank = 0;
    for (uint32_t group = 0; rank < items; group++) {
        size_t first[3], size[3];
        for (size_t axis = 0, rest = group; axis < 3; rest /= plan.num_groups[axis++]) {
            first[axis] = rest % plan.num_groups[axis] * plan.group_size[axis];
            size[axis] = smaller(plan.group_size[axis], all[axis] - first[axis]);
        }
        for (uint32_t local = 0; local < size[0] * size[1] * size[2]; local++, rank++) {
            uint32_t of_group = group;
            for (unsigned round = 0; round < rounds; round++) of_group = of_group * 7 + round;
            uint32_t sum = 3 * rank + 5 * (rank - local) + of_group + items;
            for (unsigned round = 1; round <= rounds; round++)
                sum = sum * 31 + (rank + round * SHIFT) % working;
            const size_t row =
                (first[2] + local / size[0] / size[1]) * all[1] + first[1] + local / size[0] % size[1];
            if (rank < working) want[row * all[0] + first[0] + local % size[0]] = sum;
        }
    }
    uint32_t *const sums = device_zeros(items * sizeof *sums);
    CHECK_OK(pass_round_launch(queue, launch, device_unwritten(items * sizeof *sums), sums, working, SHIFT,
                               rounds));
    CHECK_ARRAY(sums, want);
    release_all();
}

TEST(private_and_shared_data_survive_a_grid_barrier)
{
    for (size_t i = 0; i < COUNT(awkward_sizes); i++)
        check_passing(LAUNCH(.num_groups = GW_DIM(5), .group_size = GW_DIM(awkward_sizes[i])), 0, 2 + i % 2);
    check_passing(LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(64)), 0, 8);
}

TEST(a_grid_ranks_its_items_group_by_group)
{
    check_passing(LAUNCH(.global_size = GW_DIM(1000), .group_size = GW_DIM(96)), 0, 1);
    check_passing(LAUNCH(.global_size = GW_DIM(19, 7, 5), .group_size = GW_DIM(8, 4, 3)), 0, 2);
}

TEST(a_grid_barrier_does_not_wait_for_items_that_returned)
{
    check_passing(LAUNCH(.num_groups = GW_DIM(6), .group_size = GW_DIM(128)), 300, 3);
}

TEST(a_grid_that_fills_the_device_runs)
{
    gw_launch launch = {.flags = GW_FILL_DEVICE};
    /* Fewer items, where each takes long. */
    if (on_double() || (strcmp(device_info.engine, "scalar") == 0 && !test_full()))
        launch.group_size = GW_DIM(2);
    check_passing(launch, 0, 1);
}

/* In place. */
static float tree_sum(float *values, size_t count)
{
    for (size_t span = 1; span < count; span *= 2)
        for (size_t i = 0; i + span < count; i += 2 * span) values[i] += values[i + span];
    return values[0];
}

TEST(a_grid_reduces_in_a_fixed_order_and_broadcasts_and_votes)
{
    static const size_t shapes[][2] = {{1, 1}, {40, 64}, {700, 100}, {67, 1}, {300, 3}, {4096, 1024}};
    uint64_t seed = 19;
    for (size_t shape = 0; shape < COUNT(shapes); shape++) {
        const size_t items = shapes[shape][0], size = shapes[shape][1], groups = divide_up(items, size);
        set_case("%zu items in groups of %zu", items, size);
        const gw_launch launch = {.global_size = GW_DIM(items), .group_size = GW_DIM(size)};
        (void)plan_grid(&combine_grid_kernel, launch);
        float *const values = host_zeros(items * sizeof *values), *const of_groups =
                                                                      host_zeros(groups * sizeof *values);
        for (size_t i = 0; i < items; i++) values[i] = (float)(int32_t)test_random(&seed) / (float)(i + 3);
        float *const sums = device_unwritten(items * sizeof *sums);
        int64_t *const others = device_unwritten(items * sizeof *others), *const want = host_zeros(
                                                                              items * sizeof *want);
        CHECK_OK(combine_grid_launch(queue, launch, device_copy_of(values, items * sizeof *values), -1, sums,
                                     others));

        for (size_t i = 0; i < groups; i++)
            of_groups[i] = tree_sum(values + i * size, smaller(size, items - i * size));
        const float total = tree_sum(of_groups, groups);
        for (size_t i = 0; i < items; i++) {
            values[i] = total;
            want[i] = (int64_t)((items == 1 ? UINT64_C(6) : 1) << 33) + 4 * ((int64_t)items - 1) + 2 +
                      (items <= 40);
        }
        CHECK_ARRAY(sums, values);
        CHECK_ARRAY(others, want);
        release_all();
    }
}

TEST(a_grid_that_would_not_be_resident_is_refused_with_what_fits)
{
    if (on_host() && !*device_info.like) {
        const gw_launch vast = {.num_groups = GW_DIM(UINT32_MAX / 2), .group_size = GW_DIM(2)};
        (void)plan_grid(&desert_kernel, vast);
        CHECK_REFUSED(desert_launch(queue, vast, 0, 0, NULL), GW_ERROR_LIMIT, "memory holds at most");
        stand_in_for("t4");
    }
    gw_launch launch = {.group_size = GW_DIM(256), .shared_bytes = 20000, .flags = GW_FILL_DEVICE};
    const gw_plan full = plan_grid(&pass_round_kernel, launch);
    CHECK_EQ(full.max_cooperative_groups, full.num_groups[0]);
    CHECK_EQ(full.num_groups[0], full.resident_groups * device_info.processors);
    launch.flags = 0;
    launch.num_groups = GW_DIM(full.num_groups[0] + 1);
    CHECK_REFUSED(pass_round_launch(queue, launch, NULL, NULL, 1, 1, 1), GW_ERROR_LIMIT, "resident");
    CHECK_NAMES_NUMBER(full.num_groups[0]);

    /* Where the planner chooses the groups, it finds a size that fits. */
    const gw_plan fullest =
        plan_grid(&pass_round_kernel, LAUNCH(.shared_bytes = 20000, .flags = GW_FILL_DEVICE));
    (void)plan_grid(&pass_round_kernel,
                    LAUNCH(.global_size = GW_DIM(items_of(&fullest)), .shared_bytes = 20000));
}

TEST(a_grid_fails_rather_than_wait_for_a_group_that_is_gone)
{
    const gw_launch launch = {.num_groups = GW_DIM(4), .group_size = GW_DIM(96)};
    (void)plan_grid(&desert_kernel, launch);
    const uint32_t *const zero = device_zeros(sizeof *zero);
    (void)desert_launch(queue, launch, 2, UINT32_MAX, zero);
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "grid barrier");
    CHECK_CONTAINS(gw_last_error(), "returned");
    for (unsigned rank = 96; rank < 192; rank += 70) {
        (void)desert_launch(queue, launch, UINT32_MAX, rank, zero);
        CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "!= failing_rank");
    }
    check_passing(launch, 0, 2);
}

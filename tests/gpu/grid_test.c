/* Cooperative launches, against the doubles. */
#include "fixture.h"
#include "kernels.gw.h"

#include <gridwork/kernel/gpu_abi.h>

enum { MAX_LAUNCHES = 8 };
static const gw_impl_gpu_grid *grids[MAX_LAUNCHES];

/* Notes the workspace, which must be large enough and start with zeros, and leaves it dirty. */
static int use_grid(const double_launch *launch)
{
    gw_impl_gpu_dispatch hidden;
    memcpy(&hidden, launch->parameters, sizeof hidden);
    CHECK_CONTAINS(launch->entry->name, GW_IMPL_GENERAL_SUFFIX);
    CHECK(launch_count < MAX_LAUNCHES && launch->is_cooperative == (hidden.grid != NULL));
    grids[launch_count] = hidden.grid;
    if (hidden.grid) {
        const size_t bytes = sizeof *hidden.grid + sizeof(uint64_t) * GW_GRID_WORDS(launch->blocks[0]);
        void *const contents = fake->resolve(hidden.grid, bytes);
        CHECK(contents && memcmp(contents, &(gw_impl_gpu_grid){0}, sizeof *hidden.grid) == 0);
        memset(contents, 0xff, bytes);
    }
    return note_launch(launch);
}

DOUBLE_TEST(each_queue_has_one_workspace_that_is_cleared_for_every_launch)
{
    if (tested->is_rocm_5) return;
    gw_queue *const queue = open_queue(tested->backend), *const other = open_queue(tested->backend);
    fake->run_kernel = use_grid;
    CHECK_OK(meets_launch(queue, one_group));
    fake->is_capturing = true;
    CHECK_OK(meets_launch(queue, (gw_launch){.group_size = GW_DIM(32), .flags = GW_FILL_DEVICE}));
    fake->is_capturing = false;
    CHECK_OK(asserts_launch(queue, one_group, NULL));
    CHECK_OK(meets_launch(other, one_group));
    CHECK_OK(gw_queue_destroy(queue));
    CHECK_OK(gw_queue_destroy(other));
    CHECK(grids[0] && grids[1] == grids[0] && !grids[2] && grids[3] && grids[3] != grids[0]);
    CHECK_EQ(live_objects(), 0);
}

/* HIP cannot capture them, and ROCm 6 would run them at once. */
DOUBLE_TEST(a_graph_keeps_its_cooperative_launches_for_the_replays)
{
    if (tested->is_rocm_5) return;
    gw_queue *const queue = open_queue(tested->backend);
    fake->run_kernel = use_grid;
    CHECK_OK(gw_graph_begin(queue));
    CHECK_OK(meets_launch(queue, one_group));
    CHECK_OK(meets_launch(queue, one_group));
    gw_graph *const graph = end_graph(queue);
    CHECK_OK(gw_graph_launch(queue, graph));
    CHECK_OK(gw_graph_launch(queue, graph));
    CHECK_OK(gw_queue_destroy(queue));
    CHECK_OK(gw_graph_destroy(graph));
    CHECK(launch_count == 4 && grids[3]);
    CHECK_EQ(fake->graph_launches, tested->is_cuda ? 2 : 0);
    CHECK_EQ(live_objects(), 0);
}

DOUBLE_TEST(branches_that_may_run_together_have_workspaces_of_their_own)
{
    if (!tested->is_cuda) return;
    gw_queue *const queue = open_queue(tested->backend), *const branch = open_queue(tested->backend);
    gw_event *const event = gw_event_create(gw_queue_device(queue));
    fake->run_kernel = use_grid;
    CHECK_OK(gw_graph_begin(queue));
    CHECK_OK(gw_event_record(queue, event));
    CHECK_OK(gw_queue_wait_event(branch, event));
    CHECK_OK(meets_launch(queue, one_group));
    CHECK_OK(meets_launch(branch, one_group));
    CHECK_OK(gw_event_record(branch, event));
    CHECK_OK(gw_queue_wait_event(queue, event));
    gw_graph *const graph = end_graph(queue);
    CHECK_OK(gw_graph_launch(queue, graph));
    CHECK_OK(gw_graph_destroy(graph));
    CHECK_OK(gw_event_destroy(event));
    CHECK(grids[0] && grids[1] && grids[0] != grids[1]);
}

DOUBLE_TEST(a_device_or_runtime_without_cooperative_launches_says_so)
{
    fake->lacks_cooperative_launch = !tested->is_rocm_5;
    CHECK_FAILS(meets_launch(open_queue(tested->backend), one_group), GW_ERROR_LIMIT,
                tested->is_rocm_5 ? "ROCm 5.5" : "has no cooperative launches");
}

DOUBLE_TEST(a_grid_that_the_driver_finds_too_large_is_past_a_limit)
{
    if (tested->is_rocm_5) return;
    gw_queue *const queue = open_queue(tested->backend);
    fake->processors = 1;
    CHECK_FAILS(meets_launch(queue, (gw_launch){.flags = GW_FILL_DEVICE}), GW_ERROR_LIMIT, "(720)");
    CHECK_CONTAINS(gw_last_error(), "meets: ");
    CHECK_EQ(gw_queue_wait(queue), GW_ERROR_LIMIT);
    CHECK_OK(meets_launch(queue, one_group));
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(launch_count, 1);
}

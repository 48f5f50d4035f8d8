/* How groups are shared out. CTest also runs the any_team cases under unfriendly OpenMP settings. */
#include "fixture.h"
#include "stand_in.h"

#include <omp.h>
#include <stdatomic.h>
#include <unistd.h>

static void check_counts(const unsigned *counts, size_t groups, unsigned want)
{
    for (size_t i = 0; i < groups; i++)
        CHECK_MSG(counts[i] == want, "group %zu of %zu counted %u, not %u", i, groups, counts[i], want);
}

TEST(any_team_runs_each_group_once)
{
    const char *const devices[] = {"cpu", "cpu,threads=1", "cpu,threads=7", "cpu,threads=3,engine=scalar"};
    const unsigned shapes[][3] = {{1, 1, 1}, {2, 1, 1}, {6, 1, 1}, {7, 3, 5}, {1, 1, 449}, {1931, 2, 1}};
    for (size_t d = 0; d < COUNT(devices); d++) {
        gw_queue *queue = queue_on(devices[d]);
        for (size_t s = 0; s < COUNT(shapes); s++) {
            const unsigned *shape = shapes[s];
            const size_t groups = (size_t)shape[0] * shape[1] * shape[2];
            unsigned *counts = zeros(groups * sizeof *counts);
            CHECK_OK(count_items_launch(
                queue,
                (gw_launch){.num_groups = GW_DIM(shape[0], shape[1], shape[2]), .group_size = GW_DIM(3, 2)},
                counts));
            check_counts(counts, groups, 6);
        }
    }
}

TEST(any_team_runs_graphs_and_grids_also_inside_a_parallel_region)
{
    enum { GROUP_COUNT = 23, PHASES = 40, REPEATS = 5 };
    const char *const devices[] = {"cpu", "cpu,threads=7", "cpu,threads=3,engine=scalar"};
    for (size_t d = 0; d < COUNT(devices); d++) {
        gw_queue *const queue = queue_on(devices[d]);
        unsigned *const counts = zeros(GROUP_COUNT * sizeof *counts);
        CHECK_OK(gw_graph_begin(queue));
        for (int i = 0; i < REPEATS; i++) {
            count_items_launch(queue, GROUPS(GROUP_COUNT, 6), counts);
            count_phases_launch(queue, GROUPS(GROUP_COUNT, 6), counts, PHASES);
        }
        gw_graph *const graph = gw_graph_end(queue);
        CHECK_OK(gw_graph_launch(queue, graph));
#pragma omp parallel num_threads(2)
#pragma omp single
        gw_graph_launch(queue, graph);
        CHECK_OK(gw_graph_destroy(graph));
        check_counts(counts, GROUP_COUNT, 2 * REPEATS * (6 + PHASES));
    }
}

TEST(any_team_inside_a_parallel_region)
{
    enum { CALLERS = 3, GROUP_COUNT = 50 };
    gw_queue *queues[CALLERS] = {queue_on("cpu,threads=2"), queue_on("cpu,threads=2,engine=scalar"),
                                 queue_on("cpu")};
    unsigned *counts = zeros(GROUP_COUNT * sizeof *counts);
    const int original_levels = omp_get_max_active_levels();
    for (int levels = 1; levels <= 2; levels++) {
        omp_set_max_active_levels(levels);
#pragma omp parallel for num_threads(CALLERS)
        for (int i = 0; i < CALLERS; i++) count_items_launch(queues[i], GROUPS(GROUP_COUNT, 40), counts);
    }
    omp_set_max_active_levels(original_levels);
    for (int i = 0; i < CALLERS; i++) CHECK_OK(gw_queue_wait(queues[i]));
    check_counts(counts, GROUP_COUNT, 2 * CALLERS * 40);
}

TEST(any_team_leaves_the_openmp_settings_alone)
{
    const int threads = omp_get_max_threads(), dynamic = omp_get_dynamic(),
              levels = omp_get_max_active_levels();
    CHECK_OK(count_items_launch(queue_on("cpu,threads=5"), GROUPS(20, 1), zeros(20 * sizeof(unsigned))));
    CHECK(threads == omp_get_max_threads() && dynamic == omp_get_dynamic() &&
          levels == omp_get_max_active_levels());
}

VECTOR_FUNCTION(note_team_size, atomic_int *)
{
    *data = omp_get_level() == 0 ? -1 : omp_get_num_threads();
}

static int team_size(const char *device, int groups)
{
    static const gw_vector_code builds[] = {{.run = note_team_size}, {0}};
    static stand_in storage;
    atomic_int *size = zeros(sizeof *size);
    CHECK_OK(stand_in_launch(queue_on(device), stand_in_with(&storage, builds), GROUPS(groups, 1), size));
    return *size;
}

TEST(the_team_follows_the_option_or_the_caller_and_one_group_needs_none)
{
    CHECK_EQ(team_size("cpu,threads=3", 10), 3);
    CHECK_EQ(team_size("cpu,threads=3", 1), -1);
    CHECK_EQ(team_size("cpu,threads=1", 10), -1);
    const int original = omp_get_max_threads();
    omp_set_num_threads(5);
    const int followed = team_size("cpu", 10);
    omp_set_num_threads(original);
    CHECK_EQ(followed, 5);
}

static void note_level(void *level)
{
    *(atomic_int *)level = omp_get_level();
}

TEST(a_graph_keeps_one_team_up_to_a_host_call)
{
    static const gw_vector_code builds[] = {{.run = note_team_size}, {0}};
    static stand_in storage;
    gw_queue *const queue = queue_on("cpu,threads=3");
    const gw_kernel *const kernel = stand_in_with(&storage, builds);
    atomic_int *const seen = zeros(5 * sizeof *seen);
    CHECK_OK(gw_graph_begin(queue));
    /* One group starts no team, so it sees one only where that has been kept. */
    for (int i = 0; i < 3; i++)
        CHECK_OK(stand_in_launch(queue, kernel, GROUPS(i == 1 ? 10 : 1, 1), seen + i));
    CHECK_OK(gw_queue_call(queue, note_level, seen + 3));
    CHECK_OK(stand_in_launch(queue, kernel, GROUPS(1, 1), seen + 4));
    gw_graph *const graph = gw_graph_end(queue);
    CHECK_OK(gw_graph_launch(queue, graph));
    CHECK_OK(gw_graph_destroy(graph));
    CHECK(seen[0] == -1 && seen[1] == 3 && seen[2] == 3 && seen[3] == 0 && seen[4] == -1);
}

VECTOR_FUNCTION(count_in_lanes, atomic_uint *)
{
    data[0] += (unsigned)(call->end - call->first);
}

VECTOR_FUNCTION(count_by_items, atomic_uint *)
{
    data[1] += (unsigned)(call->end - call->first);
}

TEST(two_lowerings_share_the_first_launches_unless_the_device_names_one)
{
    enum { LAUNCHES = 4, COUNTED_GROUPS = 50 };
    static const gw_vector_code builds[] = {
        {.run = count_in_lanes}, {count_by_items, .isa = GW_VECTOR_BY_ITEMS}, {0}};
    static const char *const devices[] = {"cpu,lowering=items", "cpu,lowering=lanes", "cpu,threads=1"};
    static stand_in storage[COUNT(devices)];
    for (size_t d = 0; d < COUNT(devices); d++) {
        atomic_uint *const counts = zeros(2 * sizeof *counts);
        const gw_kernel *const kernel = stand_in_with(&storage[d], builds);
        gw_queue *const queue = queue_on(devices[d]);
        for (int i = 0; i < LAUNCHES; i++)
            CHECK_OK(stand_in_launch(queue, kernel, GROUPS(COUNTED_GROUPS, 1), counts));
        CHECK_EQ(counts[0] + counts[1], LAUNCHES * COUNTED_GROUPS);
        CHECK_EQ(counts[0] == 0, d == 0);
        CHECK_EQ(counts[1] == 0, d == 1);
    }
}

enum { UNEVEN_GROUPS = 1000, MOST_GROUPS = 980 };

/* Group 0 lasts until most others have ended, so the second thread must take over the first one's share. */
VECTOR_FUNCTION(hold_up_group_0, atomic_uint *)
{
    for (int patience = 10000; call->first == 0 && data[0] < MOST_GROUPS && patience > 0; patience--)
        usleep(1000);
    if (call->first == 0) data[1] = data[0];
    data[0] += (unsigned)(call->end - call->first);
}

TEST(uneven_groups_balance)
{
    static const gw_vector_code builds[] = {{.run = hold_up_group_0}, {0}};
    static stand_in storage;
    atomic_uint *ended = zeros(2 * sizeof *ended);
    CHECK_OK(stand_in_launch(queue_on("cpu,threads=2"), stand_in_with(&storage, builds),
                             GROUPS(UNEVEN_GROUPS, 1), ended));
    CHECK_EQ(ended[0], UNEVEN_GROUPS);
    CHECK(ended[1] >= MOST_GROUPS);
}

/* Without a budget, their stacks and guards would pass Linux's default limit on mappings. */
TEST(many_threads_run_the_largest_groups_on_the_scalar_engine)
{
    if (!test_full()) test_skip("maps thousands of stacks; set GW_TEST_FULL=1");
    enum { GROUP_COUNT = 2000 };
    unsigned *counts = zeros(GROUP_COUNT * sizeof *counts);
    gw_queue *queue = queue_on("cpu,engine=scalar,threads=200");
    CHECK_OK(count_items_launch(queue, GROUPS(GROUP_COUNT, 64), counts));
    CHECK_OK(count_items_launch(queue, GROUPS(GROUP_COUNT, 256), counts));
    CHECK_OK(count_items_launch(queue, GROUPS(GROUP_COUNT, 1024), counts));
    check_counts(counts, GROUP_COUNT, 64 + 256 + 1024);
}

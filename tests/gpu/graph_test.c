/* Graphs, host calls and polled events, against the doubles. */
#include "fixture.h"
#include "host_thread.h"
#include "kernels.gw.h"

static void increment(void *byte)
{
    ++*(char *)byte;
}

DOUBLE_TEST(a_host_call_keeps_its_place_and_an_event_can_be_polled)
{
    gw_queue *const queue = open_queue(tested->second_device);
    gw_event *const event = gw_event_create(gw_queue_device(queue));
    char *const byte = gw_alloc_host(gw_queue_device(queue), 1), result = 0;
    CHECK_OK(gw_fill(queue, byte, 4, 1));
    CHECK_OK(gw_queue_call(queue, increment, byte));
    CHECK_OK(gw_copy(queue, &result, byte, 1));
    CHECK_OK(gw_event_record(queue, event));
    CHECK_EQ(gw_event_status(event), GW_NOT_READY);
    CHECK_OK(gw_event_status(event));
    CHECK(result == 5 && fake->synchronisations == 0);
    CHECK_OK(gw_event_destroy(event));
}

DOUBLE_TEST(a_graph_runs_nothing_until_one_call_replays_it)
{
    gw_queue *const queue = open_queue(tested->backend);
    char *const data = gw_alloc(gw_queue_device(queue), 4), *const text =
                                                                gw_alloc_host(gw_queue_device(queue), 5);
    char letter = 'a';
    memcpy(text, "----", 5);
    CHECK_OK(gw_graph_begin(queue));
    CHECK_OK(gw_fill(queue, data, '.', 4));
    CHECK_OK(gw_queue_call(queue, increment, &letter));
    CHECK_OK(gw_copy(queue, data, &letter, 1));
    CHECK_OK(plain_launch(queue, one_group, (size_t *)data));
    CHECK_OK(gw_copy_pitched(queue, text, data, (gw_pitched){.size = GW_DIM(1, 2), .to_row_pitch = 2}));
    gw_graph *const graph = end_graph(queue);
    CHECK_OK(gw_queue_wait(queue));
    CHECK(launch_count == 0 && letter == 'a' && fake->live_allocations == 2);

    for (int replay = 0; replay < 2; replay++) {
        const size_t calls = fake->calls;
        CHECK_OK(gw_graph_launch(queue, graph));
        /* The others find and make the context current. */
        if (!tested->is_rocm_5) CHECK_EQ(fake->calls - calls, tested->is_cuda ? 4 : 2);
        CHECK_OK(gw_queue_wait(queue));
        CHECK_CONTAINS(text, replay == 0 ? "b-.-" : "c-.-");
    }
    CHECK(launch_count == 2 && memcmp(last_launch.parameters, (const void *)&data, sizeof data) == 0);
    CHECK_EQ(fake->graph_launches, tested->is_rocm_5 ? 0 : 2);
    CHECK_OK(gw_graph_destroy(graph));
    CHECK_EQ(fake->live_graphs, 0);
}

DOUBLE_TEST(a_branch_starts_at_its_fork_and_ends_before_its_join)
{
    gw_queue *const queue = open_queue(tested->backend), *const branch = open_queue(tested->backend);
    gw_event *const event = gw_event_create(gw_queue_device(queue));
    char *const data = gw_alloc(gw_queue_device(queue), 3), result[4] = "";
    CHECK_OK(gw_graph_begin(queue));
    CHECK_OK(gw_fill(queue, data, 'a', 3));
    CHECK_OK(gw_event_record(queue, event));
    CHECK_OK(gw_queue_wait_event(branch, event));
    CHECK_OK(gw_fill(branch, data + 1, 'b', 1));
    CHECK_OK(gw_fill(queue, data + 2, 'c', 1));
    CHECK_OK(gw_event_record(branch, event));
    CHECK_OK(gw_queue_wait_event(queue, event));
    CHECK_OK(gw_copy(queue, result, data, 3));
    gw_graph *const graph = end_graph(queue);
    CHECK_OK(gw_graph_launch(branch, graph));
    CHECK_OK(gw_queue_wait(branch));
    CHECK_CONTAINS(result, "abc");
    CHECK_EQ(fake->graph_launches, tested->is_cuda);
    CHECK(fake->live_streams == 2 && fake->live_events == 1);
    CHECK_OK(gw_graph_destroy(graph));
    CHECK_OK(gw_event_destroy(event));
}

DOUBLE_TEST(graphs_that_follow_each_other_in_a_graph_share_their_branches)
{
    gw_queue *const queue = open_queue(tested->backend), *const branch = open_queue(tested->backend);
    gw_event *const event = gw_event_create(gw_queue_device(queue));
    char *const data = gw_alloc(gw_queue_device(queue), 1);
    enum { ONE_STEP, SPELT_OUT, NESTED, WAYS, STEPS = 9 };
    gw_graph *graphs[WAYS];
    size_t calls[WAYS];
    for (int way = 0; way < WAYS; way++) {
        CHECK_OK(gw_graph_begin(queue));
        for (int step = 0; way == NESTED && step < STEPS; step++)
            CHECK_OK(gw_graph_launch(queue, graphs[ONE_STEP]));
        for (int step = 0; way != NESTED && step < (way == ONE_STEP ? 1 : STEPS); step++) {
            CHECK_OK(gw_event_record(queue, event));
            CHECK_OK(gw_queue_wait_event(branch, event));
            CHECK_OK(gw_fill(branch, data, 'b', 1));
            CHECK_OK(gw_event_record(branch, event));
            CHECK_OK(gw_queue_wait_event(queue, event));
        }
        const size_t before = fake->calls;
        graphs[way] = end_graph(queue);
        calls[way] = fake->calls - before;
    }
    CHECK_EQ(calls[NESTED], calls[SPELT_OUT]);
    for (int way = 0; way < WAYS; way++) CHECK_OK(gw_graph_destroy(graphs[way]));
    CHECK_OK(gw_event_destroy(event));
}

static gw_graph *record_assert(gw_queue *queue)
{
    CHECK_OK(gw_graph_begin(queue));
    CHECK_OK(asserts_launch(queue, one_group, NULL));
    return end_graph(queue);
}

static unsigned failing_launches; /* a bit for each, in the order that they run */

/* The item that fails tells the launch. */
static int fail_some(const double_launch *launch)
{
    if (failing_launches >> launch_count & 1)
        fail_assert(&(host_thread){launch, {0, 0, 0}, {0, (unsigned)launch_count, 0}, false}, fake);
    return note_launch(launch);
}

DOUBLE_TEST(an_assert_in_a_replay_fails_that_queue_once_and_after_earlier_ones)
{
    gw_queue *const recorder = open_queue(tested->backend), *const queue = open_queue(tested->backend);
    gw_graph *const graph = record_assert(recorder);
    CHECK_OK(gw_queue_destroy(recorder));
    fake->run_kernel = fail_some;
    failing_launches = 1 << 0 | 1 << 3 | 1 << 4;

    CHECK_OK(gw_graph_launch(queue, graph));
    CHECK_OK(gw_graph_launch(queue, graph));
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "item (0, 0, 0) of group (0, 0, 0)");
    CHECK_CONTAINS(gw_last_error(), "asserts: ");
    CHECK_CONTAINS(gw_last_error(), "kernels.gw.c:7");
    CHECK_OK(gw_graph_launch(queue, graph));
    CHECK_OK(gw_queue_wait(queue));

    CHECK_OK(asserts_launch(queue, one_group, NULL));
    CHECK_OK(gw_graph_launch(queue, graph));
    CHECK_OK(gw_graph_destroy(graph));
    CHECK_FAILS(gw_queue_destroy(queue), GW_ERROR_KERNEL, "item (3, 0, 0)");
    CHECK(launch_count == 5 && live_objects() == 0);
}

DOUBLE_TEST(replays_that_share_a_fault_record_take_turns)
{
    if (tested->is_rocm_5) return;
    gw_queue *const first = open_queue(tested->backend), *const second = open_queue(tested->backend);
    gw_graph *const graph = record_assert(first);
    fake->run_kernel = fail_some;
    failing_launches = 1;
    CHECK_OK(gw_graph_launch(first, graph));
    CHECK_OK(gw_graph_launch(second, graph));
    CHECK_OK(gw_queue_wait(second));
    CHECK_FAILS(gw_queue_wait(first), GW_ERROR_KERNEL, "data > 0");
    CHECK_OK(gw_graph_destroy(graph));
}

DOUBLE_TEST(making_a_graph_leaves_the_applications_capture_alone)
{
    gw_queue *const queue = open_queue(tested->backend);
    CHECK_OK(asserts_launch(queue, one_group, NULL));
    fake->is_capturing = true;
    gw_graph *const graph = record_assert(queue);
    CHECK_OK(gw_graph_launch(queue, graph));
    CHECK_EQ(fake->graph_launches, !tested->is_rocm_5);
    /* The thread has its own mode back. */
    CHECK(!gw_alloc(gw_queue_device(queue), 1));
    CHECK_CONTAINS(gw_last_error(), "(900)");
    fake->is_capturing = false;
    CHECK_OK(gw_graph_destroy(graph));
}

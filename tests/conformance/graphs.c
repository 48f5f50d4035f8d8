/* Graphs, host calls, and asking an event. */
#include "grids.gw.h"
#include "launches.gw.h"
#include "suite.h"

enum { NUMBERS = 3000 };
#include "digits.h"

static void follow(gw_queue *later, gw_queue *earlier, gw_event *baton)
{
    CHECK_OK(gw_event_record(earlier, baton));
    CHECK_OK(gw_queue_wait_event(later, baton));
}

static void append_five(void *number)
{
    *(uint32_t *)number = *(uint32_t *)number * 10 + 5;
}

TEST(a_host_call_runs_in_the_queues_order)
{
    for (int async = 0; async < 2; async++) {
        gw_queue *const own = new_queue(async);
        uint32_t *const numbers = device_zeros(BYTES), *const on_host = pinned_zeros(sizeof *on_host);
        CHECK_OK(append(own, 1, numbers));
        CHECK_OK(gw_copy(own, on_host, numbers, sizeof *on_host));
        skip_if_unsupported(gw_queue_call(own, append_five, on_host));
        CHECK_OK(gw_copy(own, numbers + 1, on_host, sizeof *on_host));
        CHECK_OK(append(own, 2, numbers));
        CHECK_OK(gw_queue_wait(own));
        CHECK_EQ(((uint32_t *)download(numbers))[1], 152);
    }
    CHECK_REFUSED(gw_queue_call(queue, NULL, NULL), GW_ERROR_INVALID, "the function");
}

static void await_flag(void *flag)
{
    while (!__atomic_load_n((const bool *)flag, __ATOMIC_ACQUIRE)) continue;
}

TEST(an_event_tells_whether_it_is_reached_without_waiting)
{
    gw_queue *const own = new_queue(true);
    gw_event *const event = new_event();
    CHECK_OK(gw_event_status(event));
    bool *const flag = host_zeros(sizeof *flag);
    skip_if_unsupported(gw_queue_call(own, await_flag, flag));
    const gw_status recorded = gw_event_record(own, event), early = gw_event_status(event);
    __atomic_store_n(flag, true, __ATOMIC_RELEASE);
    CHECK_OK(recorded);
    CHECK_EQ(early, GW_NOT_READY);
    gw_status status;
    while ((status = gw_event_status(event)) == GW_NOT_READY) continue;
    CHECK_OK(status);
}

TEST(a_graph_runs_only_when_it_is_replayed_on_any_queue)
{
    uint32_t *const numbers = device_zeros(BYTES), *const copy = device_zeros(BYTES);
    uint32_t *const on_host = pinned_zeros(BYTES), digit = 1;
    CHECK_OK(gw_graph_begin(queue));
    CHECK_OK(append(queue, digit++, numbers));
    CHECK_OK(gw_fill(queue, copy, 0xff, BYTES));
    CHECK_OK(gw_copy(queue, copy, on_host, BYTES));
    CHECK_OK(append(queue, digit++, numbers));
    CHECK_OK(append(queue, digit++, copy));
    CHECK_OK(append_digit_launch(queue, LAUNCH(.global_size = GW_DIM(0)), digit, numbers));
    gw_graph *const graph = end_graph(queue);
    check_all_are(numbers, 0);

    gw_queue *const queues[] = {queue, new_queue(true), new_queue(false)};
    for (uint32_t i = 0; i < COUNT(queues); i++) {
        for (size_t k = 0; k < NUMBERS; k++) on_host[k] = i;
        CHECK_OK(gw_graph_launch(queues[i], graph));
        CHECK_OK(gw_queue_wait(queues[i]));
        check_all_are(copy, 10 * i + 3);
    }
    check_all_are(numbers, 121212);

    CHECK_OK(gw_graph_begin(queue));
    CHECK_OK(gw_graph_launch(queue, end_graph(queue)));
    check_all_are(numbers, 121212);
}

TEST(a_graph_holds_branches_host_calls_and_other_graphs)
{
    gw_queue *const side = new_queue(true), *const idle = new_queue(false);
    gw_event *const baton = new_event();
    uint32_t *const left = device_zeros(BYTES), *const right = device_zeros(BYTES),
                    *const calls = pinned_zeros(BYTES);
    skip_if_unsupported(gw_queue_call(queue, append_five, calls));
    CHECK_OK(gw_graph_begin(queue));
    CHECK_OK(append(queue, 1, left));
    follow(side, queue, baton);
    CHECK_OK(gw_queue_wait_event(idle, baton));
    CHECK_OK(gw_copy(side, right, left, BYTES));
    CHECK_OK(append(side, 2, right));
    CHECK_OK(gw_queue_call(queue, append_five, calls));
    follow(queue, side, baton);
    CHECK_OK(gw_copy_pitched(queue, left, right, (gw_pitched){GW_DIM(4, NUMBERS / 2), 8, 8, 0, 0}));
    CHECK_OK(gw_copy_pitched(queue, left + 1, right, (gw_pitched){GW_DIM(4, NUMBERS / 2), 8, 8, 0, 0}));
    gw_graph *const inner = gw_graph_end(queue);
    CHECK_MSG(inner, "%s", gw_last_error());

    CHECK_OK(gw_graph_begin(side));
    CHECK_OK(gw_graph_launch(side, inner));
    CHECK_OK(append(side, 3, left));
    CHECK_OK(gw_graph_launch(side, inner));
    gw_graph *const outer = end_graph(side);
    CHECK_OK(gw_graph_launch(queue, outer));
    CHECK_OK(gw_graph_launch(queue, inner));
    CHECK_OK(gw_graph_destroy(inner));
    check_all_are(left, 1231212);
    CHECK_EQ(*calls, 5555);
    CHECK_OK(append(idle, 4, left));
    CHECK_OK(gw_queue_wait(idle));
    check_all_are(left, 12312124);
}

TEST(a_graph_holds_cooperative_launches_side_by_side)
{
    enum { ITEMS = 640, RING_BYTES = ITEMS * sizeof(uint32_t) };
    const gw_launch launch = {.global_size = GW_DIM(ITEMS), .group_size = GW_DIM(64), .shared_bytes = 256};
    gw_queue *const queues[] = {queue, new_queue(true)};
    gw_event *const baton = new_event();
    uint32_t *const want = device_unwritten(RING_BYTES), *sums[2], *rings[2];
    for (int i = 0; i < 2; i++)
        sums[i] = device_unwritten(RING_BYTES), rings[i] = device_unwritten(RING_BYTES);
    skip_if_unsupported(pass_round_launch(queue, launch, rings[0], want, ITEMS, 9, 3));
    CHECK_OK(gw_graph_begin(queue));
    follow(queues[1], queue, baton);
    for (int i = 0; i < 2; i++)
        CHECK_OK(pass_round_launch(queues[i], launch, rings[i], sums[i], ITEMS, 9, 3));
    follow(queue, queues[1], baton);
    gw_graph *const graph = end_graph(queue);
    for (int i = 0; i < 2; i++) {
        CHECK_OK(gw_fill(queue, sums[i], 0, RING_BYTES));
        CHECK_OK(gw_graph_launch(queue, graph));
        CHECK_ARRAY(sums[i], (uint32_t *)download(want));
    }
}

TEST(a_failed_assert_in_a_graph_fails_the_queue_that_replayed_it)
{
    gw_queue *const side = new_queue(true), *const other = new_queue(true);
    gw_event *const baton = new_event();
    uint32_t *const line = device_zeros(sizeof *line), *const survived = device_zeros(BYTES);
    CHECK_OK(gw_graph_begin(queue));
    follow(side, queue, baton);
    CHECK_OK(assert_not_chosen_launch(side, LAUNCH(.global_size = GW_DIM(100)), 7, line, survived));
    follow(queue, side, baton);
    gw_graph *const graph = end_graph(queue);
    for (int i = 0; i < 2; i++) {
        (void)gw_graph_launch(other, graph);
        CHECK_FAILS(gw_queue_wait(other), GW_ERROR_KERNEL, "item != chosen");
        CHECK_OK(gw_queue_wait(other));
        CHECK_OK(gw_queue_wait(side));
        CHECK_OK(gw_queue_wait(queue));
    }
}

TEST(a_branch_does_not_run_when_earlier_work_fails_during_the_recording)
{
    gw_queue *const first = new_queue(true), *const side = new_queue(true);
    gw_event *const baton = new_event();
    uint32_t *const line = device_zeros(sizeof *line), *const numbers = device_zeros(BYTES);
    (void)assert_not_chosen_launch(first, LAUNCH(.global_size = GW_DIM(100)), 7, line, device_zeros(BYTES));
    (void)gw_graph_begin(first);
    gw_free(gw_alloc(gw_queue_device(first), 1)); /* waits for the launch */
    (void)gw_event_record(first, baton);
    (void)gw_queue_wait_event(side, baton);
    CHECK(append(side, 9, numbers) != GW_OK);
    CHECK(!gw_graph_end(first));
    CHECK_FAILS(gw_queue_wait(first), GW_ERROR_KERNEL, "item != chosen");
    (void)gw_queue_wait(side);
    check_all_are(numbers, 0);
}

TEST(what_cannot_be_recorded_fails_the_graph_and_not_the_queues)
{
    static const char *const causes[] = {"gw_queue_wait cannot", "gw_queue_status cannot",
                                         "gw_free_after cannot", "tuning cannot",
                                         "from outside",         "recording already",
                                         "has no size",          "not waited for append_digit"};
    gw_queue *const side = new_queue(true);
    gw_event *const baton = new_event(), *const outside = new_event();
    uint32_t *const numbers = device_zeros(BYTES), want = 0;
    CHECK_OK(gw_event_record(side, outside));
    for (uint32_t i = 0; i < COUNT(causes); i++) {
        CHECK_OK(gw_graph_begin(queue));
        CHECK_OK(append(queue, 9, numbers));
        gw_launch launch = {.global_size = GW_DIM(NUMBERS)};
        const gw_status status = i == 0   ? gw_queue_wait(queue)
                                 : i == 1 ? gw_queue_status(queue)
                                 : i == 2 ? gw_free_after(queue, numbers)
                                 : i == 3 ? append_digit_tune(queue, launch, NULL, &launch, 9, numbers)
                                 : i == 4 ? gw_queue_wait_event(queue, outside)
                                 : i == 5 ? gw_graph_begin(queue)
                                 : i == 6 ? append_digit_launch(queue, (gw_launch){0}, 9, numbers)
                                          : GW_OK;
        if (i < 7) CHECK_FAILS(status, GW_ERROR_INVALID, causes[i]);
        (void)gw_event_record(queue, baton);
        (void)gw_queue_wait_event(side, baton);
        CHECK_EQ(append(side, 9, numbers), status);
        CHECK(!gw_graph_end(queue));
        CHECK_CONTAINS(gw_last_error(), causes[i]);

        gw_queue *const next = i % 2 ? side : queue;
        CHECK_OK(append(next, i, numbers));
        CHECK_OK(gw_queue_wait(next));
        check_all_are(numbers, want = want * 10 + i);
    }
    CHECK_FAILS(gw_event_wait(baton), GW_ERROR_INVALID, "recorded in a graph");
    CHECK_REFUSED(gw_queue_wait_event(queue, baton), GW_ERROR_INVALID, "recorded in a graph");
    CHECK_OK(gw_event_record(queue, baton));
    CHECK_OK(gw_event_wait(baton));
    CHECK(!gw_graph_end(queue));
    CHECK_CONTAINS(gw_last_error(), "not recording");
}

TEST(a_replay_is_refused_once_its_memory_was_freed)
{
    uint32_t *const kept = device_zeros(BYTES);
    for (int use = 0; use < 3; use++) {
        uint32_t *const freed = gw_alloc(device, BYTES);
        CHECK_OK(gw_fill(queue, freed, 0, BYTES));
        CHECK_OK(gw_graph_begin(queue));
        CHECK_OK(use == 0   ? append(queue, 1, freed)
                 : use == 1 ? gw_copy(queue, kept, freed + 1, sizeof *freed)
                            : gw_fill(queue, freed, 0, BYTES));
        gw_graph *const graph = end_graph(queue);
        CHECK_OK(gw_free(gw_alloc(device, BYTES)));
        CHECK_OK(gw_graph_launch(queue, graph));
        CHECK_OK(use == 1 ? gw_free_after(queue, freed) : gw_free(freed));
        void *const successor = gw_alloc(device, BYTES); /* perhaps at the same address */
        CHECK_REFUSED(gw_graph_launch(queue, graph), GW_ERROR_INVALID, "was freed");
        CHECK_OK(gw_free(successor));
    }
}

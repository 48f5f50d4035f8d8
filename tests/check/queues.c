/* Deferred work, and races between queues. */
#include "fixture.h"
#include "kernels.gw.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

enum { COUNT = 100, BYTES = COUNT * sizeof(int) };
#define ALL LAUNCH(.global_size = GW_DIM(COUNT))

static void order(gw_queue *first, gw_queue *second)
{
    gw_event *const event = gw_event_create(gw_queue_device(first));
    CHECK_OK(gw_event_record(first, event));
    CHECK_OK(gw_queue_wait_event(second, event));
    CHECK_OK(gw_event_destroy(event));
}

TEST(a_missing_wait_reads_stale_data)
{
    gw_queue *const queue = new_queue("check"), *const other = new_queue("check");
    int *const data = new_array(queue, COUNT), host[COUNT] = {0};
    set_all_launch(queue, ALL, data, 7);
    gw_copy(queue, host, data, BYTES);
    CHECK_OK(gw_queue_wait(other));
    CHECK_EQ(gw_queue_status(queue), GW_NOT_READY);
    CHECK_EQ(host[COUNT - 1], 0);
    CHECK_OK(gw_queue_status(queue));
    CHECK_EQ(host[COUNT - 1], 7);
}

TEST(an_event_runs_only_the_work_before_it)
{
    gw_queue *const queue = new_queue("check");
    int *const data = new_series(queue, COUNT, 5, 0), before = 0, after = 0;
    gw_event *const event = gw_event_create(gw_queue_device(queue));
    gw_copy(queue, &before, data, sizeof before);
    gw_event_record(queue, event);
    gw_copy(queue, &after, data, sizeof after);
    CHECK_OK(gw_event_wait(event));
    CHECK_OK(gw_event_destroy(event));
    const int after_the_event = after;
    CHECK_OK(gw_queue_wait(queue));
    CHECK(before == 5 && after_the_event == 0 && after == 5);
}

TEST(queues_race_whichever_is_waited_for_first)
{
    for (int waits_for_reader = 0; waits_for_reader < 2; waits_for_reader++) {
        gw_queue *const writer = new_queue("check"), *const reader = new_queue("check");
        int *const data = new_series(writer, COUNT, 0, 0), *const out = new_array(writer, COUNT);
        set_all_launch(writer, ALL, data, 1);
        add_one_launch(reader, ALL, data, out);
        CHECK_OK(gw_queue_wait(waits_for_reader ? reader : writer));
        CHECK_REPORT(waits_for_reader ? writer : reader, "data race", "set_all", "add_one", "kernels.gw.c:8 ",
                     "kernels.gw.c:13 ", " on queue ", "no event or wait orders");
    }
}

TEST(a_read_that_overtakes_the_first_write_is_a_race)
{
    gw_queue *const writer = new_queue("check"), *const reader = new_queue("check");
    int *const data = new_array(writer, COUNT);
    set_all_launch(writer, ALL, data, 1);
    add_one_launch(reader, ALL, data, new_array(writer, COUNT));
    CHECK_REPORT(reader, "data race", "set_all", "add_one");
}

TEST(a_copy_races_at_its_line)
{
    gw_queue *const copier = new_queue("check"), *const other = new_queue("check");
    int *const data = new_series(copier, COUNT, 0, 0), host[COUNT];
    char place[64];
    const int line = (gw_copy(copier, host, data, BYTES), __LINE__);
    gw_fill(other, data + COUNT - 1, 0, 1);
    CHECK_OK(gw_queue_wait(copier));
    snprintf(place, sizeof place, "queues.c:%d ", line);
    CHECK_REPORT(other, "data race: read by gw_copy at ", place, "write by gw_fill", "at offset 396 ");
}

TEST(events_and_waits_order_queues)
{
    gw_queue *const first = new_queue("check"), *const middle = new_queue("check"),
                    *const last = new_queue("check");
    int *const a = new_array(first, COUNT), *const b = new_array(first, COUNT), result = 0;
    set_all_launch(first, ALL, a, 1);
    order(first, middle);
    order(middle, last);
    add_one_launch(last, ALL, a, b);
    CHECK_OK(gw_queue_wait(last));
    add_one_launch(middle, ALL, b, a);
    order(middle, first);
    gw_copy(first, &result, a, sizeof result);
    CHECK_OK(gw_queue_wait(first));
    CHECK_EQ(result, 3);
}

TEST(an_event_does_not_order_what_follows_it)
{
    gw_queue *const first = new_queue("check"), *const second = new_queue("check");
    int *const data = new_array(first, COUNT);
    order(first, second);
    set_all_launch(first, ALL, data, 1);
    set_all_launch(second, ALL, data, 2);
    CHECK_OK(gw_queue_wait(first));
    CHECK_REPORT(second, "data race");
}

TEST(a_wait_orders_what_is_submitted_after_it_behind_older_work)
{
    gw_queue *const first = new_queue("check"), *const second = new_queue("check");
    int *const data = new_array(first, COUNT), *const other = new_array(first, COUNT);
    set_all_launch(second, ALL, other, 2);
    set_all_launch(first, ALL, data, 1);
    CHECK_OK(gw_queue_wait(first));
    set_all_launch(second, ALL, data, 2);
    CHECK_OK(gw_queue_wait(second));
}

TEST(a_writer_must_follow_every_one_of_its_readers)
{
    enum { READERS = 4 };
    for (int left_out = 0; left_out <= READERS; left_out++) {
        gw_queue *const writer = new_queue("check"), *readers[READERS];
        int *const data = new_series(writer, COUNT, 0, 0), *outs[READERS];
        for (int i = 0; i < READERS; i++) readers[i] = new_queue("check"), outs[i] = new_array(writer, COUNT);
        for (int i = 0; i < READERS; i++) {
            add_one_launch(readers[i], ALL, data, outs[i]);
            if (i != left_out) order(readers[i], writer);
        }
        set_all_launch(writer, ALL, data, 1);
        for (int i = 0; i < READERS; i++) CHECK_OK(gw_queue_wait(readers[i]));
        if (left_out < READERS) CHECK_REPORT(writer, "data race");
        CHECK_OK(gw_queue_wait(writer));
        free_all();
    }
}

TEST(queues_may_share_reads_atomics_locks_and_an_allocation)
{
    gw_queue *const queues[] = {new_queue("check"), new_queue("check")};
    int *const in = new_series(queues[0], COUNT, 0, 1), *const out = new_array(queues[0], 2 * (size_t)COUNT);
    int *const lock = new_series(queues[0], 2, 0, 0), count = 0;
    for (size_t i = 0; i < 2; i++) {
        add_one_launch(queues[i], ALL, in, out + i * COUNT);
        count_under_lock_launch(queues[i], LAUNCH(.global_size = GW_DIM(1000), .group_size = GW_DIM(1)), lock,
                                lock + 1);
    }
    CHECK_OK(gw_queue_wait(queues[1]));
    gw_copy(queues[0], &count, lock + 1, sizeof count);
    CHECK_OK(gw_queue_wait(queues[0]));
    CHECK_EQ(count, 2000);
}

TEST(work_after_a_fault_is_skipped_and_breeds_no_reports)
{
    for (int keeps_going = 0; keeps_going < 2; keeps_going++) {
        gw_queue *const queue = new_queue(keeps_going ? "check,after_fault=continue" : "check");
        int *const data = new_array(queue, COUNT), *const later = new_array(queue, COUNT), seen = 0;
        set_all_launch(queue, ALL, data + 1, 1);
        set_all_launch(queue, ALL, later, 9);
        gw_copy(queue, &seen, later, sizeof seen);
        CHECK_REPORT(queue, "out-of-bounds");
        CHECK_EQ(seen, keeps_going ? 9 : 0);
        add_one_launch(queue, ALL, later, data);
        CHECK_OK(gw_queue_wait(queue));
    }
}

TEST(each_site_has_one_report_in_each_wait)
{
    gw_queue *const queue = new_queue("check,after_fault=continue");
    int *const data = new_array(queue, COUNT);
    char first[2048] = "";
    for (int round = 0; round < 2; round++) {
        for (int launch = 0; launch < 3; launch++)
            two_strays_launch(queue, LAUNCH(.global_size = GW_DIM(8)), data, COUNT);
        CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "at offset 400 ");
        const char *const second = strchr(gw_last_error(), '\n');
        CHECK(second && !strchr(second + 1, '\n'));
        CHECK_CONTAINS(second, "at offset -4 ");
        CHECK(round == 0 || strcmp(first, gw_last_error()) == 0);
        snprintf(first, sizeof first, "%s", gw_last_error());
    }
}

/* The even queues form one chain, and the odd ones another. */
TEST(order_passes_along_a_chain_of_queues_and_to_no_other)
{
    for (int last = 18; last < 20; last++) {
        gw_queue *queues[20];
        for (int i = 20; i-- > 0;) queues[i] = new_queue("check");
        int *const data = new_series(queues[0], COUNT, 0, 0), *const out = new_array(queues[0], COUNT);
        set_all_launch(queues[0], ALL, data, 1);
        for (int i = 0; i < 18; i++) order(queues[i], queues[i + 2]);
        add_one_launch(queues[last], ALL, data, out);
        if (last == 18) CHECK_OK(gw_queue_wait(queues[last]));
        CHECK_OK(gw_queue_wait(queues[0]));
        if (last == 19) CHECK_REPORT(queues[last], "data race", "no event or wait orders");
        free_all();
    }
}

/* The kernel runs within the wait, on the caller's thread. */
TEST(a_kernel_has_the_default_floating_point_state_and_the_caller_keeps_its_own)
{
    gw_queue *const queue = new_queue("check");
    float *const values = (float *)new_array(queue, 4), results[] = {1, FLT_MIN, 0};
    const int lasts[] = {1 << 30, 3};
    for (size_t i = 0; i < 2; i++) {
        gw_copy(queue, values, results, sizeof results);
        float_edges_launch(queue, LAUNCH(.global_size = GW_DIM(1)), values, lasts[i]);
        gw_copy(queue, results, values, sizeof results);
        feclearexcept(FE_ALL_EXCEPT);
        fesetround(FE_UPWARD);
        feenableexcept(FE_DIVBYZERO);
        const int traps = fegetexcept();
        const gw_status status = gw_queue_wait(queue);
        const bool is_kept =
            fegetround() == FE_UPWARD && fegetexcept() == traps && !fetestexcept(FE_DIVBYZERO);
        fesetenv(FE_DFL_ENV);
        CHECK(is_kept);
        CHECK_EQ(status, lasts[i] == 3 ? GW_OK : GW_ERROR_KERNEL);
    }
    CHECK(results[0] == 1 && results[1] == FLT_MIN / 2 && isinf(results[2]));
}

TEST(a_grid_barrier_orders_its_own_launch_and_no_other_queues)
{
    const gw_launch grid = {.global_size = GW_DIM(COUNT), .group_size = GW_DIM(10)};
    for (int races = 0; races < 2; races++) {
        gw_queue *const queue = new_queue("check"), *const other = new_queue("check");
        int *const in = new_series(queue, COUNT, 0, 1), *const apart = new_array(queue, COUNT);
        gw_event *const ran = gw_event_create(gw_queue_device(queue));
        set_all_launch(other, ALL, races ? in : apart, 1);
        gw_event_record(other, ran);
        add_one_later_launch(queue, grid, in, new_array(queue, COUNT));
        CHECK_OK(gw_event_wait(ran));
        CHECK_OK(gw_event_destroy(ran));
        if (races)
            CHECK_REPORT(queue, "data race", "set_all", "add_one_later", "no event or wait orders");
        else
            CHECK_OK(gw_queue_wait(queue));
    }
}

TEST(a_graphs_branches_race_unless_an_event_orders_them)
{
    for (int is_ordered = 0; is_ordered < 2; is_ordered++) {
        gw_queue *const first = new_queue("check"), *const side = new_queue("check"),
                        *const player = new_queue("check");
        int *const data = new_series(first, COUNT, 0, 0), *const out = new_array(first, COUNT);
        CHECK_OK(gw_graph_begin(first));
        order(first, side);
        set_all_launch(first, ALL, data, 1);
        if (is_ordered) order(first, side);
        add_one_launch(side, ALL, data, out);
        order(side, first);
        gw_graph *const graph = gw_graph_end(first);
        for (int i = 0; i <= is_ordered; i++) CHECK_OK(gw_graph_launch(player, graph));
        CHECK_OK(gw_graph_destroy(graph));
        if (!is_ordered) CHECK_REPORT(player, "data race", "set_all", "add_one", "no event or wait orders");
        CHECK_OK(gw_queue_wait(player));
    }
}

static void count_up(void *number)
{
    ++*(int *)number;
}

TEST(a_host_call_reaches_pinned_memory_between_copies_but_no_device_memory)
{
    gw_queue *const queue = new_queue("check");
    int *const data = new_series(queue, 1, 5, 0), *const pinned =
                                                      gw_alloc_host(gw_queue_device(queue), sizeof *pinned);
    for (int i = 0; i < 2; i++) {
        gw_copy(queue, pinned, data, sizeof *data);
        gw_queue_call(queue, count_up, pinned);
        gw_copy(queue, data, pinned, sizeof *data);
    }
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(*pinned, 7);
    CHECK_OK(gw_free(pinned));
    gw_fill(queue, data, 0, sizeof *data);
    gw_queue_call(queue, count_up, data);
    CHECK_REPORT(queue, "host access to device memory", "queues.c:");
}

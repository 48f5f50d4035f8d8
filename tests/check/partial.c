/* Checking less than all of a program, and more. */
#include "fixture.h"
#include "partial.gw.h"

#include <stdlib.h>

enum { GROUP = 64, COUNT = 1000 * GROUP, BIAS = 3 << 20 };
#define ALL LAUNCH(.global_size = GW_DIM(COUNT), .group_size = GW_DIM(GROUP))

static const char *const quick_devices[] = {"check,coverage=quick",
                                            "check,coverage=quick,like=gfx942,order=reverse"};

static size_t count_others(gw_queue *queue, const int *array, size_t count, int value)
{
    int *const copy = malloc(count * sizeof *copy);
    CHECK(copy);
    gw_copy(queue, copy, array, count * sizeof *copy);
    size_t others = gw_queue_wait(queue) == GW_OK ? 0 : count;
    for (size_t i = 0; i < count; i++) others += copy[i] != value;
    free(copy);
    return others;
}

TEST(a_quick_check_runs_every_group_once)
{
    enum { LAUNCHES = 5 };
    const gw_dim sizes[] = {GW_DIM(COUNT + 1), GW_DIM(201, 103), GW_DIM(30, 21, 35), GW_DIM(3, 2, 999)};
    const size_t counts[] = {COUNT + 1, (size_t)201 * 103, (size_t)30 * 21 * 35, (size_t)3 * 2 * 999};
    for (size_t i = 0; i < 8; i++) {
        gw_queue *const queue = new_queue(quick_devices[i % 2]);
        int *const visits = new_series(queue, counts[i / 2], 0, 0);
        for (int launch = 0; launch < LAUNCHES; launch++)
            count_visits_launch(queue,
                                LAUNCH(.global_size = sizes[i / 2], .group_size = GW_DIM(4, i < 2 ? 1 : 2)),
                                visits, 0);
        CHECK_EQ(count_others(queue, visits, counts[i / 2], LAUNCHES), 0);
    }
}

TEST(a_quick_check_sees_the_last_group_and_neighbours_but_not_later_launches)
{
    gw_queue *const queue = new_queue("check,coverage=quick,patience=7");
    int *const data = new_series(queue, COUNT, 0, 0);
    overlap_groups_launch(queue, ALL, data);
    CHECK_REPORT(queue, "data race", "in different groups", "of group (1, 0, 0)");
    for (int launch = 0; launch < 3; launch++) {
        count_visits_launch(queue, ALL, data, 1);
        CHECK_REPORT(queue, "out-of-bounds", "item (63, 0, 0) of group (999, 0, 0)");
    }
    count_visits_launch(queue, ALL, data, 1);
    CHECK_OK(gw_queue_wait(queue));
    count_visits_launch(queue, LAUNCH(.global_size = GW_DIM(GROUP)), data, COUNT);
    CHECK_REPORT(queue, "out-of-bounds");
}

TEST(checked_and_unchecked_groups_round_alike)
{
    gw_queue *const queue = new_queue(quick_devices[0]);
    int *const out = new_array(queue, COUNT);
    int first = -1;
    multiply_add_launch(queue, ALL, out, 1 + 0x1p-13F, 1 + 0x1p-30);
    gw_copy(queue, &first, out, sizeof first);
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(count_others(queue, out, COUNT, first), 0);
}

TEST(what_unchecked_groups_write_counts_as_written)
{
    for (size_t i = 0; i < 4; i++) {
        gw_queue *const queue = new_queue(quick_devices[i % 2]);
        int *const middle = new_array(queue, COUNT), *const out = new_array(queue, COUNT);
        int **const table = (int **)new_array(queue, 2);
        gw_copy(queue, (void *)table, (const void *)&middle, sizeof middle);
        if (i < 2)
            scatter_biased_launch(queue, ALL, middle - BIAS, BIAS);
        else
            scatter_launch(queue, ALL, table);
        gather_launch(queue, ALL, middle, out);
        CHECK_EQ(count_others(queue, out, COUNT, 1), 0);
    }
}

TEST(memory_that_unchecked_groups_cannot_write_stays_unwritten)
{
    if (!IS_INSTRUMENTED) test_skip("only gwcc's own pass tells where a kernel writes");
    gw_queue *const queue = new_queue("check,coverage=quick,patience=8");
    int *const forgotten = new_array(queue, COUNT), *const data = new_series(queue, COUNT, 0, 0);
    count_visits_launch(queue, ALL, data, 0);
    gather_launch(queue, ALL, forgotten, data);
    CHECK_REPORT(queue, "uninitialised read", "argument 'in'");
}

TEST(order_may_pass_through_unchecked_groups)
{
    for (size_t i = 0; i < 2; i++) {
        gw_queue *const queue = new_queue(quick_devices[i]);
        int *const baton = new_series(queue, 1, 0, 0);
        relay_launch(queue, LAUNCH(.num_groups = GW_DIM(300)), new_series(queue, 301, 0, 0), baton);
        CHECK_EQ(count_others(queue, baton, 1, 300), 0);
    }
}

TEST(an_assert_that_fails_in_an_unchecked_group_is_heard)
{
    gw_queue *const queue = new_queue("check,coverage=quick,patience=9");
    for (int launch = 0; launch < 3; launch++) assert_all_but_one_launch(queue, ALL, -1);
    CHECK_OK(gw_queue_wait(queue));
    assert_all_but_one_launch(queue, ALL, 500);
    CHECK_REPORT(queue, "failed assertion", "not checked", "group (500, 0, 0)");
}

TEST(other_variants_are_checked_and_leave_no_trace)
{
    const char *const devices[] = {"check,variants=all,after_fault=continue",
                                   "check,variants=all,after_fault=continue,coverage=quick"};
    for (size_t i = 0; i < 2; i++) {
        gw_queue *const queue = new_queue(devices[i]);
        int *const data = new_series(queue, COUNT, 1, 0), *const fresh = new_array(queue, COUNT);
        add_in_place_launch(queue, LAUNCH(.global_size = GW_DIM(GROUP)), data, fresh);
        CHECK_REPORT(queue, "add_in_place (SLOTS=32): out-of-bounds access");
        CHECK_EQ(count_others(queue, data, GROUP, 1 + 64), 0);
        gather_launch(queue, LAUNCH(.global_size = GW_DIM(1)), fresh, data);
        CHECK_REPORT(queue, "uninitialised read");

        add_in_place_launch(queue, LAUNCH(.global_size = GW_DIM(GROUP), .params = "SLOTS=128"), data + GROUP,
                            fresh);
        CHECK_EQ(count_others(queue, data + GROUP, GROUP, 1 + 128), 0);
    }
}

/* What only the scalar engine promises. The conformance suite covers the language itself. */
#include "fixture.h"
#include "probes.gw.h"
#include "stacks.gw.h"
#include "traps.gw.h"

#define SCALAR "cpu,engine=scalar,threads=2"

/* A failure must leave the engine, and the queue, fit for use. */
static void check_recovers(gw_queue *queue)
{
    CHECK_EQ(gw_queue_wait(queue), GW_ERROR_KERNEL);
    unsigned *counts = zeros(4 * sizeof *counts);
    CHECK_OK(count_items_launch(queue, GROUPS(4, 100), counts));
    CHECK_OK(gw_queue_wait(queue));
    for (int i = 0; i < 4; i++) CHECK_EQ(counts[i], 100);
}

TEST(groups_may_begin_to_need_fibers_at_any_point)
{
    enum { GROUP_COUNT = 300, SIZE = 5 };
    unsigned *visits = zeros(sizeof(unsigned[GROUP_COUNT][SIZE]));
    CHECK_OK(meet_from_group_3_launch(queue_on(SCALAR), GROUPS(GROUP_COUNT, SIZE), visits));
    for (int i = 0; i < GROUP_COUNT * SIZE; i++) CHECK_EQ(visits[i], 1 + i / SIZE);
}

TEST(returned_items_leave_the_sync_of_a_small_set)
{
    unsigned *out = zeros(64 * sizeof *out);
    CHECK_OK(sync_without_odd_items_launch(queue_on(SCALAR), GROUPS(1, 64), out));
    for (int i = 0; i < 64; i++) CHECK_EQ(out[i], i % 2 ? 0 : i ^ 2);
}

TEST(a_collective_names_the_members_that_returned)
{
    static const struct {
        int whole_group;
        unsigned first, last, step;
        const char *message;
    } cases[] = {
        {0, 40, 40, 1,
         "reduce_without: in group (0, 0, 0), the item of rank 32 waits at a collective that some members "
         "never reach; rank 40 returned"},
        {0, 0, 9, 1, "; ranks 0-9 returned"},
        {0, 1, 31, 2, "; ranks 1, 3, 5, 7, 9, 11 and more returned"},
        {1, 64, 127, 1, "; ranks 64-127 returned"},
    };
    gw_queue *queue = queue_on(SCALAR);
    int *out = zeros(128 * sizeof *out);
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_FAILS(reduce_without_launch(queue, GROUPS(1, 128), cases[i].whole_group, cases[i].first,
                                          cases[i].last, cases[i].step, out),
                    GW_ERROR_KERNEL, cases[i].message);
        check_recovers(queue);
    }
    CHECK_EQ(reduce_without_launch(queue, GROUPS(1, 128), 1, 100, 127, 1, out), GW_ERROR_KERNEL);
    CHECK(strstr(gw_last_error(), "ranks 100-127 returned") && !strstr(gw_last_error(), "elsewhere"));
    check_recovers(queue);
    /* Whole sub-groups may be absent from a sub-group's collective. */
    CHECK_OK(reduce_without_launch(queue, GROUPS(1, 128), 0, 32, 63, 1, out));
    CHECK_EQ(out[127], 32);
}

TEST(a_collective_names_the_members_that_wait_elsewhere)
{
    gw_queue *queue = queue_on(SCALAR);
    CHECK_FAILS(split_between_barrier_and_vote_launch(queue, GROUPS(1, 40), zeros(sizeof(int))),
                GW_ERROR_KERNEL, "; ranks 0-4 waited elsewhere");
    check_recovers(queue);
}

TEST(a_failed_assert_ends_only_its_item)
{
    gw_queue *queue = queue_on(SCALAR);
    unsigned *survivors = zeros(sizeof *survivors);
    CHECK_FAILS(fail_in_item_launch(queue, GROUPS(10, 50), 277, survivors), GW_ERROR_KERNEL,
                "item (27, 0, 0) of group (5, 0, 0)");
    CHECK_CONTAINS(gw_last_error(), "assert(gw_global_id(0) != chosen)");
    CHECK_EQ(*survivors, 499);
    check_recovers(queue);
}

static gw_status keep(gw_queue *queue, const char *params, gw_launch launch, unsigned *intact)
{
    launch.params = params;
    return keep_private_data_launch(queue, launch, intact);
}

TEST(large_private_data_survives_a_barrier)
{
    gw_queue *queue = queue_on(SCALAR);
    unsigned *intact = zeros(sizeof *intact);
    CHECK_OK(keep(queue, "KIB=64", GROUPS(1, 1024), intact));
    CHECK_OK(keep(queue, "KIB=200", GROUPS(2, 210), intact));
    CHECK_EQ(*intact, 1024 + 2 * 210);
}

TEST(a_stack_overflow_names_the_kernel_on_any_thread_and_every_time)
{
    gw_queue *queues[] = {queue_on(SCALAR), async_queue_on(SCALAR)};
    unsigned *intact = zeros(sizeof *intact);
    for (int round = 0; round < 6; round++) {
        gw_queue *queue = queues[round % 2];
        keep(queue, "KIB=2048", GROUPS(8, 64), intact);
        while (gw_queue_status(queue) == GW_NOT_READY) continue;
        CHECK_FAILS(gw_queue_status(queue), GW_ERROR_KERNEL, "keep_private_data (KIB=2048): stack overflow");
        CHECK_CONTAINS(gw_last_error(), "256 KiB");
        check_recovers(queue);
    }
}

TEST(a_division_that_traps_fails_the_launch_on_any_thread_and_every_time)
{
    static const struct {
        int kind, divisor;
        int64_t dividend;
        const char *message;
    } cases[] = {
#ifdef __x86_64__
        {0, 0, 600, "divide: integer division by zero in item (7, 0, 0) of group (5, 0, 0)"},
        {0, -1, INT32_MIN, "-1 under the type's least value"},
        {1, 0, 600, "divide: integer division by zero"},
        {1, -1, INT64_MIN, "-1 under the type's least value"},
#endif
        {2, 0, 0, "divide: illegal instruction in item (7, 0, 0) of group (5, 0, 0)"},
    };
    enum { ITEMS = 80 };
    gw_queue *queues[] = {queue_on(SCALAR), async_queue_on(SCALAR)};
    int *divisors = zeros(ITEMS * sizeof *divisors);
    int64_t *out = zeros(ITEMS * sizeof *out);
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        gw_queue *queue = queues[i % 2];
        for (int item = 0; item < ITEMS; item++) divisors[item] = item == 57 ? cases[i / 2].divisor : 3;
        divide_launch(queue, GROUPS(8, 10), cases[i / 2].kind, cases[i / 2].dividend, divisors, out);
        while (gw_queue_status(queue) == GW_NOT_READY) continue;
        CHECK_FAILS(gw_queue_status(queue), GW_ERROR_KERNEL, cases[i / 2].message);
        check_recovers(queue);
    }
}

/* Async queues and events. A kernel that waits for the host holds a queue still, so nothing here is timed. */
#include "fixture.h"
#include "probes.gw.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_uint *hold(gw_queue *queue)
{
    atomic_uint *flag = zeros(sizeof *flag);
    CHECK_OK(wait_for_host_launch(queue, GROUPS(1, 1), (const unsigned *)flag));
    return flag;
}

TEST(an_async_queue_returns_before_its_work_and_keeps_its_arguments)
{
    gw_queue *queue = async_queue_on("cpu");
    uint64_t *number = zeros(sizeof *number);
    atomic_uint *flag = hold(queue);
    for (unsigned digit = 1; digit <= 5; digit++) append_digit_launch(queue, GROUPS(1, 1), number, digit);
    const gw_status while_held = gw_queue_status(queue);
    *flag = 1;
    CHECK_EQ(while_held, GW_NOT_READY);
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(*number, 12345);
}

TEST(an_async_queue_takes_more_work_than_its_backlog)
{
    gw_queue *queue = async_queue_on("cpu");
    uint64_t *number = zeros(sizeof *number), want = 0;
    unsigned *count = zeros(sizeof *count);
    for (unsigned i = 0; i < 3000; i++) {
        CHECK_OK(append_digit_launch(queue, GROUPS(1, 1), number, i));
        CHECK_OK(count_items_launch(queue, GROUPS(1, 64), count));
        want = want * 10 + i;
    }
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(*number, want);
    CHECK_EQ(*count, 3000 * 64);
}

TEST(a_queue_waits_for_the_mark_that_an_event_had_at_the_time)
{
    gw_queue *first = async_queue_on("cpu"), *second = async_queue_on("cpu"), *idle = queue_on("cpu");
    uint64_t *number = zeros(sizeof *number);
    gw_event *event = gw_event_create(gw_queue_device(first));
    atomic_uint *flag = hold(first);
    append_digit_launch(first, GROUPS(1, 1), number, 1);
    gw_event_record(first, event);
    gw_queue_wait_event(second, event);
    append_digit_launch(second, GROUPS(1, 1), number, 2);

    gw_event_record(idle, event);
    const gw_status of_new_mark = gw_event_wait(event);
    gw_event_destroy(event);
    usleep(10000);
    *flag = 1;
    CHECK_OK(of_new_mark);
    CHECK_OK(gw_queue_wait(second));
    CHECK_EQ(*number, 12);
}

TEST(events_time_the_work_and_not_its_submission)
{
    gw_queue *queue = async_queue_on("cpu");
    gw_event *start = gw_event_create(gw_queue_device(queue)), *end = gw_event_create(gw_queue_device(queue));
    CHECK_OK(gw_event_record(queue, start));
    CHECK_OK(gw_event_wait(start));
    atomic_uint *flag = hold(queue);
    gw_event_record(queue, end);
    usleep(20000);
    *flag = 1;
    double seconds = 0;
    CHECK_OK(gw_event_elapsed(start, end, &seconds));
    gw_event_destroy(start);
    gw_event_destroy(end);
    CHECK(seconds >= 0.02 && seconds < 600);
}

TEST(a_late_failure_skips_queued_work_but_reaches_its_events)
{
    gw_queue *queue = async_queue_on("cpu");
    uint64_t *number = zeros(sizeof *number);
    unsigned *survivors = zeros(sizeof *survivors);
    gw_event *event = gw_event_create(gw_queue_device(queue));
    atomic_uint *flag = hold(queue);
    fail_in_item_launch(queue, GROUPS(1, 8), 3, survivors);
    append_digit_launch(queue, GROUPS(1, 1), number, 1);
    gw_event_record(queue, event);
    *flag = 1;
    CHECK_OK(gw_event_wait(event));
    gw_event_destroy(event);
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "item (3, 0, 0) of group (0, 0, 0)");

    CHECK_OK(append_digit_launch(queue, GROUPS(1, 1), number, 2));
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(*number, 2);
}

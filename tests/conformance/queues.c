/* Order within and between queues, events, and the failure that a queue keeps. */
#include "launches.gw.h"
#include "suite.h"

/* Long enough that work which wrongly overlaps is likely to show. */
enum { NUMBERS = 100000 };
#include "digits.h"

TEST(a_queue_runs_its_work_in_order)
{
    for (int async = 0; async < 2; async++) {
        gw_queue *const own = new_queue(async);
        CHECK(gw_queue_device(own) == device);
        uint32_t *const first = device_unwritten(BYTES), *const second = device_unwritten(BYTES);
        CHECK_OK(gw_fill(own, first, 0, BYTES));
        CHECK_OK(append(own, 1, first));
        CHECK_OK(append(own, 2, first));
        CHECK_OK(gw_copy(own, second, first, BYTES));
        CHECK_OK(append(own, 3, first));
        CHECK_OK(append(own, 4, second));
        const gw_status meanwhile = gw_queue_status(own);
        CHECK(meanwhile == GW_OK || meanwhile == GW_NOT_READY);
        CHECK_OK(gw_queue_wait(own));
        CHECK_OK(gw_queue_status(own));
        check_all_are(first, 123);
        check_all_are(second, 124);
    }
}

TEST(events_order_work_between_queues)
{
    gw_queue *const queues[] = {new_queue(true), new_queue(true), new_queue(false)};
    gw_event *const baton = new_event();
    uint32_t *const numbers = device_zeros(BYTES);
    /* The first wait is for an event that was never recorded; each later record moves the mark. */
    for (uint32_t digit = 1; digit <= 8; digit++) {
        gw_queue *const next = queues[digit % COUNT(queues)];
        CHECK_OK(gw_queue_wait_event(next, baton));
        CHECK_OK(append(next, digit, numbers));
        CHECK_OK(gw_event_record(next, baton));
    }
    CHECK_OK(gw_event_wait(baton));
    check_all_are(numbers, 12345678);
}

TEST(an_event_may_be_destroyed_while_work_waits_for_it)
{
    gw_queue *const first = new_queue(true), *const second = new_queue(true);
    uint32_t *const numbers = device_zeros(BYTES);
    gw_event *const event = gw_event_create(device);
    CHECK_OK(gw_event_wait(event));
    CHECK_OK(append(first, 1, numbers));
    CHECK_OK(gw_event_record(first, event));
    CHECK_OK(gw_queue_wait_event(second, event));
    CHECK_OK(gw_event_destroy(event));
    CHECK_OK(append(second, 2, numbers));
    CHECK_OK(gw_queue_wait(second));
    check_all_are(numbers, 12);
}

TEST(elapsed_times_add_up)
{
    gw_queue *const own = new_queue(true);
    gw_event *const start = new_event(), *const middle = new_event(), *const end = new_event();
    uint32_t *const numbers = device_zeros(BYTES);
    CHECK_OK(gw_event_record(own, start));
    CHECK_OK(append(own, 1, numbers));
    CHECK_OK(gw_event_record(own, middle));
    CHECK_OK(append(own, 2, numbers));
    CHECK_OK(gw_event_record(own, end));
    double whole = 0, first = 0, second = 0;
    CHECK_OK(gw_event_elapsed(start, end, &whole));
    CHECK_OK(gw_event_elapsed(start, middle, &first));
    CHECK_OK(gw_event_elapsed(middle, end, &second));
    CHECK(first > 0 && second > 0);
    /* GPUs give single precision, in ticks of about a microsecond. */
    CHECK(first + second > whole * 0.999 - 1e-5 && first + second < whole * 1.001 + 1e-5);
    check_all_are(numbers, 12);
}

TEST(destroying_a_queue_waits_for_it)
{
    uint32_t *const numbers = device_zeros(BYTES);
    gw_queue *const own = gw_queue_create(device, &(gw_queue_options){.async = true});
    for (uint32_t digit = 1; digit <= 4; digit++) (void)append(own, digit, numbers);
    CHECK_OK(gw_queue_destroy(own));
    check_all_are(numbers, 1234);
}

TEST(freeing_waits_for_the_work_that_uses_the_memory)
{
    gw_queue *const own = new_queue(true);
    uint32_t *const kept = device_zeros(BYTES), *const freed = gw_alloc(device, BYTES);
    CHECK_OK(gw_fill(own, freed, 0, BYTES));
    CHECK_OK(append(own, 5, freed));
    CHECK_OK(gw_copy(own, kept, freed, BYTES));
    CHECK_OK(gw_free(freed));
    CHECK_OK(gw_queue_wait(own));
    check_all_are(kept, 5);
}

TEST(memory_freed_after_a_queues_work_lasts_for_that_work)
{
    gw_queue *const own = new_queue(true);
    uint32_t *const kept = device_zeros(BYTES);
    for (uint32_t digit = 1; digit <= 4; digit++) {
        uint32_t *const scratch = gw_alloc(device, BYTES);
        CHECK_OK(gw_copy(own, scratch, kept, BYTES));
        CHECK_OK(append(own, digit, scratch));
        CHECK_OK(gw_copy(own, kept, scratch, BYTES));
        CHECK_OK(gw_free_after(own, scratch));
    }
    CHECK_OK(gw_queue_wait(own));
    check_all_are(kept, 1234);
}

TEST(a_queue_keeps_its_first_failure_and_skips_work_until_the_wait)
{
    for (int async = 0; async < 2; async++) {
        gw_queue *const own = new_queue(async);
        uint32_t *const numbers = device_zeros(BYTES), *const elsewhere = device_zeros(BYTES);
        const gw_launch oversized = {.num_groups = GW_DIM(1), .group_size = GW_DIM(77777)};
        CHECK_OK(append(own, 1, numbers));
        CHECK_FAILS(append_digit_launch(own, oversized, 2, numbers), GW_ERROR_LIMIT, "77777");
        (void)append(own, 3, numbers);
        (void)gw_fill(own, numbers, 0, BYTES);
        (void)gw_copy(own, numbers, elsewhere, BYTES);
        CHECK(append_digit_launch(own, LAUNCH(.global_size = GW_DIM(-1)), 4, numbers) != GW_OK);

        CHECK_OK(append(queue, 9, elsewhere));
        check_all_are(elsewhere, 9);

        CHECK_FAILS(gw_queue_status(own), GW_ERROR_LIMIT, "77777");
        CHECK_FAILS(gw_queue_wait(own), GW_ERROR_LIMIT, "77777");
        CHECK_OK(append(own, 5, numbers));
        CHECK_OK(gw_queue_wait(own));
        check_all_are(numbers, 15);
    }
}

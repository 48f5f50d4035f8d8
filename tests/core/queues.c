#include "fixtures.h"

#include <pthread.h>
#include <stdio.h>

#define SMALL LAUNCH(.global_size = GW_DIM(8))

TEST(a_queue_keeps_its_first_failure_and_skips_later_work)
{
    gw_queue *queue = queue_on(device_named("mock"));
    const gw_kernel *kernel = PLAIN_KERNEL();
    char byte = 0;
    CHECK_FAILS(run(queue, kernel, LAUNCH(.num_groups = GW_DIM(1), .group_size = GW_DIM(2000))),
                GW_ERROR_LIMIT, "2000");
    CHECK(!gw_device_find("something else"));
    CHECK_FAILS(run(queue, kernel, SMALL), GW_ERROR_LIMIT, "2000");
    CHECK_FAILS(gw_fill(queue, &byte, 1, 1), GW_ERROR_LIMIT, "2000");
    CHECK_FAILS(gw_queue_status(queue), GW_ERROR_LIMIT, "2000");
    CHECK(byte == 0 && mock.dispatches == 0);
    CHECK_OK(run(queue_on(device_named("mock")), kernel, SMALL));

    mock.late_status = GW_ERROR_KERNEL;
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_LIMIT, "2000");
    CHECK_OK(run(queue, kernel, SMALL));
    CHECK_OK(gw_queue_wait(queue));
    CHECK_EQ(mock.dispatches, 2);
}

TEST(status_neither_waits_nor_clears)
{
    gw_queue *queue = queue_on(device_named("mock"));
    mock.busy = true;
    CHECK_EQ(gw_queue_status(queue), GW_NOT_READY);
    CHECK_EQ(mock.waits, 0);
    mock.busy = false;
    mock.late_status = GW_ERROR_KERNEL;
    CHECK_EQ(gw_queue_status(queue), GW_ERROR_KERNEL);
    CHECK_EQ(gw_queue_status(queue), GW_ERROR_KERNEL);
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_KERNEL, "earlier work failed");
    CHECK_OK(gw_queue_status(queue));
}

TEST(destroying_a_queue_hands_over_its_failure)
{
    gw_queue *queue = gw_queue_create(device_named("mock"), &(gw_queue_options){.async = true});
    mock.late_status = GW_ERROR_KERNEL;
    CHECK_FAILS(gw_queue_destroy(queue), GW_ERROR_KERNEL, "earlier work failed");
}

TEST(a_split_launch_stops_at_a_failed_dispatch)
{
    gw_queue *queue = queue_on(device_named("mockgpu"));
    mock.dispatch_status = GW_ERROR_DRIVER;
    CHECK_EQ(run(queue, PLAIN_KERNEL(), LAUNCH(.global_size = GW_DIM(100000))), GW_ERROR_DRIVER);
    CHECK_EQ(mock.dispatches, 1);
}

TEST(only_a_lost_device_stays_failed)
{
    gw_device *device = device_named("mock,a=doomed");
    gw_queue *queue = queue_on(device), *bystander = queue_on(device);
    void *block = gw_alloc(device, 8);
    mock.late_status = GW_ERROR_DEVICE_LOST;
    for (int i = 0; i < 2; i++)
        CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_DEVICE_LOST, "earlier work failed");
    CHECK_FAILS(gw_fill(bystander, block, 0, 8), GW_ERROR_DEVICE_LOST, "earlier work failed");
    CHECK_NULL(gw_alloc(device, 8), "earlier work failed");
    CHECK_NULL(gw_queue_create(device, NULL), "earlier work failed");
    CHECK_OK(gw_free(block));
}

TEST(an_event_does_not_pass_for_work_that_was_skipped)
{
    gw_device *device = device_named("mockgpu");
    gw_queue *queue = queue_on(device), *follower = queue_on(device);
    gw_event *event = gw_event_create(device);
    double seconds;
    CHECK_OK(gw_event_record(queue, event));
    CHECK_EQ(gw_fill(queue, NULL, 0, 1), GW_ERROR_INVALID);
    CHECK_EQ(gw_event_record(queue, event), GW_ERROR_INVALID);
    CHECK_FAILS(gw_event_wait(event), GW_ERROR_INVALID, "the event's queue had failed");
    CHECK_FAILS(gw_event_elapsed(event, event, &seconds), GW_ERROR_INVALID, "the event's queue had failed");
    gw_queue_wait_event(follower, event);
    CHECK_FAILS(gw_queue_wait(follower), GW_ERROR_INVALID, "the event's queue had failed");
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_INVALID, "gw_fill");
    CHECK_OK(gw_event_record(queue, event));
    CHECK_OK(gw_event_wait(event));
    CHECK_OK(gw_event_destroy(event));
}

TEST(events_order_and_time_work)
{
    gw_device *device = device_named("mockgpu");
    gw_queue *queue = queue_on(device), *peer = queue_on(device_named("mockgpu:1"));
    gw_queue *host = queue_on(device_named("mock"));
    gw_event *start = gw_event_create(device), *end = gw_event_create(device);
    double seconds;
    CHECK_OK(gw_event_wait(start));
    CHECK_OK(gw_queue_wait_event(peer, start));
    CHECK_EQ(mock.event_waits + mock.queue_event_waits, 0);
    CHECK_OK(gw_event_record(queue, start));
    CHECK_FAILS(gw_event_elapsed(start, end, &seconds), GW_ERROR_INVALID, "the end event was never recorded");
    CHECK_OK(run(queue, PLAIN_KERNEL(), SMALL));
    CHECK_OK(gw_event_record(queue, end));

    CHECK_OK(gw_queue_wait_event(peer, end));
    CHECK(mock.queue_event_waits == 1 && mock.event_waits == 0);
    CHECK_OK(gw_queue_wait_event(host, end));
    CHECK(mock.queue_event_waits == 1 && mock.event_waits == 1);
    CHECK_OK(gw_event_elapsed(start, end, &seconds));
    CHECK(seconds == 1);
    CHECK_FAILS(gw_event_record(peer, end), GW_ERROR_INVALID,
                "belongs to mockgpu:0, but the queue to mockgpu:1");
    CHECK_OK(gw_event_destroy(start));
    CHECK_OK(gw_event_destroy(end));
}

TEST(a_failed_load_is_tried_again_and_a_good_one_is_kept)
{
    const gw_kernel *kernel = PLAIN_KERNEL();
    mock.load_status = GW_ERROR_IMAGE;
    CHECK_FAILS(try_plan(kernel, device_named("mock"), SMALL), GW_ERROR_IMAGE, "load failed");
    mock.load_status = GW_OK;
    for (int i = 0; i < 3; i++) CHECK_OK(try_plan(kernel, device_named("mock"), SMALL));
    CHECK(mock.module_loads == 1 && mock.kernel_loads == 2);
    CHECK_OK(try_plan(kernel, device_named("mockgpu"), SMALL));
    CHECK(mock.module_loads == 2 && mock.kernel_loads == 3);
}

TEST(a_descriptor_or_arguments_from_another_build_are_refused)
{
    gw_queue *queue = queue_on(device_named("mock"));
    gw_kernel *kernel = PLAIN_KERNEL();
    const int64_t wider = 0;
    CHECK_FAILS(gw_launch_kernel_sized(queue, kernel, &SMALL, sizeof(gw_launch), &wider, sizeof wider),
                GW_ERROR_INVALID,
                "work: the caller passed 8 bytes of arguments, but the kernel was built for 4");
    kernel->version++;
    CHECK_FAILS(try_plan(kernel, device_named("mock"), SMALL), GW_ERROR_IMAGE, "rebuild the kernel");
}

typedef struct shared_work {
    gw_queue *queue;
    const gw_kernel *kernel;
    atomic_uint failures;
} shared_work;

enum { THREADS = 8, ROUNDS = 500 };

static void *churn(void *argument)
{
    shared_work *work = argument;
    for (int i = 0; i < ROUNDS; i++) {
        gw_device *device = gw_device_find("mock,a=threads");
        gw_queue *own = gw_queue_create(device, NULL);
        void *block = gw_alloc(device, 64);
        work->failures += gw_fill(own, block, 1, 64) != GW_OK;
        work->failures += run(work->queue, work->kernel, SMALL) != GW_OK;
        work->failures += gw_queue_status(work->queue) != GW_OK;
        work->failures += gw_free(block) != GW_OK;
        work->failures += gw_queue_destroy(own) != GW_OK;
    }
    return NULL;
}

static unsigned unguarded_dispatches;

static void count_unguarded(const gw_geometry *geometry, const void *arguments)
{
    (void)geometry, (void)arguments;
    const unsigned before = unguarded_dispatches;
    if (before % 64 == 0) sched_yield();
    unguarded_dispatches = before + 1;
}

TEST(threads_share_devices_queues_and_kernels)
{
    shared_work work = {queue_on(device_named("mock")), PLAIN_KERNEL(), 0};
    mock.on_dispatch = count_unguarded;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK_EQ(pthread_create(&threads[i], NULL, churn, &work), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    CHECK_EQ(work.failures, 0);
    CHECK_EQ(unguarded_dispatches, THREADS * ROUNDS);
    CHECK_EQ(mock.kernel_loads, 1);
}

static void *fail_on_queue(void *queue)
{
    gw_fill(queue, NULL, 0, 1);
    return NULL;
}

TEST(a_message_belongs_to_its_thread_until_a_queue_hands_it_over)
{
    gw_queue *queue = queue_on(device_named("mock"));
    gw_fail(GW_ERROR_INVALID, "this thread's");
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, fail_on_queue, queue), 0);
    pthread_join(thread, NULL);
    CHECK_TEXT(gw_last_error(), "this thread's");
    CHECK_SAYS(gw_queue_wait(queue), GW_ERROR_INVALID, "gw_fill: the destination is NULL");
}

static void do_nothing(void *context)
{
    (void)context;
}

TEST(a_backend_without_the_later_entries_refuses_them_but_replays_graphs)
{
    static const char *const names[] = {"mock", "mockgpu"};
    const gw_launch launch = {.global_size = GW_DIM(8)};
    for (size_t i = 0; i < COUNT(names); i++) {
        gw_device *const device = device_named(names[i]);
        gw_queue *const queue = queue_on(device);
        CHECK_FAILS(gw_queue_call(queue, do_nothing, NULL), GW_ERROR_LIMIT, "backend does not support");
        CHECK_EQ(gw_queue_wait(queue), GW_ERROR_LIMIT);
        gw_event *const event = gw_event_create(device);
        CHECK_OK(gw_event_record(queue, event));
        CHECK_FAILS(gw_event_status(event), GW_ERROR_LIMIT, "backend does not support");
        CHECK_OK(gw_event_destroy(event));

        gw_kernel *const kernel = PLAIN_KERNEL();
        const unsigned before = mock.dispatches;
        CHECK_OK(gw_graph_begin(queue));
        CHECK_OK(run(queue, kernel, launch));
        gw_graph *const graph = gw_graph_end(queue);
        for (int replay = 0; replay < 3; replay++) CHECK_OK(gw_graph_launch(queue, graph));
        CHECK_EQ(mock.dispatches - before, 3);
        CHECK_FAILS(gw_graph_launch(queue_on(device_named(names[!i])), graph), GW_ERROR_INVALID,
                    "belongs to");
        CHECK_OK(gw_graph_destroy(graph));

        const gw_grid_code grids[] = {{.variant = kernel->variants}, {0}};
        ((gw_module *)kernel->module)->flags = GW_MODULE_HAS_GRIDS;
        ((gw_module *)kernel->module)->grids = grids;
        CHECK_FAILS(try_plan(kernel, device, launch), GW_ERROR_LIMIT, "is cooperative, which the mock");
    }
}

TEST(the_library_gives_its_version)
{
    char want[32];
    snprintf(want, sizeof want, "%d.%d.%d", GW_VERSION_MAJOR, GW_VERSION_MINOR, GW_VERSION_PATCH);
    CHECK_TEXT(gw_version(), want);
}

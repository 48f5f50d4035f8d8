/* Devices, memory, queues, threads and the life of the process, against the doubles. */
#include "fixture.h"
#include "kernels.gw.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

DOUBLE_TEST(devices_are_described_without_a_context)
{
    gw_device_info first, second;
    CHECK_OK(gw_device_get_info(gw_device_find(tested->backend), &first));
    CHECK_OK(gw_device_get_info(gw_device_find(tested->second_device), &second));
    CHECK(strcmp(first.target, tested->is_cuda ? "sm_80" : "gfx90a") == 0);
    CHECK(strcmp(second.target, tested->devices[1]) == 0);
    CHECK_CONTAINS(first.product, "test double");
    CHECK_EQ(first.subgroup_size, tested->is_cuda ? 32 : 64);
    CHECK_EQ(second.subgroup_size, 32);
    CHECK_EQ(first.max_shared_bytes, tested->is_cuda ? DOUBLE_OPT_IN_BYTES : 65536);
    CHECK_EQ(first.max_group_size[2], tested->is_cuda ? 64 : 1024);
    CHECK_EQ(first.memory_bytes, DOUBLE_MEMORY_BYTES);
    CHECK_EQ(fake->contexts, 0);
    CHECK(!gw_device_find(tested->is_cuda ? "cuda,threads=1" : "hip,threads=1"));
    CHECK_CONTAINS(gw_last_error(), "threads");
}

DOUBLE_TEST(a_runtime_without_a_gpu_is_absent)
{
    fake->devices[0] = NULL;
    CHECK(!gw_device_find(tested->backend));
    CHECK_CONTAINS(gw_last_error(), tested->is_cuda ? "CUDA_ERROR_NO_DEVICE" : "hipErrorNoDevice");
}

DOUBLE_TEST(a_broken_runtime_is_not_replaced_by_the_cpu)
{
    fake->start_error = DOUBLE_UNKNOWN;
    gw_device_info info = {.backend = ""};
    if (gw_device_get_info(gw_device_find(NULL), &info) != GW_OK)
        CHECK_CONTAINS(gw_last_error(), tested->unknown_error);
    CHECK(strcmp(info.backend, "cpu") != 0);
}

DOUBLE_TEST(memory_of_each_kind_is_filled_and_copied_in_order)
{
    gw_queue *const queue = open_queue(tested->backend);
    gw_device *const device = gw_queue_device(queue);
    char *const on_device = gw_alloc(device, 8), *const pinned = gw_alloc_host(device, 8);
    char *const managed = gw_alloc_managed(device, 8);
    char result[9] = "";
    CHECK_OK(gw_fill(queue, on_device, '.', 8));
    CHECK_OK(gw_copy(queue, on_device + 2, "abc", 3));
    CHECK_OK(gw_copy(queue, managed, on_device, 8));
    CHECK_OK(gw_copy(queue, pinned, managed, 8));
    CHECK_OK(gw_copy(queue, result, pinned, 8));
    CHECK_EQ(gw_queue_status(queue), GW_NOT_READY);
    CHECK_EQ(result[0], 0);
    CHECK_OK(gw_queue_wait(queue));
    CHECK_CONTAINS(result, "..abc...");
    CHECK_OK(gw_queue_status(queue));

    CHECK(!gw_alloc(device, DOUBLE_MEMORY_BYTES));
    CHECK_CONTAINS(gw_last_error(), tested->memory_error);
    CHECK_OK(gw_free(on_device));
    CHECK_OK(gw_free(pinned));
    CHECK_OK(gw_free(managed));
    CHECK_OK(gw_queue_destroy(queue));
    CHECK_EQ(fake->live_allocations + fake->live_streams, 0);
}

DOUBLE_TEST(events_order_queues_across_devices_and_time_them)
{
    gw_queue *const first = open_queue(tested->backend), *const second = open_queue(tested->second_device);
    gw_device *const device = gw_queue_device(first);
    gw_event *const start = gw_event_create(device), *const end = gw_event_create(device);
    char *const data = gw_alloc(device, 1), result = 0;
    CHECK_OK(gw_event_record(first, start));
    CHECK_OK(gw_fill(first, data, 1, 1));
    CHECK_OK(gw_fill(first, data, 2, 1));
    CHECK_OK(gw_event_record(first, end));
    CHECK_OK(gw_queue_wait_event(second, end));
    CHECK_OK(gw_copy(second, &result, data, 1));
    CHECK_OK(gw_queue_wait(second));
    CHECK_EQ(result, 2);
    double seconds = 0;
    CHECK_OK(gw_event_elapsed(start, end, &seconds));
    CHECK(seconds == 0.002);
    CHECK_OK(gw_event_destroy(start));
    CHECK_OK(gw_event_destroy(end));
    CHECK_EQ(fake->live_events, 0);
}

typedef struct relay {
    gw_queue *queue;
    size_t *data;
    int step;
    bool ok;
} relay;

static void *take_step(void *argument)
{
    relay *const shared = argument;
    const int before = fake->current_device();
    if (shared->step == 0) shared->data = gw_alloc(gw_queue_device(shared->queue), 512);
    if (shared->step == 1) plain_launch(shared->queue, one_group, shared->data);
    shared->ok = shared->data && (shared->step != 2 || gw_free(shared->data) == GW_OK) &&
                 fake->current_device() == before;
    return NULL;
}

DOUBLE_TEST(any_thread_works_and_keeps_its_context)
{
    relay shared = {.queue = open_queue(tested->second_device)};
    for (; shared.step < 3; shared.step++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, take_step, &shared) == 0 && pthread_join(thread, NULL) == 0);
        CHECK_MSG(shared.ok, "step %d", shared.step);
    }
    CHECK_OK(gw_queue_wait(shared.queue));
    CHECK_EQ(launch_count, 1);

    gw_queue *const queues[] = {open_queue(tested->backend), shared.queue};
    for (int own = 0; own < 2; own++) {
        fake->set_current_device(own);
        CHECK_OK(plain_launch(queues[1 - own], one_group, NULL));
        CHECK_OK(gw_queue_wait(queues[1 - own]));
        CHECK_EQ(fake->current_device(), own);
    }
}

static int fault(const double_launch *launch)
{
    (void)launch;
    return DOUBLE_ILLEGAL_ADDRESS;
}

DOUBLE_TEST(a_fault_loses_its_own_device_only)
{
    gw_queue *const queue = open_queue(tested->backend), *const sibling = open_queue(tested->backend);
    gw_queue *const elsewhere = open_queue(tested->second_device);
    void *const data = gw_alloc(gw_queue_device(queue), 8);
    fake->run_kernel = fault;
    CHECK_OK(plain_launch(queue, one_group, NULL));
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_DEVICE_LOST, tested->illegal_address_error);
    CHECK_FAILS(gw_queue_wait(queue), GW_ERROR_DEVICE_LOST, tested->illegal_address_error);
    CHECK_FAILS(gw_fill(sibling, data, 0, 8), GW_ERROR_DEVICE_LOST, tested->illegal_address_error);
    CHECK_OK(gw_free(data));
    CHECK_OK(gw_fill(elsewhere, gw_alloc(gw_queue_device(elsewhere), 8), 0, 8));
    CHECK_OK(gw_queue_wait(elsewhere));
}

DOUBLE_TEST(a_forked_child_gets_an_error_and_leaves_the_driver_alone)
{
    gw_queue *const queue = open_queue(tested->backend);
    void *const data = gw_alloc(gw_queue_device(queue), 8);
    const pid_t child = fork();
    if (child == 0) {
        CHECK_FAILS(gw_fill(queue, data, 0, 8), GW_ERROR_DEVICE_LOST, "fork");
        CHECK_OK(gw_free(data));
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK_OK(gw_fill(queue, data, 0, 8));
    CHECK_OK(gw_queue_wait(queue));
}

static gw_queue *idle_queue, *busy_queue;
static void *late_data;
static gw_event *late_event;

/* Runs after the double has shut down, when any call to it aborts. */
static void clean_up_late(void)
{
    const bool ok = gw_queue_destroy(idle_queue) == GW_OK && gw_free(late_data) == GW_OK &&
                    gw_event_destroy(late_event) == GW_OK &&
                    gw_queue_destroy(busy_queue) == GW_ERROR_DEVICE_LOST &&
                    strstr(gw_last_error(), "exiting");
    if (!ok) _exit(EXIT_FAILURE);
}

DOUBLE_TEST(late_frees_are_harmless_and_unfinished_work_is_reported)
{
    CHECK(atexit(clean_up_late) == 0);
    idle_queue = open_queue(tested->backend);
    busy_queue = open_queue(tested->backend);
    late_data = gw_alloc(gw_queue_device(idle_queue), 8);
    late_event = gw_event_create(gw_queue_device(idle_queue));
    CHECK_OK(gw_fill(idle_queue, late_data, 0, 8));
    CHECK_OK(gw_queue_wait(idle_queue));
    CHECK_OK(gw_fill(busy_queue, late_data, 0, 8));
}

/* ---- Failing each call in turn ---- */

enum { NO_CALL_LEFT = 42 };
static size_t call_to_fail;
static bool was_reported;

static void note(bool succeeded)
{
    if (succeeded || was_reported) return;
    CHECK_MSG(fake->failed_call, "call %zu has not failed yet: %s", call_to_fail, gw_last_error());
    CHECK_CONTAINS(gw_last_error(), tested->unknown_error);
    was_reported = true;
}

static void *noted(void *object)
{
    note(object != NULL);
    return object;
}

static void do_nothing(void *context)
{
    (void)context;
}

/* Only the object whose own destruction failed may remain. */
static void check_leaks(bool failed_to_destroy)
{
    CHECK_MSG(live_objects() <= failed_to_destroy, "%zu objects leak when call %zu, %s, fails",
              live_objects(), call_to_fail, fake->failed_call);
    if (!fake->failed_call) exit(NO_CALL_LEFT);
}

static void use_everything(void)
{
    fake->failing_call = call_to_fail;
    gw_device *const device = noted(gw_device_find(tested->second_device));
    gw_queue *const queue = noted(gw_queue_create(device, NULL));
    gw_queue *const wrapped = noted(gw_queue_wrap(device, NULL));
    gw_event *const event = noted(gw_event_create(device));
    void *const data = noted(gw_alloc(device, 512)), *const pinned = noted(gw_alloc_host(device, 512));
    void *const managed = noted(gw_alloc_managed(device, 512));
    double seconds = 0;
    note(gw_fill(queue, data, 0, 512) == GW_OK);
    note(plain_launch(queue, one_group, data) == GW_OK);
    note(asserts_launch(queue, one_group, data) == GW_OK);
    if (!tested->is_rocm_5) note(meets_launch(queue, one_group) == GW_OK);
    note(gw_queue_call(queue, do_nothing, NULL) == GW_OK);
    note(gw_copy(queue, pinned, data, 512) == GW_OK);
    note(gw_copy_pitched(queue, pinned, data, (gw_pitched){.size = GW_DIM(8, 8), .to_row_pitch = 9}) ==
         GW_OK);
    note(gw_device_make_current(gw_device_find(tested->backend)) == GW_OK);
    note(gw_event_record(queue, event) == GW_OK);
    note(gw_queue_wait_event(queue, event) == GW_OK);
    note(gw_event_status(event) <= GW_NOT_READY);
    note(gw_queue_status(queue) <= GW_NOT_READY);
    note(gw_event_elapsed(event, event, &seconds) == GW_OK);
    note(gw_queue_wait(queue) == GW_OK);

    const bool failed_before_clean_up = fake->failed_call != NULL;
    note(gw_event_destroy(event) == GW_OK);
    note(gw_free(data) == GW_OK);
    note(gw_free(pinned) == GW_OK);
    note(gw_queue_destroy(wrapped) == GW_OK);
    note((queue ? gw_free_after(queue, managed) : gw_free(managed)) == GW_OK);
    note(gw_queue_destroy(queue) == GW_OK);

    CHECK_MSG(was_reported == (fake->failed_call != NULL), "call %zu, %s", call_to_fail, fake->failed_call);
    check_leaks(was_reported && !failed_before_clean_up);
}

/* With all that the vendor's graphs can hold. Only calls that are the graph's own fail. */
static void use_a_graph(void)
{
    gw_queue *const queue = open_queue(tested->backend), *const branch = tested->is_cuda
                                                                             ? open_queue(tested->backend)
                                                                             : queue;
    gw_event *const event = gw_event_create(gw_queue_device(queue));
    CHECK_OK(gw_device_make_current(gw_queue_device(queue)));
    CHECK_OK(gw_graph_begin(queue));
    CHECK_OK(gw_queue_call(queue, do_nothing, NULL));
    CHECK_OK(gw_event_record(queue, event));
    CHECK_OK(gw_queue_wait_event(branch, event));
    CHECK_OK(tested->is_cuda ? meets_launch(branch, one_group) : asserts_launch(branch, one_group, NULL));
    CHECK_OK(gw_event_record(branch, event));
    CHECK_OK(gw_queue_wait_event(queue, event));

    fake->failing_call = fake->calls + call_to_fail;
    gw_graph *const graph = noted(gw_graph_end(queue));
    if (graph) note(gw_graph_launch(queue, graph) == GW_OK);
    const bool failed_in_use = was_reported;
    note(gw_queue_wait(queue) == GW_OK);
    note(gw_graph_destroy(graph) == GW_OK);
    fake->failing_call = 0;

    if (branch != queue) note(gw_queue_destroy(branch) == GW_OK);
    note(gw_queue_destroy(queue) == GW_OK);
    CHECK(was_reported || launch_count == 1);
    CHECK_OK(gw_event_destroy(event));
    check_leaks(fake->failed_call && (!failed_in_use || strstr(fake->failed_call, "GraphDestroy")));
}

static size_t fail_each_call_of(void (*body)(void))
{
    int status = 0;
    for (call_to_fail = 1; (status = in_child(body)) == 0;) call_to_fail++;
    CHECK_EQ(status, NO_CALL_LEFT);
    return call_to_fail;
}

TEST(failing_each_call_gives_the_vendors_error_and_leaks_nothing)
{
    CHECK(fail_each_call_of(use_everything) > 80);
    CHECK(fail_each_call_of(use_a_graph) > (tested->is_rocm_5 ? 10 : 40));
}

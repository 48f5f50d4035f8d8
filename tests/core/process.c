/* What happens once in a process: finding modules, forking and exiting. Each test runs in a child of its own,
 * and this process never calls the library. */
#include "fixtures.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 60 };

/* A failed CHECK would jump into the child's copy of the harness. */
#define REQUIRE(condition) \
    ((condition) ? (void)0 \
                 : (printf("%s:%d: %s: %s\n", __FILE__, __LINE__, #condition, gw_last_error()), _exit(1)))
#define REQUIRE_ERROR(failed, part) REQUIRE((failed) && strstr(gw_last_error(), part))

static bool passes_in_child(void (*body)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS);
        body();
        _exit(0);
    }
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

#define CHILD_TEST(name)              \
    static void name(void);           \
    TEST(name)                        \
    {                                 \
        CHECK(passes_in_child(name)); \
    }                                 \
    static void name(void)

CHILD_TEST(asking_for_the_host_starts_no_gpu_driver)
{
    REQUIRE(gw_device_find("mock") && gw_device_find("mock,like=h100"));
    gw_device_find("cpu");
    REQUIRE(mock.gpu_starts == 0);
    REQUIRE(gw_device_count() > 0 && mock.gpu_starts > 0);
}

CHILD_TEST(modules_never_come_from_the_working_directory)
{
    REQUIRE(chdir(MODULE_FOLDER) == 0);
    setenv("GW_BACKEND_PATH", ".::../modules", true);
    REQUIRE_ERROR(!gw_device_find("mock"), "no backend is called 'mock'");
}

CHILD_TEST(a_bad_module_is_refused_with_the_reason)
{
    setenv("GW_BACKEND_PATH", "/no/such/folder:" BAD_MODULE_FOLDER ":" MODULE_FOLDER, true);
    REQUIRE_ERROR(!gw_device_find("newer"), "has interface version 5, but this library reads 1 to 4");
    REQUIRE_ERROR(!gw_device_find("partial"), "leaves out 'count_devices'");
    REQUIRE_ERROR(!gw_device_find("misnamed"), "does not define gw_backend_misnamed");
    REQUIRE_ERROR(!gw_device_find("corrupt"), "the corrupt backend does not load");
    REQUIRE(gw_device_find("mock") && gw_device_count() >= 3);
    REQUIRE(gw_device_find(NULL) == gw_device_find("mockgpu"));
}

static gw_queue *host_queue, *gpu_queue;
static void *block;

static void use_host(void)
{
    gw_device *device = gw_device_find("mock");
    void *fresh = gw_alloc(device, 8);
    REQUIRE(gw_fill(host_queue, fresh, 1, 8) == GW_OK && gw_queue_wait(host_queue) == GW_OK);
    REQUIRE(gw_free(fresh) == GW_OK);
}

static void use_inherited_gpu(void)
{
    const unsigned calls = mock.gpu_starts + mock.transfers + mock.waits + mock.releases;
    REQUIRE_ERROR(!gw_device_find("mockgpu"), "was started before this process forked");
    REQUIRE_ERROR(!gw_device_find(NULL), "was started before this process forked");
    REQUIRE_ERROR(gw_fill(gpu_queue, block, 0, 8) == GW_ERROR_DEVICE_LOST, "forked");
    REQUIRE_ERROR(!gw_alloc(gw_queue_device(gpu_queue), 8), "forked");
    REQUIRE(gw_free(block) == GW_OK && gw_queue_destroy(gpu_queue) == GW_ERROR_DEVICE_LOST);
    REQUIRE(mock.gpu_starts + mock.transfers + mock.waits + mock.releases == calls);
    use_host();
}

CHILD_TEST(a_child_cannot_use_a_started_gpu_but_can_use_the_host)
{
    host_queue = gw_queue_create(gw_device_find("mock"), NULL);
    gpu_queue = gw_queue_create(gw_device_find("mockgpu"), NULL);
    block = gw_alloc(gw_device_find("mockgpu"), 8);
    REQUIRE(passes_in_child(use_inherited_gpu));
    REQUIRE(gw_fill(gpu_queue, block, 0, 8) == GW_OK);
}

static void start_gpu(void)
{
    REQUIRE(gw_alloc(gw_device_find("mockgpu"), 8));
}

CHILD_TEST(a_child_can_start_a_gpu_that_its_parent_left_alone)
{
    REQUIRE(gw_device_find("mock"));
    REQUIRE(passes_in_child(start_gpu));
}

static pthread_barrier_t meeting;

static void stay_in_dispatch(const gw_geometry *geometry, const void *arguments)
{
    (void)geometry, (void)arguments;
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
}

static void *launch(void *kernel)
{
    run(host_queue, kernel, LAUNCH(.global_size = GW_DIM(1)));
    return NULL;
}

CHILD_TEST(a_fork_during_another_threads_launch_leaves_no_lock_held)
{
    host_queue = gw_queue_create(gw_device_find("mock"), NULL);
    mock.on_dispatch = stay_in_dispatch;
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, launch, PLAIN_KERNEL()) == 0);
    pthread_barrier_wait(&meeting);
    REQUIRE(passes_in_child(use_host));
    pthread_barrier_wait(&meeting);
    pthread_join(thread, NULL);
}

static void free_late(void)
{
    REQUIRE(mock.waits + mock.releases == 0);
    REQUIRE(gw_free(block) == GW_OK && gw_queue_destroy(gpu_queue) == GW_OK && mock.releases == 1);
    _exit(0);
}

CHILD_TEST(an_exit_handler_from_before_the_first_call_can_free)
{
    atexit(free_late);
    gpu_queue = gw_queue_create(gw_device_find("mockgpu"), NULL);
    block = gw_alloc(gw_device_find("mockgpu"), 8);
    exit(EXIT_FAILURE);
}

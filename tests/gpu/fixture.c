#include "fixture.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define HIP_DOUBLE(label, library, is_rocm_5) \
    {label,                                   \
     library,                                 \
     "hip",                                   \
     "hip:1",                                 \
     {"gfx90a:sramecc+:xnack-", "gfx1030"},   \
     "hipErrorUnknown",                       \
     "hipErrorIllegalAddress",                \
     "hipErrorOutOfMemory",                   \
     false,                                   \
     is_rocm_5}

static const vendor vendors[] = {
#ifdef CUDA_DOUBLE
    {"[CUDA double]",
     CUDA_DOUBLE,
     "cuda",
     "cuda:1",
     {"sm_80", "sm_90"},
     "CUDA_ERROR_UNKNOWN",
     "CUDA_ERROR_ILLEGAL_ADDRESS",
     "CUDA_ERROR_OUT_OF_MEMORY",
     true,
     false},
#endif
#ifdef HIP5_DOUBLE
    HIP_DOUBLE("[ROCm 5 double]", HIP5_DOUBLE, true),
    HIP_DOUBLE("[ROCm 6 double]", HIP6_DOUBLE, false),
    HIP_DOUBLE("[ROCm 7 double]", HIP7_DOUBLE, false),
#endif
};

const vendor *tested;
double_control *fake;
double_launch last_launch;
size_t launch_count;

static bool next_vendor(size_t round, const char **label)
{
    if (round >= sizeof vendors / sizeof *vendors) return false;
    tested = &vendors[round];
    *label = tested->label;
    return true;
}

/* A child gets here only from a failed check. */
static void end_failed_child(void)
{
    if (fake) _exit(EXIT_FAILURE);
}

__attribute__((constructor)) static void set_up(void)
{
    test_next_round = next_vendor;
    test_clean_up = end_failed_child;
    unsetenv("GW_DEVICE");
}

int in_child(void (*body)(void))
{
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        void *const library = dlopen(tested->library, RTLD_NOW);
        fake = library ? dlsym(library, DOUBLE_CONTROL_SYMBOL) : NULL;
        if (!fake) {
            puts(dlerror());
            _exit(EXIT_FAILURE);
        }
        memcpy((void *)fake->devices, (const void *)tested->devices, sizeof fake->devices);
        fake->run_kernel = note_launch;
        body();
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK_MSG(WIFEXITED(status), "the child died of signal %d", WTERMSIG(status));
    return WEXITSTATUS(status);
}

gw_queue *open_queue(const char *device_name)
{
    gw_queue *const queue = gw_queue_create(gw_device_find(device_name), NULL);
    CHECK_MSG(queue, "%s", gw_last_error());
    return queue;
}

gw_graph *end_graph(gw_queue *queue)
{
    gw_graph *const graph = gw_graph_end(queue);
    CHECK_MSG(graph, "%s", gw_last_error());
    return graph;
}

size_t live_objects(void)
{
    return fake->live_allocations + fake->live_streams + fake->live_events + fake->live_graphs;
}

void copy_kernel(kernel_copy *copy, const gw_kernel *original)
{
    *copy = (kernel_copy){.kernel = *original, .variant = original->variants[0], .module = *original->module};
    CHECK(copy->module.image_count <= sizeof copy->images / sizeof *copy->images);
    memcpy(copy->images, copy->module.images, copy->module.image_count * sizeof *copy->images);
    copy->kernel.module = &copy->module;
    copy->kernel.variants = &copy->variant;
    copy->module.images = copy->images;
    copy->module.cache = &copy->caches[0];
    copy->variant.cache = &copy->caches[1];
}

int note_launch(const double_launch *launch)
{
    last_launch = *launch;
    launch_count++;
    return 0;
}

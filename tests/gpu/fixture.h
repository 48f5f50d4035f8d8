/* Runs each test once for every double, in a process of its own, since a runtime starts only once. */
#ifndef GW_TEST_GPU_FIXTURE_H
#define GW_TEST_GPU_FIXTURE_H

#include "doubles/control.h"
#include "test.h"

#include <gridwork/descriptor.h>

typedef struct vendor {
    const char *label;
    const char *library;
    const char *backend;
    const char *second_device;
    const char *devices[DOUBLE_MAX_DEVICES]; /* both have images */
    const char *unknown_error, *illegal_address_error, *memory_error;
    bool is_cuda;
    bool is_rocm_5; /* which has neither graphs nor cooperative launches */
} vendor;

extern const vendor *tested;
extern double_control *fake;

/* Runs `body` in a child with a fresh double, and gives its exit status. A failed check there fails here. */
int in_child(void (*body)(void));

#define DOUBLE_TEST(name)            \
    static void name(void);          \
    TEST(name)                       \
    {                                \
        CHECK_EQ(in_child(name), 0); \
    }                                \
    static void name(void)

static const gw_launch one_group = {.num_groups = {1, 1, 1, GW_IMPL_DIM_MARK},
                                    .group_size = {64, 1, 1, GW_IMPL_DIM_MARK}};

gw_queue *open_queue(const char *device_name);

/* Fails the test where the recording does. */
gw_graph *end_graph(gw_queue *queue);
size_t live_objects(void);

/* A kernel of one variant with a module of its own, which a test may edit. */
typedef struct kernel_copy {
    gw_kernel kernel;
    gw_variant variant;
    gw_module module;
    gw_image images[8];
    void *caches[2];
} kernel_copy;

void copy_kernel(kernel_copy *copy, const gw_kernel *original);

/* A run_kernel that counts launches and keeps the last. */
int note_launch(const double_launch *launch);
extern double_launch last_launch;
extern size_t launch_count;

#endif

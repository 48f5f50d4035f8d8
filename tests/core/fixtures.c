#include "fixtures.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct variant_storage {
    fake_variant fake;
    void *cache;
} variant_storage;

typedef struct kernel_storage {
    gw_kernel kernel;
    gw_module module;
    gw_image image;
    void *cache;
    variant_storage *extras;
    struct kernel_storage *next;
    gw_variant variants[];
} kernel_storage;

/* The library's caches hang off the descriptors, so a leak checker must be able to reach them. */
static kernel_storage *volatile kernels;
static gw_queue *queues[64];
static size_t queue_count;

static void reset(void)
{
    while (queue_count > 0) gw_queue_destroy(queues[--queue_count]);
    mock = (mock_state){.gpu_count = 2};
    unsetenv("GW_DEVICE");
}

__attribute__((constructor)) static void set_up(void)
{
    setenv("GW_BACKEND_PATH", MODULE_FOLDER, true);
    setenv("CUDA_VISIBLE_DEVICES", "-1", true);
    setenv("HIP_VISIBLE_DEVICES", "-1", true);
    reset();
    test_clean_up = reset;
}

gw_kernel *make_variants(const char *target, const fake_variant *variants, uint32_t count)
{
    static const char *const param_names[] = {"BLOCK", "UNROLL"};
    kernel_storage *made = calloc(1, sizeof *made + count * sizeof made->variants[0]);
    CHECK(made);
    made->next = kernels;
    kernels = made;
    made->extras = calloc(count, sizeof *made->extras);
    CHECK(made->extras);

    for (uint32_t i = 0; i < count; i++) {
        variant_storage *extra = &made->extras[i];
        extra->fake = variants[i];
        made->variants[i] = (gw_variant){.params = variants[i].params ? variants[i].params : "",
                                         .param_values = extra->fake.values,
                                         .image_resources = &extra->fake.resources,
                                         .cache = &extra->cache,
                                         .limits = variants[i].limits,
                                         .static_shared_bytes = variants[i].static_shared_bytes};
    }
    made->image = (gw_image){.version = GW_DESCRIPTOR_VERSION, .target = target};
    made->module = (gw_module){.file = "work.gw.c",
                               .images = &made->image,
                               .cache = &made->cache,
                               .image_count = target ? 1 : 0,
                               .variant_stride = sizeof(gw_variant)};
    made->kernel = (gw_kernel){.version = GW_DESCRIPTOR_VERSION,
                               .name = "work",
                               .module = &made->module,
                               .param_names = param_names,
                               .variants = made->variants,
                               .argument_bytes = sizeof(int),
                               .param_count = variants[0].params ? COUNT(param_names) : 0,
                               .variant_count = count};
    return &made->kernel;
}

gw_device *device_named(const char *name)
{
    gw_device *device = gw_device_find(name);
    CHECK_MSG(device, "%s", gw_last_error());
    return device;
}

gw_device *like(const char *profile)
{
    char name[64];
    snprintf(name, sizeof name, "mock,like=%s", profile);
    return device_named(name);
}

gw_device_info info_of(const gw_device *device)
{
    gw_device_info info;
    CHECK_OK(gw_device_get_info(device, &info));
    return info;
}

gw_plan plan_of(const gw_kernel *kernel, gw_device *device, gw_launch launch)
{
    gw_plan plan;
    CHECK_OK(gw_plan_launch(kernel, device, launch, &plan));
    return plan;
}

gw_queue *queue_on(gw_device *device)
{
    CHECK(queue_count < COUNT(queues));
    gw_queue *queue = gw_queue_create(device, NULL);
    CHECK_MSG(queue, "%s", gw_last_error());
    return queues[queue_count++] = queue;
}

gw_status try_plan(const gw_kernel *kernel, gw_device *device, gw_launch launch)
{
    gw_plan plan;
    return gw_plan_launch(kernel, device, launch, &plan);
}

gw_status run(gw_queue *queue, const gw_kernel *kernel, gw_launch launch)
{
    const int argument = 42;
    return gw_launch_kernel_sized(queue, kernel, &launch, sizeof launch, &argument, sizeof argument);
}

/* A whole gw_backend, over any gpu_driver. */
#ifndef GW_GPU_H
#define GW_GPU_H

#include "driver.h"

#include <stdatomic.h>

typedef enum gpu_state { GPU_NOT_STARTED, GPU_RUNNING, GPU_EXITING } gpu_state;

/* One vendor's runtime in this process. */
typedef struct gpu_runtime {
    const gpu_driver *driver;
    struct gpu_runtime *started_before;
    _Atomic(gpu_state) state;
    int device_count;
} gpu_runtime;

gw_status gw_gpu_count_devices(gpu_runtime *runtime, uint32_t *count);
gw_status gw_gpu_open_device(gpu_runtime *runtime, uint32_t index, const gw_device_option *options,
                             size_t option_count, gw_backend_device **device, gw_device_info *info);
gw_status gw_gpu_make_current(gw_backend_device *device);
gw_status gw_gpu_allocate(gw_backend_device *device, gw_memory_kind kind, size_t bytes, void **pointer);
gw_status gw_gpu_release(gw_backend_device *device, gw_memory_kind kind, void *pointer, size_t bytes);
gw_status gw_gpu_load_module(gw_backend_device *device, const gw_module *module, gw_backend_module **loaded);
gw_status gw_gpu_load_kernel(gw_backend_device *device, gw_backend_module *module, const gw_kernel *kernel,
                             const gw_variant *variant, gw_loaded_kernel *loaded);
void gw_gpu_unload_kernel(gw_backend_device *device, gw_backend_kernel *kernel);
void gw_gpu_unload_module(gw_backend_device *device, gw_backend_module *module);
gw_status gw_gpu_find_variable(gw_backend_device *device, gw_backend_module *module,
                               const gw_variable *variable, void **address);
gw_status gw_gpu_create_queue(gw_backend_device *device, const gw_queue_options *options,
                              gw_backend_queue **queue);
gw_status gw_gpu_wrap_queue(gw_backend_device *device, void *stream, gw_backend_queue **queue);
void *gw_gpu_native_queue(gw_backend_queue *queue);
gw_status gw_gpu_destroy_queue(gw_backend_queue *queue);
gw_status gw_gpu_wait(gw_backend_queue *queue);
gw_status gw_gpu_poll(gw_backend_queue *queue);
gw_status gw_gpu_copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes);
gw_status gw_gpu_copy_rows(gw_backend_queue *queue, const gw_rows *rows);
gw_status gw_gpu_fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes);
gw_status gw_gpu_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                          const void *arguments);
gw_status gw_gpu_dispatch_grid(gw_backend_queue *queue, gw_backend_kernel *kernel,
                               const gw_geometry *geometry, const void *arguments);
gw_status gw_gpu_substitute(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments, const gw_substitute *substitute);
gw_status gw_gpu_call(gw_backend_queue *queue, void (*function)(void *context), void *context);
gw_status gw_gpu_create_event(gw_backend_device *device, gw_backend_event **event);
gw_status gw_gpu_destroy_event(gw_backend_event *event);
gw_status gw_gpu_record_event(gw_backend_queue *queue, gw_backend_event *event);
gw_status gw_gpu_wait_event(gw_backend_event *event);
gw_status gw_gpu_poll_event(gw_backend_event *event);
gw_status gw_gpu_queue_wait_event(gw_backend_queue *queue, gw_backend_event *event);
gw_status gw_gpu_elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds);
gw_status gw_gpu_begin_graph(gw_backend_queue *const *queues, size_t count);
gw_status gw_gpu_end_graph(gw_backend_queue *const *queues, size_t count, gw_backend_graph **graph);
gw_status gw_gpu_launch_graph(gw_backend_queue *queue, gw_backend_graph *graph);
gw_status gw_gpu_destroy_graph(gw_backend_graph *graph);

#define GPU_DEFINE_BACKEND(vendor, vendor_driver)                                                      \
    static gpu_runtime runtime = {.driver = &(vendor_driver)};                                         \
    static gw_status count_devices(uint32_t *count)                                                    \
    {                                                                                                  \
        return gw_gpu_count_devices(&runtime, count);                                                  \
    }                                                                                                  \
    static gw_status open_device(uint32_t index, const gw_device_option *options, size_t option_count, \
                                 gw_backend_device **device, gw_device_info *info)                     \
    {                                                                                                  \
        return gw_gpu_open_device(&runtime, index, options, option_count, device, info);               \
    }                                                                                                  \
    GW_DEFINE_BACKEND(vendor) = {                                                                      \
        .version = GW_BACKEND_VERSION,                                                                 \
        .is_gpu = true,                                                                                \
        .count_devices = count_devices,                                                                \
        .open_device = open_device,                                                                    \
        .allocate = gw_gpu_allocate,                                                                   \
        .release = gw_gpu_release,                                                                     \
        .load_module = gw_gpu_load_module,                                                             \
        .load_kernel = gw_gpu_load_kernel,                                                             \
        .unload_kernel = gw_gpu_unload_kernel,                                                         \
        .unload_module = gw_gpu_unload_module,                                                         \
        .create_queue = gw_gpu_create_queue,                                                           \
        .destroy_queue = gw_gpu_destroy_queue,                                                         \
        .wait = gw_gpu_wait,                                                                           \
        .poll = gw_gpu_poll,                                                                           \
        .copy = gw_gpu_copy,                                                                           \
        .fill = gw_gpu_fill,                                                                           \
        .dispatch = gw_gpu_dispatch,                                                                   \
        .create_event = gw_gpu_create_event,                                                           \
        .destroy_event = gw_gpu_destroy_event,                                                         \
        .record_event = gw_gpu_record_event,                                                           \
        .wait_event = gw_gpu_wait_event,                                                               \
        .queue_wait_event = gw_gpu_queue_wait_event,                                                   \
        .elapsed = gw_gpu_elapsed,                                                                     \
        .copy_rows = gw_gpu_copy_rows,                                                                 \
        .make_current = gw_gpu_make_current,                                                           \
        .wrap_queue = gw_gpu_wrap_queue,                                                               \
        .native_queue = gw_gpu_native_queue,                                                           \
        .find_variable = gw_gpu_find_variable,                                                         \
        .poll_event = gw_gpu_poll_event,                                                               \
        .call = gw_gpu_call,                                                                           \
        .dispatch_grid = gw_gpu_dispatch_grid,                                                         \
        .begin_graph = gw_gpu_begin_graph,                                                             \
        .end_graph = gw_gpu_end_graph,                                                                 \
        .launch_graph = gw_gpu_launch_graph,                                                           \
        .destroy_graph = gw_gpu_destroy_graph,                                                         \
        .substitute = gw_gpu_substitute,                                                               \
    }

#endif

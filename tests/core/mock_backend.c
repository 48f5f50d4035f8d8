#include "mock_backend.h"

#include <stdlib.h>
#include <string.h>

mock_state mock;

struct gw_backend_device {
    bool is_gpu;
};
static gw_backend_device host_device = {false}, gpu_device = {true};

static gw_status injected(gw_status status, const char *call)
{
    return status == GW_OK ? GW_OK : gw_fail(status, "the mock's %s failed", call);
}

static gw_status count_hosts(uint32_t *count)
{
    *count = 1;
    return GW_OK;
}

static gw_status count_gpus(uint32_t *count)
{
    mock.gpu_starts++;
    *count = mock.gpu_count;
    return injected(mock.gpu_start_status, "driver");
}

static gw_status open_host(uint32_t index, const gw_device_option *options, size_t option_count,
                           gw_backend_device **device, gw_device_info *info)
{
    (void)index;
    for (size_t i = 0; i < option_count; i++)
        if (strcmp(options[i].name, "a") != 0 && strcmp(options[i].name, "b") != 0)
            return gw_fail(GW_ERROR_INVALID, "the mock has no option '%s'", options[i].name);
    *device = &host_device;
    *info = (gw_device_info){.product = "mock host",
                             .target = "none",
                             .engine = "vector",
                             .memory_bytes = 1 << 20,
                             .max_items_per_dispatch = UINT64_MAX,
                             .max_groups_per_dispatch = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
                             .max_group_size = {1024, 1024, 1024},
                             .max_group_items = 1024,
                             .max_shared_bytes = 256 << 10,
                             .subgroup_size = 32,
                             .processors = 8,
                             .max_items_per_processor = 1024,
                             .shared_bytes_per_processor = 256 << 10};
    return GW_OK;
}

/* Takes the option "target". */
static gw_status open_gpu(uint32_t index, const gw_device_option *options, size_t option_count,
                          gw_backend_device **device, gw_device_info *info)
{
    (void)index;
    static const char *const targets[] = {"sm_90",   "gfx90c",  "gfx1010", "gfx1035",
                                          "gfx1103", "gfx1151", "gfx1200", "gfx1250"};
    const char *target = "odd";
    for (size_t i = 0; option_count > 0 && i < sizeof targets / sizeof *targets; i++)
        if (strcmp(options[0].value, targets[i]) == 0) target = targets[i];
    *device = &gpu_device;
    *info =
        (gw_device_info){.product = "mock GPU",
                         .target = target,
                         .engine = "native",
                         .memory_bytes = 1 << 20,
                         .max_items_per_dispatch = 1000,
                         .max_groups_per_dispatch = {7, 3, 2},
                         .max_group_size = {200, 48, 5},
                         .max_group_items = 384,
                         .max_shared_bytes = 10000,
                         .subgroup_size = 32,
                         .processors = option_count > 0 && strcmp(options[0].value, "hollow") == 0 ? 0 : 3,
                         .max_items_per_processor = 768,
                         .shared_bytes_per_processor = 20000};
    return GW_OK;
}

static gw_status allocate(gw_backend_device *device, gw_memory_kind kind, size_t bytes, void **pointer)
{
    (void)device, (void)kind;
    return injected(posix_memalign(pointer, 256, bytes) == 0 ? GW_OK : GW_ERROR_MEMORY, "allocation");
}

static gw_status release(gw_backend_device *device, gw_memory_kind kind, void *pointer, size_t bytes)
{
    (void)device, (void)kind, (void)bytes;
    mock.releases++;
    mock.waits_before_release = mock.waits;
    free(pointer);
    return GW_OK;
}

static gw_status load_module(gw_backend_device *device, const gw_module *module, gw_backend_module **loaded)
{
    (void)device, (void)module;
    mock.module_loads++;
    *loaded = NULL;
    return GW_OK;
}

static gw_status load_kernel(gw_backend_device *device, gw_backend_module *module, const gw_kernel *kernel,
                             const gw_variant *variant, gw_loaded_kernel *loaded)
{
    (void)module;
    mock.kernel_loads++;
    loaded->engine = device->is_gpu ? "native" : "vector";
    loaded->resources.static_shared_bytes = variant->static_shared_bytes;
    if (device->is_gpu && kernel->module->image_count > 0) loaded->resources = variant->image_resources[0];
    return injected(mock.load_status, "load");
}

static gw_status create_queue(gw_backend_device *device, const gw_queue_options *options,
                              gw_backend_queue **queue)
{
    (void)device, (void)options;
    *queue = NULL;
    return GW_OK;
}

static gw_status destroy_queue(gw_backend_queue *queue)
{
    (void)queue;
    return GW_OK;
}

static gw_status wait_idle(gw_backend_queue *queue)
{
    (void)queue;
    mock.waits++;
    return injected(atomic_exchange(&mock.late_status, GW_OK), "earlier work");
}

static gw_status poll_idle(gw_backend_queue *queue)
{
    return mock.busy ? GW_NOT_READY : wait_idle(queue);
}

static gw_status copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes)
{
    (void)queue;
    mock.transfers++;
    memcpy(to, from, bytes);
    return GW_OK;
}

static gw_status fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    (void)queue;
    mock.transfers++;
    memset(pointer, byte, bytes);
    return GW_OK;
}

static gw_status dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                          const void *arguments)
{
    (void)queue, (void)kernel;
    mock.dispatches++;
    if (mock.on_dispatch) mock.on_dispatch(geometry, arguments);
    return injected(mock.dispatch_status, "dispatch");
}

/* An event's time is the number of dispatches before it. */
struct gw_backend_event {
    unsigned time;
};

static gw_status create_event(gw_backend_device *device, gw_backend_event **event)
{
    (void)device;
    *event = calloc(1, sizeof **event);
    return injected(*event ? GW_OK : GW_ERROR_MEMORY, "event");
}

static gw_status destroy_event(gw_backend_event *event)
{
    free(event);
    return GW_OK;
}

static gw_status record_event(gw_backend_queue *queue, gw_backend_event *event)
{
    (void)queue;
    event->time = mock.dispatches;
    return GW_OK;
}

static gw_status wait_event(gw_backend_event *event)
{
    (void)event;
    mock.event_waits++;
    return GW_OK;
}

static gw_status queue_wait_event(gw_backend_queue *queue, gw_backend_event *event)
{
    (void)queue, (void)event;
    mock.queue_event_waits++;
    return GW_OK;
}

static gw_status elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds)
{
    *seconds = end->time - start->time;
    return GW_OK;
}

static gw_status wrap_queue(gw_backend_device *device, void *stream, gw_backend_queue **queue)
{
    (void)device;
    *queue = stream;
    return GW_OK;
}

static void *native_queue(gw_backend_queue *queue)
{
    return queue;
}

#define COMMON_ENTRIES                                                                                  \
    .allocate = allocate, .release = release, .load_module = load_module, .load_kernel = load_kernel,   \
    .create_queue = create_queue, .destroy_queue = destroy_queue, .wait = wait_idle, .poll = poll_idle, \
    .copy = copy, .fill = fill, .dispatch = dispatch, .create_event = create_event,                     \
    .destroy_event = destroy_event, .record_event = record_event, .wait_event = wait_event,             \
    .queue_wait_event = queue_wait_event, .elapsed = elapsed

/* A table of version 1 ends before the last of these, so the core must not see it. */
GW_DEFINE_BACKEND(mock) = {.version = 1,
                           .count_devices = count_hosts,
                           .open_device = open_host,
                           COMMON_ENTRIES,
                           .poll_event = wait_event};
GW_DEFINE_BACKEND(mockgpu) = {.version = GW_BACKEND_VERSION,
                              .is_gpu = true,
                              .count_devices = count_gpus,
                              .open_device = open_gpu,
                              .wrap_queue = wrap_queue,
                              .native_queue = native_queue,
                              COMMON_ENTRIES};

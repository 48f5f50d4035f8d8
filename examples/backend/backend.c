/* "relay", a whole backend outside the library: its device, its memory and its table. */
#include "queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static gw_status count_devices(uint32_t *count)
{
    *count = 1;
    return GW_OK;
}

static gw_status read_option(const gw_device_option *option, gw_backend_device *device)
{
    if (strcmp(option->name, "stack") != 0)
        return gw_fail(GW_ERROR_INVALID, "the option '%s' is unknown; relay takes like and stack",
                       option->name);
    char *end;
    const long kib = strtol(option->value, &end, 10);
    if (*end || kib < 64 || kib > 65536)
        return gw_fail(GW_ERROR_INVALID, "stack=%s is not a number of KiB from 64 to 65536", option->value);
    device->stack_bytes = (size_t)kib * 1024;
    return GW_OK;
}

static gw_status open_device(uint32_t index, const gw_device_option *options, size_t option_count,
                             gw_backend_device **device, gw_device_info *info)
{
    (void)index;
    gw_backend_device settings = {.stack_bytes = (size_t)256 * 1024};
    for (size_t i = 0; i < option_count; i++) {
        const gw_status status = read_option(&options[i], &settings);
        if (status != GW_OK) return status;
    }
    *device = malloc(sizeof **device);
    if (!*device) return gw_fail(GW_ERROR_MEMORY, "out of host memory while opening the device");
    **device = settings;
    *info = (gw_device_info){
        .product = "Relay example",
        .target = "host",
        .engine = "scalar",
        .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
        .max_items_per_dispatch = INT64_MAX,
        .max_groups_per_dispatch = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
        .max_group_size = {RELAY_MAX_ITEMS, RELAY_MAX_ITEMS, RELAY_MAX_ITEMS},
        .max_group_items = RELAY_MAX_ITEMS,
        .max_shared_bytes = RELAY_SHARED_BYTES,
        .subgroup_size = 64,
        .processors = 1,
        .max_items_per_processor = RELAY_MAX_ITEMS,
        .shared_bytes_per_processor = RELAY_SHARED_BYTES,
    };
    return GW_OK;
}

/* Whole pages suit every kind of memory, and are aligned well enough. */
static gw_status allocate(gw_backend_device *device, gw_memory_kind kind, size_t bytes, void **pointer)
{
    (void)device, (void)kind;
    *pointer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return *pointer != MAP_FAILED
               ? GW_OK
               : gw_fail(GW_ERROR_MEMORY, "cannot map %zu bytes: %s", bytes, strerror(errno));
}

static gw_status release(gw_backend_device *device, gw_memory_kind kind, void *pointer, size_t bytes)
{
    (void)device, (void)kind;
    return munmap(pointer, bytes) == 0 ? GW_OK
                                       : gw_fail(GW_ERROR_DRIVER, "cannot unmap: %s", strerror(errno));
}

static gw_status load_kernel(gw_backend_device *device, gw_backend_module *module, const gw_kernel *kernel,
                             const gw_variant *variant, gw_loaded_kernel *loaded)
{
    (void)device, (void)module;
    if (!variant->scalar)
        return gw_fail(GW_ERROR_IMAGE, "%s has no scalar code; add cpu to gwcc's --backends", kernel->name);
    loaded->handle = malloc(sizeof *loaded->handle);
    if (!loaded->handle) return gw_fail(GW_ERROR_MEMORY, "out of host memory while loading %s", kernel->name);
    *loaded->handle = (gw_backend_kernel){kernel, variant};
    loaded->engine = "scalar";
    loaded->resources.static_shared_bytes = variant->static_shared_bytes;
    return GW_OK;
}

GW_DEFINE_BACKEND(relay) = {
    .version = GW_BACKEND_VERSION,
    .count_devices = count_devices,
    .open_device = open_device,
    .allocate = allocate,
    .release = release,
    .load_kernel = load_kernel,
    .create_queue = relay_create_queue,
    .destroy_queue = relay_destroy_queue,
    .wait = relay_wait,
    .poll = relay_poll,
    .copy = relay_copy,
    .fill = relay_fill,
    .dispatch = relay_dispatch,
    .create_event = relay_create_event,
    .destroy_event = relay_destroy_event,
    .record_event = relay_record_event,
    .wait_event = relay_wait_event,
    .queue_wait_event = relay_queue_wait_event,
    .elapsed = relay_elapsed,
};

/* Devices and their contexts. */
#include "objects.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

gw_status gw_gpu_open_device(gpu_runtime *runtime, uint32_t index, const gw_device_option *options,
                             size_t option_count, gw_backend_device **device, gw_device_info *info)
{
    const gpu_driver *const driver = runtime->driver;
    if (option_count > 0)
        return gw_fail(GW_ERROR_INVALID, "unknown option '%s': %s devices take no options", options[0].name,
                       driver->name);
    gw_status status = gw_gpu_check_running(runtime);
    if (status != GW_OK) return status;

    gw_backend_device *const opened = calloc(1, sizeof *opened);
    if (!opened) return gw_gpu_fail_no_memory();
    opened->runtime = runtime;
    opened->driver = driver;
    opened->index = (int)index;
    snprintf(opened->name, sizeof opened->name, "%s:%" PRIu32, driver->name, index);
    const gpu_result result = driver->describe(opened->index, &opened->description, info);
    if (result.code != 0) {
        status = gw_gpu_fail(driver, opened->name, result);
        free(opened);
        return status;
    }
    opened->max_shared_bytes = info->max_shared_bytes;
    opened->max_resident_groups =
        (uint64_t)info->processors * info->max_items_per_processor / info->subgroup_size;
    info->product = opened->description.product;
    info->target = opened->description.target;
    info->engine = "native";
    *device = opened;
    return GW_OK;
}

bool gw_gpu_result_is(const gw_backend_device *device, gpu_result result, gpu_error error)
{
    return result.code != 0 && device->driver->classify(result.code) == error;
}

static gw_status report(gw_backend_device *device, gpu_result result)
{
    if (result.code == 0) return GW_OK;
    if (gw_gpu_result_is(device, result, GPU_ERROR_STICKY)) device->lost = true;
    return gw_gpu_fail(device->driver, device->name, result);
}

/* The reference is never released: the last release would reset the context under its other users. So two
 * threads that race here do no harm, and get the same context. */
static gpu_result get_context(gw_backend_device *device, void **context)
{
    *context = atomic_load_explicit(&device->context, memory_order_acquire);
    if (*context || !device->driver->retain_context) return GPU_SUCCESS;
    const gpu_result result = device->driver->retain_context(device->index, context);
    if (result.code == 0) device->context = *context;
    return result;
}

gpu_scope gw_gpu_enter(gw_backend_device *device)
{
    if (device->runtime->state == GPU_EXITING)
        return (gpu_scope){device, gw_gpu_check_running(device->runtime), 0};
    void *context = NULL;
    int saved = 0;
    gpu_result result = get_context(device, &context);
    if (result.code == 0) result = device->driver->enter(device->index, context, &saved);
    return (gpu_scope){device, report(device, result), saved};
}

gw_status gw_gpu_make_current(gw_backend_device *device)
{
    const gw_status status = gw_gpu_check_running(device->runtime);
    if (status != GW_OK) return status;
    void *context = NULL;
    const gpu_result result = get_context(device, &context);
    return report(device, result.code != 0 ? result : device->driver->make_current(device->index, context));
}

gw_status gw_gpu_leave(const gpu_scope *scope, gpu_result result)
{
    const gpu_result left = scope->device->driver->leave(scope->device->index, scope->saved);
    return report(scope->device, result.code != 0 ? result : left);
}

gw_status gw_gpu_leave_unready(const gpu_scope *scope, gpu_result result, gpu_error expected)
{
    if (!gw_gpu_result_is(scope->device, result, expected)) return gw_gpu_leave(scope, result);
    const gw_status status = gw_gpu_leave(scope, GPU_SUCCESS);
    return status != GW_OK ? status : GW_NOT_READY;
}

gw_status gw_gpu_leave_or_destroy(const gpu_scope *scope, gpu_result result, void **object,
                                  gpu_destructor *destroy)
{
    if (result.code != 0 && *object) {
        destroy(*object);
        *object = NULL;
    }
    const gw_status status = gw_gpu_leave(scope, result);
    if (status != GW_OK && *object) {
        /* Leaving failed, so the device is still current. */
        destroy(*object);
        *object = NULL;
    }
    return status;
}

gw_status gw_gpu_destroy(gw_backend_device *device, void *object, gpu_destructor *destroy)
{
    if (device->runtime->state != GPU_RUNNING || device->lost) return GW_OK;
    const gpu_scope scope = gw_gpu_enter(device);
    return scope.status != GW_OK ? scope.status : gw_gpu_leave(&scope, destroy(object));
}

void gw_gpu_discard(gw_backend_device *device, void *object, gpu_destructor *destroy, gw_status *status)
{
    const gw_status destroyed = object ? gw_gpu_destroy(device, object, destroy) : GW_OK;
    if (destroyed != GW_OK) *status = destroyed;
}

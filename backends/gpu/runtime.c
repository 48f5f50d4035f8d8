/* A vendor's runtime from loading to exit. */
#include "objects.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(gpu_runtime *) last_started;

gw_status gw_gpu_open_library(const char *const *libraries, void **library)
{
    for (const char *const *name = libraries; *name; name++) {
        *library = dlopen(*name, RTLD_NOW | RTLD_NOLOAD);
        if (*library) return GW_OK;
    }
    char reason[512] = "";
    for (const char *const *name = libraries; *name; name++) {
        *library = dlopen(*name, RTLD_NOW);
        if (*library) return GW_OK;
        if (name == libraries) snprintf(reason, sizeof reason, "%s", dlerror());
    }
    return gw_fail(GW_ERROR_NO_DEVICE, "the runtime is not installed (%s%s)", reason,
                   libraries[1] ? "; older versions did not load either" : "");
}

bool gw_gpu_find_optional_symbols(void *library, const gpu_symbol *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        void *const address = dlsym(library, symbols[i].name);
        if (!address) return false;
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return true;
}

gw_status gw_gpu_find_symbols(void *library, const gpu_symbol *symbols, size_t count)
{
    if (gw_gpu_find_optional_symbols(library, symbols, count)) return GW_OK;
    return gw_fail(GW_ERROR_DRIVER, "the runtime is too old: %s", dlerror());
}

static const char *advice_for(gpu_error error)
{
    switch (error) {
    case GPU_ERROR_IMAGE_TOO_NEW: return "; the driver is older than the toolkit that built this program";
    case GPU_ERROR_GRID_TOO_LARGE: return "; the driver cannot keep so many groups resident, so launch fewer";
    case GPU_ERROR_STICKY: return "; a kernel faulted, and this process cannot use the device again";
    default: return "";
    }
}

static gw_status status_for(gpu_error error)
{
    switch (error) {
    case GPU_ERROR_NO_DEVICE: return GW_ERROR_NO_DEVICE;
    case GPU_ERROR_MEMORY: return GW_ERROR_MEMORY;
    case GPU_ERROR_IMAGE:
    case GPU_ERROR_IMAGE_TOO_NEW: return GW_ERROR_IMAGE;
    case GPU_ERROR_GRID_TOO_LARGE: return GW_ERROR_LIMIT;
    case GPU_ERROR_STICKY: return GW_ERROR_DEVICE_LOST;
    default: return GW_ERROR_DRIVER;
    }
}

gw_status gw_gpu_fail(const gpu_driver *driver, const char *subject, gpu_result result)
{
    const gpu_error error = driver->classify(result.code);
    const char *const name = driver->error_name(result.code);
    return gw_fail(status_for(error), "%s on %s failed with %s (%d)%s", result.call, subject,
                   name ? name : "an unnamed error", result.code, advice_for(error));
}

gw_status gw_gpu_fail_no_memory(void)
{
    return gw_fail(GW_ERROR_MEMORY, "out of host memory");
}

gw_status gw_gpu_check_running(const gpu_runtime *runtime)
{
    if (runtime->state != GPU_EXITING) return GW_OK;
    return gw_fail(GW_ERROR_DEVICE_LOST, "the process is exiting, and %s has shut down",
                   runtime->driver->name);
}

/* Registered once after each runtime starts, so it runs just before that runtime's own exit handlers. */
static void mark_exiting(void)
{
    gpu_runtime *const runtime = last_started;
    runtime->state = GPU_EXITING;
    last_started = runtime->started_before;
}

static gw_status start(gpu_runtime *runtime)
{
    const gpu_driver *const driver = runtime->driver;
    gw_status status = driver->load();
    if (status != GW_OK) return status;

    const gpu_result result = driver->start(&runtime->device_count);
    if (result.code != 0)
        status = gw_gpu_fail(driver, driver->name, result);
    else if (runtime->device_count < 1)
        status = gw_fail(GW_ERROR_NO_DEVICE, "the runtime sees no GPU");
    if (status == GW_ERROR_NO_DEVICE && driver->hidden_device_reason) {
        const char *const reason = driver->hidden_device_reason();
        if (reason) return gw_fail(GW_ERROR_DRIVER, "%s: %s", gw_last_error(), reason);
    }
    if (status != GW_OK) return status;

    if (atexit(mark_exiting) != 0) return gw_gpu_fail_no_memory();
    runtime->started_before = last_started;
    last_started = runtime;
    runtime->state = GPU_RUNNING;
    return GW_OK;
}

gw_status gw_gpu_count_devices(gpu_runtime *runtime, uint32_t *count)
{
    gw_status status = gw_gpu_check_running(runtime);
    if (status != GW_OK) return status;
    pthread_mutex_lock(&start_lock);
    if (runtime->state == GPU_NOT_STARTED) status = start(runtime);
    *count = status == GW_OK ? (uint32_t)runtime->device_count : 0;
    pthread_mutex_unlock(&start_lock);
    return status;
}

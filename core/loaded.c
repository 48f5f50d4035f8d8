#include "loaded.h"

#include "fork.h"
#include "plan/plan.h"
#include "queue.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct loaded_module {
    cache_entry link;
    gw_backend_module *handle;
} loaded_module;

/* Held while a backend loads. */
static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;

_Atomic uint64_t gw_core_unloads;

static void publish(void **cache, cache_entry *entry, const gw_device *device)
{
    *entry = (cache_entry){device, __atomic_load_n(cache, __ATOMIC_RELAXED)};
    __atomic_store_n(cache, entry, __ATOMIC_RELEASE);
}

static gw_status load_module(gw_device *device, const gw_module *module, gw_backend_module **handle)
{
    if (!device->table->load_module) return GW_OK;
    const loaded_module *cached = (const loaded_module *)gw_core_cached(module->cache, device);
    if (cached) {
        *handle = cached->handle;
        return GW_OK;
    }
    loaded_module *fresh = malloc(sizeof *fresh);
    if (!fresh) return gw_fail(GW_ERROR_MEMORY, "out of host memory while loading %s", module->file);
    const gw_status status = device->table->load_module(device->handle, module, handle);
    if (status != GW_OK) {
        free(fresh);
        return status;
    }
    fresh->handle = *handle;
    publish(module->cache, &fresh->link, device);
    return GW_OK;
}

static gw_status load_locked(gw_device *device, const gw_kernel *kernel, const gw_variant *variant,
                             const loaded_variant **result)
{
    *result = (const loaded_variant *)gw_core_cached(variant->cache, device);
    if (*result) return GW_OK;
    loaded_variant *loaded = malloc(sizeof *loaded);
    if (!loaded) return gw_fail(GW_ERROR_MEMORY, "out of host memory while loading %s", kernel->name);
    gw_backend_module *module = NULL;
    gw_loaded_kernel code = {0};
    gw_status status = load_module(device, kernel->module, &module);
    if (status == GW_OK) status = device->table->load_kernel(device->handle, module, kernel, variant, &code);
    if (status != GW_OK) {
        free(loaded);
        return status;
    }

    *loaded = (loaded_variant){.handle = code.handle,
                               .engine = code.engine,
                               .compiled_for = device->table->is_gpu ? device->info.target : "",
                               .resources = code.resources};
    gw_core_settle_limits(loaded, device, kernel->module, variant);

    publish(variant->cache, &loaded->link, device);
    *result = loaded;
    return GW_OK;
}

gw_status gw_core_load_uncached(gw_device *device, const gw_kernel *kernel, const gw_variant *variant,
                                const loaded_variant **loaded)
{
    gw_status status = gw_core_device_usable(device);
    bool is_traced = false;
    if (status == GW_OK) status = gw_core_trace_start(&is_traced);
    if (status != GW_OK) return status;
    pthread_mutex_lock(&load_lock);
    const trace_subject subject = {
        .category = TRACE_LOAD, .name = kernel->name, .device = device, .kernel = kernel, .variant = variant};
    const trace_span span = is_traced ? gw_core_trace_begin(NULL, &subject) : (trace_span){0};
    status = load_locked(device, kernel, variant, loaded);
    gw_core_trace_end(&span);
    pthread_mutex_unlock(&load_lock);
    return gw_core_device_note(device, status);
}

gw_status gw_core_locate_variable(gw_device *device, const gw_module *module, const gw_variable *variable,
                                  void **address)
{
    gw_backend_module *handle = NULL;
    gw_status status = gw_core_device_usable(device);
    if (status != GW_OK) return status;
    pthread_mutex_lock(&load_lock);
    status = load_module(device, module, &handle);
    pthread_mutex_unlock(&load_lock);
    *address = variable->on_host;
    if (status == GW_OK && device->table->find_variable)
        status = device->table->find_variable(device->handle, handle, variable, address);
    if (status == GW_OK && !*address)
        return gw_fail(GW_ERROR_IMAGE, "%s has no code for %s; add cpu to gwcc's --backends", module->file,
                       device->name);
    return gw_core_device_note(device, status);
}

/* ---- Unloading ---- */

/* Waits for each device in the list, as long as all can unload. */
static bool release_is_safe(const cache_entry *entry)
{
    for (; entry; entry = entry->next) {
        if (!entry->device->table->unload_kernel || entry->device->backend->inherited) return false;
        gw_core_drain_queues(entry->device);
    }
    return true;
}

static void release(void **cache, bool is_module)
{
    while (*cache) {
        cache_entry *const entry = *cache;
        const gw_device *const device = entry->device;
        *cache = (void *)entry->next;
        if (is_module)
            device->table->unload_module(device->handle, ((loaded_module *)entry)->handle);
        else
            device->table->unload_kernel(device->handle, ((loaded_variant *)entry)->handle);
        free(entry);
    }
}

bool gw_module_unload(const gw_module *module)
{
    const gw_kernel *const *const first = module->kernels, *const *const end = first + module->kernel_count;
    for (const gw_kernel *const *kernel = first; kernel < end; kernel++) {
        if (!gw_core_reads_version(*kernel) || !release_is_safe(*(*kernel)->module->cache)) return false;
        for (uint32_t i = 0; i < (*kernel)->variant_count; i++)
            if (!release_is_safe(*gw_variant_at(*kernel, i)->cache)) return false;
    }
    pthread_mutex_lock(&load_lock);
    gw_core_unloads++;
    for (const gw_kernel *const *kernel = first; kernel < end; kernel++)
        for (uint32_t i = 0; i < (*kernel)->variant_count; i++)
            release(gw_variant_at(*kernel, i)->cache, false);
    for (const gw_kernel *const *kernel = first; kernel < end; kernel++)
        release((*kernel)->module->cache, true);
    pthread_mutex_unlock(&load_lock);
    return true;
}

static void renew_lock(void)
{
    pthread_mutex_init(&load_lock, NULL);
}

AROUND_FORKS(NULL, NULL, renew_lock)

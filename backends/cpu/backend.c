/* The cpu backend's table, its device options, and the choice of a kernel's code. */
#include "allocator.h"
#include "crew.h"
#include "grid.h"
#include "processor.h"
#include "queue.h"
#include "task.h"
#include "team.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 1024, MAX_SHARED_BYTES = 256 * 1024 };

typedef enum engine_choice { ENGINE_BEST, ENGINE_VECTOR, ENGINE_SCALAR } engine_choice;

struct gw_backend_device {
    engine_choice engine;
    bool forbids[2]; /* lanes, and a loop over items, where a kernel has both */
    gw_isa isa;
    uint32_t threads; /* 0 follows OpenMP */
    char product[GW_CPU_PRODUCT_BYTES];
};

/* ---- Devices ---- */

static gw_status read_engine(const char *value, gw_backend_device *device)
{
    if (strcmp(value, "scalar") == 0) {
        device->engine = ENGINE_SCALAR;
        return GW_OK;
    }
    if (strcmp(value, "vector") != 0)
        return gw_fail(GW_ERROR_INVALID, "engine=%s is unknown; the engines are vector and scalar", value);
    if (!GW_CPU_HAS_VECTORIZER)
        return gw_fail(GW_ERROR_NO_DEVICE,
                       "this Gridwork was built without LLVM 19 or newer, so it has only the scalar engine");
    device->engine = ENGINE_VECTOR;
    return GW_OK;
}

static gw_status read_lowering(const char *value, gw_backend_device *device)
{
    device->forbids[0] = strcmp(value, "items") == 0;
    device->forbids[1] = strcmp(value, "lanes") == 0;
    if (device->forbids[0] || device->forbids[1]) return GW_OK;
    return gw_fail(GW_ERROR_INVALID, "lowering=%s is unknown; the lowerings are lanes and items", value);
}

static gw_status read_threads(const char *value, gw_backend_device *device)
{
    const unsigned long threads = value[strspn(value, "0123456789")] == '\0' ? strtoul(value, NULL, 10) : 0;
    if (threads < 1 || threads > MAX_THREADS)
        return gw_fail(GW_ERROR_INVALID, "threads=%s is not a number from 1 to %d", value, MAX_THREADS);
    device->threads = (uint32_t)threads;
    return GW_OK;
}

static gw_status read_isa(const char *value, gw_backend_device *device)
{
    for (gw_isa isa = GW_ISA_BASELINE; isa <= GW_ISA_X86_64_V4; isa++) {
        if (strcmp(value, gw_cpu_isa_name(isa)) != 0 && strcmp(value, "baseline") != 0) continue;
        if (isa > gw_cpu_best_isa())
            return gw_fail(GW_ERROR_NO_DEVICE, "isa=%s is beyond this processor, which runs %s", value,
                           gw_cpu_isa_name(gw_cpu_best_isa()));
        device->isa = isa;
        return GW_OK;
    }
    return gw_fail(GW_ERROR_INVALID, "isa=%s is unknown; the levels are baseline, x86-64-v3 and x86-64-v4",
                   value);
}

static gw_status read_option(const gw_device_option *option, gw_backend_device *device)
{
    if (strcmp(option->name, "engine") == 0) return read_engine(option->value, device);
    if (strcmp(option->name, "lowering") == 0) return read_lowering(option->value, device);
    if (strcmp(option->name, "threads") == 0) return read_threads(option->value, device);
    if (strcmp(option->name, "isa") == 0) return read_isa(option->value, device);
    return gw_fail(GW_ERROR_INVALID,
                   "the option '%s' is unknown; cpu takes engine, isa, like, lowering and threads",
                   option->name);
}

static void describe(const gw_backend_device *device, gw_device_info *info)
{
    info->product = device->product;
    info->target = gw_cpu_isa_name(device->isa);
    info->engine = device->engine == ENGINE_SCALAR || !GW_CPU_HAS_VECTORIZER ? "scalar" : "vector";
    info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    info->max_items_per_dispatch = UINT64_C(1) << 63;
    for (int axis = 0; axis < 3; axis++) {
        info->max_groups_per_dispatch[axis] = UINT32_MAX;
        info->max_group_size[axis] = GW_IMPL_MAX_GROUP_ITEMS;
    }
    info->max_group_items = info->max_items_per_processor = GW_IMPL_MAX_GROUP_ITEMS;
    info->max_shared_bytes = info->shared_bytes_per_processor = MAX_SHARED_BYTES;
    info->subgroup_size = 32;
    info->processors = device->threads ? device->threads : gw_cpu_default_threads();
}

static void start(void)
{
    gw_cpu_team_start();
    pthread_atfork(gw_cpu_events_lock, gw_cpu_events_unlock, gw_cpu_events_after_fork);
    pthread_atfork(gw_cpu_queues_lock, gw_cpu_queues_unlock, gw_cpu_queues_after_fork);
    pthread_atfork(NULL, NULL, gw_cpu_team_after_fork);
}

static gw_status count_devices(uint32_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    *count = 1;
    return GW_OK;
}

static gw_status open_device(uint32_t index, const gw_device_option *options, size_t option_count,
                             gw_backend_device **device, gw_device_info *info)
{
    (void)index;
    gw_backend_device settings = {.isa = gw_cpu_best_isa()};
    for (size_t i = 0; i < option_count; i++) {
        const gw_status status = read_option(&options[i], &settings);
        if (status != GW_OK) return status;
    }
    gw_cpu_product_name(settings.product);

    *device = malloc(sizeof **device);
    if (!*device) return gw_fail(GW_ERROR_MEMORY, "out of host memory while opening the device");
    **device = settings;
    describe(*device, info);
    return GW_OK;
}

static gw_status create_queue(gw_backend_device *device, const gw_queue_options *options,
                              gw_backend_queue **queue)
{
    return gw_cpu_create_queue(device->threads, options->async, queue);
}

/* ---- Kernels ---- */

static uint32_t isa_of(const gw_vector_code *code)
{
    return code->isa & ~(uint32_t)GW_VECTOR_BY_ITEMS;
}

/* Gives the code for the best instruction set, and then its rival in the other lowering, if any. */
static void choose_vector_code(const gw_backend_device *device, const gw_variant *variant,
                               uint32_t subgroup_size, const gw_vector_code *chosen[2])
{
    for (const gw_vector_code *code = variant->vector; code && code->run; code++) {
        if (isa_of(code) > (uint32_t)device->isa ||
            (code->subgroup_size && code->subgroup_size != subgroup_size))
            continue;
        const bool is_newer = !chosen[0] || isa_of(code) > isa_of(chosen[0]);
        if (!is_newer && isa_of(code) < isa_of(chosen[0])) continue;
        chosen[1] = NULL;
        if (is_newer || device->forbids[chosen[0]->isa >= GW_VECTOR_BY_ITEMS])
            chosen[0] = code;
        else if (!device->forbids[code->isa >= GW_VECTOR_BY_ITEMS])
            chosen[1] = code;
    }
}

static gw_status load_kernel(gw_backend_device *device, gw_backend_module *module, const gw_kernel *kernel,
                             const gw_variant *variant, gw_loaded_kernel *loaded)
{
    (void)module;
    if (!variant->scalar)
        return gw_fail(GW_ERROR_IMAGE,
                       "%s has no code for the CPU; build %s with the cpu backend among its targets",
                       kernel->name, kernel->module->file);

    gw_backend_kernel chosen = {
        .kernel = kernel, .variant = variant, .grid = gw_variant_grid(kernel, variant)};
    if (device->engine != ENGINE_SCALAR) {
        choose_vector_code(device, variant, 32, chosen.vector[0]);
        choose_vector_code(device, variant, 64, chosen.vector[1]);
    }
    /* Only a kernel that declares its width has code for just one, and the core refuses it the other. */
    const bool vectorized = chosen.vector[0][0] || chosen.vector[1][0];
    if (device->engine == ENGINE_VECTOR && !vectorized)
        return gw_fail(GW_ERROR_IMAGE,
                       "%s has no vector code for %s, and the device's name asks for engine=vector; without "
                       "that option the scalar engine runs it",
                       kernel->name, gw_cpu_isa_name(device->isa));

    loaded->handle = malloc(sizeof chosen);
    if (!loaded->handle || (vectorized && chosen.grid && !gw_cpu_load_grid(&chosen))) {
        free(loaded->handle);
        return gw_fail(GW_ERROR_MEMORY, "out of host memory while loading %s", kernel->name);
    }
    *loaded->handle = chosen;
    loaded->engine = vectorized ? "vector" : "scalar";
    loaded->resources = (gw_resources){.static_shared_bytes = variant->static_shared_bytes};
    return GW_OK;
}

static void unload_kernel(gw_backend_device *device, gw_backend_kernel *kernel)
{
    (void)device;
    free(kernel->phases);
    free(kernel);
}

GW_DEFINE_BACKEND(cpu) = {
    .version = GW_BACKEND_VERSION,
    .runs_at_once = true,
    .count_devices = count_devices,
    .open_device = open_device,
    .allocate = gw_cpu_allocate,
    .release = gw_cpu_release,
    .load_kernel = load_kernel,
    .create_queue = create_queue,
    .destroy_queue = gw_cpu_destroy_queue,
    .wait = gw_cpu_wait,
    .poll = gw_cpu_poll,
    .copy = gw_cpu_copy,
    .fill = gw_cpu_fill,
    .dispatch = gw_cpu_dispatch,
    .create_event = gw_cpu_create_event,
    .destroy_event = gw_cpu_destroy_event,
    .record_event = gw_cpu_record_event,
    .wait_event = gw_cpu_wait_event,
    .queue_wait_event = gw_cpu_queue_wait_event,
    .elapsed = gw_cpu_elapsed,
    .copy_rows = gw_cpu_copy_rows,
    .poll_event = gw_cpu_poll_event,
    .call = gw_cpu_call,
    .dispatch_grid = gw_cpu_dispatch_grid,
    .begin_graph = gw_cpu_begin_graph,
    .end_graph = gw_cpu_end_graph,
    .launch_graph = gw_cpu_launch_graph,
    .destroy_graph = gw_cpu_destroy_graph,
    .substitute = gw_cpu_substitute,
    .unload_kernel = unload_kernel,
};

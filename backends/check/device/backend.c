/* The check backend's table, its start and end, its device options, its memory and its kernels. */
#include "device.h"

#include <stdlib.h>
#include <unistd.h>

enum { MILLION = 1000 * 1000, DEFAULT_PATIENCE = 100 };

/* ---- The process ---- */

static void before_fork(void)
{
    gw_check_lock(&gw_check_checker);
}

static void after_fork(void)
{
    gw_check_unlock(&gw_check_checker);
}

static void start(void)
{
    checker *const self = &gw_check_checker;
    pthread_mutex_init(&self->lock, NULL);
    TAILQ_INIT(&self->queues);
    TAILQ_INIT(&self->space.by_age);
    TAILQ_INIT(&self->space.cells.hot);
    TAILQ_INIT(&self->space.cells.settled);
    self->space.order = &self->order;
    self->order.reports = &self->reports;
    self->order.now = TICK;
    self->first_process = getpid();
    pthread_atfork(before_fork, after_fork, after_fork);
    gw_cpu_intercept_faults(gw_check_on_fault);
}

static void note_refusal(void)
{
    checker *const self = &gw_check_checker;
    if (!gw_check_has_log()) return;
    call_stack stack;
    gw_check_capture_stack(&stack);
    gw_check_lock(self);
    gw_check_log_refusal(&self->reports, &stack);
    gw_check_unlock(self);
}

/* It runs after the program's exit handlers, and frees nothing. A forked child owns none of this. */
__attribute__((destructor)) static void log_what_is_left(void)
{
    checker *const self = &gw_check_checker;
    if (getpid() != self->first_process || !gw_check_has_log() || gw_check_is_inside(self)) return;
    gw_check_lock(self);
    gw_check_log_kernels(&self->reports);
    gw_check_log_totals(&self->reports);
    gw_check_report_missing_waits(self);
    gw_check_report_leaks(&self->space);
    for (unsigned queue_number; gw_check_next_report(&self->reports, &queue_number);) continue;
    gw_check_unlock(self);
}

/* ---- Devices ---- */

static gw_status count_devices(uint32_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    *count = 1;
    return GW_OK;
}

static gw_status read_number(const gw_device_option *option, uint64_t *number)
{
    const char *const text = option->value;
    *number = text[strspn(text, "0123456789")] == '\0' ? strtoull(text, NULL, 10) : 0;
    if (*number >= 1 && *number <= UINT32_MAX) return GW_OK;
    return gw_fail(GW_ERROR_INVALID, "%s=%s is not a number from 1 to %u", option->name, text, UINT32_MAX);
}

static gw_status read_choice(const gw_device_option *option, const char *off, const char *on, bool *choice)
{
    *choice = strcmp(option->value, on) == 0;
    if (*choice || strcmp(option->value, off) == 0) return GW_OK;
    return gw_fail(GW_ERROR_INVALID, "%s=%s is unknown; the choices are %s and %s", option->name,
                   option->value, off, on);
}

static gw_status read_option(const gw_device_option *option, gw_backend_device *device, uint64_t *mebibytes)
{
    if (strcmp(option->name, "order") == 0)
        return read_choice(option, "forward", "reverse", &device->is_reversed);
    if (strcmp(option->name, "after_fault") == 0)
        return read_choice(option, "skip", "continue", &device->keeps_going);
    if (strcmp(option->name, "coverage") == 0) return read_choice(option, "full", "quick", &device->is_quick);
    if (strcmp(option->name, "variants") == 0)
        return read_choice(option, "launched", "all", &device->rehearses);
    if (strcmp(option->name, "warnings") == 0) return read_choice(option, "pass", "fail", &device->is_strict);
    if (strcmp(option->name, "patience") == 0) return read_number(option, &device->patience);
    if (strcmp(option->name, "memory") == 0) return read_number(option, mebibytes);
    return gw_fail(GW_ERROR_INVALID,
                   "the option '%s' is unknown; check takes after_fault, coverage, like, memory, order, "
                   "patience, variants and warnings",
                   option->name);
}

static gw_status open_device(uint32_t index, const gw_device_option *options, size_t option_count,
                             gw_backend_device **device, gw_device_info *info)
{
    (void)index;
    checker *const self = &gw_check_checker;
    gw_backend_device settings = {.owner = self, .patience = DEFAULT_PATIENCE};
    uint64_t mebibytes = 0;
    for (size_t i = 0; i < option_count; i++) {
        const gw_status status = read_option(&options[i], &settings, &mebibytes);
        if (status != GW_OK) return status;
    }
    settings.patience *= MILLION;
    gw_check_lock(self);
    gw_status status = gw_check_read_wishes(&self->reports.asked) ? GW_OK : GW_ERROR_INVALID;
    if (status == GW_OK && (settings.is_quick || self->reports.asked.pick_count > 0))
        status = gw_check_start_cpu(self);
    gw_check_unlock(self);
    if (status != GW_OK) return status;
    if (settings.rehearses) gw_impl_rehearse_variants(gw_check_set_rehearsal);
    *device = malloc(sizeof **device);
    if (!*device) return gw_fail(GW_ERROR_MEMORY, "out of host memory while opening the device");
    **device = settings;

    gw_check_lock(self);
    gw_check_log_kernels(&self->reports);
    gw_check_lower_memory_limit(&self->order, mebibytes << 20);
    /* The core replaces the limits with a GPU's. */
    *info = (gw_device_info){.product = "the CPU, checking every access",
                             .target = "instrumented",
                             .engine = "scalar",
                             .memory_bytes = gw_check_memory_limit(&self->order)};
    gw_check_unlock(self);
    return GW_OK;
}

/* ---- Memory ---- */

static gw_status allocate(gw_backend_device *device, gw_memory_kind kind, size_t bytes, void **pointer)
{
    checker *const self = device->owner;
    call_stack caller;
    gw_check_capture_stack(&caller);
    gw_check_lock(self);
    region *const memory = gw_check_map_region(&self->space, (region_kind)kind, bytes);
    if (memory) {
        memory->allocated_by = caller;
        *pointer = memory->start;
    }
    gw_check_unlock(self);
    return memory ? GW_OK : GW_ERROR_MEMORY;
}

static gw_status release(gw_backend_device *device, gw_memory_kind kind, void *pointer, size_t bytes)
{
    (void)kind, (void)bytes;
    checker *const self = device->owner;
    call_stack caller;
    gw_check_capture_stack(&caller);
    gw_check_lock(self);
    region *const memory = gw_check_region_near(&self->space, pointer);
    gw_check_retire_region(&self->space, memory, &caller);
    gw_check_release_region(&self->space, memory);
    gw_check_unlock(self);
    return GW_OK;
}

/* ---- Kernels ---- */

static bool adopt_sanitized(checker *self, const gw_module *module, const gw_check_code *code)
{
    *code->hooks = gw_check_sanitizers_hooks;
    bool has_room = true;
    for (const gw_check_variable *shared = code->variables; has_room && shared->start; shared++)
        if (shared->margin > 0)
            has_room = gw_check_adopt_region(&self->space, STATIC_SHARED, shared->name, shared->start,
                                             shared->bytes, shared->margin);
    for (uint64_t i = 0; has_room && i < module->variable_count; i++) {
        const gw_variable *const global = &module->variables[i];
        has_room = gw_check_adopt_region(&self->space, DEVICE_VARIABLE, global->name, global->on_host,
                                         global->bytes, 0);
    }
    return has_room;
}

static bool adopt_instrumented(checker *self, const gw_instrumented_code *code)
{
    gw_check_link_hooks(code->link);
    for (const gw_check_object *each = code->objects; each->start; each++) {
        const region_kind kind = each->storage == GW_CHECK_SHARED     ? STATIC_SHARED
                                 : each->storage == GW_CHECK_CONSTANT ? CONSTANT_DATA
                                                                      : DEVICE_VARIABLE;
        region *const memory = gw_check_adopt_region(&self->space, kind, code->names + each->name,
                                                     each->start, each->bytes, each->margin);
        if (!memory) return false;
        memory->is_read_only = kind == CONSTANT_DATA || each->storage == GW_CHECK_HOSTS_VARIABLE;
    }
    return true;
}

static gw_status load_kernel(gw_backend_device *device, gw_backend_module *module, const gw_kernel *kernel,
                             const gw_variant *variant, gw_loaded_kernel *loaded)
{
    (void)module;
    checker *const self = device->owner;
    if (!variant->check)
        return gw_fail(
            GW_ERROR_IMAGE,
            "%s has no code for the check device; build %s with the cpu backend among its targets, and "
            "without --no-check",
            kernel->name, kernel->module->file);
    const gw_instrumented_code *const instrumented =
        variant->check->hooks ? NULL : (const void *)variant->check;
    gw_check_lock(self);
    gw_check_log_kernels(&self->reports);
    const bool is_adopted = instrumented ? adopt_instrumented(self, instrumented)
                                         : adopt_sanitized(self, kernel->module, variant->check);
    gw_check_unlock(self);
    if (!is_adopted) return GW_ERROR_MEMORY;

    struct {
        gw_backend_kernel handle;
        launch_tally tally;
    } *const both = malloc(sizeof *both);
    if (!both) return gw_fail(GW_ERROR_MEMORY, "out of host memory while loading %s", kernel->name);
    both->handle = (gw_backend_kernel){kernel, variant, instrumented, &both->tally};
    both->tally = (launch_tally){.is_picked = gw_check_is_picked(&self->reports.asked, kernel->name)};
    loaded->handle = &both->handle;
    loaded->engine = "scalar";
    loaded->resources = (gw_resources){.static_shared_bytes = variant->static_shared_bytes};
    return GW_OK;
}

GW_DEFINE_BACKEND(check) = {
    .version = GW_BACKEND_VERSION,
    .simulates_gpu = true,
    .count_devices = count_devices,
    .open_device = open_device,
    .allocate = allocate,
    .release = release,
    .load_kernel = load_kernel,
    .create_queue = gw_check_create_queue,
    .destroy_queue = gw_check_destroy_queue,
    .wait = gw_check_wait,
    .poll = gw_check_poll,
    .copy = gw_check_copy,
    .fill = gw_check_fill,
    .dispatch = gw_check_dispatch,
    .create_event = gw_check_create_event,
    .destroy_event = gw_check_destroy_event,
    .record_event = gw_check_record_event,
    .wait_event = gw_check_wait_event,
    .queue_wait_event = gw_check_queue_wait_event,
    .elapsed = gw_check_elapsed,
    .copy_rows = gw_check_copy_rows,
    .retire = gw_check_retire,
    .note_refusal = note_refusal,
    .poll_event = gw_check_poll_event,
    .call = gw_check_call,
    .dispatch_grid = gw_check_dispatch_grid,
};

/* Runs trials on the caller's memory, and puts that back as it was. */
#include "allocations.h"
#include "command.h"
#include "watch/tune/tuner.h"

#include <stdlib.h>

static gw_status back_up(tuner *t, void *start, size_t bytes, const char *name)
{
    if (bytes == 0) return GW_OK;
    if (!start) return gw_core_null(t->asked.kernel->name, "the start of a range in other_memory");
    backup *const kept = &t->backups[t->backup_count++];
    *kept = (backup){.start = start, .bytes = bytes, .name = name};
    const gw_device *const device = t->asked.device;
    if (device->table->simulates_gpu) {
        void *twin = NULL;
        gw_status status = device->table->allocate(device->handle, GW_MEMORY_DEVICE, footprint(bytes), &twin);
        if (status == GW_OK)
            status = device->table->copy(t->memory.queue, kept->on_device = twin, start, bytes);
        if (status != GW_OK) return status;
    }
    return gw_core_reach_fetch(&t->memory, start, bytes, &kept->copy);
}

static bool is_backed_up(const tuner *t, const void *pointer)
{
    for (size_t i = 0; i < t->backup_count; i++)
        if ((uintptr_t)pointer - (uintptr_t)t->backups[i].start <= t->backups[i].bytes) return true;
    return false;
}

static gw_status back_up_all(tuner *t)
{
    const gw_tune_options *const options = &t->options;
    const gw_module *const module = t->asked.kernel->module;
    gw_status status = gw_core_reach(t->asked.device, t->asked.kernel, t->arguments, &t->memory);
    if (status != GW_OK) return status;
    t->backups = calloc(t->memory.count + options->other_memory_count + module->variable_count + 1,
                        sizeof *t->backups);
    if (!t->backups) return gw_core_tuner_lacks_memory(t);
    for (size_t i = 0; i < options->other_memory_count && status == GW_OK; i++)
        status = back_up(t, options->other_memory[i].start, options->other_memory[i].bytes, "other_memory");
    for (size_t i = 0; i < module->variable_count && status == GW_OK; i++) {
        void *address = NULL;
        status = gw_core_locate_variable(t->asked.device, module, &module->variables[i], &address);
        if (status == GW_OK)
            status = back_up(t, address, module->variables[i].bytes, module->variables[i].name);
    }
    for (size_t i = 0; i < t->memory.count && status == GW_OK; i++) {
        const reached_pointer *const pointer = &t->memory.pointers[i];
        if (pointer->is_first && pointer->region->is_writable)
            status = back_up(t, pointer->region->start, pointer->region->bytes, pointer->name);
        if (!pointer->region && pointer->is_writable && !is_backed_up(t, pointer->address))
            status =
                gw_fail(GW_ERROR_INVALID,
                        "%s: tuning cannot restore what '%s' points to, as Gridwork did not allocate it; "
                        "list it in gw_tune_options.other_memory, or make it a pointer to const",
                        t->asked.kernel->name, pointer->name);
    }
    return status;
}

gw_status gw_core_restore(const tuner *t)
{
    const gw_backend *const table = t->asked.device->table;
    gw_status status = GW_OK;
    for (const backup *kept = t->backups; kept < t->backups + t->backup_count && status == GW_OK; kept++)
        status = table->copy(t->memory.queue, kept->start, kept->on_device ? kept->on_device : kept->copy,
                             kept->bytes);
    const gw_status waited = table->wait(t->memory.queue);
    return status != GW_OK ? status : waited;
}

gw_status gw_core_run_trial(const tuner *t, const attempt *plan, double *seconds)
{
    const gw_backend *const table = t->asked.device->table;
    launch_plan split;
    gw_core_split(&t->asked, plan, &split);
    const command trial = {COMMAND_LAUNCH, .launch = {&split, t->arguments, NULL}};
    gw_status status = table->record_event(t->memory.queue, t->start);
    if (status == GW_OK) status = gw_core_issue(t->asked.device, t->memory.queue, &trial);
    if (status == GW_OK) status = table->record_event(t->memory.queue, t->end);
    const gw_status waited = table->wait(t->memory.queue);
    if (status == GW_OK) status = waited;
    return status != GW_OK ? status : table->elapsed(t->start, t->end, seconds);
}

gw_status gw_core_begin_trials(tuner *t)
{
    const gw_device *const device = t->asked.device;
    gw_backend_event *event = NULL;
    gw_status status = back_up_all(t);
    if (status == GW_OK) status = device->table->create_event(device->handle, &event);
    if (status == GW_OK) t->start = event;
    if (status == GW_OK) status = device->table->create_event(device->handle, &event);
    if (status == GW_OK) t->end = event;
    return status;
}

void gw_core_end_trials(tuner *t)
{
    const gw_device *const device = t->asked.device;
    if (t->end) device->table->destroy_event(t->end);
    if (t->start) device->table->destroy_event(t->start);
    for (size_t i = 0; i < t->output_count; i++) free(t->outputs[i].expected), free(t->outputs[i].disturbed);
    free(t->outputs);
    for (size_t i = 0; i < t->backup_count; i++) {
        const backup *const kept = &t->backups[i];
        if (kept->on_device)
            device->table->release(device->handle, GW_MEMORY_DEVICE, kept->on_device, footprint(kept->bytes));
        free(kept->copy);
    }
    free(t->backups);
    gw_core_reach_end(&t->memory);
}

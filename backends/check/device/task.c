/* Runs one task. */
#include "device.h"

#include "float_state.h"
#include "scalar.h"

#include <string.h>

enum { MAX_SHARED_BYTES = 256 * 1024 };

/* ---- Launches, one group at a time ---- */

static region *dynamic_shared_memory(checker *self, size_t bytes)
{
    if (!self->dynamic_shared)
        self->dynamic_shared = gw_check_map_region(&self->space, DYNAMIC_SHARED, MAX_SHARED_BYTES);
    if (!self->dynamic_shared) gw_check_refuse_task(&self->order, GW_ERROR_MEMORY);
    self->dynamic_shared->bytes = bytes;
    return self->dynamic_shared;
}

static gw_status run_group(checker *self, const gw_cpu_scalar_job *job, uint64_t index)
{
    self->item_count = gw_check_begin_group(&self->order, index);
    const gw_status status = gw_cpu_scalar_run(job, index, index + 1);
    gw_check_close_regions(&self->space, true);
    return status;
}

static void run_launch(checker *self, const task *work)
{
    const gw_geometry *const geometry = &work->launch.geometry;
    gw_cpu_fault fault = {0};
    const gw_cpu_scalar_job job = {.code = &work->launch.code.variant->check->code,
                                   .arguments = work->launch.arguments,
                                   .geometry = geometry,
                                   .dynamic_shared =
                                       dynamic_shared_memory(self, geometry->dynamic_shared_bytes)->start,
                                   .fault = &fault,
                                   .meet = gw_check_meet,
                                   .exit_item = gw_check_exit_item,
                                   .is_reversed = work->launch.is_reversed};
    gw_check_log_milestone(&self->reports, GW_CHECK_LOG_RAN);
    gw_check_begin_aliases(&self->space);

    const uint32_t *const groups = geometry->dispatch_groups;
    const uint64_t count = (uint64_t)groups[0] * groups[1] * groups[2];
    gw_status status = GW_OK;
    for (uint64_t i = 0; i < count && status == GW_OK; i++)
        status = run_group(self, &job, job.is_reversed ? count - 1 - i : i);

    gw_check_end_aliases(&self->space);
    if (status == GW_OK) return;
    if (status == GW_ERROR_KERNEL && self->order.outcome == GW_OK) gw_check_report_deadlock(self);
    for (unsigned rank = 0; rank < MAX_ITEMS; rank++) self->items[rank] = (item){0};
    if (status == GW_ERROR_KERNEL) gw_check_abandon_task(&self->order);
    gw_check_refuse_task(&self->order, status);
}

/* ---- Copies, fills and gw_free_after ---- */

/* NULL for the host's own memory. */
static region *touch_side(checker *self, const task *work, const void *address, size_t bytes,
                          access_kind kind)
{
    if (!gw_check_region_near(&self->space, address)) return NULL;
    const record access =
        record_now(&self->order, gw_check_number_stack(&self->reports.sites, &work->caller), kind);
    region *const memory = gw_check_reach(&self->space, address, bytes, access);
    if (!memory) gw_check_abandon_task(&self->order);
    if (work->has_company || self->order.has_fine_order)
        gw_check_touch(&self->space, memory, (size_t)offset_in(memory, address), bytes, access);
    return memory;
}

static void run_row(checker *self, const task *work, char *to, const char *from, size_t bytes)
{
    const region *const source = from ? touch_side(self, work, from, bytes, PLAIN_READ) : NULL;
    region *const target = touch_side(self, work, to, bytes, PLAIN_WRITE);
    if (target) {
        if (!target->is_all_written) gw_check_spend(&self->order, bytes);
        gw_check_copy_marks(&self->space, target, (size_t)offset_in(target, to), source,
                            source ? (size_t)offset_in(source, from) : 0, bytes);
    }
    if (from)
        memcpy(to, from, bytes);
    else
        memset(to, work->memory.byte, bytes);
}

static void run_transfer(checker *self, const task *work)
{
    const gw_rows *const rows = &work->memory.rows;
    if (work->kind == RETIRE) {
        /* Work that runs later finds it freed, so only what has run can race with this. */
        region *const memory = gw_check_region_near(&self->space, rows->to);
        if (memory && memory->word_chunks && self->order.has_fine_order)
            touch_side(self, work, memory->start, memory->bytes, PLAIN_WRITE);
        if (memory) gw_check_retire_region(&self->space, memory, &work->caller);
        return;
    }
    for (size_t row = 0; row < rows->count; row++)
        run_row(self, work, (char *)rows->to + row * rows->to_pitch,
                rows->from ? (const char *)rows->from + row * rows->from_pitch : NULL, rows->bytes);
}

/* ---- Any task ---- */

/* All of the allocation that `pointer` is in, if any. */
static void assume_written(const address_space *space, const void *pointer)
{
    region *const memory = gw_check_region_near(space, pointer);
    if (memory) memory->is_all_written = true;
}

void gw_check_skip_task(const address_space *space, const task *work)
{
    for (pointer_walk walk = {0}; gw_check_next_pointer(work, &walk);)
        if (!(walk.argument->flags & GW_ARGUMENT_CONST)) assume_written(space, walk.value);
    if (work->kind == COPY || work->kind == FILL) assume_written(space, work->memory.rows.to);
}

gw_status gw_check_run_task(checker *self, const task *work)
{
    self->order.running = work;
    self->order.outcome = GW_OK;
    self->space.constants = (extent){0};
    self->space.strays = 0;
    const gw_cpu_float_state callers = gw_cpu_enter_default_float_state();
    if (setjmp(self->order.early_end) != 0)
        gw_check_skip_task(&self->space, work);
    else if (work->kind == LAUNCH)
        run_launch(self, work);
    else
        run_transfer(self, work);
    gw_cpu_restore_float_state(callers);
    self->order.running = NULL;
    return self->order.outcome;
}

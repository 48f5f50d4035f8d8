/* Runs one task. */
#include "device.h"

#include "float_state.h"

#include <stdio.h>

enum { MAX_SHARED_BYTES = 256 * 1024 };
/* Once a sample has taken so many steps, its last group is the only further one. */
enum { SAMPLE_STEPS = 1 << 21 };
/* Of each end of a copy or fill in a hurry. */
enum { HURRIED_BYTES = 16 * 1024 };

/* ---- Launches, one group at a time ---- */

static region *dynamic_shared_memory(checker *self, size_t bytes)
{
    if (!self->dynamic_shared)
        self->dynamic_shared = gw_check_map_region(&self->space, DYNAMIC_SHARED, MAX_SHARED_BYTES);
    if (!self->dynamic_shared) gw_check_refuse_task(&self->order, GW_ERROR_MEMORY);
    self->dynamic_shared->bytes = bytes;
    return self->dynamic_shared;
}

static gw_status run_all(checker *self, const gw_cpu_scalar_job *job)
{
    const uint64_t count = group_count(job->geometry);
    gw_status status = GW_OK;
    for (uint64_t i = 0; i < count && status == GW_OK; i++)
        status = gw_check_run_group(self, job, job->is_reversed ? count - 1 - i : i);
    return status;
}

static gw_status run_sample(checker *self, const gw_cpu_scalar_job *job)
{
    const sample chosen = gw_check_sample_groups(job->geometry, self->order.running->launch.seed);
    const uint64_t first_step = self->dog.all_steps;
    uint64_t done = 0;
    gw_status status = GW_OK;
    for (size_t i = 0; i < chosen.count && status == GW_OK; i++) {
        if (self->dog.all_steps - first_step > SAMPLE_STEPS) i = chosen.count - 1;
        if (done < chosen.groups[i]) gw_check_run_unchecked(self, done, chosen.groups[i]);
        status = gw_check_run_group(self, job, chosen.groups[i]);
        note_progress(&self->dog);
        done = chosen.groups[i] + 1;
    }
    return status;
}

static void count_launch(checker *self, const task *work)
{
    const gw_backend_kernel *const code = &work->launch.code;
    const bool is_skipped = work->launch.coverage == NO_GROUPS;
    if (!code->tally->is_logged[is_skipped])
        gw_check_log_variant(&self->reports, is_skipped ? GW_CHECK_LOG_SKIPPED : GW_CHECK_LOG_CHECKED,
                             code->kernel, code->variant);
    code->tally->is_logged[is_skipped] = true;
    self->has_checked_launch |= !is_skipped;
    if (work->launch.is_rehearsal) return;
    self->reports.totals.launches++;
    self->reports.totals.checked_launches += !is_skipped;
    self->reports.totals.groups += group_count(&work->launch.geometry);
}

static int print_nothing(const char *format, ...)
{
    (void)format;
    return 0;
}

static void run_instrumented_item(const void *arguments, const gw_scalar_item *ids)
{
    checker *const self = &gw_check_checker;
    begin_item(self, OWN_FRAME, ids->rank);
    self->code->start.code.run(arguments, ids);
    __asm__ volatile(""); /* so that this frame stays */
}

static void run_launch(checker *self, const task *work)
{
    const gw_geometry *const geometry = &work->launch.geometry;
    count_launch(self, work);
    if (work->launch.coverage == NO_GROUPS) {
        gw_check_run_unchecked(self, 0, group_count(geometry));
        return;
    }
    static const gw_scalar_code instrumented_item = {run_instrumented_item};
    gw_cpu_grid shared = {0};
    self->code = work->launch.code.instrumented;
    const gw_cpu_scalar_job job = {
        .code = self->code ? &instrumented_item : &work->launch.code.variant->check->code,
        .arguments = work->launch.arguments,
        .geometry = geometry,
        .dynamic_shared = dynamic_shared_memory(self, geometry->dynamic_shared_bytes)->start,
        .fault = &shared.fault,
        .meet = gw_check_meet,
        .exit_item = gw_check_exit_item,
        .resume = gw_check_resume,
        .is_reversed = work->launch.is_reversed};
    if (self->code) {
        self->code->link->dynamic_shared = job.dynamic_shared;
        self->code->link->print = work->launch.is_rehearsal ? print_nothing : printf;
        gw_check_round_as_cpu(self, work);
    }
    gw_check_ready_phases(self);
    self->held.memory = NULL;
    self->least_steps = 1;
    self->values.last_code = 0;
    gw_check_close_regions(&self->space, true);
    gw_check_mark_inputs(&self->space, true);
    gw_check_begin_aliases(&self->space);
    const gw_status status = work->launch.is_cooperative           ? gw_check_run_grid(self, &job, &shared)
                             : work->launch.coverage == ALL_GROUPS ? run_all(self, &job)
                                                                   : run_sample(self, &job);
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
    if (!work->has_company && !self->order.has_fine_order) return memory;
    const size_t offset = (size_t)offset_in(memory, address);
    const size_t first = work->is_hurried && bytes > 2 * (size_t)HURRIED_BYTES ? HURRIED_BYTES : bytes;
    gw_check_touch(&self->space, memory, offset, first, access, NO_EXCUSE);
    if (first < bytes) gw_check_touch(&self->space, memory, offset + bytes - first, first, access, NO_EXCUSE);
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
        if (memory && memory->chunks && self->order.has_fine_order)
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
    if (work->kind == LAUNCH && work->launch.is_rehearsal) return;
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
    const gw_instrumented_code *const code = work->kind == LAUNCH ? work->launch.code.instrumented : NULL;
    self->space.crowds.is_needed =
        !code || code->traits & GW_CHECK_ORDERS_FINELY || !runs_alone(&self->order);
    const gw_cpu_float_state callers = gw_cpu_enter_default_float_state();
    if (setjmp(self->order.early_end) != 0)
        gw_check_skip_task(&self->space, work);
    else if (work->kind == LAUNCH)
        run_launch(self, work);
    else
        run_transfer(self, work);
    gw_cpu_restore_float_state(callers);
    if (work->kind == LAUNCH && work->launch.coverage != NO_GROUPS) gw_check_mark_inputs(&self->space, false);
    gw_check_free_grid(self);
    gw_check_restore_backups(&self->space);
    self->order.running = NULL;
    return self->order.outcome;
}

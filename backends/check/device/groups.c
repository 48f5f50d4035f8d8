/* Runs a launch's groups. Those of a cooperative launch take turns, each from one grid barrier to the next.
 */
#include "device.h"

#include <stdlib.h>

gw_status gw_check_run_group(checker *self, const gw_cpu_scalar_job *job, uint64_t index)
{
    const task *const work = self->order.running;
    const uint64_t count = group_count(job->geometry);
    gw_check_show_progress(&self->reports, work->launch.code.kernel->name,
                           runs_groups_backward(work) ? count - index : index + 1, count);
    const bool resumes = job->parked && job->parked->is_waiting;
    self->reports.totals.checked_groups += !work->launch.is_rehearsal && !resumes;
    self->item_count = gw_check_begin_group(&self->order, index);
    const gw_status status = self->code && self->code->traits & GW_CHECK_RUNS_IN_PHASES
                                 ? gw_check_run_phases(self, job, index)
                                 : gw_cpu_scalar_run(job, index, index + 1);
    if (status == GW_OK) settle_any_write(self);
    if (!job->parked || !job->parked->is_waiting) gw_check_close_regions(&self->space, true);
    return status;
}

void gw_check_forget_past(checker *self)
{
    gw_check_forget_releases(&self->order);
    gw_check_forget_crowds(&self->space.crowds);
    gw_check_forget_cells(&self->space.cells);
}

/* ---- What is known of a group that waits: its items, their private variables, and its shared memory ---- */

typedef struct parked_group {
    gw_cpu_parked stacks;
    char *saved;
    size_t room;
    unsigned item_count, region_count;
} parked_group;

/* Walks through a group's saved bytes. With no buffer it only counts them. */
typedef struct cursor {
    char *buffer;
    size_t offset;
    bool saves;
} cursor;

static void move(cursor *at, void *live, size_t bytes)
{
    if (at->buffer && bytes > 0)
        memcpy(at->saves ? at->buffer + at->offset : live, at->saves ? live : at->buffer + at->offset, bytes);
    at->offset += bytes;
}

/* A list of private variables never shrinks, so it still has room for what it had. */
static size_t move_group(checker *self, const parked_group *own, cursor at)
{
    move(&at, self->items, own->item_count * sizeof *self->items);
    for (unsigned rank = 0; rank < own->item_count; rank++) {
        const private_list *const list = &self->values.privates[rank];
        move(&at, list->variables, self->items[rank].private_count * sizeof *list->variables);
    }
    region *memory = self->space.open_lists[true];
    for (unsigned i = 0; i < own->region_count; i++, memory = memory->next_open) {
        move(&at, (void *)&memory, sizeof(region *));
        gw_check_open_region(&self->space, memory);
        gw_check_add_marks(&self->space, memory);
        move(&at, &memory->is_all_written, sizeof memory->is_all_written);
        move(&at, &memory->spoiled, sizeof memory->spoiled);
        move(&at, memory->start, memory->bytes);
        move(&at, memory->written, marks_bytes(memory->bytes));
    }
    return at.offset;
}

static void park(checker *self, parked_group *own, size_t earlier_stack_bytes)
{
    own->item_count = self->item_count;
    own->region_count = 0;
    for (const region *memory = self->space.open_lists[true]; memory; memory = memory->next_open)
        own->region_count++;
    gw_check_spend(&self->order, own->stacks.room - earlier_stack_bytes);
    const size_t bytes = move_group(self, own, (cursor){.saves = true});
    if (bytes > own->room) {
        free(own->saved);
        own->saved = NULL;
        own->saved = gw_check_take(&self->order, bytes);
        own->room = bytes;
    }
    move_group(self, own, (cursor){own->saved, .saves = true});
    gw_check_close_regions(&self->space, true);
}

/* ---- Grid barriers ---- */

typedef struct arrival {
    record at; /* zero where there is none */
    uint32_t call;
} arrival;

/* Of the group that has just parked. On a GPU its first item does the waiting. */
static arrival note_arrival(checker *self, arrival first)
{
    unsigned rank = 0;
    while (!self->items[rank].frame) rank++;
    const item *const waiter = &self->items[rank];
    const arrival own = {record_by(&self->order, rank, waiter->site_number, PLAIN_WRITE), waiter->call};
    finding *found = rank > 0 ? gw_check_add_finding(&self->order, MISSED_GRID, 0, own.at) : NULL;
    if (found) gw_check_add_detail(found, ", though the first item of that group has returned");
    const bool is_cuda = self->code && self->code->traits & GW_CHECK_IS_PORTED;
    if (!found && first.at && first.call != own.call && !is_cuda)
        found = gw_check_add_finding(&self->order, DIFFERENT_MEETINGS, first.at, own.at);
    for (size_t i = 0; found && i < found->party_count; i++) found->parties[i].action = "grid barrier";
    return first.at ? first : own;
}

static _Noreturn void report_absence(checker *self, const gw_geometry *geometry, record waiter)
{
    uint64_t first = 0, count = 0;
    for (uint64_t i = self->grid.count; i-- > 0;)
        if (!self->grid.groups[i].stacks.is_waiting) first = i, count++;
    finding *const found = count ? gw_check_add_finding(&self->order, MISSED_GRID, 0, waiter) : NULL;
    if (found) {
        uint32_t id[3], size[3];
        gw_check_locate_group(geometry, first, id, size);
        found->parties->action = "grid barrier";
        gw_check_add_detail(found, "; group (%u, %u, %u)", id[0], id[1], id[2]);
        if (count > 1) gw_check_add_detail(found, " and %zu more", (size_t)count - 1);
        gw_check_add_detail(found, " returned");
    }
    gw_check_abandon_task(&self->order);
}

gw_status gw_check_run_grid(checker *self, const gw_cpu_scalar_job *job, gw_cpu_grid *shared)
{
    grid_runner *const grid = &self->grid;
    const uint64_t count = group_count(job->geometry);
    grid->groups = gw_check_take(&self->order, count * sizeof *grid->groups);
    grid->count = count;
    shared->words = grid->words = gw_check_take(&self->order, GW_GRID_WORDS(count) * sizeof *grid->words);
    self->space.grid_words = (extent){(uintptr_t)grid->words, GW_GRID_WORDS(count) * sizeof *grid->words};
    for (gw_cpu_scalar_job own_job = *job;;) {
        arrival first = {0};
        uint64_t waiting = 0;
        for (uint64_t turn = 0; turn < count; turn++) {
            const uint64_t index = job->is_reversed ? count - 1 - turn : turn;
            parked_group *const own = &grid->groups[index];
            const size_t stack_bytes = own->stacks.room;
            if (own->stacks.is_waiting) move_group(self, own, (cursor){own->saved, .saves = false});
            note_progress(&self->dog);
            own_job.parked = &own->stacks;
            const gw_status status = gw_check_run_group(self, &own_job, index);
            if (status != GW_OK) return status;
            if (!own->stacks.is_waiting) continue;
            first = note_arrival(self, first);
            park(self, own, stack_bytes);
            waiting++;
        }
        if (waiting == 0) return GW_OK;
        /* A GPU ends the launch here after a failed assert, too. */
        if (waiting < count || self->order.has_failed_assert) report_absence(self, job->geometry, first.at);
        gw_check_order_grid(&self->order);
        if (runs_alone(&self->order)) gw_check_forget_past(self);
    }
}

void gw_check_free_grid(checker *self)
{
    for (uint64_t i = 0; i < self->grid.count; i++) {
        free(self->grid.groups[i].stacks.saved);
        free(self->grid.groups[i].saved);
    }
    free(self->grid.groups);
    free(self->grid.words);
    self->grid = (grid_runner){0};
    self->space.grid_words = (extent){0};
}

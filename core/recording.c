#include "recording.h"

#include "arithmetic.h"
#include "fork.h"
#include "watch/reach.h"

#include <stdlib.h>
#include <string.h>

struct recording {
    LIST_ENTRY(recording) link;
    LIST_HEAD(, gw_queue) queues;
    uint64_t number;
    const gw_device *device;
    script calls;
    gw_status failure;
    message failure_text;
};

/* Guards all recordings, and which queues are in them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, recording) recordings;
static uint64_t last_number;

static void lock_recordings(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_recordings(void)
{
    pthread_mutex_unlock(&lock);
}

static gw_status out_of_memory(void)
{
    return gw_fail(GW_ERROR_MEMORY, "out of host memory while recording a graph");
}

/* ---- Scripts ---- */

void gw_core_free_script(script *calls)
{
    for (size_t i = 0; i < calls->step_count; i++) {
        const graph_step *const each = &calls->steps[i];
        if (each->work.kind == COMMAND_ENTER) gw_core_drop_scratch(each->work.enter.block, NULL);
        free(each->owned);
    }
    free(calls->steps);
    free(calls->memory);
    *calls = (script){0};
}

static gw_status add_use(script *calls, used_memory use)
{
    if (use.allocation_number == 0) return GW_OK;
    used_memory *const larger = with_room(calls->memory, calls->memory_count, sizeof use);
    if (!larger) return out_of_memory();
    calls->memory = larger;
    calls->memory[calls->memory_count++] = use;
    return GW_OK;
}

static gw_status note_pointer(script *calls, const void *pointer, const char *user)
{
    return add_use(calls, (used_memory){pointer, gw_core_allocation_number(pointer), user});
}

static gw_status note_memory(script *calls, const command *work)
{
    if (work->kind == COMMAND_FILL) return note_pointer(calls, work->fill.pointer, "a fill");
    if (work->kind == COMMAND_COPY) {
        const gw_status status = note_pointer(calls, work->copy->to.start, "a copy");
        return status != GW_OK ? status : note_pointer(calls, work->copy->from.start, "a copy");
    }
    if (work->kind == COMMAND_ENTER) {
        const gw_routine *const routine = work->enter.routine;
        gw_status status = GW_OK;
        for (size_t i = 0; i < gw_core_operand_count(routine) && status == GW_OK; i++)
            if (routine->operands[i].count > 0)
                status = note_pointer(calls, routine->operands[i].start, routine->name);
        return status;
    }
    if (work->kind != COMMAND_LAUNCH) return GW_OK;
    const gw_kernel *const kernel = work->launch.plan->kernel;
    reach found = {0};
    gw_status status = gw_core_reach_arguments(kernel, work->launch.arguments, &found);
    /* Only a struct's member has a dot in its name; see GW_IMPL_WHOLE_PROGRAM. */
    for (size_t i = 0; i < found.count && status == GW_OK; i++)
        if (!work->launch.plan->is_of_whole_program || !strchr(found.pointers[i].name, '.'))
            status = note_pointer(calls, found.pointers[i].address, kernel->name);
    gw_core_reach_end(&found);
    return status;
}

static gw_status add_step(script *calls, const command *work, uint32_t lane, uint32_t mark)
{
    enum { ARGUMENT_ALIGNMENT = 256 };
    graph_step *const larger = with_room(calls->steps, calls->step_count, sizeof *larger);
    if (!larger) return out_of_memory();
    calls->steps = larger;
    graph_step added = {*work, NULL, lane, mark};
    if (work->kind == COMMAND_LAUNCH) {
        const uint32_t bytes = work->launch.plan->kernel->argument_bytes;
        const size_t plan_offset = round_up32(bytes, _Alignof(launch_plan));
        if (posix_memalign(&added.owned, ARGUMENT_ALIGNMENT, plan_offset + sizeof(launch_plan)) != 0)
            return out_of_memory();
        added.work.launch.arguments = bytes ? memcpy(added.owned, work->launch.arguments, bytes) : NULL;
        added.work.launch.plan =
            memcpy((char *)added.owned + plan_offset, work->launch.plan, sizeof(launch_plan));
    } else if (work->kind == COMMAND_COPY) {
        added.owned = malloc(sizeof(box));
        if (!added.owned) return out_of_memory();
        added.work.copy = memcpy(added.owned, work->copy, sizeof(box));
    } else if (work->kind == COMMAND_ENTER) {
        added.owned = malloc(sizeof(gw_routine));
        if (!added.owned) return out_of_memory();
        added.work.enter.routine = memcpy(added.owned, work->enter.routine, sizeof(gw_routine));
        gw_core_hold_scratch(work->enter.block);
    }
    calls->steps[calls->step_count++] = added;
    return GW_OK;
}

/* Goes back from the first lane's end, through the events that it waited for. Events that lead nowhere are
 * dropped, since a vendor's graph takes a queue that only waited for a branch too. */
static gw_status check_joins(script *calls)
{
    if (calls->step_count == 0) return GW_OK;
    bool *const lane_counts = calloc((size_t)calls->lane_count + calls->mark_count, sizeof *lane_counts);
    if (!lane_counts) return out_of_memory();
    bool *const mark_counts = lane_counts + calls->lane_count;
    lane_counts[0] = true;
    const graph_step *stray = NULL;
    graph_step *const end = calls->steps + calls->step_count, *kept = end;
    for (size_t i = calls->step_count; i-- > 0;) {
        const graph_step each = calls->steps[i];
        if (each.work.kind == COMMAND_RECORD) {
            if (!mark_counts[each.mark]) continue;
            lane_counts[each.lane] = true;
        } else if (each.work.kind == COMMAND_WAIT) {
            if (!lane_counts[each.lane]) continue;
            mark_counts[each.mark] = true;
        }
        *--kept = each;
        if (!lane_counts[each.lane]) stray = kept;
    }
    free(lane_counts);
    const gw_status status =
        !stray ? GW_OK
               : gw_fail(
                     GW_ERROR_INVALID,
                     "gw_graph_end: the queue has not waited for %s on a branch; record an event after that, "
                     "and give it to gw_queue_wait_event",
                     stray->work.kind == COMMAND_LAUNCH  ? stray->work.launch.plan->kernel->name
                     : stray->work.kind == COMMAND_ENTER ? stray->work.enter.routine->name
                     : stray->work.kind == COMMAND_COPY  ? "a copy"
                     : stray->work.kind == COMMAND_FILL  ? "a fill"
                                                         : "a host call");
    calls->step_count = (size_t)(end - kept);
    memmove(calls->steps, kept, calls->step_count * sizeof *kept);
    return status;
}

/* ---- Recordings. Under the lock ---- */

static void join(recording *open, gw_queue *queue)
{
    LIST_INSERT_HEAD(&open->queues, queue, among_recording);
    queue->lane = open->calls.lane_count++;
    queue->lent_lanes = 0;
    queue->recording = open;
}

static gw_status recall(const recording *open)
{
    if (open->failure != GW_OK) gw_core_restore_error(&open->failure_text);
    return open->failure;
}

static gw_status close_recording(recording *open, script *calls)
{
    for (gw_queue *queue = LIST_FIRST(&open->queues); queue; queue = LIST_NEXT(queue, among_recording))
        queue->recording = NULL;
    LIST_REMOVE(open, link);
    *calls = open->calls;
    const gw_status status = recall(open);
    free(open);
    return status;
}

static gw_status record_wait(gw_queue *queue, const command *work)
{
    recording *source = LIST_FIRST(&recordings);
    while (source && source->number != work->event->recording) source = LIST_NEXT(source, link);
    if (queue->recording && queue->recording != source)
        return gw_fail(GW_ERROR_INVALID,
                       "gw_queue_wait_event: a graph cannot wait for an event from outside it; "
                       "wait before gw_graph_begin, or before each gw_graph_launch");
    if (!source) return gw_core_refuse_graphs_event("gw_queue_wait_event");
    if (source->device != queue->device)
        return gw_fail(GW_ERROR_INVALID, "gw_queue_wait_event: a queue of %s cannot join a graph of %s",
                       queue->device->name, source->device->name);
    if (!queue->recording) join(source, queue);
    return add_step(&source->calls, work, queue->lane, work->event->mark);
}

static gw_status record_locked(gw_queue *queue, const command *work)
{
    if (work->kind == COMMAND_WAIT) return record_wait(queue, work);
    script *const calls = &queue->recording->calls;
    if (work->kind == COMMAND_RECORD) {
        work->event->mark = calls->mark_count++;
        work->event->recording = queue->recording->number;
        work->event->recorded = true;
        return add_step(calls, work, queue->lane, work->event->mark);
    }
    if (work->kind == COMMAND_ENTER && work->enter.block)
        work->enter.block->recording = queue->recording->number;
    if (work->kind == COMMAND_COPY && goes_through_host(work->copy))
        return gw_fail(
            GW_ERROR_INVALID,
            "a copy to or from another backend's GPU goes through the host, so a graph cannot hold it");
    return add_step(calls, work, queue->lane, 0);
}

/* ---- Queues ---- */

gw_status gw_core_begin_recording(gw_queue *queue)
{
    if (queue->recording) return gw_fail(GW_ERROR_INVALID, "gw_graph_begin: the queue is recording already");
    recording *const open = calloc(1, sizeof *open);
    if (!open) return out_of_memory();
    open->device = queue->device;
    lock_recordings();
    open->number = ++last_number;
    LIST_INSERT_HEAD(&recordings, open, link);
    join(open, queue);
    unlock_recordings();
    return GW_OK;
}

gw_status gw_core_end_recording(gw_queue *queue, script *calls)
{
    lock_recordings();
    const gw_status status =
        !queue->recording ? gw_fail(GW_ERROR_INVALID, "gw_graph_end: the queue is not recording")
        : queue->lane > 0
            ? gw_fail(GW_ERROR_INVALID, "gw_graph_end: the queue is a branch; pass the one that began")
            : close_recording(queue->recording, calls);
    unlock_recordings();
    return status != GW_OK ? status : check_joins(calls);
}

/* A graph's branches end with it, so the queue's next graph can have the same lanes. */
static gw_status splice(gw_queue *queue, const script *calls)
{
    script *const into = &queue->recording->calls;
    if (queue->lent_lanes < calls->lane_count - 1) {
        queue->first_lent_lane = into->lane_count;
        queue->lent_lanes = calls->lane_count - 1;
        into->lane_count += queue->lent_lanes;
    }
    gw_status status = recall(queue->recording);
    for (size_t i = 0; i < calls->step_count && status == GW_OK; i++) {
        const graph_step *const each = &calls->steps[i];
        status =
            add_step(into, &each->work, each->lane ? queue->first_lent_lane + each->lane - 1 : queue->lane,
                     into->mark_count + each->mark);
    }
    for (size_t i = 0; i < calls->memory_count && status == GW_OK; i++)
        status = add_use(into, calls->memory[i]);
    into->mark_count += calls->mark_count;
    return status;
}

/* Queues go on joining after a failure, or their work would run. */
bool gw_core_record(gw_queue *queue, const command *work, gw_status *status)
{
    /* It takes another lock, and no two that are held across a fork may nest. */
    script uses = {.lane_count = 1};
    *status = note_memory(&uses, work);
    lock_recordings();
    const bool is_kept = queue->recording || (work->kind == COMMAND_WAIT && work->event->recording);
    if (is_kept && *status == GW_OK) *status = record_locked(queue, work);
    if (queue->recording && *status == GW_OK) *status = splice(queue, &uses);
    unlock_recordings();
    gw_core_free_script(&uses);
    return is_kept;
}

bool gw_core_record_script(gw_queue *queue, const script *calls, gw_status *status)
{
    lock_recordings();
    const bool is_kept = queue->recording != NULL;
    if (is_kept) *status = splice(queue, calls);
    unlock_recordings();
    return is_kept;
}

/* A nested graph's block will not do, as a branch may replay that graph meanwhile. */
scratch *gw_core_hold_recorded_scratch(gw_queue *queue, size_t bytes)
{
    scratch *found = NULL;
    lock_recordings();
    for (size_t i = queue->recording ? queue->recording->calls.step_count : 0; i-- > 0 && !found;) {
        const graph_step *const each = &queue->recording->calls.steps[i];
        scratch *const block = each->work.kind == COMMAND_ENTER ? each->work.enter.block : NULL;
        if (each->lane == queue->lane && block && block->bytes >= bytes &&
            block->recording == queue->recording->number)
            found = gw_core_hold_scratch(block);
    }
    unlock_recordings();
    return found;
}

bool gw_core_spoil_recording(gw_queue *queue, gw_status status)
{
    lock_recordings();
    recording *const open = queue->recording;
    if (open && open->failure == GW_OK) {
        open->failure = status;
        gw_core_save_error(&open->failure_text);
    }
    unlock_recordings();
    return open != NULL;
}

void gw_core_leave_recording(gw_queue *queue)
{
    script lost = {0};
    lock_recordings();
    if (queue->recording && queue->lane == 0) close_recording(queue->recording, &lost);
    if (queue->recording) LIST_REMOVE(queue, among_recording);
    queue->recording = NULL;
    unlock_recordings();
    gw_core_free_script(&lost);
}

AROUND_FORKS(lock_recordings, unlock_recordings, unlock_recordings)

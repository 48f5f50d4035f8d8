#include "command.h"

#include "arithmetic.h"
#include "recording.h"

#include <stdlib.h>

/* ---- The backend's calls ---- */

/* Moves to the next box of at most `most` groups, x fastest. */
static void advance(gw_geometry *geometry, const uint32_t most[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t groups = geometry->num_groups[axis];
        const uint32_t next = (geometry->first_group[axis] + geometry->dispatch_groups[axis]) % groups;
        geometry->first_group[axis] = next;
        geometry->dispatch_groups[axis] = min32(most[axis], groups - next);
        if (next > 0) return;
    }
}

static gw_status dispatch(const gw_backend *table, gw_backend_queue *queue, const launch_plan *plan,
                          const void *arguments, const gw_substitute *substitute)
{
    if (substitute && table->substitute) {
        const gw_status status =
            table->substitute(queue, plan->loaded->handle, &plan->geometry, arguments, substitute);
        if (status != GW_NOT_READY) return status;
    }
    if (plan->dispatches == 1)
        return (plan->is_cooperative ? table->dispatch_grid : table->dispatch)(queue, plan->loaded->handle,
                                                                               &plan->geometry, arguments);
    gw_geometry geometry = plan->geometry;
    gw_status status = GW_OK;
    for (uint64_t left = plan->dispatches; left > 0 && status == GW_OK; left--) {
        status = table->dispatch(queue, plan->loaded->handle, &geometry, arguments);
        advance(&geometry, plan->geometry.dispatch_groups);
    }
    return status;
}

gw_status gw_core_issue(const gw_device *device, gw_backend_queue *queue, const command *work)
{
    const gw_backend *const table = device->table;
    switch (work->kind) {
    case COMMAND_LAUNCH:
        return dispatch(table, queue, work->launch.plan, work->launch.arguments, work->launch.substitute);
    case COMMAND_COPY: return gw_core_transfer(device, queue, *work->copy);
    case COMMAND_FILL: return table->fill(queue, work->fill.pointer, work->fill.byte, work->fill.bytes);
    case COMMAND_CALL: return table->call(queue, work->call.function, work->call.context);
    case COMMAND_RECORD: return table->record_event(queue, work->event->handle);
    case COMMAND_WAIT: return table->queue_wait_event(queue, work->event->handle);
    case COMMAND_ENTER:
    case COMMAND_LEAVE: return GW_OK;
    }
    __builtin_unreachable();
}

/* ---- Watching ---- */

static trace_subject subject_of(const gw_device *device, const command *work)
{
    static const char *const copies[2][2] = {{"copy on host", "copy to device"},
                                             {"copy to host", "copy on device"}};
    if (work->kind == COMMAND_LAUNCH) {
        const launch_plan *const plan = work->launch.plan;
        return (trace_subject){TRACE_LAUNCH, plan->kernel->name,        device, plan->kernel, plan->variant,
                               plan->loaded, .geometry = plan->geometry};
    }
    if (work->kind == COMMAND_COPY) {
        const box *const shape = work->copy;
        return (trace_subject){TRACE_COPY,
                               copies[shape->from.owner.is_on_device][shape->to.owner.is_on_device], device,
                               .bytes = shape->row_bytes * shape->rows * shape->layers};
    }
    if (work->kind == COMMAND_FILL)
        return (trace_subject){TRACE_FILL, "fill", device, .bytes = work->fill.bytes};
    if (work->kind == COMMAND_CALL) return (trace_subject){TRACE_CALL, "host call", .device = device};
    return (trace_subject){TRACE_WAIT, "event wait", .device = device};
}

static gw_status issue_traced(gw_queue *queue, const command *work)
{
    const trace_subject subject = subject_of(queue->device, work);
    gw_core_trace_submit(queue->trace, &subject);
    return gw_core_trace_submitted(queue->trace, gw_core_issue(queue->device, queue->handle, work));
}

static void end_snapshot(gw_queue *queue, snapshot *shot, gw_status status)
{
    gw_core_drain_queue(queue);
    gw_core_snapshot_after(shot, &queue->snapshots, status != GW_OK ? status : gw_queue_status(queue));
}

static gw_status launch_with_snapshot(gw_queue *queue, const command *work)
{
    gw_core_drain_queue(queue);
    /* As unwatched: the launch is skipped, and the wait says why. */
    if (queue->failure != GW_OK) return GW_OK;
    message last_failure;
    gw_core_save_error(&last_failure);
    snapshot shot;
    const bool is_wanted = gw_core_snapshot_before(&shot, &queue->snapshots, queue->device, work->launch.plan,
                                                   work->launch.arguments);
    const gw_status status = gw_core_issue(queue->device, queue->handle, work);
    if (!is_wanted) return status;
    if (status != GW_OK) gw_core_save_error(&last_failure);
    end_snapshot(queue, &shot, status);
    gw_core_restore_error(&last_failure);
    return status;
}

/* Routines that threads recorded on several branches may interleave in a replay, and then count as one. */
static gw_status enter_routine(gw_queue *queue, const gw_routine *routine)
{
    if ((!queue->trace && !queue->snapshots.is_wanted) || queue->watched_routines++ > 0) return GW_OK;
    if (queue->trace)
        gw_core_trace_submit(queue->trace,
                             &(trace_subject){TRACE_LAUNCH, routine->name, .device = queue->device});
    if (!queue->snapshots.is_wanted) return GW_OK;
    gw_core_drain_queue(queue);
    if (queue->failure != GW_OK) return GW_OK;
    snapshot *const shot = malloc(sizeof *shot);
    if (!shot) return gw_fail(GW_ERROR_MEMORY, "%s: out of host memory", routine->name);
    message last_failure;
    gw_core_save_error(&last_failure);
    if (gw_core_snapshot_before_routine(shot, &queue->snapshots, queue->device, routine))
        queue->routine_shot = shot;
    else
        free(shot);
    gw_core_restore_error(&last_failure);
    return GW_OK;
}

/* A failure ends a replay, so no COMMAND_LEAVE follows one. */
static gw_status leave_routine(gw_queue *queue, gw_status status)
{
    if (queue->watched_routines == 0) return status;
    queue->watched_routines = status == GW_OK ? queue->watched_routines - 1 : 0;
    if (queue->watched_routines > 0) return GW_OK;
    message last_failure;
    gw_core_save_error(&last_failure);
    if (queue->trace) gw_core_trace_submitted(queue->trace, status);
    if (queue->routine_shot) end_snapshot(queue, queue->routine_shot, status);
    free(queue->routine_shot);
    queue->routine_shot = NULL;
    gw_core_restore_error(&last_failure);
    return status;
}

/* ---- Between backends, which share only the host ---- */

static gw_status copy_through_host(gw_queue *queue, const command *work)
{
    gw_core_drain_queue(queue);
    gw_status status = queue->failure == GW_OK ? GW_OK : gw_queue_status(queue);
    if (status != GW_OK) return status;
    const trace_subject subject = subject_of(queue->device, work);
    const trace_span span = queue->trace ? gw_core_trace_begin(NULL, &subject) : (trace_span){0};
    status = gw_core_stage(queue->device, work->copy);
    gw_core_trace_end(&span);
    return status;
}

gw_status gw_core_wait_on_host(gw_event *event)
{
    const uint64_t mark = event->trace_mark;
    const trace_subject subject = {TRACE_WAIT, "event wait", .device = event->device};
    const trace_span span = mark ? gw_core_trace_begin(NULL, &subject) : (trace_span){0};
    const gw_status status = event->device->table->wait_event(event->handle);
    gw_core_trace_end(&span);
    if (mark && status == GW_OK) gw_core_trace_reached(mark);
    return gw_core_device_note(event->device, status);
}

/* The loss of the event's device is not the loss of the queue's. */
static gw_status wait_for_other_backend(gw_event *event)
{
    gw_status status = gw_core_device_usable(event->device);
    if (status == GW_OK) status = gw_core_wait_on_host(event);
    return status == GW_ERROR_DEVICE_LOST ? GW_ERROR_DRIVER : status;
}

/* ---- Submitting ---- */

/* It takes no time, so the trace has only a note of how much work came before. */
static gw_status record(gw_queue *queue, const command *work)
{
    const gw_status status = gw_core_issue(queue->device, queue->handle, work);
    if (status != GW_OK) return status;
    if (queue->trace) work->event->trace_mark = gw_core_trace_mark(queue->trace);
    work->event->recording = 0;
    work->event->recorded = true;
    return GW_OK;
}

gw_status gw_core_submit(gw_queue *queue, const command *work)
{
    gw_status status = GW_OK;
    if ((queue->recording || (work->kind == COMMAND_WAIT && work->event->recording)) &&
        gw_core_record(queue, work, &status))
        return status;
    switch (work->kind) {
    case COMMAND_LAUNCH:
        if (queue->snapshots.is_wanted && !queue->watched_routines) return launch_with_snapshot(queue, work);
        break;
    case COMMAND_COPY:
        if (goes_through_host(work->copy)) return copy_through_host(queue, work);
        break;
    case COMMAND_WAIT:
        if (work->event->device->backend != queue->device->backend)
            return wait_for_other_backend(work->event);
        break;
    case COMMAND_RECORD: return record(queue, work);
    case COMMAND_ENTER:
        status = enter_routine(queue, work->enter.routine);
        return status == GW_OK ? GW_OK : leave_routine(queue, status);
    case COMMAND_LEAVE: return leave_routine(queue, GW_OK);
    case COMMAND_FILL:
    case COMMAND_CALL: break;
    }
    if (queue->trace && !queue->watched_routines) return issue_traced(queue, work);
    status = gw_core_issue(queue->device, queue->handle, work);
    return status == GW_OK ? GW_OK : leave_routine(queue, status);
}

gw_status gw_queue_call(gw_queue *queue, void (*function)(void *context), void *context)
{
    if (!queue) return gw_core_null("gw_queue_call", "the queue");
    gw_status status = gw_core_queue_begin(queue);
    if (status != GW_OK) return status;
    status = !function ? gw_core_null("gw_queue_call", "the function")
             : !queue->device->table->call
                 ? gw_core_refuse_lack(queue->device, "gw_queue_call")
                 : gw_core_submit(queue, &(command){COMMAND_CALL, .call = {function, context}});
    return gw_core_queue_end(queue, status);
}

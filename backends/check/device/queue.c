/* Queues and events. Work runs only when the host waits for it, or for something that needs it. */
#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct gw_backend_queue {
    TAILQ_ENTRY(gw_backend_queue) link;
    const gw_backend_device *device;
    unsigned number;
    task *first, *last;
    queue_clock clock;
    stamp horizon;
    bool was_polled, skips_work, is_rehearsing;
    failure kept;
};

/* One recording of an event. */
typedef struct mark {
    unsigned references;
    gw_backend_queue *queue; /* NULL once it is reached */
    queue_clock clock;
    struct timespec time;
    bool was_polled;
} mark;

struct gw_backend_event {
    checker *owner;
    mark *latest;
};

static gw_status out_of_memory(void)
{
    return gw_fail(GW_ERROR_MEMORY, "out of host memory for the check device's work");
}

/* ---- The lock ---- */

void gw_check_lock(checker *self)
{
    pthread_mutex_lock(&self->lock);
    self->lock_holder = pthread_self();
}

void gw_check_unlock(checker *self)
{
    self->lock_holder = (pthread_t){0};
    pthread_mutex_unlock(&self->lock);
}

bool gw_check_is_inside(const checker *self)
{
    return pthread_equal(self->lock_holder, pthread_self());
}

/* ---- Failures ---- */

static void keep(failure *kept, gw_status status, const char *message)
{
    const size_t length = strlen(kept->message), room = sizeof kept->message - length;
    if (kept->status == GW_OK) kept->status = status;
    if (length > 0 && strlen(message) + 1 >= room)
        kept->untold++;
    else
        snprintf(kept->message + length, room, "%s%s", length > 0 ? "\n" : "", message);
}

void gw_check_deliver_reports(checker *self)
{
    unsigned number = 0;
    for (const report *text; (text = gw_check_next_report(&self->reports, &number));) {
        gw_backend_queue *queue = TAILQ_FIRST(&self->queues);
        while (queue && queue->number != number) queue = TAILQ_NEXT(queue, link);
        const finding *const found = text->found;
        if (is_warning(found->kind) && !found->is_fatal && !(queue && queue->device->is_strict)) continue;
        failure *const kept = queue ? &queue->kept : &self->of_host;
        /* A program may print this, and CUDA's rule is that it hears of a failed assert. */
        if (!gw_check_has_log() || found->kind == FAILED_ASSERT)
            keep(kept, GW_ERROR_KERNEL, text->message);
        else if (kept->status == GW_OK)
            keep(kept, GW_ERROR_KERNEL,
                 "the check device found a fault; gridwork check reports it at the end");
    }
}

static gw_status hand_over(checker *self, gw_backend_queue *queue)
{
    failure *const kept = self->of_host.status != GW_OK ? &self->of_host : &queue->kept;
    const gw_status status = kept->status;
    if (kept->untold > 0)
        gw_fail(status, "%s\nand %u more, which gridwork check lists", kept->message, kept->untold);
    else if (status != GW_OK)
        gw_fail(status, "%s", kept->message);
    kept->status = GW_OK, kept->untold = 0, kept->message[0] = '\0';
    queue->skips_work = false;
    return status;
}

/* ---- Running ---- */

static void drop_mark(mark *old)
{
    if (!old || --old->references > 0) return;
    free(old->clock.reached);
    free(old);
}

static void free_task(task *work)
{
    if (work->kind == LAUNCH) free(work->launch.arguments);
    if (work->kind == REACH_MARK || work->kind == AWAIT_MARK) drop_mark(work->mark);
    free(work);
}

static void refuse(checker *self, gw_backend_queue *queue, const task *work, gw_status status)
{
    if (work->kind == LAUNCH) gw_fail(status, "%s: %s", work->launch.code.kernel->name, gw_last_error());
    keep(&queue->kept, status, gw_last_error());
    gw_check_log_refusal(&self->reports, &work->caller);
    queue->skips_work = true;
}

/* It is the host's own code, so device memory is closed to it. A later copy's guard is no concern of its. */
static void run_call(checker *self, const task *work)
{
    gw_check_close_regions(&self->space, false);
    self->is_in_host_call = true;
    work->call.function(work->call.context);
    self->is_in_host_call = false;
}

static void run_work(checker *self, gw_backend_queue *queue, task *work)
{
    gw_check_lower_guards(self, work);
    if (work->kind == HOST_CALL) {
        if (!queue->skips_work) run_call(self, work);
        free_task(work);
        return;
    }
    work->has_company = self->queues_with_work > (queue->first ? 1U : 0U);
    const bool is_skipped = queue->skips_work && work->kind != RETIRE;
    if (is_skipped || !gw_check_begin_task(&self->order, work, &queue->clock, &queue->horizon)) {
        if (!is_skipped) refuse(self, queue, work, out_of_memory());
        gw_check_skip_task(&self->space, work);
        free_task(work);
        return;
    }
    if (!work->has_company && !self->order.has_fine_order) gw_check_forget_past(self);
    const gw_status status = gw_check_run_task(self, work);
    if (status != GW_OK && status != GW_ERROR_KERNEL) refuse(self, queue, work, status);
    if (status == GW_ERROR_KERNEL && work->kind == LAUNCH && work->launch.is_rehearsal) return;
    if (status != GW_OK ||
        (!queue->device->keeps_going && gw_check_has_findings(&self->reports, queue->number)))
        queue->skips_work = true;
}

static void run_next(checker *self, gw_backend_queue *queue);

static void run_until(checker *self, const mark *goal)
{
    while (goal->queue) run_next(self, goal->queue);
}

static void run_next(checker *self, gw_backend_queue *queue)
{
    task *const work = queue->first;
    if (work->kind == AWAIT_MARK) run_until(self, work->mark);
    queue->first = work->next;
    if (!queue->first) self->queues_with_work--;
    if (work->kind != REACH_MARK && work->kind != AWAIT_MARK) {
        run_work(self, queue, work);
        return;
    }
    mark *const point = work->mark;
    if (work->kind == REACH_MARK) {
        point->queue = NULL;
        clock_gettime(CLOCK_MONOTONIC, &point->time);
    }
    const queue_clock own = {&(queue_progress){queue->number, self->order.now}, 1};
    if (!(work->kind == REACH_MARK ? gw_check_join_clock(&self->order, &point->clock, &queue->clock) &&
                                         gw_check_join_clock(&self->order, &point->clock, &own)
                                   : gw_check_join_clock(&self->order, &queue->clock, &point->clock)))
        refuse(self, queue, work, out_of_memory());
    free_task(work);
}

/* Before the host goes on. */
static void end_wait(checker *self)
{
    const bool runs_all = gw_check_findings_await_queues(&self->reports);
    for (gw_backend_queue *queue = TAILQ_FIRST(&self->queues); runs_all && queue;
         queue = TAILQ_NEXT(queue, link))
        while (queue->first) run_next(self, queue);
    gw_check_deliver_reports(self);
    gw_check_hide_progress(&self->reports);
    /* Closing large allocations and opening them again would take longer than work that is not checked. */
    if (!self->cpu.table || self->has_checked_launch) gw_check_close_regions(&self->space, false);
    self->has_checked_launch = false;
    gw_check_raise_guards(self);
    if (self->queues_with_work > 0) return;
    gw_check_forget_tasks(&self->order);
    gw_check_forget_past(self);
}

gw_status gw_check_wait(gw_backend_queue *queue)
{
    checker *const self = queue->device->owner;
    gw_check_lock(self);
    while (queue->first) run_next(self, queue);
    end_wait(self);
    const gw_status status = hand_over(self, queue);
    gw_check_unlock(self);
    return status;
}

/* A program that asks once must cope with "not yet", and one that keeps asking must get on. */
gw_status gw_check_poll(gw_backend_queue *queue)
{
    checker *const self = queue->device->owner;
    gw_check_lock(self);
    const bool is_early = queue->first && !queue->was_polled;
    queue->was_polled = true;
    gw_check_unlock(self);
    return is_early ? GW_NOT_READY : gw_check_wait(queue);
}

void gw_check_report_missing_waits(checker *self)
{
    for (const gw_backend_queue *queue = TAILQ_FIRST(&self->queues); queue; queue = TAILQ_NEXT(queue, link)) {
        const task *work = queue->first;
        while (work && work->kind != LAUNCH && work->kind != COPY) work = work->next;
        finding *const found =
            work ? gw_check_add_host_finding(&self->reports, NEVER_RAN,
                                             work->kind == COPY ? "copy" : "launch", &work->caller)
                 : NULL;
        if (found && work->kind == LAUNCH)
            gw_check_add_detail(found, ", of %s", work->launch.code.kernel->name);
        if (found)
            gw_check_add_detail(found, ", which never ran: the program ended without waiting for its queue");
    }
}

/* ---- Submitting ---- */

static task *new_task(const task *model)
{
    task *const work = malloc(sizeof *work);
    if (!work) return NULL;
    *work = *model;
    /* That would take longer than a brief launch does. */
    if (work->kind != LAUNCH || work->launch.coverage != NO_GROUPS) gw_check_capture_stack(&work->caller);
    return work;
}

static void append_locked(checker *self, gw_backend_queue *queue, task *work)
{
    work->queue_number = queue->number;
    work->is_hurried = queue->device->is_quick;
    work->submitted = self->order.now;
    if (!queue->first) self->queues_with_work++;
    *(queue->first ? &queue->last->next : &queue->first) = work;
    queue->last = work;
    queue->was_polled = false;
}

static gw_status submit(gw_backend_queue *queue, const task *model)
{
    checker *const self = queue->device->owner;
    task *const work = new_task(model);
    if (!work) return out_of_memory();
    gw_check_lock(self);
    append_locked(self, queue, work);
    if (work->kind == COPY) gw_check_add_guard(self, work);
    gw_check_unlock(self);
    return GW_OK;
}

gw_status gw_check_copy_rows(gw_backend_queue *queue, const gw_rows *rows)
{
    return submit(queue, &(task){.kind = COPY, .memory.rows = *rows});
}

gw_status gw_check_copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes)
{
    return gw_check_copy_rows(queue, &(gw_rows){.to = to, .from = from, .bytes = bytes, .count = 1});
}

gw_status gw_check_fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    return submit(queue,
                  &(task){.kind = FILL, .memory = {{.to = pointer, .bytes = bytes, .count = 1}, byte}});
}

gw_status gw_check_retire(gw_backend_queue *queue, void *pointer)
{
    return submit(queue, &(task){.kind = RETIRE, .memory.rows.to = pointer});
}

gw_status gw_check_call(gw_backend_queue *queue, void (*function)(void *context), void *context)
{
    return submit(queue, &(task){.kind = HOST_CALL, .call = {function, context}});
}

static gw_status dispatch(gw_backend_queue *queue, const gw_backend_kernel *kernel,
                          const gw_geometry *geometry, const void *arguments, bool is_cooperative)
{
    enum { ALIGNMENT = 256 };
    const gw_backend_device *const device = queue->device;
    gw_check_lock(device->owner);
    coverage covered = gw_check_choose_coverage(device, kernel, geometry);
    /* Groups that wait for one another cannot be parted between two backends. */
    if (is_cooperative && covered == SAMPLE_OF_GROUPS) covered = ALL_GROUPS;
    const uint32_t seed = kernel->tally->launches;
    gw_check_unlock(device->owner);
    if (covered == NO_GROUPS && queue->is_rehearsing) return GW_OK;

    const size_t bytes = kernel->kernel->argument_bytes;
    void *copy = NULL;
    if (posix_memalign(&copy, ALIGNMENT, bytes + 1) != 0) return out_of_memory();
    if (bytes > 0) memcpy(copy, arguments, bytes);
    const gw_status status =
        submit(queue, &(task){.kind = LAUNCH,
                              .launch = {*kernel, *geometry, copy, device->is_reversed, queue->is_rehearsing,
                                         is_cooperative, covered, seed, device->patience}});
    if (status != GW_OK) free(copy);
    return status;
}

gw_status gw_check_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments)
{
    return dispatch(queue, kernel, geometry, arguments, false);
}

gw_status gw_check_dispatch_grid(gw_backend_queue *queue, gw_backend_kernel *kernel,
                                 const gw_geometry *geometry, const void *arguments)
{
    return dispatch(queue, kernel, geometry, arguments, true);
}

bool gw_check_set_rehearsal(gw_backend_queue *queue, bool is_on)
{
    queue->is_rehearsing = is_on && queue->device->rehearses;
    return queue->device->rehearses;
}

/* ---- Events ---- */

gw_status gw_check_create_event(gw_backend_device *device, gw_backend_event **event)
{
    *event = malloc(sizeof **event);
    if (!*event) return out_of_memory();
    **event = (gw_backend_event){.owner = device->owner};
    return GW_OK;
}

gw_status gw_check_destroy_event(gw_backend_event *event)
{
    gw_check_lock(event->owner);
    drop_mark(event->latest);
    gw_check_unlock(event->owner);
    free(event);
    return GW_OK;
}

gw_status gw_check_record_event(gw_backend_queue *queue, gw_backend_event *event)
{
    checker *const self = queue->device->owner;
    mark *const point = malloc(sizeof *point);
    task *const work = point ? new_task(&(task){.kind = REACH_MARK, .mark = point}) : NULL;
    if (!work) {
        free(point);
        return out_of_memory();
    }
    *point = (mark){.references = 2, .queue = queue};
    gw_check_lock(self);
    drop_mark(event->latest);
    event->latest = point;
    append_locked(self, queue, work);
    gw_check_unlock(self);
    return GW_OK;
}

gw_status gw_check_queue_wait_event(gw_backend_queue *queue, gw_backend_event *event)
{
    checker *const self = queue->device->owner;
    task *const work = new_task(&(task){.kind = AWAIT_MARK});
    if (!work) return out_of_memory();
    gw_check_lock(self);
    work->mark = event->latest;
    work->mark->references++;
    append_locked(self, queue, work);
    gw_check_unlock(self);
    return GW_OK;
}

static struct timespec time_of(const gw_backend_event *event)
{
    checker *const self = event->owner;
    gw_check_lock(self);
    run_until(self, event->latest);
    end_wait(self);
    const struct timespec time = event->latest->time;
    gw_check_unlock(self);
    return time;
}

gw_status gw_check_wait_event(gw_backend_event *event)
{
    time_of(event);
    return GW_OK;
}

/* As gw_check_poll(). */
gw_status gw_check_poll_event(gw_backend_event *event)
{
    gw_check_lock(event->owner);
    const bool is_early = event->latest->queue && !event->latest->was_polled;
    event->latest->was_polled = true;
    gw_check_unlock(event->owner);
    return is_early ? GW_NOT_READY : gw_check_wait_event(event);
}

gw_status gw_check_elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds)
{
    const struct timespec from = time_of(start), to = time_of(end);
    *seconds = (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) * 1e-9;
    return GW_OK;
}

/* ---- Lifetime ---- */

gw_status gw_check_create_queue(gw_backend_device *device, const gw_queue_options *options,
                                gw_backend_queue **created)
{
    (void)options;
    checker *const self = device->owner;
    gw_backend_queue *const queue = *created = malloc(sizeof *queue);
    if (!queue) return out_of_memory();
    gw_check_lock(self);
    *queue = (gw_backend_queue){.device = device, .number = ++self->queues_created};
    TAILQ_INSERT_TAIL(&self->queues, queue, link);
    gw_check_unlock(self);
    return GW_OK;
}

gw_status gw_check_destroy_queue(gw_backend_queue *queue)
{
    checker *const self = queue->device->owner;
    gw_check_lock(self);
    TAILQ_REMOVE(&self->queues, queue, link);
    gw_check_unlock(self);
    free(queue->clock.reached);
    free(queue);
    return GW_OK;
}

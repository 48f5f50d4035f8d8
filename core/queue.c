#include "queue.h"

#include "fork.h"
#include "recording.h"

#include <gridwork/internal/refusal.h>
#include <stdlib.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t visitor_left = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, gw_queue) queues;

static void lock_list(void)
{
    pthread_mutex_lock(&list_lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&list_lock);
}

static void init_locks(gw_queue *queue)
{
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&queue->submit_lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_mutex_init(&queue->wait_lock, NULL);
    pthread_mutex_init(&queue->failure_lock, NULL);
}

static void mark_busy_locked(gw_queue *queue)
{
    if (!queue->is_busy) LIST_INSERT_HEAD(&queue->device->busy_queues, queue, among_busy);
    queue->is_busy = true;
}

void gw_core_mark_busy(gw_queue *queue)
{
    lock_list();
    mark_busy_locked(queue);
    unlock_list();
}

static void expose(gw_queue *queue)
{
    lock_list();
    queue->is_exposed = true;
    mark_busy_locked(queue);
    unlock_list();
}

static void enlist(gw_queue *queue)
{
    lock_list();
    LIST_INSERT_HEAD(&queues, queue, among_all);
    mark_busy_locked(queue);
    unlock_list();
}

static void delist(gw_queue *queue)
{
    lock_list();
    while (queue->visitors > 0) pthread_cond_wait(&visitor_left, &list_lock);
    LIST_REMOVE(queue, among_all);
    if (queue->is_busy) LIST_REMOVE(queue, among_busy);
    unlock_list();
}

/* `options` is NULL to wrap `stream`. */
static gw_queue *create(gw_device *device, const gw_queue_options *options, void *stream)
{
    bool is_traced;
    if (gw_core_device_usable(device) != GW_OK || gw_core_trace_start(&is_traced) != GW_OK) return NULL;
    gw_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        gw_fail(GW_ERROR_MEMORY, "out of host memory while creating a queue");
        return NULL;
    }
    const gw_status status = options ? device->table->create_queue(device->handle, options, &queue->handle)
                                     : device->table->wrap_queue(device->handle, stream, &queue->handle);
    if (gw_core_device_note(device, status) != GW_OK) {
        free(queue);
        return NULL;
    }
    queue->device = device;
    init_locks(queue);
    if (is_traced)
        queue->trace = gw_core_trace_queue(device, queue->handle,
                                           device->table->runs_at_once && options && !options->async);
    queue->snapshots.is_wanted = gw_core_takes_snapshots();
    queue->is_exposed = !options;
    enlist(queue);
    if (is_traced && !queue->trace) {
        gw_queue_destroy(queue);
        gw_fail(GW_ERROR_MEMORY, "out of host memory while creating a queue");
        return NULL;
    }
    return queue;
}

gw_queue *gw_queue_create_sized(gw_device *device, const gw_queue_options *options, size_t options_size)
{
    if (!device) {
        gw_core_null("gw_queue_create", "the device");
        return NULL;
    }
    gw_queue_options known = {0};
    if (options && gw_read_struct("gw_queue_options", &known, sizeof known, options, options_size) != GW_OK)
        return NULL;
    return create(device, &known, NULL);
}

gw_queue *gw_queue_wrap(gw_device *device, void *stream)
{
    if (!device) {
        gw_core_null("gw_queue_wrap", "the device");
        return NULL;
    }
    if (device->table->wrap_queue) return create(device, NULL, stream);
    if (!stream) return create(device, &(gw_queue_options){0}, NULL);
    gw_fail(GW_ERROR_INVALID, "gw_queue_wrap: %s has no streams but NULL, the default one", device->name);
    return NULL;
}

void *gw_queue_native(const gw_queue *queue)
{
    if (!queue) gw_core_null("gw_queue_native", "the queue");
    if (!queue || !queue->device->table->native_queue) return NULL;
    expose((gw_queue *)queue);
    return queue->device->table->native_queue(queue->handle);
}

/* The caller holds failure_lock. */
static void keep_locked(gw_queue *queue, gw_status status)
{
    if (status == GW_OK || status == GW_NOT_READY) return;
    gw_core_device_note(queue->device, status);
    if (queue->failure != GW_OK) return;
    gw_core_save_error(&queue->failure_text);
    if (queue->trace) gw_core_trace_failure(queue->device);
    queue->failure = status;
}

static void keep(gw_queue *queue, gw_status status)
{
    if (status == GW_OK) return;
    pthread_mutex_lock(&queue->failure_lock);
    keep_locked(queue, status);
    pthread_mutex_unlock(&queue->failure_lock);
}

/* Makes the kept failure the calling thread's. The caller holds failure_lock. */
static gw_status recall_locked(const gw_queue *queue)
{
    if (queue->failure == GW_OK) return gw_core_device_usable(queue->device);
    gw_core_restore_error(&queue->failure_text);
    return queue->failure;
}

static bool reachable(const gw_queue *queue)
{
    return !queue->device->backend->inherited;
}

/* The caller holds wait_lock. */
static void drain_locked(gw_queue *queue)
{
    allocation *const done_with = gw_core_take_held(&queue->held);
    if (reachable(queue))
        keep(queue,
             queue->trace ? gw_core_trace_wait(queue->trace) : queue->device->table->wait(queue->handle));
    for (gw_queue *branch = queue->branches; branch; branch = branch->next_branch)
        keep(queue, gw_queue_wait(branch));
    if (done_with) keep(queue, gw_core_release(done_with));
}

void gw_core_drain_queue(gw_queue *queue)
{
    pthread_mutex_lock(&queue->wait_lock);
    drain_locked(queue);
    pthread_mutex_unlock(&queue->wait_lock);
}

gw_status gw_queue_wait(gw_queue *queue)
{
    if (!queue) return gw_core_null("gw_queue_wait", "the queue");
    if (queue->recording) return gw_core_refuse_recording(queue, "gw_queue_wait");
    pthread_mutex_lock(&queue->wait_lock);
    drain_locked(queue);
    pthread_mutex_lock(&queue->failure_lock);
    const gw_status status = recall_locked(queue);
    queue->failure = GW_OK;
    pthread_mutex_unlock(&queue->failure_lock);
    pthread_mutex_unlock(&queue->wait_lock);
    return status;
}

gw_status gw_queue_status(gw_queue *queue)
{
    if (!queue) return gw_core_null("gw_queue_status", "the queue");
    if (queue->recording) return gw_core_refuse_recording(queue, "gw_queue_status");
    const uint64_t so_far = queue->trace ? gw_core_trace_mark(queue->trace) : 0;
    pthread_mutex_lock(&queue->failure_lock);
    gw_status status = recall_locked(queue);
    if (status == GW_OK) {
        status = queue->device->table->poll(queue->handle);
        for (gw_queue *branch = queue->branches; branch && status == GW_OK; branch = branch->next_branch)
            status = gw_queue_wait(branch); /* which has ended too */
        keep_locked(queue, status);
    }
    pthread_mutex_unlock(&queue->failure_lock);
    if (so_far && status == GW_OK) gw_core_trace_reached(so_far);
    return status;
}

gw_status gw_queue_destroy(gw_queue *queue)
{
    if (!queue) return GW_OK;
    if (queue->recording) gw_core_leave_recording(queue);
    gw_core_drop_scratch(queue->scratch, queue);
    gw_status status = gw_queue_wait(queue);
    delist(queue);
    for (gw_queue *branch = queue->branches, *next; branch; branch = next) {
        next = branch->next_branch;
        gw_queue_destroy(branch);
    }
    gw_core_trace_queue_destroy(queue->trace);
    gw_core_snapshot_hang_up(&queue->snapshots);
    if (reachable(queue)) {
        message earlier;
        gw_core_save_error(&earlier);
        const gw_status destroyed = queue->device->table->destroy_queue(queue->handle);
        if (status == GW_OK)
            status = gw_core_device_note(queue->device, destroyed);
        else
            gw_core_restore_error(&earlier);
    }
    pthread_mutex_destroy(&queue->submit_lock);
    pthread_mutex_destroy(&queue->wait_lock);
    pthread_mutex_destroy(&queue->failure_lock);
    free(queue);
    return status;
}

gw_device *gw_queue_device(const gw_queue *queue)
{
    if (!queue) gw_core_null("gw_queue_device", "the queue");
    return queue ? queue->device : NULL;
}

gw_status gw_core_queue_begin(gw_queue *queue)
{
    pthread_mutex_lock(&queue->submit_lock);
    if (!queue->is_busy) gw_core_mark_busy(queue);
    gw_status status;
    if (queue->failure == GW_OK) {
        status = gw_core_device_usable(queue->device);
    } else {
        pthread_mutex_lock(&queue->failure_lock);
        status = recall_locked(queue);
        pthread_mutex_unlock(&queue->failure_lock);
    }
    queue->open_calls += status == GW_OK;
    if (status == GW_OK) return GW_OK;
    if (queue->recording) gw_core_spoil_recording(queue, status);
    pthread_mutex_unlock(&queue->submit_lock);
    return status;
}

gw_status gw_core_queue_end(gw_queue *queue, gw_status status)
{
    gw_core_queue_refuse(queue, status);
    queue->open_calls--;
    atomic_store_explicit(&queue->submissions, queue->submissions + 1, memory_order_release);
    pthread_mutex_unlock(&queue->submit_lock);
    return status;
}

void gw_impl_note_refusal(gw_device *device)
{
    if (device->table->note_refusal) device->table->note_refusal();
}

gw_status gw_core_queue_refuse(gw_queue *queue, gw_status status)
{
    if (status == GW_OK || (queue->recording && gw_core_spoil_recording(queue, status))) return status;
    if (queue->failure == GW_OK) gw_impl_note_refusal(queue->device);
    keep(queue, status);
    return status;
}

gw_status gw_core_refuse_recording(gw_queue *queue, const char *call)
{
    return gw_core_queue_refuse(
        queue, gw_fail(GW_ERROR_INVALID, "%s cannot be recorded in a graph; call gw_graph_end first", call));
}

/* Later frees pass over a queue that has had no work since the wait which followed `submissions`. A failed
 * wait vouches for nothing. The caller holds list_lock. */
static void mark_idle_locked(gw_queue *queue, uint64_t submissions)
{
    if (queue->is_exposed || queue->held.first || queue->failure != GW_OK) return;
    if (pthread_mutex_trylock(&queue->submit_lock) != 0) return;
    if (queue->submissions == submissions && queue->open_calls == 0) {
        LIST_REMOVE(queue, among_busy);
        queue->is_busy = false;
    }
    pthread_mutex_unlock(&queue->submit_lock);
}

/* Lets go of list_lock while it waits. Gives the next busy queue. */
static gw_queue *visit_locked(gw_queue *queue)
{
    const uint64_t submissions = queue->submissions;
    queue->visitors++;
    unlock_list();
    gw_core_drain_queue(queue);
    lock_list();
    gw_queue *const next = LIST_NEXT(queue, among_busy);
    if (--queue->visitors == 0) {
        mark_idle_locked(queue, submissions);
        pthread_cond_broadcast(&visitor_left);
    }
    return next;
}

static bool drain_some(const gw_device *hardware, bool only_holding)
{
    bool drained = false;
    message earlier;
    gw_core_save_error(&earlier);
    lock_list();
    for (const gw_device *device = gw_core_newest_device(); device; device = device->next) {
        if (hardware && !gw_core_same_hardware(device, hardware)) continue;
        for (gw_queue *queue = LIST_FIRST(&device->busy_queues); queue;) {
            const bool is_wanted = !only_holding || queue->held.first;
            drained |= is_wanted;
            queue = is_wanted ? visit_locked(queue) : LIST_NEXT(queue, among_busy);
        }
    }
    unlock_list();
    gw_core_restore_error(&earlier);
    return drained;
}

void gw_core_drain_queues(const gw_device *device)
{
    drain_some(device, false);
}

bool gw_core_drain_holding_queues(void)
{
    return drain_some(NULL, true);
}

static void renew_locks(void)
{
    pthread_cond_init(&visitor_left, NULL);
    for (gw_queue *queue = LIST_FIRST(&queues); queue; queue = LIST_NEXT(queue, among_all)) {
        init_locks(queue);
        queue->visitors = queue->open_calls = 0;
        /* Another thread may have been writing one. */
        for (size_t i = 0; i < REMEMBERED_PLANS; i++) queue->plans[i].kernel = NULL;
    }
    unlock_list();
}

AROUND_FORKS(lock_list, unlock_list, renew_locks)

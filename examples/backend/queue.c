#include "queue.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* One recording of an event. It outlives the event while tasks refer to it. */
typedef struct mark {
    unsigned users;
    bool is_reached;
    struct timespec time;
} mark;

struct gw_backend_event {
    mark *latest;
};

typedef struct task {
    _Alignas(256) unsigned char arguments[GW_MAX_ARGUMENT_BYTES];
    struct task *next;
    enum { COPY, FILL, LAUNCH, REACH, AWAIT } kind;
    unsigned char byte;
    void *to;
    const void *from;
    size_t bytes;
    const gw_backend_kernel *kernel;
    gw_geometry geometry;
    mark *mark;
} task;

struct gw_backend_queue {
    pthread_t thread;
    relay_scheduler *scheduler;
    task *first, *last; /* the first stays here while it runs */
    bool is_closing;
    gw_status failure; /* until it is reported, later work is skipped */
    char message[1024];
};

/* One lock guards all queues, events and marks. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static gw_status out_of_memory(void)
{
    return gw_fail(GW_ERROR_MEMORY, "the relay backend is out of host memory");
}

/* ---- With the lock held ---- */

static mark *hold(mark *used)
{
    used->users++;
    return used;
}

static void drop(mark *used)
{
    if (used && --used->users == 0) free(used);
}

static struct timespec await_and_drop(mark *awaited)
{
    while (!awaited->is_reached) pthread_cond_wait(&changed, &lock);
    const struct timespec time = awaited->time;
    drop(awaited);
    return time;
}

static void run_work(gw_backend_queue *queue, const task *work)
{
    gw_status status = GW_OK;
    pthread_mutex_unlock(&lock);
    if (work->kind == COPY) memcpy(work->to, work->from, work->bytes);
    if (work->kind == FILL) memset(work->to, work->byte, work->bytes);
    if (work->kind == LAUNCH)
        status = relay_run(queue->scheduler, work->kernel, &work->geometry, work->arguments);
    pthread_mutex_lock(&lock);
    queue->failure = status;
    if (status != GW_OK) snprintf(queue->message, sizeof queue->message, "%s", gw_last_error());
}

/* Marks are never skipped: other queues may be waiting for them. */
static void run(gw_backend_queue *queue, const task *work)
{
    if (work->kind == REACH) {
        clock_gettime(CLOCK_MONOTONIC, &work->mark->time);
        work->mark->is_reached = true;
        drop(work->mark);
    } else if (work->kind == AWAIT) {
        await_and_drop(work->mark);
    } else if (queue->failure == GW_OK) {
        run_work(queue, work);
    }
}

static gw_status append(gw_backend_queue *queue, const task *work)
{
    task *const stored = aligned_alloc(_Alignof(task), sizeof *stored);
    if (!stored) return out_of_memory();
    *stored = *work;
    if (stored->mark) hold(stored->mark);
    *(queue->first ? &queue->last->next : &queue->first) = stored;
    queue->last = stored;
    pthread_cond_broadcast(&changed);
    return GW_OK;
}

static gw_status report(gw_backend_queue *queue)
{
    const gw_status failure = queue->failure;
    queue->failure = GW_OK;
    return failure == GW_OK ? GW_OK : gw_fail(failure, "%s", queue->message);
}

/* ---- Queues ---- */

static void *serve(void *context)
{
    gw_backend_queue *const queue = context;
    pthread_mutex_lock(&lock);
    while (queue->first || !queue->is_closing) {
        task *const work = queue->first;
        if (!work) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        run(queue, work);
        queue->first = work->next;
        free(work);
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

gw_status relay_create_queue(gw_backend_device *device, const gw_queue_options *options,
                             gw_backend_queue **queue)
{
    (void)options;
    *queue = calloc(1, sizeof **queue);
    if (!*queue) return out_of_memory();
    (*queue)->scheduler = relay_create_scheduler(device->stack_bytes);
    if ((*queue)->scheduler && pthread_create(&(*queue)->thread, NULL, serve, *queue) == 0) return GW_OK;
    relay_destroy_scheduler((*queue)->scheduler);
    free(*queue);
    return out_of_memory();
}

gw_status relay_destroy_queue(gw_backend_queue *queue)
{
    pthread_mutex_lock(&lock);
    queue->is_closing = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    pthread_join(queue->thread, NULL);
    relay_destroy_scheduler(queue->scheduler);
    free(queue);
    return GW_OK;
}

gw_status relay_wait(gw_backend_queue *queue)
{
    pthread_mutex_lock(&lock);
    while (queue->first) pthread_cond_wait(&changed, &lock);
    const gw_status status = report(queue);
    pthread_mutex_unlock(&lock);
    return status;
}

gw_status relay_poll(gw_backend_queue *queue)
{
    pthread_mutex_lock(&lock);
    const gw_status status = queue->first ? GW_NOT_READY : report(queue);
    pthread_mutex_unlock(&lock);
    return status;
}

static gw_status submit(gw_backend_queue *queue, const task *work)
{
    pthread_mutex_lock(&lock);
    const gw_status status = append(queue, work);
    pthread_mutex_unlock(&lock);
    return status;
}

gw_status relay_copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes)
{
    return submit(queue, &(task){.kind = COPY, .to = to, .from = from, .bytes = bytes});
}

gw_status relay_fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    return submit(queue, &(task){.kind = FILL, .to = pointer, .byte = byte, .bytes = bytes});
}

gw_status relay_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                         const void *arguments)
{
    task work = {.kind = LAUNCH, .kernel = kernel, .geometry = *geometry};
    if (kernel->kernel->argument_bytes) memcpy(work.arguments, arguments, kernel->kernel->argument_bytes);
    return submit(queue, &work);
}

/* ---- Events ---- */

gw_status relay_create_event(gw_backend_device *device, gw_backend_event **event)
{
    (void)device;
    *event = calloc(1, sizeof **event);
    return *event ? GW_OK : out_of_memory();
}

gw_status relay_destroy_event(gw_backend_event *event)
{
    pthread_mutex_lock(&lock);
    drop(event->latest);
    pthread_mutex_unlock(&lock);
    free(event);
    return GW_OK;
}

gw_status relay_record_event(gw_backend_queue *queue, gw_backend_event *event)
{
    mark *const fresh = calloc(1, sizeof *fresh);
    if (!fresh) return out_of_memory();
    pthread_mutex_lock(&lock);
    const gw_status status = append(queue, &(task){.kind = REACH, .mark = hold(fresh)});
    drop(status == GW_OK ? event->latest : fresh);
    if (status == GW_OK) event->latest = fresh;
    pthread_mutex_unlock(&lock);
    return status;
}

gw_status relay_queue_wait_event(gw_backend_queue *queue, gw_backend_event *event)
{
    pthread_mutex_lock(&lock);
    const gw_status status = append(queue, &(task){.kind = AWAIT, .mark = event->latest});
    pthread_mutex_unlock(&lock);
    return status;
}

static struct timespec time_of(gw_backend_event *event)
{
    pthread_mutex_lock(&lock);
    const struct timespec time = await_and_drop(hold(event->latest));
    pthread_mutex_unlock(&lock);
    return time;
}

gw_status relay_wait_event(gw_backend_event *event)
{
    time_of(event);
    return GW_OK;
}

gw_status relay_elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds)
{
    const struct timespec from = time_of(start), to = time_of(end);
    *seconds = (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) * 1e-9;
    return GW_OK;
}

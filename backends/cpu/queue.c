#include "queue.h"

#include "grid.h"
#include "task.h"
#include "team.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* Submitting to a full async queue waits for room, as it does on a GPU. */
enum { BACKLOG = 1024 };

struct gw_backend_queue {
    LIST_ENTRY(gw_backend_queue) link; /* guarded by list_lock */
    char *backlog;                     /* a ring of stored tasks; NULL in a plain queue */
    gw_backend_graph *graph;           /* that takes its tasks instead, or NULL */
    pthread_t thread;
    uint32_t threads;
    bool lost_thread; /* at a fork */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t task_added, task_ended;
    uint64_t added, ended;
    bool closing;
    gw_status failure; /* of a stored task; until it is reported, later ones are skipped */
    char message[GW_CPU_MESSAGE_BYTES];
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, gw_backend_queue) queues;

/* ---- Running tasks ---- */

static stored_task *slot_at(const gw_backend_queue *queue, uint64_t number)
{
    return (void *)(queue->backlog + number % BACKLOG * LARGEST_TASK_BYTES);
}

static void fail_locked(gw_backend_queue *queue, gw_status status, const char *message)
{
    if (queue->failure != GW_OK) return;
    queue->failure = status;
    snprintf(queue->message, sizeof queue->message, "%s", message);
}

static void end_task_locked(gw_backend_queue *queue)
{
    queue->ended++;
    pthread_cond_broadcast(&queue->task_ended);
}

static void *serve(void *context)
{
    gw_backend_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    for (;;) {
        while (queue->ended == queue->added && !queue->closing)
            pthread_cond_wait(&queue->task_added, &queue->lock);
        if (queue->ended == queue->added) break;

        const task *work = &slot_at(queue, queue->ended)->task;
        /* Marks are never skipped: others may be waiting for them. */
        const bool skip = queue->failure != GW_OK && work->kind != REACH_MARK && work->kind != AWAIT_MARK;
        pthread_mutex_unlock(&queue->lock);
        const gw_status status = skip ? GW_OK : gw_cpu_run_task(work);
        pthread_mutex_lock(&queue->lock);
        if (status != GW_OK) fail_locked(queue, status, gw_last_error());
        end_task_locked(queue);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static gw_status run_now(gw_backend_queue *queue, const task *work)
{
    /* Counted, because other threads may wait for this queue meanwhile. */
    pthread_mutex_lock(&queue->lock);
    queue->added++;
    pthread_mutex_unlock(&queue->lock);
    const gw_status status = gw_cpu_run_task(work);
    pthread_mutex_lock(&queue->lock);
    end_task_locked(queue);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

static void store(gw_backend_queue *queue, const task *work)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->added - queue->ended == BACKLOG) pthread_cond_wait(&queue->task_ended, &queue->lock);
    gw_cpu_store_task(slot_at(queue, queue->added++), work);
    pthread_cond_signal(&queue->task_added);
    pthread_mutex_unlock(&queue->lock);
}

static gw_status refuse_lost_thread(void)
{
    return gw_fail(GW_ERROR_INVALID,
                   "an async queue's thread stays in the parent at a fork; create a new queue in the child");
}

static gw_status submit(gw_backend_queue *queue, const task *work)
{
    if (queue->graph) return gw_cpu_add_to_graph(queue->graph, work);
    if (!queue->backlog) return run_now(queue, work);
    if (queue->lost_thread) return refuse_lost_thread();
    store(queue, work);
    return GW_OK;
}

/* ---- Submitting ---- */

gw_status gw_cpu_copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes)
{
    return gw_cpu_copy_rows(queue, &(gw_rows){.to = to, .from = from, .bytes = bytes, .count = 1});
}

gw_status gw_cpu_copy_rows(gw_backend_queue *queue, const gw_rows *rows)
{
    return submit(queue, &(task){.kind = COPY, .copy = *rows});
}

gw_status gw_cpu_fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    return submit(queue, &(task){.kind = FILL, .fill = {.to = pointer, .byte = byte, .bytes = bytes}});
}

static gw_status submit_with_team(gw_backend_queue *queue, task *work)
{
    work->threads = queue->threads ? queue->threads : gw_cpu_default_threads();
    work->is_fixed = queue->threads || gw_cpu_team_is_set();
    return submit(queue, work);
}

gw_status gw_cpu_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                          const void *arguments)
{
    return submit_with_team(queue, &(task){.kind = LAUNCH, .launch = {kernel, geometry, arguments, NULL}});
}

gw_status gw_cpu_dispatch_grid(gw_backend_queue *queue, gw_backend_kernel *kernel,
                               const gw_geometry *geometry, const void *arguments)
{
    const gw_status status = gw_cpu_admit_grid(kernel, geometry);
    return status != GW_OK ? status
                           : submit_with_team(
                                 queue, &(task){.kind = GRID, .launch = {kernel, geometry, arguments, NULL}});
}

gw_status gw_cpu_substitute(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments, const gw_substitute *substitute)
{
    if (!substitute->run_part) return GW_NOT_READY;
    return submit_with_team(queue,
                            &(task){.kind = LAUNCH, .launch = {kernel, geometry, arguments, substitute}});
}

gw_status gw_cpu_call(gw_backend_queue *queue, void (*function)(void *context), void *context)
{
    return submit(queue, &(task){.kind = CALL, .call = {function, context}});
}

gw_status gw_cpu_begin_graph(gw_backend_queue *const *recorders, size_t count)
{
    (void)count;
    (*recorders)->graph = calloc(1, sizeof(gw_backend_graph));
    return (*recorders)->graph ? GW_OK : gw_fail(GW_ERROR_MEMORY, "out of host memory for a graph");
}

gw_status gw_cpu_end_graph(gw_backend_queue *const *recorders, size_t count, gw_backend_graph **graph)
{
    (void)count;
    *graph = (*recorders)->graph;
    return *graph ? GW_OK : GW_ERROR_MEMORY;
}

gw_status gw_cpu_launch_graph(gw_backend_queue *queue, gw_backend_graph *graph)
{
    return submit_with_team(queue, &(task){.kind = GRAPH, .graph = graph});
}

gw_status gw_cpu_record_event(gw_backend_queue *queue, gw_backend_event *event)
{
    if (queue->lost_thread) return refuse_lost_thread();
    gw_cpu_mark *mark = gw_cpu_event_new_mark(event);
    return mark ? submit(queue, &(task){.kind = REACH_MARK, .mark = mark}) : GW_ERROR_MEMORY;
}

gw_status gw_cpu_queue_wait_event(gw_backend_queue *queue, gw_backend_event *event)
{
    if (queue->lost_thread) return refuse_lost_thread();
    return submit(queue, &(task){.kind = AWAIT_MARK, .mark = gw_cpu_event_present_mark(event)});
}

/* ---- Waiting ---- */

static gw_status report_locked(gw_backend_queue *queue)
{
    const gw_status failure = queue->failure;
    queue->failure = GW_OK;
    return failure == GW_OK ? GW_OK : gw_fail(failure, "%s", queue->message);
}

gw_status gw_cpu_wait(gw_backend_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    /* Only for work so far, as other threads may keep adding. After a failure, for all: it must be skipped.
     */
    const uint64_t so_far = queue->added;
    while (queue->ended < (queue->failure == GW_OK ? so_far : queue->added))
        pthread_cond_wait(&queue->task_ended, &queue->lock);
    const gw_status status = report_locked(queue);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

gw_status gw_cpu_poll(gw_backend_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const gw_status status = queue->ended < queue->added ? GW_NOT_READY : report_locked(queue);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

/* ---- Lifetime ---- */

static void init_lock(gw_backend_queue *queue)
{
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->task_added, NULL);
    pthread_cond_init(&queue->task_ended, NULL);
}

static void free_queue(gw_backend_queue *queue)
{
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->task_added);
    pthread_cond_destroy(&queue->task_ended);
    free(queue->backlog);
    free(queue);
}

static gw_status start_thread(gw_backend_queue *queue)
{
    queue->backlog = aligned_alloc(_Alignof(stored_task), (size_t)BACKLOG * LARGEST_TASK_BYTES);
    if (!queue->backlog) return gw_fail(GW_ERROR_MEMORY, "out of host memory while creating an async queue");
    const int error = pthread_create(&queue->thread, NULL, serve, queue);
    return error == 0 ? GW_OK
                      : gw_fail(GW_ERROR_MEMORY, "cannot start an async queue's thread: %s", strerror(error));
}

gw_status gw_cpu_create_queue(uint32_t threads, bool async, gw_backend_queue **created)
{
    gw_backend_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return gw_fail(GW_ERROR_MEMORY, "out of host memory while creating a queue");
    queue->threads = threads;
    init_lock(queue);
    const gw_status status = async ? start_thread(queue) : GW_OK;
    if (status != GW_OK) {
        free_queue(queue);
        return status;
    }
    pthread_mutex_lock(&list_lock);
    LIST_INSERT_HEAD(&queues, queue, link);
    *created = queue;
    pthread_mutex_unlock(&list_lock);
    return GW_OK;
}

gw_status gw_cpu_destroy_queue(gw_backend_queue *queue)
{
    pthread_mutex_lock(&list_lock);
    LIST_REMOVE(queue, link);
    pthread_mutex_unlock(&list_lock);

    if (queue->backlog && !queue->lost_thread) {
        pthread_mutex_lock(&queue->lock);
        queue->closing = true;
        pthread_cond_signal(&queue->task_added);
        pthread_mutex_unlock(&queue->lock);
        pthread_join(queue->thread, NULL);
    }
    free_queue(queue);
    return GW_OK;
}

/* ---- Forks ---- */

void gw_cpu_queues_lock(void)
{
    pthread_mutex_lock(&list_lock);
}

void gw_cpu_queues_unlock(void)
{
    pthread_mutex_unlock(&list_lock);
}

void gw_cpu_queues_after_fork(void)
{
    for (gw_backend_queue *queue = LIST_FIRST(&queues); queue; queue = LIST_NEXT(queue, link)) {
        init_lock(queue);
        queue->lost_thread = queue->backlog != NULL;
        if (queue->ended < queue->added)
            fail_locked(queue, GW_ERROR_INVALID,
                        "the queue's unfinished work stayed in the parent at a fork");
        queue->ended = queue->added;
    }
    pthread_mutex_unlock(&list_lock);
}

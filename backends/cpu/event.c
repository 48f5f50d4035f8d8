#include "event.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

struct gw_cpu_mark {
    struct timespec time;
    unsigned references;
    unsigned forks; /* a mark from before a fork has no thread left to reach it */
    bool reached;
};

struct gw_backend_event {
    gw_cpu_mark *mark;
};

/* Guards all events and marks. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t mark_reached = PTHREAD_COND_INITIALIZER;
static unsigned forks;

void gw_cpu_events_lock(void)
{
    pthread_mutex_lock(&lock);
}

void gw_cpu_events_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void gw_cpu_events_after_fork(void)
{
    forks++;
    pthread_cond_init(&mark_reached, NULL);
    pthread_mutex_unlock(&lock);
}

static void drop_locked(gw_cpu_mark *mark)
{
    if (mark && --mark->references == 0) free(mark);
}

gw_cpu_mark *gw_cpu_event_new_mark(gw_backend_event *event)
{
    pthread_mutex_lock(&lock);
    gw_cpu_mark *mark = event->mark && event->mark->references == 1 ? event->mark : malloc(sizeof *mark);
    if (mark) {
        if (mark != event->mark) drop_locked(event->mark);
        *mark = (gw_cpu_mark){.references = 2, .forks = forks};
        event->mark = mark;
    }
    pthread_mutex_unlock(&lock);
    if (!mark) gw_fail(GW_ERROR_MEMORY, "out of host memory while recording an event");
    return mark;
}

gw_cpu_mark *gw_cpu_event_present_mark(gw_backend_event *event)
{
    pthread_mutex_lock(&lock);
    gw_cpu_mark *mark = event->mark;
    mark->references++;
    pthread_mutex_unlock(&lock);
    return mark;
}

void gw_cpu_mark_reach(gw_cpu_mark *mark)
{
    pthread_mutex_lock(&lock);
    clock_gettime(CLOCK_MONOTONIC, &mark->time);
    mark->reached = true;
    drop_locked(mark);
    pthread_cond_broadcast(&mark_reached);
    pthread_mutex_unlock(&lock);
}

static gw_status await_time(gw_cpu_mark *mark, struct timespec *time)
{
    pthread_mutex_lock(&lock);
    while (!mark->reached && mark->forks == forks) pthread_cond_wait(&mark_reached, &lock);
    const bool reached = mark->reached;
    *time = mark->time;
    drop_locked(mark);
    pthread_mutex_unlock(&lock);
    return reached
               ? GW_OK
               : gw_fail(GW_ERROR_INVALID, "the event waits for work that stayed in the parent at a fork");
}

gw_status gw_cpu_mark_await(gw_cpu_mark *mark)
{
    struct timespec unused;
    return await_time(mark, &unused);
}

gw_status gw_cpu_create_event(gw_backend_device *device, gw_backend_event **event)
{
    (void)device;
    *event = calloc(1, sizeof **event);
    return *event ? GW_OK : gw_fail(GW_ERROR_MEMORY, "out of host memory while creating an event");
}

gw_status gw_cpu_destroy_event(gw_backend_event *event)
{
    pthread_mutex_lock(&lock);
    drop_locked(event->mark);
    pthread_mutex_unlock(&lock);
    free(event);
    return GW_OK;
}

gw_status gw_cpu_wait_event(gw_backend_event *event)
{
    return gw_cpu_mark_await(gw_cpu_event_present_mark(event));
}

gw_status gw_cpu_poll_event(gw_backend_event *event)
{
    pthread_mutex_lock(&lock);
    gw_cpu_mark *const mark = event->mark;
    const bool is_pending = !mark->reached && mark->forks == forks;
    mark->references += !is_pending;
    pthread_mutex_unlock(&lock);
    return is_pending ? GW_NOT_READY : gw_cpu_mark_await(mark);
}

gw_status gw_cpu_elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds)
{
    struct timespec from, to;
    gw_status status = await_time(gw_cpu_event_present_mark(start), &from);
    if (status == GW_OK) status = await_time(gw_cpu_event_present_mark(end), &to);
    if (status == GW_OK)
        *seconds = (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) * 1e-9;
    return status;
}

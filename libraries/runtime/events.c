#include "captures.h"
#include "ranges.h"

#include <stdlib.h>

enum { LIVE_EVENT = 0x67776576 };

struct CUevent_st {
    uint32_t mark; /* LIVE_EVENT. A destroyed one is kept for reuse, so that a stale handle is told. */
    unsigned flags;
    context *owner;
    gw_event *event;
    atomic_bool is_recorded, is_reached; /* outside a capture */
    capture_point point;
    cudaEvent_t next_destroyed;
};

/* Guards the list. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cudaEvent_t destroyed;

cudaError_t gw_rt_check_event(const struct CUevent_st *self)
{
    return self && self->mark == LIVE_EVENT ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

static cudaError_t create(cudaEvent_t *created, unsigned flags)
{
    /* Beside CUDA's, HIP has three that choose the scope of a fence. */
    const unsigned known = cudaEventBlockingSync | cudaEventDisableTiming | 0xe0000000;
    context *owner;
    TRY(gw_rt_current(&owner));
    if (flags & cudaEventInterprocess) return cudaErrorNotSupported;
    if (!created || flags & ~known) return cudaErrorInvalidValue;
    gw_event *const event = gw_event_create(owner->device);
    if (!event) return gw_rt_error_of(owner, GW_ERROR_MEMORY);

    pthread_mutex_lock(&lock);
    cudaEvent_t self = destroyed;
    if (self) destroyed = self->next_destroyed;
    pthread_mutex_unlock(&lock);
    if (!self) self = malloc(sizeof *self);
    if (!self) {
        gw_event_destroy(event);
        return cudaErrorMemoryAllocation;
    }
    *self = (struct CUevent_st){LIVE_EVENT, flags, owner, event, .is_reached = true};
    *created = self;
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return gw_rt_result(create(event, flags));
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    TRY(gw_rt_result(gw_rt_check_event(event)));
    event->mark = 0;
    gw_rt_leave_capture(&event->point);
    gw_event_destroy(event->event);
    pthread_mutex_lock(&lock);
    event->next_destroyed = destroyed;
    destroyed = event;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

static cudaError_t record(cudaEvent_t self, cudaStream_t handle, bool is_external)
{
    stream *on;
    capture_point *captured;
    TRY(gw_rt_check_event(self));
    TRY(gw_rt_begin_capturable(handle, &on, &captured));
    if (gw_rt_context_of(on) != self->owner) return cudaErrorInvalidResourceHandle;
    if (is_external && !captured) return cudaErrorIllegalState;
    gw_rt_leave_capture(&self->point);
    if (is_external)
        return gw_rt_capture(captured,
                             &(action){.params = {cudaGraphNodeTypeEventRecord, .eventRecord = {self}}});
    self->is_recorded = !captured;
    self->is_reached = captured != NULL;
    if (captured) return gw_rt_follow(&self->point, captured);
    return gw_rt_submitted(on, gw_event_record(gw_rt_queue_of(on), self->event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle)
{
    return gw_rt_result(record(event, handle, false));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags)
{
    REQUIRE(flags <= cudaEventRecordExternal);
    return gw_rt_result(record(event, handle, flags == cudaEventRecordExternal));
}

static cudaError_t follow(cudaStream_t handle, cudaEvent_t self, bool is_external)
{
    stream *on;
    capture_point *captured;
    TRY(gw_rt_check_event(self));
    TRY(gw_rt_begin_capturable(handle, &on, &captured));
    if (captured && is_external)
        return gw_rt_capture(captured,
                             &(action){.params = {cudaGraphNodeTypeWaitEvent, .eventWait = {self}}});
    if (self->point.capture)
        return on == gw_rt_context_of(on)->legacy
                   ? gw_rt_forbid_in_capture(&self->point, cudaErrorStreamCaptureImplicit)
                   : gw_rt_follow(gw_rt_point_of(on), &self->point);
    if (captured && self->is_recorded)
        return gw_rt_forbid_in_capture(captured, cudaErrorStreamCaptureIsolation);
    /* A CPU has reached it, and would take the failure of its stream for this one's. */
    if (self->is_reached || self->owner->is_cpu) return cudaSuccess;
    return gw_rt_submitted(on, gw_queue_wait_event(gw_rt_queue_of(on), self->event));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags)
{
    REQUIRE(flags <= cudaEventWaitExternal);
    return gw_rt_result(follow(handle, event, flags == cudaEventWaitExternal));
}

static cudaError_t synchronize(cudaEvent_t self)
{
    TRY(gw_rt_check_event(self));
    TRY(self->owner->sticky_error);
    TRY(gw_rt_forbid_in_capture(&self->point, cudaErrorCapturedEvent));
    /* An event does not say why it failed, but its stream does. */
    if (gw_event_wait(self->event) != GW_OK) return gw_rt_wait_for_device(self->owner);
    self->is_reached = true;
    gw_rt_reconcile_mirrors();
    return gw_rt_collect_failure(self->owner);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return gw_rt_result(synchronize(event));
}

/* On check, the work up to the event runs now, as it might have on a GPU. */
cudaError_t cudaEventQuery(cudaEvent_t event)
{
    TRY(gw_rt_result(gw_rt_check_event(event)));
    if (!event->owner->is_check && !event->is_reached && gw_event_status(event->event) == GW_NOT_READY)
        return cudaErrorNotReady;
    return cudaEventSynchronize(event);
}

static cudaError_t measure(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    TRY(gw_rt_check_event(start));
    TRY(gw_rt_check_event(end));
    if ((start->flags | end->flags) & cudaEventDisableTiming || !start->is_recorded || !end->is_recorded ||
        start->owner != end->owner)
        return cudaErrorInvalidResourceHandle;
    TRY(synchronize(start));
    TRY(synchronize(end));
    double seconds;
    TRY(gw_rt_error_of(end->owner, gw_event_elapsed(start->event, end->event, &seconds)));
    *milliseconds = (float)(seconds * 1e3);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    REQUIRE(milliseconds);
    return gw_rt_result(measure(milliseconds, start, end));
}

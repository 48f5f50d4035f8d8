#include "captures.h"

#include <stdlib.h>

typedef struct capture {
    uint64_t id;
    graph *graph;
    bool owns_graph, is_spoilt;
    enum cudaStreamCaptureMode mode;
    pthread_t thread;
    capture_point *first;
    LIST_HEAD(, capture_point) points;
    LIST_ENTRY(capture) link;
} capture;

/* Guards all captures, their points and their graphs. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, capture) captures;
static _Atomic size_t capture_count;
static uint64_t last_id;
static _Thread_local enum cudaStreamCaptureMode thread_mode;

#define RETURN_LOCKED(call)             \
    pthread_mutex_lock(&lock);          \
    const cudaError_t outcome = (call); \
    pthread_mutex_unlock(&lock);        \
    return outcome

static cudaError_t spoil(capture *self, cudaError_t error)
{
    if (self && error != cudaSuccess) self->is_spoilt = true;
    return self ? error : cudaSuccess;
}

static cudaError_t check_active(const capture *self)
{
    return !self ? cudaErrorIllegalState : self->is_spoilt ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

/* ---- Beginning and ending ---- */

static void join(capture_point *point, capture *joined)
{
    LIST_INSERT_HEAD(&joined->points, point, link);
    point->capture = joined;
}

static void leave(capture_point *point)
{
    LIST_REMOVE(point, link);
    free((void *)point->ends.at);
    point->ends = (node_list){0};
    point->capture = NULL;
}

static cudaError_t begin_locked(capture_point *first, graph *into, enum cudaStreamCaptureMode mode)
{
    if (first->capture) return cudaErrorIllegalState;
    capture *const self = malloc(sizeof *self);
    graph *const target = into || !self ? into : gw_rt_make_graph();
    if (!self || !target) {
        free(self);
        return cudaErrorMemoryAllocation;
    }
    *self = (capture){++last_id, target, !into, .mode = mode, .thread = pthread_self(), .first = first};
    target->captures++;
    capture_count++;
    LIST_INSERT_HEAD(&captures, self, link);
    join(first, self);
    return cudaSuccess;
}

cudaError_t gw_rt_begin_capture(capture_point *first, graph *into, enum cudaStreamCaptureMode mode)
{
    RETURN_LOCKED(begin_locked(first, into, mode));
}

static void finish(capture *self, bool keeps_graph)
{
    while (LIST_FIRST(&self->points)) leave(LIST_FIRST(&self->points));
    LIST_REMOVE(self, link);
    capture_count--;
    self->graph->captures--;
    if (self->owns_graph && !keeps_graph) gw_rt_free_graph(self->graph);
    free(self);
}

static void tie_ends(const capture_point *point)
{
    for (size_t i = 0; i < point->ends.count; i++) point->ends.at[i]->loose_in = 0;
}

static cudaError_t check_joined(const capture *self)
{
    TRY(check_active(self));
    tie_ends(self->first);
    const node_list *const all = &self->graph->nodes;
    for (size_t i = 0; i < all->count; i++)
        if (all->at[i]->loose_in == self->id && all->at[i]->after.count == 0)
            return cudaErrorStreamCaptureUnjoined;
    return cudaSuccess;
}

static cudaError_t end_locked(const capture_point *first, graph **result)
{
    capture *const self = first->capture;
    if (result) *result = NULL;
    if (!self) return cudaErrorIllegalState;
    if (self->first != first) return spoil(self, cudaErrorStreamCaptureUnmatched);
    const bool may_end =
        self->mode == cudaStreamCaptureModeRelaxed || pthread_equal(self->thread, pthread_self());
    const cudaError_t error = may_end ? check_joined(self) : cudaErrorStreamCaptureWrongThread;
    if (result && error == cudaSuccess) *result = self->graph;
    finish(self, result && *result);
    return error;
}

cudaError_t gw_rt_end_capture(capture_point *first, graph **result)
{
    RETURN_LOCKED(end_locked(first, result));
}

void gw_rt_leave_capture(capture_point *self)
{
    if (!self->capture) return;
    pthread_mutex_lock(&lock);
    capture *const left = self->capture;
    if (left && left->first == self)
        finish(left, false);
    else if (left)
        leave(self);
    pthread_mutex_unlock(&lock);
}

enum cudaStreamCaptureStatus gw_rt_capture_status(const capture_point *self, unsigned long long *id,
                                                  graph **into)
{
    pthread_mutex_lock(&lock);
    const capture *const found = self->capture;
    const enum cudaStreamCaptureStatus status = !found             ? cudaStreamCaptureStatusNone
                                                : found->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                                                   : cudaStreamCaptureStatusActive;
    if (id) *id = found ? found->id : 0;
    if (into) *into = found ? found->graph : NULL;
    pthread_mutex_unlock(&lock);
    return status;
}

/* ---- Taking work ---- */

static cudaError_t add_locked(capture_point *point, const action *given)
{
    capture *const self = point->capture;
    node *added;
    TRY(check_active(self));
    TRY(spoil(self, gw_rt_add_node(self->graph, point->ends.at, point->ends.count, given, &added)));
    added->loose_in = self->id;
    point->ends.count = 0;
    return gw_rt_append(&point->ends, added) ? cudaSuccess : spoil(self, cudaErrorMemoryAllocation);
}

cudaError_t gw_rt_capture(capture_point *self, const action *given)
{
    RETURN_LOCKED(add_locked(self, given));
}

/* `ends` may be the point's own array, which then does not grow. */
static cudaError_t change_locked(capture_point *point, node *const *ends, size_t count, bool replaces)
{
    capture *const self = point->capture;
    TRY(check_active(self));
    if (!gw_rt_are_in(self->graph, ends, count)) return cudaErrorInvalidValue;
    if (replaces) tie_ends(point), point->ends.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!gw_rt_is_listed(&point->ends, ends[i]) && !gw_rt_append(&point->ends, ends[i]))
            return spoil(self, cudaErrorMemoryAllocation);
    return cudaSuccess;
}

cudaError_t gw_rt_change_ends(capture_point *self, node *const *ends, size_t count, bool replaces)
{
    RETURN_LOCKED(change_locked(self, ends, count, replaces));
}

static cudaError_t follow_locked(capture_point *point, const capture_point *earlier)
{
    capture *const self = earlier->capture;
    TRY(check_active(self));
    if (!point->capture) join(point, self);
    if (point->capture != self) return spoil(self, spoil(point->capture, cudaErrorStreamCaptureMerge));
    return change_locked(point, earlier->ends.at, earlier->ends.count, false);
}

cudaError_t gw_rt_follow(capture_point *self, const capture_point *earlier)
{
    RETURN_LOCKED(follow_locked(self, earlier));
}

/* ---- What cannot be done meanwhile ---- */

cudaError_t gw_rt_forbid_in_capture(const capture_point *self, cudaError_t error)
{
    if (!self->capture) return cudaSuccess;
    RETURN_LOCKED(spoil(self->capture, error));
}

typedef bool conflict(const capture *self, const context *owner);

static bool has_conflict(conflict *conflicts, const context *owner, bool spoils)
{
    if (capture_count == 0) return false;
    bool has_any = false;
    pthread_mutex_lock(&lock);
    for (capture *each = LIST_FIRST(&captures); each; each = LIST_NEXT(each, link)) {
        if (!conflicts(each, owner)) continue;
        has_any = true;
        each->is_spoilt |= spoils;
    }
    pthread_mutex_unlock(&lock);
    return has_any;
}

static bool has_blocking_stream(const capture *self, const context *owner)
{
    for (const capture_point *each = LIST_FIRST(&self->points); each; each = LIST_NEXT(each, link))
        if (each->owner == owner && each->is_blocking) return true;
    return false;
}

cudaError_t gw_rt_check_legacy_use(const context *owner, bool spoils)
{
    return has_conflict(has_blocking_stream, owner, spoils) ? cudaErrorStreamCaptureImplicit : cudaSuccess;
}

static bool began_on(const capture *self, const context *owner)
{
    return self->first->owner == owner;
}

cudaError_t gw_rt_check_device_wait(const context *owner)
{
    return has_conflict(began_on, owner, true) ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

static bool binds_this_thread(const capture *self, const context *owner)
{
    (void)owner;
    if (self->mode == cudaStreamCaptureModeRelaxed || thread_mode == cudaStreamCaptureModeRelaxed)
        return false;
    return pthread_equal(self->thread, pthread_self()) ||
           (self->mode == cudaStreamCaptureModeGlobal && thread_mode == cudaStreamCaptureModeGlobal);
}

cudaError_t gw_rt_check_unsafe_call(void)
{
    return has_conflict(binds_this_thread, NULL, true) ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    REQUIRE(mode && *mode <= cudaStreamCaptureModeRelaxed);
    const enum cudaStreamCaptureMode earlier = thread_mode;
    thread_mode = *mode;
    *mode = earlier;
    return cudaSuccess;
}

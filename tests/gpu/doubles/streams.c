/* Streams and events. Work runs as late as the vendors allow: only when something waits for it. */
#include "objects.h"

#include <stdlib.h>
#include <string.h>

typedef enum work_kind { COPY, FILL, LAUNCH, MARK, WAIT } work_kind;

typedef struct work {
    struct work *next;
    work_kind kind;
    bool is_done;
    struct stream *owner;
    void *to;
    const void *from;
    size_t bytes;
    unsigned char byte;
    double_launch *launch;
    struct work *awaited;
    size_t time; /* of a mark: one millisecond passes with each copy, fill or launch */
} work;

typedef struct stream {
    object head;
    work *first, *last, *pending;
    bool was_polled;
} stream;

typedef struct event {
    object head;
    work *mark;
} event;

static size_t now;

static work *submit(stream *queue, work_kind kind)
{
    work *const added = must_allocate(sizeof *added);
    added->kind = kind;
    added->owner = queue;
    *(queue->last ? &queue->last->next : &queue->first) = added;
    queue->last = added;
    if (!queue->pending) queue->pending = added;
    queue->was_polled = false;
    return added;
}

static void perform(work *item, int *fault)
{
    if (item->kind == COPY) memcpy(item->to, item->from, item->bytes);
    if (item->kind == FILL) memset(item->to, item->byte, item->bytes);
    if (item->kind == LAUNCH && gw_double_control.run_kernel)
        *fault = gw_double_control.run_kernel(item->launch);
    if (item->kind != MARK && item->kind != WAIT) now++;
    item->time = now;
}

/* Runs `goal`, after what precedes it in its stream and whatever that waits for. */
static void run_through(const work *goal)
{
    while (goal && !goal->is_done) {
        work *next = goal->owner->pending;
        while (next->kind == WAIT && !next->awaited->is_done) next = next->awaited->owner->pending;
        int *const fault = &faults[next->owner->head.device];
        if (*fault == 0) perform(next, fault);
        free(next->launch);
        next->is_done = true;
        next->launch = NULL;
        next->owner->pending = next->next;
    }
}

void finish_device(void)
{
    gw_double_control.synchronisations++;
    for (const object *known = newest_object; known; known = known->older)
        if (known->kind == STREAM && known->device == vendor_current_device())
            run_through(((const stream *)known)->last);
}

/* The legacy stream is not modelled, so a stream that would synchronise with it is refused. */
int model_create_stream(void **created, bool non_blocking)
{
    if (!non_blocking) return DOUBLE_INVALID_VALUE;
    *created = object_create(STREAM, sizeof(stream));
    gw_double_control.live_streams++;
    return DOUBLE_OK;
}

int model_destroy_stream(void *handle)
{
    if (!object_is_here(handle, STREAM)) return DOUBLE_INVALID_HANDLE;
    stream *const queue = handle;
    queue->head.kind = DESTROYED;
    gw_double_control.live_streams--;
    return DOUBLE_OK;
}

int model_wait_stream(void *handle)
{
    if (!object_is_here(handle, STREAM)) return DOUBLE_INVALID_HANDLE;
    gw_double_control.synchronisations++;
    run_through(((stream *)handle)->last);
    return model_check_device();
}

/* New work is never ready at the first poll, and always at the second. */
int model_poll_stream(void *handle)
{
    if (!object_is_here(handle, STREAM)) return DOUBLE_INVALID_HANDLE;
    stream *const queue = handle;
    if (queue->pending && !queue->was_polled) {
        queue->was_polled = true;
        return DOUBLE_NOT_READY;
    }
    run_through(queue->last);
    return model_check_device();
}

int model_copy(void *handle, void *to, const void *from, size_t bytes)
{
    if (!object_is_here(handle, STREAM)) return DOUBLE_INVALID_HANDLE;
    void *const target = is_allocated(to) ? resolve(to, bytes) : to;
    const void *const source = is_allocated(from) ? resolve(from, bytes) : from;
    if (!target || !source) return DOUBLE_INVALID_VALUE;
    work *const copy = submit(handle, COPY);
    copy->to = target;
    copy->from = source;
    copy->bytes = bytes;
    return DOUBLE_OK;
}

int model_fill(void *handle, void *to, unsigned char byte, size_t bytes)
{
    if (!object_is_here(handle, STREAM)) return DOUBLE_INVALID_HANDLE;
    if (!resolve(to, bytes)) return DOUBLE_INVALID_VALUE;
    work *const fill = submit(handle, FILL);
    fill->to = resolve(to, bytes);
    fill->byte = byte;
    fill->bytes = bytes;
    return DOUBLE_OK;
}

int model_launch(void *handle, void *function, const double_launch *shape, void *const *parameters)
{
    if (!object_is_here(handle, STREAM) || model_check_function(function) != DOUBLE_OK)
        return DOUBLE_INVALID_HANDLE;
    const model_function *const called = function;
    const double_entry *const entry = &called->entry;
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (shape->blocks[axis] == 0 || shape->threads[axis] == 0) return DOUBLE_INVALID_VALUE;
        threads *= shape->threads[axis];
    }
    if (threads > entry->max_threads) return DOUBLE_OUT_OF_RESOURCES;
    if (shape->shared_bytes > called->max_dynamic_shared_bytes || (!parameters && entry->parameter_count > 0))
        return DOUBLE_INVALID_VALUE;
    const int code = vendor_check_launch(shape);
    if (code != DOUBLE_OK) return code;
    for (uint32_t i = 0; i < entry->parameter_count; i++)
        if (entry->offsets[i] + entry->sizes[i] > DOUBLE_MAX_PARAMETER_BYTES) return DOUBLE_INVALID_VALUE;

    double_launch *const launch = must_allocate(sizeof *launch);
    *launch = *shape;
    launch->entry = entry;
    for (uint32_t i = 0; i < entry->parameter_count; i++)
        memcpy(launch->parameters + entry->offsets[i], parameters[i], entry->sizes[i]);
    submit(handle, LAUNCH)->launch = launch;
    return DOUBLE_OK;
}

int model_create_event(void **created)
{
    *created = object_create(EVENT, sizeof(event));
    gw_double_control.live_events++;
    return DOUBLE_OK;
}

int model_destroy_event(void *handle)
{
    if (!object_is_here(handle, EVENT)) return DOUBLE_INVALID_HANDLE;
    ((object *)handle)->kind = DESTROYED;
    gw_double_control.live_events--;
    return DOUBLE_OK;
}

int model_record_event(void *queue, void *handle)
{
    if (!object_is_here(queue, STREAM) || !object_is_here(handle, EVENT)) return DOUBLE_INVALID_HANDLE;
    ((event *)handle)->mark = submit(queue, MARK);
    return DOUBLE_OK;
}

int model_wait_event(void *handle)
{
    if (!object_is(handle, EVENT)) return DOUBLE_INVALID_HANDLE;
    gw_double_control.synchronisations++;
    run_through(((event *)handle)->mark);
    return model_check_device();
}

/* The event may belong to another device. */
int model_stream_wait_event(void *queue, void *handle)
{
    if (!object_is_here(queue, STREAM) || !object_is(handle, EVENT)) return DOUBLE_INVALID_HANDLE;
    work *const mark = ((event *)handle)->mark;
    if (mark) submit(queue, WAIT)->awaited = mark;
    return DOUBLE_OK;
}

int model_elapsed(void *start, void *end, float *milliseconds)
{
    if (!object_is_here(start, EVENT) || !object_is_here(end, EVENT)) return DOUBLE_INVALID_HANDLE;
    const work *const first = ((event *)start)->mark, *const last = ((event *)end)->mark;
    if (!first || !last) return DOUBLE_INVALID_HANDLE;
    if (!first->is_done || !last->is_done) return DOUBLE_NOT_READY;
    *milliseconds = (float)last->time - (float)first->time;
    return DOUBLE_OK;
}

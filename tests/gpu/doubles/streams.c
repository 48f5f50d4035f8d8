/* Streams and events. Work runs as late as the vendors allow: only when something waits for it. */
#include "streams.h"

#include <stdlib.h>
#include <string.h>

typedef struct event {
    object head;
    work *mark;
} event;

static size_t now;
static object *newest_stream, *newest_event;
static work *newest_kept; /* finished work that an event, a wait or a stream may still point to */

stream *stream_of(void *handle)
{
    static stream *defaults[DOUBLE_MAX_DEVICES];
    if (handle) return object_is_here(handle, STREAM) ? handle : NULL;
    stream **const own = &defaults[vendor_current_device()];
    if (!*own) *own = object_create(STREAM, sizeof(stream), &newest_stream);
    return *own;
}

stream *hidden_stream(void)
{
    return object_create(DESTROYED, sizeof(stream), &newest_stream);
}

bool is_in_capture(const stream *queue)
{
    return queue->capture && queue->capture->state != CAPTURE_ENDED;
}

bool model_is_capturing(void *handle)
{
    return stream_of(handle) && is_in_capture(stream_of(handle));
}

static int invalidate(capture *broken, int code)
{
    if (broken->state == CAPTURE_ACTIVE) broken->state = CAPTURE_INVALIDATED;
    return code;
}

static void copy(const gw_rows *rows)
{
    for (size_t row = 0; row < rows->count; row++)
        memcpy((char *)rows->to + row * rows->to_pitch, (const char *)rows->from + row * rows->from_pitch,
               rows->bytes);
}

static size_t parameter_bytes(const double_entry *entry)
{
    const uint32_t count = entry->parameter_count;
    return count > 0 ? (size_t)entry->offsets[count - 1] + entry->sizes[count - 1] : 0;
}

static work *duplicate(stream *queue, const work *wanted)
{
    work *const added = memcpy(must_allocate(sizeof *added), wanted, sizeof *added);
    added->owner = queue;
    added->next = NULL;
    added->capture = NULL;
    if (wanted->parameters)
        added->parameters = memcpy(must_allocate(parameter_bytes(wanted->entry) + 1), wanted->parameters,
                                   parameter_bytes(wanted->entry));
    return added;
}

work *submit_to_run(stream *queue, const work *wanted)
{
    work *const added = duplicate(queue, wanted);
    if (queue->last) queue->last->next = added;
    queue->last = added;
    if (!queue->pending) queue->pending = added;
    return added;
}

/* To run, or to the stream's capture. */
static int submit(stream *queue, const work *wanted)
{
    if (!is_in_capture(queue) || wanted->shape.ignores_capture) {
        submit_to_run(queue, wanted);
        return DOUBLE_OK;
    }
    capture *const graph = queue->capture;
    if (graph->state == CAPTURE_INVALIDATED) return DOUBLE_CAPTURE_INVALIDATED;
    work *const node = duplicate(queue, wanted);
    node->capture = graph;
    node->kept_before = graph->last;
    *(graph->last ? &graph->last->next : &graph->first) = node;
    graph->last = node;
    return DOUBLE_OK;
}

static int run_launch(const work *item)
{
    double_launch launch = {.entry = item->entry,
                            .shared_bytes = item->shape.shared_bytes,
                            .is_cooperative = item->shape.is_cooperative,
                            .device = item->owner->head.device};
    memcpy(launch.blocks, item->shape.blocks, sizeof launch.blocks);
    memcpy(launch.threads, item->shape.threads, sizeof launch.threads);
    if (item->parameters) memcpy(launch.parameters, item->parameters, parameter_bytes(item->entry));
    return gw_double_control.run_kernel(&launch);
}

static void perform(work *item, int *fault)
{
    if (item->kind == COPY) copy(&item->rows);
    if (item->kind == FILL) memset(item->rows.to, item->byte, item->rows.bytes);
    if (item->kind == CALL) item->call(item->context);
    if (item->kind == LAUNCH && gw_double_control.run_kernel) *fault = run_launch(item);
    if (item->kind != MARK && item->kind != WAIT) now++;
    item->time = now;
}

/* Runs `goal`, after what precedes it in its stream and whatever that waits for. */
static void run_through(const work *goal)
{
    while (goal && !goal->is_done) {
        work *next = goal->owner->pending;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): `pending` has moved past whatever was freed */
        while (next->kind == WAIT && !next->awaited->is_done) next = next->awaited->owner->pending;
        int *const fault = &faults[next->owner->head.device];
        if (*fault == 0) perform(next, fault);
        free(next->parameters);
        next->is_done = true;
        next->parameters = NULL;
        next->owner->pending = next->next;
        if (next->kind == MARK || next == goal || next == next->owner->last) {
            next->kept_before = newest_kept;
            newest_kept = next;
        } else {
            free(next);
        }
    }
}

void finish_device(void)
{
    gw_double_control.synchronisations++;
    for (const object *known = newest_stream; known; known = known->older)
        if (known->kind == STREAM && known->device == vendor_current_device())
            run_through(((const stream *)known)->last);
}

/* Waiting for the default stream is not modelled, so a stream that would is refused. */
int model_create_stream(void **created, bool non_blocking)
{
    if (!non_blocking) return DOUBLE_INVALID_VALUE;
    *created = object_create(STREAM, sizeof(stream), &newest_stream);
    gw_double_control.live_streams++;
    return DOUBLE_OK;
}

int model_destroy_stream(void *handle)
{
    if (!object_is_here(handle, STREAM)) return DOUBLE_INVALID_HANDLE;
    stream *const queue = handle;
    if (is_in_capture(queue)) invalidate(queue->capture, DOUBLE_OK);
    queue->head.kind = DESTROYED;
    gw_double_control.live_streams--;
    return DOUBLE_OK;
}

int model_stream_device(void *handle)
{
    if (!handle) return vendor_current_device();
    return object_is(handle, STREAM) ? ((object *)handle)->device : -1;
}

/* New work is never ready at the first poll, and always at the second. */
static int await(work *goal, bool is_poll)
{
    if (is_barred_by_capture()) return DOUBLE_CAPTURE_UNSUPPORTED;
    gw_double_control.synchronisations += !is_poll;
    if (is_poll && goal && !goal->is_done && !goal->was_polled) {
        goal->was_polled = true;
        return DOUBLE_NOT_READY;
    }
    run_through(goal);
    return model_check_device();
}

static int await_stream(const stream *queue, bool is_poll)
{
    if (!queue) return DOUBLE_INVALID_HANDLE;
    return is_in_capture(queue) ? invalidate(queue->capture, DOUBLE_CAPTURE_UNSUPPORTED)
                                : await(queue->last, is_poll);
}

int model_wait_stream(void *handle)
{
    return await_stream(stream_of(handle), false);
}

int model_poll_stream(void *handle)
{
    return await_stream(stream_of(handle), true);
}

static bool is_elsewhere(const void *address)
{
    const region *const owner = region_at((uintptr_t)address);
    return owner && owner->kind == MEMORY_DEVICE && owner->device != vendor_current_device();
}

static bool reaches[DOUBLE_MAX_DEVICES][DOUBLE_MAX_DEVICES];

bool model_can_reach(int device, int peer)
{
    return device != peer && !gw_double_control.lacks_peer_access;
}

int model_enable_peer(int peer, int refusal)
{
    gw_double_control.peer_requests++;
    if (is_barred_by_capture()) return DOUBLE_CAPTURE_UNSUPPORTED;
    if (!model_can_reach(vendor_current_device(), peer)) return refusal;
    if (reaches[vendor_current_device()][peer]) return DOUBLE_PEER_ALREADY_ENABLED;
    reaches[vendor_current_device()][peer] = true;
    return DOUBLE_OK;
}

static bool is_out_of_reach(const void *address)
{
    return is_elsewhere(address) && !reaches[vendor_current_device()][region_at((uintptr_t)address)->device];
}

int model_copy_rows(void *handle, const gw_rows *rows, bool as_rocm_5)
{
    stream *const queue = stream_of(handle);
    if (!queue) return DOUBLE_INVALID_HANDLE;
    if (rows->to_pitch < rows->bytes || rows->from_pitch < rows->bytes ||
        (rows->count > 1 && (rows->to_pitch > INT32_MAX || rows->from_pitch > INT32_MAX)))
        return DOUBLE_INVALID_VALUE;
    const bool knows_to = region_at((uintptr_t)rows->to), knows_from = region_at((uintptr_t)rows->from);
    gw_rows resolved = *rows;
    if (knows_to) resolved.to = resolve(rows->to, (rows->count - 1) * rows->to_pitch + rows->bytes);
    if (knows_from) resolved.from = resolve(rows->from, (rows->count - 1) * rows->from_pitch + rows->bytes);
    if (!resolved.to || !resolved.from) return DOUBLE_INVALID_VALUE;
    if (as_rocm_5 && (is_elsewhere(rows->to) || is_elsewhere(rows->from))) return DOUBLE_INVALID_VALUE;
    gw_double_control.copies_through_host += is_out_of_reach(rows->to) || is_out_of_reach(rows->from);
    if (!as_rocm_5 || knows_to || knows_from) return submit(queue, &(work){.kind = COPY, .rows = resolved});
    copy(&resolved);
    return DOUBLE_OK;
}

int model_copy(void *handle, void *to, const void *from, size_t bytes)
{
    return model_copy_rows(handle, &(gw_rows){to, from, bytes, bytes, bytes, 1, false}, false);
}

int model_fill(void *handle, void *to, unsigned char byte, size_t bytes)
{
    stream *const queue = stream_of(handle);
    if (!queue) return DOUBLE_INVALID_HANDLE;
    if (!resolve(to, bytes)) return DOUBLE_INVALID_VALUE;
    return submit(queue,
                  &(work){.kind = FILL, .rows = {.to = resolve(to, bytes), .bytes = bytes}, .byte = byte});
}

int model_call(void *handle, void (*call)(void *context), void *context)
{
    stream *const queue = stream_of(handle);
    if (!queue) return DOUBLE_INVALID_HANDLE;
    return call ? submit(queue, &(work){.kind = CALL, .call = call, .context = context})
                : DOUBLE_INVALID_VALUE;
}

int enqueue(void *handle, void (*call)(void *context), void *context)
{
    MODEL_DEVICE_CALL(int, model_call(handle, call, context));
}

int model_launch(void *handle, void *function, const launch_shape *shape, void *const *parameters)
{
    stream *const queue = stream_of(handle);
    if (!queue || model_check_function(function) != DOUBLE_OK) return DOUBLE_INVALID_HANDLE;
    const model_function *const called = function;
    const double_entry *const entry = &called->entry;
    uint64_t threads = 1, blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (shape->blocks[axis] == 0 || shape->threads[axis] == 0) return DOUBLE_INVALID_VALUE;
        threads *= shape->threads[axis];
        blocks *= shape->blocks[axis];
    }
    if (threads > entry->max_threads) return DOUBLE_OUT_OF_RESOURCES;
    if (shape->shared_bytes > called->max_dynamic_shared_bytes || (!parameters && entry->parameter_count > 0))
        return DOUBLE_INVALID_VALUE;
    const int code = vendor_check_launch(shape);
    if (code != DOUBLE_OK) return code;
    if (parameter_bytes(entry) > DOUBLE_MAX_PARAMETER_BYTES) return DOUBLE_INVALID_VALUE;
    if (shape->is_cooperative &&
        blocks > (uint64_t)gw_double_control.processors *
                     vendor_resident_blocks(entry, (unsigned)threads,
                                            entry->static_shared_bytes + shape->shared_bytes))
        return DOUBLE_GRID_TOO_LARGE;

    unsigned char packed[DOUBLE_MAX_PARAMETER_BYTES] = {0};
    for (uint32_t i = 0; i < entry->parameter_count; i++)
        memcpy(packed + entry->offsets[i], parameters[i], entry->sizes[i]);
    return submit(queue, &(work){.kind = LAUNCH, .entry = entry, .shape = *shape, .parameters = packed});
}

int model_create_event(void **created)
{
    *created = object_create(EVENT, sizeof(event), &newest_event);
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
    stream *const marked = stream_of(queue);
    if (!marked || !object_is_here(handle, EVENT)) return DOUBLE_INVALID_HANDLE;
    const int code = submit(marked, &(work){.kind = MARK});
    if (code == DOUBLE_OK)
        ((event *)handle)->mark = is_in_capture(marked) ? marked->capture->last : marked->last;
    return code;
}

static int await_event(void *handle, bool is_poll)
{
    if (!object_is(handle, EVENT)) return DOUBLE_INVALID_HANDLE;
    work *const mark = ((event *)handle)->mark;
    return mark && mark->capture ? invalidate(mark->capture, DOUBLE_CAPTURED_EVENT) : await(mark, is_poll);
}

int model_wait_event(void *handle)
{
    return await_event(handle, false);
}

int model_poll_event(void *handle)
{
    return await_event(handle, true);
}

/* The event may belong to another device. One that was captured brings the stream into its capture. */
int model_stream_wait_event(void *queue, void *handle)
{
    stream *const waiter = stream_of(queue);
    if (!waiter || !object_is(handle, EVENT)) return DOUBLE_INVALID_HANDLE;
    work *const mark = ((event *)handle)->mark;
    if (!mark) return DOUBLE_OK;
    if (mark->capture && mark->capture->state == CAPTURE_ENDED) return DOUBLE_CAPTURED_EVENT;
    if (is_in_capture(waiter) && mark->capture != waiter->capture)
        return invalidate(waiter->capture, mark->capture ? DOUBLE_CAPTURE_MERGE : DOUBLE_CAPTURE_ISOLATION);
    waiter->capture = mark->capture;
    return submit(waiter, &(work){.kind = WAIT, .awaited = mark});
}

int model_elapsed(void *start, void *end, float *milliseconds)
{
    if (!object_is_here(start, EVENT) || !object_is_here(end, EVENT)) return DOUBLE_INVALID_HANDLE;
    const work *const first = ((event *)start)->mark, *const last = ((event *)end)->mark;
    if (!first || !last) return DOUBLE_INVALID_HANDLE;
    if (first->capture || last->capture) return DOUBLE_CAPTURED_EVENT;
    if (!first->is_done || !last->is_done) return DOUBLE_NOT_READY;
    *milliseconds = (float)last->time - (float)first->time;
    return DOUBLE_OK;
}

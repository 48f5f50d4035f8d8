/* Queues and events, and the work on them other than launches and graphs. */
#include "objects.h"

#include <stdlib.h>
#include <string.h>

struct gw_backend_event {
    gw_backend_device *device;
    void *handle;
};

typedef struct opened_substitute {
    const gw_substitute *substitute;
    void *state;
    struct opened_substitute *next;
} opened_substitute;

/* ---- Queues ---- */

static gw_status create(gw_backend_device *device, void **object, gpu_result (*construct)(void **object),
                        gpu_destructor *destroy)
{
    const gpu_scope scope = gw_gpu_enter(device);
    return scope.status != GW_OK ? scope.status
                                 : gw_gpu_leave_or_destroy(&scope, construct(object), object, destroy);
}

static gw_status adopt(gw_backend_device *device, void *stream, bool owns_stream, gw_backend_queue **queue)
{
    *queue = calloc(1, sizeof **queue);
    if (!*queue) return gw_gpu_fail_no_memory();
    (*queue)->device = device;
    (*queue)->stream = stream;
    (*queue)->owns_stream = owns_stream;
    pthread_mutex_init(&(*queue)->fault_lock, NULL);
    return GW_OK;
}

gw_status gw_gpu_create_queue(gw_backend_device *device, const gw_queue_options *options,
                              gw_backend_queue **queue)
{
    (void)options;
    void *stream = NULL;
    gw_status status = create(device, &stream, device->driver->create_stream, device->driver->destroy_stream);
    if (status == GW_OK) status = adopt(device, stream, true, queue);
    if (status != GW_OK && stream) gw_gpu_destroy(device, stream, device->driver->destroy_stream);
    return status;
}

gw_status gw_gpu_wrap_queue(gw_backend_device *device, void *stream, gw_backend_queue **queue)
{
    const gpu_scope scope = gw_gpu_enter(device);
    if (scope.status != GW_OK) return scope.status;
    bool is_own = false;
    const gw_status status = gw_gpu_leave(&scope, device->driver->owns_stream(stream, &is_own));
    if (status != GW_OK) return status;
    if (is_own) return adopt(device, stream, false, queue);
    return gw_fail(
        GW_ERROR_INVALID,
        "gw_queue_wrap: the stream is not one of %s; call gw_device_make_current before creating it",
        device->name);
}

void *gw_gpu_native_queue(gw_backend_queue *queue)
{
    return queue->stream;
}

/* Where the device is past use, so is their state. */
static void close_substitutes(const gw_backend_queue *queue)
{
    gw_backend_device *const device = queue->device;
    for (opened_substitute *each = queue->substitutes, *next; each; each = next) {
        next = each->next;
        const bool is_usable = device->runtime->state == GPU_RUNNING && !device->lost;
        const gpu_scope scope =
            is_usable ? gw_gpu_enter(device) : (gpu_scope){.status = GW_ERROR_DEVICE_LOST};
        if (scope.status == GW_OK) {
            each->substitute->close(each->state);
            gw_gpu_leave(&scope, (gpu_result){0});
        }
        free(each);
    }
}

gw_status gw_gpu_destroy_queue(gw_backend_queue *queue)
{
    gw_backend_device *const device = queue->device;
    gw_status status = GW_OK;
    close_substitutes(queue);
    gw_gpu_discard(device, queue->fault, device->driver->release, &status);
    gw_gpu_discard(device, queue->grid, device->driver->release, &status);
    if (queue->owns_stream) gw_gpu_discard(device, queue->stream, device->driver->destroy_stream, &status);
    pthread_mutex_destroy(&queue->fault_lock);
    free(queue);
    return status;
}

gpu_scope gw_gpu_enter_queue(gw_backend_queue *queue)
{
    atomic_store_explicit(&queue->has_work, true, memory_order_relaxed);
    return gw_gpu_enter(queue->device);
}

gw_status gw_gpu_leave_queue(const gpu_scope *scope, const gw_backend_queue *queue, gpu_result result)
{
    return queue->origin ? gw_gpu_leave_unready(scope, result, GPU_ERROR_CANNOT_CAPTURE)
                         : gw_gpu_leave(scope, result);
}

gw_status gw_gpu_prepare_fault(gw_backend_queue *queue)
{
    if (atomic_load_explicit(&queue->fault, memory_order_relaxed)) return GW_OK;
    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    const gpu_driver *const driver = queue->device->driver;
    void *fault = NULL;
    gpu_result result = driver->allocate(GW_MEMORY_DEVICE, sizeof(gw_impl_gpu_fault), &fault);
    /* A graph's record is set before each replay. */
    if (result.code == 0 && !queue->origin)
        result = driver->fill(queue->stream, fault, 0, sizeof(gw_impl_gpu_fault));
    const gw_status status = gw_gpu_leave_or_destroy(&scope, result, &fault, driver->release);
    queue->fault = fault;
    return status;
}

/* ---- Waits ---- */

/* Reads the record in stream order, and clears it if it holds a failure. */
static gpu_result take_fault(gw_backend_queue *queue, gw_impl_gpu_fault *fault)
{
    const gpu_driver *const driver = queue->device->driver;
    pthread_mutex_lock(&queue->fault_lock);
    gpu_result result = driver->copy(queue->stream, &queue->fault_copy, queue->fault, sizeof *fault);
    if (result.code == 0) result = driver->wait_stream(queue->stream);
    if (result.code == 0) *fault = queue->fault_copy;
    if (fault->failed) result = driver->fill(queue->stream, queue->fault, 0, sizeof *fault);
    if (fault->failed && result.code == 0) result = driver->wait_stream(queue->stream);
    pthread_mutex_unlock(&queue->fault_lock);
    return result;
}

static gw_status fail_assert(const gw_impl_gpu_fault *fault)
{
    /* A text that fills its array has no zero after it. */
    char expression[sizeof fault->expression + 1] = "", file[sizeof fault->file + 1] = "";
    gw_cpu_fault on_host = {.expression = memcpy(expression, fault->expression, sizeof fault->expression),
                            .file = memcpy(file, fault->file, sizeof fault->file),
                            .line = fault->line};
    memcpy(on_host.group_id, fault->group_id, sizeof on_host.group_id);
    memcpy(on_host.local_id, fault->local_id, sizeof on_host.local_id);
    return gw_fail_assert(fault->kernel_name, "", &on_host);
}

static gw_status finish(gw_backend_queue *queue, gpu_result (*wait_or_poll)(void *stream))
{
    gw_backend_device *const device = queue->device;
    /* Freeing waits first, and must stay harmless in an exit handler. */
    if (device->runtime->state != GPU_RUNNING && !queue->has_work) return GW_OK;
    const gpu_scope scope = gw_gpu_enter(device);
    if (scope.status != GW_OK) return scope.status;

    queue->has_work = false;
    gpu_result result = wait_or_poll(queue->stream);
    if (result.code != 0) queue->has_work = true;
    gw_impl_gpu_fault fault = {0};
    if (result.code == 0 && queue->fault) result = take_fault(queue, &fault);
    const gw_status status = gw_gpu_leave_unready(&scope, result, GPU_ERROR_NOT_READY);
    return status == GW_OK && fault.failed ? fail_assert(&fault) : status;
}

gw_status gw_gpu_wait(gw_backend_queue *queue)
{
    return finish(queue, queue->device->driver->wait_stream);
}

gw_status gw_gpu_poll(gw_backend_queue *queue)
{
    return finish(queue, queue->device->driver->poll_stream);
}

/* ---- Copies, fills and host calls ---- */

gw_status gw_gpu_copy(gw_backend_queue *queue, void *to, const void *from, size_t bytes)
{
    const gw_status status = gw_gpu_connect_owners(queue->device->runtime, to, from);
    if (status != GW_OK) return status;
    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    return gw_gpu_leave_queue(&scope, queue, queue->device->driver->copy(queue->stream, to, from, bytes));
}

gw_status gw_gpu_copy_rows(gw_backend_queue *queue, const gw_rows *rows)
{
    const gw_status status = gw_gpu_connect_owners(queue->device->runtime, rows->to, rows->from);
    if (status != GW_OK) return status;
    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    return gw_gpu_leave_queue(&scope, queue, queue->device->driver->copy_rows(queue->stream, rows));
}

gw_status gw_gpu_fill(gw_backend_queue *queue, void *pointer, unsigned char byte, size_t bytes)
{
    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    return gw_gpu_leave_queue(&scope, queue,
                              queue->device->driver->fill(queue->stream, pointer, byte, bytes));
}

gw_status gw_gpu_call(gw_backend_queue *queue, void (*function)(void *context), void *context)
{
    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    return gw_gpu_leave_queue(&scope, queue, queue->device->driver->call(queue->stream, function, context));
}

/* ---- Substitutes ---- */

static gw_status enqueue_substitute(gw_backend_queue *queue, const gw_substitute *substitute,
                                    const void *arguments)
{
    for (const opened_substitute *each = queue->substitutes; each; each = each->next)
        if (each->substitute == substitute) return substitute->enqueue(each->state, arguments);
    opened_substitute *const added = malloc(sizeof *added);
    if (!added) return gw_gpu_fail_no_memory();
    *added = (opened_substitute){substitute, .next = queue->substitutes};
    const gw_status status = substitute->open(queue->stream, &added->state);
    if (status != GW_OK) {
        free(added);
        return status;
    }
    queue->substitutes = added;
    return substitute->enqueue(added->state, arguments);
}

gw_status gw_gpu_substitute(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments, const gw_substitute *substitute)
{
    (void)kernel, (void)geometry;
    if (!substitute->enqueue) return GW_NOT_READY;
    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    const gw_status status = enqueue_substitute(queue, substitute, arguments);
    const gw_status left = gw_gpu_leave(&scope, (gpu_result){0});
    return left != GW_OK ? left : status;
}

/* ---- Events ---- */

gw_status gw_gpu_create_event(gw_backend_device *device, gw_backend_event **event)
{
    gw_backend_event *const created = calloc(1, sizeof *created);
    if (!created) return gw_gpu_fail_no_memory();
    const gw_status status =
        create(device, &created->handle, device->driver->create_event, device->driver->destroy_event);
    if (status != GW_OK) {
        free(created);
        return status;
    }
    created->device = device;
    *event = created;
    return GW_OK;
}

gw_status gw_gpu_destroy_event(gw_backend_event *event)
{
    const gw_status status =
        gw_gpu_destroy(event->device, event->handle, event->device->driver->destroy_event);
    free(event);
    return status;
}

gw_status gw_gpu_record_event(gw_backend_queue *queue, gw_backend_event *event)
{
    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    return gw_gpu_leave_queue(&scope, queue,
                              queue->device->driver->record_event(queue->stream, event->handle));
}

gw_status gw_gpu_wait_event(gw_backend_event *event)
{
    const gpu_scope scope = gw_gpu_enter(event->device);
    if (scope.status != GW_OK) return scope.status;
    return gw_gpu_leave(&scope, event->device->driver->wait_event(event->handle));
}

gw_status gw_gpu_poll_event(gw_backend_event *event)
{
    const gpu_scope scope = gw_gpu_enter(event->device);
    if (scope.status != GW_OK) return scope.status;
    return gw_gpu_leave_unready(&scope, event->device->driver->poll_event(event->handle),
                                GPU_ERROR_NOT_READY);
}

gw_status gw_gpu_queue_wait_event(gw_backend_queue *queue, gw_backend_event *event)
{
    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    return gw_gpu_leave_queue(&scope, queue,
                              queue->device->driver->stream_wait_event(queue->stream, event->handle));
}

gw_status gw_gpu_elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds)
{
    const gpu_scope scope = gw_gpu_enter(start->device);
    if (scope.status != GW_OK) return scope.status;
    float milliseconds = 0;
    const gw_status status =
        gw_gpu_leave(&scope, start->device->driver->elapsed(start->handle, end->handle, &milliseconds));
    *seconds = milliseconds / 1e3;
    return status;
}

/* The vendors' graphs, captured from the streams of the core's own queues. */
#include "objects.h"

#include <stdlib.h>

struct gw_backend_graph {
    gw_backend_device *device;
    void *handle;
    pthread_mutex_t lock; /* a vendor's graph serves one thread at a time */
    /* Where a kernel may assert: the record whose address the kernels hold, and an event for the end of the
     * last replay, which has the record and the grids to itself. */
    void *fault, *replayed;
    size_t grid_count;
    void *grids[]; /* of each queue that recorded, or NULL */
};

static gpu_result first_failure(gpu_result first, gpu_result second)
{
    return first.code != 0 ? first : second;
}

static void set_origin(gw_backend_queue *const *queues, size_t count, gw_backend_queue *origin)
{
    for (size_t i = 0; i < count; i++) queues[i]->origin = origin;
}

/* Recording may allocate, which would end a capture of the application's if this thread were not exempt. */
gw_status gw_gpu_begin_graph(gw_backend_queue *const *queues, size_t count)
{
    gw_backend_queue *const origin = queues[0];
    const gpu_driver *const driver = origin->device->driver;
    if (driver->can_capture && !driver->can_capture(count)) return GW_NOT_READY;
    const gpu_scope scope = gw_gpu_enter(origin->device);
    if (scope.status != GW_OK) return scope.status;
    gpu_result result = driver->relax_capture_mode(&origin->saved_capture_mode);
    if (result.code == 0) {
        result = driver->begin_capture(origin->stream);
        if (result.code == 0)
            set_origin(queues, count, origin);
        else
            driver->restore_capture_mode(origin->saved_capture_mode);
    }
    return gw_gpu_leave_unready(&scope, result, GPU_ERROR_CANNOT_CAPTURE);
}

/* Ends the capture even where there is no `graph` to hold it. */
static gw_status end_capture(const gw_backend_queue *origin, gw_backend_graph *graph)
{
    const gpu_driver *const driver = origin->device->driver;
    const gpu_scope scope = gw_gpu_enter(origin->device);
    if (scope.status != GW_OK) return scope.status;
    void *captured = NULL;
    gpu_result result = driver->end_capture(origin->stream, &captured);
    if (result.code == 0) {
        if (graph) result = driver->instantiate(captured, &graph->handle);
        result = first_failure(result, driver->destroy_captured(captured));
    }
    if (result.code == 0 && graph && origin->fault) result = driver->create_event(&graph->replayed);
    return gw_gpu_leave_unready(&scope, result, GPU_ERROR_CANNOT_CAPTURE);
}

static gw_status restore_capture_mode(const gw_backend_device *device, int saved, gw_status status)
{
    const gpu_result result = device->driver->restore_capture_mode(saved);
    return status != GW_OK || result.code == 0 ? status : gw_gpu_fail(device->driver, device->name, result);
}

gw_status gw_gpu_end_graph(gw_backend_queue *const *queues, size_t count, gw_backend_graph **graph)
{
    gw_backend_queue *const origin = queues[0];
    *graph = NULL;
    if (!origin->origin) return GW_NOT_READY;
    set_origin(queues, count, NULL);
    gw_backend_graph *const created = calloc(1, sizeof *created + count * sizeof *created->grids);
    const gw_status status =
        restore_capture_mode(origin->device, origin->saved_capture_mode, end_capture(origin, created));
    if (!created) return gw_gpu_fail_no_memory();

    created->device = origin->device;
    pthread_mutex_init(&created->lock, NULL);
    created->fault = atomic_exchange(&origin->fault, NULL);
    created->grid_count = count;
    for (size_t i = 0; i < count; i++) {
        created->grids[i] = queues[i]->grid;
        queues[i]->grid = NULL;
    }
    if (status == GW_OK)
        *graph = created;
    else
        gw_gpu_destroy_graph(created);
    return status;
}

/* The graph's record stands in for the queue's, so an earlier failure stays first and none is left behind. */
static gpu_result replay_with_fault(const gw_backend_queue *queue, const gw_backend_graph *graph)
{
    const gpu_driver *const driver = queue->device->driver;
    const size_t bytes = sizeof(gw_impl_gpu_fault);
    gpu_result result = driver->stream_wait_event(queue->stream, graph->replayed);
    if (result.code != 0) return result;
    result = driver->copy(queue->stream, graph->fault, queue->fault, bytes);
    if (result.code == 0) result = driver->launch_graph(queue->stream, graph->handle);
    if (result.code == 0) result = driver->copy(queue->stream, queue->fault, graph->fault, bytes);
    return first_failure(result, driver->record_event(queue->stream, graph->replayed));
}

gw_status gw_gpu_launch_graph(gw_backend_queue *queue, gw_backend_graph *graph)
{
    const gw_status status = graph->fault ? gw_gpu_prepare_fault(queue) : GW_OK;
    if (status != GW_OK) return status;
    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    /* A waiter that cleared the queue's record between the two copies would find the failure there again. */
    if (graph->fault) pthread_mutex_lock(&queue->fault_lock);
    pthread_mutex_lock(&graph->lock);
    const gpu_result result = graph->fault
                                  ? replay_with_fault(queue, graph)
                                  : queue->device->driver->launch_graph(queue->stream, graph->handle);
    pthread_mutex_unlock(&graph->lock);
    if (graph->fault) pthread_mutex_unlock(&queue->fault_lock);
    return gw_gpu_leave(&scope, result);
}

gw_status gw_gpu_destroy_graph(gw_backend_graph *graph)
{
    gw_backend_device *const device = graph->device;
    const gpu_driver *const driver = device->driver;
    int saved = 0;
    const bool is_relaxed =
        device->runtime->state == GPU_RUNNING && driver->relax_capture_mode(&saved).code == 0;
    gw_status status = GW_OK;
    gw_gpu_discard(device, graph->handle, driver->destroy_graph, &status);
    gw_gpu_discard(device, graph->replayed, driver->destroy_event, &status);
    gw_gpu_discard(device, graph->fault, driver->release, &status);
    for (size_t i = 0; i < graph->grid_count; i++)
        gw_gpu_discard(device, graph->grids[i], driver->release, &status);
    pthread_mutex_destroy(&graph->lock);
    free(graph);
    return is_relaxed ? restore_capture_mode(device, saved, status) : status;
}

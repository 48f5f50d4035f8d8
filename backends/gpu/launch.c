/* Launches: the choice of entry, and the general one's hidden argument. See gpu_abi.h. */
#include "objects.h"

#include <inttypes.h>

_Static_assert(GW_MAX_ARGUMENT_BYTES + sizeof(gw_impl_gpu_dispatch) <= 4096,
               "the hidden argument must fit beside the largest arguments");
_Static_assert(offsetof(gw_impl_gpu_dispatch, grid) == 104,
               "the driver copies only the first 104 bytes for an entry of descriptor version 1");

static bool suits_whole_entry(const gw_geometry *geometry)
{
    for (int axis = 0; axis < 3; axis++)
        if (geometry->dispatch_groups[axis] != geometry->num_groups[axis] ||
            (uint64_t)geometry->num_groups[axis] * geometry->group_size[axis] != geometry->global_size[axis])
            return false;
    return geometry->group_size[0] > 1;
}

static void describe_dispatch(const gw_geometry *geometry, gw_impl_gpu_dispatch *hidden)
{
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t before_last = (uint64_t)(geometry->num_groups[axis] - 1) * geometry->group_size[axis];
        hidden->global_size[axis] = geometry->global_size[axis];
        hidden->num_groups[axis] = geometry->num_groups[axis];
        hidden->first_group[axis] = geometry->first_group[axis];
        hidden->group_size[axis] = geometry->group_size[axis];
        hidden->last_group_size[axis] = (uint32_t)(geometry->global_size[axis] - before_last);
    }
    for (int axis = 0; axis < 2; axis++) {
        hidden->reciprocal[axis] = GW_IMPL_RECIPROCAL(hidden->group_size[axis]);
        hidden->last_reciprocal[axis] = GW_IMPL_RECIPROCAL(hidden->last_group_size[axis]);
    }
}

static gpu_result launch_grid(gw_backend_queue *queue, void *function, const gpu_launch *launch)
{
    const gpu_driver *const driver = queue->device->driver;
    const gpu_result result = driver->fill(queue->stream, queue->grid, 0, sizeof(gw_impl_gpu_grid));
    return result.code != 0 ? result : driver->launch_grid(queue->stream, function, launch);
}

/* The launch is cooperative if it has a `grid`. */
static gw_status dispatch(gw_backend_queue *queue, const gw_backend_kernel *kernel,
                          const gw_geometry *geometry, const void *arguments, gw_impl_gpu_grid *grid)
{
    gw_backend_queue *const fault_owner = queue->origin ? queue->origin : queue;
    if (kernel->can_assert) {
        const gw_status status = gw_gpu_prepare_fault(fault_owner);
        if (status != GW_OK) return status;
    }

    /* With a pointer for each argument, the driver places them where the image wants them. */
    const gw_kernel *const descriptor = kernel->descriptor;
    void *pointers[1 + GW_MAX_ARGUMENTS];
    for (uint32_t i = 0; i < descriptor->argument_count; i++)
        pointers[1 + i] = (char *)arguments + descriptor->arguments[i].offset;

    const uint32_t *const groups = geometry->dispatch_groups, *const size = geometry->group_size;
    gpu_launch launch = {.blocks = {groups[0], groups[1], groups[2]},
                         .threads = {size[0], size[1], size[2]},
                         .shared_bytes = geometry->dynamic_shared_bytes,
                         .arguments = pointers + 1};
    void *function = kernel->whole;
    gw_impl_gpu_dispatch hidden;
    if (grid || !function || !suits_whole_entry(geometry)) {
        describe_dispatch(geometry, &hidden);
        hidden.fault = atomic_load_explicit(&fault_owner->fault, memory_order_relaxed);
        hidden.kernel_name = kernel->label;
        hidden.grid = grid;
        pointers[0] = &hidden;
        launch.arguments = pointers;
        launch.threads[0] = launch.threads[2] = 1;
        launch.threads[1] = size[0] * size[1] * size[2];
        function = kernel->general;
    }

    const gpu_scope scope = gw_gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    const gpu_result result = grid ? launch_grid(queue, function, &launch)
                                   : queue->device->driver->launch(queue->stream, function, &launch);
    const gw_status status = gw_gpu_leave_queue(&scope, queue, result);
    if (status == GW_OK || status == GW_NOT_READY) return status;
    return gw_fail(status, "%s: %s", kernel->label, gw_last_error());
}

gw_status gw_gpu_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                          const void *arguments)
{
    return dispatch(queue, kernel, geometry, arguments, NULL);
}

static gw_status prepare_grid(gw_backend_queue *queue)
{
    if (queue->grid) return GW_OK;
    const gpu_scope scope = gw_gpu_enter(queue->device);
    if (scope.status != GW_OK) return scope.status;
    const gpu_driver *const driver = queue->device->driver;
    const size_t bytes =
        sizeof(gw_impl_gpu_grid) + sizeof(uint64_t) * GW_GRID_WORDS(queue->device->max_resident_groups);
    return gw_gpu_leave_or_destroy(&scope, driver->allocate(GW_MEMORY_DEVICE, bytes, &queue->grid),
                                   &queue->grid, driver->release);
}

gw_status gw_gpu_dispatch_grid(gw_backend_queue *queue, gw_backend_kernel *kernel,
                               const gw_geometry *geometry, const void *arguments)
{
    const gw_backend_device *const device = queue->device;
    if (device->description.why_no_grids)
        return gw_fail(GW_ERROR_LIMIT, "%s: %s has no cooperative launches: %s", kernel->label, device->name,
                       device->description.why_no_grids);
    const uint32_t *const groups = geometry->num_groups;
    if ((uint64_t)groups[0] * groups[1] * groups[2] > device->max_resident_groups)
        return gw_fail(GW_ERROR_LIMIT, "%s: %s holds at most %" PRIu64 " groups at once", kernel->label,
                       device->name, device->max_resident_groups);
    const gw_status status = prepare_grid(queue);
    return status != GW_OK ? status : dispatch(queue, kernel, geometry, arguments, queue->grid);
}

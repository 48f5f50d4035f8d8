/* Launching: the choice of entry, and the general entry's hidden argument. See gpu_abi.h. */
#include "objects.h"

_Static_assert(GW_MAX_ARGUMENT_BYTES + sizeof(gw_impl_gpu_dispatch) <= 4096,
               "the hidden argument must fit beside the largest arguments");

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

gw_status gpu_dispatch(gw_backend_queue *queue, gw_backend_kernel *kernel, const gw_geometry *geometry,
                       const void *arguments)
{
    if (kernel->can_assert) {
        const gw_status status = gpu_prepare_fault(queue);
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
    if (!function || !suits_whole_entry(geometry)) {
        describe_dispatch(geometry, &hidden);
        hidden.fault = atomic_load_explicit(&queue->fault, memory_order_relaxed);
        hidden.kernel_name = kernel->label;
        pointers[0] = &hidden;
        launch.arguments = pointers;
        launch.threads[0] = launch.threads[2] = 1;
        launch.threads[1] = size[0] * size[1] * size[2];
        function = kernel->general;
    }

    const gpu_scope scope = gpu_enter_queue(queue);
    if (scope.status != GW_OK) return scope.status;
    const gw_status status =
        gpu_leave(&scope, queue->device->driver->launch(queue->stream, function, &launch));
    if (status == GW_OK) return GW_OK;
    return gw_fail(status, "%s: %s", kernel->label, gw_last_error());
}

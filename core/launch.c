/* Reports a plan, or carries it out in as many dispatches as the device needs. */
#include "launch.h"

#include "arithmetic.h"

/* Moves to the next box, x fastest. */
static void advance(gw_geometry *geometry)
{
    for (int axis = 0; axis < 3; axis++) {
        geometry->first_group[axis] += geometry->dispatch_groups[axis];
        if (geometry->first_group[axis] < geometry->num_groups[axis]) return;
        geometry->first_group[axis] = 0;
    }
}

gw_status gw_core_dispatch(const gw_device *device, gw_backend_queue *queue, const attempt *chosen,
                           const void *arguments)
{
    gw_geometry geometry;
    for (int axis = 0; axis < 3; axis++) {
        geometry.global_size[axis] = chosen->total[axis];
        geometry.num_groups[axis] = (uint32_t)chosen->groups[axis];
        geometry.group_size[axis] = (uint32_t)chosen->size[axis];
        geometry.first_group[axis] = 0;
    }
    geometry.dynamic_shared_bytes = (uint32_t)chosen->shared_bytes;
    geometry.subgroup_size = device->info.subgroup_size;

    uint64_t box[3];
    for (uint64_t left = gw_core_split(&device->info, chosen, box); left > 0; left--) {
        for (int axis = 0; axis < 3; axis++)
            geometry.dispatch_groups[axis] =
                (uint32_t)min64(box[axis], geometry.num_groups[axis] - geometry.first_group[axis]);
        const gw_status status = device->table->dispatch(queue, chosen->loaded->handle, &geometry, arguments);
        if (status != GW_OK) return status;
        advance(&geometry);
    }
    return GW_OK;
}

static gw_status dispatch_watched(gw_queue *queue, const gw_kernel *kernel, const attempt *chosen,
                                  const void *arguments)
{
    if (queue->snapshots.is_wanted) return gw_core_snapshot_launch(queue, kernel, chosen, arguments);
    if (!queue->trace) return gw_core_dispatch(queue->device, queue->handle, chosen, arguments);
    const uint64_t *const total = chosen->total, *const groups = chosen->groups, *const size = chosen->size;
    gw_core_trace_submit(queue->trace, &(trace_subject){.category = TRACE_LAUNCH,
                                                        .name = kernel->name,
                                                        .device = queue->device,
                                                        .kernel = kernel,
                                                        .variant = chosen->variant,
                                                        .loaded = chosen->loaded,
                                                        .global_size = {total[0], total[1], total[2]},
                                                        .num_groups = {groups[0], groups[1], groups[2]},
                                                        .group_size = {size[0], size[1], size[2]},
                                                        .bytes = chosen->shared_bytes});
    return gw_core_trace_submitted(queue->trace,
                                   gw_core_dispatch(queue->device, queue->handle, chosen, arguments));
}

static gw_status submit(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch, size_t launch_size,
                        const void *arguments, size_t argument_bytes)
{
    request asked;
    attempt chosen;
    gw_status status = gw_core_read_request("a launch", kernel, queue->device, launch, launch_size, &asked);
    if (status == GW_OK) status = gw_core_check_arguments(kernel, arguments, argument_bytes);
    if (status == GW_OK) status = gw_core_plan(&asked, &chosen);
    if (status != GW_OK) return status;
    return queue->is_watched ? dispatch_watched(queue, kernel, &chosen, arguments)
                             : gw_core_dispatch(queue->device, queue->handle, &chosen, arguments);
}

gw_status gw_launch_kernel_sized(gw_queue *queue, const gw_kernel *kernel, const gw_launch *launch,
                                 size_t launch_size, const void *arguments, size_t argument_bytes)
{
    if (!queue)
        return gw_core_null(kernel && kernel->version == GW_DESCRIPTOR_VERSION ? kernel->name : "a launch",
                            "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    if (status != GW_OK) return status;
    return gw_core_queue_end(queue, submit(queue, kernel, launch, launch_size, arguments, argument_bytes));
}

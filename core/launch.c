/* Reports a plan, or carries it out in as many dispatches as the device needs. */
#include "launch.h"

#include "arithmetic.h"
#include "plan/occupancy.h"

/* The largest box of groups that one dispatch takes. Returns how many cover the grid. */
static uint64_t split(const gw_device_info *info, const attempt *chosen, uint64_t box[3])
{
    if (volume(chosen->total) == 0) return 0;
    const uint64_t items = volume(chosen->size);
    for (int axis = 0; axis < 3; axis++)
        box[axis] = min64(chosen->groups[axis], info->max_groups_per_dispatch[axis]);
    if (saturating_multiply(volume(box), items) > info->max_items_per_dispatch) {
        uint64_t groups_left = max64(info->max_items_per_dispatch / items, 1);
        for (int axis = 0; axis < 3; axis++) {
            box[axis] = min64(box[axis], groups_left);
            groups_left = divide_down(groups_left, box[axis]);
        }
    }
    uint64_t dispatches = 1;
    for (int axis = 0; axis < 3; axis++)
        if (box[axis] < chosen->groups[axis]) dispatches *= divide_up(chosen->groups[axis], box[axis]);
    return dispatches;
}

static void describe(const request *asked, const attempt *chosen, gw_plan *plan)
{
    const gw_device *device = asked->device;
    const gw_resources *resources = &chosen->loaded->resources;
    const occupancy resident = gw_core_occupancy(device, resources, (uint32_t)max64(volume(chosen->size), 1),
                                                 (uint32_t)chosen->shared_bytes);
    const bool compiled = chosen->loaded->compiled_for[0] != '\0';
    uint64_t box[3];
    *plan = (gw_plan){
        .global_size = {chosen->total[0], chosen->total[1], chosen->total[2]},
        .num_groups = {(uint32_t)chosen->groups[0], (uint32_t)chosen->groups[1], (uint32_t)chosen->groups[2]},
        .group_size = {(uint32_t)chosen->size[0], (uint32_t)chosen->size[1], (uint32_t)chosen->size[2]},
        .dispatches = split(&device->info, chosen, box),
        .params = chosen->variant->params,
        .engine = chosen->loaded->engine,
        .variant = (uint32_t)(chosen->variant - asked->kernel->variants),
        .subgroup_size = device->info.subgroup_size,
        .static_shared_bytes = resources->static_shared_bytes,
        .dynamic_shared_bytes = (uint32_t)chosen->shared_bytes,
        .compiled_for = chosen->loaded->compiled_for,
        .registers = compiled ? resources->registers : 0,
        .scalar_registers = compiled ? resources->scalar_registers : 0,
        .private_bytes = compiled ? resources->private_bytes : 0,
        .spill_bytes = compiled ? resources->spill_bytes : 0,
        .resident_groups = resident.groups,
        .occupancy = resident.share,
        .limited_by = resident.limited_by,
    };
}

gw_status gw_plan_launch_sized(const gw_kernel *kernel, gw_device *device, const gw_launch *launch,
                               size_t launch_size, gw_plan *plan, size_t plan_size)
{
    if (!plan) return gw_core_null("gw_plan_launch", "the result");
    request asked;
    attempt chosen;
    gw_status status = gw_core_read_request("gw_plan_launch", kernel, device, launch, launch_size, &asked);
    if (status == GW_OK) status = gw_core_plan(&asked, &chosen);
    if (status != GW_OK) return status;
    gw_plan known;
    describe(&asked, &chosen, plan_size == sizeof known ? plan : &known);
    if (plan_size != sizeof known) gw_core_write_struct(plan, plan_size, &known, sizeof known);
    return GW_OK;
}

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
    for (uint64_t left = split(&device->info, chosen, box); left > 0; left--) {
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

gw_status gw_core_check_arguments(const gw_kernel *kernel, const void *arguments, size_t argument_bytes)
{
    if (argument_bytes != kernel->argument_bytes)
        return gw_fail(GW_ERROR_INVALID,
                       "%s: the caller passed %zu bytes of arguments, but the kernel was built for %u; "
                       "rebuild both with the same types and definitions",
                       kernel->name, argument_bytes, kernel->argument_bytes);
    return argument_bytes > 0 && !arguments ? gw_core_null(kernel->name, "the argument block") : GW_OK;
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

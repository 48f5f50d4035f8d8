/* What the host can ask of the planner without launching. */
#include "arithmetic.h"
#include "plan/plan.h"

#include <string.h>

static void describe(const request *asked, const attempt *chosen, gw_plan *plan)
{
    const gw_device *device = asked->device;
    const gw_resources *resources = &chosen->loaded->resources;
    const occupancy resident = gw_core_residency(asked, chosen);
    const bool compiled = chosen->loaded->compiled_for[0] != '\0';
    uint64_t box[3];
    *plan = (gw_plan){
        .global_size = {chosen->total[0], chosen->total[1], chosen->total[2]},
        .num_groups = {(uint32_t)chosen->groups[0], (uint32_t)chosen->groups[1], (uint32_t)chosen->groups[2]},
        .group_size = {(uint32_t)chosen->size[0], (uint32_t)chosen->size[1], (uint32_t)chosen->size[2]},
        .dispatches = gw_core_count_dispatches(&device->info, chosen, box),
        .params = chosen->variant->params,
        .engine = chosen->loaded->engine,
        .variant = gw_core_variant_index(asked->kernel, chosen->variant),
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
        .max_cooperative_groups = chosen->most_groups,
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

static gw_dim dim_of(bool is_set, const uint64_t extent[3])
{
    return is_set ? GW_DIM(extent[0], extent[1], extent[2]) : (gw_dim){0};
}

gw_status gw_nearest_launch_sized(const gw_kernel *kernel, gw_device *device, const gw_launch *launch,
                                  gw_launch *nearest, size_t launch_size)
{
    if (!nearest) return gw_core_null("gw_nearest_launch", "the result");
    request asked, changed;
    attempt tried;
    message earlier, refusal;
    gw_core_save_error(&earlier);
    gw_status status = gw_core_read_request("gw_nearest_launch", kernel, device, launch, launch_size, &asked);
    if (status != GW_OK) return status;
    status = gw_core_plan(&asked, &tried);
    if (status == GW_OK) {
        memmove(nearest, launch, launch_size);
        return GW_OK;
    }

    gw_core_save_error(&refusal);
    /* Where fields disagree, there is no telling which of them was meant. */
    const bool found = tried.verdict != REFUSED_DISAGREEMENT && gw_core_nearest(&asked, &changed, &tried);
    gw_core_restore_error(found ? &earlier : &refusal);
    if (!found) return status;
    const gw_launch result = {
        .num_groups = dim_of(changed.has_groups, changed.groups),
        .global_size = dim_of(changed.has_total && !changed.rounds_up, changed.total),
        .min_global_size = dim_of(changed.rounds_up && !changed.is_work, changed.total),
        .group_size = dim_of(changed.has_size, changed.size),
        .shared_bytes = changed.shared_bytes,
        .params = kernel->param_count > 0 ? tried.variant->params : NULL,
        .shared_bytes_per_item = changed.shared_bytes_per_item,
        .flags = changed.fills_device     ? GW_FILL_DEVICE
                 : changed.best_occupancy ? GW_BEST_OCCUPANCY
                                          : 0,
        .work_size = dim_of(changed.is_work, changed.total),
    };
    gw_core_write_struct(nearest, launch_size, &result, sizeof result);
    return GW_OK;
}

gw_status gw_kernel_get_limits_sized(const gw_kernel *kernel, gw_device *device, const char *params,
                                     gw_kernel_limits *limits, size_t limits_size)
{
    if (!limits) return gw_core_null("gw_kernel_get_limits", "the result");
    /* Every variant that can run at all accepts this launch. */
    const gw_launch smallest = {.min_global_size = GW_DIM(1), .params = params};
    request asked;
    attempt chosen;
    gw_status status =
        gw_core_read_request("gw_kernel_get_limits", kernel, device, &smallest, sizeof smallest, &asked);
    if (status == GW_OK) status = gw_core_plan(&asked, &chosen);
    if (status != GW_OK) return status;

    gw_kernel_limits result = {
        .params = chosen.variant->params,
        .max_group_items = chosen.loaded->max_group_items,
        .static_shared_bytes = chosen.loaded->resources.static_shared_bytes,
        .max_dynamic_shared_bytes = gw_core_shared_room(device, chosen.loaded),
        .subgroup_size = device->info.subgroup_size,
    };
    memcpy(result.required_group_size, chosen.variant->limits.group_size, sizeof result.required_group_size);
    memcpy(result.max_group_size, chosen.loaded->max_group_size, sizeof result.max_group_size);
    gw_core_write_struct(limits, limits_size, &result, sizeof result);
    return GW_OK;
}

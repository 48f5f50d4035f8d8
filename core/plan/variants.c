/* Tries a request on one variant. */
#include "arithmetic.h"
#include "plan/plan.h"

#include <string.h>

static verdict refuse_on(attempt *tried, int axis, verdict refusal)
{
    tried->axis = axis;
    return refusal;
}

/* Returns false where the choice is the planner's. */
static bool fixed_group_size(const request *asked, const gw_variant *variant, uint64_t size[3])
{
    if (asked->has_size) {
        memcpy(size, asked->size, sizeof asked->size);
        return true;
    }
    if (gw_core_only_shape(variant, size) && (gw_core_has_required_shape(variant) || !asked->has_total))
        return true;
    if (!asked->has_groups || !asked->has_total) return false;
    for (int axis = 0; axis < 3; axis++)
        if (asked->groups[axis] > 0 && asked->total[axis] > 0)
            size[axis] = divide_up(asked->total[axis], asked->groups[axis]);
    return true;
}

static bool axis_agrees(const request *asked, int axis, uint64_t size)
{
    const uint64_t total = asked->total[axis];
    if (size == 0) return total == 0;
    if (!asked->has_groups) return true;
    const uint64_t groups = asked->groups[axis];
    /* Rounding up may also make every group a little larger, and leave the last ones all surplus. */
    return divide_up(total, size) == groups ||
           (asked->rounds_up && groups > 0 && divide_up(total, groups) == size);
}

/* The checks that hold on every device, and so need no code loaded. */
static verdict check_declared(const request *asked, attempt *tried)
{
    const gw_declared_limits *declared = &tried->variant->limits;
    const uint64_t *size = tried->size;
    const bool required = gw_core_has_required_shape(tried->variant);
    for (int axis = 0; required && axis < 3; axis++)
        if (size[axis] != declared->group_size[axis] && size[axis] != 0)
            return refuse_on(tried, axis, REFUSED_SHAPE);
    for (int axis = 0; asked->has_total && axis < 3; axis++)
        if (!axis_agrees(asked, axis, size[axis])) return refuse_on(tried, axis, REFUSED_DISAGREEMENT);
    if (required && asked->has_total && !asked->rounds_up && volume(asked->total) > 0)
        for (int axis = 0; axis < 3; axis++)
            if (divide_down(asked->total[axis], size[axis]) * size[axis] != asked->total[axis])
                return refuse_on(tried, axis, REFUSED_SHORT_GROUP);
    for (int axis = 0; axis < 3; axis++)
        if (declared->max_group_size[axis] && size[axis] > declared->max_group_size[axis])
            return refuse_on(tried, axis, REFUSED_DECLARED_AXIS);
    if (declared->max_group_items && volume(size) > declared->max_group_items) return REFUSED_DECLARED_ITEMS;
    return ACCEPTED;
}

static verdict check_group(const request *asked, attempt *tried)
{
    for (int axis = 0; axis < 3; axis++)
        if (tried->size[axis] > asked->device->info.max_group_size[axis])
            return refuse_on(tried, axis, REFUSED_AXIS);
    const uint64_t items = volume(tried->size);
    if (items > tried->loaded->max_group_items) return REFUSED_ITEMS;
    tried->shared_bytes =
        saturating_add(asked->shared_bytes, saturating_multiply(asked->shared_bytes_per_item, items));
    return tried->shared_bytes > gw_core_shared_room(asked->device, tried->loaded) ? REFUSED_SHARED
                                                                                   : ACCEPTED;
}

static uint64_t groups_that_fill(const request *asked, const attempt *tried)
{
    if (volume(tried->size) == 0) return 0;
    return (uint64_t)gw_core_residency(asked, tried).groups * asked->device->info.processors;
}

static verdict lay_out_grid(const request *asked, attempt *tried)
{
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t size = tried->size[axis];
        uint64_t groups;
        if (asked->has_groups)
            groups = asked->groups[axis];
        else if (asked->has_total)
            groups = size > 0 ? divide_up(asked->total[axis], size) : 0;
        else
            groups = axis == 0 ? groups_that_fill(asked, tried) : 1;
        tried->groups[axis] = groups;
        if (groups > UINT32_MAX) return refuse_on(tried, axis, REFUSED_GROUP_COUNT);
        tried->total[axis] = asked->has_total && !asked->rounds_up ? asked->total[axis] : groups * size;
    }
    return volume(tried->total) > INT64_MAX ? REFUSED_TOTAL : ACCEPTED;
}

uint64_t gw_core_count_dispatches(const gw_device_info *info, const attempt *chosen, uint64_t box[3])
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

/* Ranks in a grid have 32 bits. */
static verdict check_residency(const request *asked, attempt *tried)
{
    const gw_device *const device = asked->device;
    const uint64_t items = volume(tried->size);
    if (items == 0 || !gw_core_is_cooperative(asked, tried->variant)) return ACCEPTED;
    tried->most_groups = min64(UINT32_MAX, device->info.max_items_per_dispatch) / items;
    if (gw_core_acts_as_gpu(device))
        tried->most_groups = min64(tried->most_groups, groups_that_fill(asked, tried));
    if (volume(tried->groups) > tried->most_groups) return REFUSED_RESIDENCY;
    return gw_core_count_dispatches(&device->info, tried, (uint64_t[3]){0}) > 1 ? REFUSED_SPLIT : ACCEPTED;
}

static verdict judge(const request *asked, attempt *tried)
{
    const gw_variant *variant = tried->variant;
    gw_device *device = asked->device;
    const bool fixed = fixed_group_size(asked, variant, tried->size);
    verdict result = fixed ? check_declared(asked, tried) : ACCEPTED;
    if (result != ACCEPTED) return result;
    if (variant->limits.subgroup_size && variant->limits.subgroup_size != device->info.subgroup_size)
        return REFUSED_SUBGROUP;
    if (gw_variant_grid(asked->kernel, variant) && !device->table->dispatch_grid) return REFUSED_GRIDS;

    tried->load_status = gw_core_load(device, asked->kernel, variant, &tried->loaded);
    if (tried->load_status != GW_OK) return REFUSED_LOAD;
    if (tried->loaded->resources.static_shared_bytes > device->max_static_shared_bytes)
        return REFUSED_STATIC_SHARED;
    if (!fixed) gw_core_choose_group_size(asked, tried->loaded, tried->size);
    result = check_group(asked, tried);
    if (result == ACCEPTED) result = lay_out_grid(asked, tried);
    if (result == ACCEPTED) result = check_residency(asked, tried);
    if (result != REFUSED_RESIDENCY || fixed || asked->best_occupancy) return result;
    request fuller = *asked;
    fuller.best_occupancy = true;
    return judge(&fuller, tried);
}

verdict gw_core_try_variant(const request *asked, const gw_variant *variant, attempt *tried)
{
    tried->variant = variant;
    tried->most_groups = 0;
    if (!asked->is_work) return tried->verdict = judge(asked, tried);
    const request own = gw_core_for_variant(asked, variant);
    return tried->verdict = judge(&own, tried);
}

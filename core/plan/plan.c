/* Picks the variant for a request, and cuts its grid into dispatches. */
#include "plan/plan.h"

#include "arithmetic.h"

/* A variant that is too large for the backend to load gives way to the next; broken code does not. */
static bool is_final(const attempt *tried)
{
    return tried->verdict == ACCEPTED ||
           (tried->verdict == REFUSED_LOAD && tried->load_status != GW_ERROR_LIMIT);
}

gw_status gw_core_plan(const request *asked, attempt *chosen)
{
    uint64_t rest = asked->variants;
    const gw_variant *furthest = NULL;
    verdict reached = REFUSED_SHAPE;
    do {
        const verdict result = gw_core_try_variant(asked, gw_core_take_variant(asked->kernel, &rest), chosen);
        if (is_final(chosen)) return chosen->load_status;
        if (furthest && result <= reached) continue;
        furthest = chosen->variant;
        reached = result;
    } while (rest);

    if (furthest != chosen->variant) gw_core_try_variant(asked, furthest, chosen);
    return chosen->verdict >= ACCEPTED || chosen->verdict == REFUSED_LOAD ? chosen->load_status
                                                                          : gw_core_refuse(asked, chosen);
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

void gw_core_split(const request *asked, const attempt *accepted, launch_plan *plan)
{
    const gw_device_info *const info = &asked->device->info;
    uint64_t box[3] = {0};
    plan->kernel = asked->kernel;
    plan->variant = accepted->variant;
    plan->loaded = accepted->loaded;
    plan->dispatches = gw_core_count_dispatches(info, accepted, box);
    for (int axis = 0; axis < 3; axis++) {
        plan->geometry.global_size[axis] = accepted->total[axis];
        plan->geometry.num_groups[axis] = (uint32_t)accepted->groups[axis];
        plan->geometry.group_size[axis] = (uint32_t)accepted->size[axis];
        plan->geometry.first_group[axis] = 0;
        plan->geometry.dispatch_groups[axis] = (uint32_t)box[axis];
    }
    plan->geometry.dynamic_shared_bytes = (uint32_t)accepted->shared_bytes;
    plan->geometry.subgroup_size = info->subgroup_size;
}

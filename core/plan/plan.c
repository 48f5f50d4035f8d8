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

void gw_core_split(const request *asked, const attempt *accepted, launch_plan *plan)
{
    const gw_device_info *const info = &asked->device->info;
    uint64_t box[3] = {0};
    plan->kernel = asked->kernel;
    plan->variant = accepted->variant;
    plan->loaded = accepted->loaded;
    plan->is_cooperative = accepted->most_groups > 0;
    plan->is_of_whole_program = asked->is_of_whole_program;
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

/* Finds what would fit in place of a refused launch. */
#include "arithmetic.h"
#include "plan/plan.h"

#include <string.h>

/* Cuts a row to whole sub-groups, and halves the longest side of a tile. */
static void shrink(uint64_t size[3], const uint32_t most[3], uint32_t items, uint32_t step)
{
    for (int axis = 0; axis < 3; axis++) size[axis] = max64(min64(size[axis], most[axis]), 1);
    while (volume(size) > items) {
        int longest = 2;
        for (int axis = 1; axis >= 0; axis--)
            if (size[axis] > size[longest]) longest = axis;
        if (size[longest] == volume(size))
            size[longest] = whole_steps(items, step);
        else
            size[longest] = divide_up(size[longest], 2);
    }
}

/* Gives the request a new group size, and keeps the items that it covers. */
static void resize(request *changed, const uint64_t size[3], bool whole_groups)
{
    if (changed->has_groups && !changed->has_total) {
        if (!changed->has_size || memcmp(size, changed->size, sizeof changed->size) == 0) return;
        for (int axis = 0; axis < 3; axis++)
            changed->total[axis] = saturating_multiply(changed->groups[axis], changed->size[axis]);
        changed->has_total = true;
    }
    changed->has_groups = false;
    changed->has_size = true;
    memcpy(changed->size, size, sizeof changed->size);
    for (int axis = 0; whole_groups && changed->has_total && axis < 3; axis++)
        if (changed->total[axis] % size[axis] != 0) changed->rounds_up = true;
}

static bool adapt(const gw_variant *variant, bool cut_shared, request *changed, attempt *fitting)
{
    const loaded_variant *loaded;
    const gw_device *device = changed->device;
    if (gw_core_load(changed->device, changed->kernel, variant, &loaded) != GW_OK ||
        loaded->resources.static_shared_bytes > device->max_static_shared_bytes)
        return false;
    const uint32_t room = gw_core_shared_room(device, loaded);
    if (gw_core_try_variant(changed, variant, fitting) == ACCEPTED) return true;

    const bool required = gw_core_has_required_shape(variant);
    uint64_t size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = required ? variant->limits.group_size[axis] : fitting->size[axis];
    shrink(size, loaded->max_group_size, required ? UINT32_MAX : gw_core_largest_group(changed, loaded),
           device->info.subgroup_size);
    resize(changed, size, required);

    const uint64_t growing = saturating_multiply(changed->shared_bytes_per_item, volume(size));
    if (cut_shared && growing <= room) changed->shared_bytes = min64(changed->shared_bytes, room - growing);
    if (gw_core_try_variant(changed, variant, fitting) != REFUSED_GROUP_COUNT || !changed->has_total)
        return fitting->verdict == ACCEPTED;
    changed->has_size = false;
    return gw_core_try_variant(changed, variant, fitting) == ACCEPTED;
}

/* How far a group is from the one asked for. */
static uint64_t distance(const request *asked, const attempt *fitting)
{
    if (!asked->has_size) return 0;
    uint64_t sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum = saturating_add(sum, max64(asked->size[axis], fitting->size[axis]) -
                                      min64(asked->size[axis], fitting->size[axis]));
    return sum;
}

static bool nearest_of(uint64_t variants, bool cut_shared, const request *asked, request *nearest,
                       attempt *fitting)
{
    bool found = false;
    while (variants) {
        const gw_variant *variant = gw_core_take_variant(asked->kernel, &variants);
        request changed = *asked;
        attempt tried;
        if (!adapt(variant, cut_shared, &changed, &tried)) continue;
        if (found && distance(asked, &tried) >= distance(asked, fitting)) continue;
        *nearest = changed;
        *fitting = tried;
        found = true;
    }
    return found;
}

bool gw_core_nearest(const request *asked, request *nearest, attempt *fitting)
{
    /* With num_groups alone the variant sets the total, so no other covers the same items. */
    const bool total_is_known = asked->has_total || asked->has_size || asked->fills_device;
    const uint64_t others = total_is_known ? gw_core_all_variants(asked->kernel) & ~asked->variants : 0;
    /* Less shared memory is the last resort: it is the one change that the kernel's author must follow. */
    return nearest_of(asked->variants, false, asked, nearest, fitting) ||
           nearest_of(others, false, asked, nearest, fitting) ||
           nearest_of(asked->variants, true, asked, nearest, fitting) ||
           nearest_of(others, true, asked, nearest, fitting);
}

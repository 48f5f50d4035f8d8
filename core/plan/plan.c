#include "plan/plan.h"

#include "arithmetic.h"
#include "plan/occupancy.h"

#include <inttypes.h>
#include <string.h>

/* ---- Reading a launch ---- */

__attribute__((cold)) static gw_status refuse_dim(const gw_kernel *kernel, const char *field,
                                                  const gw_dim *dim)
{
    if (dim->mark != GW_IMPL_DIM_MARK)
        return gw_fail(GW_ERROR_INVALID,
                       "%s: %s was not made by GW_DIM; write GW_DIM(x, y, z), not bare braces", kernel->name,
                       field);
    return gw_fail(GW_ERROR_INVALID,
                   "%s: %s (%" PRId64 ", %" PRId64 ", %" PRId64
                   ") is negative, or was 2^63 or more; extents start at 0",
                   kernel->name, field, dim->x, dim->y, dim->z);
}

static inline gw_status read_dim(const gw_kernel *kernel, const char *field, const gw_dim *dim,
                                 uint64_t extent[3], bool *is_set)
{
    const int64_t bits = dim->x | dim->y | dim->z;
    *is_set = dim->mark != 0 || bits != 0;
    if (!*is_set) return GW_OK;
    if (dim->mark != GW_IMPL_DIM_MARK || bits < 0) return refuse_dim(kernel, field, dim);
    extent[0] = (uint64_t)dim->x;
    extent[1] = (uint64_t)dim->y;
    extent[2] = (uint64_t)dim->z;
    return GW_OK;
}

/* The shape that a variant must have, if there is just one. */
static bool only_shape(const gw_variant *variant, uint64_t size[3])
{
    const gw_declared_limits *declared = &variant->limits;
    const bool required = gw_core_has_required_shape(variant);
    for (int axis = 0; axis < 3; axis++) size[axis] = required ? declared->group_size[axis] : 1;
    return required || declared->max_group_items == 1 ||
           (declared->max_group_size[0] == 1 && declared->max_group_size[1] == 1 &&
            declared->max_group_size[2] == 1);
}

static bool has_one_shape(const request *asked)
{
    uint64_t rest = asked->variants, first[3], other[3];
    if (!only_shape(gw_core_take_variant(asked->kernel, &rest), first)) return false;
    while (rest)
        if (!only_shape(gw_core_take_variant(asked->kernel, &rest), other) ||
            memcmp(first, other, sizeof first) != 0)
            return false;
    return true;
}

static gw_status check_sizing(const request *asked)
{
    const char *name = asked->kernel->name;
    if (asked->fills_device && (asked->has_groups || asked->has_total))
        return gw_fail(GW_ERROR_INVALID, "%s: GW_FILL_DEVICE and %s both size the launch; set only one", name,
                       asked->has_groups  ? "num_groups"
                       : asked->rounds_up ? "min_global_size"
                                          : "global_size");
    if (asked->fills_device || asked->has_total) return GW_OK;
    if (!asked->has_groups)
        return gw_fail(
            GW_ERROR_INVALID,
            "%s: the launch has no size; set global_size, min_global_size, num_groups or GW_FILL_DEVICE",
            name);
    if (!asked->has_size && !has_one_shape(asked))
        return gw_fail(
            GW_ERROR_INVALID,
            "%s: num_groups alone does not say how many items run, because the kernel allows several "
            "group sizes; add group_size%s",
            name, asked->kernel->variant_count > 1 ? ", params or global_size" : " or global_size");
    return GW_OK;
}

gw_status gw_core_read_request(const char *call, const gw_kernel *kernel, gw_device *device,
                               const gw_launch *launch, size_t launch_size, request *asked)
{
    if (!device) return gw_core_null(call, "the device");
    if (!launch) return gw_core_null(call, "the launch");
    gw_status status = gw_core_check_kernel(call, kernel);
    if (status != GW_OK) return status;
    gw_launch known;
    if (launch_size != sizeof known) {
        status = gw_core_read_struct("gw_launch", &known, sizeof known, launch, launch_size);
        if (status != GW_OK) return status;
        launch = &known;
    }
    if (launch->flags & ~(uint64_t)(GW_FILL_DEVICE | GW_BEST_OCCUPANCY))
        return gw_fail(GW_ERROR_INVALID,
                       "%s: flags 0x%" PRIx64 " has more than GW_FILL_DEVICE and GW_BEST_OCCUPANCY",
                       kernel->name, launch->flags);

    asked->kernel = kernel;
    asked->device = device;
    asked->fills_device = launch->flags & GW_FILL_DEVICE;
    asked->best_occupancy = launch->flags != 0;
    asked->shared_bytes = launch->shared_bytes;
    asked->shared_bytes_per_item = launch->shared_bytes_per_item;
    bool exact;
    if (read_dim(kernel, "num_groups", &launch->num_groups, asked->groups, &asked->has_groups) != GW_OK ||
        read_dim(kernel, "global_size", &launch->global_size, asked->total, &exact) != GW_OK ||
        read_dim(kernel, "min_global_size", &launch->min_global_size, asked->total, &asked->rounds_up) !=
            GW_OK ||
        read_dim(kernel, "group_size", &launch->group_size, asked->size, &asked->has_size) != GW_OK)
        return GW_ERROR_INVALID;
    if (exact && asked->rounds_up)
        return gw_fail(GW_ERROR_INVALID,
                       "%s: global_size and min_global_size both give the total; set only one", kernel->name);
    asked->has_total = exact || asked->rounds_up;

    asked->variants = gw_core_all_variants(kernel);
    if (launch->params) status = gw_core_match_params(kernel, launch->params, &asked->variants);
    return status != GW_OK ? status : check_sizing(asked);
}

/* ---- Trying a variant ---- */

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
    if (only_shape(variant, size) && (gw_core_has_required_shape(variant) || !asked->has_total)) return true;
    if (!asked->has_groups) return false;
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
    const uint32_t items = (uint32_t)volume(tried->size);
    if (items == 0) return 0;
    const occupancy resident =
        gw_core_occupancy(asked->device, &tried->loaded->resources, items, (uint32_t)tried->shared_bytes);
    return (uint64_t)resident.groups * asked->device->info.processors;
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

static verdict judge(const request *asked, attempt *tried)
{
    const gw_variant *variant = tried->variant;
    gw_device *device = asked->device;
    const bool fixed = fixed_group_size(asked, variant, tried->size);
    verdict result = fixed ? check_declared(asked, tried) : ACCEPTED;
    if (result != ACCEPTED) return result;
    if (variant->limits.subgroup_size && variant->limits.subgroup_size != device->info.subgroup_size)
        return REFUSED_SUBGROUP;

    tried->load_status = gw_core_load(device, asked->kernel, variant, &tried->loaded);
    if (tried->load_status != GW_OK) return REFUSED_LOAD;
    if (tried->loaded->resources.static_shared_bytes > device->max_static_shared_bytes)
        return REFUSED_STATIC_SHARED;
    if (!fixed) gw_core_choose_group_size(asked, tried->loaded, tried->size);
    result = check_group(asked, tried);
    return result != ACCEPTED ? result : lay_out_grid(asked, tried);
}

verdict gw_core_try_variant(const request *asked, const gw_variant *variant, attempt *tried)
{
    tried->variant = variant;
    return tried->verdict = judge(asked, tried);
}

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

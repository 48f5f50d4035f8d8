/* Reads a gw_launch, and checks each field. */
#include "arithmetic.h"
#include "plan/plan.h"

#include <inttypes.h>
#include <string.h>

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

static bool has_one_shape(const request *asked)
{
    uint64_t rest = asked->variants, first[3], other[3];
    if (!gw_core_only_shape(gw_core_take_variant(asked->kernel, &rest), first)) return false;
    while (rest)
        if (!gw_core_only_shape(gw_core_take_variant(asked->kernel, &rest), other) ||
            memcmp(first, other, sizeof first) != 0)
            return false;
    return true;
}

static bool has_work_per_group(const request *asked)
{
    return gw_variant_work(asked->kernel, gw_variant_at(asked->kernel, 0)).per_group[0] != 0;
}

static gw_status check_sizing(const request *asked)
{
    const char *name = asked->kernel->name;
    if (asked->fills_device && (asked->has_groups || asked->has_total))
        return gw_fail(GW_ERROR_INVALID, "%s: GW_FILL_DEVICE and %s both size the launch; set only one", name,
                       asked->has_groups ? "num_groups" : gw_core_total_field(asked));
    if (asked->is_work && asked->has_groups && has_work_per_group(asked))
        return gw_fail(
            GW_ERROR_INVALID,
            "%s: under GW_WORK_PER_GROUP, work_size and num_groups both give the groups; set only one", name);
    if (asked->fills_device || asked->has_total || asked->has_groups) return GW_OK;
    return gw_fail(GW_ERROR_INVALID,
                   "%s: the launch has no size; set global_size, min_global_size, work_size, num_groups or "
                   "GW_FILL_DEVICE",
                   name);
}

gw_dim gw_make_dim(int64_t x, int64_t y, int64_t z)
{
    return GW_DIM(x, y, z);
}

gw_status gw_core_read_open_request(const char *call, const gw_kernel *kernel, gw_device *device,
                                    const gw_launch *launch, size_t launch_size, request *asked)
{
    if (!device) return gw_core_null(call, "the device");
    if (!launch) return gw_core_null(call, "the launch");
    gw_status status = gw_core_check_kernel(call, kernel);
    if (status != GW_OK) return status;
    gw_launch known;
    if (launch_size != sizeof known) {
        status = gw_read_struct("gw_launch", &known, sizeof known, launch, launch_size);
        if (status != GW_OK) return status;
        launch = &known;
    }
    if (launch->flags & ~(GW_FILL_DEVICE | GW_BEST_OCCUPANCY | GW_IMPL_GROUPS_APART | GW_IMPL_WHOLE_PROGRAM))
        return gw_fail(GW_ERROR_INVALID,
                       "%s: flags 0x%" PRIx64 " has more than GW_FILL_DEVICE and GW_BEST_OCCUPANCY",
                       kernel->name, launch->flags);

    asked->kernel = kernel;
    asked->device = device;
    asked->fills_device = launch->flags & GW_FILL_DEVICE;
    asked->best_occupancy = launch->flags & (GW_FILL_DEVICE | GW_BEST_OCCUPANCY);
    asked->keeps_groups_apart = launch->flags & GW_IMPL_GROUPS_APART;
    asked->is_of_whole_program = launch->flags & GW_IMPL_WHOLE_PROGRAM;
    asked->shared_bytes = launch->shared_bytes;
    asked->shared_bytes_per_item = launch->shared_bytes_per_item;
    bool exact, least;
    if (read_dim(kernel, "num_groups", &launch->num_groups, asked->groups, &asked->has_groups) != GW_OK ||
        read_dim(kernel, "global_size", &launch->global_size, asked->total, &exact) != GW_OK ||
        read_dim(kernel, "min_global_size", &launch->min_global_size, asked->total, &least) != GW_OK ||
        read_dim(kernel, "work_size", &launch->work_size, asked->total, &asked->is_work) != GW_OK ||
        read_dim(kernel, "group_size", &launch->group_size, asked->size, &asked->has_size) != GW_OK)
        return GW_ERROR_INVALID;
    if (exact + least + asked->is_work > 1)
        return gw_fail(GW_ERROR_INVALID, "%s: %s and %s both give the total; set only one", kernel->name,
                       exact ? "global_size" : "min_global_size",
                       asked->is_work ? "work_size" : "min_global_size");
    asked->rounds_up = least || asked->is_work;
    asked->is_in_items = false;
    asked->has_total = exact || asked->rounds_up;

    asked->variants = gw_core_all_variants(kernel);
    if (launch->params) status = gw_core_match_params(kernel, launch->params, &asked->variants);
    return status != GW_OK ? status : check_sizing(asked);
}

gw_status gw_core_read_request(const char *call, const gw_kernel *kernel, gw_device *device,
                               const gw_launch *launch, size_t launch_size, request *asked)
{
    const gw_status status = gw_core_read_open_request(call, kernel, device, launch, launch_size, asked);
    if (status != GW_OK || asked->fills_device || asked->has_total || asked->has_size || has_one_shape(asked))
        return status;
    return gw_fail(GW_ERROR_INVALID,
                   "%s: num_groups alone does not say how many items run, because the kernel allows several "
                   "group sizes; add group_size%s",
                   kernel->name, kernel->variant_count > 1 ? ", params or global_size" : " or global_size");
}

request gw_core_for_variant(const request *asked, const gw_variant *variant)
{
    request own = *asked;
    if (!asked->is_work || asked->is_in_items) return own;
    const gw_declared_work work = gw_variant_work(asked->kernel, variant);
    for (int axis = 0; axis < 3; axis++) {
        if (work.per_item[axis]) own.total[axis] = divide_up(asked->total[axis], work.per_item[axis]);
        if (work.per_group[axis]) own.groups[axis] = divide_up(asked->total[axis], work.per_group[axis]);
    }
    own.is_in_items = true;
    own.has_groups |= work.per_group[0] != 0;
    own.has_total = work.per_group[0] == 0;
    return own;
}

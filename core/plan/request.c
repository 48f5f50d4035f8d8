/* Reads a gw_launch, and checks each field. */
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

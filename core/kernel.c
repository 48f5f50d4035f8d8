/* What the host can ask about a kernel. */
#include "plan/plan.h"

#include <string.h>

gw_status gw_core_check_kernel(const char *call, const gw_kernel *kernel)
{
    if (!kernel) return gw_core_null(call, "the kernel");
    if (kernel->version != GW_DESCRIPTOR_VERSION)
        return gw_fail(
            GW_ERROR_IMAGE,
            "%s: the kernel's descriptor has version %u, but this library reads %d; rebuild the kernel "
            "with the library's gwcc",
            call, kernel->version, GW_DESCRIPTOR_VERSION);
    if (kernel->variant_count == 0 || kernel->variant_count > GW_MAX_VARIANTS)
        return gw_fail(GW_ERROR_IMAGE, "%s: the descriptor has %u variants, but a kernel has 1 to %d",
                       kernel->name, kernel->variant_count, GW_MAX_VARIANTS);
    return GW_OK;
}

const char *gw_kernel_name(const gw_kernel *kernel)
{
    return gw_core_check_kernel("gw_kernel_name", kernel) == GW_OK ? kernel->name : NULL;
}

size_t gw_kernel_variant_count(const gw_kernel *kernel)
{
    return gw_core_check_kernel("gw_kernel_variant_count", kernel) == GW_OK ? kernel->variant_count : 0;
}

const char *gw_kernel_variant_params(const gw_kernel *kernel, size_t variant)
{
    if (gw_core_check_kernel("gw_kernel_variant_params", kernel) != GW_OK) return NULL;
    if (variant < kernel->variant_count) return kernel->variants[variant].params;
    gw_fail(GW_ERROR_INVALID, "%s: there is no variant %zu; the last is %u", kernel->name, variant,
            kernel->variant_count - 1);
    return NULL;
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

/* Reads kernel descriptors. */
#ifndef GW_CORE_KERNEL_H
#define GW_CORE_KERNEL_H

#include "error.h"

/* Fails for a NULL kernel, or one that this library cannot read. The rest need a kernel that passed. */
gw_status gw_core_check_kernel(const char *call, const gw_kernel *kernel);
gw_status gw_core_check_arguments(const gw_kernel *kernel, const void *arguments, size_t argument_bytes);
/* Gathers the arguments of gw_launch_with. */
typedef struct argument_block {
    _Alignas(256) unsigned char bytes[GW_MAX_ARGUMENT_BYTES];
} argument_block;
gw_status gw_core_pack_arguments(const char *call, const gw_kernel *kernel, void *const *arguments,
                                 size_t count, argument_block *block);
/* Gives a bit for each variant that agrees with `params`, and at least one. */
gw_status gw_core_match_params(const gw_kernel *kernel, const char *params, uint64_t *variants);

static inline bool gw_core_reads_version(const gw_kernel *kernel)
{
    return kernel->version >= 1 && kernel->version <= GW_DESCRIPTOR_VERSION;
}

static inline uint32_t gw_core_variant_index(const gw_kernel *kernel, const gw_variant *variant)
{
    return (uint32_t)((const char *)variant - (const char *)kernel->variants) /
           (uint32_t)gw_impl_variant_stride(kernel);
}

static inline bool gw_core_has_required_shape(const gw_variant *variant)
{
    return variant->limits.group_size[0] != 0;
}

/* The shape that a variant must have, if there is just one. */
static inline bool gw_core_only_shape(const gw_variant *variant, uint64_t size[3])
{
    const gw_declared_limits *declared = &variant->limits;
    const bool required = gw_core_has_required_shape(variant);
    for (int axis = 0; axis < 3; axis++) size[axis] = required ? declared->group_size[axis] : 1;
    return required || declared->max_group_items == 1 ||
           (declared->max_group_size[0] == 1 && declared->max_group_size[1] == 1 &&
            declared->max_group_size[2] == 1);
}

/* Takes the lowest bit out of a set of variants. */
static inline const gw_variant *gw_core_take_variant(const gw_kernel *kernel, uint64_t *variants)
{
    const gw_variant *variant = gw_variant_at(kernel, (size_t)__builtin_ctzll(*variants));
    *variants &= *variants - 1;
    return variant;
}

static inline uint64_t gw_core_all_variants(const gw_kernel *kernel)
{
    return UINT64_MAX >> (GW_MAX_VARIANTS - kernel->variant_count);
}

/* Where a kernel came from. Not every descriptor says. */
typedef struct origin {
    const char *file;   /* that has the kernel's `line` */
    const char *prefix; /* of gwcc's --prefix */
    const char *family;
} origin;

static inline origin gw_core_origin_of(const gw_kernel *kernel)
{
    const char *const *const tail =
        kernel->line && kernel->param_names ? kernel->param_names + kernel->param_count : NULL;
    if (!tail || !tail[0]) return (origin){kernel->module->file, "", ""};
    return (origin){tail[0], tail[1], kernel->version > 1 ? tail[2] : ""};
}

#endif

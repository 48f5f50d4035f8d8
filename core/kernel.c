#include "kernel.h"

#include <inttypes.h>
#include <string.h>

gw_status gw_core_check_kernel(const char *call, const gw_kernel *kernel)
{
    if (!kernel) return gw_core_null(call, "the kernel");
    if (!gw_core_reads_version(kernel))
        return gw_fail(
            GW_ERROR_IMAGE,
            "%s: the kernel's descriptor has version %u, but this library reads 1 to %d; rebuild the kernel "
            "with the library's gwcc",
            call, kernel->version, GW_DESCRIPTOR_VERSION);
    if (kernel->version > 1 && kernel->module->flags & ~(uint32_t)GW_MODULE_HAS_GRIDS)
        return gw_fail(GW_ERROR_IMAGE,
                       "%s: %s needs features (flags 0x%x) that are newer than the library; upgrade Gridwork",
                       kernel->name, kernel->module->file, kernel->module->flags);
    const size_t stride = gw_impl_variant_stride(kernel);
    if (stride < GW_IMPL_LEAST_VARIANT_STRIDE || stride % _Alignof(gw_variant) != 0)
        return gw_fail(GW_ERROR_IMAGE, "%s: the descriptor is corrupt: no variant takes %zu bytes",
                       kernel->name, stride);
    if (kernel->variant_count == 0 || kernel->variant_count > GW_MAX_VARIANTS)
        return gw_fail(GW_ERROR_IMAGE, "%s: the descriptor has %u variants, but a kernel has 1 to %d",
                       kernel->name, kernel->variant_count, GW_MAX_VARIANTS);
    return GW_OK;
}

gw_status gw_core_check_arguments(const gw_kernel *kernel, const void *arguments, size_t argument_bytes)
{
    if (argument_bytes != kernel->argument_bytes)
        return gw_fail(GW_ERROR_INVALID,
                       "%s: the caller passed %zu bytes of arguments, but the kernel was built for %u; "
                       "rebuild both with the same types and definitions",
                       kernel->name, argument_bytes, kernel->argument_bytes);
    return argument_bytes > 0 && !arguments ? gw_core_null(kernel->name, "the argument block") : GW_OK;
}

gw_status gw_core_pack_arguments(const char *call, const gw_kernel *kernel, void *const *arguments,
                                 size_t count, argument_block *block)
{
    const gw_status status = gw_core_check_kernel(call, kernel);
    if (status != GW_OK) return status;
    if (count != kernel->argument_count) {
        message names = {""};
        for (uint32_t i = 0; i < kernel->argument_count; i++)
            gw_core_append_entry(&names, kernel->arguments[i].name);
        return gw_fail(GW_ERROR_INVALID, "%s(%s) takes %u argument%s, not %zu", kernel->name, names.text,
                       kernel->argument_count, kernel->argument_count == 1 ? "" : "s", count);
    }
    if (kernel->argument_bytes > sizeof block->bytes)
        return gw_fail(GW_ERROR_IMAGE, "%s: the descriptor is corrupt: no kernel has %u bytes of arguments",
                       kernel->name, kernel->argument_bytes);
    memset(block->bytes, 0, kernel->argument_bytes);
    for (size_t i = 0; i < count; i++) {
        const gw_argument *const argument = &kernel->arguments[i];
        if (!arguments || !arguments[i])
            return gw_fail(
                GW_ERROR_INVALID,
                "%s: the address of argument '%s' is NULL; pass that of a variable, even for a pointer",
                kernel->name, argument->name);
        memcpy(block->bytes + argument->offset, arguments[i], argument->bytes);
    }
    return GW_OK;
}

const char *gw_kernel_family(const gw_kernel *kernel)
{
    return gw_core_check_kernel("gw_kernel_family", kernel) == GW_OK ? gw_core_origin_of(kernel).family
                                                                     : NULL;
}

size_t gw_kernel_argument_count(const gw_kernel *kernel)
{
    return gw_core_check_kernel("gw_kernel_argument_count", kernel) == GW_OK ? kernel->argument_count : 0;
}

size_t gw_kernel_argument_bytes(const gw_kernel *kernel)
{
    return gw_core_check_kernel("gw_kernel_argument_bytes", kernel) == GW_OK ? kernel->argument_bytes : 0;
}

const gw_argument *gw_kernel_argument(const gw_kernel *kernel, size_t index)
{
    if (gw_core_check_kernel("gw_kernel_argument", kernel) != GW_OK) return NULL;
    if (index < kernel->argument_count) return &kernel->arguments[index];
    gw_fail(GW_ERROR_INVALID, "%s: there is no argument %zu; it has %u, counted from 0", kernel->name, index,
            kernel->argument_count);
    return NULL;
}

const char *gw_kernel_argument_name(const gw_kernel *kernel, size_t index)
{
    const gw_argument *const argument = gw_kernel_argument(kernel, index);
    return argument ? argument->name : NULL;
}

const char *gw_kernel_argument_type(const gw_kernel *kernel, size_t index)
{
    const gw_argument *const argument = gw_kernel_argument(kernel, index);
    return argument ? argument->type : NULL;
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
    if (variant < kernel->variant_count) return gw_variant_at(kernel, variant)->params;
    gw_fail(GW_ERROR_INVALID, "%s: there is no variant %zu; the last is %u", kernel->name, variant,
            kernel->variant_count - 1);
    return NULL;
}

/* ---- Parameters, and gw_launch.params, such as "TILE=16,UNROLL=4" ---- */

static const char *skip_spaces(const char *text)
{
    while (*text == ' ' || (*text >= '\t' && *text <= '\r')) text++;
    return text;
}

/* strtoll would be a good part of a plan's cost. Gives the end of the number, or NULL where there is none; a
 * value beyond 32 bits stays beyond them. */
static const char *read_integer(const char *text, int64_t *value)
{
    const char *digits = text + (*text == '-' || *text == '+'), *end = digits;
    for (*value = 0; *end >= '0' && *end <= '9'; end++)
        if (*value <= UINT32_MAX) *value = *value * 10 + (*end - '0');
    if (*text == '-') *value = -*value;
    return end > digits ? end : NULL;
}

static gw_status find_param(const gw_kernel *kernel, const char *name, size_t length, uint32_t *param)
{
    for (*param = 0; *param < kernel->param_count; ++*param) {
        const char *known = kernel->param_names[*param];
        if (known[0] == name[0] && strncmp(known, name, length) == 0 && known[length] == '\0') return GW_OK;
    }
    message names = {""};
    for (uint32_t i = 0; i < kernel->param_count; i++) gw_core_append_entry(&names, kernel->param_names[i]);
    return gw_fail(GW_ERROR_INVALID, "%s: params names '%.*s', which is no GW_PARAM of the kernel; it has %s",
                   kernel->name, (int)(length < MESSAGE_BYTES / 8 ? length : MESSAGE_BYTES / 8), name,
                   names.text[0] ? names.text : "none");
}

static uint64_t variants_with(const gw_kernel *kernel, uint32_t param, int64_t value)
{
    uint64_t variants = 0;
    for (uint32_t i = 0; i < kernel->variant_count; i++)
        variants |= (uint64_t)(gw_variant_at(kernel, i)->param_values[param] == value) << i;
    return variants;
}

/* Lists the values that `param` has in the variants that were still in the running. */
__attribute__((cold)) static gw_status refuse_value(const gw_kernel *kernel, const char *params,
                                                    uint32_t param, uint64_t candidates)
{
    const bool narrowed = candidates != gw_core_all_variants(kernel);
    message values = {""};
    while (candidates) {
        const int32_t value = gw_core_take_variant(kernel, &candidates)->param_values[param];
        candidates &= ~variants_with(kernel, param, value);
        gw_core_append(&values, "%s%" PRId32,
                       values.text[0] == '\0' ? ""
                       : candidates           ? ", "
                                              : " or ",
                       value);
    }
    return gw_fail(GW_ERROR_INVALID, "%s: no variant has params \"%.256s\"; %s%s can be %s", kernel->name,
                   params, narrowed ? "with the values before it, " : "", kernel->param_names[param],
                   values.text);
}

gw_status gw_core_match_params(const gw_kernel *kernel, const char *params, uint64_t *variants)
{
    *variants = gw_core_all_variants(kernel);
    const char *name = skip_spaces(params);
    if (*name == '\0') return GW_OK;
    for (;;) {
        size_t length = 0;
        while ((unsigned char)name[length] > ' ' && name[length] != '=' && name[length] != ',') length++;
        const char *equals = skip_spaces(name + length);
        if (length == 0 || *equals != '=') break;
        int64_t value;
        const char *end = read_integer(skip_spaces(equals + 1), &value);
        if (!end) break;
        const char *next = skip_spaces(end);
        if (*next != ',' && *next != '\0') break;

        uint32_t param;
        const gw_status status = find_param(kernel, name, length, &param);
        if (status != GW_OK) return status;
        const uint64_t agreeing = *variants & variants_with(kernel, param, value);
        if (!agreeing) return refuse_value(kernel, params, param, *variants);
        *variants = agreeing;
        if (*next == '\0') return GW_OK;
        name = skip_spaces(next + 1);
    }
    return gw_fail(GW_ERROR_INVALID,
                   "%s: params \"%.256s\" is not a list of NAME=integer with commas between", kernel->name,
                   params);
}

gw_status gw_kernel_param_value(const gw_kernel *kernel, size_t variant, const char *name, int32_t *value)
{
    if (!name || !value) return gw_core_null("gw_kernel_param_value", name ? "the result" : "the name");
    gw_status status = gw_core_check_kernel("gw_kernel_param_value", kernel);
    if (status != GW_OK) return status;
    if (!gw_kernel_variant_params(kernel, variant)) return GW_ERROR_INVALID;
    uint32_t param;
    status = find_param(kernel, name, strlen(name), &param);
    if (status != GW_OK) return status;
    *value = gw_variant_at(kernel, variant)->param_values[param];
    return GW_OK;
}

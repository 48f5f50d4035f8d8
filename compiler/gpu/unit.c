#include "gpu/unit.h"

#include "host_compilers.h"

#include <gridwork/kernel/gpu_abi.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static bool has_whole_entry(const kernel *owner, const variant *built)
{
    return !owner->is_cooperative && built->limits.group_size[0] != 1;
}

/* Saturates at the most that any GPU allows. */
static uint32_t volume(const uint32_t extent[3])
{
    return smaller(smaller(extent[0], GW_IMPL_MAX_GROUP_ITEMS) * smaller(extent[1], GW_IMPL_MAX_GROUP_ITEMS) *
                       smaller(extent[2], GW_IMPL_MAX_GROUP_ITEMS),
                   GW_IMPL_MAX_GROUP_ITEMS);
}

/* Both vendors bound the product only, so the planner enforces shapes. A count of resident groups means
 * nothing to either without a bound on their size. */
static void write_bounds(FILE *out, const gw_declared_limits *limits)
{
    const uint32_t bounds[] = {volume(limits->group_size), volume(limits->max_group_size),
                               smaller(limits->max_group_items, GW_IMPL_MAX_GROUP_ITEMS)};
    uint32_t items = 0;
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        if (bounds[i] != 0 && (items == 0 || bounds[i] < items)) items = bounds[i];
    if (items == 0) return;
    if (limits->min_resident_groups == 0)
        fprintf(out, "GW_IMPL_MAX_ITEMS(%" PRIu32 ") ", items);
    else
        fprintf(out, "GW_IMPL_MAX_ITEMS_MIN_GROUPS(%" PRIu32 ", %" PRIu32 ") ", items,
                limits->min_resident_groups);
}

static void write_line_mark(FILE *out, const kernel *owner)
{
    fprintf(out, "#line %u %s\n", owner->where.line, quoted(owner->where.file));
}

/* The driver copies each argument's bytes as the host laid them out. */
static void write_layout_checks(FILE *out, const kernel *owner)
{
    for (size_t i = 0; i < owner->argument_count; i++) {
        const argument *const passed = &owner->arguments[i];
        if (passed->flags & GW_ARGUMENT_POINTER) continue;
        write_line_mark(out, owner);
        fprintf(out, "static_assert(sizeof(%s%s) == %" PRIu32 " && alignof(%s%s) == %" PRIu32 ", %s);\n",
                passed->type_before, passed->type_after, passed->bytes, passed->type_before,
                passed->type_after, passed->alignment,
                quoted(format_text("argument %s of kernel %s has size %" PRIu32 " and alignment %" PRIu32
                                   " on the host, but another layout on the GPU",
                                   passed->name, owner->name, passed->bytes, passed->alignment)));
    }
}

/* On one line, so that whatever a compiler says about it points at the user's kernel. */
static void write_entry(FILE *out, const kernel *owner, const variant *built, bool general)
{
    string_list parameters = {0}, names = {0};
    if (general) list_add(&parameters, "const gw_impl_gpu_dispatch gw_impl_dispatch");
    for (size_t i = 0; i < owner->argument_count; i++) {
        const argument *const passed = &owner->arguments[i];
        list_add(&names, format_text("gw_impl_%zu", i));
        list_add(&parameters, format_text("%s%s%s%s", passed->type_before,
                                          passed->flags & GW_ARGUMENT_RESTRICT ? " __restrict__ " : "",
                                          names.items[i], passed->type_after));
    }
    const uint32_t *const size = built->limits.group_size;
    const char *const shape =
        format_text("<%" PRIu32 ", %" PRIu32 ", %" PRIu32 ">", size[0], size[1], size[2]);

    write_line_mark(out, owner);
    fputs("extern \"C\" __global__ void ", out);
    write_bounds(out, &built->limits);
    fprintf(out, "%s%s(%s) { ", built->entry, general ? GW_IMPL_GENERAL_SUFFIX : GW_IMPL_WHOLE_SUFFIX,
            join_list(&parameters, ", "));
    for (size_t i = 0; i < owner->argument_count; i++)
        if (owner->arguments[i].flags & GW_ARGUMENT_RESTRICT)
            fprintf(out, "gw_impl_expose(%s); ", names.items[i]);
    if (general)
        fprintf(out, "if (gw_impl_enter_general%s(gw_impl_dispatch)) ", shape);
    else
        fprintf(out, "gw_impl_enter_whole%s(); ", shape);
    fprintf(out, "%s(%s); %s}\n", built->function, join_list(&names, ", "),
            owner->is_cooperative ? "gw_impl_end_cooperation(); " : "");
}

/* Not as flags, because nvcc splits those at commas and hands them to a shell. */
static void write_macros(FILE *out, const string_list *flags)
{
    for (size_t i = 0; i < flags->count; i++) {
        const bool defines = starts_with(flags->items[i], "-D");
        if (!defines && !starts_with(flags->items[i], "-U")) continue;
        const char *const macro = flags->items[i] + 2;
        const char *const value = strchr(macro, '=');
        fprintf(out, "#undef %.*s\n", (int)strcspn(macro, "(="), macro);
        if (defines)
            fprintf(out, "#define %.*s %s\n", (int)strcspn(macro, "="), macro, value ? value + 1 : "1");
    }
}

/* The headers come first, as they need the vendor's meanings. */
static void write_renames(FILE *out, const string_list *names)
{
    if (names->count) fputs("#include <gridwork/kernel.h>\n#include <string.h>\n", out);
    for (size_t i = 0; i < names->count; i++)
        fprintf(out, "#undef %s\n#define %s gw_impl_users_%s\n", names->items[i], names->items[i],
                names->items[i]);
}

static bool has_only_full_rows(const module *source)
{
    for (const kernel *k = source->kernels; k < source->kernels + source->kernel_count; k++)
        for (const variant *v = k->variants; v < k->variants + k->variant_count; v++)
            if (v->limits.group_size[1] * v->limits.group_size[2] != 1) return false;
    return true;
}

void write_gpu_unit(const options *o, const module *source, const char *opening, const char *text,
                    const char *closing, const char *path)
{
    FILE *const out = create_file(path);
    fputs(opening, out);
    fputs("#define noinline gw_impl_noinline\n", out); /* only inlined code reaches the hidden argument */
    if (has_only_full_rows(source)) fputs("#define GW_IMPL_FULL_ROWS\n", out);
    const string_list preprocessor = preprocessor_flags(o, "-I");
    write_macros(out, &preprocessor);
    write_renames(out, &source->vendor_names);
    fprintf(out, "%s\n", text);
    for (size_t k = 0; k < source->kernel_count; k++) {
        const kernel *const owner = &source->kernels[k];
        write_layout_checks(out, owner);
        for (size_t v = 0; v < owner->variant_count; v++) {
            if (has_whole_entry(owner, &owner->variants[v]))
                write_entry(out, owner, &owner->variants[v], false);
            write_entry(out, owner, &owner->variants[v], true);
        }
    }
    fputs(closing, out);
    close_file(out, path);
}

/* CPATH carries the folders, for the same reason as with macros. It cannot hold a colon. */
process *start_gpu_compiler(const options *o, string_list *command)
{
    const string_list preprocessor = preprocessor_flags(o, "-I");
    string_list folders = {0}, environment = {0};
    for (size_t i = 0; i < preprocessor.count; i++) {
        const char *const flag = preprocessor.items[i];
        if (!starts_with(flag, "-I")) continue;
        if (strchr(flag, ':'))
            list_add(command, flag);
        else
            list_add(&folders, flag + 2);
    }
    const char *const inherited = getenv("CPATH");
    if (inherited && *inherited) list_add(&folders, inherited);
    /* hipcc would build for NVIDIA on a machine that has CUDA. */
    LIST_ADD(&environment, format_text("CPATH=%s", join_list(&folders, ":")), "HIP_PLATFORM=amd");
    return process_start(command, &environment);
}

void refuse_unknown_target(const options *o, const char *target, const char *reason)
{
    if (o->skips_unknown_targets) return;
    fprintf(stderr, "gwcc: error: unknown target '%s': %s\n", target, reason);
    exit(EXIT_UNKNOWN_TARGET);
}

void refuse_ids_in_call(const module *source, const char *function, const char *target)
{
    fail(
        "%s: %s uses the launch's ids or asserts, but cannot be inlined for %s; if it is recursive or called "
        "through a pointer, pass it the ids as arguments",
        source->path, function, target);
}

const variant *variant_of_entry(const module *source, const char *entry, const kernel **owner)
{
    for (size_t k = 0; k < source->kernel_count; k++) {
        *owner = &source->kernels[k];
        for (size_t v = 0; v < (*owner)->variant_count; v++) {
            const variant *const built = &(*owner)->variants[v];
            if (starts_with(entry, format_text("%s" GW_IMPL_WHOLE_SUFFIX "'", built->entry)) ||
                starts_with(entry, format_text("%s" GW_IMPL_GENERAL_SUFFIX "'", built->entry)))
                return built;
        }
    }
    return NULL;
}

void refuse_static_shared(const module *source, const char *entry, unsigned long bytes, const char *limit)
{
    const kernel *owner = NULL;
    const variant *const built = variant_of_entry(source, entry, &owner);
    if (built)
        fail_at(owner->where, "kernel '%s'%s%s has %lu bytes of %s data, and %s",
                owner->shown_name ? owner->shown_name : owner->name, *built->params ? " with " : "",
                built->params, bytes, source->device_code ? "__shared__" : "GW_SHARED", limit);
}

static gw_resources read_variant(const kernel *owner, const variant *built, entry_reader *read_entry,
                                 const void *image)
{
    gw_resources general = read_entry(image, format_text("%s" GW_IMPL_GENERAL_SUFFIX, built->entry));
    general.can_assert |= owner->is_cooperative;
    if (!has_whole_entry(owner, built)) return general;
    gw_resources both = read_entry(image, format_text("%s" GW_IMPL_WHOLE_SUFFIX, built->entry));
    both.can_assert |= general.can_assert;
    both.static_shared_bytes = larger(both.static_shared_bytes, general.static_shared_bytes);
    both.max_group_items = smaller(both.max_group_items, general.max_group_items);
    /* With a required shape, only a split grid or an assert needs the general entry. */
    if (built->limits.group_size[0] != 0 && !both.can_assert) return both;
    both.registers = larger(both.registers, general.registers);
    both.scalar_registers = larger(both.scalar_registers, general.scalar_registers);
    both.private_bytes = larger(both.private_bytes, general.private_bytes);
    both.spill_bytes = larger(both.spill_bytes, general.spill_bytes);
    return both;
}

const gw_resources *read_resources(const module *source, entry_reader *read_entry, const void *image)
{
    gw_resources *const all = allocate(source->variant_count + 1, sizeof *all);
    for (size_t k = 0; k < source->kernel_count; k++) {
        const kernel *const owner = &source->kernels[k];
        for (size_t v = 0; v < owner->variant_count; v++) {
            all[owner->first_variant + v] = read_variant(owner, &owner->variants[v], read_entry, image);
            check_private_bytes(owner, &owner->variants[v], all[owner->first_variant + v].private_bytes);
        }
    }
    return all;
}

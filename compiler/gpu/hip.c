/* AMD images: one run of hipcc for each target, or of a newer clang for a target that hipcc does not know.
 * A whole program's come from clang alone. */
#include "gpu/linked.h"

#include "gpu/code_object.h"
#include "gwcc_config.h"
#include "support/workspace.h"

#include <elf.h>
#include <gridwork/kernel/gpu_abi.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct hip_family {
    unsigned first; /* processors read as hexadecimal: gfx90a is 0x90a */
    unsigned wave_size;
    unsigned waves_per_simd;
    /* The oldest that the family's runtimes load. A compiler's own default may need a newer ROCm. */
    unsigned code_object_version;
} hip_family;

typedef struct hip_target {
    const char *name;
    const hip_family *family;
    string_list compiler;  /* and its first flags; for a whole program, only those */
    string_list libraries; /* for a whole program */
    const char *path;
    process *step;
    byte_span code;
} hip_target;

/* NULL unless `name` is a processor, with or without features: "gfx90a", "gfx90a:xnack-". */
static const hip_family *family_of(const char *name)
{
    static const hip_family families[] = {
        {0x1100, 32, 16, 5}, {0x1030, 32, 16, 4}, {0x1000, 32, 20, 4}, {0x941, 64, 8, 5},
        {0x940, 64, 8, 4},   {0x90c, 64, 10, 4},  {0x90a, 64, 8, 4},   {0x800, 64, 10, 4},
    };
    if (!starts_with(name, "gfx") || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789:+-")] != '\0')
        return NULL;
    char *rest = NULL;
    const unsigned long processor = strtoul(name + strlen("gfx"), &rest, 16);
    if (*rest != '\0' && *rest != ':') return NULL;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (processor >= families[i].first) return &families[i];
    return NULL;
}

static uint32_t figure(byte_span kernel_metadata, const char *key)
{
    return metadata_number(metadata_member(kernel_metadata, key));
}

/* Whether a label whose name starts with `prefix` lies inside `function`. */
static bool has_label(byte_span code, const char *prefix, elf_symbol function)
{
    const elf_tables tables = elf_read_tables(code);
    elf_symbol label;
    for (size_t i = 0; (label = elf_symbol_at(&tables, i)).found; i++)
        if (label.type == STT_NOTYPE && label.address - function.address < function.size &&
            span_is(span_part(label.name, 0, strlen(prefix)), prefix))
            return true;
    return false;
}

static gw_resources read_entry(const void *image, const char *entry)
{
    const hip_target *const target = image;
    const byte_span metadata = code_object_kernel(target->code, entry);
    const elf_symbol function = elf_find_symbol(target->code, entry);
    if (!metadata.data || !function.found)
        fail("cannot understand the %s code object: it lacks '%s'", target->name, entry);
    if (figure(metadata, ".wavefront_size") != target->family->wave_size)
        fail("%s was compiled for waves of %" PRIu32 ", not %u", target->name,
             figure(metadata, ".wavefront_size"), target->family->wave_size);
    return (gw_resources){
        /* This count includes the accumulation registers in the way that limits occupancy. */
        .registers = figure(metadata, ".vgpr_count"),
        .scalar_registers = figure(metadata, ".sgpr_count"),
        .static_shared_bytes = figure(metadata, ".group_segment_fixed_size"),
        .private_bytes = figure(metadata, ".private_segment_fixed_size"),
        .spill_bytes = 4 * figure(metadata, ".vgpr_spill_count"),
        .max_group_items = figure(metadata, ".max_flat_workgroup_size"),
        .can_assert = has_label(target->code, GW_IMPL_ASSERT_MARK, function),
    };
}

static process *start(const options *o, const module *source, const hip_target *target, const char *unit)
{
    const char *const version = format_text("-mcode-object-version=%u", target->family->code_object_version);
    string_list *const command = &(string_list){0};
    list_extend(command, &target->compiler);
    LIST_ADD(command, "-x", "hip", "--no-gpu-bundle-output", format_text("--offload-arch=%s", target->name),
             version, format_text("-DGW_IMPL_SUBGROUP_SIZE=%u", target->family->wave_size),
             format_text("-DGW_IMPL_WAVES_PER_SIMD=%u", target->family->waves_per_simd));
    if (source->device_code) {
        linked_build build = {unit, target->path, *command, .libraries = target->libraries};
        LIST_ADD(&build.machine_flags, "--target=amdgcn-amd-amdhsa", format_text("-mcpu=%s", target->name),
                 version);
        return start_linked_build(o, source, &build);
    }
    LIST_ADD(command, "-c", "--cuda-device-only", "-std=c++17", "-O3", "-w", "-Wno-c++11-narrowing",
             "-fno-strict-aliasing", format_text("-cuid=%s", source->id), unit, "-o", target->path);
    if (o->debug_info)
        LIST_ADD(command, "-gline-tables-only", format_text("-ffile-prefix-map=%s=.", workspace_folder()));
    list_extend(command, &o->hipcc_flags);
    if (o->forbids_contraction) list_add(command, "-ffp-contract=off");
    return start_gpu_compiler(o, command);
}

static bool was_unknown(const hip_target *target)
{
    const process_result result = process_wait(target->step);
    return !result.succeeded && (strstr(result.output, "error: invalid target ID") ||
                                 strstr(result.output, "error: unsupported HIP gpu architecture") ||
                                 strstr(result.output, "error: cannot find ROCm device library for"));
}

/* "local memory (80256) exceeds limit (65536) in function 'NAME'", and the same of "stack frame size" */
static void explain_overflow(const module *source, const hip_target *target)
{
    const char *const output = process_wait(target->step).output;
    const char *const shared = strstr(output, "local memory (");
    const char *const complaint = shared ? shared : strstr(output, "stack frame size (");
    const char *const limit = complaint ? strstr(complaint, "limit (") : NULL;
    const char *const quote = limit ? strchr(limit, '\'') : NULL;
    if (!quote) return;
    const unsigned long bytes = strtoul(strchr(complaint, '(') + 1, NULL, 10);
    const kernel *owner = NULL;
    const variant *const built = variant_of_entry(source, quote + 1, &owner);
    if (shared)
        refuse_static_shared(
            source, quote + 1, bytes,
            format_text("%s allows %lu", target->name, strtoul(strchr(limit, '(') + 1, NULL, 10)));
    else if (built)
        check_private_bytes(owner, built, bytes);
}

/* The name of a function that stayed out of line and holds `label`, where that is given; or NULL. */
static const char *find_callee(byte_span code, const char *label)
{
    const elf_tables tables = elf_read_tables(code);
    elf_symbol function;
    for (size_t i = 0; (function = elf_symbol_at(&tables, i)).found; i++) {
        if (function.type != STT_FUNC || !function.name.data) continue;
        const char *const name = copy_text((const char *)function.name.data, function.name.size);
        const bool is_library = starts_with(name, "__oc") || starts_with(name, "__unnamed_") || /* AMD's */
                                starts_with(name, LINKED_LIBRARY_PREFIX);
        if (code_object_kernel(code, name).data || is_library) continue;
        if (!label || has_label(code, label, function)) return name;
    }
    return NULL;
}

/* Outside an entry, the pointer to the hidden argument is null. Marking its uses would slow the code, so a
 * second build does that, and only where a call remains. */
static void check_calls(const options *o, const module *source, hip_target marked, const char *unit)
{
    if (!find_callee(marked.code, NULL)) return;
    marked.path = workspace_path("%s.marked", marked.name);
    list_add(&marked.compiler, "-DGW_IMPL_MARKS_HIDDEN");
    process_finish(start(o, source, &marked, unit));
    marked.code.data = (const unsigned char *)read_file(marked.path, &marked.code.size);
    const char *const callee = find_callee(marked.code, GW_IMPL_HIDDEN_MARK);
    if (callee) refuse_ids_in_call(source, format_text("'%s'", callee), marked.name);
}

/* Only old releases of hipcc inline every call unasked, and their flags for it may not be given twice. */
static void write_unit(const options *o, const module *source, const char *path)
{
    write_gpu_unit(o, source,
                   "#define GW_IMPL_TARGET_HIP 1\n"
                   "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)\n",
                   source->text, "#pragma clang attribute pop\n", path);
}

/* A folder of ROCm's (ocml.bc and kin) for the vector engine's clang, or "". */
static const char *newer_libraries(void)
{
    const char *const chosen = getenv("GW_ROCM_DEVICE_LIBS");
    return chosen ? chosen : GWCC_ROCM_DEVICE_LIBS;
}

/* Each returns why a target whose step does not know it cannot be built. */

static const char *start_kernel_file(const options *o, const module *source, hip_target *targets,
                                     const hip_target *end, const char *unit)
{
    write_unit(o, source, unit);
    for (hip_target *target = targets; target < end; target++) {
        list_add(&target->compiler, o->hipcc);
        target->step = start(o, source, target, unit);
    }
    const char *const libraries = newer_libraries();
    if (!o->clang || !*libraries)
        return format_text("%s cannot build for it; install a newer ROCm, or clang 19, "
                           "its lld and newer device libraries with their folder in GW_ROCM_DEVICE_LIBS",
                           o->hipcc);
    for (hip_target *target = targets; target < end; target++) {
        if (!was_unknown(target)) continue;
        target->compiler = (string_list){0};
        LIST_ADD(&target->compiler, o->clang, format_text("--rocm-device-lib-path=%s", libraries));
        target->step = start(o, source, target, unit);
    }
    return format_text("neither %s nor %s with the libraries in %s can build for it", o->hipcc, o->clang,
                       libraries);
}

/* Asks ROCm's own hipcc, away from the variables that name Gridwork's toolkit. */
static const char *installed_libraries(const options *o)
{
    const char *const hipcc = vendors_program(o->hipcc, "/opt/rocm/bin/hipcc");
    string_list command = {0};
    list_add(&command, "env");
    const string_list variables = environment_with(NULL);
    for (size_t i = 0; variables.items[i]; i++)
        if (strstr(variables.items[i], "/gridwork/toolkit") && !starts_with(variables.items[i], "PATH="))
            LIST_ADD(&command, "-u", split_text(variables.items[i], "=").items[0]);
    LIST_ADD(&command, "HIP_PLATFORM=amd", hipcc, "-###", "-x", "hip", "-c", "--offload-arch=gfx90a",
             "/dev/null");
    const string_list words = split_text(process_wait(process_start(&command, NULL)).output, "\"");
    for (size_t i = 0; i < words.count; i++)
        if (ends_with(words.items[i], "/ocml.bc")) return directory_of(words.items[i]);
    fail("AMD code needs ROCm's device libraries, and %s finds none; install them, or name their folder in "
         "GW_ROCM_DEVICE_LIBS",
         hipcc);
}

/* Empty where the folder lacks the processor. Releases differ in which of the settings they have. */
static string_list libraries_for(const hip_target *target, const char *folder)
{
    const char *const processor = split_text(target->name + strlen("gfx"), ":").items[0];
    const char *const of_processor = format_text("%s/oclc_isa_version_%s.bc", folder, processor);
    const string_list names = split_text(
        format_text("ocml ockl oclc_daz_opt_off oclc_unsafe_math_off oclc_finite_only_off "
                    "oclc_correctly_rounded_sqrt_on oclc_wavefrontsize64_%s oclc_abi_version_%u00",
                    target->family->wave_size == 64 ? "on" : "off", target->family->code_object_version),
        " ");
    string_list paths = {0};
    if (!real_path(of_processor)) return paths;
    for (size_t i = 0; i < names.count; i++) {
        const char *const path = format_text("%s/%s.bc", folder, names.items[i]);
        if (real_path(path)) list_add(&paths, path);
    }
    list_add(&paths, of_processor);
    return paths;
}

static const char *start_program(const options *o, const module *source, hip_target *targets,
                                 const hip_target *end, const char *unit)
{
    write_linked_unit(o, source, "GW_IMPL_TARGET_HIP", unit);
    const char *const folder = *newer_libraries() ? newer_libraries() : installed_libraries(o);
    for (hip_target *target = targets; target < end; target++) {
        target->libraries = libraries_for(target, folder);
        if (target->libraries.count) target->step = start(o, source, target, unit);
    }
    return format_text("%s cannot build for it with the device libraries in %s; name a folder of newer ones "
                       "in GW_ROCM_DEVICE_LIBS",
                       o->clang, folder);
}

typedef struct hip_build {
    hip_target *targets, *end;
    const char *unit, *why_unknown;
} hip_build;

const hip_build *start_hip_images(const options *o, const module *source)
{
    if (!o->hip_archs.count || !source->kernel_count) return NULL;
    hip_target *const targets = allocate(o->hip_archs.count, sizeof *targets);
    hip_target *end = targets;
    for (size_t i = 0; i < o->hip_archs.count; i++) {
        const char *const name = o->hip_archs.items[i];
        *end =
            (hip_target){.name = name, .family = family_of(name), .path = workspace_path("%s.hsaco", name)};
        if (end->family)
            end++;
        else
            refuse_unknown_target(o, name, "AMD targets are named like gfx90a or gfx90a:xnack-");
    }
    const char *const unit = workspace_path("hip.hip");
    const char *const why_unknown = source->device_code ? start_program(o, source, targets, end, unit)
                                                        : start_kernel_file(o, source, targets, end, unit);
    hip_build *const started = allocate(1, sizeof *started);
    *started = (hip_build){targets, end, unit, why_unknown};
    return started;
}

void finish_hip_images(const options *o, const module *source, const hip_build *started, gpu_images *images)
{
    for (hip_target *target = started->targets; target < started->end; target++) {
        if (!target->step || was_unknown(target)) {
            refuse_unknown_target(o, target->name, started->why_unknown);
            continue;
        }
        explain_overflow(source, target);
        process_finish(target->step);
        target->code.data = (const unsigned char *)read_file(target->path, &target->code.size);
        check_calls(o, source, *target, started->unit);
        *APPEND(images->items, images->count) =
            (gpu_image){"hsaco", target->name, target->path, read_resources(source, read_entry, target)};
    }
}

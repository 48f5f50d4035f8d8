/* NVIDIA images. nvcc makes PTX once for each target and then assembles it, which together cost one compile.
 * A whole program's PTX comes from clang instead. */
#include "gpu/linked.h"

#include "support/workspace.h"

#include <gridwork/kernel/gpu_abi.h>
#include <stdlib.h>
#include <string.h>

typedef struct cuda_target {
    const char *capability; /* "90", "90a" */
    bool wants_cubin, wants_ptx;
    const char *ptx_path, *cubin_path;
    process *step;
    char *ptx;
    const char *report;
} cuda_target;

/* The most items that a multiprocessor's registers can hold: four partitions, granted to warps by 256. */
static uint32_t items_for_registers(uint32_t registers)
{
    enum { WARP = 32, PARTITIONS = 4, PER_PARTITION = 16384, GRANULE = 256 };
    const uint32_t per_warp = (registers * WARP + GRANULE - 1) / GRANULE * GRANULE;
    const uint32_t items =
        per_warp == 0 ? GW_IMPL_MAX_GROUP_ITEMS : PARTITIONS * (PER_PARTITION / per_warp) * WARP;
    return items < GW_IMPL_MAX_GROUP_ITEMS ? items : GW_IMPL_MAX_GROUP_ITEMS;
}

/* The text from `start` up to the next `end`, or to the end of all. */
static const char *section(const char *text, const char *start, const char *end)
{
    const char *const first = strstr(text, start);
    if (!first) fail("cannot understand nvcc's output: it lacks \"%s\"", start);
    const char *const last = strstr(first + strlen(start), end);
    return last ? copy_text(first, (size_t)(last - first)) : first;
}

/* N from "N label". ptxas leaves out some figures that are zero. */
static uint32_t figure(const char *report, const char *label)
{
    const char *digits = strstr(report, label);
    if (!digits) return 0;
    while (digits > report && digits[-1] >= '0' && digits[-1] <= '9') digits--;
    return (uint32_t)strtoul(digits, NULL, 10);
}

static gw_resources read_entry(const void *image, const char *entry)
{
    const cuda_target *const target = image;
    const char *const code = section(target->ptx, format_text(".entry %s(", entry), ".entry ");
    const char *const report =
        section(target->report, format_text("Function properties for %s\n", entry), "Function properties");
    gw_resources resources = {
        .registers = figure(section(report, "Used ", "\n"), " registers"),
        .static_shared_bytes = figure(report, " bytes smem"),
        .private_bytes = figure(report, " bytes stack frame"),
        .spill_bytes = figure(report, " bytes spill stores"),
        .can_assert = strstr(code, "// " GW_IMPL_ASSERT_MARK) != NULL,
    };
    const char *const bound = strstr(code, ".maxntid ");
    resources.max_group_items = bound ? (uint32_t)strtoul(bound + strlen(".maxntid "), NULL, 10)
                                      : items_for_registers(resources.registers);
    return resources;
}

static string_list known_targets(const options *o)
{
    string_list command = {0};
    LIST_ADD(&command, o->nvcc, "--list-gpu-code");
    return split_text(process_finish(process_start(&command, NULL)), " \n");
}

/* "sm_90" asks for a cubin, and "compute_90" for PTX only. nvcc does not list the suffixes "a" and "f". */
static const char *known_capability(const char *name, const string_list *known)
{
    if (!starts_with(name, "sm_") && !starts_with(name, "compute_")) return NULL;
    const char *const capability = strchr(name, '_') + 1;
    const size_t digits = strspn(capability, "0123456789");
    if (capability[digits] != '\0' && !is_one_of(capability + digits, "a f")) return NULL;
    return list_contains(known, format_text("sm_%.*s", (int)digits, capability)) ? capability : NULL;
}

/* Both steps get them, and nvcc hands each to the program that it concerns. */
static void add_users_flags(const options *o, string_list *command)
{
    if (o->debug_info) list_add(command, "-lineinfo");
    list_extend(command, &o->nvcc_flags);
    if (o->forbids_contraction) list_add(command, "--fmad=false");
}

static process *start_front_end(const options *o, const module *source, const cuda_target *target,
                                const char *unit)
{
    string_list command = {0};
    LIST_ADD(&command, o->nvcc, "-ptx", "-std=c++17", "--expt-relaxed-constexpr", "-w",
             format_text("-arch=compute_%s", target->capability), unit, "-o", target->ptx_path);
    add_users_flags(o, &command);
    /* The names of static functions hold a hash of this path, which would otherwise be the workspace's. */
    LIST_ADD(&command, "-Xcicc", format_text("--orig_src_path_name=%s.cu", source->id));
    return start_gpu_compiler(o, &command);
}

static const char *find_libdevice(const options *o)
{
    const char *const label = "NVVMIR_LIBRARY_DIR=";
    string_list command = {0};
    LIST_ADD(&command, o->nvcc, "--dryrun", "-ptx", "any.cu");
    const char *const folder = section(process_finish(process_start(&command, NULL)), label, "\n");
    const char *const path = format_text("%s/libdevice.10.bc", folder + strlen(label));
    if (!real_path(path)) fail("NVIDIA code needs %s, which the toolkit of %s lacks", path, o->nvcc);
    return path;
}

/* The neutral code has no use for a later GPU's instructions, so one PTX serves all targets. */
static const char *build_linked_ptx(const options *o, const module *source, const cuda_target *oldest)
{
    const unsigned long capability = strtoul(oldest->capability, NULL, 10);
    if (capability < 70) fail("a whole program needs sm_70 or later, not sm_%s", oldest->capability);
    const char *const processor = capability >= 80 ? "sm_80" : capability >= 75 ? "sm_75" : "sm_70";
    linked_build build = {.unit = workspace_path("cuda.cu"), .output = workspace_path("linked.ptx")};
    write_linked_unit(o, source, "GW_IMPL_TARGET_CUDA", build.unit);
    const char *const shared[] = {"--cuda-path=/nonexistent", "--cuda-feature=+ptx73"};
    list_add_all(&build.unit_flags, shared, COUNT_OF(shared));
    list_add_all(&build.machine_flags, shared, COUNT_OF(shared));
    LIST_ADD(&build.unit_flags, "-x", "cuda", format_text("--cuda-gpu-arch=%s", processor));
    LIST_ADD(&build.machine_flags, "-S", "-fno-verbose-asm", "--target=nvptx64-nvidia-cuda",
             format_text("-march=%s", processor));
    list_add(&build.libraries, find_libdevice(o));
    process_finish(start_linked_build(o, source, &build));
    return read_file(build.output, NULL);
}

static process *start_assembler(const options *o, const cuda_target *target)
{
    string_list command = {0};
    LIST_ADD(&command, o->nvcc, "-cubin", "-Xptxas=-v", format_text("-arch=sm_%s", target->capability),
             target->ptx_path, "-o", target->cubin_path);
    add_users_flags(o, &command);
    return process_start(&command, NULL);
}

/* "Entry function 'NAME' uses too much shared data (0x13980 bytes, 0xc000 max)" */
static void explain_overflow(const module *source, const char *report)
{
    const char *const complaint = strstr(report, "' uses too much shared data (");
    if (!complaint) return;
    const char *entry = complaint;
    while (entry > report && entry[-1] != '\'') entry--;
    const unsigned long bytes = strtoul(strchr(complaint, '(') + 1, NULL, 0);
    refuse_static_shared(
        source, entry, bytes,
        format_text("NVIDIA GPUs allow 49152; more must come from %s",
                    source->device_code ? "an extern __shared__ array" : "gw_dynamic_shared()"));
}

static void add_ptx(const cuda_target *target, const gw_resources *resources, gpu_images *images)
{
    /* The driver reads up to a NUL. */
    const char *const path = workspace_path("compute_%s.image", target->capability);
    write_file(path, target->ptx, strlen(target->ptx) + 1);
    *APPEND(images->items, images->count) =
        (gpu_image){"ptx", format_text("compute_%s", target->capability), path, resources};
}

static const char *unit_text(const module *source)
{
    const char *const port = "#include <gridwork/port.h>\n";
    if (!strstr(source->text, "cooperative_groups")) return source->text;
    return replace_first(source->text, port,
                         format_text("%s#include <gridwork/port/toolkit_groups.h>\n", port));
}

static void start_ptx(const options *o, const module *source, cuda_target *targets, const cuda_target *end,
                      const cuda_target *oldest)
{
    if (source->device_code) {
        const char *const ptx = build_linked_ptx(o, source, oldest);
        for (cuda_target *target = targets; target < end; target++)
            write_file(target->ptx_path, ptx, strlen(ptx));
        return;
    }
    const char *const unit = workspace_path("cuda.cu");
    write_gpu_unit(o, source, "#define GW_IMPL_TARGET_CUDA 1\n", unit_text(source), "", unit);
    for (cuda_target *target = targets; target < end; target++)
        target->step = start_front_end(o, source, target, unit);
}

static const options *with_vendors_nvcc(const options *o)
{
    /* These were meant for Gridwork's. */
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    options *const changed = memcpy(allocate(1, sizeof *o), o, sizeof *o);
    changed->nvcc = vendors_program(o->nvcc, "/usr/local/cuda/bin/nvcc");
    return changed;
}

void build_cuda_images(const options *o, const module *source, gpu_images *images)
{
    if (!o->cuda_archs.count || !source->kernel_count) return;
    if (source->device_code) o = with_vendors_nvcc(o);
    const string_list known = known_targets(o);
    cuda_target *const targets = allocate(o->cuda_archs.count, sizeof *targets);
    cuda_target *end = targets, *oldest = targets;
    for (size_t i = 0; i < o->cuda_archs.count; i++) {
        const char *const name = o->cuda_archs.items[i];
        const char *const capability = known_capability(name, &known);
        if (!capability) {
            refuse_unknown_target(o, name, format_text("%s builds for %s", o->nvcc, join_list(&known, ", ")));
            continue;
        }
        cuda_target *target = targets;
        while (target < end && strcmp(target->capability, capability) != 0) target++;
        if (target == end) end++;
        target->capability = capability;
        target->wants_cubin |= starts_with(name, "sm_");
        target->wants_ptx |= !starts_with(name, "sm_");
        target->ptx_path = workspace_path("compute_%s.ptx", capability);
        target->cubin_path = workspace_path("sm_%s.cubin", capability);
        if (strverscmp(capability, oldest->capability) < 0) oldest = target;
    }
    /* Its PTX serves every GPU that has no cubin here, later ones included. */
    oldest->wants_ptx = true;

    if (end > targets) start_ptx(o, source, targets, end, oldest);
    string_list warnings = {0};
    for (cuda_target *target = targets; target < end; target++) {
        if (target->step) process_finish(target->step);
        align_shared_arrays(target->ptx_path);
        target->ptx = read_file(target->ptx_path, NULL);
        if (o->spelling == SPELLING_GRIDWORK) target->ptx = widen_masks(target->ptx);
        respell_formats(target->ptx, &warnings);
        write_file(target->ptx_path, target->ptx, strlen(target->ptx));
        target->step = start_assembler(o, target);
    }
    for (size_t i = 0; i < warnings.count; i++)
        fprintf(stderr, "%s: warning: %s\n", source->path, warnings.items[i]);
    for (cuda_target *target = targets; target < end; target++) {
        const char *const output = process_wait(target->step).output;
        explain_overflow(source, output);
        if (strstr(output, "Unknown symbol 'gw_impl_hidden"))
            refuse_ids_in_call(source, "a function", format_text("sm_%s", target->capability));
        target->report = process_finish(target->step);
        const gw_resources *const resources = read_resources(source, read_entry, target);
        if (target->wants_cubin)
            *APPEND(images->items, images->count) =
                (gpu_image){"cubin", format_text("sm_%s", target->capability), target->cubin_path, resources};
        if (target->wants_ptx) add_ptx(target, resources, images);
    }
}

/* Each target gets a gwcc run of its own, so that one that fails costs only its own row. */
#include "kernel_file.h"

#include "process.h"
#include "workspace.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define MODULE_SYMBOL "gridwork_planned_module"

static const char *gwcc_path(void)
{
    const char *self = real_path("/proc/self/exe");
    if (!self) fail("cannot find the folder of this program, where gwcc is");
    return format_text("%s/gwcc", directory_of(self));
}

/* `target` is NULL for the CPU. */
static process *start_gwcc(const char *path, const string_list *flags, const char *target)
{
    const char *stem = target ? target : "cpu";
    string_list command = {0};
    LIST_ADD(&command, gwcc_path(), path, "--skip-unknown-targets", "--export-module", MODULE_SYMBOL,
             "--shared", "-o", workspace_path("%s.so", stem), "--header", workspace_path("%s.h", stem),
             "--backends");
    if (!target)
        LIST_ADD(&command, "cpu", "--no-vector");
    else if (starts_with(target, "sm_"))
        LIST_ADD(&command, "cuda", "--cuda-arch", target);
    else
        LIST_ADD(&command, "hip", "--hip-arch", target);
    list_extend(&command, flags);
    return process_start(&command, NULL);
}

static const gw_module *load(const char *stem)
{
    void *handle = dlopen(workspace_path("%s.so", stem), RTLD_LAZY | RTLD_LOCAL);
    const gw_module *const *module = handle ? dlsym(handle, MODULE_SYMBOL) : NULL;
    if (!module) fail("cannot load the kernels: %s", dlerror());
    return *module;
}

/* PTX has no registers yet. */
static bool has_binary(const gw_module *module)
{
    for (uint32_t i = 0; i < module->image_count; i++)
        if (strcmp(module->images[i].format, "ptx") != 0) return true;
    return false;
}

/* A variant as one GPU's build has it; NULL where the preprocessor made that build differ. */
static const gw_variant *counterpart(const gw_module *module, const gw_kernel *kernel,
                                     const gw_variant *variant)
{
    for (uint32_t k = 0; k < module->kernel_count; k++) {
        const gw_kernel *other = module->kernels[k];
        for (uint32_t v = 0; strcmp(other->name, kernel->name) == 0 && v < other->variant_count; v++)
            if (strcmp(other->variants[v].params, variant->params) == 0) return &other->variants[v];
    }
    return NULL;
}

static const gw_kernel *merge_kernel(const gw_kernel *kernel, const gw_module *merged, gw_grid_code *grids,
                                     const gw_module *const *gpus, size_t gpu_count)
{
    gw_variant *variants = allocate(kernel->variant_count, sizeof *variants);
    for (uint32_t v = 0; v < kernel->variant_count; v++) {
        gw_resources *resources = allocate(merged->image_count, sizeof *resources);
        variants[v] = kernel->variants[v];
        variants[v].image_resources = resources;
        const gw_grid_code *const grid = gw_variant_grid(kernel, &kernel->variants[v]);
        if (grid) grids[grid - kernel->module->grids].variant = &variants[v];
        for (size_t g = 0; g < gpu_count; g++) {
            const gw_variant *theirs = counterpart(gpus[g], kernel, &variants[v]);
            if (!theirs) fail("%s is not the same kernel on every target", kernel->name);
            for (uint32_t i = 0; i < gpus[g]->image_count; i++) *resources++ = theirs->image_resources[i];
        }
    }
    gw_kernel *copy = allocate(1, sizeof *copy);
    *copy = *kernel;
    copy->module = merged;
    copy->variants = variants;
    return copy;
}

/* The module that one gwcc run for all the targets would have made. */
static const gw_module *merge(const gw_module *cpu, const gw_module *const *gpus, size_t gpu_count)
{
    gw_image *images = NULL;
    size_t image_count = 0;
    for (size_t g = 0; g < gpu_count; g++)
        for (uint32_t i = 0; i < gpus[g]->image_count; i++) *APPEND(images, image_count) = gpus[g]->images[i];

    gw_grid_code *grids = NULL;
    size_t grid_count = 0;
    for (const gw_grid_code *row = cpu->grids; row->variant; row++) *APPEND(grids, grid_count) = *row;
    APPEND(grids, grid_count)->variant = NULL;

    gw_module *merged = allocate(1, sizeof *merged);
    const gw_kernel **kernels = allocate(cpu->kernel_count, sizeof(gw_kernel *));
    *merged = *cpu;
    merged->images = images;
    merged->image_count = (uint32_t)image_count;
    merged->kernels = kernels;
    merged->grids = grids;
    for (uint32_t k = 0; k < cpu->kernel_count; k++)
        kernels[k] = merge_kernel(cpu->kernels[k], merged, grids, gpus, gpu_count);
    return merged;
}

const gw_module *load_kernel_file(const char *path, const string_list *flags, target_build *targets,
                                  size_t target_count)
{
    workspace_open("plan", NULL);
    process_finish(start_gwcc(path, flags, NULL));
    const gw_module *cpu = load("cpu");

    process **runs = allocate(target_count, sizeof(process *));
    for (size_t i = 0; i < target_count; i++) runs[i] = start_gwcc(path, flags, targets[i].target);
    const gw_module **gpus = allocate(target_count, sizeof(gw_module *));
    size_t gpu_count = 0;
    for (size_t i = 0; i < target_count; i++) {
        const process_result result = process_wait(runs[i]);
        const gw_module *built = result.succeeded ? load(targets[i].target) : NULL;
        targets[i].outcome = !built ? REJECTED : has_binary(built) ? BUILT : NO_COMPILER;
        targets[i].diagnostics = result.output;
        if (targets[i].outcome == BUILT) gpus[gpu_count++] = built;
    }
    return merge(cpu, gpus, gpu_count);
}

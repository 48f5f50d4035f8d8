/* Choosing, checking and loading images, and finding kernels in them. */
#include "objects.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gw_backend_module {
    void *handle;
    void *data;     /* the image's copy, which HIP goes on reading */
    uint32_t image; /* its index in the gw_module */
};

/* The index of the best image that ranks below `*rank`, which becomes its rank; else the count of images. */
static uint32_t next_image(const gw_backend_device *device, const gw_module *module, unsigned *rank)
{
    uint32_t best = module->image_count;
    const unsigned ceiling = *rank;
    *rank = 0;
    for (uint32_t i = 0; i < module->image_count; i++) {
        const unsigned candidate = device->driver->rank_image(&device->description, &module->images[i]);
        if (candidate >= ceiling || candidate <= *rank) continue;
        best = i;
        *rank = candidate;
    }
    return best;
}

static gw_status fail_missing_image(const gw_backend_device *device, const gw_module *module)
{
    char built[512] = "the CPU only";
    size_t used = 0;
    for (uint32_t i = 0; i < module->image_count && used < sizeof built; i++)
        used += (size_t)snprintf(built + used, sizeof built - used, "%s%s", i > 0 ? ", " : "",
                                 module->images[i].target);
    return gw_fail(GW_ERROR_IMAGE, "%s has no code that runs on %s (%s); it was built for %s. Add %s to %s",
                   module->file, device->name, device->description.product, built, device->description.target,
                   device->driver->target_setting);
}

static gw_status check_image(const gw_module *module, const gw_image *image)
{
    if (image->version == 0 || image->version > GW_DESCRIPTOR_VERSION)
        return gw_fail(GW_ERROR_IMAGE, "the %s code of %s has version %" PRIu32 ", not 1 to %d; rebuild it",
                       image->target, module->file, image->version, GW_DESCRIPTOR_VERSION);
    if (gw_image_checksum(image->data, image->bytes) != image->checksum)
        return gw_fail(GW_ERROR_IMAGE,
                       "the %s code of %s is corrupt: its checksum does not match; rebuild it", image->target,
                       module->file);
    return GW_OK;
}

/* From a copy, because ROCm 6.0 to 6.2 reopen the file that holds an image, and fail if its path has a space.
 */
static gw_status load_image(gw_backend_device *device, const gw_image *image, gw_backend_module *module)
{
    free(module->data);
    module->data = malloc(image->bytes);
    if (!module->data) return gw_gpu_fail_no_memory();
    memcpy(module->data, image->data, image->bytes);
    const gpu_scope scope = gw_gpu_enter(device);
    if (scope.status != GW_OK) return scope.status;
    return gw_gpu_leave_or_destroy(&scope, device->driver->load_module(module->data, &module->handle),
                                   &module->handle, device->driver->unload_module);
}

gw_status gw_gpu_load_module(gw_backend_device *device, const gw_module *module, gw_backend_module **loaded)
{
    unsigned rank = ~0U;
    uint32_t index = next_image(device, module, &rank);
    if (index == module->image_count) return fail_missing_image(device, module);

    gw_backend_module *const created = calloc(1, sizeof *created);
    if (!created) return gw_gpu_fail_no_memory();
    gw_status status = GW_ERROR_IMAGE;
    /* The driver has the last word: a cubin for an earlier minor version does not run on a Jetson. */
    for (; index < module->image_count && status == GW_ERROR_IMAGE;
         index = next_image(device, module, &rank)) {
        const gw_image *const image = &module->images[index];
        status = check_image(module, image);
        if (status != GW_OK) break;
        created->image = index;
        status = load_image(device, image, created);
        if (status != GW_OK)
            gw_fail(status, "cannot load the %s code of %s: %s", image->target, module->file,
                    gw_last_error());
    }
    if (status == GW_OK) {
        *loaded = created;
    } else {
        free(created->data);
        free(created);
    }
    return status;
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* Finds an entry, and narrows `resources` to what holds for it too. */
static gpu_result prepare_entry(const gw_backend_device *device, const gw_backend_module *module,
                                const char *name, bool compiled_by_driver, void **function,
                                gw_resources *resources)
{
    const gpu_driver *const driver = device->driver;
    gw_resources measured = {0};
    gpu_result result = driver->find_function(module->handle, name, function);
    if (result.code == 0) result = driver->measure_function(*function, &measured);
    if (result.code != 0) return result;

    if (compiled_by_driver) {
        resources->registers = larger(resources->registers, measured.registers);
        resources->private_bytes = larger(resources->private_bytes, measured.private_bytes);
    }
    resources->static_shared_bytes = larger(resources->static_shared_bytes, measured.static_shared_bytes);
    if (resources->max_group_items == 0 || measured.max_group_items < resources->max_group_items)
        resources->max_group_items = measured.max_group_items;

    /* The limit is state on the function. Raised once and all the way, no launch can lower it under another.
     */
    if (!driver->allow_dynamic_shared || measured.static_shared_bytes >= device->max_shared_bytes)
        return result;
    return driver->allow_dynamic_shared(*function, device->max_shared_bytes - measured.static_shared_bytes);
}

static gw_status prepare_entries(gw_backend_device *device, const gw_backend_module *module,
                                 const gw_variant *variant, gw_backend_kernel *kernel,
                                 gw_resources *resources)
{
    const gw_image *const image = &kernel->descriptor->module->images[module->image];
    const bool compiled_by_driver = strcmp(image->format, "ptx") == 0;
    *resources = variant->image_resources[module->image];
    kernel->can_assert = resources->can_assert != 0;
    if (compiled_by_driver) *resources = (gw_resources){.can_assert = resources->can_assert};

    const size_t name_bytes = strlen(variant->entry) + sizeof GW_IMPL_GENERAL_SUFFIX GW_IMPL_WHOLE_SUFFIX;
    char *const name = malloc(name_bytes);
    if (!name) return gw_gpu_fail_no_memory();
    const gpu_scope scope = gw_gpu_enter(device);
    gw_status status = scope.status;
    if (status == GW_OK) {
        snprintf(name, name_bytes, "%s" GW_IMPL_GENERAL_SUFFIX, variant->entry);
        gpu_result result =
            prepare_entry(device, module, name, compiled_by_driver, &kernel->general, resources);
        snprintf(name, name_bytes, "%s" GW_IMPL_WHOLE_SUFFIX, variant->entry);
        if (result.code == 0 && !kernel->can_assert && variant->limits.group_size[0] != 1)
            result = prepare_entry(device, module, name, compiled_by_driver, &kernel->whole, resources);
        status = gw_gpu_leave(&scope, result);
    }
    free(name);
    return status;
}

gw_status gw_gpu_load_kernel(gw_backend_device *device, gw_backend_module *module, const gw_kernel *kernel,
                             const gw_variant *variant, gw_loaded_kernel *loaded)
{
    const size_t label_bytes = strlen(kernel->name) + strlen(variant->params) + sizeof " ()";
    gw_backend_kernel *const created = calloc(1, sizeof *created + label_bytes);
    if (!created) return gw_gpu_fail_no_memory();
    if (*variant->params)
        snprintf(created->label, label_bytes, "%s (%s)", kernel->name, variant->params);
    else
        snprintf(created->label, label_bytes, "%s", kernel->name);
    created->descriptor = kernel;
    const gw_status status = prepare_entries(device, module, variant, created, &loaded->resources);
    if (status != GW_OK) {
        gw_fail(status, "%s: cannot be loaded: %s", created->label, gw_last_error());
        free(created);
        return status;
    }
    loaded->handle = created;
    loaded->engine = "native";
    return GW_OK;
}

void gw_gpu_unload_kernel(gw_backend_device *device, gw_backend_kernel *kernel)
{
    (void)device;
    free(kernel);
}

void gw_gpu_unload_module(gw_backend_device *device, gw_backend_module *module)
{
    /* A driver that keeps the module may go on reading its image. */
    if (gw_gpu_destroy(device, module->handle, device->driver->unload_module) != GW_OK) return;
    free(module->data);
    free(module);
}

gw_status gw_gpu_find_variable(gw_backend_device *device, gw_backend_module *module,
                               const gw_variable *variable, void **address)
{
    size_t bytes = 0;
    const gpu_scope scope = gw_gpu_enter(device);
    if (scope.status != GW_OK) return scope.status;
    const gw_status status = gw_gpu_leave(
        &scope, device->driver->find_variable(module->handle, variable->symbol, address, &bytes));
    if (status != GW_OK)
        return gw_fail(status, "cannot find variable '%s': %s", variable->name, gw_last_error());
    if (bytes != variable->bytes)
        return gw_fail(GW_ERROR_IMAGE, "variable '%s' has %" PRIu64 " bytes on the host, but %zu on %s",
                       variable->name, variable->bytes, bytes, device->name);
    return GW_OK;
}

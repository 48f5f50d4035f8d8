/* A variant's limits on a device: the least of the device's, the declared ones and those of its code. */
#include "arithmetic.h"
#include "plan/plan.h"

/* Of equal bounds the first one applied is named. Zero is no bound. */
static bool bound_items(loaded_variant *loaded, uint64_t items, item_bound bound)
{
    if (items == 0 || items >= loaded->max_group_items) return false;
    loaded->max_group_items = (uint32_t)items;
    loaded->bound = bound;
    return true;
}

static void apply_declared(loaded_variant *loaded, const gw_device_info *info,
                           const gw_declared_limits *declared)
{
    uint64_t largest[3];
    for (int axis = 0; axis < 3; axis++) {
        largest[axis] = info->max_group_size[axis];
        if (declared->max_group_size[axis])
            largest[axis] = min64(largest[axis], declared->max_group_size[axis]);
        if (declared->group_size[axis]) largest[axis] = min64(largest[axis], declared->group_size[axis]);
        loaded->max_group_size[axis] = (uint32_t)largest[axis];
    }
    loaded->max_group_items = info->max_group_items;
    bound_items(loaded, declared->max_group_items, BOUND_DECLARED);
    bound_items(loaded, volume(largest), BOUND_DECLARED);
}

static void apply_code(loaded_variant *loaded, const architecture *gpu, const char *target,
                       const gw_resources *resources)
{
    const bool by_registers =
        gpu && bound_items(loaded, gw_core_items_for_registers(gpu, resources), BOUND_REGISTERS);
    if (!bound_items(loaded, resources->max_group_items, BOUND_CODE) && !by_registers) return;
    loaded->bound_target = target;
    loaded->bound_registers = resources->registers;
}

/* A stand-in answers to the code that the GPU's compiler made, and "portable" to that of every GPU. */
static void apply_images(loaded_variant *loaded, const gw_device *device, const gw_module *module,
                         const gw_variant *variant)
{
    gw_resources *ours = &loaded->resources;
    *ours = (gw_resources){.static_shared_bytes = ours->static_shared_bytes};
    for (uint32_t i = 0; i < module->image_count; i++) {
        const architecture *gpu = gw_core_architecture_of(module->images[i].target);
        if (!gpu || (device->architecture && gpu != device->architecture)) continue;
        const gw_resources *theirs = &variant->image_resources[i];
        apply_code(loaded, gpu, gpu->target, theirs);
        if (device->architecture) {
            *ours = *theirs;
            loaded->compiled_for = gpu->target;
            continue;
        }
        /* AMD's compiler moves private arrays into spare shared memory, which NVIDIA's limit does not
         * concern. */
        const uint32_t bytes = gpu->vendor == AMD
                                   ? min32(theirs->static_shared_bytes, device->max_static_shared_bytes)
                                   : theirs->static_shared_bytes;
        if (bytes > ours->static_shared_bytes) ours->static_shared_bytes = bytes;
    }
}

void gw_core_settle_limits(loaded_variant *loaded, const gw_device *device, const gw_module *module,
                           const gw_variant *variant)
{
    apply_declared(loaded, &device->info, &variant->limits);
    apply_code(loaded, device->table->is_gpu ? device->architecture : NULL, device->info.target,
               &loaded->resources);
    if (gw_core_stands_in(device)) apply_images(loaded, device, module, variant);
    for (int axis = 0; axis < 3; axis++)
        loaded->max_group_size[axis] = min32(loaded->max_group_size[axis], loaded->max_group_items);
}

/* How many groups a processor holds at once. */
#include "arithmetic.h"
#include "plan/plan.h"

static void limit(occupancy *result, uint32_t groups, const char *resource)
{
    if (groups >= result->groups) return;
    result->groups = groups;
    result->limited_by = resource;
}

/* A sub-group's registers all lie in one partition, so each partition rounds down by itself. */
static uint32_t subgroups_for_registers(const architecture *gpu, uint32_t registers)
{
    return PARTITIONS * (gpu->registers / round_up32(registers, gpu->register_step));
}

uint32_t gw_core_items_for_registers(const architecture *gpu, const gw_resources *resources)
{
    if (resources->registers == 0) return GW_IMPL_MAX_GROUP_ITEMS;
    return subgroups_for_registers(gpu, resources->registers) * gpu->subgroup_size;
}

static void apply_architecture(occupancy *result, const architecture *gpu, const gw_resources *resources,
                               uint32_t subgroups, uint32_t shared_bytes)
{
    if (gpu->vendor == NVIDIA || subgroups > 1) limit(result, gpu->group_slots, "group slots");
    if (resources->registers > 0)
        limit(result, subgroups_for_registers(gpu, resources->registers) / subgroups, "registers");
    if (gpu->scalar_registers > 0 && resources->scalar_registers > 0)
        limit(result, PARTITIONS * (gpu->scalar_registers / resources->scalar_registers) / subgroups,
              "scalar registers");
    const uint32_t granted = round_up32(shared_bytes + gpu->reserved_shared_bytes, gpu->shared_step);
    if (granted > 0) limit(result, gpu->shared_kib * 1024 / granted, "shared memory");
}

occupancy gw_core_occupancy(const gw_device *device, const gw_resources *resources, uint32_t items,
                            uint32_t dynamic_shared_bytes)
{
    if (!gw_core_acts_as_gpu(device)) return (occupancy){1, 1, "group slots"};

    const gw_device_info *info = &device->info;
    const architecture *gpu = device->architecture;
    const uint32_t subgroups = (uint32_t)divide_up(items, info->subgroup_size);
    const uint32_t slots =
        gpu ? gpu->subgroup_slots
            : (uint32_t)max64(divide_down(info->max_items_per_processor, info->subgroup_size), subgroups);
    const uint32_t shared_bytes = resources->static_shared_bytes + dynamic_shared_bytes;
    occupancy result = {slots / subgroups, 0, "item slots"};
    if (gpu)
        apply_architecture(&result, gpu, resources, subgroups, shared_bytes);
    else if (shared_bytes > 0)
        limit(&result, (uint32_t)max64(info->shared_bytes_per_processor / shared_bytes, 1), "shared memory");
    result.share = (float)(result.groups * subgroups) / (float)slots;
    return result;
}

/* HIP refuses a cooperative launch by its own model, that of ihipOccupancyMaxActiveBlocksPerMultiprocessor.
 */
occupancy gw_core_residency(const request *asked, const attempt *tried)
{
    enum { MOST_GFX9_WAVES = 8, SCALAR_REGISTER_STEP = 16 };
    const gw_device *const device = asked->device;
    const gw_resources *const resources = &tried->loaded->resources;
    const uint32_t items = (uint32_t)max64(volume(tried->size), 1);
    occupancy result = gw_core_occupancy(device, resources, items, (uint32_t)tried->shared_bytes);
    const architecture *const gpu = device->architecture;
    if (!gpu || gpu->vendor != AMD || !gw_core_is_cooperative(asked, tried->variant)) return result;

    const uint32_t subgroups = (uint32_t)divide_up(items, gpu->subgroup_size);
    const uint32_t shared_bytes = resources->static_shared_bytes + (uint32_t)tried->shared_bytes;
    if (shared_bytes > 0) limit(&result, device->info.max_shared_bytes / shared_bytes, "shared memory");
    if (gpu->scalar_registers > 0) {
        const uint32_t granted = round_up32(resources->scalar_registers, SCALAR_REGISTER_STEP);
        limit(&result, PARTITIONS * MOST_GFX9_WAVES / subgroups, "item slots");
        if (granted > 0)
            limit(&result, PARTITIONS * (gpu->scalar_registers / granted) / subgroups, "scalar registers");
    }
    result.share = (float)(result.groups * subgroups) / (float)gpu->subgroup_slots;
    return result;
}

uint32_t gw_core_best_group_items(const gw_device *device, const gw_resources *resources, uint32_t max_items,
                                  uint32_t shared_bytes, uint32_t per_item)
{
    if (!gw_core_acts_as_gpu(device)) return max_items;
    const uint32_t step = device->info.subgroup_size;
    uint32_t best = max_items, most_resident = 0;
    for (uint32_t whole = round_up32(max_items, step); whole > 0; whole -= step) {
        const uint32_t items = min32(whole, max_items);
        const occupancy tried = gw_core_occupancy(device, resources, items, shared_bytes + per_item * items);
        if (tried.groups * items <= most_resident) continue;
        best = items;
        most_resident = tried.groups * items;
        if (tried.share >= 1 && items == whole) break;
    }
    return best;
}

/* The modules and variants that each device has loaded. */
#ifndef GW_CORE_LOADED_H
#define GW_CORE_LOADED_H

#include "device.h"

/* A descriptor's `cache` heads a list of these, which only grows until gw_module_unload. */
typedef struct cache_entry {
    const gw_device *device;
    const struct cache_entry *next;
} cache_entry;

/* What sets a variant's largest group. */
typedef enum item_bound { BOUND_DEVICE, BOUND_DECLARED, BOUND_REGISTERS, BOUND_CODE } item_bound;

/* A variant on one device, with its effective limits. */
typedef struct loaded_variant {
    cache_entry link;
    gw_backend_kernel *handle;
    const char *engine;
    const char *compiled_for; /* the GPU target that `resources` describes, or "" */
    gw_resources resources;
    uint32_t max_group_size[3];
    uint32_t max_group_items;
    item_bound bound;
    const char *bound_target; /* for BOUND_REGISTERS and BOUND_CODE */
    uint32_t bound_registers;
    _Atomic uint64_t last_search; /* group_size.c's; the one field that changes after loading */
} loaded_variant;

static inline const cache_entry *gw_core_cached(void *const *cache, const gw_device *device)
{
    const cache_entry *entry = __atomic_load_n(cache, __ATOMIC_ACQUIRE);
    while (entry && entry->device != device) entry = entry->next;
    return entry;
}

gw_status gw_core_load_uncached(gw_device *device, const gw_kernel *kernel, const gw_variant *variant,
                                const loaded_variant **loaded);

/* Takes no lock and allocates nothing once the variant is loaded. */
static inline gw_status gw_core_load(gw_device *device, const gw_kernel *kernel, const gw_variant *variant,
                                     const loaded_variant **loaded)
{
    *loaded = (const loaded_variant *)gw_core_cached(variant->cache, device);
    return *loaded ? GW_OK : gw_core_load_uncached(device, kernel, variant, loaded);
}

/* How many modules have been unloaded. */
extern _Atomic uint64_t gw_core_unloads;

/* Loads the module where that is still to do. */
gw_status gw_core_locate_variable(gw_device *device, const gw_module *module, const gw_variable *variable,
                                  void **address);

#endif

/* How many groups a processor holds at once. */
#ifndef GW_CORE_OCCUPANCY_H
#define GW_CORE_OCCUPANCY_H

#include "device.h"

typedef struct occupancy {
    uint32_t groups;
    float share; /* of the processor's sub-group slots */
    const char *limited_by;
} occupancy;

/* For a group that is within the device's limits. */
occupancy gw_core_occupancy(const gw_device *device, const gw_resources *resources, uint32_t items,
                            uint32_t dynamic_shared_bytes);
/* The largest group whose registers fit a processor. */
uint32_t gw_core_items_for_registers(const architecture *gpu, const gw_resources *resources);
/* The group size, up to `max_items`, that keeps the most items resident; of equals, the largest. Its dynamic
 * shared memory, `shared_bytes` plus `per_item` for each item, must fit at `max_items`. */
uint32_t gw_core_best_group_items(const gw_device *device, const gw_resources *resources, uint32_t max_items,
                                  uint32_t shared_bytes, uint32_t per_item);

#endif

/* What is known about GPUs without having one. */
#ifndef GW_CORE_PROFILES_H
#define GW_CORE_PROFILES_H

#include <gridwork/gridwork.h>

typedef enum vendor { NVIDIA, AMD } vendor;

/* Figures are for one processor: an SM, a CU, or on gfx10 and later a WGP. Each has four partitions (SIMDs),
 * with their own registers and sub-group slots. */
typedef struct architecture {
    const char *target;
    vendor vendor;
    uint32_t subgroup_size;
    uint32_t subgroup_slots;
    uint32_t group_slots; /* on AMD they are barriers, which a group of one sub-group does not need */
    uint32_t shared_kib;
    uint32_t shared_kib_per_group;
    uint32_t shared_step;
    uint32_t reserved_shared_bytes; /* for each group */
    uint32_t registers;             /* per lane of a partition */
    uint32_t register_step;
    uint32_t registers_per_item;
    uint32_t scalar_registers; /* per partition; 0 where they never run out */
} architecture;

enum { PARTITIONS = 4 };

/* What "like=" names. */
typedef struct profile {
    const char *name;
    const architecture *architecture; /* NULL for "portable" */
    uint32_t processors;
    uint32_t max_static_shared_bytes;
} profile;

/* Takes a target with features too, such as "gfx90a:xnack-" or "sm_90a". NULL where it is unknown. */
const architecture *gw_core_architecture_of(const char *target);
/* Mends what a driver is known to misreport. */
void gw_core_correct_gpu_info(gw_device_info *info);
gw_status gw_core_find_profile(const char *name, profile *found);
/* Replaces the limits in `info`. */
void gw_core_apply_profile(const profile *like, gw_device_info *info);

#endif

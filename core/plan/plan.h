/* The planner. Launching, reporting and suggesting all go through it. */
#ifndef GW_CORE_PLAN_H
#define GW_CORE_PLAN_H

#include "loaded.h"

/* A gw_launch whose fields have each been checked. */
typedef struct request {
    const gw_kernel *kernel;
    gw_device *device;
    uint64_t groups[3];
    uint64_t total[3];
    uint64_t size[3];
    bool has_groups, has_total, has_size;
    bool rounds_up; /* the total is a min_global_size */
    bool fills_device, best_occupancy;
    uint64_t shared_bytes, shared_bytes_per_item;
    uint64_t variants; /* a bit for each that agrees with `params` */
} request;

/* In the order in which they are checked. Of several variants, the one that got furthest is reported. */
typedef enum verdict {
    REFUSED_SHAPE,
    REFUSED_DISAGREEMENT,
    REFUSED_SHORT_GROUP,
    REFUSED_DECLARED_AXIS,
    REFUSED_DECLARED_ITEMS,
    REFUSED_SUBGROUP,
    REFUSED_LOAD, /* the backend's status and message stand */
    REFUSED_STATIC_SHARED,
    REFUSED_AXIS,
    REFUSED_ITEMS,
    REFUSED_SHARED,
    REFUSED_GROUP_COUNT,
    REFUSED_TOTAL,
    ACCEPTED
} verdict;

/* A request tried on one variant. The fields are filled in order, as far as the checks got. */
typedef struct attempt {
    verdict verdict;
    int axis; /* that a refusal concerns */
    gw_status load_status;
    const gw_variant *variant;
    const loaded_variant *loaded;
    uint64_t size[3];
    uint64_t shared_bytes; /* dynamic */
    uint64_t groups[3];
    uint64_t total[3];
} attempt;

/* Fails for a NULL kernel, or one of another version. */
gw_status gw_core_check_kernel(const char *call, const gw_kernel *kernel);
/* Gives a bit for each variant that agrees with `params`, and at least one. */
gw_status gw_core_match_params(const gw_kernel *kernel, const char *params, uint64_t *variants);

gw_status gw_core_read_request(const char *call, const gw_kernel *kernel, gw_device *device,
                               const gw_launch *launch, size_t launch_size, request *asked);
/* Writes no message but that of a failed load. */
verdict gw_core_try_variant(const request *asked, const gw_variant *variant, attempt *tried);
/* Gives the first variant that is accepted, or the refusal. */
gw_status gw_core_plan(const request *asked, attempt *chosen);

/* For a launch that leaves the group size open. */
void gw_core_choose_group_size(const request *asked, const loaded_variant *loaded, uint64_t size[3]);
/* The largest group that the variant's limits and the request's shared memory allow; at least 1. */
uint32_t gw_core_largest_group(const request *asked, const loaded_variant *loaded);

/* Finds a request like `asked` that is accepted, and its attempt. */
bool gw_core_nearest(const request *asked, request *nearest, attempt *fitting);
/* Fails with the refusal in words. */
gw_status gw_core_refuse(const request *asked, const attempt *refused);

/* The dynamic shared memory that is left beside the static. */
static inline uint32_t gw_core_shared_room(const gw_device *device, const loaded_variant *loaded)
{
    return device->info.max_shared_bytes - loaded->resources.static_shared_bytes;
}

static inline bool gw_core_has_required_shape(const gw_variant *variant)
{
    return variant->limits.group_size[0] != 0;
}

/* Takes the lowest bit out of a set of variants. */
static inline const gw_variant *gw_core_take_variant(const gw_kernel *kernel, uint64_t *variants)
{
    const gw_variant *variant = &kernel->variants[__builtin_ctzll(*variants)];
    *variants &= *variants - 1;
    return variant;
}

static inline uint64_t gw_core_all_variants(const gw_kernel *kernel)
{
    return UINT64_MAX >> (GW_MAX_VARIANTS - kernel->variant_count);
}

#endif

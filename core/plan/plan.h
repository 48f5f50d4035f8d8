/* The planner. Launching, reporting and suggesting all go through it. */
#ifndef GW_CORE_PLAN_H
#define GW_CORE_PLAN_H

#include "kernel.h"
#include "loaded.h"

/* A gw_launch whose fields have each been checked. */
typedef struct request {
    const gw_kernel *kernel;
    gw_device *device;
    uint64_t groups[3];
    uint64_t total[3];
    uint64_t size[3];
    bool has_groups, has_total, has_size;
    bool rounds_up;   /* the total is a min_global_size, or a work_size */
    bool is_work;     /* it is a work_size */
    bool is_in_items; /* gw_core_for_variant has converted that */
    bool fills_device, best_occupancy;
    bool keeps_groups_apart, is_of_whole_program;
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
    REFUSED_GRIDS,
    REFUSED_LOAD, /* the backend's status and message stand */
    REFUSED_STATIC_SHARED,
    REFUSED_AXIS,
    REFUSED_ITEMS,
    REFUSED_SHARED,
    REFUSED_GROUP_COUNT,
    REFUSED_TOTAL,
    REFUSED_RESIDENCY,
    REFUSED_SPLIT,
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
    uint64_t most_groups; /* of a cooperative launch; else 0 */
} attempt;

/* An accepted attempt, cut into dispatches. */
typedef struct launch_plan {
    const gw_kernel *kernel;
    const gw_variant *variant;
    const loaded_variant *loaded;
    uint64_t dispatches;  /* 0 for an empty launch */
    gw_geometry geometry; /* of the first, than which none is larger */
    bool is_cooperative, is_of_whole_program;
} launch_plan;

gw_status gw_core_read_request(const char *call, const gw_kernel *kernel, gw_device *device,
                               const gw_launch *launch, size_t launch_size, request *asked);
/* The same for the tuner, which may be given num_groups alone. */
gw_status gw_core_read_open_request(const char *call, const gw_kernel *kernel, gw_device *device,
                                    const gw_launch *launch, size_t launch_size, request *asked);
/* Turns any work_size into the variant's items or groups. */
request gw_core_for_variant(const request *asked, const gw_variant *variant);
/* Writes no message but that of a failed load. */
verdict gw_core_try_variant(const request *asked, const gw_variant *variant, attempt *tried);
/* Also gives the largest box of groups that one dispatch takes. */
uint64_t gw_core_count_dispatches(const gw_device_info *info, const attempt *chosen, uint64_t box[3]);
/* Gives the first variant that is accepted, or the refusal. */
gw_status gw_core_plan(const request *asked, attempt *chosen);
void gw_core_split(const request *asked, const attempt *accepted, launch_plan *plan);

/* For a launch that leaves the group size open. */
void gw_core_choose_group_size(const request *asked, const loaded_variant *loaded, uint64_t size[3]);
/* The largest group that the variant's limits and the request's shared memory allow; at least 1. */
uint32_t gw_core_largest_group(const request *asked, const loaded_variant *loaded);

/* Finds a request like `asked` that is accepted, and its attempt. */
bool gw_core_nearest(const request *asked, request *nearest, attempt *fitting);
/* Fails with the refusal in words. */
gw_status gw_core_refuse(const request *asked, const attempt *refused);

/* For a variant that has just been loaded, and has its backend's resources. */
void gw_core_settle_limits(loaded_variant *loaded, const gw_device *device, const gw_module *module,
                           const gw_variant *variant);

typedef struct occupancy {
    uint32_t groups;
    float share; /* of the processor's sub-group slots */
    const char *limited_by;
} occupancy;

/* For a group that is within the device's limits. */
occupancy gw_core_occupancy(const gw_device *device, const gw_resources *resources, uint32_t items,
                            uint32_t dynamic_shared_bytes);
/* The same for a request's group, which a cooperative launch may have fewer of. */
occupancy gw_core_residency(const request *asked, const attempt *tried);
/* The largest group whose registers fit a processor. */
uint32_t gw_core_items_for_registers(const architecture *gpu, const gw_resources *resources);
/* The group size, up to `max_items`, that keeps the most items resident; of equals, the largest. Its dynamic
 * shared memory, `shared_bytes` plus `per_item` for each item, must fit at `max_items`. */
uint32_t gw_core_best_group_items(const gw_device *device, const gw_resources *resources, uint32_t max_items,
                                  uint32_t shared_bytes, uint32_t per_item);

static inline const char *gw_core_total_field(const request *asked)
{
    if (asked->is_work) return asked->is_in_items ? "work_size, in items," : "work_size";
    return asked->rounds_up ? "min_global_size" : "global_size";
}

static inline bool gw_core_is_cooperative(const request *asked, const gw_variant *variant)
{
    return !asked->keeps_groups_apart && gw_variant_grid(asked->kernel, variant);
}

/* The dynamic shared memory that is left beside the static. */
static inline uint32_t gw_core_shared_room(const gw_device *device, const loaded_variant *loaded)
{
    return device->info.max_shared_bytes - loaded->resources.static_shared_bytes;
}

#endif

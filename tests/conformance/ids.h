/* Runs a kernel that records its ids, and compares every item's with plain C. */
#ifndef GW_CONFORMANCE_IDS_H
#define GW_CONFORMANCE_IDS_H

#include "launches.gw.h"
#include "suite.h"

typedef struct id_kernel {
    const gw_kernel *kernel;
    gw_status (*launch)(gw_queue *, gw_launch, id_log);
    unsigned field_count;
    /* As declared; zero where not. */
    uint32_t group_size[3], max_group_size[3], max_group_items;
} id_kernel;

enum { IDS_PLAIN, IDS_WITH_SETS, IDS_AFTER_LATE_BARRIER, IDS_IN_7X3X2, IDS_IN_BOUNDS, ID_KERNELS };
extern const id_kernel id_kernels[ID_KERNELS];

/* The least of the device's limit and the kernel's. */
uint32_t group_size_limit(const id_kernel *kernel, int axis);
uint32_t group_items_limit(const id_kernel *kernel);

/* The launch is accepted, its plan honours each field and limit, and each item runs once with the right ids.
 */
gw_plan check_ids(const id_kernel *kernel, gw_launch launch);

/* Planning and launching both refuse, in the same words, which name `field` and stay in gw_last_error(). */
void check_refusal(const id_kernel *kernel, gw_launch launch, gw_status status, const char *field);

static inline int64_t *axis_of(gw_dim *dim, int axis)
{
    return axis == 0 ? &dim->x : axis == 1 ? &dim->y : &dim->z;
}

/* GW_DIM(fill, fill, fill), but for one axis. */
static inline gw_dim dim_along(int axis, int64_t extent, int64_t fill)
{
    gw_dim dim = GW_DIM(fill, fill, fill);
    *axis_of(&dim, axis) = extent;
    return dim;
}

#endif

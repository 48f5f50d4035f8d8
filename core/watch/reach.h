/* Finds the memory that a launch can reach, through the pointers in its arguments and in what they point to.
 * Tuning restores it, and snapshots compare it. */
#ifndef GW_CORE_REACH_H
#define GW_CORE_REACH_H

#include "device.h"

enum { REACHED_NAME_BYTES = 96 };

/* An allocation. */
typedef struct region {
    char *start;
    size_t bytes;
    bool is_writable; /* some pointer into it is not to const */
} region;

typedef struct reached_pointer {
    char name[REACHED_NAME_BYTES]; /* "out", "matrix.values" or "rows[3]" */
    char *address;
    const gw_value *target; /* NULL where unknown */
    region *region;         /* NULL for memory that Gridwork did not allocate */
    bool is_writable;
    bool is_first; /* no earlier pointer leads to its region */
} reached_pointer;

/* Every pointer in the arguments but NULL ones, then those in memory that lead to a further allocation. */
typedef struct reach {
    gw_device *device;
    gw_backend_queue *queue; /* its own, so that the program's queues see none of its work or failures */
    reached_pointer *pointers;
    size_t count;
    void *regions; /* a tsearch tree */
} reach;

/* No work that writes the memory may be running. Call gw_core_reach_end even after a failure. */
gw_status gw_core_reach(gw_device *device, const gw_kernel *kernel, const void *arguments, reach *found);
/* Only the pointers in the arguments themselves. `found` starts as zeros. */
gw_status gw_core_reach_arguments(const gw_kernel *kernel, const void *arguments, reach *found);
void gw_core_reach_end(reach *found);
/* Gives a copy on the host, which the caller frees even after a failure. */
gw_status gw_core_reach_fetch(const reach *found, const void *from, size_t bytes, unsigned char **copy);

/* Stands in where an argument has no `values`. */
static inline gw_value gw_core_undescribed_value(const gw_argument *argument)
{
    return (gw_value){.name = argument->name,
                      .bytes = argument->bytes,
                      .count = 1,
                      .kind = argument->flags & GW_ARGUMENT_POINTER ? GW_VALUE_POINTER : GW_VALUE_BYTES,
                      .points_to_const = (argument->flags & GW_ARGUMENT_CONST) != 0};
}

#endif

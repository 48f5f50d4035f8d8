/* Carries out a copy that has been checked. A plain copy is a box of one row. */
#ifndef GW_CORE_TRANSFER_H
#define GW_CORE_TRANSFER_H

#include "allocations.h"

typedef struct side {
    char *start;
    size_t row_pitch, layer_pitch;
    range_owner owner;
} side;

typedef struct box {
    side to, from;
    size_t row_bytes, rows, layers;
} box;

static inline bool goes_through_host(const box *shape)
{
    return shape->to.owner.is_out_of_reach || shape->from.owner.is_out_of_reach;
}

/* In as few of the backend's calls as the box allows. */
gw_status gw_core_transfer(const gw_device *device, gw_backend_queue *queue, box shape);
/* Through the host, where a side is out of the reach of `own`. It waits. */
gw_status gw_core_stage(gw_device *own, const box *shape);

#endif

/* Device memory that routines work in. A queue keeps one block, and graphs hold those that they recorded. */
#ifndef GW_CORE_SCRATCH_H
#define GW_CORE_SCRATCH_H

#include "device.h"

typedef struct scratch {
    void *start;
    size_t bytes;
    _Atomic size_t holders;
    uint64_t recording; /* the number of the one that it was made for, or 0 */
} scratch;

/* The caller is its first holder. */
gw_status gw_core_make_scratch(const char *call, gw_device *device, size_t bytes, scratch **made);

/* These take NULL. */
static inline scratch *gw_core_hold_scratch(scratch *block)
{
    if (block) block->holders++;
    return block;
}

/* The last holder frees it: after the work of `only_user` so far, or if that is NULL, as gw_free does. */
void gw_core_drop_scratch(scratch *block, gw_queue *only_user);

#endif

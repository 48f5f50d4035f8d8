/* The memory that the runtime knows, by address. */
#ifndef GW_RUNTIME_RANGES_H
#define GW_RUNTIME_RANGES_H

#include "runtime.h"

typedef enum range_origin {
    ALLOCATED,  /* by the program, which may free it */
    REGISTERED, /* the program's own host memory */
    KEPT        /* a variable, a mirror or a graph's: the runtime ends its life */
} range_origin;

typedef struct range {
    char *start;
    size_t bytes;
    enum cudaMemoryType type; /* cudaMemoryTypeUnregistered for memory that is not known */
    range_origin origin;
    context *owner;
    unsigned flags;
    cudaMemPool_t pool;
    struct graph_block *block; /* where it is a graph's */
    /* Only a CPU's kernels reach registered memory. The others use this pinned copy of it. */
    char *mirror;
} range;

/* False where it overlaps another, or memory is short. */
bool gw_rt_add_range(range added);
/* One that holds any of these bytes; all zeros where there is none. */
range gw_rt_range_within(const void *start, size_t bytes);
static inline range gw_rt_range_at(const void *address)
{
    return gw_rt_range_within(address, 1);
}
/* Forgets the one that starts here, and frees its mirror. False where there is none. */
bool gw_rt_remove_range(const void *start);
/* Any one of a device's that is not KEPT. */
range gw_rt_any_range_of(const context *owner);
size_t gw_rt_bytes_allocated(const context *owner);

/* The address by which kernels reach `address`, or NULL where memory is short. It makes a mirror if need be.
 */
void *gw_rt_address_for_kernels(void *address);
/* Whether any memory is registered that kernels reach only through a mirror. */
bool gw_rt_uses_mirrors(void);
/* Passes on each byte that has changed in registered memory or in its mirror: before a launch, after a wait.
 */
void gw_rt_reconcile_mirrors(void);
/* At exit, memory that is still registered may have been freed. */
void gw_rt_stop_reconciling(void);

#endif

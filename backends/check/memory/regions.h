/* The memory that kernels may touch: allocations, variables and shared memory. */
#ifndef GW_CHECK_REGIONS_H
#define GW_CHECK_REGIONS_H

#include "lines.h"

#include <gridwork/backend.h>
#include <sys/queue.h>

typedef enum region_kind {
    DEVICE_MEMORY = GW_MEMORY_DEVICE,
    PINNED_MEMORY = GW_MEMORY_HOST,
    MANAGED_MEMORY = GW_MEMORY_MANAGED,
    DEVICE_VARIABLE,
    STATIC_SHARED,
    DYNAMIC_SHARED
} region_kind;

/* A region is closed until a task first touches it. Closed device memory has no access rights, which is what
 * stops the host, and closed shared memory is no group's. */
typedef struct region {
    char *start;
    size_t reach; /* `bytes` where it is open and live, else 0 */
    size_t bytes;
    size_t capacity; /* the most that `bytes` can be */
    size_t margin;   /* on each side of the capacity; stray accesses do no harm there */
    region_kind kind;
    bool is_open, is_freed;
    bool is_all_written;
    bool is_aliased; /* by arguments of the running launch, of which one is GW_RESTRICT */
    /* What written.c and shadow.c know of its contents. */
    unsigned char *written;
    struct cell **word_chunks, **byte_chunks;
    unsigned number; /* of an allocation */
    const char *name;
    call_stack allocated_by, freed_by;
    struct region *next_open, *next_freed;
    TAILQ_ENTRY(region) link;
} region;

/* Holds nothing. A pointer to any other region stays valid too, though it may come to mean a new one. */
extern region gw_check_nowhere;

static inline bool is_shared(const region *memory)
{
    return memory->kind >= STATIC_SHARED;
}

static inline bool is_allocation(const region *memory)
{
    return memory->kind < DEVICE_VARIABLE;
}

/* Negative before the start. */
static inline ptrdiff_t offset_in(const region *memory, const void *address)
{
    return (ptrdiff_t)((uintptr_t)address - (uintptr_t)memory->start);
}

static inline bool holds(const region *memory, const void *address, size_t bytes)
{
    const size_t offset = (size_t)offset_in(memory, address);
    return offset < memory->bytes && bytes <= memory->bytes - offset;
}

/* Maps a region, for an allocation or for dynamic shared memory. NULL after gw_fail. */
region *gw_check_map_region(region_kind kind, size_t bytes);
/* Makes a region of memory that exists already, unless it is one. False after gw_fail. */
bool gw_check_adopt_region(region_kind kind, const char *name, void *start, size_t bytes, size_t margin);
/* From now on any access is a use after free. */
void gw_check_retire_region(region *memory, const call_stack *caller);
/* Gives back a retired region's memory. Its addresses stay out of use for a long while. */
void gw_check_release_region(region *memory);

/* The region whose bytes or margins hold the address, or NULL. */
region *gw_check_region_near(const void *address);
/* From the oldest, which follows NULL; NULL past the last. */
region *gw_check_next_region(const region *previous);
/* Whether the access stays within the region's bytes and margins. */
bool gw_check_is_harmless(const region *memory, const void *address, size_t bytes);

/* False where the system refuses. */
bool gw_check_open_region(region *memory);
void gw_check_close_regions(bool shared_ones);

#endif

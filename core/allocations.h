/* The table of allocated ranges. */
#ifndef GW_CORE_ALLOCATIONS_H
#define GW_CORE_ALLOCATIONS_H

#include "device.h"

typedef struct allocation {
    char *start;
    size_t bytes;
    uint64_t number; /* from 1, and never used again */
    gw_device *device;
    struct allocation *next_held;
    gw_memory_kind kind;
    bool is_scratch;
    bool being_freed;
    bool used_elsewhere; /* by a queue of other hardware */
} allocation;

/* An empty allocation takes one byte, so that its pointer is its own. */
static inline size_t footprint(size_t bytes)
{
    return bytes > 0 ? bytes : 1;
}

/* What gw_free_after has handed to a queue. It changes under the table's lock. */
typedef struct held_memory {
    allocation *_Atomic first;
    uint64_t bytes;
} held_memory;

/* False where the host is out of memory. */
bool gw_core_enter_allocation(allocation made);
/* Starts to free an allocation, or fails with NULL. Of two threads that free one pointer, only one gets it.
 */
allocation *gw_core_claim(const char *call, const void *pointer);
/* Returns the bytes that were held before. */
uint64_t gw_core_hold(held_memory *held, allocation *claimed);
/* Take the list before waiting for the queue, and release it afterwards. */
allocation *gw_core_take_held(held_memory *held);
gw_status gw_core_release(allocation *list);

typedef struct range_owner {
    gw_device *device;    /* NULL for memory from elsewhere */
    bool is_out_of_reach; /* it is on a GPU of another backend than the queue's */
    bool is_on_device;    /* and not pinned on the host */
} range_owner;

/* Checks a range that a queue of `user` is about to touch. Memory from elsewhere passes, unless it runs into
 * an allocation. */
gw_status gw_core_check_range(const char *call, const char *role, const gw_device *user, const void *pointer,
                              size_t bytes, range_owner *owner);

/* Of the live allocation that `pointer` is in, or 0. */
uint64_t gw_core_allocation_number(const void *pointer);
/* Rises whenever an allocation stops being live. */
uint64_t gw_core_free_count(void);
/* Finds the live allocation that `pointer` is in or just past. */
bool gw_core_find_allocation(const void *pointer, char **start, size_t *bytes);

#endif

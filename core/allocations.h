/* The table of allocated ranges. */
#ifndef GW_CORE_ALLOCATIONS_H
#define GW_CORE_ALLOCATIONS_H

#include "device.h"

typedef struct allocation allocation;

/* What gw_free_after has handed to a queue. It changes under the table's lock. */
typedef struct held_memory {
    allocation *_Atomic first;
    uint64_t bytes;
} held_memory;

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

/* Finds the live allocation that `pointer` is in or just past. */
bool gw_core_find_allocation(const void *pointer, char **start, size_t *bytes);

#endif

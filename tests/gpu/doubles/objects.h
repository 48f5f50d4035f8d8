/* Handles. They are never freed, so a stale one is always recognised. */
#ifndef GW_TEST_DOUBLE_OBJECTS_H
#define GW_TEST_DOUBLE_OBJECTS_H

#include "model.h"

typedef enum object_kind { DESTROYED, ALLOCATION, STREAM, EVENT, MODULE, FUNCTION } object_kind;

/* The first member of every object. */
typedef struct object {
    struct object *older;
    object_kind kind;
    int device;
} object;

extern object *newest_object;
/* For each device, the code of its sticky fault. */
extern int faults[DOUBLE_MAX_DEVICES];

/* Zeroed memory. */
void *must_allocate(size_t bytes);
/* On the calling thread's device. */
void *object_create(object_kind kind, size_t bytes);
bool object_is(const void *handle, object_kind kind);
/* As object_is, and it belongs to the calling thread's device. */
bool object_is_here(const void *handle, object_kind kind);

void *resolve(const void *address, size_t bytes);
/* Whether an address is in any allocation. */
bool is_allocated(const void *address);
/* Runs all that the calling thread's device has been given. */
void finish_device(void);

#endif

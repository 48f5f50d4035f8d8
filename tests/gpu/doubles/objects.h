/* Handles and memory. Handles are never freed, so a stale one is always recognised. */
#ifndef GW_TEST_DOUBLE_OBJECTS_H
#define GW_TEST_DOUBLE_OBJECTS_H

#include "model.h"

typedef enum object_kind {
    DESTROYED,
    STREAM = 0x6f626a01,
    EVENT,
    MODULE,
    FUNCTION,
    CAPTURED,
    GRAPH
} object_kind;

/* The first member of every object. */
typedef struct object {
    object_kind kind;
    int device;
    struct object *older; /* of the same kind */
} object;

/* For each device, the code of its sticky fault. */
extern int faults[DOUBLE_MAX_DEVICES];

/* Whether an application's capture bars this thread from calls that a graph could not hold. */
bool is_barred_by_capture(void);

/* Zeroed memory. */
void *must_allocate(size_t bytes);
/* On the calling thread's device. It becomes `*newest`. */
void *object_create(object_kind kind, size_t bytes, object **newest);
bool object_is(const void *handle, object_kind kind);
/* As object_is, and it belongs to the calling thread's device. */
bool object_is_here(const void *handle, object_kind kind);

/* Addresses that the device can reach. */
typedef struct region {
    char *address, *contents;
    size_t bytes;
    memory_kind kind;
    int device;
    uint64_t last_group; /* in shared memory, the one whose copy `contents` is */
} region;

region *add_region(region wanted);
region *region_at(uintptr_t address);
void *resolve(const void *address, size_t bytes);
void *zeroed_variable(model_module *module, const char *name);

int enqueue(void *handle, void (*call)(void *context), void *context);
/* Runs all that the calling thread's device has been given. */
void finish_device(void);

#endif

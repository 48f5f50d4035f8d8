/* The pointers among a launch's arguments. */
#ifndef GW_CHECK_ARGUMENTS_H
#define GW_CHECK_ARGUMENTS_H

#include "regions.h"
#include "task.h"

/* Starts as zeros. A struct may hold pointers, so each of its words is taken as one. */
typedef struct pointer_walk {
    const gw_argument *argument;
    uint32_t offset;
    const char *value;
} pointer_walk;

/* False after the last, and for a task that is no launch. */
bool gw_check_next_pointer(const task *work, pointer_walk *walk);

/* Of the running task's arguments that point into the region, the nearest to the offset; or NULL. */
const gw_argument *gw_check_argument_into(const region *memory, ptrdiff_t offset);

/* All of the allocation that `pointer` is in, if any, counts as written. */
void gw_check_assume_written(const void *pointer);
void gw_check_assume_arguments_written(const task *work);

#endif

#include "arguments.h"

#include <string.h>

bool gw_check_next_pointer(const task *work, pointer_walk *walk)
{
    if (!work || work->kind != LAUNCH) return false;
    const gw_kernel *const kernel = work->launch.code.kernel;
    walk->offset = walk->argument ? walk->offset + sizeof walk->value : 0;
    if (!walk->argument) walk->argument = kernel->arguments;
    for (; walk->argument < kernel->arguments + kernel->argument_count; walk->argument++, walk->offset = 0) {
        if (walk->argument->alignment < sizeof walk->value || walk->offset >= walk->argument->bytes) continue;
        memcpy((void *)&walk->value,
               (const char *)work->launch.arguments + walk->argument->offset + walk->offset,
               sizeof walk->value);
        return true;
    }
    return false;
}

const gw_argument *gw_check_argument_into(const region *memory, ptrdiff_t offset)
{
    const gw_argument *nearest = NULL;
    size_t least = SIZE_MAX;
    for (pointer_walk walk = {0}; gw_check_next_pointer(gw_check_task, &walk);) {
        /* It wraps, so that one which points past the offset is the last choice. */
        const size_t distance = (size_t)(offset - offset_in(memory, walk.value));
        if (gw_check_region_near(walk.value) != memory || (nearest && distance >= least)) continue;
        nearest = walk.argument;
        least = distance;
    }
    return nearest;
}

void gw_check_assume_written(const void *pointer)
{
    region *const memory = gw_check_region_near(pointer);
    if (memory) memory->is_all_written = true;
}

void gw_check_assume_arguments_written(const task *work)
{
    for (pointer_walk walk = {0}; gw_check_next_pointer(work, &walk);)
        if (!(walk.argument->flags & GW_ARGUMENT_CONST)) gw_check_assume_written(walk.value);
}

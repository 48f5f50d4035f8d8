/* Builds a kernel file with gwcc for the CPU and some GPU targets, and loads it. */
#ifndef GW_TOOL_KERNEL_FILE_H
#define GW_TOOL_KERNEL_FILE_H

#include "support.h"

#include <gridwork/descriptor.h>
#include <gridwork/gridwork.h>

typedef enum build_outcome {
    BUILT,
    NO_COMPILER, /* nothing installed knows the target */
    REJECTED     /* the target's compiler works, but not on this file */
} build_outcome;

typedef struct target_build {
    const char *target;
    build_outcome outcome;
    const char *diagnostics; /* of a rejection */
} target_build;

/* Returns a module with the images of all targets that could be built, and fills in their outcomes. Where the
 * file does not build for the CPU, prints the compiler's message and exits. */
const gw_module *load_kernel_file(const char *path, const string_list *flags, target_build *targets,
                                  size_t target_count);

#endif

/* Where a kernel came from. Not every descriptor says. */
#ifndef GW_CORE_ORIGIN_H
#define GW_CORE_ORIGIN_H

#include <gridwork/descriptor.h>
#include <gridwork/gridwork.h>

typedef struct origin {
    const char *file;   /* that has the kernel's `line` */
    const char *prefix; /* of gwcc's --prefix */
} origin;

static inline origin gw_core_origin_of(const gw_kernel *kernel)
{
    const char *const *const tail =
        kernel->line && kernel->param_names ? kernel->param_names + kernel->param_count : NULL;
    return tail && tail[0] ? (origin){tail[0], tail[1]} : (origin){kernel->module->file, ""};
}

#endif

/* Runs a kernel on either engine, with its groups shared out over an OpenMP team. */
#ifndef GW_CPU_DISPATCH_H
#define GW_CPU_DISPATCH_H

#include "trial.h"

#include <gridwork/backend.h>

enum { GW_CPU_MESSAGE_BYTES = 1024 };
/* A stack and its guard are two of the 65,530 mappings that Linux allows a process by default. One dispatch
 * uses at most this many stacks, and threads keep theirs only while all together have no more. */
enum { GW_CPU_STACK_BUDGET = 12 * 1024 };

struct gw_backend_kernel {
    const gw_kernel *kernel;
    const gw_variant *variant;
    /* For sub-groups of 32 and 64: the code, or NULL for the scalar engine, and perhaps a rival to it. */
    const gw_vector_code *vector[2][2];
    gw_cpu_trial trial;
    atomic_uint_fast64_t brief_groups; /* so many were last seen to be not worth a team */
    atomic_uint doubts;                /* team launches to come before that is believed again */
    /* These are grid.c's. */
    const gw_grid_code *grid;
    gw_backend_kernel *phases;
};

/* Returns when every group has ended. A team that is not `fixed` may have fewer threads. */
gw_status gw_cpu_run_kernel(gw_backend_kernel *kernel, const gw_geometry *geometry, const void *arguments,
                            uint32_t threads, bool fixed);

/* As gw_fail, after the kernel's name. */
gw_status gw_cpu_fail_kernel(const gw_backend_kernel *kernel, gw_status status, const char *message);

#endif

/* Runs a kernel on either engine, with its groups shared out over an OpenMP team. */
#ifndef GW_CPU_DISPATCH_H
#define GW_CPU_DISPATCH_H

#include <gridwork/backend.h>

enum { GW_CPU_MESSAGE_BYTES = 1024 };

struct gw_backend_kernel {
    const gw_kernel *kernel;
    const gw_variant *variant;
    const gw_vector_code *vector[2]; /* for sub-groups of 32 and 64; NULL means the scalar engine */
};

/* Call once, before the rest. */
void gw_cpu_team_start(void);
/* The size of the team that the caller's next parallel region would ask for, or a rank's share of that. */
uint32_t gw_cpu_default_threads(void);
/* Call in a forked child, on its only thread. */
void gw_cpu_team_after_fork(void);

/* Returns when every group has ended. */
gw_status gw_cpu_run_kernel(const gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments, uint32_t threads);

#endif

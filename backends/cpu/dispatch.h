/* Runs a kernel on either engine. */
#ifndef GW_CPU_DISPATCH_H
#define GW_CPU_DISPATCH_H

#include <gridwork/backend.h>

enum { GW_CPU_MESSAGE_BYTES = 1024 };

struct gw_backend_kernel {
    const gw_kernel *kernel;
    const gw_variant *variant;
    const gw_vector_code *vector[2]; /* for sub-groups of 32 and 64; NULL means the scalar engine */
};

/* Returns when every group has ended. */
gw_status gw_cpu_run_kernel(const gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments, uint32_t threads);

#endif

/* Runs scalar code on the calling thread, one group at a time. A fiber runs items one after another until one
 * has to wait; only then does the next item get a fiber of its own. */
#ifndef GW_CPU_SCALAR_ENGINE_H
#define GW_CPU_SCALAR_ENGINE_H

#include <gridwork/backend.h>
#include <gridwork/scalar_abi.h>

enum { GW_CPU_MAX_GROUP_ITEMS = 1024 };

typedef struct gw_cpu_scalar_job {
    const gw_scalar_code *code;
    const void *arguments;
    const gw_geometry *geometry;
    void *dynamic_shared;
    gw_cpu_fault *fault;
} gw_cpu_scalar_job;

/* Belongs to the thread that creates it. */
typedef struct gw_cpu_scalar_engine gw_cpu_scalar_engine;

/* NULL where memory ran out. */
gw_cpu_scalar_engine *gw_cpu_scalar_engine_create(void);
/* Takes NULL. */
void gw_cpu_scalar_engine_destroy(gw_cpu_scalar_engine *self);

/* Runs groups [first, end) of a dispatch, counted x fastest. Stops at the first group that cannot finish; the
 * message does not name the kernel. A failed assert only fills the job's fault record. */
gw_status gw_cpu_scalar_engine_run(gw_cpu_scalar_engine *self, const gw_cpu_scalar_job *job, uint64_t first,
                                   uint64_t end);

#endif

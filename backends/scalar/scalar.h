/* Runs scalar code on the calling thread, one group at a time. A fiber runs items one after another until one
 * has to wait; only then does the next item get a fiber of its own. */
#ifndef GW_CPU_SCALAR_ENGINE_H
#define GW_CPU_SCALAR_ENGINE_H

#include <gridwork/backend.h>
#include <gridwork/scalar_abi.h>

typedef struct gw_cpu_scalar_job {
    const gw_scalar_code *code;
    const void *arguments;
    const gw_geometry *geometry;
    void *dynamic_shared;
    gw_cpu_fault *fault;
    /* Unless NULL, the items call these, which pass each call on to the two below. */
    uint64_t (*meet)(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members, uint32_t value,
                     uint32_t lane);
    void (*exit_item)(const gw_scalar_item *ids);
    bool is_reversed; /* a group's items start, and go on from meetings, from its last */
} gw_cpu_scalar_job;

uint64_t gw_cpu_scalar_meet(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members,
                            uint32_t value, uint32_t lane);
void gw_cpu_scalar_exit_item(const gw_scalar_item *ids);

/* A group's real extent along one axis, given its id there. */
static inline uint32_t gw_cpu_group_extent(const gw_geometry *geometry, int axis, uint32_t id)
{
    const uint32_t full = geometry->group_size[axis];
    const uint64_t left = geometry->global_size[axis] - (uint64_t)id * full;
    return left < full ? (uint32_t)left : full;
}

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
/* From within an item, or a signal that interrupts one: the run fails at once with GW_ERROR_KERNEL, and no
 * message. */
void gw_cpu_scalar_engine_abandon(gw_cpu_scalar_engine *self);
/* Whether a fault at this address is a stack overflow. */
bool gw_cpu_scalar_engine_guards(const gw_cpu_scalar_engine *self, const void *address);

#endif

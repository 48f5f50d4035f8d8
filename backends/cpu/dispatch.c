#include "dispatch.h"

#include "scalar.h"
#include "team.h"
#include "workspace.h"

#include <stdatomic.h>
#include <stdio.h>

/* A stack and its guard are two of the 65,530 mappings that Linux allows a process by default. One dispatch
 * uses at most this many stacks, and threads keep theirs only while all together have no more. */
enum { STACK_BUDGET = 12 * 1024 };

typedef struct dispatch {
    _Alignas(64) const gw_scalar_code *scalar;
    const gw_vector_code *vector;
    gw_geometry geometry;
    const void *arguments;
    uint32_t thread_items;
    gw_cpu_fault fault;
    _Atomic gw_status failure; /* the engine's first; its thread writes `message` */
    char *message;
} dispatch;

static gw_status run_vector(dispatch *self, void *dynamic_shared, uint64_t first, uint64_t end)
{
    void *scratch = gw_cpu_thread_scratch(self->vector->scratch_bytes);
    if (!scratch) return GW_ERROR_MEMORY;
    self->vector->run(self->arguments, &self->geometry, first, end, scratch, dynamic_shared, &self->fault,
                      self->thread_items);
    return GW_OK;
}

static gw_status run_scalar(dispatch *self, void *dynamic_shared, uint64_t first, uint64_t end)
{
    const gw_cpu_scalar_job job = {.code = self->scalar,
                                   .arguments = self->arguments,
                                   .geometry = &self->geometry,
                                   .dynamic_shared = dynamic_shared,
                                   .fault = &self->fault};
    const gw_status status = gw_cpu_scalar_run(&job, first, end);
    gw_cpu_scalar_limit_stacks(STACK_BUDGET);
    return status;
}

static bool run_groups(void *context, uint64_t first, uint64_t end)
{
    dispatch *self = context;
    if (atomic_load_explicit(&self->failure, memory_order_relaxed) != GW_OK) return false;

    void *dynamic_shared = gw_cpu_thread_dynamic_shared(self->geometry.dynamic_shared_bytes);
    const gw_status status = !dynamic_shared ? GW_ERROR_MEMORY
                             : self->vector  ? run_vector(self, dynamic_shared, first, end)
                                             : run_scalar(self, dynamic_shared, first, end);
    gw_status none = GW_OK;
    if (status != GW_OK && atomic_compare_exchange_strong(&self->failure, &none, status))
        snprintf(self->message, GW_CPU_MESSAGE_BYTES, "%s", gw_last_error());
    return status == GW_OK;
}

gw_status gw_cpu_run_kernel(const gw_backend_kernel *kernel, const gw_geometry *geometry,
                            const void *arguments, uint32_t threads)
{
    const uint32_t *groups = geometry->dispatch_groups, *size = geometry->group_size;
    const uint64_t group_count = (uint64_t)groups[0] * groups[1] * groups[2];
    const uint32_t group_items = size[0] * size[1] * size[2];
    const uint64_t thread_items = group_count * group_items / threads;
    char message[GW_CPU_MESSAGE_BYTES];
    dispatch self = {
        .scalar = kernel->variant->scalar,
        .vector = kernel->vector[geometry->subgroup_size == 64],
        .geometry = *geometry,
        .arguments = arguments,
        .thread_items = thread_items < UINT32_MAX ? (uint32_t)thread_items : UINT32_MAX,
        .message = message,
    };
    gw_cpu_share_out(&(gw_cpu_work){
        .run = run_groups,
        .context = &self,
        .context_bytes = sizeof self,
        .tasks = group_count,
        .threads = threads,
        .max_workers = self.vector ? threads : STACK_BUDGET / group_items,
        .least_chunk = self.vector ? self.vector->batch_items / group_items : 0,
    });
    if (!self.fault.failed && self.failure == GW_OK) return GW_OK;

    /* An item that failed an assert is also missed at later collectives, so the assert is the cause. */
    const char *const name = kernel->kernel->name, *const params = kernel->variant->params;
    if (self.fault.failed) return gw_fail_assert(name, params, &self.fault);
    return gw_fail(self.failure, "%s%s%s%s: %s", name, *params ? " (" : "", params, *params ? ")" : "",
                   message);
}

#include "grid.h"

#include "crew.h"
#include "float_state.h"
#include "scalar.h"
#include "workspace.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Phases that start at different barriers differ in length, so each of so many is judged by itself. */
enum { PHASE_KINDS = 13 };

typedef struct grid {
    gw_cpu_grid shared;
    gw_backend_kernel *kernel;
    const gw_geometry *geometry;
    const void *arguments;
    uint64_t groups;
    uint32_t threads;
    bool fixed, has_begun;

    /* On the vector engine, each group has scratch and dynamic shared memory of its own. */
    const gw_vector_code *code;
    char *memory;

    /* The groups of a phase all wait, or all end. */
    _Alignas(64) atomic_bool has_waiting;
    _Atomic uint64_t ended; /* one of those that have, plus 1 */
    _Atomic gw_status failure;
    char message[GW_CPU_MESSAGE_BYTES];
} grid;

static const gw_vector_code *vector_code(const gw_backend_kernel *kernel, const gw_geometry *geometry)
{
    return kernel->vector[geometry->subgroup_size == 64][0];
}

static void note_outcome(grid *self, uint64_t group, bool waits)
{
    if (waits && !atomic_load_explicit(&self->has_waiting, memory_order_relaxed))
        atomic_store_explicit(&self->has_waiting, true, memory_order_relaxed);
    if (!waits && !atomic_load_explicit(&self->ended, memory_order_relaxed))
        atomic_store_explicit(&self->ended, group + 1, memory_order_relaxed);
}

/* Between phases. */
static bool goes_on(const grid *self)
{
    return !self->ended && !self->shared.fault.failed && self->failure == GW_OK;
}

/* ---- The vector engine. A phase is shared out as a launch is, and a group may change threads ---- */

static size_t dynamic_shared_offset(const gw_vector_code *code)
{
    return (code->scratch_bytes + 2 * (size_t)GW_CPU_SHARED_PADDING - 1) / GW_CPU_SHARED_PADDING *
           GW_CPU_SHARED_PADDING;
}

/* An odd multiple of the alignment, so that the groups spread over a cache's sets. */
static size_t group_stride(const gw_vector_code *code, const gw_geometry *geometry)
{
    const size_t bytes = dynamic_shared_offset(code) + geometry->dynamic_shared_bytes;
    return ((bytes / GW_CPU_SHARED_PADDING + 2) | 1) * GW_CPU_SHARED_PADDING;
}

static uint32_t *barrier_of(const grid *self, uint64_t group)
{
    return (void *)(self->memory + group * self->shared.stride);
}

static void run_vector_groups(const void *context, const gw_geometry *geometry, uint64_t first, uint64_t end,
                              void *scratch, void *dynamic_shared, gw_cpu_fault *fault, uint32_t thread_items)
{
    (void)scratch, (void)dynamic_shared, (void)fault;
    grid *const self = (grid *)context;
    for (uint64_t group = first; !self->has_begun && group < end; group++) *barrier_of(self, group) = 0;
    char *const own = self->memory + first * self->shared.stride;
    self->code->run(self->arguments, geometry, first, end, own, own + dynamic_shared_offset(self->code),
                    &self->shared.fault, thread_items);
    uint64_t waiting = 0;
    for (uint64_t group = first; group < end; group++)
        if (*barrier_of(self, group))
            waiting++;
        else
            note_outcome(self, group, false);
    if (waiting > 0) note_outcome(self, first, true);
}

bool gw_cpu_load_grid(gw_backend_kernel *kernel)
{
    static const gw_vector_code phase = {.run = run_vector_groups};
    kernel->phases = malloc(PHASE_KINDS * sizeof *kernel->phases);
    for (size_t i = 0; kernel->phases && i < PHASE_KINDS; i++)
        kernel->phases[i] =
            (gw_backend_kernel){kernel->kernel, kernel->variant, .vector = {{&phase}, {&phase}}};
    return kernel->phases != NULL;
}

static bool run_vector_phase(void *context)
{
    grid *const self = context;
    const uint32_t barrier = self->has_begun ? *barrier_of(self, 0) : 0;
    atomic_store_explicit(&self->has_waiting, false, memory_order_relaxed);
    const gw_status status = gw_cpu_run_kernel(&self->kernel->phases[barrier % PHASE_KINDS], self->geometry,
                                               self, self->threads, self->fixed);
    if (status != GW_OK) self->failure = status;
    if (!self->has_begun) self->has_begun = true;
    return goes_on(self);
}

/* ---- The scalar engine. Stacks and shared data have to come back to their addresses, so a group keeps to
 * one thread, which copies them out and in ---- */

typedef struct parked_group {
    gw_cpu_parked items;
    char *shared; /* the static variables, and then the dynamic memory */
} parked_group;

static void move_shared(const grid *self, void *const *starts, char *kept, bool parks)
{
    const gw_grid_code *const code = self->kernel->grid;
    for (uint64_t i = 0; i <= code->shared_count; i++) {
        const size_t bytes =
            i < code->shared_count ? code->shared_bytes[i] : self->geometry->dynamic_shared_bytes;
        memcpy(parks ? kept : starts[i], parks ? starts[i] : kept, bytes);
        kept += bytes;
    }
}

static gw_status run_scalar_group(grid *self, void *const *starts, parked_group *own, uint64_t group)
{
    const gw_grid_code *const code = self->kernel->grid;
    if (own->items.is_waiting) move_shared(self, starts, own->shared, false);
    const gw_status status =
        gw_cpu_scalar_run(&(gw_cpu_scalar_job){.code = self->kernel->variant->scalar,
                                               .arguments = self->arguments,
                                               .geometry = self->geometry,
                                               .dynamic_shared = starts[code->shared_count],
                                               .fault = &self->shared.fault,
                                               .parked = &own->items},
                          group, group + 1);
    note_outcome(self, group, own->items.is_waiting);
    if (!own->items.is_waiting) return status;
    size_t bytes = self->geometry->dynamic_shared_bytes;
    for (uint64_t i = 0; i < code->shared_count; i++) bytes += code->shared_bytes[i];
    if (!own->shared) own->shared = malloc(bytes + 1);
    if (!own->shared) return gw_fail(GW_ERROR_MEMORY, "out of host memory for a group at a grid barrier");
    move_shared(self, starts, own->shared, true);
    return GW_OK;
}

static void keep_failure(grid *self, gw_status status)
{
    gw_status none = GW_OK;
    if (status != GW_OK && atomic_compare_exchange_strong(&self->failure, &none, status))
        snprintf(self->message, sizeof self->message, "%s", gw_last_error());
}

static void run_scalar_part(grid *self, uint64_t workers)
{
    const gw_grid_code *const code = self->kernel->grid;
    const uint64_t thread = (uint64_t)omp_get_thread_num();
    if (workers > (uint64_t)omp_get_num_threads()) workers = (uint64_t)omp_get_num_threads();
    const uint64_t first = self->groups * thread / workers,
                   count = thread < workers ? self->groups * (thread + 1) / workers - first : 0;
    parked_group *const own = calloc(count + 1, sizeof *own);
    void **const starts = (void **)calloc(code->shared_count + 1, sizeof *starts);
    if (!own || !starts) keep_failure(self, gw_fail(GW_ERROR_MEMORY, "out of host memory for a grid"));
    if (starts) {
        code->find_shared(starts);
        starts[code->shared_count] = gw_cpu_thread_dynamic_shared(self->geometry->dynamic_shared_bytes);
        if (!starts[code->shared_count]) keep_failure(self, GW_ERROR_MEMORY);
    }
    const gw_cpu_float_state callers = gw_cpu_enter_default_float_state();
    for (bool has_more = true; has_more;) {
        for (uint64_t i = 0; own && starts && i < count && self->failure == GW_OK; i++)
            keep_failure(self, run_scalar_group(self, starts, &own[i], first + i));
#pragma omp barrier
        has_more = goes_on(self);
        if (has_more && thread == 0) self->has_waiting = false;
#pragma omp barrier
    }
    gw_cpu_restore_float_state(callers);
    for (uint64_t i = 0; own && i < count; i++) {
        free(own[i].items.saved);
        free(own[i].shared);
    }
    free(own);
    free((void *)starts);
    gw_cpu_scalar_limit_stacks(GW_CPU_STACK_BUDGET);
}

static uint32_t scalar_threads(const grid *self, uint64_t workers)
{
    return workers > 1 && gw_cpu_can_share() ? gw_cpu_sharing_threads(self->threads) : 1;
}

static void run_scalar(grid *self)
{
    const uint32_t *const size = self->geometry->group_size;
    const uint64_t with_stacks = GW_CPU_STACK_BUDGET / (size[0] * size[1] * size[2]);
    const uint64_t workers = self->groups < with_stacks ? self->groups : with_stacks;
#pragma omp parallel num_threads(scalar_threads(self, workers))
    run_scalar_part(self, workers);
}

/* ---- Either ---- */

gw_status gw_cpu_admit_grid(const gw_backend_kernel *kernel, const gw_geometry *geometry)
{
    /* Estimates: of what an item keeps beside its arrays, and of the pages that a group touches in part. */
    enum {
        VECTOR_ITEM_BYTES = 32,
        SCALAR_ITEM_BYTES = 384,
        SCALAR_GROUP_BYTES = 1280,
        PARTIAL_PAGES = 3,
        SURELY_FITTING = 64 << 20
    };
    const gw_vector_code *const code = vector_code(kernel, geometry);
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE),
                   items =
                       (uint64_t)geometry->group_size[0] * geometry->group_size[1] * geometry->group_size[2];
    uint64_t bytes = kernel->variant->static_shared_bytes + geometry->dynamic_shared_bytes +
                     items * (kernel->grid->private_bytes + (code ? VECTOR_ITEM_BYTES : SCALAR_ITEM_BYTES)) +
                     (code ? PARTIAL_PAGES * page : SCALAR_GROUP_BYTES);
    if (code && group_stride(code, geometry) < bytes) bytes = group_stride(code, geometry);
    if (group_count(geometry) * bytes <= SURELY_FITTING) return GW_OK;
    const uint64_t fitting = (uint64_t)sysconf(_SC_PHYS_PAGES) * page / bytes;
    if (group_count(geometry) <= fitting) return GW_OK;
    return gw_fail(GW_ERROR_LIMIT,
                   "%s: the %" PRIu64
                   " groups of a cooperative launch must all be resident, but at about %" PRIu64
                   " bytes each, this machine's memory holds at most %" PRIu64,
                   kernel->kernel->name, group_count(geometry), bytes, fitting);
}

bool gw_cpu_grid_owns_team(const gw_backend_kernel *kernel, const gw_geometry *geometry)
{
    return !vector_code(kernel, geometry);
}

gw_status gw_cpu_run_grid(gw_backend_kernel *kernel, const gw_geometry *geometry, const void *arguments,
                          uint32_t threads, bool fixed)
{
    grid self = {.kernel = kernel,
                 .geometry = geometry,
                 .arguments = arguments,
                 .groups = group_count(geometry),
                 .threads = threads,
                 .fixed = fixed,
                 .code = vector_code(kernel, geometry)};
    self.shared.stride = self.code ? group_stride(self.code, geometry) : 0;
    self.memory =
        gw_cpu_thread_grid(self.groups * self.shared.stride + GW_GRID_WORDS(self.groups) * sizeof(uint64_t));
    if (!self.memory) return gw_cpu_fail_kernel(kernel, GW_ERROR_MEMORY, gw_last_error());
    self.shared.words = (void *)(self.memory + self.groups * self.shared.stride);
    if (self.code)
        gw_cpu_keep_team(run_vector_phase, &self);
    else
        run_scalar(&self);
    gw_cpu_trim_grid();

    if (self.shared.fault.failed)
        return gw_fail_assert(kernel->kernel->name, kernel->variant->params, &self.shared.fault);
    if (self.failure != GW_OK)
        return self.code ? self.failure : gw_cpu_fail_kernel(kernel, self.failure, self.message);
    if (!self.has_waiting) return GW_OK;
    const uint64_t ended = self.ended - 1;
    const uint32_t *const groups = geometry->num_groups;
    snprintf(self.message, sizeof self.message,
             "group (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ") returned while others wait at a grid barrier",
             ended % groups[0], ended / groups[0] % groups[1], ended / groups[0] / groups[1]);
    return gw_cpu_fail_kernel(kernel, GW_ERROR_KERNEL, self.message);
}

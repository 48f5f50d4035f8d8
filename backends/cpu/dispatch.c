/* Each thread starts on a contiguous share of its own, so that successive launches find their data in the
 * same core's cache. It takes that share in chunks, then helps with the others', so uneven groups balance. */
#include "dispatch.h"

#include "float_state.h"
#include "headroom.h"
#include "ranks.h"
#include "scalar.h"
#include "workspace.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>

/* A stack and its guard are two of the 65,530 mappings that Linux allows a process by default. One dispatch
 * uses at most this many stacks, and threads keep theirs only while all together have no more. */
enum { STACK_BUDGET = 12 * 1024 };
enum { MAX_SHARES = 128, CHUNKS_PER_THREAD = 64, CHUNK_GROWTH = 8, CACHE_LINE_BYTES = 64 };
static const double brief_seconds = 1e-6;

typedef struct share {
    _Alignas(CACHE_LINE_BYTES) atomic_uint_fast64_t next;
    uint64_t end;
} share;

typedef struct dispatch {
    _Alignas(CACHE_LINE_BYTES) const gw_scalar_code *scalar;
    const gw_vector_code *vector;
    gw_geometry geometry;
    const void *arguments;
    uint32_t thread_items;
    gw_cpu_fault fault;
    _Atomic gw_status failure; /* the engine's first; its thread writes `message` */
    char *message;
} dispatch;

/* libgomp would wait for this thread's team, which did not survive the fork. Newer threads get new teams. */
static _Thread_local bool team_is_lost;

static int threads_for_rank, unset_threads;

/* ---- The team ---- */

void gw_cpu_team_start(void)
{
    threads_for_rank = gw_cpu_threads_for_rank();
    unset_threads = omp_get_num_procs();
}

void gw_cpu_team_after_fork(void)
{
    team_is_lost = true;
    gw_cpu_headroom_after_fork();
}

uint32_t gw_cpu_default_threads(void)
{
    const int limit = omp_get_thread_limit();
    int wanted = omp_get_max_threads();
    /* Any other number is from omp_set_num_threads. */
    if (threads_for_rank && threads_for_rank < wanted && wanted == unset_threads) wanted = threads_for_rank;
    return (uint32_t)(wanted < limit ? wanted : limit);
}

/* ---- One thread's part ---- */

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

/* False means that this thread takes no more. */
static bool run_groups(dispatch *self, uint64_t first, uint64_t end)
{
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

/* Chunks grow for as long as they are too brief to be worth the taking. */
static bool drain(dispatch *self, share *from, uint64_t chunk)
{
    bool grows = true;
    while (atomic_load_explicit(&from->next, memory_order_relaxed) < from->end) {
        const uint64_t first = atomic_fetch_add_explicit(&from->next, chunk, memory_order_relaxed);
        if (first >= from->end) break;
        const bool is_last = chunk >= from->end - first;
        const double start = grows && !is_last ? omp_get_wtime() : 0;
        if (!run_groups(self, first, is_last ? from->end : first + chunk)) return false;
        if (is_last) break;
        grows = grows && omp_get_wtime() - start < brief_seconds;
        if (grows) chunk *= CHUNK_GROWTH;
    }
    return true;
}

/* ---- The whole ---- */

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Groups run in the default floating-point state. A single one runs on the caller, and wakes no thread.
 * OpenMP or the system may give fewer threads than are wanted. */
static void share_out(dispatch *self, uint64_t groups, uint32_t group_items, uint32_t wanted)
{
    const uint64_t max_workers = least(groups, self->vector ? wanted : STACK_BUDGET / group_items);
    const bool is_alone = least(wanted, max_workers) <= 1 || team_is_lost ||
                          omp_get_active_level() >= omp_get_max_active_levels();
    const uint32_t threads = is_alone ? 1 : gw_cpu_possible_threads(wanted);
    if (threads == 1) {
        const gw_cpu_float_state callers = gw_cpu_enter_default_float_state();
        run_groups(self, 0, groups);
        gw_cpu_restore_float_state(callers);
        return;
    }

    share shares[MAX_SHARES];
    const uint64_t workers = least(threads, max_workers);
    const uint64_t share_count = least(workers, MAX_SHARES);
    const uint64_t even_chunk = (groups - 1) / (workers * CHUNKS_PER_THREAD) + 1;
    const uint64_t least_chunk = self->vector ? self->vector->batch_items / group_items : 0;
    const uint64_t chunk = even_chunk > least_chunk ? even_chunk : least_chunk;
    for (uint64_t i = 0, first = 0; i < share_count; i++) {
        atomic_init(&shares[i].next, first);
        first += groups / share_count + (i < groups % share_count);
        shares[i].end = first;
    }

    /* Always the whole team: libgomp ends the threads that a smaller one leaves out. */
#pragma omp parallel num_threads(threads)
    {
        const uint64_t thread = (uint64_t)omp_get_thread_num();
        /* These are all in the caller's cache. Fetched one after another, they cost as much as the waking. */
        __builtin_prefetch(&shares[thread % share_count], 1);
        for (const char *line = (const char *)self; line < (const char *)(self + 1); line += CACHE_LINE_BYTES)
            __builtin_prefetch(line);
        /* Not around the region: new threads inherit the state, and also run the program's own regions. */
        const gw_cpu_float_state own = gw_cpu_enter_default_float_state();
        for (uint64_t i = 0; thread < workers && i < share_count; i++)
            if (!drain(self, &shares[(thread + i) % share_count], chunk)) break;
        gw_cpu_restore_float_state(own);
    }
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
    share_out(&self, group_count, group_items, threads);
    if (!self.fault.failed && self.failure == GW_OK) return GW_OK;

    /* An item that failed an assert is also missed at later collectives, so the assert is the cause. */
    const char *const name = kernel->kernel->name, *const params = kernel->variant->params;
    if (self.fault.failed) return gw_fail_assert(name, params, &self.fault);
    return gw_fail(self.failure, "%s%s%s%s: %s", name, *params ? " (" : "", params, *params ? ")" : "",
                   message);
}

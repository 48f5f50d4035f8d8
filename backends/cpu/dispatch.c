/* Each thread starts on a contiguous share of its own, so that successive launches find their data in the
 * same core's cache. It takes that share in chunks, then helps with the others', so uneven groups balance. */
#include "dispatch.h"

#include "crew.h"
#include "float_state.h"
#include "scalar.h"
#include "team.h"
#include "workspace.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>

enum { MAX_SHARES = 128, CHUNKS_PER_THREAD = 64, CHUNK_GROWTH = 8, CACHE_LINE_BYTES = 64 };
/* In nanoseconds: a chunk that is not worth the taking, a thread's part that is not worth the waking, and how
 * long the caller then works alone. */
enum { BRIEF_CHUNK = 1000, BRIEF_PART = 2000, BRIEF_LAUNCH = 5000 };
enum { ALONE_GROWTH = 4, DOUBTS = 256 };

typedef struct share {
    _Alignas(CACHE_LINE_BYTES) atomic_uint_fast64_t next;
    uint64_t end;
    int64_t worked; /* by the thread that starts here, on any share */
} share;

typedef struct dispatch {
    _Alignas(CACHE_LINE_BYTES) const gw_scalar_code *scalar;
    const gw_vector_code *const *vector; /* and its rival */
    gw_cpu_trial *trial;
    gw_geometry geometry;
    const void *arguments;
    uint32_t thread_items;
    _Atomic gw_status failure; /* the engine's first; its thread writes `message` */
    char *message;
    gw_cpu_grid apart; /* with no words */
} dispatch;

/* ---- One thread's part ---- */

static gw_status run_vector(dispatch *self, const gw_vector_code *code, void *dynamic_shared, uint64_t first,
                            uint64_t end)
{
    uint32_t *const scratch = gw_cpu_thread_scratch(code->scratch_bytes);
    if (!scratch) return GW_ERROR_MEMORY;
    *scratch = 0; /* for code that can stop at a grid barrier */
    code->run(self->arguments, &self->geometry, first, end, scratch, dynamic_shared, &self->apart.fault,
              self->thread_items);
    return GW_OK;
}

static gw_status run_scalar(dispatch *self, void *dynamic_shared, uint64_t first, uint64_t end)
{
    const gw_cpu_scalar_job job = {.code = self->scalar,
                                   .arguments = self->arguments,
                                   .geometry = &self->geometry,
                                   .dynamic_shared = dynamic_shared,
                                   .fault = &self->apart.fault};
    const gw_status status = gw_cpu_scalar_run(&job, first, end);
    gw_cpu_scalar_limit_stacks(GW_CPU_STACK_BUDGET);
    return status;
}

static const gw_vector_code *favourite(const dispatch *self)
{
    return self
        ->vector[self->vector[1] ? atomic_load_explicit(&self->trial->favourite, memory_order_relaxed) : 0];
}

/* False means that this thread takes no more. */
static bool run_groups(dispatch *self, const gw_vector_code *code, uint64_t first, uint64_t end)
{
    if (atomic_load_explicit(&self->failure, memory_order_relaxed) != GW_OK) return false;

    void *dynamic_shared = gw_cpu_thread_dynamic_shared(self->geometry.dynamic_shared_bytes);
    const gw_status status = !dynamic_shared ? GW_ERROR_MEMORY
                             : code          ? run_vector(self, code, dynamic_shared, first, end)
                                             : run_scalar(self, dynamic_shared, first, end);
    gw_status none = GW_OK;
    if (status != GW_OK && atomic_compare_exchange_strong(&self->failure, &none, status))
        snprintf(self->message, GW_CPU_MESSAGE_BYTES, "%s", gw_last_error());
    return status == GW_OK;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static bool has_more(const share *from)
{
    return atomic_load_explicit(&from->next, memory_order_relaxed) < from->end;
}

/* Runs up to `chunk` groups of a share, and returns how many: none once this thread is to take no more. */
static uint64_t take(dispatch *self, const gw_vector_code *code, share *from, uint64_t chunk)
{
    if (!has_more(from)) return 0;
    const uint64_t first = atomic_fetch_add_explicit(&from->next, chunk, memory_order_relaxed);
    const uint64_t count = first < from->end ? least(chunk, from->end - first) : 0;
    return count && run_groups(self, code, first, first + count) ? count : 0;
}

/* Chunks grow for as long as they are too brief to be worth the taking. `since` is about now. */
static void drain(dispatch *self, share *from, uint64_t chunk, int64_t since)
{
    for (bool grows = true; take(self, favourite(self), from, chunk) == chunk && has_more(from);) {
        const int64_t now = grows ? gw_cpu_now() : 0;
        grows = grows && now - since < BRIEF_CHUNK;
        if (grows) chunk *= CHUNK_GROWTH;
        since = now;
    }
}

static uint64_t batch_groups(const dispatch *self)
{
    const uint64_t groups = self->vector[0] ? self->vector[0]->batch_items / self->geometry.group_size[0] : 0;
    return groups ? groups : 1;
}

/* The caller starts its share with any samples that a trial wants. */
static void take_samples(dispatch *self, share *from, uint64_t groups)
{
    if (!self->vector[1] || !gw_cpu_trial_enter(self->trial, groups)) return;
    if (self->trial->sample_groups < batch_groups(self)) self->trial->sample_groups = batch_groups(self);
    for (bool goes_on = true; goes_on;) {
        const double start = omp_get_wtime();
        const uint64_t count =
            take(self, self->vector[gw_cpu_trial_next(self->trial)], from, self->trial->sample_groups);
        goes_on = count && gw_cpu_trial_record(self->trial, count, omp_get_wtime() - start);
    }
    gw_cpu_trial_leave(self->trial);
}

/* ---- The whole. Groups run in the default floating-point state ---- */

static void run_alone(dispatch *self, uint64_t groups)
{
    const gw_cpu_float_state callers = gw_cpu_enter_default_float_state();
    share all = {.end = groups};
    take_samples(self, &all, groups);
    const uint64_t done = atomic_load_explicit(&all.next, memory_order_relaxed);
    if (done < groups) run_groups(self, favourite(self), done, groups);
    gw_cpu_restore_float_state(callers);
}

/* Runs groups on the caller until they turn out to be worth a team. Returns how many. */
static uint64_t run_while_brief(dispatch *self, uint64_t groups)
{
    const gw_cpu_float_state callers = gw_cpu_enter_default_float_state();
    const int64_t start = gw_cpu_now();
    uint64_t done = 0;
    do {
        const uint64_t end =
            least(groups, done * ALONE_GROWTH + 1 + groups / (uint64_t)(ALONE_GROWTH * ALONE_GROWTH));
        done = run_groups(self, favourite(self), done, end) ? end : groups;
    } while (done < groups && gw_cpu_now() - start < BRIEF_LAUNCH);
    gw_cpu_restore_float_state(callers);
    return done;
}

typedef struct division {
    dispatch *self;
    uint64_t end, workers, share_count, chunk;
    share shares[MAX_SHARES];
} division;

static void run_part(void *context, uint32_t thread)
{
    division *const parts = context;
    dispatch *const self = parts->self;
    share *const shares = parts->shares;
    const uint64_t share_count = parts->share_count;
    /* These are all in the caller's cache. Fetched one after another, they cost as much as the waking. */
    __builtin_prefetch(&shares[thread % share_count], 1);
    for (const char *line = (const char *)self; line < (const char *)(self + 1); line += CACHE_LINE_BYTES)
        __builtin_prefetch(line);
    /* Not around the team: new threads inherit the state, and also run the program's own regions. */
    const gw_cpu_float_state own = gw_cpu_enter_default_float_state();
    const int64_t began = thread == 0 ? gw_cpu_now() : gw_cpu_work_begins();
    if (thread == 0) take_samples(self, shares, parts->end);
    for (uint64_t i = 0; thread < parts->workers && i < share_count; i++)
        drain(self, &shares[(thread + i) % share_count], parts->chunk, began);
    /* A caller that loses its core would have lost it alone too. */
    if (thread < share_count)
        shares[thread].worked = thread == 0 ? gw_cpu_now() - began : gw_cpu_work_ends(began);
    gw_cpu_restore_float_state(own);
}

/* Runs the groups from `first` on. */
static gw_cpu_effort run_in_team(dispatch *self, uint64_t first, uint64_t end, uint32_t threads,
                                 uint64_t workers)
{
    division parts;
    share *const shares = parts.shares;
    const uint64_t groups = end - first, share_count = least(workers, MAX_SHARES);
    const uint64_t even_chunk = (groups - 1) / (workers * CHUNKS_PER_THREAD) + 1;
    parts.self = self, parts.end = end, parts.workers = workers, parts.share_count = share_count;
    parts.chunk = ((even_chunk - 1) / batch_groups(self) + 1) * batch_groups(self);
    for (uint64_t i = 0; i < share_count; i++) {
        atomic_init(&shares[i].next, first);
        first += groups / share_count + (i < groups % share_count);
        shares[i].end = first;
        shares[i].worked = 0;
    }
    gw_cpu_share(threads, run_part, &parts);

    gw_cpu_effort effort = {0};
    for (const share *s = shares; s < shares + share_count; s++) {
        effort.total += s->worked * (int64_t)workers / (int64_t)share_count;
        if (s->worked > effort.longest) effort.longest = s->worked;
    }
    return effort;
}

static void note_brevity(gw_backend_kernel *kernel, uint64_t groups, bool was_mistaken, bool is_brief)
{
    const unsigned doubts =
        was_mistaken ? DOUBTS : atomic_load_explicit(&kernel->doubts, memory_order_relaxed);
    if (doubts) atomic_store_explicit(&kernel->doubts, doubts - 1, memory_order_relaxed);
    if (was_mistaken || (is_brief && !doubts))
        atomic_store_explicit(&kernel->brief_groups, was_mistaken ? 0 : groups, memory_order_relaxed);
}

/* A single group wakes no thread, and nor do as few as were brief the last time. OpenMP or the system may
 * give fewer threads than are wanted. */
static void share_out(dispatch *self, gw_backend_kernel *kernel, uint64_t groups, uint32_t wanted, bool fixed)
{
    const uint32_t *const size = self->geometry.group_size;
    const uint64_t max_workers =
        least(groups, self->vector[0] ? wanted : GW_CPU_STACK_BUDGET / (size[0] * size[1] * size[2]));
    if (least(wanted, max_workers) <= 1 || !gw_cpu_can_share()) {
        run_alone(self, groups);
        return;
    }
    const bool looks_brief =
        !fixed && groups <= atomic_load_explicit(&kernel->brief_groups, memory_order_relaxed);
    const uint64_t done = looks_brief ? run_while_brief(self, groups) : 0;
    if (done == groups) return;

    gw_cpu_sharing_threads(wanted); /* starting them is no sign of a busy machine */
    const int64_t start = gw_cpu_now();
    const uint32_t threads =
        gw_cpu_sharing_threads(fixed ? wanted : gw_cpu_paced_threads(gw_cpu_own_pace(), wanted, start));
    if (threads == 1 && done == 0) {
        run_alone(self, groups);
        return;
    }
    gw_cpu_effort effort =
        run_in_team(self, done, groups, threads, least(threads, least(max_workers, groups - done)));
    if (fixed) return;
    effort.elapsed = gw_cpu_now() - start;
    if (threads > 1) gw_cpu_pace_record(gw_cpu_own_pace(), threads, effort, start + effort.elapsed);
    note_brevity(kernel, groups, looks_brief, effort.longest < BRIEF_PART);
}

gw_status gw_cpu_run_kernel(gw_backend_kernel *kernel, const gw_geometry *geometry, const void *arguments,
                            uint32_t threads, bool fixed)
{
    const uint32_t *size = geometry->group_size;
    const uint64_t groups = group_count(geometry);
    const uint32_t group_items = size[0] * size[1] * size[2];
    const uint64_t thread_items = groups * group_items / threads;
    char message[GW_CPU_MESSAGE_BYTES];
    dispatch self = {
        .scalar = kernel->variant->scalar,
        .vector = kernel->vector[geometry->subgroup_size == 64],
        .trial = &kernel->trial,
        .geometry = *geometry,
        .arguments = arguments,
        .thread_items = thread_items < UINT32_MAX ? (uint32_t)thread_items : UINT32_MAX,
        .message = message,
    };
    share_out(&self, kernel, groups, threads, fixed);
    if (!self.apart.fault.failed && self.failure == GW_OK) return GW_OK;

    /* An item that failed an assert is also missed at later collectives, so the assert is the cause. */
    return self.apart.fault.failed
               ? gw_fail_assert(kernel->kernel->name, kernel->variant->params, &self.apart.fault)
               : gw_cpu_fail_kernel(kernel, self.failure, message);
}

gw_status gw_cpu_fail_kernel(const gw_backend_kernel *kernel, gw_status status, const char *message)
{
    const char *const params = kernel->variant->params;
    return gw_fail(status, "%s%s%s%s: %s", kernel->kernel->name, *params ? " (" : "", params,
                   *params ? ")" : "", message);
}

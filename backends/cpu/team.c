/* Each thread starts on a contiguous share of its own, so that successive launches find their data in the
 * same core's cache. It takes that share in chunks, then helps with the others', so uneven tasks balance. */
#include "team.h"

#include "float_state.h"
#include "headroom.h"
#include "ranks.h"

#include <omp.h>
#include <stdatomic.h>

enum { MAX_SHARES = 128, CHUNKS_PER_THREAD = 64, CHUNK_GROWTH = 8, CACHE_LINE_BYTES = 64 };
static const double brief_seconds = 1e-6;

typedef struct share {
    _Alignas(CACHE_LINE_BYTES) atomic_uint_fast64_t next;
    uint64_t end;
} share;

/* libgomp would wait for this thread's team, which did not survive the fork. Newer threads get new teams. */
static _Thread_local bool team_is_lost;

static int threads_for_rank, unset_threads;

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

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Chunks grow for as long as they are too brief to be worth the taking. */
static bool drain(const gw_cpu_work *work, share *from, uint64_t chunk)
{
    bool grows = true;
    while (atomic_load_explicit(&from->next, memory_order_relaxed) < from->end) {
        const uint64_t first = atomic_fetch_add_explicit(&from->next, chunk, memory_order_relaxed);
        if (first >= from->end) break;
        const bool is_last = chunk >= from->end - first;
        const double start = grows && !is_last ? omp_get_wtime() : 0;
        if (!work->run(work->context, first, is_last ? from->end : first + chunk)) return false;
        if (is_last) break;
        grows = grows && omp_get_wtime() - start < brief_seconds;
        if (grows) chunk *= CHUNK_GROWTH;
    }
    return true;
}

void gw_cpu_share_out(const gw_cpu_work *work)
{
    const bool is_alone = least(least(work->threads, work->max_workers), work->tasks) <= 1 || team_is_lost ||
                          omp_get_active_level() >= omp_get_max_active_levels();
    const uint32_t threads = is_alone ? 1 : gw_cpu_possible_threads(work->threads);
    if (threads == 1) {
        const gw_cpu_float_state callers = gw_cpu_enter_default_float_state();
        work->run(work->context, 0, work->tasks);
        gw_cpu_restore_float_state(callers);
        return;
    }

    share shares[MAX_SHARES];
    const uint64_t workers = least(least(threads, work->max_workers), work->tasks);
    const uint64_t share_count = least(workers, MAX_SHARES);
    const uint64_t even_chunk = (work->tasks - 1) / (workers * CHUNKS_PER_THREAD) + 1;
    const uint64_t chunk = even_chunk > work->least_chunk ? even_chunk : work->least_chunk;
    for (uint64_t i = 0, first = 0; i < share_count; i++) {
        atomic_init(&shares[i].next, first);
        first += work->tasks / share_count + (i < work->tasks % share_count);
        shares[i].end = first;
    }

    const char *const context = work->context, *const context_end = context + work->context_bytes;
    /* Always the whole team: libgomp ends the threads that a smaller one leaves out. */
#pragma omp parallel num_threads(threads)
    {
        const uint64_t thread = (uint64_t)omp_get_thread_num();
        /* These are all in the caller's cache. Fetched one after another, they cost as much as the waking. */
        __builtin_prefetch(work);
        __builtin_prefetch(&shares[thread % share_count], 1);
        for (const char *line = context; line < context_end; line += CACHE_LINE_BYTES)
            __builtin_prefetch(line);
        /* Not around the region: new threads inherit the state, and also run the program's own regions. */
        const gw_cpu_float_state own = gw_cpu_enter_default_float_state();
        for (uint64_t i = 0; thread < workers && i < share_count; i++)
            if (!drain(work, &shares[(thread + i) % share_count], chunk)) break;
        gw_cpu_restore_float_state(own);
    }
}

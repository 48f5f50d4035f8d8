#include "substitute.h"

#include "crew.h"
#include "float_state.h"
#include "team.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct job {
    const gw_substitute *substitute;
    const void *arguments;
    uint32_t parts;
    _Atomic uint32_t next;
    _Atomic int64_t total, longest; /* as in gw_cpu_effort */
} job;

static void take_parts(void *context, uint32_t thread)
{
    job *const self = context;
    const gw_cpu_float_state own = gw_cpu_enter_default_float_state();
    /* A library that uses OpenMP would start a team of its own for a lone part. */
    const int wanted = omp_get_max_threads();
    omp_set_num_threads(1);
    const int64_t began = thread == 0 ? gw_cpu_now() : gw_cpu_work_begins();
    for (uint32_t part; (part = self->next++) < self->parts;)
        self->substitute->run_part(self->arguments, part, self->parts);
    const int64_t worked = thread == 0 ? gw_cpu_now() - began : gw_cpu_work_ends(began);
    self->total += worked;
    for (int64_t longest = self->longest; worked > longest;)
        if (atomic_compare_exchange_weak(&self->longest, &longest, worked)) break;
    omp_set_num_threads(wanted);
    gw_cpu_restore_float_state(own);
}

/* The kernel's groups tell how far the work is worth dividing. */
void gw_cpu_run_substitute(const gw_substitute *substitute, const gw_geometry *geometry,
                           const void *arguments, uint32_t threads, bool fixed)
{
    const uint64_t groups =
        (uint64_t)geometry->num_groups[0] * geometry->num_groups[1] * geometry->num_groups[2];
    uint32_t team = groups > 1 && threads > 1 && gw_cpu_can_share() ? gw_cpu_sharing_threads(threads) : 1;
    const int64_t start = gw_cpu_now();
    if (team > 1 && !fixed)
        team = gw_cpu_sharing_threads(gw_cpu_paced_threads(gw_cpu_own_pace(), threads, start));
    job self = {substitute, arguments, .parts = groups < team ? (uint32_t)groups : team};
    if (team == 1) {
        take_parts(&self, 0);
        return;
    }
    gw_cpu_share(team, take_parts, &self);
    const int64_t end = gw_cpu_now();
    if (!fixed)
        gw_cpu_pace_record(gw_cpu_own_pace(), team, (gw_cpu_effort){end - start, self.total, self.longest},
                           end);
}

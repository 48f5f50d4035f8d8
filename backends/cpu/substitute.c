#include "substitute.h"

#include "crew.h"
#include "float_state.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct job {
    const gw_substitute *substitute;
    const void *arguments;
    uint32_t parts;
    _Atomic uint32_t next;
} job;

static void take_parts(void *context, uint32_t thread)
{
    (void)thread;
    job *const self = context;
    const gw_cpu_float_state own = gw_cpu_enter_default_float_state();
    /* A library that uses OpenMP would start a team of its own for a lone part. */
    const int wanted = omp_get_max_threads();
    omp_set_num_threads(1);
    for (uint32_t part; (part = self->next++) < self->parts;)
        self->substitute->run_part(self->arguments, part, self->parts);
    omp_set_num_threads(wanted);
    gw_cpu_restore_float_state(own);
}

/* The kernel's groups tell how far the work is worth dividing. */
void gw_cpu_run_substitute(const gw_substitute *substitute, const gw_geometry *geometry,
                           const void *arguments, uint32_t threads)
{
    const uint64_t groups =
        (uint64_t)geometry->num_groups[0] * geometry->num_groups[1] * geometry->num_groups[2];
    const uint32_t team =
        groups > 1 && threads > 1 && gw_cpu_can_share() ? gw_cpu_sharing_threads(threads) : 1;
    job self = {substitute, arguments, groups < team ? (uint32_t)groups : team, 0};
    if (team > 1)
        gw_cpu_share(team, take_parts, &self);
    else
        take_parts(&self, 0);
}

#ifndef GW_CORE_RANK_H
#define GW_CORE_RANK_H

#include <stdint.h>
#include <stdlib.h>

/* This process's rank in a parallel job, as the launcher gives it, or 0. A launcher's own variable comes
 * before Slurm's, which its processes inherit. */
static inline uint32_t gw_core_job_rank(void)
{
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
        "PALS_RANKID",          "FLUX_TASK_RANK",      "RANK",     "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *const value = getenv(variables[i]);
        if (value && *value) return (uint32_t)strtoul(value, NULL, 10);
    }
    return 0;
}

#endif

#include "ranks.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* As Open MPI, MVAPICH, Hydra (MPICH and Intel MPI), PALS and Slurm give it. A launcher's own variable comes
 * before Slurm's, which its processes inherit. Slurm's starts with the count for the first machine. */
static long ranks_on_this_machine(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE",
                                            "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE",
                                            "SLURM_STEP_TASKS_PER_NODE"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *const value = getenv(variables[i]);
        if (value && *value) return strtol(value, NULL, 10);
    }
    return 1;
}

/* A rank may be bound to a few of the cores that the launcher, its parent, deals out. */
static int cores_of_the_job(void)
{
    cpu_set_t cores[8]; /* Linux's most */
    const int own = omp_get_num_procs();
    const int launchers =
        sched_getaffinity(getppid(), sizeof cores, cores) == 0 ? CPU_COUNT_S(sizeof cores, cores) : 0;
    return launchers > own ? launchers : own;
}

int gw_cpu_threads_for_rank(void)
{
    const long ranks = ranks_on_this_machine();
    if (ranks <= 1 || getenv("OMP_NUM_THREADS")) return 0;
    const long share = cores_of_the_job() / ranks;
    return share > 1 ? (int)share : 1;
}

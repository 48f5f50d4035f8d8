#include "ranks.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The variable that counts this machine's ranks, as Open MPI, MVAPICH, Hydra (MPICH and Intel MPI), PALS and
 * Slurm give it, or NULL. A launcher's own variable comes before Slurm's, which its processes inherit.
 * Slurm's starts with the count for the first machine. */
static const char *rank_count_variable(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE",
                                            "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE",
                                            "SLURM_STEP_TASKS_PER_NODE"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *const value = getenv(variables[i]);
        if (value && *value) return variables[i];
    }
    return NULL;
}

/* Reads a file of /proc/PROCESS as entries of a name, `separator`, a number and `end`. Zero where `name` is
 * not to be had. */
static long number_in(pid_t process, const char *file, const char *name, char separator, char end)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, file);
    FILE *const in = fopen(path, "re");
    if (!in) return 0;
    const size_t length = strlen(name);
    long number = 0;
    char *entry = NULL;
    for (size_t room = 0; number == 0 && getdelim(&entry, &room, end, in) > 0;)
        if (strncmp(entry, name, length) == 0 && entry[length] == separator)
            number = strtol(entry + length + 1, NULL, 10);
    free(entry);
    fclose(in);
    return number;
}

/* The nearest ancestor that was not itself started as a rank, as a wrapper script is. */
static pid_t find_launcher(const char *variable, long ranks)
{
    pid_t process = getppid();
    while (number_in(process, "environ", variable, '=', '\0') == ranks)
        process = (pid_t)number_in(process, "status", "PPid", ':', '\n');
    return process;
}

/* A rank may be bound to a few of the cores that the launcher deals out. */
static int cores_of_the_job(pid_t launcher)
{
    cpu_set_t cores[8]; /* Linux's most */
    const int own = omp_get_num_procs();
    const int launchers =
        sched_getaffinity(launcher, sizeof cores, cores) == 0 ? CPU_COUNT_S(sizeof cores, cores) : 0;
    return launchers > own ? launchers : own;
}

int gw_cpu_threads_for_rank(void)
{
    const char *const variable = rank_count_variable(), *const count = variable ? getenv(variable) : NULL;
    const long ranks = count ? strtol(count, NULL, 10) : 1;
    if (ranks <= 1 || getenv("OMP_NUM_THREADS")) return 0;
    const long share = cores_of_the_job(find_launcher(variable, ranks)) / ranks;
    return share > 1 ? (int)share : 1;
}

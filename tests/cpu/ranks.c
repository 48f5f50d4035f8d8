/* A rank's share of the cores, on a made-up machine: this process is the launcher and has 16, and all that it
 * starts are bound to 4. */
#include "ranks.h"

#include "test.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LAUNCHER_CORES = 16, BOUND_CORES = 4 };

int omp_get_num_procs(void)
{
    return BOUND_CORES;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
int sched_getaffinity(pid_t process, size_t bytes, cpu_set_t *cores)
{
    const char *const launcher = getenv("LAUNCHER");
    const size_t count = launcher && process == strtol(launcher, NULL, 10) ? LAUNCHER_CORES : BOUND_CORES;
    CPU_ZERO_S(bytes, cores);
    for (size_t i = 0; i < count; i++) CPU_SET_S(i, bytes, cores);
    return 0;
}

__attribute__((constructor)) static void act_as_rank(void)
{
    if (getenv("LAUNCHER")) _exit(gw_cpu_threads_for_rank());
}

static int threads_of_rank(const char *settings, const char *wrappers)
{
    char command[256];
    snprintf(command, sizeof command, "exec env -u OMP_NUM_THREADS LAUNCHER=%d %s %s /proc/%d/exe", getpid(),
             settings, wrappers, getpid());
    const int status = system(command);
    return WEXITSTATUS(status);
}

#define WRAPPER "sh -c '\"$@\"; exit $?' sh "

TEST(a_bound_rank_keeps_its_cores_under_any_number_of_wrappers)
{
    CHECK_EQ(threads_of_rank("OMPI_COMM_WORLD_LOCAL_SIZE=4", ""), 4);
    CHECK_EQ(threads_of_rank("OMPI_COMM_WORLD_LOCAL_SIZE=4", WRAPPER), 4);
    CHECK_EQ(threads_of_rank("SLURM_STEP_TASKS_PER_NODE='8(x2),7'", WRAPPER WRAPPER), 2);
}

TEST(a_launcher_that_is_bound_deals_out_only_its_own_cores)
{
    CHECK_EQ(threads_of_rank("", WRAPPER "env MPI_LOCALNRANKS=2 " WRAPPER), 2);
}

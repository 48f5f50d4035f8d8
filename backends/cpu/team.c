#include "team.h"

#include "quota.h"
#include "ranks.h"

#include <omp.h>
#include <stdlib.h>
#include <time.h>

static int share, unset_threads;
static bool has_variable;

void gw_cpu_team_start(void)
{
    has_variable = getenv("OMP_NUM_THREADS") != NULL;
    const int quota = has_variable ? 0 : gw_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    share = gw_cpu_threads_for_rank();
    if (quota && (!share || quota < share)) share = quota;
    unset_threads = omp_get_num_procs();
}

bool gw_cpu_team_is_set(void)
{
    /* Any other number is from omp_set_num_threads. */
    return has_variable || omp_get_max_threads() != unset_threads;
}

uint32_t gw_cpu_default_threads(void)
{
    const int limit = omp_get_thread_limit();
    int wanted = omp_get_max_threads();
    if (share && share < wanted && !gw_cpu_team_is_set()) wanted = share;
    return (uint32_t)(wanted < limit ? wanted : limit);
}

/* ---- A region ends only once each of its threads has had a core, which on a busy machine takes a time
 * slice. A team that loses more that way than it has gained is halved, for long enough that trying the larger
 * one again costs little ---- */

static const double max_credit = 10e-3, tolerated_debt = 0.5e-3, rest_per_debt = 32, max_rest = 1;

uint32_t gw_cpu_paced_threads(gw_cpu_pace *pace, uint32_t wanted, double now)
{
    if (pace->halvings && now >= pace->shrunk_until) pace->halvings = 0;
    const uint32_t threads = wanted >> pace->halvings;
    return threads ? threads : 1;
}

void gw_cpu_pace_record(gw_cpu_pace *pace, uint32_t threads, double seconds, double total, double longest,
                        double now)
{
    const uint32_t fewer = threads / 2;
    pace->credit += (total / fewer > longest ? total / fewer : longest) - seconds;
    if (pace->credit > max_credit) pace->credit = max_credit;
    if (pace->credit > -tolerated_debt) return;
    const double rest = -pace->credit * rest_per_debt;
    pace->shrunk_until = (pace->halvings ? pace->shrunk_until : now) + (rest < max_rest ? rest : max_rest);
    pace->halvings++;
    pace->credit = 0;
}

/* A thread's own clock takes a system call, so it is read at most this often. */
static const double clock_interval = 200e-6;
static _Thread_local double read_at, idle_by_then;

/* How much longer the thread has been without a core than when it last asked. */
static double newly_idle(double now)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    const double before = idle_by_then;
    read_at = now;
    idle_by_then = now - (double)used.tv_sec - (double)used.tv_nsec * 1e-9;
    return idle_by_then - before;
}

double gw_cpu_work_begins(void)
{
    const double now = omp_get_wtime();
    if (now - read_at > clock_interval) newly_idle(now);
    return now;
}

double gw_cpu_work_ends(double began)
{
    const double now = omp_get_wtime(), seconds = now - began;
    return seconds > clock_interval ? seconds - newly_idle(now) : seconds;
}

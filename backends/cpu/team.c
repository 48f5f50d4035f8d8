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

enum {
    THREAD_START = 100000,
    MAX_CREDIT = 10000000,
    TOLERATED_DEBT = 500000,
    REST_PER_DEBT = 32,
    MAX_REST = 1000000000
};

gw_cpu_pace *gw_cpu_own_pace(void)
{
    static _Thread_local gw_cpu_pace pace;
    return &pace;
}

uint32_t gw_cpu_paced_threads(gw_cpu_pace *pace, uint32_t wanted, int64_t now)
{
    if (pace->halvings && now >= pace->shrunk_until) {
        /* libgomp has ended the threads that a smaller team left out. */
        if (wanted >> pace->halvings > 1) pace->credit = (int64_t)wanted * THREAD_START;
        pace->halvings = 0;
    }
    const uint32_t threads = wanted >> pace->halvings;
    return threads ? threads : 1;
}

void gw_cpu_pace_record(gw_cpu_pace *pace, uint32_t threads, gw_cpu_effort effort, int64_t now)
{
    const int64_t evenly = effort.total / (threads / 2);
    pace->credit += (evenly > effort.longest ? evenly : effort.longest) - effort.elapsed;
    if (pace->credit > MAX_CREDIT) pace->credit = MAX_CREDIT;
    if (pace->credit > -TOLERATED_DEBT) return;
    const int64_t rest = -pace->credit * REST_PER_DEBT;
    pace->shrunk_until = (pace->halvings ? pace->shrunk_until : now) + (rest < MAX_REST ? rest : MAX_REST);
    pace->halvings++;
    pace->credit = 0;
}

/* ---- Clocks. A thread's own takes a system call, so it is read only now and then ---- */

enum { CLOCK_INTERVAL = 200000 };
static _Thread_local int64_t read_at, idle_by_then;

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

int64_t gw_cpu_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* How much longer the thread has been without a core than when it last asked. */
static int64_t newly_idle(int64_t now)
{
    const int64_t before = idle_by_then;
    read_at = now;
    idle_by_then = now - read_clock(CLOCK_THREAD_CPUTIME_ID);
    return idle_by_then - before;
}

int64_t gw_cpu_work_begins(void)
{
    const int64_t now = gw_cpu_now();
    if (now - read_at > CLOCK_INTERVAL) newly_idle(now);
    return now;
}

int64_t gw_cpu_work_ends(int64_t began)
{
    const int64_t now = gw_cpu_now(), elapsed = now - began;
    return elapsed > CLOCK_INTERVAL ? elapsed - newly_idle(now) : elapsed;
}

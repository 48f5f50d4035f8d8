#include "crew.h"

#include "headroom.h"
#include "team.h"

#include <limits.h>
#include <linux/futex.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The door's low bits count the helpers inside, and its high ones the times that it has been opened. */
enum { INSIDE = 0xfff, OPEN = 0x1000, DISMISSED = 0x2000, TURN = 0x4000 };
enum { SPINS_PER_LOOK = 64, SPIN_NANOSECONDS = 100000 };

typedef struct crew {
    _Alignas(64) _Atomic uint32_t door;
    atomic_uint sleepers;
    void (*part)(void *context, uint32_t thread);
    void *context;
    uint32_t size;
} crew;

static _Thread_local crew *led;
static _Thread_local uint32_t last_team;
/* libgomp would wait for this thread's team, which did not survive the fork. Newer threads get new teams. */
static _Thread_local bool team_is_lost;

void gw_cpu_team_after_fork(void)
{
    team_is_lost = true;
    gw_cpu_headroom_after_fork();
}

bool gw_cpu_can_share(void)
{
    return led || (!team_is_lost && omp_get_active_level() < omp_get_max_active_levels());
}

uint32_t gw_cpu_sharing_threads(uint32_t wanted)
{
    return !led ? gw_cpu_possible_threads(wanted) : wanted < led->size ? wanted : led->size;
}

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void set_door(crew *team, uint32_t door)
{
    team->door = door;
    if (team->sleepers > 0) syscall(SYS_futex, &team->door, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static uint32_t await_change(crew *team, uint32_t seen)
{
    int64_t since = 0;
    for (unsigned spins = 1; team->door == seen; spins++) {
        relax();
        if (spins % SPINS_PER_LOOK != 0) continue;
        if (!since) since = gw_cpu_now();
        if (gw_cpu_now() - since < SPIN_NANOSECONDS) continue;
        team->sleepers++;
        syscall(SYS_futex, &team->door, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
        team->sleepers--;
    }
    return team->door;
}

static void help(crew *team, uint32_t thread)
{
    for (uint32_t door = team->door, served = 0; !(door & DISMISSED);) {
        if (!(door & OPEN) || door / TURN == served) {
            door = await_change(team, door);
        } else if (atomic_compare_exchange_weak(&team->door, &door, door + 1)) {
            served = door / TURN;
            team->part(team->context, thread);
            door = --team->door;
        }
    }
}

void gw_cpu_share(uint32_t threads, void (*part)(void *context, uint32_t thread), void *context)
{
    crew *const team = led;
    if (!team) {
        last_team = threads;
        /* The whole team, even for little work: libgomp ends the threads that a smaller one leaves out. */
#pragma omp parallel num_threads(threads)
        part(context, (uint32_t)omp_get_thread_num());
        return;
    }
    team->part = part;
    team->context = context;
    set_door(team, team->door + TURN + OPEN);
    part(context, 0);
    team->door &= ~(uint32_t)OPEN;
    for (unsigned spins = 1; team->door & INSIDE; spins++) {
        relax();
        if (spins % (SPINS_PER_LOOK * SPINS_PER_LOOK) == 0) sched_yield();
    }
}

void gw_cpu_keep_team(bool (*step)(void *context), void *context)
{
    last_team = 0;
    do
        if (!step(context)) return;
    while (led || last_team < 2);

    crew team = {.size = last_team};
#pragma omp parallel num_threads(team.size)
    if (omp_get_thread_num() > 0) {
        help(&team, (uint32_t)omp_get_thread_num());
    } else {
        led = &team;
        while (step(context)) continue;
        led = NULL;
        set_door(&team, DISMISSED);
    }
}

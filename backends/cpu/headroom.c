#include "headroom.h"

#include <ctype.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct trial_thread {
    pthread_t handle;
    pid_t id;
    pthread_mutex_t *gate;
} trial_thread;

/* Held from a trial until the team exists, so that two teams do not count on the same room. */
static pthread_mutex_t growth = PTHREAD_MUTEX_INITIALIZER;

/* Each thread has its own team, which the runtime keeps between regions. */
static _Thread_local struct {
    uint32_t helpers;
    bool is_capped;
} team;

/* A number of KiB, unless B, K, M or G follows. Zero where the runtime's default applies. */
static size_t openmp_stack_bytes(void)
{
    static const char units[] = "BKMG";
    const char *text = getenv("OMP_STACKSIZE");
    if (!text) text = getenv("GOMP_STACKSIZE");
    if (!text) return 0;
    char *end;
    const size_t count = strtoul(text, &end, 10);
    const char letter = end[strspn(end, " \t")];
    const char *const unit = strchr(units, letter ? toupper((unsigned char)letter) : 'K');
    return unit ? count << 10 * (unit - units) : 0;
}

static void *wait_at_gate(void *context)
{
    trial_thread *const self = context;
    self->id = gettid();
    pthread_mutex_lock(self->gate);
    pthread_mutex_unlock(self->gate);
    return NULL;
}

/* How many more threads, up to `wanted`, can exist at once. */
static uint32_t try_threads(uint32_t wanted)
{
    trial_thread *const threads = calloc(wanted, sizeof *threads);
    if (!threads) return 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, openmp_stack_bytes()); /* refuses too few, as for the runtime */
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&gate);
    uint32_t started = 0;
    for (; started < wanted; started++) {
        threads[started].gate = &gate;
        if (pthread_create(&threads[started].handle, &attributes, wait_at_gate, &threads[started]) != 0)
            break;
    }
    pthread_mutex_unlock(&gate);
    for (uint32_t i = 0; i < started; i++) {
        pthread_join(threads[i].handle, NULL);
        /* Linux counts a thread against the limits for a moment after the join. */
        while (tgkill(getpid(), threads[i].id, 0) == 0) sched_yield();
    }
    pthread_attr_destroy(&attributes);
    free(threads);
    return started;
}

static void grow_team(uint32_t more)
{
    pthread_mutex_lock(&growth);
    const uint32_t possible = try_threads(more);
    team.is_capped = possible < more;
    /* At a limit, half is left for the program's own threads and memory. */
    team.helpers += team.is_capped ? possible / 2 : more;
#pragma omp parallel num_threads(1 + team.helpers)
    __asm__ volatile(""); /* compilers drop an empty region */
    pthread_mutex_unlock(&growth);
}

uint32_t gw_cpu_possible_threads(uint32_t wanted)
{
    if (wanted <= 1 + team.helpers) return wanted;
    const uint32_t limit = (uint32_t)omp_get_thread_limit(), allowed = wanted < limit ? wanted : limit;
    if (allowed > 1 + team.helpers && !team.is_capped) grow_team(allowed - 1 - team.helpers);
    return 1 + team.helpers;
}

void gw_cpu_headroom_after_fork(void)
{
    pthread_mutex_init(&growth, NULL);
}

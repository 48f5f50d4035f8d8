/* How many threads a launch gets, where the device's name does not say. Times are whole nanoseconds, since
 * arithmetic on floats would raise the caller's exception flags. */
#ifndef GW_CPU_TEAM_H
#define GW_CPU_TEAM_H

#include <stdbool.h>
#include <stdint.h>

/* Call once, before the rest. */
void gw_cpu_team_start(void);
/* The size of the team that the caller's next parallel region would ask for. Where the program has not set
 * that, it is at most a rank's share and the CPU quota. */
uint32_t gw_cpu_default_threads(void);
/* Whether the program or its user has told OpenMP that size. */
bool gw_cpu_team_is_set(void);

int64_t gw_cpu_now(void);

/* How one calling thread's team has fared on a machine that others may be using. Starts as zeros. */
typedef struct gw_cpu_pace {
    int64_t credit; /* what the team has saved of late, over one of half its size */
    int64_t shrunk_until;
    unsigned halvings;
} gw_cpu_pace;

typedef struct gw_cpu_effort {
    int64_t elapsed;
    int64_t total, longest; /* that the threads worked together, and that one did */
} gw_cpu_effort;

/* The calling thread's. */
gw_cpu_pace *gw_cpu_own_pace(void);
uint32_t gw_cpu_paced_threads(gw_cpu_pace *pace, uint32_t wanted, int64_t now);
/* After a launch on two threads or more. */
void gw_cpu_pace_record(gw_cpu_pace *pace, uint32_t threads, gw_cpu_effort effort, int64_t now);

/* Around a helper thread's work. The second gives the time for which it had a core. */
int64_t gw_cpu_work_begins(void);
int64_t gw_cpu_work_ends(int64_t began);

#endif

/* How many threads a launch gets, where the device's name does not say. */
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

/* How one calling thread's team has fared on a machine that others may be using. Starts as zeros. */
typedef struct gw_cpu_pace {
    double credit; /* seconds that the team has saved of late, over one of half its size */
    double shrunk_until;
    unsigned halvings;
} gw_cpu_pace;

uint32_t gw_cpu_paced_threads(gw_cpu_pace *pace, uint32_t wanted, double now);
/* A launch on `threads` took `seconds`. They worked for `total` seconds together, and one for `longest`. */
void gw_cpu_pace_record(gw_cpu_pace *pace, uint32_t threads, double seconds, double total, double longest,
                        double now);

/* Around a helper thread's work. The second gives the seconds for which it had a core. */
double gw_cpu_work_begins(void);
double gw_cpu_work_ends(double began);

#endif

/* An OpenMP team that is started for one piece of work, or kept for many in a row. */
#ifndef GW_CPU_CREW_H
#define GW_CPU_CREW_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the calling thread has a team at hand, or can start one. */
bool gw_cpu_can_share(void);
/* The size of team that it can have: `wanted`, or fewer. */
uint32_t gw_cpu_sharing_threads(uint32_t wanted);
/* Calls `part` with thread 0 on the caller, and with others on those of `threads` that come before it has
 * returned. So thread 0 must be able to do everything. */
void gw_cpu_share(uint32_t threads, void (*part)(void *context, uint32_t thread), void *context);
/* Calls `step` until it returns false. Once a step has shared work, one team is kept for all the rest. */
void gw_cpu_keep_team(bool (*step)(void *context), void *context);

/* Call in a forked child, on its only thread. */
void gw_cpu_team_after_fork(void);

#endif

/* An OpenMP runtime ends the process when it cannot create a thread, so a team is tried out first. */
#ifndef GW_CPU_HEADROOM_H
#define GW_CPU_HEADROOM_H

#include <stdint.h>

/* The size of team that the calling thread can safely ask for: `wanted`, or fewer. */
uint32_t gw_cpu_possible_threads(uint32_t wanted);
/* Call in a forked child, on its only thread. */
void gw_cpu_headroom_after_fork(void);

#endif

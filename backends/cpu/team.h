/* Shares numbered tasks out over an OpenMP team. */
#ifndef GW_CPU_TEAM_H
#define GW_CPU_TEAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gw_cpu_work {
    /* Does tasks [first, end). False means that this thread takes no more. */
    bool (*run)(void *context, uint64_t first, uint64_t end);
    void *context;
    size_t context_bytes;
    uint64_t tasks;       /* 1 to 2^63 */
    uint32_t threads;     /* wanted; OpenMP or the system may give fewer */
    uint32_t max_workers; /* how many of them may take tasks */
    uint64_t least_chunk; /* of tasks that a thread takes at once, where its share has so many */
} gw_cpu_work;

/* Call once, before the rest. */
void gw_cpu_team_start(void);
/* The size of the team that the caller's next parallel region would ask for, or a rank's share of that. */
uint32_t gw_cpu_default_threads(void);
/* Returns when all is done. Tasks run in the default floating-point state. A single task runs on the caller,
 * and wakes no thread. */
void gw_cpu_share_out(const gw_cpu_work *work);
/* Call in a forked child, on its only thread. */
void gw_cpu_team_after_fork(void);

#endif

/* Shows `gridwork compare --verify` the memory after each launch; see snapshot_abi.h. */
#ifndef GW_CORE_SNAPSHOT_H
#define GW_CORE_SNAPSHOT_H

#include "plan/plan.h"

#include <sys/types.h>

/* A queue's connection. It changes under submit_lock. */
typedef struct snapshot_link {
    bool is_wanted; /* until the listener hangs up */
    pid_t process;  /* that connected; 0 where there is no socket */
    int socket;
} snapshot_link;

bool gw_core_takes_snapshots(void);
/* Zeroes new memory, so that what a program never sets is the same in every run. */
void gw_core_snapshot_clear(gw_device *device, void *pointer, size_t bytes);
/* Dispatches, and waits. */
gw_status gw_core_snapshot_launch(gw_queue *queue, const gw_kernel *kernel, const attempt *chosen,
                                  const void *arguments);
void gw_core_snapshot_hang_up(snapshot_link *link);

#endif

/* Shows `gridwork compare --verify` the memory after each launch; see snapshot_abi.h. */
#ifndef GW_CORE_SNAPSHOT_H
#define GW_CORE_SNAPSHOT_H

#include "plan/plan.h"
#include "watch/reach.h"

#include <gridwork/internal/snapshot_abi.h>
#include <gridwork/library.h>
#include <sys/types.h>

/* A queue's connection. It changes under submit_lock. */
typedef struct snapshot_link {
    bool is_wanted; /* until the listener hangs up */
    pid_t process;  /* that connected; 0 where there is no socket */
    int socket;
} snapshot_link;

typedef struct snapshot {
    gw_snapshot head;
    reach memory;
    struct view *views;
} snapshot;

static inline size_t gw_core_operand_count(const gw_routine *routine)
{
    size_t count = 0;
    while (count < GW_MAX_OPERANDS && routine->operands[count].name) count++;
    return count;
}

bool gw_core_takes_snapshots(void);
/* Zeroes new memory, so that what a program never sets is the same in every run. */
void gw_core_snapshot_clear(gw_device *device, void *pointer, size_t bytes);
/* Around a launch on an idle queue, which is idle again for the second. That follows only where the first
 * returns true, and takes the launch's outcome. Both may change gw_last_error(). */
bool gw_core_snapshot_before(snapshot *shot, snapshot_link *link, gw_device *device, const launch_plan *plan,
                             const void *arguments);
bool gw_core_snapshot_before_routine(snapshot *shot, snapshot_link *link, gw_device *device,
                                     const gw_routine *routine);
void gw_core_snapshot_after(snapshot *shot, snapshot_link *link, gw_status outcome);
void gw_core_snapshot_hang_up(snapshot_link *link);

#endif

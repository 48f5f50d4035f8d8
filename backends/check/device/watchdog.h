/* Ends a wait that never can. A group that goes on for long without starting an item is watched for a while,
 * at growing intervals. If its stacks and its memory come back to a state that they had, it will go round for
 * ever. If they never do but it keeps reading the same unchanged values, it is given up after a long time. */
#ifndef GW_CHECK_WATCHDOG_H
#define GW_CHECK_WATCHDOG_H

#include "record.h"

#include <gridwork/kernel/check_abi.h>

extern uint32_t gw_check_steps_to_watch;

/* When an item starts. */
void gw_check_note_progress(void);
void gw_check_watch(const gw_check_frame *frame, record step, const void *address, size_t bytes);

/* For each access that is about to be made, and with no address for each meeting. */
static inline void count_step(const gw_check_frame *frame, record step, const void *address, size_t bytes)
{
    if (--gw_check_steps_to_watch == 0) gw_check_watch(frame, step, address, bytes);
}

#endif

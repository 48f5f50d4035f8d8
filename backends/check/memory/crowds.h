/* The reads and atomics that a cell has no room for.
 *
 * Its own two suffice for barriers and for syncs of consecutive items. Ballot groups, fences and events can
 * order those two and not a third, so the rest are kept here, for as long as a fixed pool lasts. */
#ifndef GW_CHECK_CROWDS_H
#define GW_CHECK_CROWDS_H

#include "order.h"
#include "shadow.h"

/* Most of the pool waits for a kernel that can have a use for it. */
enum { EAGER_CROWD_MEMBERS = 1 << 13, MAX_CROWD_MEMBERS = 1 << 18 };
extern uint32_t gw_check_crowd_members;

static inline bool has_crowd_room(void)
{
    return gw_check_crowd_members <
           (gw_check_moment.has_fine_order ? MAX_CROWD_MEMBERS : EAGER_CROWD_MEMBERS);
}

/* Returns whether the access was kept. */
bool gw_check_join_crowd(const cell *home, record access);
/* Reports the access's races with the cell's crowd. Returns whether it still has one. */
bool gw_check_meet_crowd(const cell *home, const region *memory, size_t offset, record access, stamp floor);
/* Once nothing that has run can race any more. */
void gw_check_forget_crowds(void);

#endif

/* The order that atomics create, with fences or with acquire and release.
 *
 * A fence or a releasing store makes a release, which stands for all that its item's group has ordered before
 * it. Releases are numbered in turn, so what an item knows is a set of numbers, with few runs in it. */
#ifndef GW_CHECK_RELEASES_H
#define GW_CHECK_RELEASES_H

#include "record.h"

#include <gridwork/kernel/check_abi.h>

void gw_check_fence(bool is_device_wide);
/* What the running item learns by reading the atomic, and what it leaves there by writing it. */
void gw_check_observe(const void *address, bool in_shared, bool acquires);
void gw_check_publish(const void *address, bool in_shared, gw_check_atomic kind);
/* Whether the running item knows of a release that the access is ordered before. */
bool gw_check_is_acquired(record earlier);

/* Items that sync come to know the same. */
void gw_check_pool_group_views(void);
void gw_check_pool_lane_views(unsigned first_rank, uint64_t lanes);

/* At the start of a group. */
void gw_check_forget_views(void);
/* Once nothing that has run can race any more. */
void gw_check_forget_releases(void);

#endif

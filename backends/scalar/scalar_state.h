/* Where each item of the scalar engine's present group stands. */
#ifndef GW_CPU_SCALAR_STATE_H
#define GW_CPU_SCALAR_STATE_H

#include "fiber.h"
#include "scalar.h"

typedef struct item_state {
    gw_scalar_item ids; /* first, so that a kernel's calls lead back here */
    gw_cpu_fiber *fiber;
    /* Of its latest call to meet(). */
    uint64_t members;
    uint64_t result;
    gw_scalar_meeting meeting;
    uint32_t value;
    uint32_t lane;
} item_state;

/* Bit k is lane k. */
typedef struct subgroup_state {
    uint64_t at_barrier;
    uint64_t at_collective; /* waiting for members of this sub-group */
    uint64_t at_place;      /* waiting at GW_MEET_ACTIVE */
    uint64_t returned;
} subgroup_state;

typedef struct group_state {
    gw_scalar_group ids; /* first, as above */
    unsigned width_log2; /* of a sub-group */
    unsigned item_count;
    unsigned started;
    unsigned returned;
    unsigned at_barrier;
    unsigned at_full_barrier; /* these count in at_barrier too */
    subgroup_state subgroups[GW_IMPL_MAX_GROUP_ITEMS / 32];
    item_state items[GW_IMPL_MAX_GROUP_ITEMS];
} group_state;

static inline unsigned subgroup_of(const group_state *group, unsigned rank)
{
    return rank >> group->width_log2;
}

static inline uint64_t lane_bit(const group_state *group, unsigned rank)
{
    return UINT64_C(1) << (rank & ((1U << group->width_log2) - 1));
}

static inline bool same_meeting(const item_state *a, const item_state *b)
{
    return a->meeting == b->meeting && a->members == b->members;
}

enum { GW_CPU_ABSENT_BYTES = 256 };

/* For a group whose items have all returned or wait in vain. Gives one that waits, and writes whom it misses.
 */
const item_state *gw_cpu_explain_deadlock(const group_state *group, char absent[GW_CPU_ABSENT_BYTES]);
gw_status gw_cpu_report_deadlock(const group_state *group);
gw_status gw_cpu_report_overflow(const group_state *group, const item_state *item);
gw_status gw_cpu_report_division(const group_state *group, const item_state *item);
gw_status gw_cpu_report_trap(const group_state *group, const item_state *item);

#endif

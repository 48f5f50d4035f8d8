/* How a backend runs a variant's scalar code, which is an ordinary C function that runs one item.
 *
 * The backend calls `run` once for each item. Static shared memory is thread-local, so all items of a group
 * run on one thread, and that thread runs no other group meanwhile. Items that never call `meet` can run one
 * after another; an item that does needs a stack of its own, to wait on while the others run. */
#ifndef GRIDWORK_SCALAR_ABI_H
#define GRIDWORK_SCALAR_ABI_H

#include <gridwork/descriptor.h>

typedef struct gw_scalar_item gw_scalar_item;

typedef enum gw_scalar_meeting {
    GW_MEET_BARRIER,      /* the group's items that have not returned */
    GW_MEET_FULL_BARRIER, /* all of the group's items */
    GW_MEET_SYNC,         /* the members that have not returned */
    GW_MEET_BALLOT,       /* all members; gives the mask of those whose `value` is not zero */
    GW_MEET_SHUFFLE       /* all members; gives the `value` of `lane`, or anything if that is no member */
} gw_scalar_meeting;

typedef struct gw_scalar_group {
    const gw_geometry *geometry;
    void *dynamic_shared; /* at least 16-byte aligned */
    gw_cpu_fault *fault;  /* of the dispatch */
    /* Returns once the items that the meeting needs have all called with the same `meeting` and `members`.
     * Bit k of `members` is lane k of the caller's sub-group; barriers pass 0. */
    uint64_t (*meet)(const gw_scalar_item *item, gw_scalar_meeting meeting, uint64_t members, uint32_t value,
                     uint32_t lane);
    /* Ends the item as if it had returned, and does not itself return. */
    void (*exit_item)(const gw_scalar_item *item);
    uint32_t id[3];   /* within the launch */
    uint32_t size[3]; /* the real extent */
} gw_scalar_group;

/* Stays unchanged, as does its group, until the item ends. */
struct gw_scalar_item {
    const gw_scalar_group *group;
    uint32_t local_id[3];
    uint32_t rank; /* counted x fastest over the group's real extent */
};

struct gw_scalar_code {
    void (*run)(const void *arguments, const gw_scalar_item *item);
};

#endif

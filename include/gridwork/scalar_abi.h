/* How a backend runs a variant's scalar code, which is an ordinary C function that runs one item.
 *
 * The backend calls `run` once for each item. Static shared memory is thread-local, so all items of a group
 * run on one thread, and that thread runs no other group meanwhile. Items that never call `meet` can run one
 * after another; an item that does needs a stack of its own, to wait on while the others run. */
#ifndef GRIDWORK_SCALAR_ABI_H
#define GRIDWORK_SCALAR_ABI_H

#include <gridwork/descriptor.h>
#include <stdbool.h>

typedef struct gw_scalar_item gw_scalar_item;

typedef enum gw_scalar_meeting {
    GW_MEET_BARRIER,      /* the group's items that have not returned */
    GW_MEET_FULL_BARRIER, /* all of the group's items */
    GW_MEET_SYNC,         /* the members that have not returned */
    GW_MEET_BALLOT,       /* all members; gives the mask of those whose `value` is not zero */
    GW_MEET_SHUFFLE,      /* all members; gives the `value` of `lane`, or anything if that is no member */
    /* CUDA's rule for those two: the members that have not returned. */
    GW_MEET_LIVE_BALLOT,
    GW_MEET_LIVE_SHUFFLE,
    /* `members` is the address of a gw_scalar_place. Waits until no other item of the sub-group can go on.
     * Of those that then wait here, the ones at the earliest place go on, and each gets their mask. */
    GW_MEET_ACTIVE,
    GW_MEET_GRID /* as a barrier, of all groups. Only a backend that has dispatch_grid sees it */
} gw_scalar_meeting;

static inline bool gw_scalar_skips_returned(gw_scalar_meeting meeting)
{
    return meeting == GW_MEET_SYNC || meeting == GW_MEET_GRID || meeting == GW_MEET_LIVE_BALLOT ||
           meeting == GW_MEET_LIVE_SHUFFLE;
}

/* How far an item has come: its step in each call, branch and loop that it is inside, the innermost first.
 * Items that a GPU would run together have equal places. */
typedef struct gw_scalar_place {
    struct gw_scalar_place *outer;
    uint64_t step;
    uint32_t depth;
} gw_scalar_place;

/* Negative where `a` is the earlier. */
static inline int gw_scalar_compare_places(const gw_scalar_place *a, const gw_scalar_place *b)
{
    int order = (a->depth > b->depth) - (a->depth < b->depth);
    while (a->depth > b->depth) a = a->outer;
    while (b->depth > a->depth) b = b->outer;
    for (; a; a = a->outer, b = b->outer)
        if (a->step != b->step) order = a->step < b->step ? -1 : 1;
    return order;
}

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

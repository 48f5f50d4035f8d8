/* Runs scalar code on the calling thread, one group at a time. A fiber runs items one after another until one
 * has to wait; only then does the next item get a fiber of its own.
 *
 * Each thread has its own engine, from its first run. This header and float_state.h are all that a backend
 * needs of this folder. */
#ifndef GW_SCALAR_H
#define GW_SCALAR_H

#include <gridwork/backend.h>

/* An item's stack, and the text that lists the items absent from a meeting. */
enum { GW_CPU_STACK_BYTES = 256 * 1024, GW_CPU_ABSENT_BYTES = 256 };

/* The items of a group that waits at a grid barrier. Starts as zeros, and its owner frees `saved`. */
typedef struct gw_cpu_parked {
    bool is_waiting;
    char *saved;
    size_t room;
} gw_cpu_parked;

typedef struct gw_cpu_scalar_job {
    const gw_scalar_code *code;
    const void *arguments;
    const gw_geometry *geometry;
    void *dynamic_shared;
    gw_cpu_fault *fault;
    /* Unless NULL, the items call these, which pass each call on to the engine's own. */
    uint64_t (*meet)(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members, uint32_t value,
                     uint32_t lane);
    void (*exit_item)(const gw_scalar_item *ids);
    void (*resume)(uint32_t rank); /* hears, unless NULL, that an item is about to go on from a meeting */
    bool is_reversed;              /* a group's items start, and go on from meetings, from its last */
    /* For a run of one group of a cooperative launch. It ends at a grid barrier, and the next run goes on
     * from there, on the same thread. Shared memory is the caller's to keep. */
    gw_cpu_parked *parked;
} gw_cpu_scalar_job;

/* A group's real extent along one axis, given its id there. */
static inline uint32_t gw_cpu_group_extent(const gw_geometry *geometry, int axis, uint32_t id)
{
    const uint32_t full = geometry->group_size[axis];
    const uint64_t left = geometry->global_size[axis] - (uint64_t)id * full;
    return left < full ? (uint32_t)left : full;
}

/* Runs groups [first, end) of a dispatch, counted x fastest. Stops at the first group that cannot finish; the
 * message does not name the kernel. A failed assert only fills the job's fault record. */
gw_status gw_cpu_scalar_run(const gw_cpu_scalar_job *job, uint64_t first, uint64_t end);
/* After a run whose items all returned or waited in vain. Gives the rank of one that waits, and writes whom
 * it misses. */
unsigned gw_cpu_scalar_explain_deadlock(char absent[GW_CPU_ABSENT_BYTES]);
/* Frees this thread's engine, with its stacks, if all threads together have more than so many. */
void gw_cpu_scalar_limit_stacks(size_t most);

static inline uint64_t group_count(const gw_geometry *geometry)
{
    const uint32_t *const groups = geometry->dispatch_groups;
    return (uint64_t)groups[0] * groups[1] * groups[2];
}

static inline bool gw_cpu_is_barrier(gw_scalar_meeting meeting)
{
    return meeting == GW_MEET_BARRIER || meeting == GW_MEET_FULL_BARRIER || meeting == GW_MEET_GRID;
}

/* ---- From within an item ---- */

uint64_t gw_cpu_scalar_meet(const gw_scalar_item *ids, gw_scalar_meeting meeting, uint64_t members,
                            uint32_t value, uint32_t lane);
/* The same for any kind of barrier. It leaves less on the stack, which is most of a barrier's cost. */
void gw_cpu_scalar_barrier(const gw_scalar_item *ids, gw_scalar_meeting meeting);
void gw_cpu_scalar_exit_item(const gw_scalar_item *ids);
/* Whether the address is in what the group's items read their ids from. */
bool gw_cpu_scalar_holds_ids(const void *address);

/* ---- Faults ---- */

/* From now on `on_fault` sees each SIGSEGV and SIGFPE before the engine does, and each trap, as SIGILL. It
 * returns true to try the instruction again. */
void gw_cpu_intercept_faults(bool (*on_fault)(int number, const void *address));
/* Whether a fault at this address is the stack overflow of a running item. */
bool gw_cpu_scalar_is_overflow(const void *address);
/* The run fails at once with GW_ERROR_KERNEL, and no message. Returns only where no item is running. */
void gw_cpu_scalar_abandon(void);

#endif

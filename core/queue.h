#ifndef GW_CORE_QUEUE_H
#define GW_CORE_QUEUE_H

#include "allocations.h"
#include "scratch.h"
#include "watch/snapshot.h"
#include "watch/trace.h"

#include <pthread.h>

enum { REMEMBERED_PLANS = 8 };

/* The last launch of some kernel, and its plan. */
typedef struct remembered_plan {
    const gw_kernel *kernel; /* NULL where nothing is remembered */
    gw_launch launch;
    size_t launch_size;
    char params[96]; /* the text that launch.params had */
    uint32_t variant;
    uint64_t unloads; /* gw_core_unloads, when it was made */
    launch_plan plan;
} remembered_plan;

typedef struct recording recording;

struct gw_queue {
    gw_device *device;
    gw_backend_queue *handle;
    queue_trace *trace; /* NULL unless GW_TRACE is set */
    snapshot_link snapshots;
    pthread_mutex_t submit_lock; /* recursive, as a routine holds it around its own calls */
    /* A backend reports a failure once. Whoever may receive it holds one of these two until it is kept, so
     * that it cannot slip past a gw_queue_wait on another thread. */
    pthread_mutex_t wait_lock;
    pthread_mutex_t failure_lock;
    _Atomic gw_status failure;
    message failure_text;

    held_memory held;
    remembered_plan plans[REMEMBERED_PLANS]; /* by the kernel's address, under submit_lock */

    /* These change under submit_lock. */
    uint32_t open_calls;       /* more than one within a routine */
    scratch *scratch;          /* or NULL */
    uint32_t watched_routines; /* entered and not left, while a trace or snapshots look on */
    snapshot *routine_shot;    /* or NULL */

    _Atomic uint64_t submissions; /* that have ended */

    /* Those that run the branches of its graphs, where a replay goes call by call. Their failures are its
     * own. */
    gw_queue *_Atomic branches, *_Atomic next_branch;

    /* These change under the lock of the recordings. */
    recording *_Atomic recording;
    LIST_ENTRY(gw_queue) among_recording;
    uint32_t lane;
    uint32_t first_lent_lane, lent_lanes; /* for the branches of the graphs that it launches */

    /* These change under the lock of the list of queues. */
    LIST_ENTRY(gw_queue) among_all, among_busy;
    atomic_bool is_busy;
    bool is_exposed; /* the program has its stream, and may put work there unseen */
    uint32_t visitors;
};

/* Starts a submitting call. Where the queue has failed, returns that failure, and the call ends there. */
gw_status gw_core_queue_begin(gw_queue *queue);
/* Ends a call that began. Keeps `status` if it is the queue's first failure, and passes it on. */
gw_status gw_core_queue_end(gw_queue *queue, gw_status status);
/* Keeps a failure of a call that did not begin, and passes it on. */
gw_status gw_core_queue_refuse(gw_queue *queue, gw_status status);
/* The same for a call that a graph cannot hold. */
gw_status gw_core_refuse_recording(gw_queue *queue, const char *call);
/* For work that came with no gw_core_queue_begin. */
void gw_core_mark_busy(gw_queue *queue);
/* Waits for the queue. A failure stays with it. */
void gw_core_drain_queue(gw_queue *queue);
/* The same for every queue on the device's hardware, or on any where `device` is NULL. */
void gw_core_drain_queues(const gw_device *device);
/* The same for every queue that holds memory back. False where there is none. */
bool gw_core_drain_holding_queues(void);

#endif

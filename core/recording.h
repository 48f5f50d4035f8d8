/* Keeps the commands of queues that are recording, as the steps of a graph. */
#ifndef GW_CORE_RECORDING_H
#define GW_CORE_RECORDING_H

#include "command.h"

/* A call that one of the recording queues got. Its events are gone, and `mark` stands for each recording of
 * one.
 */
typedef struct graph_step {
    command work;
    void *owned;   /* what the command points to */
    uint32_t lane; /* 0 for the queue that began */
    uint32_t mark;
} graph_step;

typedef struct used_memory {
    const void *pointer;
    uint64_t allocation_number;
    const char *user;
} used_memory;

/* In the order of the calls, which is also one that they can run in. */
typedef struct script {
    graph_step *steps;
    used_memory *memory;
    size_t step_count, memory_count;
    uint32_t lane_count, mark_count;
} script;

void gw_core_free_script(script *calls);

/* The caller of these two has the queue's submit_lock. After the second, no queue is in the recording. */
gw_status gw_core_begin_recording(gw_queue *queue);
gw_status gw_core_end_recording(gw_queue *queue, script *calls);

/* Each of these is false, and does nothing, where the queue is not recording. A wait may make it join. */
bool gw_core_record(gw_queue *queue, const command *work, gw_status *status);
bool gw_core_record_script(gw_queue *queue, const script *calls, gw_status *status);
/* Gives a block of at least that size which the queue's earlier work in the recording has, or NULL. */
scratch *gw_core_hold_recorded_scratch(gw_queue *queue, size_t bytes);
/* Keeps gw_last_error() for the end, if it is the first failure. */
bool gw_core_spoil_recording(gw_queue *queue, gw_status status);

/* For a queue that is being destroyed. Where it began the recording, that is lost. */
void gw_core_leave_recording(gw_queue *queue);

#endif

/* How an executable graph runs: its nodes in order, with each stretch that a gw_graph can hold recorded as
 * one. The others go through the stream's own calls. */
#ifndef GW_RUNTIME_SCHEDULES_H
#define GW_RUNTIME_SCHEDULES_H

#include "graphs.h"

typedef struct step {
    const node *node;
    struct schedule *bodies; /* one for each of the node's */
    gw_graph *recorded;      /* or NULL; it does the work of `covers` steps, from this one on */
    size_t covers;
} step;

typedef struct schedule {
    step *steps;
    size_t count;
    size_t *places; /* each node's among the steps, by its index */
} schedule;

/* ---- schedules.c ---- */

/* Fails for a cycle, or a kernel of another device. Free the schedule in either case. */
cudaError_t gw_rt_make_schedule(schedule *self, const graph *source, const context *owner);
/* A stretch that the device refuses to record is left to run step by step. */
void gw_rt_record_schedule(schedule *self, context *owner);
/* The stream has begun its work. */
cudaError_t gw_rt_run_schedule(const schedule *self, stream *on);
/* Leaves it all zeros. */
void gw_rt_free_schedule(schedule *self);

/* ---- recorder.c ---- */

/* Records the steps from `first` to `end`, with just the order that their edges give. NULL on a failure. */
gw_graph *gw_rt_record_steps(const schedule *source, size_t first, size_t end, context *owner);

#endif

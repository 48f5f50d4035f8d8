/* Times a queue's work for the trace: by the host's clock where the queue runs it at once, and otherwise
 * between two of the device's events, which are read after a wait that the program makes anyway. */
#ifndef GW_CORE_TRACE_QUEUE_H
#define GW_CORE_TRACE_QUEUE_H

#include "watch/trace_events.h"

typedef struct queue_trace queue_trace;

/* NULL where there is no memory. */
queue_trace *gw_core_trace_queue(gw_device *device, gw_backend_queue *queue, bool runs_at_once);
/* Takes NULL. */
void gw_core_trace_queue_destroy(queue_trace *trace);

/* Around the backend's calls for one piece of work, under the queue's submit_lock. The second passes on
 * `status`. */
void gw_core_trace_submit(queue_trace *trace, const trace_subject *subject);
gw_status gw_core_trace_submitted(queue_trace *trace, gw_status status);

/* The backend's wait. */
gw_status gw_core_trace_wait(queue_trace *trace);
/* Stands for the queue's work so far; never 0. */
uint64_t gw_core_trace_mark(queue_trace *trace);
/* Says that this work has ended. The queue may be gone. */
void gw_core_trace_reached(uint64_t mark);

#endif

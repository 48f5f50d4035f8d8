/* Events. Each recording makes a mark, which outlives the event while a queue still refers to it. */
#ifndef GW_CPU_EVENT_H
#define GW_CPU_EVENT_H

#include <gridwork/backend.h>

typedef struct gw_cpu_mark gw_cpu_mark;

/* These give the caller a reference. The first moves the event to a mark not yet reached, or gives NULL after
 * gw_fail. */
gw_cpu_mark *gw_cpu_event_new_mark(gw_backend_event *event);
gw_cpu_mark *gw_cpu_event_present_mark(gw_backend_event *event);
/* These take the caller's reference back. */
void gw_cpu_mark_reach(gw_cpu_mark *mark);
gw_status gw_cpu_mark_await(gw_cpu_mark *mark);

gw_status gw_cpu_create_event(gw_backend_device *device, gw_backend_event **event);
gw_status gw_cpu_destroy_event(gw_backend_event *event);
gw_status gw_cpu_wait_event(gw_backend_event *event);
gw_status gw_cpu_poll_event(gw_backend_event *event);
gw_status gw_cpu_elapsed(gw_backend_event *start, gw_backend_event *end, double *seconds);

/* For pthread_atfork. */
void gw_cpu_events_lock(void);
void gw_cpu_events_unlock(void);
void gw_cpu_events_after_fork(void);

#endif

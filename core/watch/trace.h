/* Writes trace events in Chrome's format. An event is written as it begins, so that a crash or a hang shows
 * what was running, and gets its times in place when they are known. */
#ifndef GW_CORE_TRACE_H
#define GW_CORE_TRACE_H

#include "plan/plan.h"

typedef enum trace_category {
    TRACE_LAUNCH,
    TRACE_COPY,
    TRACE_FILL,
    TRACE_WAIT,
    TRACE_LOAD,
    TRACE_TUNE,
    TRACE_CALL
} trace_category;

/* What an event is about. It has no padding, as two are compared whole. */
typedef struct trace_subject {
    uint64_t category;
    const char *name;
    const gw_device *device;
    const gw_kernel *kernel;      /* or NULL */
    const gw_variant *variant;    /* or NULL */
    const loaded_variant *loaded; /* of a launch, as is the geometry */
    gw_geometry geometry;
    uint64_t bytes; /* of a copy or a fill */
} trace_subject;

/* A row of the timeline: a queue, or a thread of the host. Zeroed at first. */
typedef struct trace_track {
    const gw_device *device; /* NULL for a thread */
    uint32_t number, file;
} trace_track;

/* An event that has begun. */
typedef struct trace_span {
    uint64_t position; /* 0 where nothing was written */
    uint64_t start;
    uint32_t start_bytes; /* of the text from `position` on */
    uint32_t file;
} trace_span;

/* Opens the file on first use. `is_on` tells whether GW_TRACE is set. */
gw_status gw_core_trace_start(bool *is_on);
/* Nanoseconds of CLOCK_MONOTONIC. */
uint64_t gw_core_now(void);

/* A NULL track is the calling thread's. */
trace_span gw_core_trace_begin(trace_track *track, const trace_subject *subject);
/* Takes a zeroed span too. */
void gw_core_trace_end(const trace_span *span);
/* Ends it, with a start that is later than the call of gw_core_trace_begin. */
void gw_core_trace_place(const trace_span *span, uint64_t start, uint64_t length);
/* An event that takes no time, on the calling thread's track. */
void gw_core_trace_moment(const trace_subject *subject);
/* Records gw_last_error(). */
void gw_core_trace_failure(const gw_device *device);
void gw_core_trace_note(const gw_device *device, const char *text);

/* ---- A queue's work ----
 *
 * It is timed by the host's clock where the queue runs it at once, and otherwise between two of the device's
 * events, which are read after a wait that the program makes anyway. */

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

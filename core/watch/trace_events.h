/* Writes trace events in Chrome's format. An event is written as it begins, so that a crash or a hang shows
 * what was running, and gets its times in place when they are known. */
#ifndef GW_CORE_TRACE_EVENTS_H
#define GW_CORE_TRACE_EVENTS_H

#include "plan/plan.h"

typedef enum trace_category {
    TRACE_LAUNCH,
    TRACE_COPY,
    TRACE_FILL,
    TRACE_WAIT,
    TRACE_LOAD,
    TRACE_TUNE
} trace_category;

/* What an event is about. It has no padding, as two are compared whole. */
typedef struct trace_subject {
    uint64_t category;
    const char *name;
    const gw_device *device;
    const gw_kernel *kernel;      /* or NULL */
    const gw_variant *variant;    /* or NULL */
    const loaded_variant *loaded; /* of a launch, as are the sizes */
    uint64_t global_size[3], num_groups[3], group_size[3];
    uint64_t bytes; /* of a copy or a fill, or a launch's dynamic shared memory */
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
void gw_core_trace_end(const trace_span *span, uint64_t end);
/* Ends it, with a start that is later than the call of gw_core_trace_begin. */
void gw_core_trace_place(const trace_span *span, uint64_t start, uint64_t length);
/* An event that takes no time, on the calling thread's track. */
void gw_core_trace_moment(const trace_subject *subject);
/* Records gw_last_error(). */
void gw_core_trace_failure(const gw_device *device);

#endif

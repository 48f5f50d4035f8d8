/* Reads the traces that GW_TRACE makes, a line at a time. */
#ifndef GW_COMPARE_TRACE_READER_H
#define GW_COMPARE_TRACE_READER_H

#include "support.h"

/* What an event is about. Events with the same name, category, device, file, prefix and variant share one,
 * and it lasts until the command ends. */
typedef struct trace_topic {
    const char *name, *category, *device, *file, *prefix, *variant;
    const char *engine, *group_size; /* as first seen */
    size_t number;                   /* topics count from 0 */
} trace_topic;

typedef struct trace_event {
    const trace_topic *topic;
    double start, seconds, bytes;
    bool has_ended;
    int process, track;
    const char *message; /* of a failure; valid during the call */
} trace_event;

typedef void trace_listener(void *context, const trace_event *event);

/* Returns 0, or the errno for which the trace stops early. */
int read_trace(const char *path, trace_listener *listener, void *context);

#endif

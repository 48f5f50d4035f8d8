/* Gathers one run's events into a bounded number of spans. */
#ifndef GW_COMPARE_TIMELINE_H
#define GW_COMPARE_TIMELINE_H

#include "results.h"
#include "trace_reader.h"

enum { MOST_SPANS = 2000, MOST_QUEUE_LANES = 8 };

/* Zeroed at first. Lane 0 is the host's. */
typedef struct timeline {
    span spans[MOST_SPANS];
    size_t span_count;
    double grain; /* neighbours that take less than this together are merged */
    struct {
        int process, track;
    } queues[MOST_QUEUE_LANES];
    size_t queue_count;
    bool has_more_queues; /* which share the last lane */
} timeline;

void timeline_add(timeline *line, const trace_event *event);
void timeline_store(const timeline *line, column *into);

#endif

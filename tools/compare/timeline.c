#include "timeline.h"

#include <math.h>
#include <string.h>

static size_t lane_of(timeline *line, const trace_event *event)
{
    if (!is_one_of(event->topic->category, "launch copy fill")) return 0;
    for (size_t i = 0; i < line->queue_count; i++)
        if (line->queues[i].process == event->process && line->queues[i].track == event->track) return 1 + i;
    if (line->queue_count == MOST_QUEUE_LANES) {
        line->has_more_queues = true;
    } else {
        line->queues[line->queue_count].process = event->process;
        line->queues[line->queue_count++].track = event->track;
    }
    return line->queue_count;
}

static bool merge(timeline *line, const span *next)
{
    span *last = line->spans + line->span_count;
    while (last > line->spans && last[-1].lane != next->lane) last--;
    if (last-- == line->spans) return false;
    const double start = fmin(last->start, next->start), end = fmax(last->end, next->end);
    if (end - start >= line->grain) return false;
    if (last->name && (!next->name || strcmp(last->name, next->name) != 0)) last->name = NULL;
    if (strcmp(last->category, next->category) != 0) last->category = "mixed";
    last->start = start;
    last->end = end;
    last->count += next->count;
    return true;
}

static void place(timeline *line, span next)
{
    if (line->grain == 0 || !merge(line, &next)) line->spans[line->span_count++] = next;
}

void timeline_add(timeline *line, const trace_event *event)
{
    if (event->seconds <= 0) return;
    while (line->span_count == MOST_SPANS) {
        line->grain = fmax(1.5 * line->grain, 1e-6);
        line->span_count = 0;
        for (size_t i = 0; i < MOST_SPANS; i++) place(line, line->spans[i]);
    }
    place(line, (span){event->topic->name, event->topic->category, event->start,
                       event->start + event->seconds, 1, lane_of(line, event)});
}

void timeline_store(const timeline *line, column *into)
{
    double first = INFINITY;
    for (size_t i = 0; i < line->span_count; i++) first = fmin(first, line->spans[i].start);
    into->spans = allocate(line->span_count, sizeof(span));
    into->span_count = line->span_count;
    for (size_t i = 0; i < line->span_count; i++) {
        into->spans[i] = line->spans[i];
        into->spans[i].start -= first;
        into->spans[i].end -= first;
    }
    list_add(&into->lanes, "host");
    for (size_t i = 1; i <= line->queue_count; i++)
        list_add(&into->lanes, i == MOST_QUEUE_LANES && line->has_more_queues ? "other queues"
                                                                              : format_text("queue %zu", i));
}

/* Captures and graphs. A replay submits the nodes again, each branch to a stream of its own. */
#include "streams.h"

typedef struct graph {
    object head;
    const capture *nodes;
    work *last_replay; /* a mark at its end */
} graph;

static object *newest_capture, *newest_graph;

int model_begin_capture(void *handle, unsigned mode)
{
    stream *const origin = stream_of(handle);
    if (!origin) return DOUBLE_INVALID_HANDLE;
    if (!handle) return DOUBLE_CAPTURE_UNSUPPORTED;
    if (mode != CAPTURE_RELAXED) return DOUBLE_INVALID_VALUE;
    if (is_in_capture(origin)) return DOUBLE_ILLEGAL_STATE;
    origin->capture = object_create(DESTROYED, sizeof(capture), &newest_capture);
    origin->capture->origin = origin;
    return DOUBLE_OK;
}

/* Whether the end of the first stream waits for all the work. */
static bool is_joined(const capture *ended)
{
    for (const work *node = ended->first; node; node = node->next)
        node->owner->is_joined = node->owner == ended->origin;
    for (const work *node = ended->last; node; node = node->kept_before) {
        node->owner->is_joined |= node->is_joined;
        if (node->kind == WAIT) node->awaited->is_joined |= node->owner->is_joined;
        if (node->kind != WAIT && node->kind != MARK && !node->owner->is_joined) return false;
    }
    return true;
}

int model_end_capture(void *handle, void **captured)
{
    const stream *const origin = stream_of(handle);
    if (!origin) return DOUBLE_INVALID_HANDLE;
    if (!is_in_capture(origin)) return DOUBLE_ILLEGAL_STATE;
    capture *const ended = origin->capture;
    if (ended->origin != origin) return DOUBLE_CAPTURE_UNMATCHED;
    const bool was_invalidated = ended->state == CAPTURE_INVALIDATED;
    ended->state = CAPTURE_ENDED;
    *captured = NULL;
    if (was_invalidated) return DOUBLE_CAPTURE_INVALIDATED;
    if (!is_joined(ended)) return DOUBLE_CAPTURE_UNJOINED;
    ended->head.kind = CAPTURED;
    gw_double_control.live_graphs++;
    *captured = ended;
    return DOUBLE_OK;
}

static int destroy(void *handle, object_kind kind)
{
    if (!object_is_here(handle, kind)) return DOUBLE_INVALID_VALUE;
    ((object *)handle)->kind = DESTROYED;
    gw_double_control.live_graphs--;
    return DOUBLE_OK;
}

int model_destroy_captured(void *captured)
{
    return destroy(captured, CAPTURED);
}

int model_instantiate(void *captured, void **created)
{
    if (!object_is_here(captured, CAPTURED)) return DOUBLE_INVALID_VALUE;
    if (is_barred_by_capture()) return DOUBLE_CAPTURE_UNSUPPORTED;
    graph *const made = object_create(GRAPH, sizeof *made, &newest_graph);
    made->nodes = captured;
    gw_double_control.live_graphs++;
    *created = made;
    return DOUBLE_OK;
}

int model_destroy_graph(void *handle)
{
    return destroy(handle, GRAPH);
}

int model_launch_graph(void *queue, void *handle, bool is_ordered)
{
    stream *const target = stream_of(queue);
    if (!target) return DOUBLE_INVALID_HANDLE;
    if (!object_is_here(handle, GRAPH)) return DOUBLE_INVALID_VALUE;
    if (is_in_capture(target)) return DOUBLE_CAPTURE_UNSUPPORTED;
    graph *const replayed = handle;
    const capture *const nodes = replayed->nodes;
    if (is_ordered && replayed->last_replay)
        submit_to_run(target, &(work){.kind = WAIT, .awaited = replayed->last_replay});
    for (const work *node = nodes->first; node; node = node->next)
        node->owner->replica = node->owner == nodes->origin ? target : NULL;
    for (work *node = nodes->first; node; node = node->next) {
        if (!node->owner->replica) node->owner->replica = hidden_stream();
        node->replica = submit_to_run(node->owner->replica, node);
        if (node->kind == WAIT) node->replica->awaited = node->awaited->replica;
    }
    replayed->last_replay = submit_to_run(target, &(work){.kind = MARK});
    gw_double_control.graph_launches++;
    return DOUBLE_OK;
}

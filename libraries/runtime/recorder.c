/* Turns nodes and edges into queues and events. A *lane* is a queue whose steps each depend on the one
 * before, so its own order adds nothing to the graph's. */
#include "schedules.h"

#include <stdlib.h>

/* Past this, steps share lanes although they need no order. */
enum { MAX_LANES = 256 };

typedef struct mark mark;

typedef struct lane {
    gw_queue *queue;
    mark *last;
    /* A lane whose work has all been waited for can take any step that follows that wait. */
    struct lane *spares, *next_spare;
    const mark *waited_for_by;
} lane;

/* Where a step was recorded. The first mark stands for the start. */
struct mark {
    lane *lane;
    gw_event *event;
    size_t followers; /* that are yet to be recorded */
};

typedef struct recorder {
    const schedule *source;
    size_t first, end;
    context *owner;
    mark *marks;
    lane lanes[MAX_LANES];
    size_t lane_count;
} recorder;

/* A GPU is slow to make queues, so they are kept. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_queue *queues[MAX_DEVICES][MAX_LANES];

/* NULL for a node outside the stretch. */
static mark *mark_of(const recorder *self, const node *of)
{
    const size_t place = self->source->places[of->index];
    return place >= self->first && place < self->end ? &self->marks[1 + place - self->first] : NULL;
}

static lane *add_lane(recorder *self)
{
    gw_queue **const queue = &queues[self->owner->ordinal][self->lane_count];
    if (!*queue) *queue = gw_queue_create(self->owner->device, NULL);
    self->lanes[self->lane_count].queue = *queue;
    return &self->lanes[self->lane_count++];
}

static lane *choose_lane(recorder *self, const node *next)
{
    if (self->lanes->last == self->marks) return self->lanes;
    for (size_t i = 0; i < next->before.count; i++) {
        const mark *const earlier = mark_of(self, next->before.at[i]);
        if (earlier && earlier->lane->last == earlier) return earlier->lane;
    }
    for (size_t i = 0; i < next->before.count; i++) {
        const mark *const earlier = mark_of(self, next->before.at[i]);
        lane *const spare = earlier ? earlier->lane->spares : NULL;
        if (!spare || spare->waited_for_by > earlier) continue;
        earlier->lane->spares = spare->next_spare;
        return spare;
    }
    return self->lane_count < MAX_LANES ? add_lane(self) : &self->lanes[next->index % MAX_LANES];
}

/* A mark with no event is the last of its lane. */
static bool give_event(const recorder *self, mark *to)
{
    if (to->event) return true;
    to->event = gw_event_create(self->owner->device);
    return to->event && gw_event_record(to->lane->queue, to->event) == GW_OK;
}

static bool wait_for(const recorder *self, const lane *waiter, mark *earlier)
{
    return earlier->lane == waiter ||
           (give_event(self, earlier) && gw_queue_wait_event(waiter->queue, earlier->event) == GW_OK);
}

static bool enqueue(gw_queue *queue, const step *next)
{
    const action *const own = &next->node->action;
    const struct cudaGraphNodeParams *const params = &own->params;
    switch (own->is_disabled ? cudaGraphNodeTypeEmpty : params->type) {
    case cudaGraphNodeTypeKernel: return gw_rt_record_launch(queue, own);
    case cudaGraphNodeTypeMemcpy: return gw_rt_record_copy(queue, &params->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return gw_rt_enqueue_set(queue, &params->memset) == GW_OK;
    case cudaGraphNodeTypeHost: return gw_queue_call(queue, params->host.fn, params->host.userData) == GW_OK;
    case cudaGraphNodeTypeGraph:
        return next->bodies->count == 0 || gw_graph_launch(queue, next->bodies->steps->recorded) == GW_OK;
    default: return !own->library.work || own->library.work(queue, own->library.data) == GW_OK;
    }
}

static bool record_step(recorder *self, const step *next)
{
    const node *const of = next->node;
    mark *const own = mark_of(self, of);
    lane *const on = own->lane = choose_lane(self, of);
    for (size_t i = 0; i < of->after.count; i++) own->followers += mark_of(self, of->after.at[i]) != NULL;
    bool is_root = true;
    for (size_t i = 0; i < of->before.count; i++) {
        mark *const earlier = mark_of(self, of->before.at[i]);
        if (earlier) earlier->followers--, is_root = false;
    }
    if (on->last && on->last->followers > 0 && !give_event(self, on->last)) return false;
    if (is_root && !wait_for(self, on, self->marks)) return false;
    for (size_t i = 0; i < of->before.count; i++) {
        mark *const earlier = mark_of(self, of->before.at[i]);
        if (!earlier) continue;
        if (!wait_for(self, on, earlier)) return false;
        lane *const other = earlier->lane;
        if (other == on || other->last != earlier || earlier->followers > 0) continue;
        other->waited_for_by = own;
        other->next_spare = on->spares;
        on->spares = other;
    }
    on->last = own;
    return enqueue(on->queue, next);
}

static gw_graph *record_locked(recorder *self)
{
    lane *const first = add_lane(self);
    self->marks[0] = (mark){first, .followers = 1};
    first->last = self->marks;
    if (gw_graph_begin(first->queue) != GW_OK) return NULL;
    bool is_whole = true;
    for (size_t i = self->first; is_whole && i < self->end; i++)
        is_whole = record_step(self, &self->source->steps[i]);
    for (size_t i = 1; is_whole && i < self->lane_count; i++)
        is_whole = wait_for(self, first, self->lanes[i].last);
    gw_graph *const recorded = gw_graph_end(first->queue);
    if (is_whole && recorded) return recorded;
    gw_graph_destroy(recorded);
    /* A lane that never joined keeps its failure. */
    for (size_t i = 0; i < self->lane_count; i++) gw_queue_wait(self->lanes[i].queue);
    return NULL;
}

gw_graph *gw_rt_record_steps(const schedule *source, size_t first, size_t end, context *owner)
{
    const size_t mark_count = 1 + end - first;
    recorder self = {source, first, end, owner, .marks = calloc(mark_count, sizeof(mark))};
    if (!self.marks) return NULL;
    pthread_mutex_lock(&lock);
    gw_graph *const recorded = record_locked(&self);
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < mark_count; i++) gw_event_destroy(self.marks[i].event);
    free(self.marks);
    return recorded;
}

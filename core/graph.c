/* Makes a graph of a recording, and replays it: as the backend's own where it has graphs, else call by call.
 */
#include "recording.h"

#include <gridwork/internal/refusal.h>
#include <stdlib.h>

struct gw_graph {
    gw_device *device;
    script calls;
    gw_backend_graph *handle;    /* or NULL */
    _Atomic uint64_t frees_seen; /* when its memory was last found to be live */
};

static gw_status out_of_memory(void)
{
    return gw_fail(GW_ERROR_MEMORY, "out of host memory for a graph");
}

/* ---- Playing a script ---- */

/* Where the steps go: to the program's queues, or else straight to the backend's. */
typedef struct stage {
    gw_device *device;
    gw_queue *const *queues; /* the caller has begun the first */
    gw_backend_queue *const *handles;
    gw_event **events; /* by mark. NULL puts all steps on the first lane, in their order */
} stage;

static gw_status perform(const stage *on, uint32_t lane, const command *work)
{
    if (!on->queues) return gw_core_issue(on->device, on->handles[lane], work);
    gw_queue *const queue = on->queues[lane];
    if (lane == 0) return gw_core_submit(queue, work);
    const gw_status status = gw_core_queue_begin(queue);
    return status != GW_OK ? status : gw_core_queue_end(queue, gw_core_submit(queue, work));
}

static gw_status play(const stage *on, const script *calls)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < calls->step_count && status == GW_OK; i++) {
        const graph_step *const each = &calls->steps[i];
        command work = each->work;
        if (work.kind == COMMAND_RECORD || work.kind == COMMAND_WAIT) {
            if (!on->events) continue;
            work.event = on->events[each->mark];
        }
        status = perform(on, on->events ? each->lane : 0, &work);
    }
    return status;
}

static gw_status create_events(stage *on, const script *calls)
{
    on->events = (gw_event **)calloc(calls->mark_count + 1, sizeof *on->events);
    if (!on->events) return out_of_memory();
    for (size_t i = 0; i < calls->step_count; i++) {
        if (calls->steps[i].work.kind != COMMAND_RECORD) continue;
        on->events[calls->steps[i].mark] = gw_event_create(on->device);
        if (!on->events[calls->steps[i].mark])
            return on->device->lost ? GW_ERROR_DEVICE_LOST : GW_ERROR_DRIVER;
    }
    return GW_OK;
}

static void destroy_events(const stage *on, const script *calls)
{
    for (uint32_t i = 0; on->events && i < calls->mark_count; i++) gw_event_destroy(on->events[i]);
    free((void *)on->events);
}

/* ---- The backend's own graph ---- */

static gw_status capture(gw_graph *graph, const stage *on, uint32_t lanes)
{
    const gw_backend *const table = graph->device->table;
    gw_status status = table->begin_graph(on->handles, lanes);
    if (status == GW_OK) status = play(on, &graph->calls);
    message cause;
    gw_core_save_error(&cause);
    gw_backend_graph *made = NULL;
    const gw_status ended = table->end_graph(on->handles, lanes, &made);
    if (status == GW_OK) {
        graph->handle = ended == GW_OK ? made : NULL;
        return ended;
    }
    if (ended == GW_OK) table->destroy_graph(made);
    gw_core_restore_error(&cause);
    return status;
}

static gw_status instantiate(gw_graph *graph)
{
    gw_device *const device = graph->device;
    const uint32_t lanes = device->table->runs_at_once ? 1 : graph->calls.lane_count;
    gw_backend_queue **const handles = (gw_backend_queue **)calloc(lanes, sizeof *handles);
    if (!handles) return out_of_memory();
    message kept;
    gw_core_save_error(&kept);
    stage on = {device, .handles = handles};
    gw_status status = lanes > 1 ? create_events(&on, &graph->calls) : GW_OK;
    uint32_t created = 0;
    while (status == GW_OK && created < lanes) {
        status = device->table->create_queue(device->handle, &(gw_queue_options){0}, &handles[created]);
        created += status == GW_OK;
    }
    if (status == GW_OK) status = capture(graph, &on, lanes);
    if (status == GW_NOT_READY) status = GW_OK;
    if (status != GW_OK) gw_core_save_error(&kept);
    while (created > 0) device->table->destroy_queue(handles[--created]);
    destroy_events(&on, &graph->calls);
    free((void *)handles);
    gw_core_restore_error(&kept);
    return gw_core_device_note(device, status);
}

/* ---- Recording ---- */

/* Traces and snapshots have to see each command. */
static bool is_watched(const gw_queue *queue)
{
    return queue->trace || queue->snapshots.is_wanted;
}

/* A vendor's library keeps its workspace with a queue, and a vendor's graph may run on any, or outlive it. */
static bool backend_can_hold(const gw_device *device, const script *calls)
{
    for (size_t i = 0; device->table->is_gpu && i < calls->step_count; i++)
        if (calls->steps[i].work.kind == COMMAND_LAUNCH && calls->steps[i].work.launch.substitute)
            return false;
    return device->table->begin_graph != NULL;
}

gw_status gw_graph_begin(gw_queue *queue)
{
    if (!queue) return gw_core_null("gw_graph_begin", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    return status != GW_OK ? status : gw_core_queue_end(queue, gw_core_begin_recording(queue));
}

gw_graph *gw_graph_end(gw_queue *queue)
{
    if (!queue) {
        gw_core_null("gw_graph_end", "the queue");
        return NULL;
    }
    /* Then gw_graph_begin was skipped. */
    if (!queue->recording && queue->failure != GW_OK && gw_queue_status(queue) != GW_OK) return NULL;
    gw_graph made = {.device = queue->device};
    pthread_mutex_lock(&queue->submit_lock);
    gw_status status = gw_core_end_recording(queue, &made.calls);
    const bool is_whole = backend_can_hold(queue->device, &made.calls) && !is_watched(queue);
    pthread_mutex_unlock(&queue->submit_lock);

    if (status == GW_OK) status = gw_core_device_usable(made.device);
    gw_graph *const graph = status == GW_OK ? malloc(sizeof *graph) : NULL;
    if (status == GW_OK && !graph) status = out_of_memory();
    if (status == GW_OK && is_whole && made.calls.step_count > 0) status = instantiate(&made);
    if (status == GW_OK && graph) {
        *graph = made;
        return graph;
    }
    gw_impl_note_refusal(made.device);
    gw_core_free_script(&made.calls);
    free(graph);
    return NULL;
}

gw_status gw_graph_destroy(gw_graph *graph)
{
    if (!graph) return GW_OK;
    gw_device *const device = graph->device;
    gw_status status = GW_OK;
    if (graph->handle && !device->backend->inherited) {
        gw_core_drain_queues(device);
        status = gw_core_device_note(device, device->table->destroy_graph(graph->handle));
    }
    gw_core_free_script(&graph->calls);
    free(graph);
    return status;
}

/* ---- Replaying ---- */

static gw_status check_memory(gw_graph *graph)
{
    const uint64_t frees = gw_core_free_count();
    if (graph->frees_seen == frees) return GW_OK;
    for (size_t i = 0; i < graph->calls.memory_count; i++) {
        const used_memory *const use = &graph->calls.memory[i];
        if (gw_core_allocation_number(use->pointer) != use->allocation_number)
            return gw_fail(GW_ERROR_INVALID,
                           "gw_graph_launch: the memory at %p, which %s uses in the graph, was freed; record "
                           "the graph again",
                           use->pointer, use->user);
    }
    graph->frees_seen = frees;
    return GW_OK;
}

/* Each branch gets a queue of its own, so that the checker knows which work is ordered. */
static gw_status play_branches(gw_queue *queue, const script *calls)
{
    gw_queue **const queues = (gw_queue **)calloc(calls->lane_count, sizeof *queues);
    if (!queues) return out_of_memory();
    stage on = {queue->device, .queues = queues};
    gw_status status = create_events(&on, calls);
    queues[0] = queue;
    for (uint32_t lane = 1; lane < calls->lane_count && status == GW_OK; lane++) {
        gw_queue *_Atomic *const link = lane == 1 ? &queue->branches : &queues[lane - 1]->next_branch;
        if (!*link) *link = gw_queue_create(queue->device, NULL);
        queues[lane] = *link;
        if (!queues[lane]) status = GW_ERROR_MEMORY;
    }
    if (status == GW_OK) status = play(&on, calls);
    destroy_events(&on, calls);
    free((void *)queues);
    return status;
}

static gw_status replay(gw_queue *queue, gw_graph *graph)
{
    if (!graph) return gw_core_null("gw_graph_launch", "the graph");
    gw_device *const device = queue->device;
    if (graph->device != device)
        return gw_fail(GW_ERROR_INVALID, "gw_graph_launch: the graph belongs to %s, but the queue to %s",
                       graph->device->name, device->name);
    gw_status status = check_memory(graph);
    if (status != GW_OK || (queue->recording && gw_core_record_script(queue, &graph->calls, &status)))
        return status;
    if (graph->handle && !is_watched(queue)) return device->table->launch_graph(queue->handle, graph->handle);
    if (device->table->simulates_gpu && graph->calls.lane_count > 1 && !queue->snapshots.is_wanted)
        return play_branches(queue, &graph->calls);
    return play(&(stage){device, .queues = &queue}, &graph->calls);
}

gw_status gw_graph_launch(gw_queue *queue, gw_graph *graph)
{
    if (!queue) return gw_core_null("gw_graph_launch", "the queue");
    const gw_status status = gw_core_queue_begin(queue);
    return status != GW_OK ? status : gw_core_queue_end(queue, replay(queue, graph));
}

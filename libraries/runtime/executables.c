#include "executables.h"

#include "captures.h"
#include "schedules.h"

#include <stdlib.h>

typedef struct CUgraphExec_st {
    context *owner;
    graph *graph;
    unsigned long long flags;
    schedule schedule; /* all zeros from a change until the next launch */
    bool is_recorded;
    gw_event *last_launch; /* which the next one follows */
    uint64_t last_stream;
} executable;

/* ---- Lifetime ---- */

static cudaError_t make_schedule(executable *self)
{
    const cudaError_t error = gw_rt_make_schedule(&self->schedule, self->graph, self->owner);
    if (error != cudaSuccess) gw_rt_free_schedule(&self->schedule);
    return error;
}

static cudaError_t record(executable *self)
{
    if (!self->schedule.steps) TRY(make_schedule(self));
    if (!self->is_recorded) gw_rt_record_schedule(&self->schedule, self->owner);
    self->is_recorded = true;
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t self)
{
    REQUIRE(self);
    gw_rt_free_schedule(&self->schedule);
    gw_rt_free_graph(self->graph);
    gw_event_destroy(self->last_launch);
    free(self);
    return cudaSuccess;
}

static cudaError_t instantiate(executable **created, const graph *source, unsigned long long flags)
{
    const unsigned long long known = cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                     cudaGraphInstantiateFlagUpload | cudaGraphInstantiateFlagUseNodePriority;
    context *owner;
    TRY(gw_rt_current(&owner));
    if (!created || !source || flags & ~known) return cudaErrorInvalidValue;
    for (size_t i = 0; i < source->nodes.count; i++) {
        const action *const each = &source->nodes.at[i]->action;
        if (each->kernel || each->library.work) owner = each->owner;
    }
    executable *const self = malloc(sizeof *self);
    if (!self) return cudaErrorMemoryAllocation;
    *self =
        (executable){owner, gw_rt_clone_graph(source), flags, .last_launch = gw_event_create(owner->device)};
    const cudaError_t error = self->graph && self->last_launch ? record(self) : cudaErrorMemoryAllocation;
    if (error == cudaSuccess)
        *created = self;
    else
        cudaGraphExecDestroy(self);
    return error;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *created, cudaGraph_t source,
                                          unsigned long long flags)
{
    return gw_rt_result(instantiate(created, source, flags));
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *created, cudaGraph_t source,
                                           cudaGraphInstantiateParams *params)
{
    REQUIRE(params);
    const cudaError_t error = cudaGraphInstantiateWithFlags(created, source, params->flags);
    params->errNode_out = NULL;
    params->result_out = error == cudaSuccess             ? cudaGraphInstantiateSuccess
                         : error == cudaErrorNotSupported ? cudaGraphInstantiateMultipleDevicesNotSupported
                                                          : cudaGraphInstantiateError;
    return error;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t self, unsigned long long *flags)
{
    REQUIRE(self && flags);
    *flags = self->flags & ~(unsigned long long)cudaGraphInstantiateFlagUpload;
    return cudaSuccess;
}

__attribute__((constructor)) static void add_extension(void)
{
    static extension blocks = {.release = gw_rt_free_idle_blocks};
    gw_rt_add_extension(&blocks);
}

/* ---- Launching ---- */

cudaError_t cudaGraphUpload(cudaGraphExec_t self, cudaStream_t handle)
{
    stream *on;
    REQUIRE(self);
    TRY(gw_rt_result(gw_rt_begin(handle, &on)));
    return gw_rt_result(record(self));
}

/* Blocks keep their memory, so memory nodes only change what the program may free or allocate again. */
static cudaError_t run_memory_nodes(const executable *self)
{
    const step *const first = self->schedule.steps, *const end = first + self->schedule.count;
    for (const step *each = first; each < end && !(self->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch);
         each++) {
        const action *const own = &each->node->action;
        if (own->params.type == cudaGraphNodeTypeMemAlloc && own->block->is_live)
            return cudaErrorInvalidValue;
    }
    for (const step *each = first; each < end; each++) {
        const action *const own = &each->node->action;
        if (own->block && !own->block->is_condition)
            gw_rt_set_block_live(own->block, own->params.type == cudaGraphNodeTypeMemAlloc);
    }
    return cudaSuccess;
}

static cudaError_t launch(executable *self, cudaStream_t handle)
{
    stream *on;
    capture_point *captured;
    TRY(gw_rt_begin_capturable(handle, &on, &captured));
    if (captured && self->graph->held)
        return gw_rt_forbid_in_capture(captured, cudaErrorStreamCaptureUnsupported);
    if (captured)
        return gw_rt_capture(captured,
                             &(action){.params = {cudaGraphNodeTypeGraph, .graph.graph = self->graph}});
    const context *const owner = self->owner;
    if (gw_rt_context_of(on) != owner) return cudaErrorInvalidValue;

    /* Many programs change a graph before each launch, and recording costs more than one launch saves. Check
     * needs the branches, though. */
    TRY(self->schedule.steps || owner->is_check ? record(self) : make_schedule(self));
    if (self->graph->has_memory_nodes) TRY(run_memory_nodes(self));
    if (owner->is_cpu) return gw_rt_run_schedule(&self->schedule, on);
    gw_queue *const queue = gw_rt_queue_of(on);
    if (self->last_stream && self->last_stream != gw_rt_stream_id(on))
        TRY(gw_rt_submitted(on, gw_queue_wait_event(queue, self->last_launch)));
    TRY(gw_rt_run_schedule(&self->schedule, on));
    self->last_stream = gw_rt_stream_id(on);
    return gw_rt_submitted(on, gw_event_record(queue, self->last_launch));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t self, cudaStream_t handle)
{
    REQUIRE(self);
    return gw_rt_result(launch(self, handle));
}

/* ---- Changing ---- */

node *gw_rt_node_in(cudaGraphExec_t self, const node *original)
{
    return self && original ? gw_rt_find_clone(self->graph, original) : NULL;
}

void gw_rt_begin_change(cudaGraphExec_t self)
{
    gw_rt_free_schedule(&self->schedule);
    self->is_recorded = false;
}

static bool differs(cudaGraphExecUpdateResultInfo *info, enum cudaGraphExecUpdateResult why, node *at,
                    node *from)
{
    *info = (cudaGraphExecUpdateResultInfo){why, at, from};
    return false;
}

/* Nodes pair up in the order in which they were added. */
bool gw_rt_are_alike(const graph *old, const graph *fresh, cudaGraphExecUpdateResultInfo *info)
{
    const enum cudaGraphExecUpdateResult shape = cudaGraphExecUpdateErrorTopologyChanged;
    if (old->nodes.count != fresh->nodes.count) return differs(info, shape, NULL, NULL);
    for (size_t i = 0; i < old->nodes.count; i++) {
        const node *const was = old->nodes.at[i];
        node *const now = fresh->nodes.at[i];
        if (was->before.count != now->before.count) return differs(info, shape, now, NULL);
        for (size_t j = 0; j < now->before.count; j++)
            if (was->before.at[j]->index != now->before.at[j]->index)
                return differs(info, shape, now, now->before.at[j]);
        if (was->action.params.type != now->action.params.type)
            return differs(info, cudaGraphExecUpdateErrorNodeTypeChanged, now, NULL);
        const body_list olds = gw_rt_bodies_of(&was->action), news = gw_rt_bodies_of(&now->action);
        if (olds.count != news.count || (now->action.kernel && was->action.owner != now->action.owner))
            return differs(info, cudaGraphExecUpdateErrorParametersChanged, now, NULL);
        for (size_t j = 0; j < news.count; j++)
            if (!gw_rt_are_alike(olds.at[j], news.at[j], info)) return false;
    }
    return true;
}

/* The program goes on naming nodes by those of the graph that it instantiated. */
static void inherit(const graph *fresh, const graph *old)
{
    for (size_t i = 0; i < old->nodes.count; i++) {
        const node *const was = old->nodes.at[i];
        node *const now = fresh->nodes.at[i];
        now->original = was->original;
        now->action.is_disabled = was->action.is_disabled;
        const body_list olds = gw_rt_bodies_of(&was->action), news = gw_rt_bodies_of(&now->action);
        for (size_t j = 0; j < news.count; j++) inherit(news.at[j], olds.at[j]);
    }
}

cudaError_t(cudaGraphExecUpdate)(cudaGraphExec_t self, cudaGraph_t source,
                                 cudaGraphExecUpdateResultInfo *info)
{
    REQUIRE(info);
    *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateError};
    REQUIRE(self && source);
    if (!gw_rt_are_alike(self->graph, source, info)) return gw_rt_result(cudaErrorGraphExecUpdateFailure);
    graph *const fresh = gw_rt_clone_graph(source);
    if (!fresh) return gw_rt_result(cudaErrorMemoryAllocation);
    inherit(fresh, self->graph);
    gw_rt_begin_change(self);
    gw_rt_free_graph(self->graph);
    self->graph = fresh;
    info->result = cudaGraphExecUpdateSuccess;
    return cudaSuccess;
}

static bool can_be_disabled(const node *self)
{
    return self && self->action.params.type <= cudaGraphNodeTypeMemset;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t self, cudaGraphNode_t original, unsigned is_enabled)
{
    node *const own = gw_rt_node_in(self, original);
    REQUIRE(can_be_disabled(own));
    if (own->action.is_disabled != !is_enabled) gw_rt_begin_change(self);
    own->action.is_disabled = !is_enabled;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t self, cudaGraphNode_t original, unsigned *is_enabled)
{
    const node *const own = gw_rt_node_in(self, original);
    REQUIRE(can_be_disabled(own) && is_enabled);
    *is_enabled = !own->action.is_disabled;
    return cudaSuccess;
}

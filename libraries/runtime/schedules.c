#include "schedules.h"

#include "ranges.h"

#include <stdlib.h>

/* ---- Ordering ---- */

/* Keeps the order in which the nodes were added, as far as their edges allow. A cycle's nodes are left out.
 */
static void sort(schedule *self, const node_list *all)
{
    size_t *const waits = self->places;
    for (size_t i = 0; i < all->count; i++) waits[i] = all->at[i]->before.count;
    for (size_t i = 0, done = 0; i < all->count; i++) {
        if (waits[i] == 0) self->steps[self->count++].node = all->at[i];
        for (; done < self->count; done++) {
            const node_list *const after = &self->steps[done].node->after;
            for (size_t j = 0; j < after->count; j++)
                if (--waits[after->at[j]->index] == 0 && after->at[j]->index < i)
                    self->steps[self->count++].node = after->at[j];
        }
    }
    for (size_t i = 0; i < self->count; i++) self->places[self->steps[i].node->index] = i;
}

static size_t body_count(const step *self)
{
    return self->bodies ? gw_rt_bodies_of(&self->node->action).count : 0;
}

cudaError_t gw_rt_make_schedule(schedule *self, const graph *source, const context *owner)
{
    const size_t count = source->nodes.count;
    *self = (schedule){calloc(count + 1, sizeof(step)), 0, calloc(count + 1, sizeof(size_t))};
    if (!self->steps || !self->places) return cudaErrorMemoryAllocation;
    sort(self, &source->nodes);
    if (self->count < count) return cudaErrorInvalidValue;
    for (step *each = self->steps; each < self->steps + count; each++) {
        const action *const own = &each->node->action;
        if ((own->kernel || own->library.work) && own->owner != owner) return cudaErrorNotSupported;
        const body_list bodies = gw_rt_bodies_of(own);
        if (bodies.count == 0) continue;
        each->bodies = calloc(bodies.count, sizeof(schedule));
        if (!each->bodies) return cudaErrorMemoryAllocation;
        for (size_t i = 0; i < bodies.count; i++)
            TRY(gw_rt_make_schedule(&each->bodies[i], bodies.at[i], owner));
    }
    return cudaSuccess;
}

void gw_rt_free_schedule(schedule *self)
{
    for (size_t i = 0; i < self->count; i++) {
        const step *const each = &self->steps[i];
        gw_graph_destroy(each->recorded);
        for (size_t j = 0; j < body_count(each); j++) gw_rt_free_schedule(&each->bodies[j]);
        free(each->bodies);
    }
    free(self->steps);
    free(self->places);
    *self = (schedule){0};
}

/* ---- Recording ---- */

static bool can_record(const step *self)
{
    const struct cudaGraphNodeParams *const params = &self->node->action.params;
    switch (params->type) {
    case cudaGraphNodeTypeMemcpy: return gw_rt_can_record_copy(&params->memcpy.copyParams);
    case cudaGraphNodeTypeHost: return !gw_rt_uses_mirrors();
    case cudaGraphNodeTypeGraph: return self->bodies->steps->covers == self->bodies->count;
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord:
    case cudaGraphNodeTypeConditional: return false;
    default: return true;
    }
}

void gw_rt_record_schedule(schedule *self, context *owner)
{
    for (const step *each = self->steps; each < self->steps + self->count; each++)
        for (size_t i = 0; i < body_count(each); i++) gw_rt_record_schedule(&each->bodies[i], owner);
    for (size_t first = 0, end; first < self->count; first = end + 1) {
        for (end = first; end < self->count && can_record(&self->steps[end]);) end++;
        step *const start = &self->steps[first];
        if (end > first) start->recorded = gw_rt_record_steps(self, first, end, owner);
        if (start->recorded) start->covers = end - first;
    }
}

/* ---- Running ---- */

static cudaError_t run(const schedule *self, stream *on);

/* The host chooses, so it waits for the stream each time. */
static cudaError_t run_conditional(const step *self, stream *on)
{
    const action *const own = &self->node->action;
    const enum cudaGraphConditionalNodeType type = own->params.conditional.type;
    for (;;) {
        unsigned value = 0;
        TRY(cudaMemcpyAsync(&value, own->block->start, sizeof value, cudaMemcpyDeviceToHost, on));
        const unsigned chosen = type == cudaGraphCondTypeSwitch ? value : !value;
        if (chosen < body_count(self)) TRY(run(&self->bodies[chosen], on));
        if (type != cudaGraphCondTypeWhile || !value) return cudaSuccess;
    }
}

static cudaError_t run_step(const step *self, stream *on)
{
    const action *const own = &self->node->action;
    const struct cudaGraphNodeParams *const params = &own->params;
    const struct cudaKernelNodeParams *const launch = &params->kernel;
    if (self->recorded) return gw_rt_submitted(on, gw_graph_launch(gw_rt_queue_of(on), self->recorded));
    if (own->library.work)
        return gw_runtime_submit(on, own->library.work, own->library.data, own->library.bytes);
    switch (own->is_disabled ? cudaGraphNodeTypeEmpty : params->type) {
    case cudaGraphNodeTypeKernel:
        return (own->is_cooperative ? cudaLaunchCooperativeKernel
                                    : cudaLaunchKernel)(launch->func, launch->gridDim, launch->blockDim,
                                                        launch->kernelParams, launch->sharedMemBytes, on);
    case cudaGraphNodeTypeMemcpy: return cudaMemcpy3DAsync(&params->memcpy.copyParams, on);
    case cudaGraphNodeTypeMemset:
        return gw_rt_submitted(on, gw_rt_enqueue_set(gw_rt_queue_of(on), &params->memset));
    case cudaGraphNodeTypeHost: return cudaLaunchHostFunc(on, params->host.fn, params->host.userData);
    case cudaGraphNodeTypeGraph: return run(self->bodies, on);
    case cudaGraphNodeTypeWaitEvent: return cudaStreamWaitEvent(on, params->eventWait.event, 0);
    case cudaGraphNodeTypeEventRecord: return cudaEventRecord(params->eventRecord.event, on);
    case cudaGraphNodeTypeConditional: return run_conditional(self, on);
    default: return cudaSuccess;
    }
}

static cudaError_t run(const schedule *self, stream *on)
{
    for (size_t i = 0; i < self->count; i += self->steps[i].recorded ? self->steps[i].covers : 1) {
        gw_rt_reconcile_mirrors();
        TRY(run_step(&self->steps[i], on));
    }
    return cudaSuccess;
}

/* Readies the kernels' modules, and gives the conditions their first values. */
static cudaError_t prepare(const schedule *self, stream *on)
{
    const known_unit *prepared = NULL;
    for (const step *each = self->steps; each < self->steps + self->count; each++) {
        const action *const own = &each->node->action;
        if (own->unit && own->unit != prepared) TRY(gw_rt_prepare(on, own->unit));
        if (own->unit) prepared = own->unit;
        if (own->params.type == cudaGraphNodeTypeConditional) {
            const struct cudaMemsetParams set = {own->block->start, 0, own->block->first_value,
                                                 sizeof(unsigned),  1, 1};
            TRY(gw_rt_submitted(on, gw_rt_enqueue_set(gw_rt_queue_of(on), &set)));
        }
        for (size_t i = 0; i < body_count(each); i++) TRY(prepare(&each->bodies[i], on));
    }
    return cudaSuccess;
}

cudaError_t gw_rt_run_schedule(const schedule *self, stream *on)
{
    TRY(prepare(self, on));
    return run(self, on);
}

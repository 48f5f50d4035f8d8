/* Adding, changing and describing nodes. Each kind's own calls stand on those that take a
 * cudaGraphNodeParams. */
#include "executables.h"

#include <string.h>

typedef struct cudaGraphNodeParams node_params;

static cudaError_t check_allocation(action *self)
{
    const struct cudaMemAllocNodeParams *const asked = &self->params.alloc;
    if (asked->bytesize == 0 || asked->poolProps.allocType != cudaMemAllocationTypePinned ||
        asked->poolProps.location.type != cudaMemLocationTypeDevice)
        return cudaErrorInvalidValue;
    if (asked->poolProps.handleTypes != cudaMemHandleTypeNone || asked->accessDescCount > 0)
        return cudaErrorNotSupported;
    return gw_rt_context_at(asked->poolProps.location.id, &self->owner);
}

static bool is_valid_conditional(action *self)
{
    static const unsigned most_bodies[] = {
        [cudaGraphCondTypeIf] = 2, [cudaGraphCondTypeWhile] = 1, [cudaGraphCondTypeSwitch] = UINT_MAX};
    struct cudaConditionalNodeParams *const asked = &self->params.conditional;
    asked->phGraph_out = NULL;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA makes the handle an integer
    self->block = gw_rt_block_at((const void *)(uintptr_t)asked->handle);
    return self->block && self->block->is_condition && asked->type < COUNT(most_bodies) && asked->size > 0 &&
           asked->size <= most_bodies[asked->type];
}

static cudaError_t valid_if(bool condition)
{
    return condition ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t check(action *self)
{
    const node_params *const params = &self->params;
    switch (params->type) {
    case cudaGraphNodeTypeKernel: return gw_rt_check_launch(self);
    case cudaGraphNodeTypeMemcpy: return gw_rt_check_copy(&params->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return gw_rt_check_set(&params->memset);
    case cudaGraphNodeTypeHost: return valid_if(params->host.fn);
    case cudaGraphNodeTypeGraph: return gw_rt_check_clonable(params->graph.graph);
    case cudaGraphNodeTypeWaitEvent:
        return valid_if(gw_rt_check_event(params->eventWait.event) == cudaSuccess);
    case cudaGraphNodeTypeEventRecord:
        return valid_if(gw_rt_check_event(params->eventRecord.event) == cudaSuccess);
    case cudaGraphNodeTypeMemAlloc: return check_allocation(self);
    case cudaGraphNodeTypeConditional: return valid_if(is_valid_conditional(self));
    default:
        return valid_if(params->type == cudaGraphNodeTypeEmpty || params->type == cudaGraphNodeTypeMemFree);
    }
}

/* ---- Any kind ---- */

cudaError_t cudaGraphAddNode(cudaGraphNode_t *added, cudaGraph_t to, const cudaGraphNode_t *before,
                             size_t count, node_params *params)
{
    REQUIRE(added && to && params);
    action given = {.params = *params};
    TRY(gw_rt_result(gw_rt_current(&given.owner)));
    TRY(gw_rt_result(check(&given)));
    TRY(gw_rt_result(gw_rt_add_node(to, before, count, &given, added)));
    if (params->type == cudaGraphNodeTypeMemAlloc || params->type == cudaGraphNodeTypeConditional)
        *params = (*added)->action.params;
    return cudaSuccess;
}

/* `in` is the executable whose copy the node is, or NULL. */
static cudaError_t change(cudaGraphExec_t in, node *self, const node_params *params)
{
    if (!self || !params || params->type != self->action.params.type || self->action.block)
        return cudaErrorInvalidValue;
    action given = self->action;
    given.params = *params;
    TRY(check(&given));
    if (in && params->type == cudaGraphNodeTypeGraph &&
        !gw_rt_are_alike(self->action.params.graph.graph, params->graph.graph,
                         &(cudaGraphExecUpdateResultInfo){0}))
        return cudaErrorInvalidValue;
    if (in) gw_rt_begin_change(in);
    return gw_rt_set_action(self, &given);
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t self, node_params *params)
{
    return gw_rt_result(change(NULL, self, params));
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t in, cudaGraphNode_t original, node_params *params)
{
    return gw_rt_result(change(in, gw_rt_node_in(in, original), params));
}

/* ---- Each kind ---- */

#define NEW_NODE cudaGraphNode_t *added, cudaGraph_t in, const cudaGraphNode_t *before, size_t count

/* `fill` completes `params` from the call's last arguments, and gives an error. */
#define DEFINE_CALL(head, kind, fill, call)                     \
    cudaError_t head                                            \
    {                                                           \
        node_params params = {.type = cudaGraphNodeType##kind}; \
        TRY(gw_rt_result(fill));                                \
        return call;                                            \
    }
#define DEFINE_ADD(add, kind, fill, ...)                              \
    DEFINE_CALL(cudaGraphAdd##add(NEW_NODE, __VA_ARGS__), kind, fill, \
                cudaGraphAddNode(added, in, before, count, &params))
#define DEFINE_EXEC_SET(set, kind, fill, ...)                                                          \
    DEFINE_CALL(cudaGraphExec##set(cudaGraphExec_t in, cudaGraphNode_t self, __VA_ARGS__), kind, fill, \
                cudaGraphExecNodeSetParams(in, self, &params))
#define DEFINE_CALLS(add, set, kind, fill, ...)                                \
    DEFINE_ADD(add, kind, fill, __VA_ARGS__)                                   \
    DEFINE_EXEC_SET(set, kind, fill, __VA_ARGS__)                              \
    DEFINE_CALL(cudaGraph##set(cudaGraphNode_t self, __VA_ARGS__), kind, fill, \
                cudaGraphNodeSetParams(self, &params))
#define FILL(field, value) (params.field = (value), cudaSuccess)
#define FILL_FROM(field, pointer) ((pointer) ? FILL(field, *(pointer)) : cudaErrorInvalidValue)

static cudaError_t fill_row(node_params *params, void *to, const void *from, size_t bytes,
                            enum cudaMemcpyKind kind)
{
    params->memcpy.copyParams = (struct cudaMemcpy3DParms){.srcPtr = {(void *)from, bytes, bytes, 1},
                                                           .dstPtr = {to, bytes, bytes, 1},
                                                           .extent = {bytes, 1, 1},
                                                           .kind = kind};
    return cudaSuccess;
}

static cudaError_t fill_symbol(node_params *params, const void *symbol, void *other, size_t bytes,
                               size_t offset, enum cudaMemcpyKind kind, enum cudaMemcpyKind across)
{
    context *owner;
    char *start;
    TRY(gw_rt_current(&owner));
    TRY(gw_rt_locate_symbol(owner, symbol, bytes, offset, kind, across, &start));
    const bool writes = across == cudaMemcpyHostToDevice;
    return fill_row(params, writes ? start : other, writes ? other : start, bytes, kind);
}

DEFINE_CALLS(KernelNode, KernelNodeSetParams, Kernel, FILL_FROM(kernel, given),
             const struct cudaKernelNodeParams *given)
DEFINE_CALLS(MemcpyNode, MemcpyNodeSetParams, Memcpy, FILL_FROM(memcpy.copyParams, given),
             const struct cudaMemcpy3DParms *given)
DEFINE_CALLS(MemcpyNode1D, MemcpyNodeSetParams1D, Memcpy, fill_row(&params, to, from, bytes, kind), void *to,
             const void *from, size_t bytes, enum cudaMemcpyKind kind)
DEFINE_CALLS(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol, Memcpy,
             fill_symbol(&params, symbol, (void *)from, bytes, offset, kind, cudaMemcpyHostToDevice),
             const void *symbol, const void *from, size_t bytes, size_t offset, enum cudaMemcpyKind kind)
DEFINE_CALLS(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol, Memcpy,
             fill_symbol(&params, symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost), void *to,
             const void *symbol, size_t bytes, size_t offset, enum cudaMemcpyKind kind)
DEFINE_CALLS(MemsetNode, MemsetNodeSetParams, Memset, FILL_FROM(memset, given),
             const struct cudaMemsetParams *given)
DEFINE_CALLS(HostNode, HostNodeSetParams, Host, FILL_FROM(host, given),
             const struct cudaHostNodeParams *given)
DEFINE_CALLS(EventRecordNode, EventRecordNodeSetEvent, EventRecord, FILL(eventRecord.event, event),
             cudaEvent_t event)
DEFINE_CALLS(EventWaitNode, EventWaitNodeSetEvent, WaitEvent, FILL(eventWait.event, event), cudaEvent_t event)
DEFINE_ADD(ChildGraphNode, Graph, FILL(graph.graph, child), cudaGraph_t child)
DEFINE_EXEC_SET(ChildGraphNodeSetParams, Graph, FILL(graph.graph, child), cudaGraph_t child)
DEFINE_ADD(MemFreeNode, MemFree, FILL(free.dptr, pointer), void *pointer)

cudaError_t cudaGraphAddEmptyNode(NEW_NODE)
{
    return cudaGraphAddNode(added, in, before, count, &(node_params){.type = cudaGraphNodeTypeEmpty});
}

cudaError_t cudaGraphAddMemAllocNode(NEW_NODE, struct cudaMemAllocNodeParams *given)
{
    REQUIRE(given);
    node_params params = {cudaGraphNodeTypeMemAlloc, .alloc = *given};
    TRY(cudaGraphAddNode(added, in, before, count, &params));
    given->dptr = params.alloc.dptr;
    return cudaSuccess;
}

#define DEFINE_GETTER(name, kind, field, pointer_type)                                 \
    cudaError_t cudaGraph##name(cudaGraphNode_t self, pointer_type result)             \
    {                                                                                  \
        REQUIRE(self &&result && self->action.params.type == cudaGraphNodeType##kind); \
        *(__typeof__(self->action.params.field) *)result = self->action.params.field;  \
        return cudaSuccess;                                                            \
    }
DEFINE_GETTER(KernelNodeGetParams, Kernel, kernel, struct cudaKernelNodeParams *)
DEFINE_GETTER(MemcpyNodeGetParams, Memcpy, memcpy.copyParams, struct cudaMemcpy3DParms *)
DEFINE_GETTER(MemsetNodeGetParams, Memset, memset, struct cudaMemsetParams *)
DEFINE_GETTER(HostNodeGetParams, Host, host, struct cudaHostNodeParams *)
DEFINE_GETTER(EventRecordNodeGetEvent, EventRecord, eventRecord.event, cudaEvent_t *)
DEFINE_GETTER(EventWaitNodeGetEvent, WaitEvent, eventWait.event, cudaEvent_t *)
DEFINE_GETTER(ChildGraphNodeGetGraph, Graph, graph.graph, cudaGraph_t *)
DEFINE_GETTER(MemAllocNodeGetParams, MemAlloc, alloc, struct cudaMemAllocNodeParams *)
DEFINE_GETTER(MemFreeNodeGetParams, MemFree, free.dptr, void *)

/* Of the hints, only the priority is kept. */
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t self, cudaLaunchAttributeID id,
                                            const cudaLaunchAttributeValue *value)
{
    REQUIRE(self && self->action.kernel && value && gw_rt_is_launch_attribute(id));
    action given = self->action;
    if (id == cudaLaunchAttributeCooperative) given.is_cooperative = value->cooperative;
    if (id == cudaLaunchAttributePriority) given.priority = value->priority;
    TRY(gw_rt_result(gw_rt_check_launch(&given)));
    self->action = given;
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t self, cudaLaunchAttributeID id,
                                            cudaLaunchAttributeValue *value)
{
    REQUIRE(self && self->action.kernel && value && gw_rt_is_launch_attribute(id));
    memset(value, 0, sizeof *value);
    if (id == cudaLaunchAttributeCooperative) value->cooperative = self->action.is_cooperative;
    if (id == cudaLaunchAttributePriority) value->priority = self->action.priority;
    return cudaSuccess;
}

/* Graphs and stream capture. Part of api.h. The calls are CUDA 12's; the forms of 11 and 13 are at the end.
 */
#ifndef GRIDWORK_RUNTIME_GRAPHS_H
#define GRIDWORK_RUNTIME_GRAPHS_H

// clang-format off
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
/* The address of a word of device memory. */
typedef unsigned long long cudaGraphConditionalHandle;

enum cudaStreamCaptureMode {
    GW_IMPL_BOTH(StreamCaptureModeGlobal, 0), GW_IMPL_BOTH(StreamCaptureModeThreadLocal, 1),
    GW_IMPL_BOTH(StreamCaptureModeRelaxed, 2)
};
enum cudaStreamUpdateCaptureDependenciesFlags {
    GW_IMPL_BOTH(StreamAddCaptureDependencies, 0), GW_IMPL_BOTH(StreamSetCaptureDependencies, 1)
};
enum cudaGraphNodeType {
    GW_IMPL_BOTH(GraphNodeTypeKernel, 0), GW_IMPL_BOTH(GraphNodeTypeMemcpy, 1),
    GW_IMPL_BOTH(GraphNodeTypeMemset, 2), GW_IMPL_BOTH(GraphNodeTypeHost, 3),
    GW_IMPL_BOTH(GraphNodeTypeGraph, 4), GW_IMPL_BOTH(GraphNodeTypeEmpty, 5),
    GW_IMPL_BOTH(GraphNodeTypeWaitEvent, 6), GW_IMPL_BOTH(GraphNodeTypeEventRecord, 7),
    GW_IMPL_BOTH(GraphNodeTypeExtSemaphoreSignal, 8), GW_IMPL_BOTH(GraphNodeTypeExtSemaphoreWait, 9),
    GW_IMPL_BOTH(GraphNodeTypeMemAlloc, 10), GW_IMPL_BOTH(GraphNodeTypeMemFree, 11),
    cudaGraphNodeTypeConditional = 13, GW_IMPL_BOTH(GraphNodeTypeCount, 14)
};
enum cudaGraphConditionalNodeType { cudaGraphCondTypeIf, cudaGraphCondTypeWhile, cudaGraphCondTypeSwitch };
enum cudaGraphConditionalHandleFlags { cudaGraphCondAssignDefault = 1 };
enum cudaGraphMemAttributeType {
    GW_IMPL_BOTH(GraphMemAttrUsedMemCurrent, 0), GW_IMPL_BOTH(GraphMemAttrUsedMemHigh, 1),
    GW_IMPL_BOTH(GraphMemAttrReservedMemCurrent, 2), GW_IMPL_BOTH(GraphMemAttrReservedMemHigh, 3)
};
enum cudaGraphInstantiateFlags {
    GW_IMPL_BOTH(GraphInstantiateFlagAutoFreeOnLaunch, 1), GW_IMPL_BOTH(GraphInstantiateFlagUpload, 2),
    GW_IMPL_BOTH(GraphInstantiateFlagUseNodePriority, 8)
};
typedef enum cudaGraphInstantiateResult {
    GW_IMPL_BOTH(GraphInstantiateSuccess, 0), GW_IMPL_BOTH(GraphInstantiateError, 1),
    GW_IMPL_BOTH(GraphInstantiateInvalidStructure, 2),
    GW_IMPL_BOTH(GraphInstantiateNodeOperationNotSupported, 3),
    GW_IMPL_BOTH(GraphInstantiateMultipleDevicesNotSupported, 4)
} cudaGraphInstantiateResult;
enum cudaGraphExecUpdateResult {
    GW_IMPL_BOTH(GraphExecUpdateSuccess, 0), GW_IMPL_BOTH(GraphExecUpdateError, 1),
    GW_IMPL_BOTH(GraphExecUpdateErrorTopologyChanged, 2),
    GW_IMPL_BOTH(GraphExecUpdateErrorNodeTypeChanged, 3),
    GW_IMPL_BOTH(GraphExecUpdateErrorFunctionChanged, 4),
    GW_IMPL_BOTH(GraphExecUpdateErrorParametersChanged, 5), GW_IMPL_BOTH(GraphExecUpdateErrorNotSupported, 6),
    GW_IMPL_BOTH(GraphExecUpdateErrorUnsupportedFunctionChange, 7), cudaGraphExecUpdateErrorAttributesChanged
};
enum cudaGraphDebugDotFlags {
    GW_IMPL_BOTH(GraphDebugDotFlagsVerbose, 1), GW_IMPL_BOTH(GraphDebugDotFlagsKernelNodeParams, 4),
    GW_IMPL_BOTH(GraphDebugDotFlagsMemcpyNodeParams, 8), GW_IMPL_BOTH(GraphDebugDotFlagsMemsetNodeParams, 16),
    GW_IMPL_BOTH(GraphDebugDotFlagsHostNodeParams, 32), GW_IMPL_BOTH(GraphDebugDotFlagsEventNodeParams, 64),
    GW_IMPL_BOTH(GraphDebugDotFlagsKernelNodeAttributes, 512), GW_IMPL_BOTH(GraphDebugDotFlagsHandles, 1024),
    cudaGraphDebugDotFlagsConditionalNodeParams = 32768
};

struct cudaKernelNodeParams {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
};
struct cudaMemcpyNodeParams { int flags, reserved[3]; struct cudaMemcpy3DParms copyParams; };
struct cudaMemsetParams { void *dst; size_t pitch; unsigned value, elementSize; size_t width, height; };
struct cudaHostNodeParams { cudaHostFn_t fn; void *userData; };
struct cudaChildGraphNodeParams { cudaGraph_t graph; };
struct cudaEventWaitNodeParams { cudaEvent_t event; };
struct cudaEventRecordNodeParams { cudaEvent_t event; };
struct cudaMemAllocNodeParams {
    struct cudaMemPoolProps poolProps;
    const void *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
};
struct cudaMemFreeNodeParams { void *dptr; };
struct cudaConditionalNodeParams {
    cudaGraphConditionalHandle handle;
    enum cudaGraphConditionalNodeType type;
    unsigned size;
    cudaGraph_t *phGraph_out;
};
#define cudaKernelNodeParamsV2 cudaKernelNodeParams
#define cudaMemsetParamsV2 cudaMemsetParams
#define cudaHostNodeParamsV2 cudaHostNodeParams
#define cudaMemAllocNodeParamsV2 cudaMemAllocNodeParams
struct cudaGraphNodeParams {
    enum cudaGraphNodeType type;
    __extension__ union {
        long long reserved[29];
        struct cudaKernelNodeParams kernel;
        struct cudaMemcpyNodeParams memcpy;
        struct cudaMemsetParams memset;
        struct cudaHostNodeParams host;
        struct cudaChildGraphNodeParams graph;
        struct cudaEventWaitNodeParams eventWait;
        struct cudaEventRecordNodeParams eventRecord;
        struct cudaMemAllocNodeParams alloc;
        struct cudaMemFreeNodeParams free;
        struct cudaConditionalNodeParams conditional;
    };
};
typedef struct cudaGraphInstantiateParams_st {
    unsigned long long flags;
    cudaStream_t uploadStream;
    cudaGraphNode_t errNode_out;
    cudaGraphInstantiateResult result_out;
} cudaGraphInstantiateParams;
typedef struct cudaGraphExecUpdateResultInfo_st {
    enum cudaGraphExecUpdateResult result;
    cudaGraphNode_t errorNode, errorFromNode;
} cudaGraphExecUpdateResultInfo;
#define cudaKernelNodeAttrID cudaLaunchAttributeID
#define cudaKernelNodeAttrValue cudaLaunchAttributeValue
#define cudaKernelNodeAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaKernelNodeAttributeCooperative cudaLaunchAttributeCooperative
#define cudaKernelNodeAttributePriority cudaLaunchAttributePriority

/* It can only let a node start sooner, so it is ignored, and reads as zero. */
typedef struct cudaGraphEdgeData_st {
    unsigned char from_port, to_port, type, reserved[5];
} cudaGraphEdgeData;
enum { cudaGraphDependencyTypeDefault, cudaGraphDependencyTypeProgrammatic };
enum {
    cudaGraphKernelNodePortDefault, cudaGraphKernelNodePortProgrammatic,
    cudaGraphKernelNodePortLaunchCompletion
};
// clang-format on

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Capture ---- */

GW_IMPL_CALL cudaStreamBeginCapture(cudaStream_t stream,
                                    enum cudaStreamCaptureMode mode GW_IMPL_OR(cudaStreamCaptureModeGlobal));
GW_IMPL_CALL cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                           const cudaGraphNode_t *dependencies, const cudaGraphEdgeData *data,
                                           size_t count, enum cudaStreamCaptureMode mode);
GW_IMPL_CALL cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);
GW_IMPL_CALL cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status);
GW_IMPL_CALL cudaStreamGetCaptureInfo_v2(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                         unsigned long long *id GW_IMPL_OR(0),
                                         cudaGraph_t *graph GW_IMPL_OR(0),
                                         const cudaGraphNode_t **dependencies GW_IMPL_OR(0),
                                         size_t *count GW_IMPL_OR(0));
GW_IMPL_CALL cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *dependencies,
                                                 size_t count, unsigned flags GW_IMPL_OR(0));
GW_IMPL_CALL cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode);

/* ---- Graphs ---- */

GW_IMPL_CALL cudaGraphCreate(cudaGraph_t *graph, unsigned flags);
GW_IMPL_CALL cudaGraphDestroy(cudaGraph_t graph);
GW_IMPL_CALL cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph);
GW_IMPL_CALL cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t node, cudaGraph_t clone);
GW_IMPL_CALL cudaGraphDestroyNode(cudaGraphNode_t node);
GW_IMPL_CALL cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                      const cudaGraphNode_t *to, size_t count);
GW_IMPL_CALL cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                         const cudaGraphNode_t *to, size_t count);
GW_IMPL_CALL cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
GW_IMPL_CALL cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
GW_IMPL_CALL cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count);
GW_IMPL_CALL cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count);
GW_IMPL_CALL cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count);
GW_IMPL_CALL cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type);
GW_IMPL_CALL cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags);

/* ---- Nodes ---- */

#define GW_IMPL_NEW_NODE \
    cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count
/* The calls that add a node, change it in its graph, and change it in an executable. */
#define GW_IMPL_NODE_CALLS(add, set, ...)                           \
    GW_IMPL_CALL cudaGraphAdd##add(GW_IMPL_NEW_NODE, __VA_ARGS__);  \
    GW_IMPL_CALL cudaGraph##set(cudaGraphNode_t node, __VA_ARGS__); \
    GW_IMPL_CALL cudaGraphExec##set(cudaGraphExec_t executable, cudaGraphNode_t node, __VA_ARGS__);

GW_IMPL_NODE_CALLS(Node, NodeSetParams, struct cudaGraphNodeParams *params)
GW_IMPL_NODE_CALLS(KernelNode, KernelNodeSetParams, const struct cudaKernelNodeParams *params)
GW_IMPL_NODE_CALLS(MemcpyNode, MemcpyNodeSetParams, const struct cudaMemcpy3DParms *params)
GW_IMPL_NODE_CALLS(MemcpyNode1D, MemcpyNodeSetParams1D, void *to, const void *from, size_t bytes,
                   enum cudaMemcpyKind kind)
GW_IMPL_NODE_CALLS(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol, const void *symbol, const void *from,
                   size_t bytes, size_t offset, enum cudaMemcpyKind kind)
GW_IMPL_NODE_CALLS(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol, void *to, const void *symbol,
                   size_t bytes, size_t offset, enum cudaMemcpyKind kind)
GW_IMPL_NODE_CALLS(MemsetNode, MemsetNodeSetParams, const struct cudaMemsetParams *params)
GW_IMPL_NODE_CALLS(HostNode, HostNodeSetParams, const struct cudaHostNodeParams *params)
GW_IMPL_NODE_CALLS(EventRecordNode, EventRecordNodeSetEvent, cudaEvent_t event)
GW_IMPL_NODE_CALLS(EventWaitNode, EventWaitNodeSetEvent, cudaEvent_t event)
GW_IMPL_CALL cudaGraphAddEmptyNode(GW_IMPL_NEW_NODE);
GW_IMPL_CALL cudaGraphAddChildGraphNode(GW_IMPL_NEW_NODE, cudaGraph_t child);
GW_IMPL_CALL cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  cudaGraph_t child);
GW_IMPL_CALL cudaGraphAddMemAllocNode(GW_IMPL_NEW_NODE, struct cudaMemAllocNodeParams *params);
GW_IMPL_CALL cudaGraphAddMemFreeNode(GW_IMPL_NEW_NODE, void *pointer);
GW_IMPL_CALL cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                              unsigned first_value GW_IMPL_OR(0),
                                              unsigned flags GW_IMPL_OR(0));

GW_IMPL_CALL cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *params);
GW_IMPL_CALL cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *params);
GW_IMPL_CALL cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *params);
GW_IMPL_CALL cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *params);
GW_IMPL_CALL cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event);
GW_IMPL_CALL cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event);
GW_IMPL_CALL cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child);
GW_IMPL_CALL cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, struct cudaMemAllocNodeParams *params);
GW_IMPL_CALL cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer);
GW_IMPL_CALL cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                             cudaLaunchAttributeValue *value);
GW_IMPL_CALL cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                             const cudaLaunchAttributeValue *value);

GW_IMPL_CALL cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                            void *value);
GW_IMPL_CALL cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                            void *value);
GW_IMPL_CALL cudaDeviceGraphMemTrim(int device);

/* ---- Executables ---- */

GW_IMPL_CALL cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           unsigned long long flags GW_IMPL_OR(0));
GW_IMPL_CALL cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                            cudaGraphInstantiateParams *params);
GW_IMPL_CALL cudaGraphExecDestroy(cudaGraphExec_t executable);
GW_IMPL_CALL cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags);
GW_IMPL_CALL cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                 cudaGraphExecUpdateResultInfo *info);
GW_IMPL_CALL cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled);
GW_IMPL_CALL cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *is_enabled);
GW_IMPL_CALL cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream);
GW_IMPL_CALL cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#ifdef GW_IMPL_TARGET_NEUTRAL
static inline __device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value)
{
    gw_atomic_store((uint32_t *)handle, value);
}
#endif

/* ---- Other releases' forms ---- */

// clang-format off
/* C++ also has each as an overload of the call's plain name. */
#ifdef __cplusplus
#define GW_IMPL_FORM(plain, name, parameters, ...)                    \
    static inline cudaError_t name parameters { return __VA_ARGS__; } \
    extern "C++" { static inline cudaError_t plain parameters { return __VA_ARGS__; } }
#else
#define GW_IMPL_FORM(plain, name, parameters, ...) \
    static __inline__ cudaError_t name parameters { return __VA_ARGS__; }
#endif

static __inline__ cudaError_t gw_impl_update(cudaGraphExec_t executable, cudaGraph_t graph,
                                             cudaGraphNode_t *culprit, enum cudaGraphExecUpdateResult *result)
{
    cudaGraphExecUpdateResultInfo info;
    const cudaError_t error = cudaGraphExecUpdate(executable, graph, &info);
    if (culprit) *culprit = info.errorNode;
    if (result) *result = info.result;
    return error;
}
static __inline__ void gw_impl_clear(void *start, size_t bytes)
{ if (start) __builtin_memset(start, 0, bytes); }
#define GW_IMPL_CLEAR_EDGES gw_impl_clear(data, count ? *count * sizeof *data : 0)

/* CUDA 11's, and HIP's. */
GW_IMPL_FORM(cudaGraphInstantiate, hipGraphInstantiate,
    (cudaGraphExec_t *executable, cudaGraph_t graph, cudaGraphNode_t *culprit, char *log, size_t log_bytes),
    gw_impl_clear(culprit, sizeof(cudaGraphNode_t)), gw_impl_clear(log, log_bytes > 0),
    cudaGraphInstantiateWithFlags(executable, graph, 0))
GW_IMPL_FORM(cudaGraphExecUpdate, hipGraphExecUpdate,
    (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t *culprit,
     enum cudaGraphExecUpdateResult *result),
    gw_impl_update(executable, graph, culprit, result))
GW_IMPL_FORM(cudaStreamGetCaptureInfo, hipStreamGetCaptureInfo,
    (cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id GW_IMPL_OR(0)),
    cudaStreamGetCaptureInfo_v2(stream, status, id, 0, 0, 0))

/* CUDA 13's. */
GW_IMPL_FORM(cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_v3,
    (cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id, cudaGraph_t *graph,
     const cudaGraphNode_t **dependencies, const cudaGraphEdgeData **data, size_t *count),
    gw_impl_clear(data, sizeof(void *)),
    cudaStreamGetCaptureInfo_v2(stream, status, id, graph, dependencies, count))
GW_IMPL_FORM(cudaStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies_v2,
    (cudaStream_t stream, cudaGraphNode_t *nodes, const cudaGraphEdgeData *data, size_t count,
     unsigned flags),
    (void)data, cudaStreamUpdateCaptureDependencies(stream, nodes, count, flags))
GW_IMPL_FORM(cudaGraphAddNode, cudaGraphAddNode_v2,
    (cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
     const cudaGraphEdgeData *data, size_t count, struct cudaGraphNodeParams *params),
    (void)data, cudaGraphAddNode(node, graph, dependencies, count, params))
#define GW_IMPL_CHANGE_EDGES(name) GW_IMPL_FORM(name, name##_v2, \
    (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, \
     const cudaGraphEdgeData *data, size_t count), \
    (void)data, name(graph, from, to, count))
GW_IMPL_CHANGE_EDGES(cudaGraphAddDependencies)
GW_IMPL_CHANGE_EDGES(cudaGraphRemoveDependencies)
GW_IMPL_FORM(cudaGraphGetEdges, cudaGraphGetEdges_v2,
    (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, cudaGraphEdgeData *data, size_t *count),
    GW_IMPL_CLEAR_EDGES, cudaGraphGetEdges(graph, from, to, count))
#define GW_IMPL_GET_NEIGHBOURS(name) GW_IMPL_FORM(name, name##_v2, \
    (cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *data, size_t *count), \
    GW_IMPL_CLEAR_EDGES, name(node, nodes, count))
GW_IMPL_GET_NEIGHBOURS(cudaGraphNodeGetDependencies)
GW_IMPL_GET_NEIGHBOURS(cudaGraphNodeGetDependentNodes)

#ifndef __cplusplus
/* C picks by the number of arguments. */
#define GW_IMPL_EIGHTH(a, b, c, d, e, f, g, h, ...) h
#define cudaGraphInstantiate(...) \
    GW_IMPL_EIGHTH(__VA_ARGS__, , , hipGraphInstantiate, , cudaGraphInstantiateWithFlags, , )(__VA_ARGS__)
#define cudaGraphExecUpdate(...) \
    GW_IMPL_EIGHTH(__VA_ARGS__, , , , hipGraphExecUpdate, cudaGraphExecUpdate, , )(__VA_ARGS__)
#define cudaStreamGetCaptureInfo(...) GW_IMPL_EIGHTH(__VA_ARGS__, cudaStreamGetCaptureInfo_v3, \
    cudaStreamGetCaptureInfo_v2, , , hipStreamGetCaptureInfo, , )(__VA_ARGS__)
#else
extern "C++" {
static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                               unsigned long long flags = 0)
{ return cudaGraphInstantiateWithFlags(executable, graph, flags); }
static inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
    unsigned long long *id, cudaGraph_t *graph, const cudaGraphNode_t **dependencies = 0, size_t *count = 0)
{ return cudaStreamGetCaptureInfo_v2(stream, status, id, graph, dependencies, count); }

/* `first` declares the arguments that precede the copy's own, and the rest names them. */
#define GW_IMPL_SYMBOL_FORMS(name, first, ...) \
    GW_IMPL_TYPED name##ToSymbol(GW_IMPL_UNPACK first, T &&symbol, const void *from, size_t bytes, \
                                 size_t offset, cudaMemcpyKind kind) \
    { return name##ToSymbol(__VA_ARGS__, GW_IMPL_SYMBOL, from, bytes, offset, kind); } \
    GW_IMPL_TYPED name##FromSymbol(GW_IMPL_UNPACK first, void *to, T &&symbol, size_t bytes, size_t offset, \
                                   cudaMemcpyKind kind) \
    { return name##FromSymbol(__VA_ARGS__, to, GW_IMPL_SYMBOL, bytes, offset, kind); }
#define GW_IMPL_UNPACK(...) __VA_ARGS__
GW_IMPL_SYMBOL_FORMS(cudaGraphAddMemcpyNode, (GW_IMPL_NEW_NODE), node, graph, dependencies, count)
GW_IMPL_SYMBOL_FORMS(cudaGraphMemcpyNodeSetParams, (cudaGraphNode_t node), node)
GW_IMPL_SYMBOL_FORMS(cudaGraphExecMemcpyNodeSetParams, (cudaGraphExec_t executable, cudaGraphNode_t node),
                     executable, node)
}
#endif
// clang-format on

#endif

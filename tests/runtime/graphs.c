/* Graphs from C. tests/programs/graphs.cu has the rules of capture, and what needs the compiler. */
#include "checks.h"

#include <gridwork/runtime/hip.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static cudaGraph_t new_graph(void)
{
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

static cudaStream_t new_capture(void)
{
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    return stream;
}

static cudaGraph_t end_capture(cudaStream_t stream)
{
    cudaGraph_t graph;
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

/* Destroys the graph. */
static cudaGraphExec_t instantiate(cudaGraph_t graph)
{
    cudaGraphExec_t ready;
    OK(cudaGraphInstantiate(&ready, graph, 0));
    OK(cudaGraphDestroy(graph));
    return ready;
}

/* Waits for it, and destroys it. */
static void run_once(cudaGraph_t graph)
{
    cudaGraphExec_t ready = instantiate(graph);
    OK(cudaGraphLaunch(ready, NULL));
    OK(cudaDeviceSynchronize());
    OK(cudaGraphExecDestroy(ready));
}

#define ADDITION(data, amount)                         \
    (&(struct cudaKernelNodeParams){(void *)&add_name, \
                                    {1, 1, 1},         \
                                    {ITEMS, 1, 1},     \
                                    .kernelParams =    \
                                        (void *[]){&(char){1}, &(int *){data}, &(short){amount}}})

static cudaGraphNode_t add_addition(cudaGraph_t graph, cudaGraphNode_t before, int *data, short amount)
{
    cudaGraphNode_t node;
    OK(cudaGraphAddKernelNode(&node, graph, &before, before != NULL, ADDITION(data, amount)));
    return node;
}

static void negate_first(void *values)
{
    *(int *)values *= -1;
}

TEST(a_launch_is_refused_once_a_pointer_argument_was_freed)
{
    int *data;
    OK(cudaMalloc((void **)&data, BYTES));
    cudaGraph_t graph = new_graph();
    add_addition(graph, NULL, data, 1);
    cudaGraphExec_t ready = instantiate(graph);
    OK(cudaFree(data));
    REFUSED(cudaGraphLaunch(ready, NULL), cudaErrorInvalidValue);
    OK(cudaGraphExecDestroy(ready));
}

TEST(a_capture_runs_nothing_and_each_replay_reads_host_memory)
{
    static int registered[ITEMS];
    int *const data = new_zeros(), pageable[ITEMS];
    int *const hosts[] = {pageable, new_pinned(), registered};
    for (int i = 0; i < 3; i++) {
        int *const host = memset(hosts[i], 0, BYTES);
        if (host == registered) OK(cudaHostRegister(registered, BYTES, 0));
        cudaStream_t stream = new_capture();
        OK(cudaLaunchHostFunc(stream, negate_first, host));
        OK(cudaMemcpyAsync(data, host, BYTES, cudaMemcpyHostToDevice, stream));
        OK(add_on(stream, data, 2));
        OK(cudaMemsetAsync(data + 1, 0, sizeof(int), stream));
        OK(cudaMemcpyAsync(host, data, BYTES, cudaMemcpyDeviceToHost, stream));
        if (host == registered) OK(add_on(stream, host, 0));
        cudaGraphExec_t ready = instantiate(end_capture(stream));
        OK(cudaStreamSynchronize(stream));
        CHECK_EQ(host[2], 0);
        for (int trip = 1; trip <= 2; trip++) {
            host[0] = 10 * trip;
            OK(cudaGraphLaunch(ready, stream));
            OK(cudaStreamSynchronize(stream));
            CHECK(host[0] == 2 - 10 * trip && host[1] == 0 && host[2] == 2 * trip);
        }
        OK(cudaGraphExecDestroy(ready));
    }
}

TEST(launches_of_one_executable_follow_one_another_and_can_be_captured)
{
    int *const data = new_zeros();
    cudaGraph_t graph = new_graph();
    add_addition(graph, NULL, data, 1);
    cudaGraphExec_t ready = instantiate(graph);
    cudaStream_t first = new_stream(cudaStreamNonBlocking), second = new_capture();
    OK(cudaGraphLaunch(ready, second));
    OK(cudaGraphLaunch(ready, second));
    graph = end_capture(second);
    OK(cudaGraphLaunch(ready, first));
    OK(cudaGraphLaunch(ready, second));
    OK(cudaStreamSynchronize(second));
    CHECK_EQ(last_of(data), 2);
    OK(cudaGraphExecDestroy(ready));
    run_once(graph);
    CHECK_EQ(last_of(data), 4);
}

/* Each node copies its word from that of a node it follows, and edges point against the order of adding. */
TEST(a_large_graph_keeps_every_edge)
{
    enum { NODES = 600, ROOTS = 300 };
    static cudaGraphNode_t nodes[NODES];
    static int words[NODES + 1] = {[NODES] = 7};
    int *data;
    OK(cudaMalloc((void **)&data, sizeof words));
    OK(cudaMemcpy(data, words, sizeof words, cudaMemcpyDefault));
    cudaGraph_t graph = new_graph();
    for (int i = 0; i < NODES; i++) {
        const int source = i >= NODES - ROOTS ? NODES : i + 1 + i * 7 % 5;
        OK(cudaGraphAddMemcpyNode1D(&nodes[i], graph, NULL, 0, data + i, data + source, sizeof(int),
                                    cudaMemcpyDefault));
    }
    for (int i = 0; i < NODES - ROOTS; i++) {
        OK(cudaGraphAddDependencies(graph, &nodes[i + 1 + i * 7 % 5], &nodes[i], 1));
        if (i % 3) OK(cudaGraphAddDependencies(graph, &nodes[i + 6 + i % 11], &nodes[i], 1));
    }
    run_once(graph);
    OK(cudaMemcpy(words, data, sizeof words, cudaMemcpyDefault));
    for (int i = 0; i < NODES; i++) CHECK_EQ(words[i], 7);
}

TEST(a_graph_is_described_edited_and_cloned)
{
    int *const data = new_zeros();
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t first = add_addition(graph, NULL, data, 1), second = add_addition(graph, first, data, 2);
    cudaGraphNode_t last, copy, found[3], to[3];
    size_t count = 3;
    OK(cudaGraphAddEmptyNode(&last, graph, (cudaGraphNode_t[]){first, second}, 2));
    OK(cudaGraphGetRootNodes(graph, found, &count));
    CHECK(count == 1 && found[0] == first && !found[1]);
    OK(cudaGraphNodeGetDependentNodes(first, NULL, &count));
    CHECK_EQ(count, 2);
    REFUSED(cudaGraphAddDependencies(graph, &first, &last, 1), cudaErrorInvalidValue);
    OK(cudaGraphRemoveDependencies(graph, &first, &last, 1));
    OK(cudaGraphGetEdges(graph, found, to, &count));
    CHECK(count == 2 && found[1] == second && to[1] == last);

    OK(cudaGraphAddDependencies(graph, &last, &first, 1));
    REFUSED(cudaGraphInstantiate(&(cudaGraphExec_t){NULL}, graph, NULL, NULL, 0), cudaErrorInvalidValue);
    OK(cudaGraphDestroyNode(last));
    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphNodeFindInClone(&copy, second, clone));
    REFUSED(cudaGraphAddEmptyNode(&last, graph, &copy, 1), cudaErrorInvalidValue);
    struct cudaKernelNodeParams params;
    OK(cudaGraphKernelNodeGetParams(copy, &params));
    CHECK_EQ(*(short *)params.kernelParams[2], 2);
    params.kernelParams[2] = &(short){20};
    OK(cudaGraphKernelNodeSetParams(copy, &params));
    REFUSED(cudaGraphHostNodeGetParams(copy, &(struct cudaHostNodeParams){0}), cudaErrorInvalidValue);
    OK(cudaGraphAddChildGraphNode(&last, graph, &second, 1, clone));
    OK(cudaGraphDestroy(clone));

    char path[] = "/tmp/gridwork-graph-XXXXXX", text[512] = "";
    const int file = mkstemp(path);
    OK(cudaGraphDebugDotPrint(graph, path, cudaGraphDebugDotFlagsVerbose));
    CHECK(unlink(path) == 0 && read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    CHECK_CONTAINS(text, "[label=\"add\\n<<<(1, 1, 1), (64, 1, 1), 0>>>\"];\nnode_");
    run_once(graph);
    CHECK_EQ(last_of(data), 1 + 2 + 1 + 20);
}

TEST(an_executable_changes_apart_from_its_graph)
{
    int *const data = new_zeros();
    hipGraph_t graph = new_graph(), other = new_graph();
    hipGraphNode_t first = add_addition(graph, NULL, data, 1), second = add_addition(graph, first, data, 2),
                   culprit;
    hipGraphExec_t ready;
    hipGraphExecUpdateResult result;
    OK(hipGraphInstantiate(&ready, graph, NULL, NULL, 0));
    OK(hipGraphLaunch(ready, NULL));
    OK(hipGraphExecKernelNodeSetParams(ready, second, ADDITION(data, 10)));
    OK(hipGraphNodeSetEnabled(ready, first, 0));
    for (int i = 0; i < 3; i++) OK(hipGraphLaunch(ready, NULL));
    CHECK_EQ(last_of(data), 3 + 30);

    hipGraphNode_t root = add_addition(other, NULL, data, 1000), next = add_addition(other, NULL, data, 100);
    REFUSED(hipGraphExecKernelNodeSetParams(ready, root, ADDITION(data, 1)), hipErrorInvalidValue);
    REFUSED(hipGraphExecUpdate(ready, other, &culprit, &result), hipErrorGraphExecUpdateFailure);
    CHECK(result == hipGraphExecUpdateErrorTopologyChanged && culprit == next);
    OK(hipGraphAddDependencies(other, &root, &next, 1));
    OK(cudaGraphExecUpdate(ready, other, &(cudaGraphExecUpdateResultInfo){0}));
    OK(hipGraphDestroy(other));
    OK(hipGraphLaunch(ready, NULL));
    OK(hipGraphExecKernelNodeSetParams(ready, second, ADDITION(data, 4)));
    OK(hipGraphLaunch(ready, NULL));
    OK(hipGraphExecDestroy(ready));
    run_once(graph);
    CHECK_EQ(last_of(data), 33 + 100 + 4 + 3);
}

TEST(a_set_node_spreads_a_wide_element_over_a_rectangle)
{
    int *const data = new_zeros();
    uint16_t got[8][16];
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    struct cudaMemsetParams set = {data, sizeof *got, 0x1234, .elementSize = 2, .width = 11, .height = 9};
    REFUSED(cudaGraphAddMemsetNode(&node, graph, NULL, 0, &set), cudaErrorInvalidValue);
    set.height = 7;
    OK(cudaGraphAddMemsetNode(&node, graph, NULL, 0, &set));
    run_once(graph);
    OK(cudaMemcpy(got, data, BYTES, cudaMemcpyDefault));
    for (int i = 0; i < 8 * 16; i++) CHECK_EQ(got[i / 16][i % 16], i / 16 < 7 && i % 16 < 11 ? 0x1234 : 0);
}

TEST(event_nodes_order_a_graph_with_other_streams)
{
    int *const data = new_zeros(), *const pinned = new_pinned();
    cudaEvent_t before, after;
    OK(cudaEventCreate(&before));
    OK(cudaEventCreate(&after));
    cudaStream_t outside = new_stream(cudaStreamNonBlocking), stream = new_capture();
    OK(cudaStreamWaitEvent(stream, before, cudaEventWaitExternal));
    OK(add_on(stream, data, 2));
    OK(cudaEventRecordWithFlags(after, stream, cudaEventRecordExternal));
    cudaGraph_t child = end_capture(stream), graph = new_graph();
    OK(cudaGraphAddChildGraphNode(&(cudaGraphNode_t){NULL}, graph, NULL, 0, child));
    OK(cudaGraphDestroy(child));
    cudaGraphExec_t ready = instantiate(graph);
    OK(add_on(outside, data, 4));
    OK(cudaEventRecord(before, outside));
    OK(cudaGraphLaunch(ready, stream));
    OK(cudaStreamWaitEvent(outside, after, 0));
    OK(cudaMemcpyAsync(pinned, data, BYTES, cudaMemcpyDefault, outside));
    OK(cudaStreamSynchronize(outside));
    CHECK_EQ(pinned[0], 6);
    OK(cudaGraphExecDestroy(ready));
    OK(cudaEventDestroy(before));
    OK(cudaEventDestroy(after));
}

static uint64_t graph_bytes(enum cudaGraphMemAttributeType attribute)
{
    uint64_t bytes;
    OK(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
    return bytes;
}

TEST(a_graphs_memory_is_reused_counted_and_outlives_it)
{
    void *first, *beside, *second;
    cudaStream_t stream = new_capture();
    OK(cudaMallocAsync(&first, BYTES, stream));
    OK(cudaMallocAsync(&beside, BYTES, stream));
    OK(cudaFreeAsync(first, stream));
    OK(cudaMallocAsync(&second, BYTES, stream));
    OK(cudaFreeAsync(beside, stream));
    OK(cudaMemsetAsync(second, 1, BYTES, stream));
    CHECK(first == second && first != beside);
    cudaGraphExec_t ready = instantiate(end_capture(stream));
    REFUSED(cudaFree(second), cudaErrorInvalidValue);
    CHECK_EQ(graph_bytes(cudaGraphMemAttrUsedMemCurrent), 0);
    OK(cudaGraphLaunch(ready, NULL));
    OK(cudaDeviceGraphMemTrim(0));
    CHECK(graph_bytes(cudaGraphMemAttrUsedMemCurrent) == BYTES &&
          graph_bytes(cudaGraphMemAttrUsedMemHigh) == 2UL * BYTES);
    OK(cudaGraphExecDestroy(ready));
    CHECK_EQ(last_of(second), 0x01010101);

    cudaGraph_t graph = new_graph();
    REFUSED(cudaGraphAddMemFreeNode(&(cudaGraphNode_t){NULL}, graph, NULL, 0, new_zeros()),
            cudaErrorInvalidValue);
    OK(cudaGraphAddMemFreeNode(&(cudaGraphNode_t){NULL}, graph, NULL, 0, second));
    run_once(graph);
    CHECK_EQ(graph_bytes(cudaGraphMemAttrReservedMemCurrent), 0);
}

static void *allocate(void *error)
{
    *(cudaError_t *)error = cudaMalloc(&(void *){NULL}, 1);
    return NULL;
}

TEST(a_captures_mode_says_which_threads_it_binds)
{
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    for (int is_global = 0; is_global < 2; is_global++) {
        pthread_t thread;
        cudaError_t error = cudaErrorUnknown;
        OK(cudaStreamBeginCapture(stream, is_global ? cudaStreamCaptureModeGlobal
                                                    : cudaStreamCaptureModeThreadLocal));
        CHECK(pthread_create(&thread, NULL, allocate, &error) == 0 && pthread_join(thread, NULL) == 0);
        CHECK_EQ(error, is_global ? cudaErrorStreamCaptureUnsupported : cudaSuccess);
        REFUSED(cudaStreamEndCapture(stream, NULL),
                is_global ? cudaErrorStreamCaptureInvalidated : cudaSuccess);
    }
}

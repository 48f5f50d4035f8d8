/* Cooperative launches, captures and graphs. NVIDIA's nvcc 13 accepts it too. */
#include "expect.h"

#include <cooperative_groups.h>

/* It also clears the last error. */
#define GIVES(call, error) gives(call, error, __LINE__)
#define OK(call) GIVES(call, cudaSuccess)

static void gives(cudaError_t got, cudaError_t wanted, int line)
{
    if (got != wanted) failures++, fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(got));
    cudaGetLastError();
}

enum { BLOCKS = 3, THREADS = 32, COUNT = BLOCKS * THREADS };

__device__ int ring[COUNT], total;
static cudaStream_t first, second;
static cudaEvent_t event;

/* Moves each number on to the next block, twice. */
__global__ void pass_on()
{
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int own = grid.thread_rank();
    for (int trip = 0; trip < 2; trip++) {
        ring[(grid.thread_rank() + THREADS) % COUNT] = own;
        grid.sync();
        own = ring[grid.thread_rank()];
        grid.sync();
    }
    atomicAdd(&total, blockIdx.x == 0 ? own : 0);
}

__global__ void add(int amount)
{
    atomicAdd(&total, amount);
}

struct job {
    int amount;
    void *unused;
};

__device__ void add_rank(cooperative_groups::thread_group group, int amount)
{
    atomicAdd(&total, group.thread_rank() == group.size() - 1 ? amount * group.size() : 0);
}

/* Its grid never syncs, so any launch will do. */
__global__ void run_job(job work)
{
    add_rank(cooperative_groups::this_grid(), work.amount);
}

__global__ void decide(cudaGraphConditionalHandle handle, int limit)
{
    cudaGraphSetConditional(handle, total < limit);
}

static int take_total()
{
    int value = -1;
    const int zero = 0;
    OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    OK(cudaMemcpyToSymbol(total, &zero, sizeof zero));
    return value;
}

static void begin(cudaStream_t stream = first)
{
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

static cudaGraph_t end(cudaError_t error = cudaSuccess, int line = __builtin_LINE())
{
    cudaGraph_t graph = nullptr;
    gives(cudaStreamEndCapture(first, &graph), error, line);
    EXPECT(!graph == (error != cudaSuccess));
    return graph;
}

static void fork_second()
{
    OK(cudaEventRecord(event, first));
    OK(cudaStreamWaitEvent(second, event));
}

/* Gives the total of two launches, and destroys the graph. */
static int run_twice(cudaGraph_t graph, unsigned long long flags = 0)
{
    cudaGraphExec_t ready;
    OK(cudaGraphInstantiate(&ready, graph, flags));
    OK(cudaGraphDestroy(graph));
    for (int i = 0; i < 2; i++) OK(cudaGraphLaunch(ready, first));
    const int value = take_total();
    OK(cudaGraphExecDestroy(ready));
    return value;
}

static void test_cooperative_launches()
{
    const int middle_block = THREADS * (3 * THREADS - 1) / 2;
    cudaDeviceProp device;
    int blocks = 0, amount = 1;
    void *arguments[] = {&amount};
    OK(cudaGetDeviceProperties(&device, 0));
    OK(cudaLaunchCooperativeKernel(pass_on, BLOCKS, THREADS, nullptr));
    EXPECT(device.cooperativeLaunch && take_total() == middle_block);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, THREADS, 0));
    blocks *= device.multiProcessorCount;
    GIVES(cudaLaunchCooperativeKernel(add, blocks + 1, THREADS, arguments),
          cudaErrorCooperativeLaunchTooLarge);
    OK(cudaLaunchCooperativeKernel(add, blocks, THREADS, arguments));
    EXPECT(take_total() == blocks * THREADS);

    cudaLaunchAttribute together = {cudaLaunchAttributeCooperative};
    together.val.cooperative = 1;
    const cudaLaunchConfig_t launch = {BLOCKS, THREADS, 0, first, &together, 1};
    begin();
    OK(cudaLaunchKernelEx(&launch, pass_on));
    EXPECT(run_twice(end()) == 2 * middle_block);
}

static void test_branches()
{
    static int start = 5;
    size_t nodes = 0, edges = 0;
    begin();
    OK(cudaMemcpyToSymbolAsync(total, &start, sizeof start, 0, cudaMemcpyHostToDevice, first));
    fork_second();
    add<<<1, 1, 0, first>>>(1);
    add<<<1, 1, 0, second>>>(10);
    OK(cudaEventRecord(event, second));
    OK(cudaStreamWaitEvent(first, event));
    add<<<1, 1, 0, first>>>(100);
    const cudaGraph_t graph = end();
    OK(cudaGraphGetNodes(graph, nullptr, &nodes));
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    EXPECT(nodes == 4 && edges == 4 && take_total() == 0);
    start = 1000;
    EXPECT(run_twice(graph) == 1111);
}

static void test_a_freed_pointer_that_nothing_follows()
{
    job work = {2};
    cudaGraphExec_t ready;
    OK(cudaMalloc(&work.unused, 4));
    begin();
    run_job<<<BLOCKS, THREADS, 0, first>>>(work);
    const cudaGraph_t graph = end();
    OK(cudaGraphInstantiate(&ready, graph, 0));
    OK(cudaFree(work.unused));
    OK(cudaGraphLaunch(ready, first));
    EXPECT(take_total() == 2 * COUNT);
    OK(cudaGraphExecDestroy(ready));
    OK(cudaGraphDestroy(graph));
}

static void test_rules_of_capture()
{
    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    void *memory;
    GIVES(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
    end(cudaErrorIllegalState);

    begin();
    GIVES(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal), cudaErrorIllegalState);
    GIVES(cudaStreamIsCapturing(0, &status), cudaErrorStreamCaptureImplicit);
    GIVES(cudaStreamSynchronize(first), cudaErrorStreamCaptureUnsupported);
    OK(cudaStreamIsCapturing(first, &status));
    EXPECT(status == cudaStreamCaptureStatusInvalidated);
    add<<<1, 1, 0, first>>>(1);
    GIVES(cudaGetLastError(), cudaErrorStreamCaptureInvalidated);
    end(cudaErrorStreamCaptureInvalidated);

#define SPOILS(call, error) begin(), GIVES(call, error), end(cudaErrorStreamCaptureInvalidated)
    SPOILS(cudaStreamQuery(first), cudaErrorStreamCaptureUnsupported);
    SPOILS(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
    SPOILS(cudaMalloc(&memory, 4), cudaErrorStreamCaptureUnsupported);
    SPOILS((add<<<1, 1>>>(1), cudaGetLastError()), cudaErrorStreamCaptureImplicit);
    SPOILS((fork_second(), cudaEventQuery(event)), cudaErrorCapturedEvent);
    SPOILS((fork_second(), cudaStreamEndCapture(second, &graph)), cudaErrorStreamCaptureUnmatched);
    add<<<1, 1, 0, second>>>(2);
    OK(cudaEventRecord(event, second));
    SPOILS(cudaStreamWaitEvent(first, event), cudaErrorStreamCaptureIsolation);
    begin(second);
    OK(cudaEventRecord(event, second));
    SPOILS(cudaStreamWaitEvent(first, event), cudaErrorStreamCaptureMerge);
    GIVES(cudaStreamEndCapture(second, &graph), cudaErrorStreamCaptureInvalidated);

    begin();
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    OK(cudaMalloc(&memory, 4));
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    fork_second();
    add<<<1, 1, 0, second>>>(1);
    end(cudaErrorStreamCaptureUnjoined);
    OK(cudaFree(memory));
    add<<<1, 1, 0, second>>>(4);
    EXPECT(take_total() == 2 + 4);
}

static void test_memory_nodes()
{
    int *memory;
    cudaGraphExec_t ready;
    begin();
    OK(cudaMallocAsync(&memory, sizeof *memory, first));
    OK(cudaMemsetAsync(memory, 1, sizeof *memory, first));
    OK(cudaMemcpyToSymbolAsync(total, memory, sizeof *memory, 0, cudaMemcpyDeviceToDevice, first));
    cudaGraph_t graph = end(), clone;
    GIVES(cudaGraphClone(&clone, graph), cudaErrorNotSupported);
    OK(cudaGraphInstantiate(&ready, graph));
    OK(cudaGraphLaunch(ready, first));
    GIVES(cudaGraphLaunch(ready, first), cudaErrorInvalidValue);
    OK(cudaFreeAsync(memory, first));
    OK(cudaGraphLaunch(ready, first));
    EXPECT(take_total() == 0x01010101);
    OK(cudaFree(memory));
    OK(cudaGraphExecDestroy(ready));
    EXPECT(run_twice(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch) == 0x01010101);
    OK(cudaFree(memory));
}

/* The condition is whether the total is below `limit`. Body i adds 10 to the power i. */
static int run_conditional(cudaGraphConditionalNodeType type, unsigned size, int limit)
{
    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t *ends;
    size_t count;
    cudaGraphNode_t node;
    cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
    params.conditional.type = type;
    params.conditional.size = size;
    begin();
    OK(cudaStreamGetCaptureInfo(first, &status, nullptr, &graph));
    OK(cudaGraphConditionalHandleCreate(&params.conditional.handle, graph));
    decide<<<1, 1, 0, first>>>(params.conditional.handle, limit);
    OK(cudaStreamGetCaptureInfo(first, &status, nullptr, nullptr, &ends, nullptr, &count));
    OK(cudaGraphAddNode(&node, graph, ends, nullptr, count, &params));
    OK(cudaStreamUpdateCaptureDependencies(first, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
    add<<<1, 1, 0, first>>>(1000);
    end();
    for (unsigned i = 0, amount = 1; i < size; i++, amount *= 10) {
        OK(cudaStreamBeginCaptureToGraph(first, params.conditional.phGraph_out[i], nullptr, nullptr, 0,
                                         cudaStreamCaptureModeGlobal));
        add<<<1, 1, 0, first>>>(amount);
        decide<<<1, 1, 0, first>>>(params.conditional.handle, limit);
        end();
    }
    return run_twice(graph);
}

int main()
{
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreate(&second));
    OK(cudaEventCreate(&event));
    test_cooperative_launches();
    test_branches();
    test_a_freed_pointer_that_nothing_follows();
    test_rules_of_capture();
    test_memory_nodes();
    EXPECT(run_conditional(cudaGraphCondTypeIf, 1, 5) == 2001);
    EXPECT(run_conditional(cudaGraphCondTypeIf, 2, 5) == 2011);
    EXPECT(run_conditional(cudaGraphCondTypeWhile, 1, 5) == 2005);
    EXPECT(run_conditional(cudaGraphCondTypeSwitch, 3, 5000) == 2020);

    /* A grid cannot sync in an ordinary launch. The failure sticks, so this comes last. */
    pass_on<<<BLOCKS, THREADS>>>();
    EXPECT(cudaDeviceSynchronize() != cudaSuccess);
    return verdict();
}

/* Makes six mistakes for `gridwork check` to find. With an argument, it makes none. */
#include "fixture.h"

int main(int count, char **words)
{
    (void)words;
    const int is_right = count > 1;
    cudaStream_t stream;
    void *pinned;
    int *const data = new_zeros();
    cudaMallocHost(&pinned, BYTES);
    cudaStreamCreateWithFlags(&stream, is_right ? cudaStreamDefault : cudaStreamNonBlocking);

    add_on(stream, data, 2);
    cudaMemcpyAsync(pinned, data, BYTES, cudaMemcpyDeviceToHost, NULL); /* data race: in streams */
    if (is_right) cudaStreamSynchronize(NULL);
    const int first = *(volatile int *)pinned; /* missing wait */
    cudaDeviceSynchronize();
    if (is_right && first != 2) return 2;

    const dim3 one = {1, 1, 1}, none = {0, 1, 1};
    if (!is_right) cudaLaunchKernel(&add_name, none, one, NULL, 0, stream); /* refused call: launch */
    if (!is_right) cudaFree(data + 1);                                      /* refused call: free */
    if (!is_right) cudaFreeAsync(data + 1, stream);                         /* refused call: later free */

    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    add_on(stream, data, 2);
    if (!is_right) cudaStreamUpdateCaptureDependencies(stream, NULL, 0, cudaStreamSetCaptureDependencies);
    cudaMemsetAsync(data, 0, BYTES, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph, 0);
    cudaGraphLaunch(ready, NULL); /* data race: in a graph */
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);

    /* The runtime finishes this. */
    add_on(NULL, data, 2);
    return 0;
}

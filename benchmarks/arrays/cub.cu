/* CUB as a peer. scripts/gpu-check builds it with NVIDIA's nvcc. */
#include "peer.h"

#include <cstdio>
#include <cstdlib>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

namespace
{

void must(cudaError_t error)
{
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "error: CUB: %s\n", cudaGetErrorString(error));
    std::exit(EXIT_FAILURE);
}

template <class T> cudaError_t call(const array_task &task, void *room, size_t &bytes, cudaStream_t stream)
{
    const T *const in = static_cast<const T *>(task.in);
    T *const out = static_cast<T *>(task.out);
    const int count = static_cast<int>(task.count), bits = 8 * sizeof(T);
    switch (task.kind) {
    case REDUCE: return cub::DeviceReduce::Sum(room, bytes, in, out, count, stream);
    case SCAN: return cub::DeviceScan::InclusiveSum(room, bytes, in, out, count, stream);
    case SORT: return cub::DeviceRadixSort::SortKeys(room, bytes, in, out, count, 0, bits, stream);
    default: break;
    }
    if constexpr (std::is_same_v<T, uint32_t>) {
        if (task.kind == SORT_PAIRS)
            return cub::DeviceRadixSort::SortPairs(room, bytes, in, out, task.in_values, task.values, count,
                                                   0, bits, stream);
        if (task.kind == SELECT)
            return cub::DeviceSelect::Flagged(room, bytes, in, task.flags, out, task.out_count, count,
                                              stream);
        return cub::DeviceHistogram::HistogramEven(room, bytes, in, out, BINS + 1, T{0}, T{BINS}, count,
                                                   stream);
    }
    return cudaErrorNotSupported;
}

template <class T> bool run(const array_task &task, cudaStream_t stream)
{
    static void *room;
    static size_t room_bytes;
    size_t bytes = 0;
    must(call<T>(task, nullptr, bytes, stream));
    if (bytes > room_bytes) {
        must(cudaFree(room));
        must(cudaMalloc(&room, room_bytes = bytes));
    }
    must(call<T>(task, room, bytes, stream));
    return true;
}

} // namespace

const char *peer_name(void)
{
    return "CUB";
}

bool peer_run(const array_task *task, void *stream)
{
    const auto native = static_cast<cudaStream_t>(stream);
    switch (task->type) {
    case GW_UINT32: return run<uint32_t>(*task, native);
    case GW_UINT64: return run<uint64_t>(*task, native);
    case GW_FLOAT32: return run<float>(*task, native);
    default: return run<double>(*task, native);
    }
}

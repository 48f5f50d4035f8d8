/* oneTBB as a peer. It is built for this processor, with leave to add floats in any order. */
#include "peer.h"

#include <functional>
#include <numeric>
#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>
#include <tbb/parallel_scan.h>
#include <tbb/parallel_sort.h>

namespace
{

using range = tbb::blocked_range<size_t>;

template <class T> bool run(const array_task &task)
{
    const T *const in = static_cast<const T *>(task.in);
    T *const out = static_cast<T *>(task.out);
    const range all(0, task.count, 16384);
    const auto add = [=](const range &part, T sum) {
        return std::accumulate(in + part.begin(), in + part.end(), sum);
    };
    const auto scan = [=](const range &part, T sum, bool is_final) {
        if (!is_final) return add(part, sum);
        for (size_t i = part.begin(), end = part.end(); i < end; i++) out[i] = sum += in[i];
        return sum;
    };
    switch (task.kind) {
    case REDUCE: *out = tbb::parallel_reduce(all, T{}, add, std::plus<T>()); return true;
    case SCAN: tbb::parallel_scan(all, T{}, scan, std::plus<T>()); return true;
    case SORT: tbb::parallel_sort(out, out + task.count); return true;
    default: return false;
    }
}

} // namespace

const char *peer_name(void)
{
    return "oneTBB";
}

bool peer_run(const array_task *task, void * /*stream*/)
{
    switch (task->type) {
    case GW_UINT32: return run<uint32_t>(*task);
    case GW_UINT64: return run<uint64_t>(*task);
    case GW_FLOAT32: return run<float>(*task);
    default: return run<double>(*task);
    }
}

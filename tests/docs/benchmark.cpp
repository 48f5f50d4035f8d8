#include "manual.gw.h"

#include <gridwork/benchmark.h>

static void scale(benchmark::State &state, gw_queue *queue)
{
    const auto count = static_cast<size_t>(state.range(0));
    gw_launch launch{};
    launch.global_size = GW_DIM(count);
    auto *x = static_cast<float *>(gw_alloc(gw_queue_device(queue), count * sizeof(float)));
    gridwork::time_on_device(state, queue, [&] { scale_launch(queue, launch, 2.0f, x); });
    gw_free(x);
}
GW_BENCHMARK(scale, ->Range(1 << 10, 1 << 24));
BENCHMARK_MAIN();

// Times the tuner's pick for a tiled matrix product on each device. Its counters hold it to an exhaustive
// search, which gives every variant the same many turns.

#include "kernels.gw.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <gridwork/benchmark.h>

namespace
{

constexpr int exhaustive_rounds = 40;

template <class Work> double host_seconds(Work &&work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void tuned_matmul(benchmark::State &state, gw_queue *queue)
{
    gw_device *const device = gw_queue_device(queue);
    const int n = static_cast<int>(state.range(0));
    const std::vector<float> ones(static_cast<size_t>(n) * static_cast<size_t>(n), 1.0f);
    float *matrices[3];
    for (float *&matrix : matrices) {
        matrix = static_cast<float *>(gw_alloc(device, ones.size() * sizeof(float)));
        gw_copy(queue, matrix, ones.data(), ones.size() * sizeof(float));
    }
    const auto multiply = [&](gw_launch how) {
        matmul_launch(queue, how, matrices[0], matrices[1], matrices[2], n);
    };

    gw_launch launch{}, best{};
    launch.global_size = GW_DIM(n, n);
    state.counters["tuning_s"] = host_seconds(
        [&] { matmul_tune(queue, launch, nullptr, &best, matrices[0], matrices[1], matrices[2], n); });
    gridwork::time_on_device(state, queue, [&] { multiply(best); });

    gw_plan picked{};
    std::vector<double> least(gw_kernel_variant_count(&matmul_kernel), INFINITY);
    if (!state.error_occurred() && gw_plan_launch(&matmul_kernel, device, best, &picked) == GW_OK) {
        for (size_t turn = 0; turn < exhaustive_rounds * least.size(); turn++) {
            const size_t variant = turn % least.size();
            launch.params = gw_kernel_variant_params(&matmul_kernel, variant);
            bool ran = false;
            const double seconds = host_seconds([&] {
                multiply(launch);
                ran = gw_queue_wait(queue) == GW_OK;
            });
            if (ran) least[variant] = std::min(least[variant], seconds);
        }
        const double fastest = *std::min_element(least.begin(), least.end());
        state.counters["pick_over_best"] = least[picked.variant] / fastest;
        state.counters["default_over_best"] = least[0] / fastest;
        state.SetLabel(picked.params);
    }
    for (float *matrix : matrices) gw_free(matrix);
}

} // namespace

GW_BENCHMARK(tuned_matmul, ->Arg(256)->Arg(512)->Iterations(20)->Unit(benchmark::kMicrosecond));
BENCHMARK_MAIN();

/* Runs a Google Benchmark on each Gridwork device, timed by the device. It needs C++17.
 *
 *     static void scale(benchmark::State &state, gw_queue *queue)
 *     {
 *         gw_launch launch{};
 *         launch.global_size = GW_DIM(state.range(0));
 *         auto *x = static_cast<float *>(gw_alloc(gw_queue_device(queue), state.range(0) * sizeof(float)));
 *         gridwork::time_on_device(state, queue, [&] { scale_launch(queue, launch, 2.0f, x); });
 *         gw_free(x);
 *     }
 *     GW_BENCHMARK(scale, ->Range(1 << 10, 1 << 24));
 *     BENCHMARK_MAIN();
 *
 * That registers scale/cpu, scale/cuda:0 and so on. A failure on the queue, or a device that is absent, is
 * reported as the benchmark's error. */
#ifndef GRIDWORK_BENCHMARK_H
#define GRIDWORK_BENCHMARK_H

#include <benchmark/benchmark.h>
#include <cstdlib>
#include <cstring>
#include <gridwork/gridwork.h>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

namespace gridwork
{

/* The names in GW_BENCHMARK_DEVICES, between spaces; else GW_DEVICE; else the devices present, the CPU first.
 */
inline std::vector<std::string> benchmark_devices()
{
    std::vector<std::string> names;
    const char *const listed = std::getenv("GW_BENCHMARK_DEVICES"), *const chosen = std::getenv("GW_DEVICE");
    std::istringstream words(listed ? listed : "");
    for (std::string name; words >> name;) names.push_back(name);
    if (!names.empty()) return names;
    if (chosen && *chosen) return {chosen};
    for (size_t i = 0; i < gw_device_count(); i++) {
        gw_device_info info{};
        if (gw_device_get_info(gw_device_at(i), &info) != GW_OK || std::strcmp(info.backend, "check") == 0)
            continue;
        names.insert(std::strcmp(info.backend, "cpu") == 0 ? names.begin() : names.end(), info.name);
    }
    return names;
}

/* The benchmark's loop. Each iteration calls `prepare`, and then times what `work` puts on the queue. One
 * round comes first that is not timed, as it loads the kernels. */
template <class Work, class Prepare>
void time_on_device(benchmark::State &state, gw_queue *queue, Work &&work, Prepare &&prepare)
{
    using event = std::unique_ptr<gw_event, gw_status (*)(gw_event *)>;
    gw_device *const device = gw_queue_device(queue);
    const event start(gw_event_create(device), gw_event_destroy),
        end(gw_event_create(device), gw_event_destroy);
    double seconds = 0;
    const auto run_once = [&] {
        prepare();
        gw_event_record(queue, start.get());
        work();
        gw_event_record(queue, end.get());
        if (gw_queue_wait(queue) == GW_OK && gw_event_elapsed(start.get(), end.get(), &seconds) == GW_OK)
            return true;
        state.SkipWithError(gw_last_error());
        return false;
    };
    if (!run_once()) return;
    while (state.KeepRunning() && run_once()) state.SetIterationTime(seconds);
}

template <class Work> void time_on_device(benchmark::State &state, gw_queue *queue, Work &&work)
{
    time_on_device(state, queue, work, [] {});
}

/* Registers NAME/DEVICE for each device, and returns them for further settings. `body` takes the
 * benchmark::State and a new queue of the device. */
template <class Body>
auto register_benchmark(const std::string &name, Body body,
                        const std::vector<std::string> &devices = benchmark_devices())
{
    std::vector<decltype(benchmark::RegisterBenchmark("",
                                                      static_cast<void (*)(benchmark::State &)>(nullptr)))>
        all;
    for (const std::string &device : devices) {
        const auto run = [body, device](benchmark::State &state) {
            const std::unique_ptr<gw_queue, gw_status (*)(gw_queue *)> queue(
                gw_queue_create(gw_device_find(device.c_str()), nullptr), gw_queue_destroy);
            if (queue) body(state, queue.get());
            if (!state.error_occurred() && gw_queue_wait(queue.get()) != GW_OK)
                state.SkipWithError(gw_last_error());
        };
        all.push_back(benchmark::RegisterBenchmark(std::string(name).append("/").append(device).c_str(), run)
                          ->UseManualTime());
    }
    return all;
}

} // namespace gridwork

/* GW_BENCHMARK(function), or with Google Benchmark's settings: GW_BENCHMARK(function, ->Arg(64)->Arg(512)).
 */
#define GW_BENCHMARK(...) GW_IMPL_BENCHMARK(__COUNTER__, __VA_ARGS__, , )
#define GW_IMPL_BENCHMARK(number, ...) GW_IMPL_NUMBERED_BENCHMARK(number, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): the settings are no expression
#define GW_IMPL_NUMBERED_BENCHMARK(number, function, settings, ...)                                 \
    [[maybe_unused]] static const bool gw_impl_benchmark_##number = [] {                            \
        for (auto *each : gridwork::register_benchmark(#function, function)) (void)(each settings); \
        return true;                                                                                \
    }()
// NOLINTEND(bugprone-macro-parentheses)

#endif

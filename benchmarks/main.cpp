// Registers every case, round and contender with Google Benchmark, in that order, so that contenders take
// turns and a busy spell of the machine falls on all of them.

#include <cstdlib>
#include <cstring>
#include <error.h>
#include <gridwork/benchmark.h>
#include <string>
#include <vector>

extern "C" {
#include "contest.h"
}

namespace
{

constexpr double seconds_per_turn = 0.04;
constexpr long max_rounds = 1000;

struct options {
    std::vector<std::string> devices;
    const char *peers = BENCH_PEERS_FOLDER;
    long rounds = 5;
    bool use_peers = true;
    bool small = false;
    bool device_times = false;
};

void print_help()
{
    std::puts(
        "Usage: gridwork-bench [OPTION]...\n"
        "Checks and times each kernel on Gridwork, OpenCL CPU platforms and OpenMP, and prints a table.\n\n"
        "  --device=NAME  use this device, not all those found; repeat it to compare with the first\n"
        "  --rounds=N     turns for each contender (5)\n"
        "  --peers=DIR    where scripts/install-peers put further OpenCL platforms\n"
        "  --no-peers     leave OpenCL out\n"
        "  --small        the tests' sizes, for a quick check\n"
        "  --device-times Gridwork alone, timed by each device, in Google Benchmark's own report\n\n"
        "Runs are named KERNEL/CONTENDER/round:N. For example:\n"
        "  gridwork-bench --benchmark_filter='^(triad|reduce)/(cpu|openmp)/'\n");
    std::puts(
        "Google Benchmark's own options work too, such as --benchmark_list_tests and --benchmark_out=FILE.");
}

const char *value_of(const char *argument, const char *prefix)
{
    const size_t length = std::strlen(prefix);
    return std::strncmp(argument, prefix, length) == 0 ? argument + length : nullptr;
}

options parse_options(int argc, char **argv)
{
    options chosen;
    for (int i = 1; i < argc; i++) {
        if (const char *device = value_of(argv[i], "--device=")) {
            chosen.devices.emplace_back(device);
        } else if (const char *folder = value_of(argv[i], "--peers=")) {
            chosen.peers = folder;
        } else if (const char *rounds = value_of(argv[i], "--rounds=")) {
            char *end = nullptr;
            chosen.rounds = std::strtol(rounds, &end, 10);
            if (*end || chosen.rounds < 1 || chosen.rounds > max_rounds)
                error(EXIT_FAILURE, 0, "--rounds takes 1 to %ld, not '%s'", max_rounds, rounds);
        } else if (std::strcmp(argv[i], "--no-peers") == 0) {
            chosen.use_peers = false;
        } else if (std::strcmp(argv[i], "--small") == 0) {
            chosen.small = true;
        } else if (std::strcmp(argv[i], "--device-times") == 0) {
            chosen.device_times = true;
        } else {
            error(EXIT_FAILURE, 0, "unknown option '%s'; try --help", argv[i]);
        }
    }
    if (chosen.devices.empty()) chosen.devices = gridwork::benchmark_devices();
    if (chosen.devices.empty()) error(EXIT_FAILURE, 0, "no device was found; `gridwork devices` says why");
    return chosen;
}

gw_device_info info_of(const gw_device *device)
{
    gw_device_info info{};
    if (gw_device_get_info(device, &info) != GW_OK) error(EXIT_FAILURE, 0, "%s", gw_last_error());
    return info;
}

void add_contender(contest *all, contender *player)
{
    if (!player) error(EXIT_FAILURE, 0, "%s", gw_last_error());
    if (all->contender_count == MAX_CONTENDERS) error(EXIT_FAILURE, 0, "over %d contenders", MAX_CONTENDERS);
    all->contenders[all->contender_count++] = player;
}

void add_contenders(contest *all, const options &chosen)
{
    for (const std::string &name : chosen.devices) {
        add_contender(all, gridwork_contender(name.c_str(), ROLE_GRIDWORK));
        if (std::strcmp(info_of(gw_device_find(name.c_str())).backend, "cpu") == 0)
            add_contender(all, gridwork_contender(name.c_str(), ROLE_UNDECLARED));
    }
    if (contender *openmp = openmp_contender()) add_contender(all, openmp);
#ifdef BENCH_OPENCL_WORKER
    if (chosen.use_peers)
        all->contender_count += opencl_contenders(chosen.peers, all->contenders + all->contender_count,
                                                  MAX_CONTENDERS - all->contender_count);
#endif
}

void take_turn(benchmark::State &state, contest *all, size_t entry, size_t player)
{
    const contest_result *result = contest_prepare(all, entry, player);
    const int batch = all->entries[entry].spec->batch;
    const int launches = batch ? batch : 1;
    while (result->state == OUTCOME_OK && state.KeepRunningBatch(launches)) {
        double seconds = 0;
        if (contest_time(all, entry, player, &seconds)) state.SetIterationTime(seconds * launches);
    }
    if (result->state != OUTCOME_OK) state.SkipWithError(result->message);
}

void register_turns(contest *all, long rounds)
{
    for (size_t entry = 0; entry < all->entry_count; entry++)
        for (long round = 1; round <= rounds; round++)
            for (size_t player = 0; player < all->contender_count; player++) {
                const std::string name = std::string(all->entries[entry].spec->name) + "/" +
                                         all->contenders[player]->name + "/round:" + std::to_string(round);
                benchmark::RegisterBenchmark(name.c_str(), take_turn, all, entry, player)
                    ->UseManualTime()
                    ->MinTime(seconds_per_turn);
            }
}

// The contest times everyone by the host's clock, which on a GPU adds the launch's latency; these runs do
// not.
void register_device_times(contest *all, const options &chosen)
{
    for (const std::string &name : chosen.devices)
        add_contender(all, gridwork_contender(name.c_str(), ROLE_GRIDWORK));
    for (size_t entry = 0; entry < all->entry_count; entry++)
        for (size_t player = 0; !all->entries[entry].spec->batch && player < all->contender_count; player++) {
            const auto run = [=](benchmark::State &state, gw_queue *queue) {
                contender *const self = all->contenders[player];
                const contest_result *const result = contest_prepare(all, entry, player);
                if (result->state != OUTCOME_OK) return state.SkipWithError(result->message);
                gridwork::time_on_device(
                    state, queue, [&] { gridwork_contender_launch(self, queue); },
                    [&] { gridwork_contender_reset(self, queue); });
            };
            gridwork::register_benchmark(all->entries[entry].spec->name, run, {chosen.devices[player]})[0]
                ->Unit(benchmark::kMicrosecond);
        }
}

// The table replaces a line for each turn; --benchmark_out still gets them all.
class progress_reporter : public benchmark::BenchmarkReporter
{
  public:
    bool ReportContext(const Context &context) override
    {
        PrintBasicContext(&GetErrorStream(), context);
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override
    {
        const std::string &name = runs.front().run_name.function_name;
        const std::string kernel = name.substr(0, name.find('/'));
        if (kernel != latest) std::fprintf(stderr, "%s%s", latest.empty() ? "Timing " : ", ", kernel.c_str());
        latest = kernel;
    }

    void Finalize() override
    {
        std::fputs("\n\n", stderr);
    }

  private:
    std::string latest;
};

} // namespace

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv, print_help);
    const options chosen = parse_options(argc, argv);
    contest *all = contest_create();
    all->small = chosen.small;
    if (chosen.device_times) {
        register_device_times(all, chosen);
    } else {
        add_contenders(all, chosen);
        register_turns(all, chosen.rounds);
    }

    progress_reporter progress;
    const size_t matched = benchmark::RunSpecifiedBenchmarks(chosen.device_times ? nullptr : &progress);
    benchmark::Shutdown();
    if (!chosen.device_times) contest_print_table(all, stdout);
    const bool passed = matched > 0 && contest_passed(all);
    contest_destroy(all);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

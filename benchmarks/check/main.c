/* Times the check device beside `oclgrind --data-races` on the baseline kernels, and shows how its time and
 * memory grow with their size. Also measures its memory for narrow accesses, and what a quick check costs. */
#include "clock.h"
#include "contender.h"
#include "narrow.gw.h"

#include <errno.h>
#include <error.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 3 };

/* Sizes that oclgrind ends in a second or two, and ones with `growth` times the work. */
static const struct trial {
    const char *name;
    bench_size size, larger;
    double growth;
} trials[] = {
    {"triad", {1 << 18, 0}, {10 << 18, 0}, 10},
    {"stencil", {384, 0}, {1216, 0}, 10.03},
    {"reduce", {1 << 16, 0}, {10 << 16, 0}, 10},
    {"subgroup", {1 << 16, 0}, {10 << 16, 0}, 10},
    {"matmul", {96, 0}, {208, 0}, 10.17},
    {"transpose", {384, 0}, {1216, 0}, 10.03},
    {"scan", {1 << 15, 0}, {10 << 15, 0}, 10},
    {"histogram", {1 << 19, 32}, {10 << 19, 32}, 10},
    {"nbody", {768, 0}, {2560, 0}, 11.11},
    {"mandelbrot", {128, 256}, {400, 256}, 9.77},
    {"blackscholes", {1 << 17, 0}, {10 << 17, 0}, 10},
};

typedef struct cost {
    double seconds;
    double memory; /* as a multiple of the data */
} cost;

static bench_entry entry_named(const char *name)
{
    bench_entry entry;
    for (size_t i = 0; entry_at(i, &entry); i++)
        if (strcmp(entry.spec->name, name) == 0) return entry;
    error(EXIT_FAILURE, 0, "there is no case %s", name);
    return entry;
}

/* The most since forget_peak(). */
static double peak_bytes(void)
{
    FILE *const file = fopen("/proc/self/status", "r");
    if (!file) error(EXIT_FAILURE, errno, "/proc/self/status");
    double kib = 0;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0) kib = strtod(line + strlen("VmHWM:"), NULL);
    fclose(file);
    return kib * 1024;
}

/* Gives what is resident, once the allocator has given back what it kept for reuse. */
static double forget_peak(void)
{
    malloc_trim(0);
    FILE *const file = fopen("/proc/self/clear_refs", "w");
    if (!file || fputs("5", file) < 0 || fclose(file) != 0)
        error(EXIT_FAILURE, errno, "/proc/self/clear_refs");
    return peak_bytes();
}

/* From fresh memory: its allocation, the copies, the launch and the comparison with plain C. */
static cost cost_of_check(contender *checker, const bench_entry *entry, const workload *work)
{
    size_t data_bytes = work->shape.output_words * sizeof(int32_t);
    for (size_t i = 0; i < work->shape.input_count; i++) data_bytes += work->shape.input_bytes[i];
    cost best = {INFINITY, 0};
    for (int round = 0; round < ROUNDS; round++) {
        const double bytes_before = forget_peak(), start = clock_seconds();
        if (contender_check(checker, entry, work) != OUTCOME_OK)
            error(EXIT_FAILURE, 0, "%s: %s", entry->spec->name, checker->message);
        best.seconds = fmin(best.seconds, clock_seconds() - start);
        best.memory = (peak_bytes() - bytes_before) / (double)data_bytes;
        checker->unload(checker);
    }
    return best;
}

/* Of a second launch alone; zero where it cannot run the kernel. */
static double seconds_of_peer(contender *peer, const bench_entry *entry, const workload *work)
{
    double seconds = 0;
    if (contender_check(peer, entry, work) != OUTCOME_OK || peer->time(peer, &seconds) != OUTCOME_OK)
        seconds = 0;
    peer->unload(peer);
    return seconds;
}

/* `only` may be NULL. Returns whether it compared any. */
static bool compare_with_oclgrind(const char *only)
{
    contender *const checker = gridwork_contender("check", ROLE_GRIDWORK), *const peer = oclgrind_contender(
                                                                               BENCH_OCLGRIND);
    if (!checker) error(EXIT_FAILURE, 0, "%s", gw_last_error());

    puts("| Kernel | n | `check`, ms | `oclgrind --data-races`, ms | Ratio | Time for 10x the work | Memory "
         "over data |\n"
         "|---|---|---|---|---|---|---|");
    double log_sum = 0;
    int compared = 0;
    for (const struct trial *trial = trials; trial < trials + sizeof trials / sizeof *trials; trial++) {
        if (only && strcmp(only, trial->name) != 0) continue;
        const bench_entry entry = entry_named(trial->name);
        workload work = workload_create(entry.spec, trial->size),
                 larger = workload_create(entry.spec, trial->larger);
        const double theirs = seconds_of_peer(peer, &entry, &work);
        const cost ours = cost_of_check(checker, &entry, &work),
                   grown = cost_of_check(checker, &entry, &larger);
        printf("| `%s` | %d | %.1f | ", trial->name, trial->size.n, ours.seconds * 1e3);
        if (theirs > 0) {
            printf("%.0f | %.0f", theirs * 1e3, theirs / ours.seconds);
            log_sum += log(theirs / ours.seconds);
            compared++;
        } else {
            printf("cannot run it | ");
        }
        printf(" | %.1fx | %.1fx |\n", grown.seconds / ours.seconds * 10 / trial->growth, grown.memory);
        fflush(stdout);
        workload_destroy(&work);
        workload_destroy(&larger);
    }
    if (compared) printf("| geometric mean of %d | | | | %.0f | | |\n", compared, exp(log_sum / compared));
    checker->destroy(checker);
    peer->destroy(peer);
    return compared > 0;
}

static void measure_narrow_accesses(void)
{
    enum { ITEMS = 1 << 24 };
    const struct {
        const gw_kernel *kernel;
        size_t bytes_per_item;
    } cases[] = {{&byte_each_kernel, 1},
                 {&short_each_kernel, 2},
                 {&pixel_of_three_kernel, 3},
                 {&byte_stencil_kernel, 2},
                 {&byte_scatter_kernel, 1}};
    gw_device *const device = gw_device_find("check");
    gw_queue *const queue = gw_queue_create(device, NULL);
    const gw_launch launch = {.global_size = GW_DIM(ITEMS), .group_size = GW_DIM(256)};
    puts("| Kernel | Data, MiB | Seconds | Memory over data |\n|---|---|---|---|");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const size_t bytes = cases[i].bytes_per_item * ITEMS;
        const double bytes_before = forget_peak(), start = clock_seconds();
        void *const data = gw_alloc(device, bytes);
        gw_fill(queue, data, 0, bytes);
        gw_launch_kernel_sized(queue, cases[i].kernel, &launch, sizeof launch, (const void *)&data,
                               sizeof data);
        if (gw_queue_wait(queue) != GW_OK) error(EXIT_FAILURE, 0, "%s", gw_last_error());
        printf("| `%s` | %zu | %.1f | %.1fx |\n", cases[i].kernel->name, bytes >> 20, clock_seconds() - start,
               (peak_bytes() - bytes_before) / (double)bytes);
        gw_free(data);
    }
    gw_queue_destroy(queue);
}

/* Of loading the work and launching it so often; or, where `*launches` is 0, for two seconds. */
static double seconds_of_program(const char *device, const bench_entry *entry, const workload *work,
                                 long *launches)
{
    contender *const runner = gridwork_contender(device, ROLE_GRIDWORK);
    if (!runner) error(EXIT_FAILURE, 0, "%s", gw_last_error());
    const double start = clock_seconds();
    bool is_right = contender_check(runner, entry, work) == OUTCOME_OK;
    long done = 1;
    for (double unused; is_right && (*launches ? done < *launches : clock_seconds() - start < 2); done++)
        is_right = runner->time(runner, &unused) == OUTCOME_OK;
    if (!is_right) error(EXIT_FAILURE, 0, "%s on %s: %s", entry->spec->name, device, runner->message);
    const double seconds = clock_seconds() - start;
    runner->destroy(runner);
    *launches = done;
    return seconds;
}

/* Both of the runs that `gridwork check --quick` makes count. */
static void compare_quick_with_cpu(void)
{
    puts("| Kernel | Launches | `cpu`, s | Quick, as two GPUs, s | Ratio |\n|---|---|---|---|---|");
    for (const struct trial *trial = trials; trial < trials + sizeof trials / sizeof *trials; trial++) {
        const bench_entry entry = entry_named(trial->name);
        workload work = workload_create(entry.spec, entry.spec->timed);
        long launches = 0;
        const double plain = seconds_of_program("cpu", &entry, &work, &launches);
        const double quick =
            seconds_of_program("check,coverage=quick,like=sm_90", &entry, &work, &launches) +
            seconds_of_program("check,coverage=quick,like=gfx942,order=reverse", &entry, &work, &launches);
        printf("| `%s` | %ld | %.1f | %.1f | %.1f |\n", trial->name, launches, plain, quick, quick / plain);
        fflush(stdout);
        workload_destroy(&work);
    }
}

int main(int argc, char **argv)
{
    const char *const choice = argc == 2 ? argv[1] : "";
    if (strcmp(choice, "--narrow") == 0) {
        measure_narrow_accesses();
    } else if (strcmp(choice, "--quick") == 0) {
        compare_quick_with_cpu();
    } else if (argc > 2 || *choice == '-') {
        puts("Usage: gridwork-bench-check [KERNEL | --narrow | --quick]\n"
             "Times the check device beside oclgrind --data-races. With an option, measures its memory for\n"
             "narrow accesses, or times a quick check beside the cpu device.");
        return argc == 2 && strcmp(choice, "--help") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    } else if (!compare_with_oclgrind(argc == 2 ? choice : NULL)) {
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

/* Times the check device beside `oclgrind --data-races` on the baseline kernels, and shows how its time and
 * memory grow with their size. */
#include "clock.h"
#include "contender.h"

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

/* What the allocator has kept for reuse is given back first. */
static double resident_bytes(void)
{
    malloc_trim(0);
    FILE *const file = fopen("/proc/self/status", "r");
    if (!file) error(EXIT_FAILURE, errno, "/proc/self/status");
    double kib = 0;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, "VmRSS:", strlen("VmRSS:")) == 0) kib = strtod(line + strlen("VmRSS:"), NULL);
    fclose(file);
    return kib * 1024;
}

/* From fresh memory: its allocation, the copies, the launch and the comparison with plain C. */
static cost cost_of_check(contender *checker, const bench_entry *entry, const workload *work)
{
    size_t data_bytes = work->shape.output_words * sizeof(int32_t);
    for (size_t i = 0; i < work->shape.input_count; i++) data_bytes += work->shape.input_bytes[i];
    cost best = {INFINITY, 0};
    for (int round = 0; round < ROUNDS; round++) {
        const double bytes_before = resident_bytes(), start = clock_seconds();
        if (contender_check(checker, entry, work) != OUTCOME_OK)
            error(EXIT_FAILURE, 0, "%s: %s", entry->spec->name, checker->message);
        best.seconds = fmin(best.seconds, clock_seconds() - start);
        best.memory = (resident_bytes() - bytes_before) / (double)data_bytes;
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

int main(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        puts("Usage: gridwork-bench-check [KERNEL]\nTimes the check device beside oclgrind --data-races.");
        return argc == 2 && strcmp(argv[1], "--help") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    contender *const checker = gridwork_contender("check", ROLE_GRIDWORK), *const peer = oclgrind_contender(
                                                                               BENCH_OCLGRIND);
    if (!checker) error(EXIT_FAILURE, 0, "%s", gw_last_error());

    puts("| Kernel | n | `check`, ms | `oclgrind --data-races`, ms | Ratio | Time for 10x the work | Memory "
         "over data |\n"
         "|---|---|---|---|---|---|---|");
    double log_sum = 0;
    int compared = 0;
    for (const struct trial *trial = trials; trial < trials + sizeof trials / sizeof *trials; trial++) {
        if (argc == 2 && strcmp(argv[1], trial->name) != 0) continue;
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
    return compared ? EXIT_SUCCESS : EXIT_FAILURE;
}

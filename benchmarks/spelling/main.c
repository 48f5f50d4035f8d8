/* Times each kernel of kernels.cu against the same kernel in Gridwork's spelling.
 * Usage: gridwork-bench-spelling [DEVICE [KERNEL]] */
#include "contender.h"

#include <error.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 8, OURS = 0, CUDAS = 1 };
static const double seconds_per_turn = 0.04;

extern const gw_module *const spelling_declared, *const spelling_undeclared;

/* Each turn has fresh memory, so that neither spelling keeps luckier pages. */
static double time_turn(contender *player, const bench_entry *entry, const workload *work)
{
    double best = INFINITY, seconds = 0, spent = 0;
    outcome state = contender_check(player, entry, work);
    while (state == OUTCOME_OK && spent < seconds_per_turn) {
        state = player->time(player, &seconds);
        best = fmin(best, seconds);
        spent += seconds;
    }
    if (state != OUTCOME_OK) error(EXIT_FAILURE, 0, "%s: %s", entry->kernel_name, player->message);
    player->unload(player);
    return best;
}

/* Prints two times and their ratio, and returns that. */
static double compare(contender *player, const bench_entry entries[2], const workload *work)
{
    double best[2] = {INFINITY, INFINITY};
    for (int turn = 0; turn < 2 * ROUNDS; turn++)
        best[turn % 2] = fmin(best[turn % 2], time_turn(player, &entries[turn % 2], work));
    printf(" %.3f | %.3f | %.2f |", best[OURS] * 1e3, best[CUDAS] * 1e3, best[CUDAS] / best[OURS]);
    return best[CUDAS] / best[OURS];
}

int main(int argc, char **argv)
{
    const char *const device = argc > 1 ? argv[1] : "cpu";
    contender *const players[] = {gridwork_contender(device, ROLE_UNDECLARED),
                                  gridwork_contender(device, ROLE_GRIDWORK)};
    if (!players[0] || !players[1]) error(EXIT_FAILURE, 0, "%s", gw_last_error());

    puts("| Kernel | ours, ms | CUDA's, ms | ratio | with GW_GROUP_SIZE: ours, ms | CUDA's, ms | ratio |");
    puts("|---|--:|--:|--:|--:|--:|--:|");
    double log_sums[2] = {0}, rows = 0;
    for (uint32_t k = 0; k < spelling_declared->kernel_count; k++) {
        const char *const name = spelling_declared->kernels[k]->name;
        if (argc > 2 && strcmp(name, argv[2]) != 0) continue;
        bench_entry entries[2];
        size_t index = 0;
        do {
            if (!entry_at(index++, &entries[OURS])) error(EXIT_FAILURE, 0, "there is no case named %s", name);
        } while (strcmp(entries[OURS].spec->name, name) != 0);
        entries[CUDAS] = entries[OURS];
        entries[CUDAS].declared = spelling_declared->kernels[k];
        entries[CUDAS].undeclared = spelling_undeclared->kernels[k];

        workload work = workload_create(entries->spec, entries->spec->timed);
        printf("| `%s` |", name);
        for (int i = 0; i < 2; i++) log_sums[i] += log(compare(players[i], entries, &work));
        putchar('\n');
        workload_destroy(&work);
        rows++;
    }
    if (rows == 0) error(EXIT_FAILURE, 0, "kernels.cu has no kernel named %s", argv[2]);
    printf("| geometric mean | | | %.2f | | | %.2f |\n", exp(log_sums[0] / rows), exp(log_sums[1] / rows));
    for (int i = 0; i < 2; i++) players[i]->destroy(players[i]);
    return EXIT_SUCCESS;
}

/* Times a million launches with and without GW_TRACE, in turns. A process reads that variable once, so each
 * turn is a child. */
#include "clock.h"
#include "kernels.gw.h"

#include <errno.h>
#include <error.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LAUNCHES = 1000000, ROUNDS = 7 };

typedef enum pattern { LAUNCH, LAUNCH_AND_WAIT, NEW_SIZE_EACH_TIME, PATTERNS } pattern;

static double nanoseconds_per_launch(pattern style)
{
    gw_device *const device = gw_device_find("cpu,threads=1");
    gw_queue *const queue = gw_queue_create(device, NULL);
    unsigned *const count = gw_alloc(device, sizeof *count);
    const double start = clock_seconds();
    for (int i = 0; i < LAUNCHES; i++) {
        tick_launch(queue, (gw_launch){.global_size = GW_DIM(style == NEW_SIZE_EACH_TIME ? 1 + i % 2 : 1)},
                    count);
        if (style == LAUNCH_AND_WAIT && gw_queue_wait(queue) != GW_OK)
            error(EXIT_FAILURE, 0, "%s", gw_last_error());
    }
    const double seconds = clock_seconds() - start;
    if (gw_queue_destroy(queue) != GW_OK || !queue) error(EXIT_FAILURE, 0, "%s", gw_last_error());
    gw_free(count);
    return seconds * 1e9 / (double)LAUNCHES;
}

static void take_turn(pattern style, bool is_traced, double *best)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        char path[64];
        setenv("GW_TRACE", is_traced ? "gridwork-bench.json" : "", 1);
        const double nanoseconds = nanoseconds_per_launch(style);
        if (nanoseconds < *best) *best = nanoseconds;
        snprintf(path, sizeof path, "gridwork-bench.%d.json", getpid());
        unlink(path);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
        error(EXIT_FAILURE, errno, "a turn failed");
}

int main(void)
{
    static const char *const names[PATTERNS] = {"launch", "launch and wait",
                                                "launch with a new size each time"};
    double *const best =
        mmap(NULL, 2 * sizeof *best, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (best == MAP_FAILED) error(EXIT_FAILURE, errno, "mmap");
    puts("| Best of 7, in ns | Off | On | Added |\n|---|--:|--:|--:|");
    for (pattern style = 0; style < PATTERNS; style++) {
        best[0] = best[1] = INFINITY;
        for (int turn = 0; turn < 2 * ROUNDS; turn++) take_turn(style, turn % 2, &best[turn % 2]);
        printf("| %s | %.0f | %.0f | %.0f |\n", names[style], best[0], best[1], best[1] - best[0]);
    }
    return EXIT_SUCCESS;
}

/* Times a program of many launches alone on one thread, alone by default, and as one of two copies that share
 * the machine. Run it on two cores, as under `taskset -c 0,1`. */
#include "clock.h"
#include "kernels.gw.h"

#include <errno.h>
#include <error.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TILE = 32 };

static void run_program(const char *device_name, int side, long launches)
{
    gw_device *const device = gw_device_find(device_name);
    gw_queue *const queue = gw_queue_create(device, NULL);
    const size_t bytes = (size_t)side * (size_t)side * sizeof(float);
    float *const in = gw_alloc(device, bytes), *const out = gw_alloc(device, bytes);
    gw_fill(queue, in, 0, bytes);
    for (long i = 0; i < launches; i++) {
        matmul_launch(queue, (gw_launch){.global_size = GW_DIM(side, side)}, in, in, out, side);
        if (gw_queue_wait(queue) != GW_OK) error(EXIT_FAILURE, 0, "%s", gw_last_error());
    }
}

/* Until the last copy ends. */
static double seconds_for(int copies, const char *device_name, int side, long launches)
{
    const double start = clock_seconds();
    for (int i = 0; i < copies; i++) {
        const pid_t child = fork();
        if (child < 0) error(EXIT_FAILURE, errno, "fork");
        if (child > 0) continue;
        run_program(device_name, side, launches);
        _exit(EXIT_SUCCESS);
    }
    for (int status = 0; wait(&status) > 0;)
        if (status != 0) error(EXIT_FAILURE, 0, "a copy failed");
    return clock_seconds() - start;
}

int main(void)
{
    puts("| A launch on one thread, us | By default, alone | By default, beside a copy |\n|--:|--:|--:|");
    for (int side = TILE; side <= 16 * TILE; side *= 2) {
        const long launches = 8000000000 / ((long)side * side * side);
        const double single = seconds_for(1, "cpu,threads=1", side, launches);
        const double alone = seconds_for(1, "cpu", side, launches),
                     paired = seconds_for(2, "cpu", side, launches);
        printf("| %.1f | %.2fx | %.2fx |\n", single / (double)launches * 1e6, alone / single,
               paired / single);
    }
    return EXIT_SUCCESS;
}

/* A program for tools.c to run under other tools. Its argument picks a mistake to make. */
#include "subject.gw.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ITEMS = 256, NO_ITEM = 64 };

static void own_handler(int number)
{
    static const char text[] = "the program's own handler\n";
    _exit(write(STDOUT_FILENO, text, sizeof text - 1) > 0 ? number : 1);
}

__attribute__((no_sanitize("undefined"))) static int divide(int dividend, int divisor)
{
    return dividend / divisor;
}

int main(int argc, char **argv)
{
    const char *mistake = argc > 1 ? argv[1] : "";
    const bool handles_crash = strcmp(mistake, "handled-crash") == 0;
    const bool crashes = handles_crash || strcmp(mistake, "crash") == 0;
    if (crashes) signal(SIGSEGV, handles_crash ? own_handler : SIG_DFL);
    const bool handles_division = strcmp(mistake, "handled-division") == 0;
    const bool divides = handles_division || strcmp(mistake, "division") == 0;
    if (divides) signal(SIGFPE, handles_division ? own_handler : SIG_DFL);

    gw_device *device = gw_device_find("cpu,engine=scalar,threads=2");
    gw_queue *queue = gw_queue_create(device, NULL);
    const int allocated = strcmp(mistake, "global-overrun") == 0 ? ITEMS - 1 : ITEMS;
    int *data = gw_alloc_host(device, (size_t)allocated * sizeof *data);
    if (!data) return 1;
    for (int i = 0; i < allocated; i++) data[i] = 1000 + i;

    const gw_launch launch = {.global_size = GW_DIM(ITEMS), .group_size = GW_DIM(64)};
    rotate_launch(queue, launch, data, strcmp(mistake, "private-overrun") == 0 ? 4 : 3, NO_ITEM);
    printf("first is %d\n", data[0]);
    if (divides) return divide(1, data[0] - 1001);
    if (crashes)
        rotate_launch(queue, launch,
                      mmap(NULL, ITEMS * sizeof *data, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0,
                      NO_ITEM);

    /* Abandoned frames must not haunt the launch after them. */
    rotate_launch(queue, launch, data, 0, 9);
    const bool failed = gw_queue_wait(queue) == GW_ERROR_KERNEL;
    rotate_launch(queue, launch, data, 0, NO_ITEM);
    gw_free(data);
    return gw_queue_destroy(queue) == GW_OK && failed ? 0 : 1;
}

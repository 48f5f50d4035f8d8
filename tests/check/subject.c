/* A program for command.c to run. It ignores every status, and its arguments pick mistakes to make. */
#include "subject.gw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **mistakes;

static bool makes(const char *mistake)
{
    for (char **each = mistakes; *each; each++)
        if (strcmp(*each, mistake) == 0) return true;
    return false;
}

int main(int argc, char **argv)
{
    (void)argc;
    mistakes = argv + 1;
    const size_t count = makes("large") ? (size_t)1 << 24 : 256;
    gw_device *const device = gw_device_find(NULL);
    static gw_queue *queue;
    queue = gw_queue_create(device, NULL);
    int *const data = gw_alloc(device, count * sizeof *data);
    int *const counts = gw_alloc(device, (makes("narrow") ? 32 : 64) * sizeof *counts), first = 0;
    gw_fill(queue, data, 0, count * sizeof *data);
    gw_fill(queue, counts, 0, (makes("narrow") ? 32 : 64) * sizeof *counts);

    const gw_launch launch = {.global_size = GW_DIM(count), .shared_bytes = makes("greedy") ? 100000 : 0};
    swap_launch(queue, launch, data, makes("wide") ? 32 : 1);
    count_lanes_launch(queue, launch, counts);
    gw_copy(queue, &first, data, sizeof first);
    if (makes("no-wait")) return 0;
    if (gw_queue_wait(queue) != GW_OK && makes("tell")) puts(gw_last_error());
    if (makes("slow")) sleep(2);
    if (makes("flag"))
        raise_flag_launch(queue, (gw_launch){.global_size = GW_DIM(makes("lone") ? 1 : 2)}, counts);
    if (makes("null")) raise_flag_launch(queue, launch, NULL);
    if ((makes("flag") || makes("null")) && gw_queue_wait(queue) != GW_OK) return 4;
    if (makes("touch")) first = *(volatile int *)&data[3];
    if (makes("fork") && fork() == 0) return 0;
    wait(NULL);
    if (makes("touch") && gw_queue_wait(queue) != GW_OK) puts(gw_last_error());
    printf("first is %d\n", first);
    fflush(stdout);
    if (makes("hang")) pause();
    if (makes("abort")) abort();

    if (!makes("leak")) gw_free(data);
    gw_free(counts);
    gw_queue_destroy(queue);
    return makes("fail") ? 3 : 0;
}

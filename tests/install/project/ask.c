#include "answer.gw.h"

#include <stdio.h>

__attribute__((visibility("default"))) int ASK(void);

/* It hands the kernel a host pointer, which only the CPU can follow. */
int ASK(void)
{
    int value = 0;
    gw_queue *const queue = gw_queue_create(gw_device_find(NULL), NULL);
    answer_launch(queue, (gw_launch){.global_size = GW_DIM(1)}, &value);
    if (gw_queue_destroy(queue) != GW_OK) fprintf(stderr, "%s\n", gw_last_error());
    return value;
}

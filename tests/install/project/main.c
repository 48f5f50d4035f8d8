#include "answer.gw.h"

#include <stdio.h>

int main(void)
{
    int value = 0;
    gw_queue *queue = gw_queue_create(gw_device_find("cpu"), NULL);
    answer_launch(queue, (gw_launch){.global_size = GW_DIM(1)}, &value);
    if (gw_queue_destroy(queue) != GW_OK) {
        fprintf(stderr, "%s\n", gw_last_error());
        return 1;
    }
    printf("answer %d\n", value);
    return 0;
}

/* Built into two libraries, each with its own twin.gw.c. */
#include "twin.gw.h"

gw_status RUN_TWIN(gw_queue *queue, int *result);

gw_status RUN_TWIN(gw_queue *queue, int *result)
{
    return twin_launch(queue, (gw_launch){.global_size = GW_DIM(1)}, result);
}

/* Queues and memory that last until the end of the test. */
#ifndef GW_CPU_TEST_FIXTURE_H
#define GW_CPU_TEST_FIXTURE_H

#include "test.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define GROUPS(count, size) ((gw_launch){.num_groups = GW_DIM(count), .group_size = GW_DIM(size)})

gw_queue *queue_on(const char *device);
gw_queue *async_queue_on(const char *device);
/* On the CPU, the host can use it directly. */
void *zeros(size_t bytes);

#endif

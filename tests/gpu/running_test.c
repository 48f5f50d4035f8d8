/* A running double faults where a GPU would, or could. Each test has a process of its own, as faults stick.
 */
#include "running.gw.h"
#include "test.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 64, BYTES = ITEMS * sizeof(int) };

typedef enum mistake { NONE, PAST_THE_END, HOST_POINTER, OTHER_DEVICE, PAST_SHARED } mistake;

static gw_status make(mistake wrong)
{
    gw_device *const device = gw_device_find(NULL);
    gw_queue *const queue = gw_queue_create(device, NULL);
    gw_device_info info;
    if (gw_device_get_info(device, &info) != GW_OK) return GW_ERROR_NO_DEVICE;
    gw_device *const first = gw_device_find_for_rank(info.backend, 0);
    gw_device *const other = device == first ? gw_device_find_for_rank(info.backend, 1) : first;

    int on_host[ITEMS] = {0};
    int *const data =
        wrong == HOST_POINTER ? on_host : gw_alloc(wrong == OTHER_DEVICE ? other : device, BYTES);
    const gw_launch launch = {
        .global_size = GW_DIM(ITEMS), .group_size = GW_DIM(ITEMS), .shared_bytes = BYTES};
    add_at_launch(queue, launch, 1, wrong == PAST_THE_END, data);
    shared_at_launch(queue, launch, wrong == PAST_SHARED, data);
    return gw_queue_wait(queue);
}

static int status_after(mistake wrong)
{
    const pid_t child = fork();
    if (child == 0) _exit((int)make(wrong));
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST(an_access_outside_the_devices_memory_loses_it)
{
    CHECK_EQ(status_after(NONE), GW_OK);
    CHECK_EQ(status_after(PAST_THE_END), GW_ERROR_DEVICE_LOST);
    CHECK_EQ(status_after(HOST_POINTER), GW_ERROR_DEVICE_LOST);
    CHECK_EQ(status_after(OTHER_DEVICE), GW_ERROR_DEVICE_LOST);
    CHECK_EQ(status_after(PAST_SHARED), GW_ERROR_DEVICE_LOST);
}

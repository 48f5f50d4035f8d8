/* A running double faults where a GPU would, or could. Each test has a process of its own, as faults stick.
 */
#include "running.gw.h"
#include "test.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 64, BYTES = ITEMS * sizeof(int) };

enum { NONE, PAST_THE_END, HOST_POINTER, OTHER_DEVICE, PAST_SHARED };

static gw_status make(int wrong)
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

static int status_after(gw_status (*work)(int), int argument)
{
    const pid_t child = fork();
    if (child == 0) _exit((int)work(argument));
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST(an_access_outside_the_devices_memory_loses_it)
{
    CHECK_EQ(status_after(make, NONE), GW_OK);
    CHECK_EQ(status_after(make, PAST_THE_END), GW_ERROR_DEVICE_LOST);
    CHECK_EQ(status_after(make, HOST_POINTER), GW_ERROR_DEVICE_LOST);
    CHECK_EQ(status_after(make, OTHER_DEVICE), GW_ERROR_DEVICE_LOST);
    CHECK_EQ(status_after(make, PAST_SHARED), GW_ERROR_DEVICE_LOST);
}

static gw_status wait_in_three_groups(int awaited)
{
    gw_queue *const queue = gw_queue_create(gw_device_find(NULL), NULL);
    unsigned *const arrivals = gw_alloc(gw_queue_device(queue), sizeof *arrivals);
    gw_fill(queue, arrivals, 0, sizeof *arrivals);
    wait_for_launch(queue, (gw_launch){.num_groups = GW_DIM(3), .group_size = GW_DIM(ITEMS)},
                    (unsigned)awaited, arrivals);
    return gw_queue_wait(queue);
}

TEST(a_spin_lets_other_groups_run_and_one_without_end_is_a_fault)
{
    CHECK_EQ(status_after(wait_in_three_groups, 3), GW_OK);
    /* HIP's code for it also stands for a mere refusal. */
    const int status = status_after(wait_in_three_groups, 4);
    CHECK(status == GW_ERROR_DEVICE_LOST || status == GW_ERROR_DRIVER);
}

static gw_status fill_the_device(int group_items)
{
    gw_device *const device = gw_device_find(NULL);
    gw_queue *const queue = gw_queue_create(device, NULL);
    const gw_launch launch = {.group_size = GW_DIM(group_items), .flags = GW_FILL_DEVICE};
    gw_plan plan;
    if (gw_plan_launch(&pass_round_kernel, device, launch, &plan) != GW_OK || plan.max_cooperative_groups < 2)
        return GW_ERROR_LIMIT;
    const size_t size = (size_t)group_items, items = plan.max_cooperative_groups * size;
    unsigned *const data = gw_alloc_managed(device, items * sizeof *data);
    pass_round_launch(queue, launch, data);
    const gw_status status = gw_queue_wait(queue);
    for (size_t i = 0; status == GW_OK && i < items; i++)
        if (data[i] != (i + size) % items + i + i / size) return GW_ERROR_KERNEL;
    return status;
}

TEST(each_group_of_a_full_grid_keeps_its_own_data)
{
    CHECK_EQ(status_after(fill_the_device, 96), GW_OK);
}

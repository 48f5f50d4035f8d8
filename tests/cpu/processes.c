/* Forks, and threads that end. */
#include "fixture.h"
#include "probes.gw.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child gives the line of the first check that failed. */
#define IN_CHILD(condition) ((condition) ? (void)0 : _exit(__LINE__))

static void check_child(pid_t child)
{
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_MSG(status == 0, "the child ended at line %d, or by signal %d", WEXITSTATUS(status),
              WTERMSIG(status));
}

TEST(a_forked_child_launches_after_its_parent_used_a_team)
{
    gw_queue *queues[] = {queue_on("cpu,threads=2"), queue_on("cpu,threads=2,engine=scalar")};
    unsigned *counts = zeros(8 * sizeof *counts);
    for (size_t i = 0; i < COUNT(queues); i++) CHECK_OK(count_items_launch(queues[i], GROUPS(8, 10), counts));
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        for (size_t i = 0; i < COUNT(queues); i++)
            IN_CHILD(count_items_launch(queues[i], GROUPS(8, 10), counts) == GW_OK);
        gw_queue *fresh = gw_queue_create(gw_queue_device(queues[0]), &(gw_queue_options){.async = true});
        count_items_launch(fresh, GROUPS(8, 10), counts);
        IN_CHILD(gw_queue_destroy(fresh) == GW_OK && counts[0] == 50 && counts[7] == 50);
        _exit(0);
    }
    check_child(child);
}

TEST(a_forked_child_is_told_that_async_work_stayed_behind)
{
    gw_queue *queue = async_queue_on("cpu");
    atomic_uint *flag = zeros(sizeof *flag);
    gw_event *event = gw_event_create(gw_queue_device(queue));
    wait_for_host_launch(queue, GROUPS(1, 1), (const unsigned *)flag);
    gw_event_record(queue, event);
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        IN_CHILD(gw_event_wait(event) != GW_OK && strstr(gw_last_error(), "fork"));
        IN_CHILD(gw_queue_wait(queue) != GW_OK && strstr(gw_last_error(), "unfinished work"));
        IN_CHILD(gw_fill(queue, flag, 0, 1) != GW_OK && strstr(gw_last_error(), "create a new queue"));
        gw_queue_destroy(queue);
        IN_CHILD(gw_free(flag) == GW_OK);
        _exit(0);
    }
    *flag = 1;
    gw_event_destroy(event);
    CHECK_OK(gw_queue_wait(queue));
    check_child(child);
}

static int count_guards(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps) test_skip("this system does not list a process's mappings");
    int guards = 0;
    for (char line[512]; fgets(line, sizeof line, maps);) guards += strstr(line, " ---p ") != NULL;
    fclose(maps);
    return guards;
}

TEST(stacks_are_made_on_demand_and_end_with_their_thread)
{
    enum { ITEMS = 500, SLACK = 50 };
    unsigned *memory = zeros(ITEMS * sizeof *memory);
    gw_queue *queue =
        gw_queue_create(gw_device_find("cpu,engine=scalar"), &(gw_queue_options){.async = true});
    const int at_first = count_guards();
    meet_from_group_3_launch(queue, GROUPS(1, ITEMS), memory);
    CHECK_OK(gw_queue_wait(queue));
    const int after_plain_loop = count_guards();
    for (int i = 0; i < 3; i++) count_items_launch(queue, GROUPS(1, ITEMS), memory);
    CHECK_OK(gw_queue_wait(queue));
    const int after_barriers = count_guards();
    CHECK_OK(gw_queue_destroy(queue));

    CHECK(after_plain_loop < at_first + SLACK);
    CHECK(after_barriers > at_first + ITEMS - SLACK && after_barriers < at_first + ITEMS + SLACK);
    CHECK(count_guards() < at_first + SLACK);
}

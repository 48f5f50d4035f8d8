#include "fork.h"

#include <pthread.h>

static void announce(fork_stage stage)
{
    gw_core_backends_on_fork(stage);
    gw_core_devices_on_fork(stage);
    gw_core_loaded_on_fork(stage);
    gw_core_memory_on_fork(stage);
    gw_core_queues_on_fork(stage);
    gw_core_snapshots_on_fork(stage);
    gw_core_trace_events_on_fork(stage);
    gw_core_trace_queues_on_fork(stage);
}

static void before(void)
{
    announce(FORK_BEFORE);
}

static void in_parent(void)
{
    announce(FORK_PARENT);
}

static void in_child(void)
{
    announce(FORK_CHILD);
}

void gw_core_watch_forks(void)
{
    pthread_atfork(before, in_parent, in_child);
}

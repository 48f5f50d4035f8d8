/* Keeps the library usable in the child of a fork.
 *
 * A lock that guards a table is taken across the fork, so that the child's copy is whole. A lock that is held
 * while a backend runs is not, because drivers themselves fork; the child gets a fresh one, and what it
 * guards changes in single stores. */
#ifndef GW_CORE_FORK_H
#define GW_CORE_FORK_H

typedef enum fork_stage { FORK_BEFORE, FORK_PARENT, FORK_CHILD } fork_stage;

void gw_core_watch_forks(void);

void gw_core_backends_on_fork(fork_stage stage);
void gw_core_devices_on_fork(fork_stage stage);
void gw_core_loaded_on_fork(fork_stage stage);
void gw_core_memory_on_fork(fork_stage stage);
void gw_core_queues_on_fork(fork_stage stage);
void gw_core_snapshots_on_fork(fork_stage stage);
void gw_core_trace_events_on_fork(fork_stage stage);
void gw_core_trace_queues_on_fork(fork_stage stage);

#endif

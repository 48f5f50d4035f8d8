/* Keeps the library usable in the child of a fork.
 *
 * A lock that guards a table is taken across the fork, so that the child's copy is whole. A lock that is held
 * while a backend runs is not, because drivers themselves fork; the child gets a fresh one, and what it
 * guards changes in single stores. */
#ifndef GW_CORE_FORK_H
#define GW_CORE_FORK_H

#include <pthread.h>

typedef struct fork_watcher {
    void (*before)(void), (*in_parent)(void), (*in_child)(void);
    const struct fork_watcher *next;
} fork_watcher;

/* backends.c hands them to pthread_atfork at the library's first use. By then an allocator has registered its
 * own, so its locks are taken after ours, under which malloc is called. */
extern const fork_watcher *gw_core_fork_watchers;

/* Once in a file, at file scope. No two locks that are taken across a fork nest, so their order is free. */
#define AROUND_FORKS(before, in_parent, in_child)                          \
    __attribute__((constructor(101))) static void watch_forks(void)        \
    {                                                                      \
        static fork_watcher watcher = {before, in_parent, in_child, NULL}; \
        watcher.next = gw_core_fork_watchers;                              \
        gw_core_fork_watchers = &watcher;                                  \
    }

#endif

/* Keeps the library usable in the child of a fork.
 *
 * A lock that guards a table is taken across the fork, so that the child's copy is whole. A lock that is held
 * while a backend runs is not, because drivers themselves fork; the child gets a fresh one, and what it
 * guards changes in single stores. */
#ifndef GW_CORE_FORK_H
#define GW_CORE_FORK_H

#include <pthread.h>

/* Once in a file, at file scope. No two locks that are taken across a fork nest, so their order is free. */
#define AROUND_FORKS(before, in_parent, in_child)                   \
    __attribute__((constructor(101))) static void watch_forks(void) \
    {                                                               \
        pthread_atfork(before, in_parent, in_child);                \
    }

#endif

/* The memory of graphs' allocation nodes and conditions. A block's address is fixed when its node is made, so
 * it is allocated then, and stays while a graph holds it or the program has yet to free it. */
#ifndef GW_RUNTIME_GRAPH_MEMORY_H
#define GW_RUNTIME_GRAPH_MEMORY_H

#include "runtime.h"

typedef struct graph_block {
    context *owner;
    char *start;
    size_t bytes;
    uint64_t made_in;  /* a graph's id */
    uint64_t freed_by; /* the id of that graph's free node, until another node takes the block */
    bool is_condition;
    unsigned first_value; /* of a condition, at each launch */

    /* Only graph_memory.c changes these. */
    size_t holders;
    atomic_bool is_live; /* a launch has allocated it, and nothing has freed it */
    bool is_counted;     /* it has been live since the last trim */
    LIST_ENTRY(graph_block) link;
} graph_block;

/* It starts with one holder. NULL where memory is short. */
graph_block *gw_rt_make_block(context *owner, size_t bytes);
/* The one that starts here, or NULL. */
graph_block *gw_rt_block_at(const void *start);
void gw_rt_hold_block(graph_block *self);
void gw_rt_drop_block(graph_block *self);
void gw_rt_set_block_live(graph_block *self, bool is_live);
/* For a reset, before the extensions are released. */
void gw_rt_free_live_blocks(const context *owner);
/* To the program these are free, although it never destroyed their graphs. Each is left with no `start`. */
void gw_rt_free_idle_blocks(context *owner);

#endif

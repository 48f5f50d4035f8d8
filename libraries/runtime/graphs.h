/* A graph as the program builds it: nodes and their edges. As in CUDA, one thread uses a graph at a time. */
#ifndef GW_RUNTIME_GRAPHS_H
#define GW_RUNTIME_GRAPHS_H

#include "graph_memory.h"
#include "units.h"

#include <gridwork/internal/stream_work.h>

typedef struct CUgraph_st graph;
typedef struct CUgraphNode_st node;

typedef struct node_list {
    node **at;
    size_t count, room;
} node_list;

/* What a node does. A node's own copy owns the arguments and graphs that `params` points to. */
typedef struct action {
    struct cudaGraphNodeParams params;
    context *owner;
    const gw_kernel *kernel;
    known_unit *unit;
    graph_block *block;
    /* A library's call, which the program sees as an empty node. A node's own copy owns the data. */
    struct library_call {
        gw_runtime_work *work;
        const void *data;
        size_t bytes;
    } library;
    int priority;
    bool is_cooperative, is_disabled;
} action;

struct CUgraphNode_st {
    graph *graph;
    size_t index;
    uint64_t id, original; /* that of the node it was cloned from; both rise with the index */
    uint64_t loose_in;     /* the capture whose first stream must come to follow it, or 0 */
    node_list before, after;
    action action;
};

struct CUgraph_st {
    uint64_t id;
    node_list nodes;
    struct held_block *held;
    _Atomic unsigned captures; /* that are adding to it */
    bool is_body;              /* so a node owns it */
    bool has_memory_nodes;
};

/* A child graph, or a conditional node's. */
typedef struct body_list {
    graph *const *at;
    size_t count;
} body_list;

/* ---- graphs.c ---- */

/* False where memory is short. */
bool gw_rt_append(node_list *list, node *added);
bool gw_rt_is_listed(const node_list *list, const node *wanted);
/* Whether all are nodes of this graph. */
bool gw_rt_are_in(const graph *self, node *const *nodes, size_t count);
body_list gw_rt_bodies_of(const action *self);

/* These two give NULL where memory is short. */
graph *gw_rt_make_graph(void);
graph *gw_rt_clone_graph(const graph *original);
/* Takes NULL. */
void gw_rt_free_graph(graph *self);
/* A graph that holds memory cannot be cloned for the program, or be a child. */
cudaError_t gw_rt_check_clonable(const graph *self);
/* Looks in the clone's bodies too. NULL where there is none. */
node *gw_rt_find_clone(const graph *clone, const node *original);

/* These two copy an action that is known to be valid. A memory node gets its block here, and a conditional
 * one its bodies. */
cudaError_t gw_rt_add_node(graph *self, node *const *before, size_t count, const action *given, node **added);
cudaError_t gw_rt_set_action(node *self, const action *given);

/* ---- launch.c ---- */

/* Judges a launch, and fills in its kernel and unit. */
cudaError_t gw_rt_check_launch(action *launch);
/* For a queue that is recording. */
bool gw_rt_record_launch(gw_queue *queue, const action *launch);
bool gw_rt_is_launch_attribute(cudaLaunchAttributeID id);

/* ---- copies.c ---- */

cudaError_t gw_rt_check_copy(const struct cudaMemcpy3DParms *copy);
/* Not where the copy must wait for registered memory and its mirror to agree. */
bool gw_rt_can_record_copy(const struct cudaMemcpy3DParms *copy);
bool gw_rt_record_copy(gw_queue *queue, const struct cudaMemcpy3DParms *copy);
cudaError_t gw_rt_check_set(const struct cudaMemsetParams *set);
gw_status gw_rt_enqueue_set(gw_queue *queue, const struct cudaMemsetParams *set);
/* Where a copy to or from a symbol starts. `across` is its direction where the other side is on the host. */
cudaError_t gw_rt_locate_symbol(context *owner, const void *symbol, size_t bytes, size_t offset,
                                enum cudaMemcpyKind kind, enum cudaMemcpyKind across, char **start);

/* ---- events.c ---- */

cudaError_t gw_rt_check_event(const struct CUevent_st *self);

#endif

/* Executable graphs. Each has its own clone of the graph. */
#ifndef GW_RUNTIME_EXECUTABLES_H
#define GW_RUNTIME_EXECUTABLES_H

#include "graphs.h"

/* The executable's copy of a node, or NULL. Either argument may be NULL. */
node *gw_rt_node_in(cudaGraphExec_t self, const node *original);
/* Call it before changing such a copy. */
void gw_rt_begin_change(cudaGraphExec_t self);
/* Whether one graph can take the other's place in an executable. Where not, `info` says why. */
bool gw_rt_are_alike(const graph *old, const graph *fresh, cudaGraphExecUpdateResultInfo *info);

#endif

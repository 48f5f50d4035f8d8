/* A graph's shape, as lists and as a drawing. */
#include "graphs.h"

#include <inttypes.h>
#include <stdio.h>

/* The program's array, which may be NULL to ask only for the count. */
typedef struct answer {
    node **at;
    size_t room, count;
} answer;

static answer start_answer(node **at, const size_t *room)
{
    const answer empty = {at, at ? *room : SIZE_MAX, 0};
    for (size_t i = 0; at && i < empty.room; i++) at[i] = NULL;
    return empty;
}

static void give(answer *self, node *found)
{
    if (self->count == self->room) return;
    if (self->at) self->at[self->count] = found;
    self->count++;
}

static cudaError_t give_list(const node_list *list, bool wants_roots, node **nodes, size_t *count)
{
    REQUIRE(list && count);
    answer found = start_answer(nodes, count);
    for (size_t i = 0; i < list->count; i++)
        if (!wants_roots || list->at[i]->before.count == 0) give(&found, list->at[i]);
    *count = found.count;
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t self, cudaGraphNode_t *nodes, size_t *count)
{
    return give_list(self ? &self->nodes : NULL, false, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t self, cudaGraphNode_t *nodes, size_t *count)
{
    return give_list(self ? &self->nodes : NULL, true, nodes, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t self, cudaGraphNode_t *nodes, size_t *count)
{
    return give_list(self ? &self->before : NULL, false, nodes, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t self, cudaGraphNode_t *nodes, size_t *count)
{
    return give_list(self ? &self->after : NULL, false, nodes, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t self, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count)
{
    REQUIRE(self && count && !from == !to);
    answer sources = start_answer(from, count), targets = start_answer(to, count);
    for (size_t i = 0; i < self->nodes.count; i++) {
        node *const each = self->nodes.at[i];
        for (size_t j = 0; j < each->before.count; j++)
            give(&sources, each->before.at[j]), give(&targets, each);
    }
    *count = sources.count;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t self, enum cudaGraphNodeType *type)
{
    REQUIRE(self && type);
    *type = self->action.params.type;
    return cudaSuccess;
}

/* ---- Drawing ---- */

static void draw_label(FILE *file, const action *self, bool has_shape)
{
    static const char *const names[] = {[cudaGraphNodeTypeMemcpy] = "MEMCPY",
                                        [cudaGraphNodeTypeMemset] = "MEMSET",
                                        [cudaGraphNodeTypeHost] = "HOST",
                                        [cudaGraphNodeTypeGraph] = "GRAPH",
                                        [cudaGraphNodeTypeEmpty] = "EMPTY",
                                        [cudaGraphNodeTypeWaitEvent] = "EVENT_WAIT",
                                        [cudaGraphNodeTypeEventRecord] = "EVENT_RECORD",
                                        [cudaGraphNodeTypeMemAlloc] = "MEM_ALLOC",
                                        [cudaGraphNodeTypeMemFree] = "MEM_FREE",
                                        [cudaGraphNodeTypeConditional] = "CONDITIONAL"};
    for (const char *at = self->kernel ? self->kernel->name : names[self->params.type]; *at; at++)
        fprintf(file, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    if (!self->kernel || !has_shape) return;
    const struct cudaKernelNodeParams *const launch = &self->params.kernel;
    fprintf(file, "\\n<<<(%u, %u, %u), (%u, %u, %u), %u>>>", launch->gridDim.x, launch->gridDim.y,
            launch->gridDim.z, launch->blockDim.x, launch->blockDim.y, launch->blockDim.z,
            launch->sharedMemBytes);
}

static void draw(FILE *file, const graph *self, bool has_shapes)
{
    fprintf(file, "subgraph cluster_%" PRIu64 " {\n", self->id);
    for (size_t i = 0; i < self->nodes.count; i++) {
        const node *const each = self->nodes.at[i];
        fprintf(file, "node_%" PRIu64 " [label=\"", each->id);
        draw_label(file, &each->action, has_shapes);
        fputs("\"];\n", file);
        for (size_t j = 0; j < each->before.count; j++)
            fprintf(file, "node_%" PRIu64 " -> node_%" PRIu64 ";\n", each->before.at[j]->id, each->id);
        const body_list bodies = gw_rt_bodies_of(&each->action);
        for (size_t j = 0; j < bodies.count; j++) draw(file, bodies.at[j], has_shapes);
    }
    fputs("}\n", file);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t self, const char *path, unsigned flags)
{
    REQUIRE(self && path);
    FILE *const file = fopen(path, "we");
    if (!file) return gw_rt_result(cudaErrorOperatingSystem);
    fputs("digraph dot {\n", file);
    draw(file, self, flags & (cudaGraphDebugDotFlagsVerbose | cudaGraphDebugDotFlagsKernelNodeParams));
    fputs("}\n", file);
    const bool has_failed = ferror(file);
    return gw_rt_result(fclose(file) != 0 || has_failed ? cudaErrorOperatingSystem : cudaSuccess);
}

#include "graphs.h"

#include <stdlib.h>
#include <string.h>

typedef struct held_block {
    graph_block *block;
    struct held_block *next;
} held_block;

static _Atomic uint64_t last_id;

/* ---- Lists and edges ---- */

bool gw_rt_append(node_list *list, node *added)
{
    if (list->count == list->room) {
        node **const larger = (node **)realloc((void *)list->at, (2 * list->room + 2) * sizeof(node *));
        if (!larger) return false;
        list->at = larger;
        list->room = 2 * list->room + 2;
    }
    list->at[list->count++] = added;
    return true;
}

bool gw_rt_is_listed(const node_list *list, const node *wanted)
{
    for (size_t i = list->count; i-- > 0;)
        if (list->at[i] == wanted) return true;
    return false;
}

static void take_out(node_list *list, const node *old)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i] != old) list->at[kept++] = list->at[i];
    list->count = kept;
}

bool gw_rt_are_in(const graph *self, node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!nodes || !nodes[i] || nodes[i]->graph != self) return false;
    return true;
}

static bool has_edge(const node *from, const node *to)
{
    return from->after.count < to->before.count ? gw_rt_is_listed(&from->after, to)
                                                : gw_rt_is_listed(&to->before, from);
}

static cudaError_t add_edge(node *from, node *to)
{
    if (from == to || has_edge(from, to)) return cudaErrorInvalidValue;
    if (!gw_rt_append(&from->after, to)) return cudaErrorMemoryAllocation;
    if (gw_rt_append(&to->before, from)) return cudaSuccess;
    from->after.count--;
    return cudaErrorMemoryAllocation;
}

/* ---- Actions ---- */

body_list gw_rt_bodies_of(const action *self)
{
    const struct cudaGraphNodeParams *const params = &self->params;
    if (params->type == cudaGraphNodeTypeGraph) return (body_list){&params->graph.graph, 1};
    if (params->type != cudaGraphNodeTypeConditional) return (body_list){0};
    return (body_list){params->conditional.phGraph_out, params->conditional.size};
}

static void free_action(const action *self)
{
    const body_list bodies = gw_rt_bodies_of(self);
    for (size_t i = 0; i < bodies.count; i++) gw_rt_free_graph(bodies.at[i]);
    if (self->params.type == cudaGraphNodeTypeConditional) free((void *)bodies.at);
    if (self->params.type == cudaGraphNodeTypeKernel) free((void *)self->params.kernel.kernelParams);
    free((void *)self->library.data);
}

/* One block, of the values' addresses and then the values. */
static void **copy_arguments(const gw_kernel *kernel, void *const *given)
{
    const size_t slots = ((size_t)kernel->argument_count / 2 + 1) * 2; /* keeps malloc's alignment */
    void **const copy = (void **)malloc(slots * sizeof *copy + kernel->argument_bytes);
    for (uint32_t i = 0; copy && i < kernel->argument_count; i++)
        copy[i] = memcpy((char *)(copy + slots) + kernel->arguments[i].offset, given[i],
                         kernel->arguments[i].bytes);
    return copy;
}

cudaError_t gw_rt_set_action(node *self, const action *given)
{
    action copy = *given;
    struct cudaGraphNodeParams *const params = &copy.params;
    const body_list originals = gw_rt_bodies_of(given);
    graph **bodies = &params->graph.graph;
    if (params->type == cudaGraphNodeTypeKernel) {
        params->kernel.kernelParams = copy_arguments(copy.kernel, params->kernel.kernelParams);
        if (!params->kernel.kernelParams) return cudaErrorMemoryAllocation;
    } else if (params->type == cudaGraphNodeTypeConditional) {
        bodies = params->conditional.phGraph_out = (graph **)calloc(originals.count, sizeof(graph *));
        if (!bodies) return cudaErrorMemoryAllocation;
    } else if (given->library.work) {
        void *const data = malloc(given->library.bytes);
        if (!data) return cudaErrorMemoryAllocation;
        copy.library.data = memcpy(data, given->library.data, given->library.bytes);
    }
    for (size_t i = 0; i < originals.count; i++) {
        bodies[i] = originals.at ? gw_rt_clone_graph(originals.at[i]) : gw_rt_make_graph();
        if (!bodies[i]) {
            free_action(&copy);
            return cudaErrorMemoryAllocation;
        }
        bodies[i]->is_body = true;
    }
    free_action(&self->action);
    self->action = copy;
    return cudaSuccess;
}

/* ---- Memory ---- */

static bool hold(graph *self, graph_block *block)
{
    held_block *const held = malloc(sizeof *held);
    if (!held) return false;
    *held = (held_block){block, self->held};
    self->held = held;
    gw_rt_hold_block(block);
    return true;
}

static graph_block *make_block(graph *self, context *owner, size_t bytes)
{
    graph_block *const block = gw_rt_make_block(owner, bytes);
    if (!block) return NULL;
    block->made_in = self->id;
    const bool is_held = hold(self, block);
    gw_rt_drop_block(block);
    return is_held ? block : NULL;
}

/* A block of the same size that is freed before this node. The search is cut short, so that it stays linear.
 */
static graph_block *find_spare(const node *self, const action *wanted, unsigned *looks_left)
{
    graph_block *const block = self->action.block, *found = NULL;
    if (block && block->freed_by == self->id && block->bytes == wanted->params.alloc.bytesize &&
        block->owner == wanted->owner)
        return block;
    for (size_t i = 0; !found && *looks_left > 0 && i < self->before.count; i++) {
        --*looks_left;
        found = find_spare(self->before.at[i], wanted, looks_left);
    }
    return found;
}

static cudaError_t bind_memory(node *self)
{
    action *const own = &self->action;
    graph *const in = self->graph;
    if (in->is_body) return cudaErrorNotSupported;
    if (own->params.type == cudaGraphNodeTypeMemAlloc) {
        own->block = find_spare(self, own, &(unsigned){2048});
        if (!own->block) own->block = make_block(in, own->owner, own->params.alloc.bytesize);
        if (!own->block) return cudaErrorMemoryAllocation;
        own->block->freed_by = 0;
        own->params.alloc.dptr = own->block->start;
    } else {
        own->block = gw_rt_block_at(own->params.free.dptr);
        if (!own->block || own->block->is_condition || own->block->freed_by) return cudaErrorInvalidValue;
        if (!hold(in, own->block)) return cudaErrorMemoryAllocation;
        if (own->block->made_in == in->id) own->block->freed_by = self->id;
    }
    in->has_memory_nodes = true;
    return cudaSuccess;
}

/* ---- Nodes ---- */

static node *make_node(graph *in)
{
    node *const self = malloc(sizeof *self);
    if (!self || !gw_rt_append(&in->nodes, self)) {
        free(self);
        return NULL;
    }
    *self = (node){in, in->nodes.count - 1, ++last_id, .original = UINT64_MAX,
                   .action.params.type = cudaGraphNodeTypeEmpty};
    return self;
}

static void free_node(node *self)
{
    free_action(&self->action);
    free((void *)self->before.at);
    free((void *)self->after.at);
    free(self);
}

static void remove_node(node *self)
{
    node_list *const all = &self->graph->nodes;
    for (size_t i = 0; i < self->before.count; i++) take_out(&self->before.at[i]->after, self);
    for (size_t i = 0; i < self->after.count; i++) take_out(&self->after.at[i]->before, self);
    all->count--;
    for (size_t i = self->index; i < all->count; i++) (all->at[i] = all->at[i + 1])->index = i;
    free_node(self);
}

static cudaError_t fill_node(node *self, node *const *before, size_t count, const action *given)
{
    const enum cudaGraphNodeType type = given->params.type;
    /* The child may be this very graph, whose clone then has an empty node here. */
    TRY(gw_rt_set_action(self, given));
    for (size_t i = 0; i < count; i++) TRY(add_edge(before[i], self));
    if (type == cudaGraphNodeTypeMemAlloc || type == cudaGraphNodeTypeMemFree) return bind_memory(self);
    return !given->block || hold(self->graph, given->block) ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t gw_rt_add_node(graph *self, node *const *before, size_t count, const action *given, node **added)
{
    if (!gw_rt_are_in(self, before, count)) return cudaErrorInvalidValue;
    node *const fresh = make_node(self);
    if (!fresh) return cudaErrorMemoryAllocation;
    const cudaError_t error = fill_node(fresh, before, count, given);
    if (error == cudaSuccess)
        *added = fresh;
    else
        remove_node(fresh);
    return error;
}

/* ---- Graphs ---- */

graph *gw_rt_make_graph(void)
{
    graph *const self = malloc(sizeof *self);
    if (self) *self = (graph){.id = ++last_id};
    return self;
}

void gw_rt_free_graph(graph *self)
{
    if (!self) return;
    for (size_t i = 0; i < self->nodes.count; i++) free_node(self->nodes.at[i]);
    for (held_block *each = self->held, *next; each; each = next) {
        next = each->next;
        gw_rt_drop_block(each->block);
        free(each);
    }
    free((void *)self->nodes.at);
    free(self);
}

static bool copy_graph(graph *self, const graph *original)
{
    node *const *const nodes = original->nodes.at;
    const size_t count = original->nodes.count;
    self->has_memory_nodes = original->has_memory_nodes;
    for (const held_block *each = original->held; each; each = each->next)
        if (!hold(self, each->block)) return false;
    for (size_t i = 0; i < count; i++) {
        node *const copy = make_node(self);
        if (!copy || gw_rt_set_action(copy, &nodes[i]->action) != cudaSuccess) return false;
        copy->original = nodes[i]->id;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < nodes[i]->before.count; j++)
            if (add_edge(self->nodes.at[nodes[i]->before.at[j]->index], self->nodes.at[i]) != cudaSuccess)
                return false;
    return true;
}

graph *gw_rt_clone_graph(const graph *original)
{
    graph *const self = gw_rt_make_graph();
    if (self && copy_graph(self, original)) return self;
    gw_rt_free_graph(self);
    return NULL;
}

cudaError_t gw_rt_check_clonable(const graph *self)
{
    return !self ? cudaErrorInvalidValue : self->held ? cudaErrorNotSupported : cudaSuccess;
}

static int compare_original(const void *id, const void *element)
{
    const uint64_t wanted = *(const uint64_t *)id, seen = (*(node *const *)element)->original;
    return (wanted > seen) - (wanted < seen);
}

node *gw_rt_find_clone(const graph *clone, const node *original)
{
    const node_list *const all = &clone->nodes;
    if (all->count == 0) return NULL;
    node *const *const slot = (node *const *)bsearch(&original->id, (const void *)all->at, all->count,
                                                     sizeof(node *), compare_original);
    node *found = slot ? *slot : NULL;
    for (size_t i = 0; !found && i < all->count; i++) {
        const body_list bodies = gw_rt_bodies_of(&all->at[i]->action);
        for (size_t j = 0; !found && j < bodies.count; j++) found = gw_rt_find_clone(bodies.at[j], original);
    }
    return found;
}

/* ---- The API ---- */

cudaError_t cudaGraphCreate(cudaGraph_t *created, unsigned flags)
{
    REQUIRE(created && flags == 0);
    *created = gw_rt_make_graph();
    return gw_rt_result(*created ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaGraphDestroy(cudaGraph_t self)
{
    REQUIRE(self && !self->is_body);
    if (self->captures) return gw_rt_result(cudaErrorIllegalState);
    gw_rt_free_graph(self);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t self)
{
    REQUIRE(clone);
    TRY(gw_rt_result(gw_rt_check_clonable(self)));
    *clone = gw_rt_clone_graph(self);
    return gw_rt_result(*clone ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t original, cudaGraph_t clone)
{
    REQUIRE(found && original && clone);
    *found = gw_rt_find_clone(clone, original);
    return gw_rt_result(*found ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t self,
                                             unsigned first_value, unsigned flags)
{
    context *owner;
    REQUIRE(handle && self && flags <= cudaGraphCondAssignDefault);
    TRY(gw_rt_result(gw_rt_current(&owner)));
    graph_block *const block = make_block(self, owner, sizeof first_value);
    if (!block) return gw_rt_result(cudaErrorMemoryAllocation);
    block->is_condition = true;
    block->first_value = flags ? first_value : 0;
    *handle = (uintptr_t)block->start;
    return cudaSuccess;
}

/* Blocks are shared by nodes that its edges keep apart. */
static cudaError_t check_removable(const graph *self)
{
    return gw_rt_result(self->has_memory_nodes ? cudaErrorNotSupported : cudaSuccess);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t self)
{
    REQUIRE(self);
    TRY(check_removable(self->graph));
    if (self->graph->captures) return gw_rt_result(cudaErrorIllegalState);
    remove_node(self);
    return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t self, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                     size_t count)
{
    REQUIRE(self && gw_rt_are_in(self, from, count) && gw_rt_are_in(self, to, count));
    for (size_t i = 0; i < count; i++) TRY(gw_rt_result(add_edge(from[i], to[i])));
    return cudaSuccess;
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t self, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, size_t count)
{
    REQUIRE(self && gw_rt_are_in(self, from, count) && gw_rt_are_in(self, to, count));
    TRY(check_removable(self));
    for (size_t i = 0; i < count; i++) {
        REQUIRE(has_edge(from[i], to[i]));
        take_out(&from[i]->after, to[i]);
        take_out(&to[i]->before, from[i]);
    }
    return cudaSuccess;
}

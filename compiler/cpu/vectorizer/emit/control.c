/* A region's branches and loops, for one vector: under masks, and again for when all lanes are on. */
#include "emit.h"

/* ---- Masked code, by partial linearisation. Nodes run in their order. A divergent branch goes to its
 * earlier target and puts off the other; a uniform branch stays a branch, but cannot jump past what has been
 * put off.
 *
 * Masked code may start in the middle of loops. The rest of each one's current trip is then emitted as
 * straight code, followed by a fresh copy of the whole loop, so lanes keep to the same trip and no loop has
 * two ways in ---- */

/* One emission of a node. */
typedef struct stop {
    const node *node;
    const loop *copy; /* the fresh copy that it is in, or NULL */
    LLVMBasicBlockRef block;
    LLVMValueRef mask_slot; /* gathers the lanes that are coming; empty again once they have come */
    struct waiting *put_off;
    bool may_be_empty;
    bool inherits_mask; /* from the branch whose lanes all meet here */
    bool emitted;
    struct stop *older;
} stop;

/* A list of stops, in order. Lists share their tails. */
typedef struct waiting {
    stop *stop;
    struct waiting *next;
} waiting;

typedef struct stretch {
    emitter *e;
    const node *start, *end; /* `end` is left out, and is NULL where the stretch ends with its region */
    LLVMBasicBlockRef setup, afterwards;
    stop *stops;
} stretch;

static bool comes_before(const stop *a, const stop *b)
{
    if (a->copy == b->copy) return a->node->index < b->node->index;
    if (a->copy && b->copy) return a->copy->depth > b->copy->depth;
    return a->copy ? b->node->index > a->copy->latch->index : a->node->index <= b->copy->latch->index;
}

static waiting *with(const stretch *s, waiting *list, stop *added)
{
    if (!added || (list && list->stop == added)) return list;
    const bool leads = !list || comes_before(added, list->stop);
    waiting *const rest = leads ? list : with(s, list->next, added), *head = NEW(waiting, 1);
    head->stop = leads ? added : list->stop;
    head->next = rest;
    return head;
}

static stop *stop_for(stretch *s, const node *n, const loop *copy)
{
    emitter *e = s->e;
    for (stop *found = s->stops; found; found = found->older)
        if (found->node == n && found->copy == copy) return found;
    stop *added = NEW(stop, 1);
    *added = (stop){n, copy, ir_block(e->m, "masked"), ir_slot(e->m, mask_type(e)), .older = s->stops};
    s->stops = added;
    LLVMBasicBlockRef here = ir_revisit(e->m, s->setup);
    ir_write(e->m, added->mask_slot, LLVMConstNull(mask_type(e)));
    if (!copy && n != s->start) forget(e, n->values, n->values + n->value_count);
    ir_move_to(e->m, here);
    return added;
}

/* Where an edge leads from within `copy`. NULL stands for the end of the stretch. */
static stop *follow(stretch *s, const loop *copy, const node *to)
{
    if (to == s->end) return NULL;
    if (copy && loop_contains(copy, to)) return stop_for(s, to, copy);
    return stop_for(s, to, is_header(to) && loop_contains(to->loop, s->start) ? to->loop : NULL);
}

/* The block that deals with the first of `list`, which takes over the rest. `sure` has lanes coming. */
static LLVMBasicBlockRef go_to_first(const stretch *s, const waiting *list, const stop *sure)
{
    if (!list || !list->stop) return s->afterwards;
    stop *first = list->stop;
    first->may_be_empty |= first != sure;
    for (const waiting *w = list->next; w; w = w->next) first->put_off = with(s, first->put_off, w->stop);
    return first->block;
}

static void send_lanes(const stretch *s, const stop *to, const node *to_node, const form *phis,
                       LLVMValueRef mask)
{
    emitter *e = s->e;
    write_phis(e, to_node, phis);
    if (!to || to->inherits_mask) return;
    ir_write(e->m, to->mask_slot, LLVMBuildOr(e->b, ir_read(e->m, to->mask_slot), mask, ""));
}

static void take_edge(stretch *s, const stop *from, unsigned way)
{
    emitter *e = s->e;
    const node *next = from->node->next[way];
    stop *to = follow(s, from->copy, next);
    send_lanes(s, to, next, read_phis(e, from->node, next), e->mask);
    LLVMBuildBr(e->b, to && to->emitted ? to->block : go_to_first(s, with(s, from->put_off, to), to));
}

static void take_uniform_branch(stretch *s, const stop *from)
{
    emitter *e = s->e;
    LLVMBasicBlockRef edges[] = {ir_block(e->m, "edge"), ir_block(e->m, "edge")};
    LLVMBuildCondBr(e->b, base_of(e, from->node->condition, 0), edges[0], edges[1]);
    for (unsigned way = 0; way < 2; way++) {
        ir_move_to(e->m, edges[way]);
        take_edge(s, from, way);
    }
}

static void take_divergent_branch(stretch *s, const stop *from)
{
    emitter *e = s->e;
    const node *n = from->node;
    LLVMValueRef mask = e->mask ? e->mask : LLVMConstAllOnes(mask_type(e)), holds = mask_of(e, n->condition);
    LLVMValueRef masks[] = {LLVMBuildAnd(e->b, mask, holds, ""), NULL};
    masks[1] = LLVMBuildXor(e->b, mask, masks[0], "");
    const form *phis[] = {read_phis(e, n, n->next[0]), read_phis(e, n, n->next[1])};

    stop *meet = n->meet && n->meet->dominator == n && n->meet->loop == n->loop
                     ? follow(s, from->copy, n->meet)
                     : NULL;
    if (meet) {
        meet->inherits_mask = true;
        ir_write(e->m, meet->mask_slot, mask);
    }
    waiting *later = from->put_off;
    stop *header = NULL;
    LLVMValueRef going_round = NULL;
    for (unsigned way = 0; way < 2; way++) {
        stop *to = follow(s, from->copy, n->next[way]);
        send_lanes(s, to, n->next[way], phis[way], masks[way]);
        if (is_back_edge(n, n->next[way])) {
            header = to;
            going_round = masks[way];
        } else {
            later = with(s, later, to);
        }
    }
    if (!header) {
        LLVMBuildBr(e->b, go_to_first(s, later, NULL));
        return;
    }
    LLVMValueRef again = any_on(e, going_round);
    LLVMBasicBlockRef top = header->emitted ? header->block : go_to_first(s, with(s, later, header), header);
    LLVMBuildCondBr(e->b, again, top, go_to_first(s, later, NULL));
}

/* Lanes that left in an earlier trip must be dealt with, whichever way the last ones leave. */
static void enter_loop(stretch *s, stop *header)
{
    const loop *l = header->node->loop;
    forget(s->e, l->header->values + l->header->phi_count, l->latch->values + l->latch->value_count);
    for (const node *n = l->header; n <= l->latch && l->divergent; n++)
        for (unsigned i = 0; i < n->next_count; i++)
            if (!loop_contains(l, n->next[i]))
                header->put_off = with(s, header->put_off, follow(s, header->copy, n->next[i]));
}

static void emit_stop(stretch *s, stop *here)
{
    emitter *e = s->e;
    const node *n = here->node;
    here->emitted = true;
    ir_move_to(e->m, here->block);
    e->mask = ir_read(e->m, here->mask_slot);
    ir_write(e->m, here->mask_slot, LLVMConstNull(mask_type(e)));
    if (is_header(n) && (here->copy || n != s->start)) enter_loop(s, here);
    if (here->may_be_empty && !here->inherits_mask) {
        LLVMBasicBlockRef some = ir_block(e->m, "some");
        LLVMBuildCondBr(e->b, any_on(e, e->mask), some, go_to_first(s, here->put_off, NULL));
        ir_move_to(e->m, some);
    }
    emit_values(e, n);
    if (n->ends_at_barrier || n->next_count == 0) {
        if (n->ends_at_barrier) emit_barrier(e, n);
        LLVMBuildBr(e->b, go_to_first(s, here->put_off, NULL));
    } else if (n->next_count == 1) {
        take_edge(s, here, 0);
    } else if (n->divergent) {
        take_divergent_branch(s, here);
    } else {
        take_uniform_branch(s, here);
    }
}

static void emit_stops(stretch *s)
{
    for (;;) {
        stop *first = NULL;
        for (stop *candidate = s->stops; candidate; candidate = candidate->older)
            if (!candidate->emitted && (!first || comes_before(candidate, first))) first = candidate;
        if (!first) return;
        emit_stop(s, first);
    }
}

static stretch begin_stretch(emitter *e, const node *start, const node *end, LLVMBasicBlockRef afterwards)
{
    const stretch s = {e, start, end, LLVMGetInsertBlock(e->b), afterwards, NULL};
    if (end) forget(e, end->values, end->values + end->phi_count);
    LLVMBasicBlockRef body = ir_block(e->m, "parted");
    LLVMBuildBr(e->b, body);
    ir_move_to(e->m, body);
    return s;
}

void emit_masked(emitter *e, const node *start, LLVMValueRef mask)
{
    stretch s = begin_stretch(e, start, NULL, e->vector_done);
    const stop *first = stop_for(&s, start, NULL);
    ir_write(e->m, first->mask_slot, mask);
    LLVMBuildBr(e->b, first->block);
    emit_stops(&s);
}

/* Only the branch of `start`, with all lanes on, and masked code from there to where its lanes meet. */
static void emit_parted(emitter *e, const node *start, LLVMBasicBlockRef afterwards)
{
    stretch s = begin_stretch(e, start, start->meet, afterwards);
    take_divergent_branch(&s, &(stop){.node = start});
    emit_stops(&s);
}

/* ---- The copy for when all lanes are on. It keeps the kernel's own branches. Where lanes really part it
 * hands over to masked code, which comes back where they meet ---- */

/* Following both ways out of a divergent branch with all lanes on repeats the code up to where they meet.
 * Nested branches repeat it again, so each region has an allowance, in values. */
enum { MIN_ALLOWANCE = 200 };

typedef struct all_on_copy {
    emitter *e;
    LLVMBasicBlockRef *blocks; /* by node */
    bool *emitted;
    unsigned allowance;
} all_on_copy;

static LLVMBasicBlockRef block_for(const all_on_copy *c, const node *n)
{
    if (!c->blocks[n->index]) c->blocks[n->index] = ir_block(c->e->m, "all");
    return c->blocks[n->index];
}

static LLVMBasicBlockRef edge_block(const all_on_copy *c, const node *from, unsigned way)
{
    emitter *e = c->e;
    const node *to = from->next[way];
    LLVMBasicBlockRef here = LLVMGetInsertBlock(e->b), edge = ir_block(e->m, "edge");
    ir_move_to(e->m, edge);
    write_phis(e, to, read_phis(e, from, to));
    if (is_back_edge(from, to))
        go_round(e, to->loop, block_for(c, to));
    else
        LLVMBuildBr(e->b, block_for(c, to));
    ir_move_to(e->m, here);
    return edge;
}

static void take_if_agreed(const all_on_copy *c, const node *n)
{
    emitter *e = c->e;
    const bool by_scalars = n->condition->lazy_steps != 0;
    const verdict v = by_scalars ? judge_branch(e, n->condition) : (verdict){0};
    LLVMValueRef mask = by_scalars ? NULL : mask_of(e, n->condition);
    /* In a loop, going round again is the common case. */
    const unsigned first = n->loop && !loop_contains(n->loop, n->next[0]) ? 1 : 0;
    for (unsigned i = 0; i < 2; i++) {
        const unsigned way = i ^ first;
        LLVMValueRef agreed = way == 0 ? v.all : v.none;
        if (mask) agreed = way == 0 ? all_on(e, mask) : LLVMBuildNot(e->b, any_on(e, mask), "");
        LLVMBasicBlockRef otherwise = ir_block(e->m, "unsure");
        LLVMBuildCondBr(e->b, agreed, edge_block(c, n, way), otherwise);
        ir_move_to(e->m, otherwise);
    }
}

static void emit_node(all_on_copy *c, const node *n)
{
    emitter *e = c->e;
    c->emitted[n->index] = true;
    ir_move_to(e->m, c->blocks[n->index]);
    e->mask = NULL;
    emit_values(e, n);
    if (n->ends_at_barrier || n->next_count == 0) {
        if (n->ends_at_barrier) emit_barrier(e, n);
        LLVMBuildBr(e->b, e->vector_done);
    } else if (n->next_count == 1) {
        LLVMBuildBr(e->b, edge_block(c, n, 0));
    } else if (!n->divergent) {
        LLVMValueRef condition = base_of(e, n->condition, 0);
        LLVMBasicBlockRef taken = edge_block(c, n, 0);
        LLVMBuildCondBr(e->b, condition, taken, edge_block(c, n, 1));
    } else {
        if (n->parted_size <= c->allowance) {
            c->allowance -= n->parted_size;
            take_if_agreed(c, n);
        }
        emit_parted(e, n, n->meet ? block_for(c, n->meet) : e->vector_done);
    }
}

void emit_all_on(emitter *e, const node *start)
{
    const flow *f = e->f;
    all_on_copy c = {e, NEW(LLVMBasicBlockRef, f->node_count), NEW(bool, f->node_count),
                     MIN_ALLOWANCE + f->value_count * 3 / 2};
    LLVMBuildBr(e->b, block_for(&c, start));
    for (bool more = true; more;) {
        more = false;
        for (unsigned i = 0; i < f->node_count; i++)
            if (c.blocks[i] && !c.emitted[i]) {
                emit_node(&c, &f->nodes[i]);
                more = true;
            }
    }
}

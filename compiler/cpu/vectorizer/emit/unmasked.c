/* The copy of a region for when all lanes are on. It keeps the kernel's own branches. Where lanes really part
 * it hands over to masked code, which comes back where they meet. */
#include "lanes/lanes.h"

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
    all_on_copy c = {e, IR_NEW(e->m, LLVMBasicBlockRef, f->node_count), IR_NEW(e->m, bool, f->node_count),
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

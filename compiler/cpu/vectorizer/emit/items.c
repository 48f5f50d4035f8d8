/* The second lowering: a region as scalar code with the kernel's own branches, run for one item after
 * another. It takes the lanes of the vector in hand in turn, so it can stand between regions that have lanes.
 * Where all of a kernel is lowered so, a vector has one lane, and LLVM's vectorizers get the loop over them.
 */
#include "emit.h"

typedef struct item {
    emitter *vector, scalar;
    LLVMValueRef lane;
    LLVMValueRef *latest, *slots; /* by value */
    LLVMBasicBlockRef *blocks;    /* by node */
    LLVMBasicBlockRef done;
    const node *node; /* in hand */
} item;

static LLVMValueRef slot_of(const item *it, const value *v)
{
    if (!it->slots[v->index]) it->slots[v->index] = ir_slot(it->scalar.m, v->type);
    return it->slots[v->index];
}

static LLVMValueRef get(const item *it, const value *v)
{
    if (!v->node) return base_of(it->vector, v, 0);
    const bool is_local = v->node == it->node && v->opcode != LLVMPHI;
    return is_local ? it->latest[v->index] : ir_read(it->scalar.m, slot_of(it, v));
}

static void set(const item *it, const value *v, LLVMValueRef result)
{
    it->latest[v->index] = result;
    if (result && v->escapes) ir_write(it->scalar.m, slot_of(it, v), result);
}

static LLVMValueRef answer(const item *it, const value *query)
{
    emitter *const e = it->vector;
    compute(e, query);
    return value_in_lane(e, NULL, query, it->lane);
}

static bool is_arithmetic(const value *v)
{
    LLVMValueRef i = v->ir;
    if (!LLVMIsABinaryOperator(i) && !LLVMIsACastInst(i) && !LLVMIsACmpInst(i) && v->opcode != LLVMFNeg)
        return false;
    return is_lane_type(v->type) && is_lane_type(v->operands[0]->type);
}

static LLVMValueRef evaluate(item *it, const value *v)
{
    emitter *const e = &it->scalar;
    if (v->primitive) return answer(it, v);
    LLVMValueRef *const operands = NEW(LLVMValueRef, v->operand_count);
    for (unsigned i = 0; i < v->operand_count; i++) operands[i] = get(it, v->operands[i]);
    if (v->opcode == LLVMAtomicRMW) return update_atomically(e, v, operands[0], operands[1]);
    if (is_rsqrt(v)) return reciprocal_root(e, get(it, v->operands[1]->operands[0]));
    LLVMValueRef result = call_maths(e, v, operands);
    if (result) return result;
    /* LLVM needs an index's promise not to overflow to see its stride. All else wraps, as it does in lanes.
     */
    return is_arithmetic(v) && !(v->is_index && may_copy(v)) ? rebuild(e, v, operands)
                                                             : copy_instruction(e, v, operands);
}

static LLVMBasicBlockRef edge_to(const item *it, const node *to)
{
    const ir *const m = it->scalar.m;
    LLVMBasicBlockRef here = LLVMGetInsertBlock(m->builder), edge = ir_block(m, "edge");
    ir_move_to(m, edge);
    LLVMValueRef *const incoming = NEW(LLVMValueRef, to->phi_count);
    for (unsigned i = 0; i < to->phi_count; i++)
        incoming[i] = get(it, incoming_value(&to->values[i], it->node));
    for (unsigned i = 0; i < to->phi_count; i++) set(it, &to->values[i], incoming[i]);
    LLVMBuildBr(m->builder, it->blocks[to->index]);
    ir_move_to(m, here);
    return edge;
}

static void emit_node(item *it, const node *n)
{
    emitter *const e = it->vector;
    const flow *const f = e->f;
    it->node = n;
    ir_move_to(e->m, it->blocks[n->index]);
    for (const value *v = n->values + n->phi_count; v < n->values + n->value_count; v++)
        set(it, v, evaluate(it, v));
    if (n->ends_at_barrier) {
        for (const value *v = f->values; v < f->values + f->value_count; v++)
            if (is_changed_here(e, n->next[0], v)) save_for_item(e, v, it->lane, get(it, v));
        reach_barrier(e, n, it->lane);
    }
    if (n->ends_at_barrier || n->next_count == 0) {
        LLVMBuildBr(e->b, it->done);
    } else if (n->next_count == 1) {
        LLVMBuildBr(e->b, edge_to(it, n->next[0]));
    } else {
        LLVMBasicBlockRef taken = edge_to(it, n->next[0]), other = edge_to(it, n->next[1]);
        LLVMBuildCondBr(e->b, get(it, n->condition), taken, other);
    }
}

static LLVMValueRef run_item(emitter *e, lane_loop *l, const void *first_node, LLVMValueRef lane)
{
    (void)l;
    const flow *const f = e->f;
    const node *const start = first_node;
    item it = {e,
               scalar_emitter(e),
               lane,
               NEW(LLVMValueRef, f->value_count),
               NEW(LLVMValueRef, f->value_count),
               NEW(LLVMBasicBlockRef, f->node_count),
               .done = ir_block(e->m, "item.done")};
    for (const value *v = f->values; v < f->values + f->value_count && start->live; v++)
        if (start->live[v->index])
            set(&it, v, v->recomputed ? evaluate(&it, v) : restore_for_item(e, v, lane));
    for (unsigned i = 0; i < f->node_count; i++)
        if (e->reaches[i]) it.blocks[i] = ir_block(e->m, "item");
    LLVMBuildBr(e->b, it.blocks[start->index]);
    for (unsigned i = 0; i < f->node_count; i++)
        if (e->reaches[i]) emit_node(&it, &f->nodes[i]);
    ir_move_to(e->m, it.done);
    return NULL;
}

void emit_items(emitter *e, const node *start, LLVMValueRef running)
{
    if (e->lanes == 1) {
        run_item(e, NULL, start, ir_int(e->m->i64, 0));
    } else {
        e->mask = running == bits_of(e, NULL) ? NULL : mask_from_bits(e, running);
        loop_over_lanes(e, start, run_item);
    }
    LLVMBuildBr(e->b, e->vector_done);
}

/* Emits each instruction in its shape. */
#include "emit.h"

static void emit_call(emitter *e, const value *call)
{
    emitter scalar = scalar_emitter(e);
    LLVMValueRef *const operands = NEW(LLVMValueRef, call->operand_count);
    for (unsigned i = 0; i < call->operand_count; i++)
        operands[i] = is_uniform(call) ? base_of(e, call->operands[i], 0) : vector_of(e, call->operands[i]);
    LLVMValueRef result = call_maths(is_uniform(call) ? &scalar : e, call, operands);
    if (!result && is_uniform(call)) result = copy_instruction(e, call, operands);
    if (!result) {
        remark(e, call, "a call for each lane");
        result = loop_over_lanes(e, call, copy_for_lane);
    }
    define_one(e, call, result);
}

static void emit_rsqrt(emitter *e, const value *division)
{
    const value *const x = division->operands[1]->operands[0];
    const emitter scalar = scalar_emitter(e);
    define_one(e, division,
               is_uniform(x) ? reciprocal_root(&scalar, base_of(e, x, 0))
                             : reciprocal_root(e, vector_of(e, x)));
}

static void emit_value(emitter *e, const value *v, bool uses_runs)
{
    /* A compare-exchange whose old value is wanted is emitted with the instruction that takes that value. */
    if (v->opcode == LLVMAtomicCmpXchg && LLVMGetFirstUse(v->ir)) return;
    if (v->run && uses_runs) {
        if (v == v->run->leader) emit_run(e, v->run);
    } else if (v->primitive && !is_query(v->primitive)) {
        emit_collective(e, v);
    } else if ((v->opcode == LLVMCall && !v->primitive) || v->opcode == LLVMFRem) {
        emit_call(e, v);
    } else if (v->opcode == LLVMLoad && !is_uniform(v)) {
        emit_load(e, v);
    } else if (is_rsqrt(v)) {
        emit_rsqrt(e, v);
    } else if (v->primitive || v->shape.kind != VARYING) {
        compute(e, v);
    } else {
        switch (v->opcode) {
        case LLVMStore: emit_store(e, v); break;
        case LLVMAtomicRMW:
        case LLVMAtomicCmpXchg:
        case LLVMExtractValue: emit_atomic(e, v); break;
        default: compute(e, v);
        }
    }
}

static void emit_range(emitter *e, const value *first, const value *end, bool uses_runs)
{
    for (const value *v = first; v < end; v++) emit_value(e, v, uses_runs);
}

/* Two copies: with runs where the arrays turn out not to overlap, and otherwise in the source's order. */
static void emit_trial(emitter *e, const trial *t)
{
    const value *const end = t->last + 1;
    LLVMBasicBlockRef ends[] = {ir_block(e->m, "apart"), ir_block(e->m, "overlapping")},
                      done = ir_block(e->m, "tried");
    ir_branch_likely(e->m, keep_apart(e, t->clashes, t->count, t->first), ends[0], ends[1]);
    form *const firsts = NEW(form, (size_t)(end - t->first));
    for (unsigned i = 0; i < 2; i++) {
        ir_move_to(e->m, ends[i]);
        e->is_rare = i == 1;
        emit_range(e, t->first, end, i == 0);
        for (const value *v = t->first; v < end && i == 0; v++)
            firsts[v - t->first] = e->held[v->index].latest;
        ends[i] = LLVMGetInsertBlock(e->b);
        LLVMBuildBr(e->b, done);
    }
    e->is_rare = false;
    ir_move_to(e->m, done);
    for (const value *v = t->first; v < end; v++)
        for (unsigned part = 0; part < part_count(e, v) && is_at_hand(e, v); part++) {
            LLVMValueRef *const latest = &e->held[v->index].latest.parts[part];
            LLVMValueRef ways[] = {firsts[v - t->first].parts[part], *latest};
            *latest = ir_merge(e->m, done, ways, ends);
        }
}

void emit_values(emitter *e, const node *n)
{
    const value *first = n->values + n->phi_count;
    e->visit++;
    e->node = n;
    if (n->trial.count && !e->mask) {
        emit_range(e, first, n->trial.first, false);
        emit_trial(e, &n->trial);
        first = n->trial.last + 1;
    }
    emit_range(e, first, n->values + n->value_count, !n->trial.count);
    if (n->next_count == 1 && is_header(n->next[0]) && !is_back_edge(n, n->next[0]))
        close_windows(e, n->next[0]->loop);
}

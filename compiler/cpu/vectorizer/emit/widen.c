/* Emits one value in its shape. */
#include "lanes/lanes.h"

enum { MAX_PLAIN_OPERANDS = 3 };

LLVMValueRef copy_instruction(const emitter *e, const value *v, const LLVMValueRef *operands)
{
    LLVMValueRef copy = LLVMInstructionClone(v->ir);
    for (unsigned i = 0; i < v->operand_count; i++) LLVMSetOperand(copy, i, operands[i]);
    LLVMInsertIntoBuilder(e->b, copy);
    return copy;
}

LLVMValueRef widen(emitter *e, const value *v)
{
    LLVMValueRef operands[MAX_PLAIN_OPERANDS] = {0};
    for (unsigned i = 0; i < v->operand_count; i++) {
        const bool stays_scalar = i == 0 && is_uniform(v->operands[0]) &&
                                  (v->opcode == LLVMSelect || v->opcode == LLVMGetElementPtr);
        operands[i] = stays_scalar ? base_of(e, v->operands[0], 0) : vector_of(e, v->operands[i]);
    }
    LLVMValueRef estimate = v->opcode == LLVMFDiv ? estimate_reciprocal_root(e, v, operands[1]) : NULL;
    return estimate ? estimate : rebuild(e, v, operands);
}

static void emit_scalars(emitter *e, const value *v)
{
    LLVMValueRef *operands = IR_NEW(e->m, LLVMValueRef, v->operand_count);
    form result = {0};
    for (unsigned row = 0; row < part_count(e, v); row++) {
        for (unsigned i = 0; i < v->operand_count; i++) operands[i] = base_of(e, v->operands[i], row);
        result.parts[row] =
            is_uniform(v) && may_copy(v) ? copy_instruction(e, v, operands) : rebuild(e, v, operands);
    }
    if (v->type != e->m->none) define(e, v, result);
}

void emit_value(emitter *e, const value *v)
{
    /* A compare-exchange whose old value is wanted is emitted with the instruction that takes that value. */
    if (v->lazy_steps || (v->opcode == LLVMAtomicCmpXchg && LLVMGetFirstUse(v->ir))) return;
    if (is_query(v->primitive))
        emit_query(e, v);
    else if (v->primitive)
        emit_collective(e, v);
    else if (v->opcode == LLVMLoad && !is_uniform(v))
        emit_load(e, v);
    else if (v->shape.kind != VARYING)
        emit_scalars(e, v);
    else if (v->opcode == LLVMStore)
        emit_store(e, v);
    else if (v->opcode == LLVMAtomicRMW || v->opcode == LLVMAtomicCmpXchg || v->opcode == LLVMExtractValue)
        emit_atomic(e, v);
    else
        define_one(e, v, v->opcode == LLVMCall ? widen_call(e, v) : widen(e, v));
}

void emit_values(emitter *e, const node *n)
{
    e->visit++;
    for (unsigned i = n->phi_count; i < n->value_count; i++) emit_value(e, &n->values[i]);
}

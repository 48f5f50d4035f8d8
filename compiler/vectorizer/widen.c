/* Emits one value in its shape. */
#include "emit.h"

enum { MAX_PLAIN_OPERANDS = 3 };

LLVMValueRef copy_instruction(const emitter *e, const value *v, const LLVMValueRef *operands)
{
    LLVMValueRef copy = LLVMInstructionClone(v->ir);
    for (unsigned i = 0; i < v->operand_count; i++) LLVMSetOperand(copy, i, operands[i]);
    LLVMInsertIntoBuilder(e->b, copy);
    return copy;
}

LLVMValueRef rebuild(const emitter *e, const value *v, LLVMValueRef *operands)
{
    switch (v->opcode) {
    case LLVMICmp: return LLVMBuildICmp(e->b, LLVMGetICmpPredicate(v->ir), operands[0], operands[1], "");
    case LLVMFCmp: return LLVMBuildFCmp(e->b, LLVMGetFCmpPredicate(v->ir), operands[0], operands[1], "");
    case LLVMSelect: return LLVMBuildSelect(e->b, operands[0], operands[1], operands[2], "");
    case LLVMFNeg: return LLVMBuildFNeg(e->b, operands[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(e->b, operands[0], "");
    case LLVMGetElementPtr: return ir_offset(e->m, operands[0], operands[1]);
    default: break;
    }
    if (v->operand_count == 2) return LLVMBuildBinOp(e->b, v->opcode, operands[0], operands[1], "");
    const bool is_vector = ir_has_kind(LLVMTypeOf(operands[0]), LLVMVectorTypeKind);
    return LLVMBuildCast(e->b, v->opcode, operands[0], is_vector ? vector_type(e, v->type) : v->type, "");
}

/* No vector unit divides integers. A double holds any 32-bit quotient exactly enough to truncate, and cannot
 * trap in a lane that is off. */
LLVMValueRef divide_lanes(const emitter *e, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)
{
    LLVMBuilderRef b = e->b;
    LLVMTypeRef type = LLVMTypeOf(left), element = LLVMGetElementType(type);
    if (LLVMIsConstant(right)) return LLVMBuildBinOp(b, opcode, left, right, "");
    if (LLVMGetIntTypeWidth(element) > 32)
        return LLVMBuildBinOp(b, opcode, left,
                              where_on(e, right, ir_splat(e->m, ir_int(element, 1), e->lanes)), "");

    const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMTypeRef doubles = vector_type(e, LLVMDoubleTypeInContext(e->m->context));
    const LLVMOpcode to_double = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef dividend = LLVMBuildCast(b, to_double, left, doubles, "");
    LLVMValueRef ratio = LLVMBuildFDiv(b, dividend, LLVMBuildCast(b, to_double, right, doubles, ""), "");
    LLVMValueRef quotient = LLVMBuildCast(b, is_signed ? LLVMFPToSI : LLVMFPToUI, ratio, type, "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv) return quotient;
    return LLVMBuildSub(b, left, LLVMBuildMul(b, quotient, right, ""), "");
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
    if (estimate) return estimate;
    return is_division(v) ? divide_lanes(e, v->opcode, operands[0], operands[1]) : rebuild(e, v, operands);
}

static void emit_scalars(emitter *e, const value *v)
{
    LLVMValueRef *operands = IR_NEW(e->m, LLVMValueRef, v->operand_count);
    form result = {0};
    for (unsigned row = 0; row < part_count(e, v); row++) {
        for (unsigned i = 0; i < v->operand_count; i++) operands[i] = base_of(e, v->operands[i], row);
        /* A row's first lane may be off, and free to overflow. */
        result.parts[row] = is_uniform(v) ? copy_instruction(e, v, operands) : rebuild(e, v, operands);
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

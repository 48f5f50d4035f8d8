/* LLVM packs a vector of truth values into bytes whenever it crosses a block, and narrows wide masks back to
 * such vectors wherever it can see how they were made. So masks come from a function that it cannot see into
 * until it has finished optimising. */
#include "lanes.h"

#define MASK_FUNCTION "gw.mask."

LLVMTypeRef mask_type(const emitter *e)
{
    return vector_type(e, e->m->i32);
}

LLVMValueRef mask_from(const emitter *e, LLVMValueRef truths)
{
    /* AVX-512 has registers for truth values. */
    if (LLVMIsConstant(truths) || e->target->isa == GW_ISA_X86_64_V4)
        return LLVMBuildSExt(e->b, truths, mask_type(e), "");
    const char *const name = format_text(MASK_FUNCTION "%u", e->lanes);
    LLVMTypeRef parameter = LLVMTypeOf(truths);
    return ir_call(e->m, ir_pure_function(e->m, name, mask_type(e), &parameter, 1), &truths, 1);
}

void lower_mask(const ir *m, LLVMValueRef call)
{
    if (ir_calls(call, MASK_FUNCTION))
        ir_replace(call, LLVMBuildSExt(m->builder, LLVMGetOperand(call, 0), LLVMTypeOf(call), ""));
}

void lower_constant_mask(const ir *m, LLVMValueRef call)
{
    if (ir_calls(call, MASK_FUNCTION) && LLVMIsConstant(LLVMGetOperand(call, 0))) lower_mask(m, call);
}

LLVMValueRef mask_from_bits(const emitter *e, LLVMValueRef bits)
{
    LLVMValueRef narrow =
        LLVMBuildTruncOrBitCast(e->b, bits, LLVMIntTypeInContext(e->m->context, e->lanes), "");
    return mask_from(e, LLVMBuildBitCast(e->b, narrow, vector_type(e, e->m->i1), ""));
}

LLVMValueRef truths_of(const emitter *e, LLVMValueRef mask)
{
    return LLVMBuildICmp(e->b, LLVMIntSLT, mask, LLVMConstNull(LLVMTypeOf(mask)), "");
}

static LLVMValueRef pack(const emitter *e, LLVMValueRef mask)
{
    return LLVMBuildBitCast(e->b, truths_of(e, mask),
                            LLVMIntTypeInContext(e->m->context, ir_lane_count(mask)), "");
}

LLVMValueRef bits_of(const emitter *e, LLVMValueRef mask)
{
    LLVMValueRef bits =
        mask ? pack(e, mask) : LLVMConstAllOnes(LLVMIntTypeInContext(e->m->context, e->lanes));
    return LLVMBuildZExtOrBitCast(e->b, bits, e->m->i64, "");
}

/* Combines a mask's registers into one, and packs that. */
static LLVMValueRef fold(const emitter *e, LLVMValueRef mask, LLVMOpcode combine)
{
    for (unsigned half = ir_lane_count(mask) / 2; half >= e->target->register_lanes; half /= 2)
        mask = LLVMBuildBinOp(e->b, combine, ir_slice(e->m, mask, 0, half), ir_slice(e->m, mask, half, half),
                              "");
    return pack(e, mask);
}

LLVMValueRef any_on(const emitter *e, LLVMValueRef mask)
{
    return LLVMBuildIsNotNull(e->b, fold(e, mask, LLVMOr), "");
}

LLVMValueRef all_on(const emitter *e, LLVMValueRef mask)
{
    LLVMValueRef bits = fold(e, mask, LLVMAnd);
    return LLVMBuildICmp(e->b, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}

LLVMValueRef row_of(const emitter *e, LLVMValueRef vector, unsigned row)
{
    return ir_slice(e->m, vector, row * e->layout->columns, e->layout->columns);
}

LLVMValueRef where_on(const emitter *e, LLVMValueRef vector, LLVMValueRef other)
{
    return e->mask ? LLVMBuildSelect(e->b, truths_of(e, e->mask), vector, other, "") : vector;
}

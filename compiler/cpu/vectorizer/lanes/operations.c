/* Arithmetic on scalars or on vectors that is defined for all operands, as lanes.h asks for idle lanes. */
#include "lanes.h"

#include <math.h>

LLVMTypeRef vector_type(const emitter *e, LLVMTypeRef element)
{
    return LLVMVectorType(element, e->lanes);
}

LLVMTypeRef step_type(const emitter *e, LLVMTypeRef type)
{
    return type == e->m->pointer ? e->m->i64 : type;
}

LLVMValueRef both(const emitter *e, LLVMValueRef left, LLVMValueRef right)
{
    if (ir_is_true(left) || ir_is_true(right)) return ir_is_true(left) ? right : left;
    return LLVMBuildSelect(e->b, left, right, ir_int(e->m->i1, 0), "");
}

/* ---- Types and constants in the form of `like`, which is a scalar or a vector ---- */

static LLVMTypeRef element_type(LLVMValueRef like)
{
    return ir_is_vector(like) ? LLVMGetElementType(LLVMTypeOf(like)) : LLVMTypeOf(like);
}

static LLVMValueRef cast(const emitter *e, LLVMOpcode opcode, LLVMValueRef x, LLVMTypeRef element)
{
    return LLVMBuildCast(e->b, opcode, x, ir_is_vector(x) ? vector_type(e, element) : element, "");
}

static LLVMValueRef whole(const emitter *e, LLVMValueRef like, int64_t number)
{
    LLVMValueRef scalar = ir_int(element_type(like), number);
    return ir_is_vector(like) ? ir_splat(e->m, scalar, e->lanes) : scalar;
}

static LLVMValueRef real(const emitter *e, LLVMValueRef like, double number)
{
    LLVMValueRef scalar = LLVMConstReal(element_type(like), number);
    return ir_is_vector(like) ? ir_splat(e->m, scalar, e->lanes) : scalar;
}

LLVMValueRef advance(const emitter *e, LLVMValueRef base, LLVMValueRef steps)
{
    if (LLVMIsNull(steps)) return base;
    return element_type(base) == e->m->pointer ? ir_offset(e->m, base, steps)
                                               : LLVMBuildAdd(e->b, base, steps, "");
}

/* ---- Division ---- */

/* No vector unit divides integers. A double holds any 32-bit quotient exactly enough to truncate. */
static LLVMValueRef divide_safely(const emitter *e, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)
{
    LLVMBuilderRef b = e->b;
    if (!ir_is_vector(left) || LLVMIsConstant(right) || ir_bits(e->m, element_type(left)) > 32)
        return LLVMBuildBinOp(b, opcode, left, right, "");

    const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMTypeRef wide = LLVMDoubleTypeInContext(e->m->context);
    const LLVMOpcode to_double = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef dividend = cast(e, to_double, left, wide);
    LLVMValueRef ratio = LLVMBuildFDiv(b, dividend, cast(e, to_double, right, wide), "");
    LLVMValueRef quotient = cast(e, is_signed ? LLVMFPToSI : LLVMFPToUI, ratio, element_type(left));
    if (opcode == LLVMSDiv || opcode == LLVMUDiv) return quotient;
    return LLVMBuildSub(b, left, LLVMBuildMul(b, quotient, right, ""), "");
}

/* Divides by 1 in place of 0, and of the -1 that overflows the least number. */
LLVMValueRef divide(const emitter *e, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)
{
    LLVMBuilderRef b = e->b;
    const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    right = ir_freeze(e->m, right);
    LLVMValueRef one = whole(e, right, 1), shifted = is_signed ? LLVMBuildAdd(b, right, one, "") : right;
    LLVMValueRef is_safe = LLVMBuildICmp(b, LLVMIntUGT, shifted, whole(e, right, is_signed), "");
    LLVMValueRef result = divide_safely(e, opcode, left, LLVMBuildSelect(b, is_safe, right, one, ""));
    if (opcode != LLVMSDiv) return result;
    return LLVMBuildSelect(b, LLVMBuildIsNull(b, shifted, ""), LLVMBuildNeg(b, left, ""), result, "");
}

/* ---- From a float to an integer ---- */

static LLVMValueRef compare(const emitter *e, LLVMValueRef x, LLVMRealPredicate is, double limit)
{
    return LLVMBuildFCmp(e->b, is, x, real(e, x, limit), "");
}

/* What GPUs and AArch64 do. LLVM's own intrinsic for it goes lane by lane on x86-64. */
static LLVMValueRef saturate(const emitter *e, LLVMValueRef x, LLVMTypeRef to, bool is_signed)
{
    LLVMBuilderRef b = e->b;
    const unsigned bits = LLVMGetIntTypeWidth(to);
    const double end = ldexp(1, (int)bits - is_signed), least = is_signed ? -end : 0;
    LLVMValueRef raised = LLVMBuildSelect(b, compare(e, x, LLVMRealOGT, least), x, real(e, x, least), "");
    LLVMValueRef result = ir_freeze(e->m, cast(e, is_signed ? LLVMFPToSI : LLVMFPToUI, raised, to));
    LLVMValueRef greatest = LLVMBuildLShr(b, whole(e, result, -1), whole(e, result, is_signed), "");
    result = LLVMBuildSelect(b, compare(e, x, LLVMRealOGE, end), greatest, result, "");
    return is_signed ? LLVMBuildSelect(b, compare(e, x, LLVMRealUNO, 0), whole(e, result, 0), result, "")
                     : result;
}

static LLVMValueRef is_within(const emitter *e, LLVMValueRef x, double end)
{
    return compare(e, ir_unary_intrinsic(e->m, "llvm.fabs", x), LLVMRealOLT, end);
}

/* The instruction of x86-64, which is signed and gives the least number for all that does not fit. */
static LLVMValueRef x86_instruction(const emitter *e, LLVMValueRef x, LLVMTypeRef to)
{
    const unsigned sign = LLVMGetIntTypeWidth(to) - 1;
    LLVMValueRef result = ir_freeze(e->m, cast(e, LLVMFPToSI, x, to));
    return LLVMBuildSelect(e->b, is_within(e, x, ldexp(1, (int)sign)), result,
                           whole(e, result, (int64_t)(UINT64_C(1) << sign)), "");
}

/* The low half of the 64-bit instruction's result. AVX2 lacks that instruction for vectors. */
static LLVMValueRef x86_low_half(const emitter *e, LLVMValueRef x)
{
    LLVMBuilderRef b = e->b;
    if (!ir_is_vector(x) || e->target->isa != GW_ISA_X86_64_V3)
        return cast(e, LLVMTrunc, x86_instruction(e, x, e->m->i64), e->m->i32);
    x = LLVMBuildSelect(b, is_within(e, x, 0x1p63), x, real(e, x, 0), "");
    if (ir_has_kind(element_type(x), LLVMDoubleTypeKind)) x = ir_unary_intrinsic(e->m, "llvm.trunc", x);
    LLVMValueRef wraps = ir_unary_intrinsic(e->m, "llvm.rint", LLVMBuildFMul(b, x, real(e, x, 0x1p-32), ""));
    return x86_instruction(e, LLVMBuildFSub(b, x, LLVMBuildFMul(b, wraps, real(e, x, 0x1p32), ""), ""),
                           e->m->i32);
}

static LLVMValueRef x86_unsigned_64(const emitter *e, LLVMValueRef x)
{
    LLVMBuilderRef b = e->b;
    LLVMValueRef is_high = compare(e, x, LLVMRealOGE, 0x1p63);
    LLVMValueRef lowered = LLVMBuildSelect(b, is_high, LLVMBuildFSub(b, x, real(e, x, 0x1p63), ""), x, "");
    LLVMValueRef result = x86_instruction(e, lowered, e->m->i64);
    return LLVMBuildSelect(b, is_high, LLVMBuildXor(b, result, whole(e, result, INT64_MIN), ""), result, "");
}

/* Out of range, gives what the scalar engine's code does: see the job's `saturates`. */
static LLVMValueRef convert(const emitter *e, LLVMValueRef x, LLVMTypeRef to, bool is_signed)
{
    const unsigned bits = LLVMGetIntTypeWidth(to);
    if (ir_has_kind(element_type(x), LLVMHalfTypeKind))
        x = cast(e, LLVMFPExt, x, LLVMFloatTypeInContext(e->m->context));
    if (e->f->unit->job->saturates || bits > 64) return saturate(e, x, to, is_signed);
    LLVMTypeRef word = bits > 32 ? e->m->i64 : e->m->i32;
    LLVMValueRef result = NULL;
    if (!e->m->is_x86)
        result = saturate(e, x, word, is_signed);
    else if (is_signed || to != word)
        result = x86_instruction(e, x, word);
    else
        result = bits == 32 ? x86_low_half(e, x) : x86_unsigned_64(e, x);
    return cast(e, LLVMTrunc, result, to);
}

/* ---- Any operation ---- */

static bool is_shift(const value *v)
{
    return v->opcode == LLVMShl || v->opcode == LLVMLShr || v->opcode == LLVMAShr;
}

bool may_copy(const value *v)
{
    /* LLVM would take gw_rsqrt's mark on a division as leave to use a rough estimate. */
    return !is_division(v) && v->opcode != LLVMFDiv && v->opcode != LLVMFPToSI && v->opcode != LLVMFPToUI &&
           !(is_shift(v) && v->operands[1]->node);
}

LLVMValueRef rebuild(const emitter *e, const value *v, LLVMValueRef *operands)
{
    switch (v->opcode) {
    case LLVMICmp: return LLVMBuildICmp(e->b, LLVMGetICmpPredicate(v->ir), operands[0], operands[1], "");
    case LLVMFCmp: return LLVMBuildFCmp(e->b, LLVMGetFCmpPredicate(v->ir), operands[0], operands[1], "");
    case LLVMSelect: return LLVMBuildSelect(e->b, operands[0], operands[1], operands[2], "");
    case LLVMFNeg: return LLVMBuildFNeg(e->b, operands[0], "");
    case LLVMFreeze: return ir_freeze(e->m, operands[0]);
    case LLVMGetElementPtr: return ir_offset(e->m, operands[0], operands[1]);
    case LLVMFPToSI:
    case LLVMFPToUI: return convert(e, operands[0], v->type, v->opcode == LLVMFPToSI);
    default: break;
    }
    if (v->operand_count == 1) return cast(e, v->opcode, operands[0], v->type);
    LLVMValueRef right = operands[1];
    if (is_division(v)) return divide(e, v->opcode, operands[0], right);
    /* The count wraps, as in the processors' scalar shifts. */
    if (is_shift(v)) right = LLVMBuildURem(e->b, right, whole(e, right, ir_bits(e->m, v->type)), "");
    return LLVMBuildBinOp(e->b, v->opcode, operands[0], right, "");
}

LLVMValueRef copy_instruction(const emitter *e, const value *v, const LLVMValueRef *operands)
{
    LLVMValueRef copy = LLVMInstructionClone(v->ir);
    for (unsigned i = 0; i < v->operand_count; i++) LLVMSetOperand(copy, i, operands[i]);
    LLVMInsertIntoBuilder(e->b, copy);
    return copy;
}

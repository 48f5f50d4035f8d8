/* Arithmetic on scalars or on vectors that is defined for all operands, as lanes.h asks for idle lanes. */
#include "lanes.h"

#include <math.h>

emitter scalar_emitter(const emitter *e)
{
    emitter scalar = *e;
    scalar.lanes = 1;
    scalar.mask = NULL;
    return scalar;
}

LLVMTypeRef vector_type(const emitter *e, LLVMTypeRef element)
{
    return e->lanes == 1 ? element : LLVMVectorType(element, e->lanes);
}

LLVMValueRef narrow_to(const emitter *e, LLVMValueRef words, LLVMTypeRef element)
{
    LLVMTypeRef bits = vector_type(e, LLVMIntTypeInContext(e->m->context, ir_bits(e->m, element)));
    return LLVMBuildBitCast(e->b, LLVMBuildTrunc(e->b, words, bits, ""), vector_type(e, element), "");
}

LLVMValueRef register_of(const emitter *e, LLVMValueRef vector, unsigned index, unsigned width)
{
    if (e->lanes == 1) return ir_splat(e->m, vector, width);
    unsigned picks[MAX_LANES];
    for (unsigned lane = 0; lane < width; lane++) picks[lane] = (index * width + lane) % e->lanes;
    return ir_shuffle(e->m, vector, NULL, picks, width);
}

LLVMValueRef from_registers(const emitter *e, const LLVMValueRef *registers)
{
    const unsigned width = ir_lane_count(registers[0]);
    if (e->lanes == 1) return LLVMBuildExtractElement(e->b, registers[0], ir_int(e->m->i32, 0), "");
    return e->lanes < width ? ir_slice(e->m, registers[0], 0, e->lanes)
                            : ir_concatenate(e->m, registers, e->lanes / width);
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

static LLVMValueRef in_form_of(const emitter *e, LLVMValueRef like, LLVMValueRef x)
{
    return ir_is_vector(like) && !ir_is_vector(x) ? ir_splat(e->m, x, e->lanes) : x;
}

LLVMValueRef whole(const emitter *e, LLVMValueRef like, int64_t number)
{
    return in_form_of(e, like, ir_int(element_type(like), number));
}

static LLVMValueRef real(const emitter *e, LLVMValueRef like, double number)
{
    return in_form_of(e, like, LLVMConstReal(element_type(like), number));
}

LLVMValueRef advance(const emitter *e, LLVMValueRef base, LLVMValueRef steps)
{
    if (LLVMIsNull(steps)) return base;
    return element_type(base) == e->m->pointer ? ir_offset(e->m, base, steps)
                                               : LLVMBuildAdd(e->b, base, steps, "");
}

/* ---- Division. A divisor that the lanes share may be a scalar ---- */

static LLVMValueRef divide_safely(const emitter *e, LLVMOpcode opcode, LLVMValueRef left,
                                  LLVMValueRef divisor);

/* Most 64-bit numbers that are divided are small indices. */
static LLVMValueRef divide_wide(const emitter *e, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef divisor)
{
    LLVMBuilderRef b = e->b;
    LLVMBasicBlockRef ends[] = {ir_block(e->m, "narrow"), ir_block(e->m, "wide")},
                      done = ir_block(e->m, "divided");
    LLVMValueRef right = in_form_of(e, left, divisor), results[2];
    left = ir_freeze(e->m, left);
    LLVMTypeRef type = LLVMTypeOf(left);
    LLVMValueRef all = ir_intrinsic(e->m, "llvm.vector.reduce.or", &type, 1,
                                    (LLVMValueRef[]){LLVMBuildOr(b, left, right, "")}, 1);
    ir_branch_likely(e->m, LLVMBuildICmp(b, LLVMIntULE, all, whole(e, all, INT32_MAX), ""), ends[0], ends[1]);
    ir_move_to(e->m, ends[0]);
    LLVMValueRef narrow =
        divide_safely(e, opcode == LLVMUDiv || opcode == LLVMSDiv ? LLVMSDiv : LLVMSRem,
                      cast(e, LLVMTrunc, left, e->m->i32), cast(e, LLVMTrunc, divisor, e->m->i32));
    results[0] = cast(e, LLVMZExt, narrow, element_type(left));
    LLVMBuildBr(b, done);
    ir_move_to(e->m, ends[1]);
    results[1] = LLVMBuildBinOp(b, opcode, left, right, "");
    LLVMBuildBr(b, done);
    return ir_merge(e->m, done, results, ends);
}

/* No vector unit divides integers. A double holds any 32-bit quotient exactly enough to truncate, and so does
 * the product with a reciprocal that is a little too large. */
static LLVMValueRef divide_safely(const emitter *e, LLVMOpcode opcode, LLVMValueRef left,
                                  LLVMValueRef divisor)
{
    LLVMBuilderRef b = e->b;
    LLVMValueRef right = in_form_of(e, left, divisor);
    if (!ir_is_vector(left) || LLVMIsConstant(right)) return LLVMBuildBinOp(b, opcode, left, right, "");
    if (ir_bits(e->m, element_type(left)) > 32) return divide_wide(e, opcode, left, divisor);

    const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMTypeRef wide = LLVMDoubleTypeInContext(e->m->context);
    const LLVMOpcode to_double = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef dividend = cast(e, to_double, left, wide);
    LLVMValueRef by = cast(e, to_double, divisor, wide);
    LLVMValueRef ratio =
        ir_is_vector(by)
            ? LLVMBuildFDiv(b, dividend, by, "")
            : LLVMBuildFMul(b, dividend,
                            in_form_of(e, left, LLVMBuildFDiv(b, real(e, by, 1 + 0x1p-50), by, "")), "");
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
    /* Leave to fuse or to estimate would be taken in one lowering and not in another. */
    if (ir_is_real(v->type) && (LLVMIsABinaryOperator(v->ir) || v->opcode == LLVMFNeg)) return false;
    return !is_division(v) && v->opcode != LLVMFPToSI && v->opcode != LLVMFPToUI &&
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

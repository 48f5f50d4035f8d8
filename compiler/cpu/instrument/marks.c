/* Marks where values that are not defined come from. */
#include "instrument.h"

#include <float.h>
#include <llvm-c/DebugInfo.h>
#include <math.h>
#include <string.h>

/* ---- Variables ---- */

/* Whether the first thing done with it is to set all of it, as for most. */
static bool is_set_at_once(const ir *m, LLVMValueRef variable, LLVMValueRef start)
{
    enum { FURTHEST = 200 };
    LLVMValueRef next = LLVMGetNextInstruction(start);
    for (int step = 0; next && step < FURTHEST; step++, next = LLVMGetNextInstruction(next))
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(next); i++)
            if (LLVMGetOperand(next, i) == variable)
                return LLVMIsAStoreInst(next) && i == 1 &&
                       LLVMStoreSizeOfType(m->data, LLVMTypeOf(LLVMGetOperand(next, 0))) ==
                           size_of_variable(m, variable);
    return false;
}

/* A struct may be moved word by word, padding and all. */
static void set_padding(const ir *m, LLVMValueRef variable, LLVMTypeRef type, uint64_t offset)
{
    const unsigned count = ir_has_kind(type, LLVMStructTypeKind) ? LLVMCountStructElementTypes(type) : 0;
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef member = LLVMStructGetTypeAtIndex(type, i);
        const uint64_t start = LLVMOffsetOfElement(m->data, type, i),
                       end = start + LLVMABISizeOfType(m->data, member),
                       next = i + 1 < count ? LLVMOffsetOfElement(m->data, type, i + 1)
                                            : LLVMABISizeOfType(m->data, type);
        set_padding(m, variable, member, offset + start);
        if (end < next)
            LLVMBuildMemSet(m->builder, ir_offset_by(m, variable, (int64_t)(offset + end)), ir_int(m->i8, 0),
                            number(m, next - end), 1);
    }
}

static void mark_unset(instrumenter *self, LLVMValueRef variable, LLVMValueRef start)
{
    const ir *const m = self->m;
    if (is_set_at_once(m, variable, start)) return;
    build_past_allocas(m, LLVMGetNextInstruction(start));
    const uint64_t state = UINT64_C(1) << GW_CHECK_BYTES_SHIFT |
                           (uint64_t)GW_CHECK_NEVER_SET << GW_CHECK_CAUSE_SHIFT |
                           LLVMConstIntGetZExtValue(add_name(self, name_of_object(variable)));
    LLVMValueRef byte = CALL_HELPER(m, "with_state", number(m, 0), number(m, state));
    LLVMBuildMemSet(m->builder, variable, LLVMBuildTrunc(m->builder, byte, m->i8, ""),
                    number(m, size_of_variable(m, variable)), LLVMGetAlignment(variable));
    set_padding(m, variable, LLVMGetAllocatedType(variable), 0);
}

void mark_unset_variables(instrumenter *self, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (variable, function) {
        if (!LLVMIsAAllocaInst(variable) || size_of_variable(self->m, variable) == 0) continue;
        LLVMValueRef start = variable;
        for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use))
            if (ir_calls(LLVMGetUser(use), "llvm.lifetime.start")) start = LLVMGetUser(use);
        mark_unset(self, variable, start);
    }
}

/* ---- Arithmetic ---- */

/* Gives the instruction's users a copy of it that is not defined where `is_undefined` holds. */
static void doubt(const ir *m, LLVMValueRef result, LLVMValueRef is_undefined, gw_check_cause cause,
                  LLVMValueRef detail)
{
    LLVMPositionBuilderBefore(m->builder, LLVMGetNextInstruction(result));
    LLVMSetCurrentDebugLocation2(m->builder, LLVMInstructionGetDebugLoc(result));
    LLVMValueRef frozen = LLVMBuildFreeze(m->builder, result, "");
    LLVMValueRef doubted = CALL_HELPER(m, "doubt", frozen, is_undefined, number(m, cause), detail);
    LLVMReplaceAllUsesWith(result, LLVMBuildTruncOrBitCast(m->builder, doubted, LLVMTypeOf(result), ""));
    LLVMSetOperand(frozen, 0, result);
}

static LLVMValueRef only_user(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

/* Where a value is read from, if it is. */
static LLVMValueRef home_of(LLVMValueRef value)
{
    if (!LLVMIsALoadInst(value)) return value;
    LLVMValueRef pointer = LLVMGetOperand(value, 0);
    return is_pin(pointer) ? LLVMGetOperand(pointer, PIN_ADDRESS) : pointer;
}

/* x << n | x >> (32 - n) gives x for an n of 0, whether a device wraps the count or clamps it. In a CUDA
 * program each shift stands behind a select. */
static bool is_in_rotation(LLVMValueRef result)
{
    LLVMValueRef both = only_user(result), shifts[2];
    if (!both || LLVMGetInstructionOpcode(both) != LLVMOr) return false;
    for (unsigned i = 0; i < 2; i++) {
        shifts[i] = LLVMGetOperand(both, i);
        if (LLVMIsASelectInst(shifts[i])) shifts[i] = LLVMGetOperand(shifts[i], 1);
        if (!LLVMIsABinaryOperator(shifts[i])) return false;
    }
    const LLVMOpcode first = LLVMGetInstructionOpcode(shifts[0]),
                     second = LLVMGetInstructionOpcode(shifts[1]);
    return ((first == LLVMShl && second == LLVMLShr) || (first == LLVMLShr && second == LLVMShl)) &&
           home_of(LLVMGetOperand(shifts[0], 0)) == home_of(LLVMGetOperand(shifts[1], 0));
}

static void doubt_count(const ir *m, LLVMValueRef result, LLVMValueRef count)
{
    LLVMBuilderRef b = m->builder;
    const unsigned width = ir_bits(m, LLVMTypeOf(count));
    LLVMValueRef shown = LLVMBuildShl(b, LLVMBuildIntCast2(b, count, m->i64, true, ""), number(m, 8), "");
    doubt(m, result, LLVMBuildICmp(b, LLVMIntUGE, count, ir_int(LLVMTypeOf(count), width), ""),
          LLVMIsAICmpInst(result) ? GW_CHECK_CLAMPED_SHIFT : GW_CHECK_WIDE_SHIFT,
          LLVMBuildOr(b, shown, number(m, width), ""));
}

static void doubt_shift(const ir *m, LLVMValueRef shift)
{
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    const unsigned width = ir_bits(m, LLVMTypeOf(shift));
    if (LLVMIsAConstantInt(count) && LLVMConstIntGetZExtValue(count) < width) return;
    LLVMValueRef last = ir_int(LLVMTypeOf(shift), width - 1);
    if (LLVMIsABinaryOperator(count) && LLVMGetInstructionOpcode(count) == LLVMAnd &&
        LLVMGetOperand(count, 1) == last)
        return;
    LLVMSetOperand(shift, 1, LLVMBuildAnd(m->builder, count, last, ""));
    if (!is_in_rotation(shift)) doubt_count(m, shift, count);
}

/* A GPU gives some value and goes on. */
static void doubt_division(const ir *m, LLVMValueRef division, bool is_signed)
{
    LLVMBuilderRef b = m->builder;
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMValueRef divisor = LLVMGetOperand(division, 1), minus_one = ir_int(type, -1);
    if (LLVMIsAConstantInt(divisor) && !LLVMIsNull(divisor) && divisor != minus_one) return;
    LLVMValueRef is_zero = LLVMBuildIsNull(b, divisor, ""), overflows = ir_int(m->i1, 0);
    if (is_signed) {
        LLVMValueRef least = ir_int(type, (int64_t)(UINT64_C(1) << (ir_bits(m, type) - 1)));
        overflows = LLVMBuildAnd(b, LLVMBuildICmp(b, LLVMIntEQ, divisor, minus_one, ""),
                                 LLVMBuildICmp(b, LLVMIntEQ, LLVMGetOperand(division, 0), least, ""), "");
    }
    LLVMValueRef is_undefined = LLVMBuildOr(b, is_zero, overflows, "");
    LLVMSetOperand(division, 1, LLVMBuildSelect(b, is_undefined, ir_int(type, 1), divisor, ""));
    doubt(m, division, is_undefined, GW_CHECK_BAD_DIVISION, overflows);
}

/* Only code whose conversions do not saturate has these instructions, and GPUs do saturate. */
static void doubt_conversion(const ir *m, LLVMValueRef conversion, bool is_signed)
{
    LLVMBuilderRef b = m->builder;
    LLVMValueRef real = LLVMGetOperand(conversion, 0);
    LLVMTypeRef type = LLVMTypeOf(real);
    if (!ir_is_real(type)) return;
    const int bits = (int)ir_bits(m, LLVMTypeOf(conversion)) - is_signed;
    const double end = ldexp(1, bits), least = is_signed ? -end : 0;
    const bool has_below = !is_signed || bits < (ir_bits(m, type) == 32 ? FLT_MANT_DIG : DBL_MANT_DIG);
    LLVMValueRef is_low = LLVMBuildFCmp(b, has_below ? LLVMRealULE : LLVMRealULT, real,
                                        LLVMConstReal(type, least - has_below), "");
    LLVMValueRef is_high = LLVMBuildFCmp(b, LLVMRealOGE, real, LLVMConstReal(type, end), "");
    doubt(m, conversion, LLVMBuildOr(b, is_low, is_high, ""), GW_CHECK_BAD_CONVERSION, number(m, 0));
}

void doubt_arithmetic(const ir *m, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (!ir_has_kind(type, LLVMIntegerTypeKind) || ir_bits(m, type) > 64) return;
    build_before(m, instruction);
    const LLVMOpcode operation = LLVMGetInstructionOpcode(instruction);
    if (operation == LLVMShl || operation == LLVMLShr || operation == LLVMAShr) doubt_shift(m, instruction);
    if (operation == LLVMSDiv || operation == LLVMSRem) doubt_division(m, instruction, true);
    if (operation == LLVMUDiv || operation == LLVMURem) doubt_division(m, instruction, false);
    if (operation == LLVMFPToSI || operation == LLVMFPToUI)
        doubt_conversion(m, instruction, operation == LLVMFPToSI);
    if (operation == LLVMICmp && starts_with(ir_name(instruction), SHIFT_FITS) &&
        ir_bits(m, LLVMTypeOf(LLVMGetOperand(instruction, 0))) <= 64 &&
        !(only_user(instruction) && is_in_rotation(only_user(instruction))))
        doubt_count(m, instruction, LLVMGetOperand(instruction, 0));
}

/* Works out which bytes of each value are not defined, but only for the values that might not be. Where a
 * rule cannot be exact it takes a byte for defined, so that no report is false. */
#include "instrument.h"

#include <string.h>

#define STATE_OF HELPER "state_of"
#define WITH_STATE HELPER "with_state"

typedef struct tracker {
    const ir *m;
    void *states; /* has an entry for each doubtful value: itself, until its state has been built */
    void *causes; /* for arithmetic, a state that is bad just where its own is, and is cheaper */
    LLVMValueRef *doubtful;
    size_t count;
} tracker;

static uint64_t bytes_of(const ir *m, LLVMValueRef value)
{
    return LLVMTypeIsSized(LLVMTypeOf(value)) ? LLVMStoreSizeOfType(m->data, LLVMTypeOf(value)) : 0;
}

static LLVMValueRef call_as(const ir *m, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                            unsigned count)
{
    LLVMValueRef function = LLVMGetNamedFunction(m->module, name);
    if (!function) function = ir_add_function(m, name, m->none, NULL, 0);
    LLVMTypeRef types[] = {LLVMTypeOf(arguments[0]), m->i64};
    return LLVMBuildCall2(m->builder, LLVMFunctionType(result, types, count, false), function, arguments,
                          count, "");
}

LLVMValueRef state_of(const ir *m, LLVMValueRef value)
{
    return LLVMIsConstant(value) ? number(m, 0) : call_as(m, STATE_OF, m->i64, &value, 1);
}

void give_state(const ir *m, LLVMValueRef instruction, LLVMValueRef state)
{
    if (bytes_of(m, instruction) > GW_CHECK_STATE_BYTES) return;
    LLVMValueRef copy =
        call_as(m, WITH_STATE, LLVMTypeOf(instruction), (LLVMValueRef[]){instruction, state}, 2);
    LLVMReplaceAllUsesWith(instruction, copy);
    LLVMSetOperand(copy, 0, instruction);
}

/* ---- Which values are doubtful ---- */

static bool passes_doubt_on(const ir *m, LLVMValueRef user)
{
    if (bytes_of(m, user) == 0 || bytes_of(m, user) > GW_CHECK_STATE_BYTES) return false;
    if (!LLVMIsACallInst(user))
        return !LLVMIsALoadInst(user) && !LLVMIsAAtomicRMWInst(user) && !LLVMIsAAtomicCmpXchgInst(user) &&
               !LLVMIsAAllocaInst(user);
    const char *const name = ir_callee_name(user);
    return *name && LLVMIsDeclaration(LLVMGetCalledValue(user)) && strcmp(name, STATE_OF) != 0;
}

static void add_doubtful(tracker *self, LLVMValueRef value)
{
    void **const state = slot_of(&self->states, value);
    if (!*state) *state = *APPEND(self->doubtful, self->count) = value;
}

static void find_doubtful(tracker *self, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (call, function) {
        LLVMValueRef state = ir_calls(call, WITH_STATE) ? LLVMGetOperand(call, 1) : NULL;
        if (state && !LLVMIsNull(state) && !ir_calls(state, STATE_OF)) add_doubtful(self, call);
    }
    for (size_t i = 0; i < self->count; i++)
        for (LLVMUseRef use = LLVMGetFirstUse(self->doubtful[i]); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            if (passes_doubt_on(self->m, user)) add_doubtful(self, user);
            for (LLVMUseRef next = ir_calls(user, STATE_OF) ? LLVMGetFirstUse(user) : NULL; next;
                 next = LLVMGetNextUse(next))
                if (ir_calls(LLVMGetUser(next), WITH_STATE)) add_doubtful(self, LLVMGetUser(next));
        }
}

/* ---- Operations on states ---- */

static const uint64_t source_bits = (UINT64_C(1) << GW_CHECK_BYTES_SHIFT) - 1;

static uint64_t bits_for(uint64_t first, uint64_t bytes)
{
    if (first >= GW_CHECK_STATE_BYTES) return 0;
    return (bytes < GW_CHECK_STATE_BYTES ? (UINT64_C(1) << bytes) - 1 : source_bits)
           << first << GW_CHECK_BYTES_SHIFT;
}

static LLVMValueRef is_bad(const ir *m, LLVMValueRef state)
{
    return LLVMBuildICmp(m->builder, LLVMIntUGT, state, number(m, source_bits), "");
}

static LLVMValueRef keep(const ir *m, LLVMValueRef state, uint64_t bits)
{
    return LLVMBuildAnd(m->builder, state, number(m, bits | source_bits), "");
}

/* One that is bad, if either is. */
static LLVMValueRef worse(const ir *m, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMIsNull(a) || a == b ? b : LLVMIsNull(b) ? a : ir_binary_intrinsic(m, "llvm.umax", a, b);
}

static LLVMValueRef unite(const ir *m, LLVMValueRef a, LLVMValueRef b)
{
    if (LLVMIsNull(a) || LLVMIsNull(b)) return worse(m, a, b);
    LLVMValueRef bytes =
        LLVMBuildAnd(m->builder, LLVMBuildOr(m->builder, a, b, ""), number(m, ~source_bits), "");
    return LLVMBuildOr(m->builder, worse(m, a, b), bytes, "");
}

static LLVMValueRef spread(const ir *m, LLVMValueRef state, uint64_t bytes, bool is_computed)
{
    const uint64_t added = bits_for(0, bytes) | (uint64_t)is_computed << GW_CHECK_COMPUTED_SHIFT;
    return LLVMBuildSelect(m->builder, is_bad(m, state),
                           LLVMBuildOr(m->builder, keep(m, state, 0), number(m, added), ""), number(m, 0),
                           "");
}

/* So many bytes from `from` on, now at `to`. */
static LLVMValueRef move(const ir *m, LLVMValueRef state, uint64_t from, uint64_t to, uint64_t bytes)
{
    LLVMBuilderRef b = m->builder;
    if (from >= GW_CHECK_STATE_BYTES || to >= GW_CHECK_STATE_BYTES) return number(m, 0);
    if (from == to) return keep(m, state, bits_for(from, bytes));
    LLVMValueRef marks = LLVMBuildAnd(b, state, number(m, bits_for(from, bytes)), "");
    marks = to > from ? LLVMBuildShl(b, marks, number(m, to - from), "")
                      : LLVMBuildLShr(b, marks, number(m, from - to), "");
    return LLVMBuildOr(b, marks, keep(m, state, 0), "");
}

/* ---- The state of each instruction. `in` has those of its operands ---- */

static uint64_t offset_of_part(const ir *m, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    if (ir_has_kind(type, LLVMVectorTypeKind))
        return LLVMConstIntGetZExtValue(
                   LLVMGetOperand(instruction, (unsigned)LLVMGetNumOperands(instruction) - 1)) *
               LLVMStoreSizeOfType(m->data, LLVMGetElementType(type));
    uint64_t offset = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
        const unsigned index = LLVMGetIndices(instruction)[i];
        const bool is_struct = ir_has_kind(type, LLVMStructTypeKind);
        if (is_struct) offset += LLVMOffsetOfElement(m->data, type, index);
        type = is_struct ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
        if (!is_struct) offset += index * LLVMABISizeOfType(m->data, type);
    }
    return offset;
}

static LLVMValueRef of_insertion(const ir *m, LLVMValueRef insertion, const LLVMValueRef *in)
{
    const uint64_t at = offset_of_part(m, insertion), bytes = bytes_of(m, LLVMGetOperand(insertion, 1));
    return unite(m, keep(m, in[0], ~bits_for(at, bytes)), move(m, in[1], 0, at, bytes));
}

static LLVMValueRef of_shuffle(const ir *m, LLVMValueRef shuffle, const LLVMValueRef *in)
{
    const uint64_t bytes = LLVMStoreSizeOfType(m->data, LLVMGetElementType(LLVMTypeOf(shuffle)));
    const unsigned lanes = ir_lane_count(LLVMGetOperand(shuffle, 0));
    LLVMValueRef state = number(m, 0);
    for (unsigned lane = 0; lane < ir_lane_count(shuffle); lane++) {
        const unsigned pick = (unsigned)LLVMGetMaskValue(shuffle, lane);
        if (pick < 2 * lanes)
            state = unite(m, state, move(m, in[pick / lanes], pick % lanes * bytes, lane * bytes, bytes));
    }
    return state;
}

/* Bits may be shifted in until none of the old are left, so a byte made of two is bad only if both are. The
 * last byte to be shifted out is made of one. */
static LLVMValueRef of_shift(const ir *m, LLVMValueRef shift, const LLVMValueRef *in)
{
    LLVMBuilderRef b = m->builder;
    const uint64_t bytes = bytes_of(m, shift);
    const LLVMOpcode way = LLVMGetInstructionOpcode(shift) == LLVMShl ? LLVMShl : LLVMLShr;
    LLVMValueRef count = LLVMBuildIntCast2(b, LLVMGetOperand(shift, 1), m->i64, false, "");
    LLVMValueRef marks = LLVMBuildAnd(b, in[0], number(m, bits_for(0, bytes)), "");
    LLVMValueRef moved = number(m, bits_for(0, bytes));
    for (uint64_t rounding = 0; rounding <= 7; rounding += 7) {
        LLVMValueRef by = LLVMBuildLShr(b, LLVMBuildAdd(b, count, number(m, rounding), ""), number(m, 3), "");
        by = ir_binary_intrinsic(m, "llvm.umin", by, number(m, bytes - 1));
        moved = LLVMBuildAnd(b, moved, LLVMBuildBinOp(b, way, marks, by, ""), "");
    }
    LLVMValueRef state = LLVMBuildOr(b, moved, keep(m, in[0], 0), "");
    return LLVMIsNull(in[1]) ? state : worse(m, state, spread(m, in[1], bytes, true));
}

/* The bytes that an and with a constant leaves as they were. A bit-field's byte counts as set by any write.
 */
static uint64_t bytes_kept_by(const ir *m, LLVMValueRef masking)
{
    const bool clears_field = starts_with(ir_name(masking), "bf.clear") && LLVMGetFirstUse(masking) &&
                              LLVMIsABinaryOperator(LLVMGetUser(LLVMGetFirstUse(masking))) &&
                              starts_with(ir_name(LLVMGetUser(LLVMGetFirstUse(masking))), "bf.set");
    uint64_t kept = 0;
    for (uint64_t i = 0; i < bytes_of(m, masking); i++) {
        LLVMTypeRef type = LLVMTypeOf(masking);
        LLVMValueRef shifted =
            LLVMBuildLShr(m->builder, LLVMGetOperand(masking, 1), LLVMConstInt(type, 8 * i, false), "");
        const uint64_t byte =
            LLVMConstIntGetZExtValue(LLVMBuildIntCast2(m->builder, shifted, m->i8, false, ""));
        if (clears_field ? byte == UINT8_MAX : byte != 0) kept |= bits_for(i, 1);
    }
    return kept;
}

/* An operand does not count where the other is defined and has the value that settles the result. */
static LLVMValueRef unless_settled(const ir *m, LLVMValueRef operation, const LLVMValueRef *in, unsigned own,
                                   LLVMValueRef settling)
{
    if (LLVMIsNull(in[own])) return in[own];
    LLVMBuilderRef b = m->builder;
    LLVMValueRef other = LLVMGetOperand(operation, !own);
    LLVMValueRef settled =
        LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntEQ, other, settling, ""), number(m, 0), in[own], "");
    /* A mask may clear a value bit by bit. */
    if (LLVMGetInstructionOpcode(operation) == LLVMAnd && ir_bits(m, LLVMTypeOf(other)) % 8 == 0) {
        const unsigned bytes = (unsigned)bytes_of(m, other);
        LLVMTypeRef split = LLVMVectorType(m->i8, bytes);
        LLVMValueRef kept =
            LLVMBuildICmp(b, LLVMIntEQ, LLVMBuildBitCast(b, other, split, ""), LLVMConstAllOnes(split), "");
        kept = LLVMBuildZExt(b, LLVMBuildBitCast(b, kept, LLVMIntTypeInContext(m->context, bytes), ""),
                             m->i64, "");
        kept = LLVMBuildShl(b, kept, number(m, GW_CHECK_BYTES_SHIFT), "");
        settled = LLVMBuildAnd(b, in[own], LLVMBuildOr(b, kept, number(m, source_bits), ""), "");
    }
    return LLVMBuildSelect(b, is_bad(m, in[!own]), in[own], settled, "");
}

/* NULL where it is ordinary arithmetic. */
static LLVMValueRef of_integer_operation(const ir *m, LLVMValueRef value, const LLVMValueRef *in)
{
    const LLVMOpcode operation = LLVMGetInstructionOpcode(value);
    const bool has_constant = LLVMIsAConstantInt(LLVMGetOperand(value, 1));
    if (operation == LLVMShl || operation == LLVMLShr || operation == LLVMAShr)
        return ir_bits(m, LLVMTypeOf(value)) % 8 == 0 ? of_shift(m, value, in) : NULL;
    if (operation == LLVMAnd && has_constant) return keep(m, in[0], bytes_kept_by(m, value));
    /* LLVM's way to repeat a byte that was given to memset. */
    if (operation == LLVMMul && strstr(ir_name(value), "isplat"))
        return spread(m, in[0], bytes_of(m, value), false);
    if (operation != LLVMAnd && operation != LLVMOr && operation != LLVMMul) return NULL;
    LLVMValueRef settling =
        operation == LLVMOr ? LLVMConstAllOnes(LLVMTypeOf(value)) : LLVMConstNull(LLVMTypeOf(value));
    LLVMValueRef left = unless_settled(m, value, in, 0, settling);
    LLVMValueRef both = unite(m, left, unless_settled(m, value, in, 1, settling));
    return operation == LLVMMul ? spread(m, both, bytes_of(m, value), true) : both;
}

/* NULL where it is ordinary arithmetic. */
static LLVMValueRef of_movement(const ir *m, LLVMValueRef value, const LLVMValueRef *in)
{
    LLVMBuilderRef b = m->builder;
    const uint64_t bytes = bytes_of(m, value);
    const bool has_fixed_place =
        LLVMIsAConstantInt(LLVMGetOperand(value, (unsigned)LLVMGetNumOperands(value) - 1));
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMZExt: return ir_is_vector(value) ? NULL : in[0];
    case LLVMTrunc: return ir_is_vector(value) ? NULL : keep(m, in[0], bits_for(0, bytes));
    case LLVMPtrToInt: return keep(m, in[0], bits_for(0, bytes));
    case LLVMBitCast:
    case LLVMIntToPtr:
    case LLVMFreeze: return in[0];
    case LLVMExtractElement:
        return has_fixed_place ? move(m, in[0], offset_of_part(m, value), 0, bytes) : NULL;
    case LLVMExtractValue: return move(m, in[0], offset_of_part(m, value), 0, bytes);
    case LLVMInsertElement: return has_fixed_place ? of_insertion(m, value, in) : NULL;
    case LLVMInsertValue: return of_insertion(m, value, in);
    case LLVMShuffleVector: return of_shuffle(m, value, in);
    case LLVMSelect:
        if (ir_is_vector(LLVMGetOperand(value, 0))) return number(m, 0);
        return worse(m, spread(m, in[0], bytes, true),
                     LLVMBuildSelect(b, LLVMGetOperand(value, 0), in[1], in[2], ""));
    default: break;
    }
    if (ir_calls(value, WITH_STATE))
        return LLVMBuildSelect(b, is_bad(m, in[0]), in[0], keep(m, in[1], bits_for(0, bytes)), "");
    if (!LLVMIsABinaryOperator(value)) return NULL;
    return ir_is_vector(value)                                   ? unite(m, in[0], in[1])
           : ir_has_kind(LLVMTypeOf(value), LLVMIntegerTypeKind) ? of_integer_operation(m, value, in)
                                                                 : NULL;
}

static LLVMValueRef state_for(tracker *self, LLVMValueRef value)
{
    const ir *const m = self->m;
    void **const state = slot_of(&self->states, value);
    if (*state != value) return *state ? *state : number(m, 0);
    if (LLVMIsAPHINode(value)) {
        LLVMPositionBuilderBefore(m->builder, value);
        return *state = LLVMBuildPhi(m->builder, m->i64, "");
    }
    const unsigned count =
        LLVMIsACallInst(value) ? LLVMGetNumArgOperands(value) : (unsigned)LLVMGetNumOperands(value);
    LLVMValueRef *const in = NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) in[i] = state_for(self, LLVMGetOperand(value, i));
    if (ir_calls(value, WITH_STATE)) in[1] = LLVMGetOperand(value, 1);
    build_before(m, value);
    LLVMValueRef result = of_movement(m, value, in);
    if (result) return *state = result;
    result = number(m, 0);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef cause = *slot_of(&self->causes, LLVMGetOperand(value, i));
        result = worse(m, result, cause ? cause : in[i]);
    }
    *slot_of(&self->causes, value) = result;
    return *state = spread(m, result, bytes_of(m, value), true);
}

void resolve_states(const ir *m, LLVMValueRef function)
{
    tracker self = {.m = m};
    find_doubtful(&self, function);
    for (size_t i = 0; i < self.count; i++) state_for(&self, self.doubtful[i]);
    for (size_t i = 0; i < self.count; i++) {
        LLVMValueRef phi = self.doubtful[i];
        for (unsigned k = 0; LLVMIsAPHINode(phi) && k < LLVMCountIncoming(phi); k++)
            LLVMAddIncoming(state_for(&self, phi),
                            (LLVMValueRef[]){state_for(&self, LLVMGetIncomingValue(phi, k))},
                            (LLVMBasicBlockRef[]){LLVMGetIncomingBlock(phi, k)}, 1);
    }
    /* Nothing is erased until all is replaced, as the map holds addresses. */
    FOR_EACH_INSTRUCTION (call, function)
        if (ir_calls(call, STATE_OF)) LLVMReplaceAllUsesWith(call, state_for(&self, LLVMGetOperand(call, 0)));
    FOR_EACH_INSTRUCTION (call, function)
        if (ir_calls(call, STATE_OF) || ir_calls(call, WITH_STATE))
            ir_replace(call, ir_calls(call, WITH_STATE) ? LLVMGetOperand(call, 0) : number(m, 0));
}

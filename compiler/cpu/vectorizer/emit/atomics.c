/* Atomic updates. One thread runs a whole group, so those on shared memory need not be atomic. */
#include "emit.h"

static LLVMValueRef combine(const emitter *e, LLVMAtomicRMWBinOp operation, LLVMValueRef old,
                            LLVMValueRef operand)
{
    switch (operation) {
    case LLVMAtomicRMWBinOpAdd: return LLVMBuildAdd(e->b, old, operand, "");
    case LLVMAtomicRMWBinOpSub: return LLVMBuildSub(e->b, old, operand, "");
    case LLVMAtomicRMWBinOpAnd: return LLVMBuildAnd(e->b, old, operand, "");
    case LLVMAtomicRMWBinOpOr: return LLVMBuildOr(e->b, old, operand, "");
    case LLVMAtomicRMWBinOpXor: return LLVMBuildXor(e->b, old, operand, "");
    case LLVMAtomicRMWBinOpFAdd: return LLVMBuildFAdd(e->b, old, operand, "");
    case LLVMAtomicRMWBinOpFSub: return LLVMBuildFSub(e->b, old, operand, "");
    case LLVMAtomicRMWBinOpMax: return ir_binary_intrinsic(e->m, "llvm.smax", old, operand);
    case LLVMAtomicRMWBinOpMin: return ir_binary_intrinsic(e->m, "llvm.smin", old, operand);
    case LLVMAtomicRMWBinOpUMax: return ir_binary_intrinsic(e->m, "llvm.umax", old, operand);
    case LLVMAtomicRMWBinOpUMin: return ir_binary_intrinsic(e->m, "llvm.umin", old, operand);
    case LLVMAtomicRMWBinOpFMax: return ir_binary_intrinsic(e->m, "llvm.maxnum", old, operand);
    case LLVMAtomicRMWBinOpFMin: return ir_binary_intrinsic(e->m, "llvm.minnum", old, operand);
    default: return operand;
    }
}

/* The operand that changes nothing, or NULL for an operation whose operands cannot be combined first. */
static LLVMValueRef identity_of(const emitter *e, const value *atomic)
{
    LLVMTypeRef type = atomic->type;
    const uint64_t sign = UINT64_C(1) << (ir_bits(e->m, type) - 1) % 64;
    switch (LLVMGetAtomicRMWBinOp(atomic->ir)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpOr:
    case LLVMAtomicRMWBinOpXor:
    case LLVMAtomicRMWBinOpUMax: return LLVMConstNull(type);
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpUMin: return LLVMConstAllOnes(type);
    case LLVMAtomicRMWBinOpMax: return ir_int(type, (int64_t)sign);
    case LLVMAtomicRMWBinOpMin: return ir_int(type, (int64_t)(sign - 1));
    case LLVMAtomicRMWBinOpFAdd: return LLVMConstReal(type, -0.0);
    case LLVMAtomicRMWBinOpFMax:
    case LLVMAtomicRMWBinOpFMin: return LLVMConstReal(type, __builtin_nan(""));
    default: return NULL;
    }
}

LLVMValueRef update_atomically(const emitter *e, const value *atomic, LLVMValueRef pointer,
                               LLVMValueRef operand)
{
    const LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic->ir);
    const bool is_known = identity_of(e, atomic) || operation == LLVMAtomicRMWBinOpXchg;
    if (!is_known || !is_shared(atomic->operands[0]))
        return copy_instruction(e, atomic, (LLVMValueRef[]){pointer, operand});
    const unsigned alignment = LLVMGetAlignment(atomic->ir);
    LLVMValueRef old = ir_load(e->m, atomic->type, pointer, alignment);
    ir_store(e->m, combine(e, operation, old, operand), pointer, alignment);
    return old;
}

/* Each lane gets the value of the lane `distance` below it, and the lowest get `filler`. */
static LLVMValueRef shift_up(const emitter *e, LLVMValueRef vector, LLVMValueRef filler, unsigned distance)
{
    unsigned picks[MAX_LANES];
    for (unsigned lane = 0; lane < e->lanes; lane++)
        picks[lane] = lane < distance ? e->lanes + lane : lane - distance;
    return ir_shuffle(e->m, vector, filler, picks, e->lanes);
}

/* Makes one update for all lanes. Each lane's old value is as if they had gone in order. */
static LLVMValueRef update_once(emitter *e, const value *atomic, LLVMValueRef identity)
{
    const LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic->ir);
    const LLVMAtomicRMWBinOp gather = operation == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : operation;
    LLVMValueRef pointer = base_of(e, atomic->operands[0], 0), idle = ir_splat(e->m, identity, e->lanes);
    LLVMValueRef sums = where_on(e, vector_of(e, atomic->operands[1]), idle);
    if (!LLVMGetFirstUse(atomic->ir)) {
        for (unsigned half = e->lanes / 2; half > 0; half /= 2)
            sums = combine(e, gather, ir_slice(e->m, sums, 0, half), ir_slice(e->m, sums, half, half));
        update_atomically(e, atomic, pointer, LLVMBuildExtractElement(e->b, sums, ir_int(e->m->i32, 0), ""));
        return NULL;
    }
    for (unsigned distance = 1; distance < e->lanes; distance *= 2)
        sums = combine(e, gather, shift_up(e, sums, idle, distance), sums);
    LLVMValueRef total = LLVMBuildExtractElement(e->b, sums, ir_int(e->m->i32, e->lanes - 1), "");
    LLVMValueRef old = ir_splat(e->m, update_atomically(e, atomic, pointer, total), e->lanes);
    return combine(e, operation, old, shift_up(e, sums, idle, 1));
}

static LLVMValueRef update_in_lane(emitter *e, lane_loop *l, const void *subject, LLVMValueRef lane)
{
    const value *const atomic = subject;
    LLVMValueRef pointer = value_in_lane(e, l, atomic->operands[0], lane);
    LLVMValueRef old = update_atomically(e, atomic, pointer, value_in_lane(e, l, atomic->operands[1], lane));
    return LLVMGetFirstUse(atomic->ir) ? old : NULL;
}

static LLVMValueRef prefetch_in_lane(emitter *e, lane_loop *l, const void *pointer, LLVMValueRef lane)
{
    ir_prefetch(e->m, value_in_lane(e, l, pointer, lane), true);
    return NULL;
}

/* A locked instruction waits for its cache miss alone, so the lanes' lines are first asked for together. */
static void prefetch_targets(emitter *e, const value *atomic)
{
    const value *const pointer = atomic->operands[0];
    if (e->target->tuned && pointer->shape.kind == VARYING && !is_shared(pointer))
        loop_over_lanes(e, pointer, prefetch_in_lane);
}

static LLVMValueRef update_lanes(emitter *e, const value *atomic)
{
    const bool is_used = LLVMGetFirstUse(atomic->ir) != NULL;
    LLVMValueRef identity = identity_of(e, atomic);
    /* Floats are rounded, so no old value but the first could be told from a combined update. */
    const bool is_exact = !is_used || ir_has_kind(atomic->type, LLVMIntegerTypeKind);
    if (is_uniform(atomic->operands[0]) && identity && is_exact && e->target->tuned)
        return update_once(e, atomic, identity);

    remark(e, atomic, "an atomic update for each lane");
    /* Not unrolled: processors learn, for each instruction, whether its load must wait for a store. */
    return loop_over_lanes(e, atomic, update_in_lane);
}

static LLVMValueRef exchange_in_lane(emitter *e, lane_loop *l, const void *exchange, LLVMValueRef lane)
{
    return LLVMBuildExtractValue(e->b, copy_for_lane(e, l, exchange, lane), 0, "");
}

void emit_atomic(emitter *e, const value *atomic)
{
    prefetch_targets(e, atomic->opcode == LLVMExtractValue ? atomic->operands[0] : atomic);
    if (atomic->opcode == LLVMAtomicRMW)
        define_one(e, atomic, update_lanes(e, atomic));
    else if (atomic->opcode == LLVMExtractValue)
        define_one(e, atomic, loop_over_lanes(e, atomic->operands[0], exchange_in_lane));
    else
        loop_over_lanes(e, atomic, exchange_in_lane);
}

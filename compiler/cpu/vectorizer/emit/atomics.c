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

/* ---- Neighbouring lanes whose old values are not wanted share a compare-exchange of 16 bytes. It writes
 * back unchanged what it found for a lane that is off ---- */

enum { WIDEST_EXCHANGE = 16 };

static void update_block(const emitter *e, const value *atomic, LLVMValueRef address, LLVMValueRef operands,
                         LLVMValueRef on)
{
    const ir *const m = e->m;
    LLVMBuilderRef b = e->b;
    LLVMTypeRef block = LLVMInt128TypeInContext(m->context),
                bits = LLVMIntTypeInContext(m->context, ir_lane_count(on));
    LLVMBasicBlockRef first = ir_block(m, "exchange"), again = ir_block(m, "exchange.try"),
                      done = ir_block(m, "exchanged");
    LLVMValueRef seen = ir_slot(m, block);
    LLVMBuildCondBr(b, LLVMBuildIsNotNull(b, LLVMBuildBitCast(b, on, bits, ""), ""), first, done);
    ir_move_to(m, first);
    LLVMValueRef guess = ir_load(m, block, address, WIDEST_EXCHANGE);
    LLVMSetVolatile(guess, true);
    ir_write(m, seen, ir_freeze(m, guess));
    LLVMBuildBr(b, again);

    ir_move_to(m, again);
    LLVMValueRef expected = ir_read(m, seen), old = LLVMBuildBitCast(b, expected, LLVMTypeOf(operands), "");
    LLVMValueRef updated =
        LLVMBuildSelect(b, on, combine(e, LLVMGetAtomicRMWBinOp(atomic->ir), old, operands), old, "");
    LLVMValueRef exchange =
        LLVMBuildAtomicCmpXchg(b, address, expected, LLVMBuildBitCast(b, updated, block, ""),
                               LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, false);
    LLVMSetAlignment(exchange, WIDEST_EXCHANGE);
    ir_write(m, seen, LLVMBuildExtractValue(b, exchange, 0, ""));
    LLVMBuildCondBr(b, LLVMBuildExtractValue(b, exchange, 1, ""), done, again);
    ir_move_to(m, done);
}

static void update_blocks(const emitter *e, const value *atomic, const affine *addresses,
                          LLVMValueRef operands)
{
    const ir *const m = e->m;
    const unsigned width = 8 * WIDEST_EXCHANGE / ir_bits(m, atomic->type), columns = e->layout->columns;
    LLVMTypeRef pieces[] = {LLVMVectorType(atomic->type, width), LLVMVectorType(m->i32, width)};
    LLVMValueRef tables[] = {ir_slot(m, LLVMTypeOf(operands)), ir_slot(m, mask_type(e))};
    ir_write(m, tables[0], ir_freeze(m, operands));
    ir_write(m, tables[1], e->mask ? e->mask : LLVMConstAllOnes(mask_type(e)));
    for (unsigned row = 0; row < e->layout->rows; row++) {
        const counted_loop l = begin_counting(e, ir_int(m->i32, columns / width));
        LLVMValueRef place = advance(e, l.index, ir_int(m->i32, row * columns / width)), taken[2],
                     index = l.index;
        for (unsigned i = 0; i < 2; i++)
            taken[i] = ir_load(m, pieces[i], LLVMBuildGEP2(e->b, pieces[i], tables[i], &place, 1, ""), 1);
        update_block(e, atomic, LLVMBuildGEP2(e->b, pieces[0], addresses->bases[row], &index, 1, ""),
                     taken[0], truths_of(e, taken[1]));
        end_counting(e, &l);
    }
}

static bool may_share_exchanges(const emitter *e, const value *atomic)
{
    const value *const pointer = atomic->operands[0];
    const int64_t bytes = ir_bits(e->m, atomic->type) / 8;
    return e->m->is_x86 && e->target->tuned && !LLVMGetFirstUse(atomic->ir) && !is_local(pointer) &&
           bytes >= 4 && bytes <= 8 && LLVMGetOrdering(atomic->ir) == LLVMAtomicOrderingMonotonic &&
           identity_of(e, atomic) &&
           (pointer->shape.kind == VARYING ? may_be_contiguous(pointer, bytes)
                                           : pointer->shape.stride == bytes);
}

static LLVMValueRef update_apart(emitter *e, const value *atomic)
{
    prefetch_targets(e, atomic);
    /* Not unrolled: processors learn, for each instruction, whether its load must wait for a store. */
    return loop_over_lanes(e, atomic, update_in_lane);
}

static void update_neighbours(emitter *e, const value *atomic)
{
    const value *const pointer = atomic->operands[0];
    affine addresses = pointer->shape.kind == VARYING
                           ? test_stride(e, pointer, ir_bits(e->m, atomic->type) / 8)
                           : affine_address(e, pointer);
    for (unsigned row = 0; row < e->layout->rows; row++) {
        LLVMValueRef number = LLVMBuildPtrToInt(e->b, addresses.bases[row], e->m->i64, "");
        addresses.holds = both(
            e, addresses.holds,
            LLVMBuildIsNull(e->b, LLVMBuildURem(e->b, number, whole(e, number, WIDEST_EXCHANGE), ""), ""));
    }
    LLVMBasicBlockRef together = ir_block(e->m, "together"), apart = ir_block(e->m, "apart"),
                      done = ir_block(e->m, "updated");
    LLVMBuildCondBr(e->b, ir_freeze(e->m, addresses.holds), together, apart);
    ir_move_to(e->m, together);
    update_blocks(e, atomic, &addresses, vector_of(e, atomic->operands[1]));
    LLVMBuildBr(e->b, done);
    ir_move_to(e->m, apart);
    update_apart(e, atomic);
    LLVMBuildBr(e->b, done);
    ir_move_to(e->m, done);
}

static LLVMValueRef update_lanes(emitter *e, const value *atomic)
{
    const bool is_used = LLVMGetFirstUse(atomic->ir) != NULL;
    LLVMValueRef identity = identity_of(e, atomic);
    /* Floats are rounded, so no old value but the first could be told from a combined update. */
    const bool is_exact = !is_used || ir_has_kind(atomic->type, LLVMIntegerTypeKind);
    if (is_uniform(atomic->operands[0]) && identity && is_exact && e->target->tuned)
        return update_once(e, atomic, identity);

    if (may_share_exchanges(e, atomic)) {
        update_neighbours(e, atomic);
        return NULL;
    }
    remark(e, atomic, "an atomic update for each lane");
    return update_apart(e, atomic);
}

static LLVMValueRef exchange_in_lane(emitter *e, lane_loop *l, const void *exchange, LLVMValueRef lane)
{
    return LLVMBuildExtractValue(e->b, copy_for_lane(e, l, exchange, lane), 0, "");
}

void emit_atomic(emitter *e, const value *atomic)
{
    if (atomic->opcode != LLVMAtomicRMW)
        prefetch_targets(e, atomic->opcode == LLVMExtractValue ? atomic->operands[0] : atomic);
    if (atomic->opcode == LLVMAtomicRMW)
        define_one(e, atomic, update_lanes(e, atomic));
    else if (atomic->opcode == LLVMExtractValue)
        define_one(e, atomic, loop_over_lanes(e, atomic->operands[0], exchange_in_lane));
    else
        loop_over_lanes(e, atomic, exchange_in_lane);
}

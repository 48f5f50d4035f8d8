/* Work that is done one lane at a time. */
#include "lanes.h"

enum { MAX_LANE_BYTES = 16, BUFFER_ALIGNMENT = 32, MAX_ADDRESS_DEPTH = 6, MAX_UNROLLED_LANES = 256 };

counted_loop begin_counting(const emitter *e, LLVMValueRef count)
{
    counted_loop l = {.count = count, .index = LLVMConstNull(LLVMTypeOf(count))};
    if (ir_is_true(count)) return l;
    l.slot = ir_slot(e->m, LLVMTypeOf(count));
    l.body = ir_block(e->m, "counting");
    ir_write(e->m, l.slot, l.index);
    LLVMBuildBr(e->b, l.body);
    ir_move_to(e->m, l.body);
    l.index = ir_read(e->m, l.slot);
    return l;
}

void end_counting(const emitter *e, const counted_loop *l)
{
    if (!l->body) return;
    LLVMValueRef next = LLVMBuildNUWAdd(e->b, l->index, whole(e, l->index, 1), "");
    LLVMBasicBlockRef done = ir_block(e->m, "counting.done");
    ir_write(e->m, l->slot, next);
    LLVMBuildCondBr(e->b, LLVMBuildICmp(e->b, LLVMIntULT, next, l->count, ""), l->body, done);
    ir_move_to(e->m, done);
}

struct lane_loop {
    LLVMBasicBlockRef before, body;
    LLVMValueRef progress; /* a phi: under a mask, of the lanes left as bits; else of the lane */
    LLVMValueRef lane;
    unsigned buffers_used;
};

/* Room for one vector. Loops share the first few, to keep the stack frame small. */
static LLVMValueRef next_buffer(emitter *e, lane_loop *l)
{
    LLVMValueRef spare = NULL;
    LLVMValueRef *buffer = l->buffers_used < COUNT_OF(e->buffers) ? &e->buffers[l->buffers_used++] : &spare;
    if (!*buffer) {
        *buffer = ir_slot(e->m, LLVMArrayType2(e->m->i8, (uint64_t)e->lanes * MAX_LANE_BYTES));
        LLVMSetAlignment(*buffer, BUFFER_ALIGNMENT);
    }
    return *buffer;
}

/* A vector of odd-sized integers is packed, and its lanes have no addresses. */
static LLVMTypeRef addressable_type(const emitter *e, LLVMTypeRef type)
{
    if (!ir_has_kind(type, LLVMIntegerTypeKind)) return type;
    return LLVMIntTypeInContext(e->m->context, 8 * (unsigned)LLVMABISizeOfType(e->m->data, type));
}

static LLVMValueRef element_of(const emitter *e, LLVMValueRef buffer, LLVMTypeRef type, LLVMValueRef lane)
{
    return LLVMBuildGEP2(e->b, type, buffer, &lane, 1, "");
}

static lane_loop begin_lanes(emitter *e)
{
    lane_loop l = {.before = LLVMGetInsertBlock(e->b), .body = ir_block(e->m, "lane")};
    LLVMValueRef first = e->mask ? bits_of(e, e->mask) : ir_int(e->m->i64, 0);
    LLVMBuildBr(e->b, l.body);
    ir_move_to(e->m, l.body);
    l.lane = l.progress = LLVMBuildPhi(e->b, e->m->i64, "");
    LLVMAddIncoming(l.progress, &first, &l.before, 1);
    if (e->mask) l.lane = ir_binary_intrinsic(e->m, "llvm.cttz", l.progress, ir_int(e->m->i1, 1));
    return l;
}

static LLVMValueRef end_lanes(emitter *e, lane_loop *l, LLVMValueRef result)
{
    LLVMBuilderRef b = e->b;
    const bool has_result = result && LLVMTypeOf(result) != e->m->none;
    LLVMTypeRef type = has_result ? addressable_type(e, LLVMTypeOf(result)) : NULL;
    LLVMValueRef buffer = has_result ? next_buffer(e, l) : NULL;
    if (has_result)
        LLVMBuildStore(b, LLVMBuildZExtOrBitCast(b, result, type, ""), element_of(e, buffer, type, l->lane));

    LLVMValueRef next = LLVMBuildAdd(b, l->progress, ir_int(e->m->i64, e->mask ? -1 : 1), "");
    if (e->mask) next = LLVMBuildAnd(b, l->progress, next, "");
    LLVMBasicBlockRef last = LLVMGetInsertBlock(b), done = ir_block(e->m, "lanes.done");
    LLVMAddIncoming(l->progress, &next, &last, 1);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntNE, next, ir_int(e->m->i64, e->mask ? 0 : e->lanes), ""),
                    l->body, done);
    ir_move_to(e->m, done);
    if (!has_result) return NULL;
    LLVMValueRef results = ir_load(e->m, vector_type(e, type), buffer, BUFFER_ALIGNMENT);
    /* Leftovers may be subnormal as floats, and some processors then take a hundred cycles an operation. */
    results = where_on(e, results, LLVMConstNull(LLVMTypeOf(results)));
    return LLVMBuildTruncOrBitCast(b, results, vector_type(e, LLVMTypeOf(result)), "");
}

static LLVMValueRef affine_in_lane(emitter *e, const value *v, LLVMValueRef lane)
{
    LLVMBuilderRef b = e->b;
    const unsigned columns = e->layout->columns;
    LLVMValueRef base = base_of(e, v, 0);
    for (unsigned row = 1; row < e->layout->rows; row++) {
        LLVMValueRef reached =
            LLVMBuildICmp(b, LLVMIntUGE, lane, ir_int(e->m->i64, (int64_t)row * columns), "");
        if (!LLVMIsConstant(reached))
            base = LLVMBuildSelect(b, reached, base_of(e, v, row), base, "");
        else if (ir_is_true(reached))
            base = base_of(e, v, row);
    }
    if (v->shape.stride == 0) return base;
    LLVMValueRef column = LLVMBuildAnd(b, lane, ir_int(e->m->i64, columns - 1), "");
    LLVMValueRef steps = LLVMBuildMul(b, column, ir_int(e->m->i64, v->shape.stride), "");
    return advance(e, base, LLVMBuildTruncOrBitCast(b, steps, step_type(e, v->type), ""));
}

LLVMValueRef lane_of(emitter *e, lane_loop *l, LLVMValueRef vector, LLVMValueRef lane)
{
    if (e->lanes == 1) return vector;
    if (!l) return LLVMBuildExtractElement(e->b, vector, lane, "");
    LLVMTypeRef own = LLVMGetElementType(LLVMTypeOf(vector)), type = addressable_type(e, own);
    LLVMValueRef buffer = next_buffer(e, l);
    LLVMBasicBlockRef here = ir_revisit(e->m, l->before);
    ir_store(e->m, LLVMBuildZExtOrBitCast(e->b, vector, vector_type(e, type), ""), buffer, BUFFER_ALIGNMENT);
    ir_move_to(e->m, here);
    LLVMValueRef element = LLVMBuildLoad2(e->b, type, element_of(e, buffer, type, lane), "");
    return LLVMBuildTruncOrBitCast(e->b, element, own, "");
}

static LLVMValueRef varying_in_lane(emitter *e, lane_loop *l, const value *v, LLVMValueRef lane)
{
    LLVMBasicBlockRef here = l ? ir_revisit(e->m, l->before) : NULL;
    LLVMValueRef vector = vector_of(e, v);
    if (l) ir_move_to(e->m, here);
    return lane_of(e, l, vector, lane);
}

/* The last steps to an address cost nothing as scalars, and twice the usual as vectors of 64-bit lanes. */
static bool is_address_step(const emitter *e, const value *v)
{
    if (v->type == e->m->none || ir_bits(e->m, v->type) != 64) return false;
    if (v->opcode == LLVMSExt || v->opcode == LLVMZExt) return true;
    const bool is_step = v->opcode == LLVMGetElementPtr || v->opcode == LLVMMul;
    return is_step && (v->operands[0]->shape.kind != VARYING || v->operands[1]->shape.kind != VARYING);
}

static LLVMValueRef in_lane(emitter *e, lane_loop *l, const value *v, LLVMValueRef lane, unsigned depth)
{
    if (is_uniform(v)) return base_of(e, v, 0);
    if (v->shape.kind == AFFINE) return affine_in_lane(e, v, lane);
    if (!v->lazy_steps && (depth == 0 || !is_at_hand(e, v) || !is_address_step(e, v)))
        return varying_in_lane(e, l, v, lane);
    LLVMValueRef operands[3];
    for (unsigned i = 0; i < v->operand_count; i++)
        operands[i] = in_lane(e, l, v->operands[i], lane, depth ? depth - 1 : 0);
    return rebuild(e, v, operands);
}

LLVMValueRef value_in_lane(emitter *e, lane_loop *l, const value *v, LLVMValueRef lane)
{
    return in_lane(e, l, v, lane, v->type == e->m->pointer ? MAX_ADDRESS_DEPTH : 0);
}

LLVMValueRef copy_for_lane(emitter *e, lane_loop *l, const void *subject, LLVMValueRef lane)
{
    const value *const v = subject;
    LLVMValueRef *operands = NEW(LLVMValueRef, v->operand_count);
    for (unsigned i = 0; i < v->operand_count; i++) operands[i] = value_in_lane(e, l, v->operands[i], lane);
    return copy_instruction(e, v, operands);
}

LLVMValueRef loop_over_lanes(emitter *e, const void *subject, lane_work *work)
{
    lane_loop l = begin_lanes(e);
    return end_lanes(e, &l, work(e, &l, subject, l.lane));
}

bool may_unroll_lanes(emitter *e)
{
    unsigned *const spent = &e->unrolled_lanes[e->node->loop != NULL];
    if (e->mask || e->is_rare || !e->target->tuned || *spent >= MAX_UNROLLED_LANES) return false;
    *spent += e->lanes;
    return true;
}

LLVMValueRef unroll_for_lanes(emitter *e, const void *subject, lane_work *work)
{
    if (!may_unroll_lanes(e)) return loop_over_lanes(e, subject, work);
    LLVMValueRef results = NULL;
    for (unsigned i = 0; i < e->lanes; i++) {
        LLVMValueRef lane = ir_int(e->m->i64, i), result = work(e, NULL, subject, lane);
        if (!result || LLVMTypeOf(result) == e->m->none) continue;
        if (!results) results = LLVMGetPoison(vector_type(e, LLVMTypeOf(result)));
        results = LLVMBuildInsertElement(e->b, results, result, lane, "");
    }
    return results;
}

void remark(const emitter *e, const value *v, const char *text)
{
    if (e->remarks && !e->is_rare && !(v->run && e->mask)) remark_at(e->f, v, text);
}

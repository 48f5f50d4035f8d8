/* Hints to the caches about contiguous accesses. */
#include "tune.h"

enum { CACHE_LINE_BYTES = 64, STEPS_AHEAD = 2, MAX_DEPTH = 12 };

/* ---- Prefetching. A 2-D tile touches many short rows, in which the processor sees no stream, and a kernel
 * with barriers leaves memory idle between its bursts. So there each access asks for the row that a later
 * group will touch. In a loop it asks for that of a later trip ---- */

/* What moves on: the counters of the loop `within`, or else the group's id along x. */
static bool is_moving(const value *v, const loop *within)
{
    if (within) return v->node == within->header && counter_step_of(v);
    return v->primitive == GROUP_ID && v->axis == 0;
}

/* Whether ids, arguments and what moves on alone decide `v`. */
static bool can_foresee(const value *v, const loop *within, unsigned depth, bool *moves)
{
    *moves |= is_moving(v, within);
    if (!v->node || takes_axis(v->primitive)) return v->shape.kind != VARYING;
    if (depth == 0 || v->shape.kind == VARYING) return false;
    if (is_moving(v, within) || loads_argument(v)) {
        const value *const fixed = v->opcode == LLVMPHI ? counter_step_of(v) : v->operands[0];
        bool fixed_moves = false;
        return is_uniform(fixed) && can_foresee(fixed, within, depth - 1, &fixed_moves) && !fixed_moves;
    }
    bool can = is_cheap(v);
    for (unsigned i = 0; i < v->operand_count && can; i++)
        can = can_foresee(v->operands[i], within, depth - 1, moves);
    return can;
}

static LLVMValueRef foresee(emitter *e, const value *v, const loop *within, unsigned row)
{
    if (!v->node) return base_of(e, v, row);
    if (takes_axis(v->primitive)) {
        LLVMValueRef answer = answer_query(e, v, row);
        return is_moving(v, within) ? advance(e, answer, ir_int(v->type, STEPS_AHEAD)) : answer;
    }
    if (v->opcode == LLVMPHI) {
        LLVMValueRef step = foresee(e, counter_step_of(v), within, row);
        return advance(e, base_of(e, v, row),
                       LLVMBuildMul(e->b, step, ir_int(LLVMTypeOf(step), STEPS_AHEAD), ""));
    }
    LLVMValueRef operands[3];
    for (unsigned i = 0; i < v->operand_count; i++) operands[i] = foresee(e, v->operands[i], within, row);
    return v->opcode == LLVMLoad ? copy_instruction(e, v, operands) : rebuild(e, v, operands);
}

void prefetch_ahead(emitter *e, const value *load_or_store, const value *pointer)
{
    const loop *const within = load_or_store->node->loop;
    const bool is_wanted = within || e->layout->rows > 1 || e->f->has_barriers;
    bool moves = false;
    if (!is_wanted || is_shared(pointer) || e->mask || !can_foresee(pointer, within, MAX_DEPTH, &moves) ||
        !moves)
        return;
    for (unsigned row = 0; row < e->layout->rows; row++)
        for (int64_t offset = 0; offset < pointer->shape.stride * e->layout->columns;
             offset += CACHE_LINE_BYTES)
            ir_prefetch(e->m, ir_offset_by(e->m, foresee(e, pointer, within, row), offset), false);
}

/* ---- Streaming. An output too large for the caches goes past them, which saves reading it first ---- */

/* More than a core's share of any common last-level cache. */
enum { MIN_STREAMED_BYTES_PER_THREAD = 8 << 20 };

/* Such stores are ordered only by the fence that ends a strip, so the kernel must order nothing itself. */
static bool only_writes_to(const flow *f, const value *array)
{
    for (const value *v = f->values; v < f->values + f->value_count; v++) {
        const bool is_access = v->opcode == LLVMLoad || v->opcode == LLVMStore;
        if (is_access ? !ir_is_plain_access(v->ir) : touches_memory(v)) return false;
        if (v->opcode == LLVMLoad && root_of(v->operands[0]) == array) return false;
    }
    return true;
}

static bool may_stream(const emitter *e, const value *store, uint64_t row_bytes)
{
    const value *const array = root_of(store->operands[1]);
    return e->m->is_x86 && e->target->tuned && e->layout->strip_columns && !store->node->loop &&
           row_bytes >= CACHE_LINE_BYTES && loads_argument(array) && only_writes_to(e->f, array);
}

void store_row_or_stream(emitter *e, const value *store, LLVMValueRef data, LLVMValueRef address,
                         unsigned alignment)
{
    const ir *m = e->m;
    LLVMBuilderRef b = e->b;
    const uint64_t row_bytes = LLVMStoreSizeOfType(m->data, LLVMTypeOf(data));
    if (!may_stream(e, store, row_bytes)) {
        ir_store(m, data, address, alignment);
        return;
    }
    e->streams = true;
    LLVMValueRef least = ir_int(m->i32, (int64_t)(MIN_STREAMED_BYTES_PER_THREAD / (row_bytes / e->lanes)));
    LLVMValueRef is_large =
        LLVMBuildICmp(b, LLVMIntUGE, LLVMGetParam(e->function, PARAMETER_THREAD_ITEMS), least, "");
    LLVMValueRef into_line =
        LLVMBuildAnd(b, LLVMBuildPtrToInt(b, address, m->i64, ""), ir_int(m->i64, CACHE_LINE_BYTES - 1), "");
    LLVMBasicBlockRef streamed = ir_block(m, "streamed"), cached = ir_block(m, "cached"),
                      done = ir_block(m, "stored");
    LLVMBuildCondBr(b, both(e, is_large, LLVMBuildIsNull(b, into_line, "")), streamed, cached);

    ir_move_to(m, cached);
    ir_store(m, data, address, alignment);
    LLVMBuildBr(b, done);

    ir_move_to(m, streamed);
    LLVMValueRef past_caches = LLVMBuildStore(b, data, address), one = ir_int(m->i32, 1);
    LLVMSetAlignment(past_caches, CACHE_LINE_BYTES);
    LLVMSetMetadata(past_caches, LLVMGetMDKindIDInContext(m->context, "nontemporal", 11),
                    LLVMMDNodeInContext(m->context, &one, 1));
    /* Otherwise LLVM merges the two stores, and drops the hint. */
    LLVMSetVolatile(past_caches, true);
    LLVMBuildBr(b, done);
    ir_move_to(m, done);
}

void finish_streams(const emitter *e)
{
    if (e->streams) ir_intrinsic(e->m, "llvm.x86.sse.sfence", NULL, 0, NULL, 0);
}

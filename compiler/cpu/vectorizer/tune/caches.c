/* A 2-D tile touches many short rows, in which the processor sees no stream, and a kernel with barriers
 * leaves memory idle between its bursts. So there each access asks for the row that a later group will touch.
 * In a loop it asks for that of a later trip. */
#include "lanes/lanes.h"

enum { STEPS_AHEAD = 2, MAX_DEPTH = 12 };

/* What moves on: the counters of the loop `within`, or else the group's id along x. */
static bool is_moving(const value *v, const loop *within)
{
    int64_t axis = 0;
    if (within) return v->node == within->header && counter_step_of(v);
    return v->primitive == GROUP_ID && constant_of(v->operands[0], &axis) && axis == 0;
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

void prefetch_ahead(emitter *e, const value *access, const value *pointer)
{
    const loop *const within = access->node->loop;
    const bool is_wanted = within || e->layout->rows > 1 || e->f->has_barriers;
    bool moves = false;
    if (!is_wanted || is_shared(pointer) || e->mask || !can_foresee(pointer, within, MAX_DEPTH, &moves) ||
        !moves)
        return;
    LLVMTypeRef i32 = e->m->i32;
    for (unsigned row = 0; row < e->layout->rows; row++)
        for (int64_t offset = 0; offset < pointer->shape.stride * e->layout->columns;
             offset += CACHE_LINE_BYTES) {
            LLVMValueRef arguments[] = {ir_offset_by(e->m, foresee(e, pointer, within, row), offset),
                                        ir_int(i32, 0), ir_int(i32, 3), ir_int(i32, 1)};
            ir_intrinsic(e->m, "llvm.prefetch", &e->m->pointer, 1, arguments, COUNT_OF(arguments));
        }
}

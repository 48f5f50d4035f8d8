/* A 2-D tile touches many short rows, in which the processor sees no stream, and a kernel with barriers
 * leaves memory idle between its bursts. So there each access asks for the row that a later group will touch.
 */
#include "emit.h"

enum { GROUPS_AHEAD = 2, MAX_DEPTH = 12 };

/* Whether ids and arguments alone decide `v`. */
static bool can_foresee(const value *v, unsigned depth, bool *moves)
{
    int64_t axis = 0;
    if (v->primitive == GROUP_ID && constant_of(v->operands[0], &axis) && axis == 0) *moves = true;
    if (!v->node || takes_axis(v->primitive)) return v->shape.kind != VARYING;
    if (loads_argument(v)) {
        bool argument_moves = false;
        return is_uniform(v) && depth > 0 && can_foresee(v->operands[0], depth - 1, &argument_moves) &&
               !argument_moves;
    }
    bool can = depth > 0 && is_cheap(v) && v->shape.kind != VARYING;
    for (unsigned i = 0; i < v->operand_count && can; i++)
        can = can_foresee(v->operands[i], depth - 1, moves);
    return can;
}

static LLVMValueRef foresee(emitter *e, const value *v, unsigned row)
{
    int64_t axis = 0;
    if (!v->node) return base_of(e, v, row);
    if (takes_axis(v->primitive)) {
        constant_of(v->operands[0], &axis);
        LLVMValueRef answer = answer_query(e, v, row);
        return v->primitive == GROUP_ID && axis == 0 ? advance(e, answer, ir_int(v->type, GROUPS_AHEAD))
                                                     : answer;
    }
    LLVMValueRef operands[3];
    for (unsigned i = 0; i < v->operand_count; i++) operands[i] = foresee(e, v->operands[i], row);
    return v->opcode == LLVMLoad ? copy_instruction(e, v, operands) : rebuild(e, v, operands);
}

void prefetch_for_later_group(emitter *e, const value *access, const value *pointer)
{
    bool moves = false;
    const bool is_wanted = (e->layout->rows > 1 || e->f->has_barriers) && !is_shared(pointer);
    if (!is_wanted || e->mask || access->node->loop || !can_foresee(pointer, MAX_DEPTH, &moves) || !moves)
        return;
    LLVMTypeRef i32 = e->m->i32;
    for (unsigned row = 0; row < e->layout->rows; row++)
        for (int64_t offset = 0; offset < pointer->shape.stride * e->layout->columns;
             offset += CACHE_LINE_BYTES) {
            LLVMValueRef arguments[] = {ir_offset_by(e->m, foresee(e, pointer, row), offset), ir_int(i32, 0),
                                        ir_int(i32, 3), ir_int(i32, 1)};
            ir_intrinsic(e->m, "llvm.prefetch", &e->m->pointer, 1, arguments, COUNT_OF(arguments));
        }
}

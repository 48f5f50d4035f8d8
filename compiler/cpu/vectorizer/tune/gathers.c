/* Clamped, wrapped and divided indices look irregular, yet most vectors of them address neighbours, or one
 * place. A vector comparison of the index tells, and accesses with the same index share it. */
#include "tune.h"

enum { MAX_DEPTH = 10, MAX_ELEMENT_BYTES = 16 };

typedef struct guess {
    LLVMValueRef holds;
    LLVMValueRef strays; /* a mask */
} guess;

static bool is_level(const value *v)
{
    return v->shape.kind <= AFFINE && v->shape.stride == 0;
}

/* The column of a row's first lane that is on; any, if none is. */
static LLVMValueRef first_column_on(const emitter *e, unsigned row)
{
    if (!e->mask) return ir_int(e->m->i64, 0);
    const unsigned columns = e->layout->columns;
    LLVMValueRef bits =
        LLVMBuildLShr(e->b, bits_of(e, e->mask), ir_int(e->m->i64, (int64_t)row * columns), "");
    LLVMValueRef first = ir_binary_intrinsic(e->m, "llvm.cttz", bits, ir_int(e->m->i1, 0));
    return LLVMBuildAnd(e->b, first, ir_int(e->m->i64, columns - 1), "");
}

static form compare_lanes(const emitter *e, LLVMValueRef vector, int64_t stride, guess *g)
{
    const unsigned columns = e->layout->columns;
    LLVMValueRef offsets[MAX_LANES], rows[MAX_ROWS];
    for (unsigned lane = 0; lane < e->lanes; lane++)
        offsets[lane] =
            ir_int(step_type(e, LLVMGetElementType(LLVMTypeOf(vector))), -stride * (lane % columns));
    /* Each lane says what its row's first column would hold. */
    LLVMValueRef starts = advance(e, vector, LLVMConstVector(offsets, e->lanes));
    if (e->mask) starts = ir_freeze(e->m, starts);
    form bases = {0};
    for (unsigned row = 0; row < e->layout->rows; row++) {
        bases.parts[row] = LLVMBuildExtractElement(e->b, row_of(e, starts, row), first_column_on(e, row), "");
        rows[row] = ir_splat(e->m, bases.parts[row], columns);
    }
    LLVMValueRef strays =
        LLVMBuildICmp(e->b, LLVMIntNE, starts, ir_concatenate(e->m, rows, e->layout->rows), "");
    g->strays = LLVMBuildOr(e->b, mask_from(e, strays), g->strays, "");
    return bases;
}

/* Whether `v` is a step that passes strides on, and if so, which its operands must have. */
static bool share_stride(const emitter *e, const value *v, int64_t stride, int64_t *strides)
{
    int64_t factor = 0;
    switch (v->opcode) {
    case LLVMSExt:
    case LLVMZExt: strides[0] = stride; return ir_bits(e->m, v->operands[0]->type) >= 32;
    case LLVMAdd:
    case LLVMGetElementPtr:
        strides[may_follow_lanes(v->operands[1]) || is_level(v->operands[0])] = stride;
        /* The sum of a row and a column runs on where neither does. */
        return is_level(v->operands[0]) || is_level(v->operands[1]) || v->opcode == LLVMGetElementPtr;
    case LLVMMul:
        if (!constant_of(v->operands[1], &factor) || factor <= 0 || factor > MAX_ELEMENT_BYTES) return false;
        strides[0] = stride / factor;
        return stride % factor == 0;
    default: return false;
    }
}

/* The first column of each row, supposing that `v` has this stride. */
static form suppose(emitter *e, const value *v, int64_t stride, guess *g, unsigned depth)
{
    form bases = {0}, operands[2];
    int64_t strides[2] = {0};
    if (v->shape.kind <= AFFINE && v->shape.stride == stride) {
        for (unsigned row = 0; row < e->layout->rows; row++) bases.parts[row] = base_of(e, v, row);
        return bases;
    }
    if (depth == 0 || !shows_operands(e, v) || !share_stride(e, v, stride, strides))
        return compare_lanes(e, vector_of(e, v), stride, g);
    for (unsigned i = 0; i < v->operand_count; i++)
        operands[i] = suppose(e, v->operands[i], strides[i], g, depth - 1);
    for (unsigned row = 0; row < e->layout->rows; row++) {
        LLVMValueRef parts[] = {operands[0].parts[row], operands[v->operand_count - 1].parts[row]};
        if (v->operand_count == 1 && stride) {
            /* A row that starts this low wraps neither as signed nor as unsigned. */
            LLVMValueRef limit = whole(e, parts[0], INT32_MAX - MAX_ELEMENT_BYTES * MAX_LANES);
            g->holds = both(e, g->holds, LLVMBuildICmp(e->b, LLVMIntULT, parts[0], limit, ""));
        }
        bases.parts[row] = rebuild(e, v, parts);
    }
    return bases;
}

affine test_stride(emitter *e, const value *pointer, int64_t stride)
{
    guess g = {ir_int(e->m->i1, 1), LLVMConstNull(mask_type(e))};
    form bases = is_local(pointer) ? compare_lanes(e, local_offset(e, pointer), stride, &g)
                                   : suppose(e, pointer, stride, &g, MAX_DEPTH);
    for (unsigned row = 0; row < e->layout->rows && is_local(pointer); row++)
        bases.parts[row] = ir_offset(e->m, answer_query(e, root_of(pointer), 0), bases.parts[row]);
    LLVMValueRef strays = e->mask ? LLVMBuildAnd(e->b, g.strays, e->mask, "") : g.strays;
    affine result = {.holds = both(e, g.holds, LLVMBuildNot(e->b, any_on(e, strays), ""))};
    for (unsigned row = 0; row < e->layout->rows; row++) result.bases[row] = bases.parts[row];
    return result;
}

/* Clamped, wrapped and masked indices look irregular, yet most vectors of them address neighbours. One vector
 * comparison tells. */
#include "tune.h"

enum { MAX_ADDRESS_STEPS = 10, MAX_ELEMENT_BYTES = 16 };

/* An address as a chain of steps from one VARYING index, each of which moves all lanes alike. */
typedef struct chain {
    const value *steps[MAX_ADDRESS_STEPS]; /* from the address back */
    unsigned count;
    const value *index;
    int64_t scale; /* bytes for each unit of the index */
} chain;

static bool is_level(const value *v)
{
    return v->shape.kind <= AFFINE && v->shape.stride == 0;
}

/* The operand by which `v` varies, if it is a step. */
static const value *source_of_step(const value *v, int64_t *scale)
{
    int64_t factor = 0;
    switch (v->opcode) {
    case LLVMSExt:
    case LLVMZExt: return LLVMGetIntTypeWidth(v->operands[0]->type) >= 32 ? v->operands[0] : NULL;
    case LLVMAdd:
    case LLVMGetElementPtr:
        return is_level(v->operands[0]) ? v->operands[1] : is_level(v->operands[1]) ? v->operands[0] : NULL;
    case LLVMMul:
        if (!constant_of(v->operands[1], &factor) || factor <= 0 || factor > MAX_ELEMENT_BYTES) return NULL;
        *scale *= factor;
        return v->operands[0];
    default: return NULL;
    }
}

/* Accesses whose chains reach the same index share one comparison. */
static chain find_chain(const emitter *e, const value *pointer)
{
    chain c = {.index = pointer, .scale = 1};
    while (c.count < MAX_ADDRESS_STEPS && is_at_hand(e, c.index)) {
        const value *source = source_of_step(c.index, &c.scale);
        if (!source) break;
        c.steps[c.count++] = c.index;
        c.index = source;
    }
    return c;
}

/* Gives a row its base, from the index of its first column. */
static void follow_chain(emitter *e, const chain *c, LLVMValueRef index, unsigned row, affine *result)
{
    const value *source = c->index;
    for (unsigned i = c->count; i-- > 0; source = c->steps[i]) {
        const value *step = c->steps[i];
        LLVMValueRef operands[2];
        for (unsigned o = 0; o < step->operand_count; o++)
            operands[o] = step->operands[o] == source ? index : base_of(e, step->operands[o], row);
        if (step->operand_count == 1) {
            /* A row that starts this low wraps neither as signed nor as unsigned. */
            LLVMValueRef limit = ir_int(source->type, INT32_MAX - MAX_ELEMENT_BYTES * MAX_LANES);
            result->holds = both(e, result->holds, LLVMBuildICmp(e->b, LLVMIntULT, index, limit, ""));
        }
        index = rebuild(e, step, operands);
    }
    result->bases[row] = index;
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

affine test_stride(emitter *e, const value *pointer, int64_t stride)
{
    const chain c = find_chain(e, pointer);
    LLVMTypeRef type = c.index->type;
    if (type == e->m->pointer || stride % c.scale || !may_follow_lanes(c.index)) return (affine){0};

    LLVMBuilderRef b = e->b;
    const unsigned columns = e->layout->columns;
    LLVMValueRef offsets[MAX_LANES], rows[MAX_ROWS];
    for (unsigned lane = 0; lane < e->lanes; lane++)
        offsets[lane] = ir_int(type, stride / c.scale * (lane % columns));
    /* Each lane says what the index of its row's first column would be. */
    LLVMValueRef starts = LLVMBuildSub(b, vector_of(e, c.index), LLVMConstVector(offsets, e->lanes), "");
    if (e->mask) starts = ir_freeze(e->m, starts);

    affine result = {.holds = ir_int(e->m->i1, 1)};
    for (unsigned row = 0; row < e->layout->rows; row++) {
        LLVMValueRef start = LLVMBuildExtractElement(b, row_of(e, starts, row), first_column_on(e, row), "");
        rows[row] = ir_splat(e->m, start, columns);
        follow_chain(e, &c, start, row, &result);
    }
    LLVMValueRef strays =
        LLVMBuildICmp(b, LLVMIntNE, starts, ir_concatenate(e->m, rows, e->layout->rows), "");
    strays = e->mask ? LLVMBuildAnd(b, mask_from(e, strays), e->mask, "") : mask_from(e, strays);
    result.holds = both(e, result.holds, LLVMBuildNot(b, any_on(e, strays), ""));
    return result;
}

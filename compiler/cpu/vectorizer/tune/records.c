/* Stores of the fields of a small struct, one after another, which together cover a run of memory. */
#include "tune.h"

enum { MAX_PIECE_COLUMNS = MAX_LANES / MAX_WIDE_STEP };

static const value *base_and_offset(const value *store, int64_t *offset)
{
    const value *pointer = store->operands[1];
    *offset = 0;
    return pointer->opcode == LLVMGetElementPtr && constant_of(pointer->operands[1], offset)
               ? pointer->operands[0]
               : pointer;
}

/* The nearest value of the same node, in that direction, that may touch memory. */
static const value *next_access(const value *v, int direction)
{
    const value *const first = v->node->values, *const last = first + v->node->value_count - 1;
    while (v != (direction > 0 ? last : first)) {
        v += direction;
        if (touches_memory(v)) return v;
    }
    return NULL;
}

static bool is_field_store(const emitter *e, const value *v, int64_t bytes)
{
    if (v->opcode != LLVMStore || !ir_is_plain_access(v->ir) || v->operands[1]->shape.kind == VARYING)
        return false;
    LLVMTypeRef type = v->operands[0]->type;
    return type != e->m->pointer && ir_bits(e->m, type) == 8 * bytes;
}

record find_record(const emitter *e, const value *store, int64_t field_count)
{
    LLVMTypeRef type = store->operands[0]->type;
    const int64_t bytes = (int64_t)LLVMABISizeOfType(e->m->data, type);
    int64_t offset = 0;
    const value *const base = base_and_offset(store, &offset), *field = store;
    if (field_count < 2 || field_count > MAX_WIDE_STEP || offset < 0 || offset >= field_count * bytes ||
        offset % bytes)
        return (record){0};

    for (int64_t i = 0; i < offset / bytes && field; i++) field = next_access(field, -1);
    record found = {0};
    for (; found.count < field_count; field = next_access(field, 1)) {
        if (!field || !is_field_store(e, field, bytes) || base_and_offset(field, &offset) != base ||
            offset != found.count * bytes)
            return (record){0};
        found.stores[found.count++] = field;
    }
    return found;
}

void store_records(emitter *e, const record *r, const affine *addresses)
{
    const unsigned columns = e->layout->columns,
                   width = columns < MAX_PIECE_COLUMNS ? columns : MAX_PIECE_COLUMNS;
    LLVMTypeRef element = r->stores[0]->operands[0]->type;
    const int64_t record_bytes = r->count * (int64_t)LLVMABISizeOfType(e->m->data, element);
    LLVMValueRef fields[MAX_WIDE_STEP];
    for (unsigned i = 0; i < MAX_WIDE_STEP; i++)
        fields[i] = i < r->count ? LLVMBuildBitCast(e->b, vector_of(e, r->stores[i]->operands[0]),
                                                    vector_type(e, element), "")
                                 : LLVMGetPoison(vector_type(e, element));
    unsigned picks[MAX_LANES];
    for (unsigned i = 0; i < width * r->count; i++) picks[i] = i % r->count * width + i / r->count;

    for (unsigned lane = 0; lane < e->lanes; lane += width) {
        LLVMValueRef pieces[MAX_WIDE_STEP];
        for (unsigned i = 0; i < MAX_WIDE_STEP; i++) pieces[i] = ir_slice(e->m, fields[i], lane, width);
        LLVMValueRef woven =
            ir_shuffle(e->m, ir_concatenate(e->m, pieces, MAX_WIDE_STEP), NULL, picks, width * r->count);
        ir_store(e->m, woven,
                 ir_offset_by(e->m, addresses->bases[lane / columns], lane % columns * record_bytes), 1);
    }
}

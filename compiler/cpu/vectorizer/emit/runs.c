/* A run of neighbouring accesses, made as one: as a word or two, as a block, or woven into whole vectors. */
#include "emit.h"

enum { MAX_UNITS = 4, MAX_WOVEN_COLUMNS = MAX_LANES / MAX_WIDE_STEP };

static unsigned bytes_of(const emitter *e, const value *member)
{
    return ir_bits(e->m, accessed_type(member)) / 8;
}

static LLVMTypeRef integers(const emitter *e, unsigned bytes)
{
    return vector_type(e, LLVMIntTypeInContext(e->m->context, 8 * bytes));
}

/* A run moves as one integer, or else as a block of four words, or of two where its members are that wide. */
static unsigned unit_bytes(const emitter *e, const run *r)
{
    if (r->bytes < MAX_RUN_BYTES) return r->bytes;
    return r->count == 2 && bytes_of(e, r->members[0]) == 8 && bytes_of(e, r->members[1]) == 8 ? 8 : 4;
}

/* `x` as so many bytes, moved up by `shift` bytes, or down where that is negative. */
static LLVMValueRef place_bytes(const emitter *e, LLVMValueRef x, unsigned bytes, int shift)
{
    x = LLVMBuildBitCast(e->b, x, integers(e, ir_bits(e->m, LLVMGetElementType(LLVMTypeOf(x))) / 8), "");
    if (shift < 0) x = LLVMBuildLShr(e->b, x, whole(e, x, INT64_C(-8) * shift), "");
    x = LLVMBuildIntCast2(e->b, x, integers(e, bytes), false, "");
    return shift > 0 ? LLVMBuildShl(e->b, x, whole(e, x, INT64_C(8) * shift), "") : x;
}

static void define_members(emitter *e, const run *r, const LLVMValueRef *units)
{
    const unsigned each = unit_bytes(e, r);
    for (unsigned i = 0; i < r->count; i++) {
        const unsigned bytes = bytes_of(e, r->members[i]), offset = r->offsets[i];
        LLVMValueRef bits = LLVMConstNull(integers(e, bytes));
        for (unsigned k = offset / each; k * each < offset + bytes; k++)
            bits =
                LLVMBuildOr(e->b, place_bytes(e, units[k], bytes, (int)(k * each) - (int)offset), bits, "");
        define_one(e, r->members[i], LLVMBuildBitCast(e->b, bits, vector_type(e, r->members[i]->type), ""));
    }
}

static void pack_members(emitter *e, const run *r, LLVMValueRef *units)
{
    const unsigned each = unit_bytes(e, r);
    for (unsigned k = 0; k < r->bytes / each; k++) units[k] = LLVMConstNull(integers(e, each));
    for (unsigned i = 0; i < r->count; i++) {
        LLVMValueRef field = vector_of(e, r->members[i]->operands[0]);
        if (bytes_of(e, r->members[i]) < each) field = ir_freeze(e->m, field);
        for (unsigned k = r->offsets[i] / each; k * each < r->offsets[i] + bytes_of(e, r->members[i]); k++)
            units[k] = LLVMBuildOr(e->b, place_bytes(e, field, each, (int)r->offsets[i] - (int)(k * each)),
                                   units[k], "");
    }
}

static void weave(emitter *e, const run *r, const affine *addresses)
{
    const unsigned columns = e->layout->columns,
                   width = columns < MAX_WOVEN_COLUMNS ? columns : MAX_WOVEN_COLUMNS;
    LLVMTypeRef type = vector_type(e, accessed_type(r->members[0]));
    LLVMValueRef fields[MAX_WIDE_STEP];
    for (unsigned i = 0; i < MAX_WIDE_STEP; i++)
        fields[i] = i < r->count ? LLVMBuildBitCast(e->b, vector_of(e, r->members[i]->operands[0]), type, "")
                                 : LLVMGetPoison(type);
    unsigned picks[MAX_LANES];
    for (unsigned i = 0; i < width * r->count; i++) picks[i] = i % r->count * width + i / r->count;

    for (unsigned lane = 0; lane < e->lanes; lane += width) {
        LLVMValueRef pieces[MAX_WIDE_STEP];
        for (unsigned i = 0; i < MAX_WIDE_STEP; i++) pieces[i] = ir_slice(e->m, fields[i], lane, width);
        LLVMValueRef woven =
            ir_shuffle(e->m, ir_concatenate(e->m, pieces, MAX_WIDE_STEP), NULL, picks, width * r->count);
        ir_store(e->m, woven,
                 ir_offset_by(e->m, addresses->bases[lane / columns],
                              r->start + (int64_t)(lane % columns) * r->bytes),
                 1);
    }
}

/* `regular` is NULL where the addresses have no stride, or some lanes are off. */
static void move_blocks(emitter *e, const run *r, const affine *regular, LLVMValueRef *units)
{
    const value *const pointer = pointer_of(r->leader);
    const unsigned columns = e->layout->columns, count = MAX_RUN_BYTES / unit_bytes(e, r);
    LLVMValueRef addresses[MAX_LANES];
    LLVMValueRef table = regular ? NULL : tabulate(e, pointer, r->start);
    for (unsigned lane = 0; lane < e->lanes; lane++)
        addresses[lane] = regular ? ir_offset_by(e->m, regular->bases[lane / columns],
                                                 r->start + pointer->shape.stride * (lane % columns))
                                  : address_in(e, table, ir_int(e->m->i64, lane));
    if (r->leader->opcode == LLVMStore) {
        pack_members(e, r, units);
        store_blocks(e, addresses, units, count);
    } else {
        load_blocks(e, addresses, units, count);
    }
}

static void move_one_by_one(emitter *e, const run *r)
{
    const bool was_rare = e->is_rare;
    e->is_rare |= !e->mask;
    for (unsigned i = 0; i < r->count; i++) {
        access a = describe_access(e, r->members[i]);
        a.pointer = pointer_of(r->leader);
        a.offset = r->start + r->offsets[i];
        define_one(e, r->members[i], access_anywhere(e, &a));
    }
    e->is_rare = was_rare;
}

static void move_strided(emitter *e, const run *r)
{
    const affine addresses = affine_address(e, pointer_of(r->leader));
    LLVMBasicBlockRef ends[] = {ir_block(e->m, "regular"), ir_block(e->m, "irregular")},
                      done = ir_block(e->m, "moved");
    LLVMValueRef units[MAX_UNITS], results[MAX_RUN_BYTES][2];
    ir_branch_likely(e->m, addresses.holds, ends[0], ends[1]);
    for (unsigned way = 0; way < 2; way++) {
        ir_move_to(e->m, ends[way]);
        if (way == 1)
            move_one_by_one(e, r);
        else if (r->is_woven)
            weave(e, r, &addresses);
        else
            move_blocks(e, r, &addresses, units);
        if (way == 0 && r->leader->opcode == LLVMLoad) define_members(e, r, units);
        for (unsigned i = 0; i < r->count && r->leader->opcode == LLVMLoad; i++)
            results[i][way] = vector_of(e, r->members[i]);
        ends[way] = LLVMGetInsertBlock(e->b);
        LLVMBuildBr(e->b, done);
    }
    ir_move_to(e->m, done);
    for (unsigned i = 0; i < r->count && r->leader->opcode == LLVMLoad; i++)
        e->held[r->members[i]->index].latest.parts[0] = ir_merge(e->m, done, results[i], ends);
}

void emit_run(emitter *e, const run *r)
{
    const bool loads = r->leader->opcode == LLVMLoad,
               is_word = r->bytes == 2 || r->bytes == 4 || r->bytes == 8;
    const bool is_strided = !e->mask && pointer_of(r->leader)->shape.kind != VARYING;
    LLVMValueRef units[MAX_UNITS];
    if (is_strided && (!is_word || (r->is_woven && r->bytes == 8))) {
        move_strided(e, r);
    } else if (is_word) {
        if (!loads) pack_members(e, r, units);
        const access a = {r->leader,
                          pointer_of(r->leader),
                          r->start,
                          LLVMIntTypeInContext(e->m->context, 8 * r->bytes),
                          loads ? NULL : units[0],
                          1};
        units[0] = access_lanes(e, &a);
        if (loads) define_members(e, r, units);
    } else if (r->bytes == MAX_RUN_BYTES) {
        move_blocks(e, r, NULL, units);
        if (loads) define_members(e, r, units);
    } else {
        move_one_by_one(e, r);
    }
}

/* Loads and stores at any address in each lane: by the machine's gathers and scatters, or lane by lane. */
#include "lanes.h"

enum { MAX_DEPTH = 8, WORD_BYTES = 4 };

/* An address as a scalar pointer, plus a vector times a number. */
typedef struct spread {
    LLVMValueRef base;  /* NULL where the lanes share none */
    const value *index; /* the only part that varies, if there is just one */
    int64_t scale;
    unsigned varying_parts;
} spread;

static void add_part(emitter *e, spread *s, const value *v, int64_t scale, unsigned depth)
{
    int64_t factor = 0;
    const bool opens = depth > 0 && shows_operands(e, v);
    if (is_uniform(v) && v->type == e->m->pointer) {
        s->base = base_of(e, v, 0);
    } else if (is_uniform(v) && s->base) {
        s->base = ir_offset(e->m, s->base, LLVMBuildMul(e->b, base_of(e, v, 0), ir_int(v->type, scale), ""));
    } else if (opens && (v->opcode == LLVMGetElementPtr || v->opcode == LLVMAdd)) {
        for (unsigned i = 0; i < 2; i++) add_part(e, s, v->operands[i], scale, depth - 1);
    } else if (opens && v->opcode == LLVMMul && constant_of(v->operands[1], &factor) && factor > 0 &&
               factor <= 8) {
        add_part(e, s, v->operands[0], scale * factor, depth - 1);
    } else {
        *s = (spread){s->base, v, scale, s->varying_parts + 1};
    }
}

/* The low 32 bits of how far `v` is from `root`. */
static LLVMValueRef offset_from(emitter *e, const value *v, const value *root, unsigned depth)
{
    LLVMTypeRef words = vector_type(e, e->m->i32);
    if (v->ir == root->ir) return LLVMConstNull(words);
    if (depth > 0 && shows_operands(e, v) && !is_uniform(v) &&
        (v->opcode == LLVMGetElementPtr || v->opcode == LLVMAdd || v->opcode == LLVMMul))
        return LLVMBuildBinOp(e->b, v->opcode == LLVMMul ? LLVMMul : LLVMAdd,
                              offset_from(e, v->operands[0], root, depth - 1),
                              offset_from(e, v->operands[1], root, depth - 1), "");
    if (v->type != e->m->pointer) return LLVMBuildTrunc(e->b, vector_of(e, v), words, "");
    LLVMValueRef start =
        LLVMBuildPtrToInt(e->b, root->node ? answer_query(e, root, 0) : root->ir, e->m->i32, "");
    if (is_uniform(v))
        return ir_splat(
            e->m, LLVMBuildSub(e->b, LLVMBuildPtrToInt(e->b, base_of(e, v, 0), e->m->i32, ""), start, ""),
            e->lanes);
    return LLVMBuildSub(e->b, LLVMBuildPtrToInt(e->b, vector_of(e, v), words, ""),
                        ir_splat(e->m, start, e->lanes), "");
}

LLVMValueRef local_offset(emitter *e, const value *pointer)
{
    return offset_from(e, pointer, root_of(pointer), MAX_DEPTH);
}

/* base + index * scale, with signed indices of 32 bits, which halve the work. `base` is NULL where there is
 * no such form. */
typedef struct indexed {
    LLVMValueRef base, index;
    int64_t scale;
} indexed;

static indexed find_index(emitter *e, const value *pointer, int64_t offset)
{
    const value *const root = root_of(pointer);
    if (is_local(root))
        return (indexed){ir_offset_by(e->m, answer_query(e, root, 0), offset), local_offset(e, pointer), 1};
    spread s = {0};
    add_part(e, &s, pointer, 1, MAX_DEPTH);
    if (!s.base || s.varying_parts != 1 || s.scale > 8 || s.scale & (s.scale - 1) ||
        !shows_operands(e, s.index) || (s.index->opcode != LLVMSExt && s.index->opcode != LLVMZExt))
        return (indexed){0};
    const value *const narrow = s.index->operands[0];
    const bool is_signed = s.index->opcode == LLVMSExt;
    if (ir_bits(e->m, narrow->type) > 32) return (indexed){0};
    LLVMValueRef index =
        LLVMBuildIntCast2(e->b, vector_of(e, narrow), vector_type(e, e->m->i32), is_signed, "");
    if (is_signed || narrow->type != e->m->i32)
        return (indexed){ir_offset_by(e->m, s.base, offset), index, s.scale};
    /* An unsigned index counts from the middle of its range instead. */
    return (indexed){ir_offset_by(e->m, s.base, offset - s.scale * INT32_MIN),
                     LLVMBuildXor(e->b, index, whole(e, index, INT32_MIN), ""), s.scale};
}

static LLVMValueRef pointers_at(const emitter *e, indexed x)
{
    LLVMValueRef wide = LLVMBuildSExt(e->b, x.index, vector_type(e, e->m->i64), "");
    return LLVMBuildGEP2(e->b, LLVMIntTypeInContext(e->m->context, 8 * (unsigned)x.scale), x.base, &wide, 1,
                         "");
}

static LLVMValueRef pointers_of(emitter *e, const value *pointer, int64_t offset, indexed x)
{
    return x.base ? pointers_at(e, x) : ir_offset_by(e->m, vector_of(e, pointer), offset);
}

static LLVMValueRef lanes_on(const emitter *e)
{
    return e->mask ? truths_of(e, e->mask) : LLVMConstAllOnes(vector_type(e, e->m->i1));
}

static LLVMValueRef gather(const emitter *e, LLVMTypeRef element, indexed x)
{
    return ir_masked_access(e->m, LLVMConstNull(vector_type(e, element)), pointers_at(e, x), 1, lanes_on(e),
                            false);
}

/* No machine gathers bytes, but the aligned word around one is always in the same page. */
static LLVMValueRef gather_narrow(const emitter *e, LLVMTypeRef element, indexed x)
{
    LLVMBuilderRef b = e->b;
    LLVMValueRef three = whole(e, x.index, WORD_BYTES - 1);
    LLVMValueRef excess =
        LLVMBuildAnd(b, LLVMBuildPtrToInt(b, x.base, e->m->i32, ""), ir_int(e->m->i32, WORD_BYTES - 1), "");
    LLVMValueRef within = LLVMBuildAnd(b, LLVMBuildMul(b, x.index, whole(e, three, x.scale), ""), three, "");
    LLVMValueRef place = LLVMBuildAdd(b, within, ir_splat(e->m, excess, e->lanes), "");
    LLVMValueRef word = LLVMBuildAdd(b, LLVMBuildAShr(b, x.index, whole(e, three, x.scale == 1 ? 2 : 1), ""),
                                     LLVMBuildUDiv(b, place, whole(e, three, WORD_BYTES), ""), "");
    LLVMValueRef words = gather(
        e, e->m->i32, (indexed){ir_offset(e->m, x.base, LLVMBuildNeg(b, excess, "")), word, WORD_BYTES});
    LLVMValueRef shift = LLVMBuildMul(b, LLVMBuildAnd(b, place, three, ""), whole(e, three, 8), "");
    return narrow_to(e, LLVMBuildLShr(b, words, shift, ""), element);
}

static LLVMValueRef access_in_lane(emitter *e, lane_loop *l, const void *subject, LLVMValueRef lane)
{
    const access *const a = subject;
    LLVMValueRef address = ir_offset_by(e->m, value_in_lane(e, l, a->pointer, lane), a->offset);
    if (!a->data) return ir_load(e->m, a->element, address, a->alignment);
    ir_store(e->m, lane_of(e, l, a->data, lane), address, a->alignment);
    return NULL;
}

static LLVMValueRef access_by_machine(emitter *e, const access *a, indexed x)
{
    if (!a->data)
        return ir_bits(e->m, a->element) == 32 ? gather(e, a->element, x) : gather_narrow(e, a->element, x);
    ir_masked_access(e->m, a->data, pointers_of(e, a->pointer, a->offset, x), 1, lanes_on(e), true);
    return NULL;
}

/* Whether few lanes may be left on. */
static bool may_thin_out(const emitter *e)
{
    for (const loop *l = e->node->loop; l && e->mask; l = l->parent)
        if (l->divergent) return true;
    return false;
}

/* Some processors take as long over a gather of few lanes as over sixteen, and longer than over eight loads.
 */
LLVMValueRef access_anywhere(emitter *e, const access *a)
{
    const unsigned bits = ir_bits(e->m, a->element);
    const bool is_narrow = (bits == 8 || bits == 16) && 8 * a->alignment >= bits;
    const bool has_instruction = e->target->gathers && e->lanes >= e->target->register_lanes &&
                                 (bits == 32 || (a->data ? bits == 64 : is_narrow));
    const indexed x = has_instruction ? find_index(e, a->pointer, a->offset) : (indexed){0};
    if (!has_instruction || (!a->data && (!x.base || (bits < 32 && x.scale >= WORD_BYTES))))
        return unroll_for_lanes(e, a, access_in_lane);
    if (!may_thin_out(e) || e->is_rare) return access_by_machine(e, a, x);

    LLVMBasicBlockRef ends[] = {ir_block(e->m, "many"), ir_block(e->m, "few")},
                      done = ir_block(e->m, "gathered");
    LLVMValueRef count = ir_unary_intrinsic(e->m, "llvm.ctpop", bits_of(e, e->mask)), results[2];
    LLVMBuildCondBr(e->b, LLVMBuildICmp(e->b, LLVMIntUGT, count, whole(e, count, e->lanes / 3), ""), ends[0],
                    ends[1]);
    for (unsigned i = 0; i < 2; i++) {
        ir_move_to(e->m, ends[i]);
        results[i] = i == 0 ? access_by_machine(e, a, x) : loop_over_lanes(e, a, access_in_lane);
        ends[i] = LLVMGetInsertBlock(e->b);
        LLVMBuildBr(e->b, done);
    }
    return ir_merge(e->m, done, results, ends);
}

LLVMValueRef tabulate(emitter *e, const value *pointer, int64_t offset)
{
    if (!e->address_table) {
        e->address_table = ir_slot(e->m, vector_type(e, e->m->pointer));
        e->spare_bytes = ir_slot(e->m, LLVMVectorType(e->m->i8, WINDOW_BYTES));
        LLVMSetAlignment(e->address_table, CONTEXT_ALIGNMENT);
    }
    if (e->mask) ir_write(e->m, e->spare_bytes, LLVMConstNull(LLVMGetAllocatedType(e->spare_bytes)));
    LLVMValueRef addresses = ir_offset_by(e->m, vector_of(e, pointer), offset);
    ir_store(e->m, where_on(e, addresses, ir_splat(e->m, e->spare_bytes, e->lanes)), e->address_table,
             CONTEXT_ALIGNMENT);
    return e->address_table;
}

LLVMValueRef address_in(const emitter *e, LLVMValueRef table, LLVMValueRef lane)
{
    LLVMValueRef address =
        ir_load(e->m, e->m->pointer, LLVMBuildGEP2(e->b, e->m->pointer, table, &lane, 1, ""), sizeof(void *));
    /* Otherwise LLVM takes each out of the vector, with shuffles that cost more. */
    LLVMSetVolatile(address, true);
    return address;
}

LLVMValueRef keep_apart(emitter *e, const clash *clashes, unsigned count, const value *place)
{
    LLVMValueRef clashing = LLVMConstNull(mask_type(e));
    for (const clash *c = clashes; c < clashes + count; c++) {
        LLVMTypeRef numbers = vector_type(e, e->m->i64);
        LLVMValueRef one = LLVMBuildPtrToInt(e->b, vector_ahead(e, c->pointer, place), numbers, "");
        LLVMValueRef other = LLVMBuildPtrToInt(e->b, vector_ahead(e, c->other, place), numbers, "");
        LLVMValueRef above =
            LLVMBuildSub(e->b, ir_subtract_addresses(e->m, one, other), whole(e, one, c->low), "");
        LLVMValueRef within = LLVMBuildICmp(e->b, LLVMIntULE, above, whole(e, one, c->high - c->low), "");
        clashing = LLVMBuildOr(e->b, clashing, ir_freeze(e->m, mask_from(e, within)), "");
    }
    return LLVMBuildNot(e->b, any_on(e, where_on(e, clashing, LLVMConstNull(mask_type(e)))), "");
}

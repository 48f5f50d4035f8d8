/* Loads and stores whose lanes differ. */
#include "emit.h"

/* From lane to lane, in bytes. Irregular addresses are worth a test for one element, or else for none. */
static int64_t stride_of(const emitter *e, const access *a)
{
    if (a->pointer->shape.kind != VARYING) return a->pointer->shape.stride;
    return may_be_level(a->pointer) ? 0 : (int64_t)LLVMABISizeOfType(e->m->data, a->element);
}

/* The same in elements; INT64_MAX where that is no whole number. */
static int64_t step_of(const emitter *e, const access *a)
{
    const int64_t bytes = (int64_t)LLVMABISizeOfType(e->m->data, a->element), stride = stride_of(e, a);
    return stride % bytes == 0 && ir_bits(e->m, a->element) == 8 * bytes ? stride / bytes : INT64_MAX;
}

access describe_access(emitter *e, const value *v)
{
    const unsigned bytes = (unsigned)LLVMABISizeOfType(e->m->data, accessed_type(v));
    return (access){v,
                    pointer_of(v),
                    0,
                    accessed_type(v),
                    v->opcode == LLVMStore ? vector_of(e, v->operands[0]) : NULL,
                    LLVMGetAlignment(v->ir) < bytes ? LLVMGetAlignment(v->ir) : bytes};
}

/* Whether lanes that are off may be read, and written back unchanged: a single thread owns this memory, and a
 * row with a lane on cannot overhang its padding. */
static bool may_touch_all_lanes(const emitter *e, const access *a)
{
    return is_local(a->pointer) && e->layout->rows == 1 &&
           e->lanes * LLVMABISizeOfType(e->m->data, a->element) <= SHARED_PADDING;
}

static bool is_contiguous(const emitter *e, const access *a)
{
    return step_of(e, a) == 1 || step_of(e, a) == -1;
}

static bool has_narrow_gaps(const emitter *e, const access *a)
{
    return !a->data && step_of(e, a) > 1 && step_of(e, a) <= MAX_WIDE_STEP;
}

static bool can_mask(const emitter *e, const access *a)
{
    const unsigned narrowest = e->target->min_masked_bytes, bytes = ir_bits(e->m, a->element) / 8;
    return is_contiguous(e, a) &&
           (may_touch_all_lanes(e, a) || (narrowest && bytes >= narrowest && bytes <= 8));
}

static LLVMValueRef in_memory_order(const emitter *e, const access *a, LLVMValueRef row)
{
    const unsigned columns = e->layout->columns;
    unsigned picks[MAX_LANES];
    for (unsigned i = 0; i < columns; i++) picks[i] = columns - 1 - i;
    return step_of(e, a) > 0 ? row : ir_shuffle(e->m, row, NULL, picks, columns);
}

static LLVMValueRef column_address(const emitter *e, const access *a, LLVMValueRef base, unsigned column)
{
    return ir_offset_by(e->m, base, stride_of(e, a) * column);
}

static LLVMValueRef lowest_address(const emitter *e, const access *a, LLVMValueRef base)
{
    return column_address(e, a, base, step_of(e, a) > 0 ? 0 : e->layout->columns - 1);
}

static LLVMValueRef row_truths(const emitter *e, const access *a, unsigned row)
{
    return truths_of(e, in_memory_order(e, a, row_of(e, e->mask, row)));
}

static LLVMValueRef load_contiguous(const emitter *e, const access *a, LLVMValueRef base, unsigned row)
{
    LLVMTypeRef type = LLVMVectorType(a->element, e->layout->columns);
    LLVMValueRef address = lowest_address(e, a, base);
    if (!e->mask || !can_mask(e, a) || may_touch_all_lanes(e, a))
        return in_memory_order(e, a, ir_load(e->m, type, address, a->alignment));
    return in_memory_order(
        e, a,
        ir_masked_access(e->m, LLVMConstNull(type), address, a->alignment, row_truths(e, a, row), false));
}

static void store_contiguous(emitter *e, const access *a, LLVMValueRef base, unsigned row, LLVMValueRef data)
{
    LLVMTypeRef type = LLVMTypeOf(data);
    LLVMValueRef address = lowest_address(e, a, base);
    data = in_memory_order(e, a, data);
    if (!e->mask || !can_mask(e, a)) {
        store_row_or_stream(e, a->v, data, address, a->alignment);
    } else if (may_touch_all_lanes(e, a)) {
        LLVMValueRef old = ir_freeze(e->m, ir_load(e->m, type, address, a->alignment));
        ir_store(e->m, LLVMBuildSelect(e->b, row_truths(e, a, row), data, old, ""), address, a->alignment);
    } else {
        ir_masked_access(e->m, data, address, a->alignment, row_truths(e, a, row), true);
    }
}

/* Two loads, of which the second ends at the last lane's element, so that nothing past it is read. */
static LLVMValueRef load_with_gaps(const emitter *e, const access *a, LLVMValueRef base)
{
    const unsigned columns = e->layout->columns, step = (unsigned)step_of(e, a), half = columns * step / 2;
    const int64_t second = (int64_t)(half - (step - 1)) * (int64_t)LLVMABISizeOfType(e->m->data, a->element);
    LLVMTypeRef type = LLVMVectorType(a->element, half);
    unsigned picks[MAX_LANES];
    for (unsigned i = 0; i < columns; i++) picks[i] = i * step + (i < columns / 2 ? 0 : step - 1);
    LLVMValueRef low = ir_load(e->m, type, base, a->alignment);
    return ir_shuffle(e->m, low, ir_load(e->m, type, ir_offset_by(e->m, base, second), a->alignment), picks,
                      columns);
}

/* One element for a whole row. A row with no lane on may have a wild address, and reads elsewhere. */
static LLVMValueRef load_for_row(const emitter *e, const access *a, LLVMValueRef base, unsigned row)
{
    if (e->mask && e->layout->rows > 1)
        base = LLVMBuildSelect(e->b, any_on(e, row_of(e, e->mask, row)), base,
                               LLVMGetParam(e->function, PARAMETER_GEOMETRY), "");
    return ir_load(e->m, a->element, base, a->alignment < sizeof(uint64_t) ? a->alignment : sizeof(uint64_t));
}

static LLVMValueRef access_far_apart(const emitter *e, const access *a, LLVMValueRef base, unsigned row)
{
    LLVMValueRef data =
        a->data ? row_of(e, a->data, row) : LLVMGetPoison(LLVMVectorType(a->element, e->layout->columns));
    for (unsigned i = 0; i < e->layout->columns; i++) {
        LLVMValueRef address = column_address(e, a, base, i), column = ir_int(e->m->i32, i);
        if (a->data)
            ir_store(e->m, LLVMBuildExtractElement(e->b, data, column, ""), address, a->alignment);
        else
            data = LLVMBuildInsertElement(e->b, data, ir_load(e->m, a->element, address, a->alignment),
                                          column, "");
    }
    return data;
}

static LLVMValueRef access_rows(emitter *e, const access *a, const affine *addresses)
{
    LLVMValueRef rows[MAX_ROWS];
    for (unsigned row = 0; row < e->layout->rows; row++) {
        LLVMValueRef base = ir_offset_by(e->m, addresses->bases[row], a->offset);
        if (a->data && is_contiguous(e, a))
            store_contiguous(e, a, base, row, row_of(e, a->data, row));
        else if (is_contiguous(e, a))
            rows[row] = load_contiguous(e, a, base, row);
        else if (has_narrow_gaps(e, a))
            rows[row] = load_with_gaps(e, a, base);
        else if (a->data || stride_of(e, a))
            rows[row] = access_far_apart(e, a, base, row);
        else
            rows[row] = ir_splat(e->m, load_for_row(e, a, base, row), e->layout->columns);
    }
    return a->data ? NULL : ir_concatenate(e->m, rows, e->layout->rows);
}

/* Takes the lanes apart where the addresses turn out irregular, or the machine cannot mask the access. */
static LLVMValueRef access_regular(emitter *e, const access *a, affine addresses)
{
    const bool is_guess = a->pointer->shape.kind == VARYING, was_rare = e->is_rare;
    const bool needs_all_on = e->mask && stride_of(e, a) != 0 && !can_mask(e, a);
    if (!needs_all_on && ir_is_true(addresses.holds)) return access_rows(e, a, &addresses);

    if (e->mask) addresses.holds = ir_freeze(e->m, addresses.holds);
    LLVMBasicBlockRef ends[] = {ir_block(e->m, "regular"), ir_block(e->m, "irregular")},
                      done = ir_block(e->m, "accessed");
    if (needs_all_on) addresses.holds = both(e, all_on(e, e->mask), addresses.holds);
    if (needs_all_on || is_guess)
        LLVMBuildCondBr(e->b, addresses.holds, ends[0], ends[1]);
    else
        ir_branch_likely(e->m, addresses.holds, ends[0], ends[1]);
    LLVMValueRef results[2];
    for (unsigned i = 0; i < 2; i++) {
        ir_move_to(e->m, ends[i]);
        e->is_rare |= i == 1 && !is_guess;
        results[i] = i == 0 ? access_rows(e, a, &addresses) : access_anywhere(e, a);
        ends[i] = LLVMGetInsertBlock(e->b);
        LLVMBuildBr(e->b, done);
    }
    e->is_rare = was_rare;
    return ir_merge(e->m, done, results, ends);
}

LLVMValueRef access_lanes(emitter *e, const access *a)
{
    const bool is_known = a->pointer->shape.kind != VARYING, is_tuned = e->target->tuned;
    if (is_known &&
        (is_contiguous(e, a) || (is_tuned && !a->data && (has_narrow_gaps(e, a) || !stride_of(e, a))))) {
        if (is_tuned && step_of(e, a) == 1) prefetch_ahead(e, a->v, a->pointer);
        return access_regular(e, a, affine_address(e, a->pointer));
    }
    LLVMValueRef found = look_up_table(e, a);
    if (found) return found;
    if (is_known && may_unroll_lanes(e)) {
        remark(e, a->v, a->data ? "a strided store, lane by lane" : "a strided load, lane by lane");
        return access_regular(e, a, affine_address(e, a->pointer));
    }
    const char *const kind = a->data ? "a scatter" : "a gather";
    const affine guess =
        !is_known && is_tuned && !e->is_rare &&
                (stride_of(e, a) ? is_contiguous(e, a) && may_be_contiguous(a->pointer, stride_of(e, a))
                                 : !a->data)
            ? test_stride(e, a->pointer, stride_of(e, a))
            : (affine){0};
    remark(e, a->v,
           guess.holds ? format_text("%s, where the lanes turn out not to be neighbours", kind) : kind);
    return guess.holds ? access_regular(e, a, guess) : access_anywhere(e, a);
}

void emit_load(emitter *e, const value *load)
{
    const access a = describe_access(e, load);
    form rows = {0};
    if (!ir_is_plain_access(load->ir))
        rows.parts[0] = loop_over_lanes(e, load, copy_for_lane);
    else if (load->shape.kind == VARYING)
        rows.parts[0] = load->walk ? load_through_window(e, &a) : access_lanes(e, &a);
    else
        for (unsigned row = 0; row < e->layout->rows; row++)
            rows.parts[row] = load_for_row(e, &a, base_of(e, a.pointer, row), row);
    define(e, load, rows);
}

void emit_store(emitter *e, const value *store)
{
    if (!ir_is_plain_access(store->ir)) {
        loop_over_lanes(e, store, copy_for_lane);
    } else if (is_uniform(pointer_of(store))) {
        /* Where several items store to one place, any one of them may win. */
        copy_for_lane(e, NULL, store,
                      ir_binary_intrinsic(e->m, "llvm.cttz", bits_of(e, e->mask), ir_int(e->m->i1, 1)));
    } else {
        const access a = describe_access(e, store);
        access_lanes(e, &a);
    }
}

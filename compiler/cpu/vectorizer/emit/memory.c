/* Loads and stores whose lanes differ. */
#include "emit.h"

typedef struct access {
    const value *v, *pointer;
    LLVMTypeRef element;
    unsigned alignment;
    int64_t stride; /* from lane to lane, in bytes */
    int64_t step;   /* from lane to lane, in elements; INT64_MAX where that is no whole number */
    record fields;  /* where not empty, `v` is its first store and stands for all */
} access;

static access describe(const emitter *e, const value *v)
{
    const bool is_store = v->opcode == LLVMStore;
    access a = {v, v->operands[is_store ? 1 : 0], is_store ? v->operands[0]->type : v->type,
                LLVMGetAlignment(v->ir), .step = INT64_MAX};
    const int64_t bytes = (int64_t)LLVMABISizeOfType(e->m->data, a.element);
    if (a.alignment > bytes) a.alignment = (unsigned)bytes;
    /* Of all the strides that irregular addresses may turn out to have, this one is worth a test. */
    a.stride = a.pointer->shape.kind == VARYING || e->lanes == 1 ? bytes : a.pointer->shape.stride;
    if (a.stride % bytes == 0 && ir_bits(e->m, a.element) == 8 * bytes) a.step = a.stride / bytes;
    return a;
}

/* Whether lanes that are off may be read, and written back unchanged: a single thread owns this memory, and a
 * row with a lane on cannot overhang its padding. */
static bool may_touch_all_lanes(const emitter *e, const access *a)
{
    return (is_shared(a->pointer) || root_of(a->pointer)->primitive == PRIVATE_BASE) &&
           e->layout->rows == 1 && e->lanes * LLVMABISizeOfType(e->m->data, a->element) <= SHARED_PADDING;
}

static bool is_contiguous(const access *a)
{
    return a->step == 1 || a->step == -1;
}

static bool has_narrow_gaps(const access *a)
{
    return a->v->opcode == LLVMLoad ? a->step > 1 && a->step <= MAX_WIDE_STEP : a->fields.count > 0;
}

static bool is_far_strided(const access *a)
{
    return a->stride != 0 && !is_contiguous(a) && !has_narrow_gaps(a);
}

static bool can_mask(const emitter *e, const access *a)
{
    const unsigned narrowest = e->target->min_masked_bytes, bytes = ir_bits(e->m, a->element) / 8;
    return is_contiguous(a) && (may_touch_all_lanes(e, a) || (narrowest && bytes >= narrowest && bytes <= 8));
}

static LLVMValueRef in_memory_order(const emitter *e, const access *a, LLVMValueRef row)
{
    const unsigned columns = e->layout->columns;
    unsigned picks[MAX_LANES];
    for (unsigned i = 0; i < columns; i++) picks[i] = columns - 1 - i;
    return a->step > 0 ? row : ir_shuffle(e->m, row, NULL, picks, columns);
}

static LLVMValueRef column_address(const emitter *e, const access *a, LLVMValueRef base, unsigned column)
{
    return ir_offset_by(e->m, base, a->stride * column);
}

static LLVMValueRef lowest_address(const emitter *e, const access *a, LLVMValueRef base)
{
    return column_address(e, a, base, a->step > 0 ? 0 : e->layout->columns - 1);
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
    const unsigned columns = e->layout->columns, step = (unsigned)a->step, half = columns * step / 2;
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

static LLVMValueRef load_row(const emitter *e, const access *a, LLVMValueRef base, unsigned row)
{
    const unsigned columns = e->layout->columns;
    if (is_contiguous(a)) return load_contiguous(e, a, base, row);
    if (a->stride == 0) return ir_splat(e->m, load_for_row(e, a, base, row), columns);
    if (has_narrow_gaps(a)) return load_with_gaps(e, a, base);
    LLVMValueRef loaded = LLVMGetPoison(LLVMVectorType(a->element, columns));
    for (unsigned i = 0; i < columns; i++)
        loaded = LLVMBuildInsertElement(
            e->b, loaded, ir_load(e->m, a->element, column_address(e, a, base, i), a->alignment),
            ir_int(e->m->i32, i), "");
    return loaded;
}

static void store_row(emitter *e, const access *a, LLVMValueRef base, unsigned row, LLVMValueRef data)
{
    if (is_contiguous(a)) {
        store_contiguous(e, a, base, row, data);
        return;
    }
    for (unsigned i = a->stride ? 0 : e->layout->columns - 1; i < e->layout->columns; i++)
        ir_store(e->m, LLVMBuildExtractElement(e->b, data, ir_int(e->m->i32, i), ""),
                 column_address(e, a, base, i), a->alignment);
}

static LLVMValueRef access_rows(emitter *e, const access *a, const affine *addresses)
{
    LLVMValueRef rows[MAX_ROWS];
    if (a->v->opcode == LLVMLoad) {
        for (unsigned row = 0; row < e->layout->rows; row++)
            rows[row] = load_row(e, a, addresses->bases[row], row);
        return ir_concatenate(e->m, rows, e->layout->rows);
    }
    if (a->fields.count) {
        store_records(e, &a->fields, addresses);
        return NULL;
    }
    LLVMValueRef data = vector_of(e, a->v->operands[0]);
    for (unsigned row = 0; row < e->layout->rows; row++)
        store_row(e, a, addresses->bases[row], row, row_of(e, data, row));
    return NULL;
}

static LLVMValueRef access_irregular(emitter *e, const access *a)
{
    if (a->pointer->shape.kind == VARYING) return unroll_for_lanes(e, a->v, copy_for_lane);
    for (unsigned i = 1; i < a->fields.count; i++) loop_over_lanes(e, a->fields.stores[i], copy_for_lane);
    return loop_over_lanes(e, a->v, copy_for_lane);
}

/* Takes the lanes one by one where the addresses turn out irregular, or the machine cannot mask the access.
 */
static LLVMValueRef access_regular(emitter *e, const access *a, affine addresses)
{
    const bool is_guess = a->pointer->shape.kind == VARYING;
    const bool is_broadcast = a->v->opcode == LLVMLoad && a->stride == 0;
    const bool needs_all_on = e->mask && !is_broadcast && !can_mask(e, a);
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
        results[i] = i == 0 ? access_rows(e, a, &addresses) : access_irregular(e, a);
        ends[i] = LLVMGetInsertBlock(e->b);
        LLVMBuildBr(e->b, done);
    }
    ir_move_to(e->m, done);
    if (!results[0]) return NULL;
    LLVMValueRef result = LLVMBuildPhi(e->b, LLVMTypeOf(results[0]), "");
    LLVMAddIncoming(result, results, ends, 2);
    return result;
}

/* Scalar accesses, since hardware gathers are no faster on AMD processors and far slower on patched Intel
 * ones. */
static LLVMValueRef access_scattered(emitter *e, const access *a)
{
    const bool is_load = a->v->opcode == LLVMLoad;
    const affine guess =
        e->target->tuned && is_contiguous(a) ? test_stride(e, a->pointer, a->stride) : (affine){0};
    if (guess.holds) {
        remark(e, a->v,
               is_load ? "remark: a gather, where the lanes turn out not to be neighbours"
                       : "remark: a scatter, where the lanes turn out not to be neighbours");
        return access_regular(e, a, guess);
    }
    remark(e, a->v, is_load ? "remark: a gather" : "remark: a scatter");
    if (is_chained_gather(e, a->v)) return LLVMGetPoison(vector_type(e, a->element));
    return unroll_for_lanes(e, a->v, copy_for_lane);
}

static LLVMValueRef access_lanes(emitter *e, const access *a)
{
    if (!ir_is_plain_access(a->v->ir)) return loop_over_lanes(e, a->v, copy_for_lane);
    if (a->pointer->shape.kind == VARYING) return access_scattered(e, a);
    if (!e->target->tuned && !is_contiguous(a)) return loop_over_lanes(e, a->v, copy_for_lane);
    if (is_far_strided(a)) {
        remark(e, a->v,
               a->v->opcode == LLVMLoad ? "remark: a strided load, lane by lane"
                                        : "remark: a strided store, lane by lane");
        if (!may_unroll_lanes(e, a->v)) return loop_over_lanes(e, a->v, copy_for_lane);
    }
    if (e->target->tuned && a->step == 1) prefetch_ahead(e, a->v, a->pointer);
    return access_regular(e, a, affine_address(e, a->pointer));
}

void emit_load(emitter *e, const value *load)
{
    const access a = describe(e, load);
    if (load->shape.kind == VARYING) {
        define_one(e, load, access_lanes(e, &a));
        return;
    }
    form rows = {0};
    for (unsigned row = 0; row < e->layout->rows; row++)
        rows.parts[row] = load_for_row(e, &a, base_of(e, a.pointer, row), row);
    define(e, load, rows);
}

void emit_store(emitter *e, const value *store)
{
    access a = describe(e, store);
    const record fields = e->target->tuned ? find_record(e, store, a.step) : (record){0};
    if (fields.count) {
        /* The last store does the work, as only then are all the values at hand. */
        if (store != fields.stores[fields.count - 1]) return;
        a = describe(e, fields.stores[0]);
        a.fields = fields;
    }
    if (!is_uniform(a.pointer) || !ir_is_plain_access(store->ir)) {
        access_lanes(e, &a);
        return;
    }
    /* Where several items store to one place, any one of them may win. */
    LLVMValueRef lane = ir_binary_intrinsic(e->m, "llvm.cttz", bits_of(e, e->mask), ir_int(e->m->i1, 1));
    copy_for_lane(e, NULL, store, lane);
}

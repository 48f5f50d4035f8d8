/* The function that runs one group: each region in turn loops over the group's vectors. */
#include "emit.h"

/* How many items the vectors cover along an axis. */
static LLVMValueRef covered_extent(const emitter *e, unsigned axis)
{
    if (!e->layout->linear) return group_extent(e, axis);
    if (axis > 0) return ir_int(e->m->i32, 1);
    return LLVMBuildMul(e->b, LLVMBuildMul(e->b, group_extent(e, 0), group_extent(e, 1), ""),
                        group_extent(e, 2), "");
}

static void begin_vectors(emitter *e, counted_loop *loops)
{
    const unsigned steps[] = {e->layout->columns, e->layout->rows, 1};
    e->vector_index = ir_int(e->m->i32, 0);
    /* A tile is seldom more than one vector wide, so nothing is gained by hoisting out of a loop along x. */
    const bool goes_down_first = e->layout->rows > 1 && !e->f->unit->subgroup_size;
    for (unsigned depth = 3; depth-- > 0;) {
        const unsigned axis = goes_down_first && depth < 2 ? 1 - depth : depth;
        LLVMValueRef step = ir_int(e->m->i32, steps[axis]);
        LLVMValueRef rounded = advance(e, covered_extent(e, axis), ir_int(e->m->i32, steps[axis] - 1));
        loops[depth] = begin_counting(e, LLVMBuildUDiv(e->b, rounded, step, ""));
        /* The mask changes nothing, but tells LLVM how small an id is. */
        LLVMValueRef first = LLVMBuildMul(e->b, loops[depth].index, step, "");
        e->first_id[axis] =
            e->lanes == 1 ? first : LLVMBuildAnd(e->b, first, ir_int(e->m->i32, MAX_STRIP_COLUMNS - 1), "");
        e->vector_index =
            advance(e, LLVMBuildMul(e->b, e->vector_index, loops[depth].count, ""), loops[depth].index);
    }
}

static LLVMValueRef room_left(const emitter *e, unsigned axis)
{
    return LLVMBuildSub(e->b, covered_extent(e, axis), e->first_id[axis], "");
}

/* The lanes that lie within the group, as bits. */
static LLVMValueRef lanes_within_group(const emitter *e)
{
    LLVMBuilderRef b = e->b;
    const ir *m = e->m;
    if (e->layout->always_full) return bits_of(e, NULL);
    LLVMValueRef columns =
        ir_binary_intrinsic(m, "llvm.umin", room_left(e, 0), ir_int(m->i32, e->layout->columns));
    LLVMValueRef unused =
        LLVMBuildSub(b, ir_int(m->i64, MAX_LANES), LLVMBuildZExt(b, columns, m->i64, ""), "");
    LLVMValueRef one_row = LLVMBuildLShr(b, ir_int(m->i64, -1), unused, ""), bits = one_row;
    for (unsigned row = 1; row < e->layout->rows; row++) {
        LLVMValueRef exists = LLVMBuildICmp(b, LLVMIntUGT, room_left(e, 1), ir_int(m->i32, row), "");
        LLVMValueRef shifted =
            LLVMBuildShl(b, one_row, ir_int(m->i64, (int64_t)row * e->layout->columns), "");
        bits = LLVMBuildSelect(b, exists, LLVMBuildOr(b, bits, shifted, ""), bits, "");
    }
    return bits;
}

static LLVMValueRef lies_within_group(const emitter *e)
{
    LLVMValueRef wide =
        LLVMBuildICmp(e->b, LLVMIntUGE, room_left(e, 0), ir_int(e->m->i32, e->layout->columns), "");
    if (e->layout->rows == 1) return wide;
    return both(e, wide,
                LLVMBuildICmp(e->b, LLVMIntUGE, room_left(e, 1), ir_int(e->m->i32, e->layout->rows), ""));
}

static void emit_vector(emitter *e, const node *start)
{
    LLVMBuilderRef b = e->b;
    const bool resumes = e->f->loses_items && start->index > 0;
    LLVMValueRef running =
        resumes ? LLVMBuildLoad2(b, e->m->i64, running_lanes(e), "") : lanes_within_group(e);
    if (e->f->loses_items) LLVMBuildStore(b, ir_int(e->m->i64, 0), running_lanes(e));
    if (resumes) {
        LLVMBasicBlockRef some = ir_block(e->m, "running");
        LLVMBuildCondBr(b, LLVMBuildIsNotNull(b, running, ""), some, e->vector_done);
        ir_move_to(e->m, some);
    }
    const bool by_items = e->lanes == 1 || start->by_items;
    restore_vector(e, start, by_items);
    if (by_items) {
        emit_items(e, start, running);
        return;
    }
    if (e->layout->has_all_on) {
        if (e->layout->always_full && !resumes) {
            emit_all_on(e, start);
            return;
        }
        LLVMBasicBlockRef full = ir_block(e->m, "full"), partial = ir_block(e->m, "partial");
        ir_branch_likely(
            e->m, resumes ? LLVMBuildICmp(b, LLVMIntEQ, running, bits_of(e, NULL), "") : lies_within_group(e),
            full, partial);
        ir_move_to(e->m, full);
        emit_all_on(e, start);
        ir_move_to(e->m, partial);
    }
    emit_masked(e, start, mask_from_bits(e, running));
}

/* Takes all of the group's items through the region that begins at `start`. */
static void loop_over_vectors(emitter *e, const node *start)
{
    counted_loop loops[3];
    begin_rounds(e);
    begin_vectors(e, loops);
    e->vector_done = ir_block(e->m, "vector.done");
    begin_turn(e);
    emit_vector(e, start);
    end_turn(e);
    ir_move_to(e->m, e->vector_done);
    for (unsigned depth = 0; depth < 3; depth++) end_counting(e, &loops[depth]);
    end_rounds(e);
}

static LLVMValueRef add_group_function(const build *code)
{
    const ir *m = code->flow->m;
    const layout *l = code->layout;
    const char *const size = code->by_items ? "" : format_text(".%ux%u", l->columns, l->rows);
    const char *const name = format_text("%s.%s%s", code->flow->unit->kernel->name, part_name(code), size);
    LLVMTypeRef parameters[PARAMETER_COUNT];
    for (unsigned i = 0; i < PARAMETER_COUNT; i++)
        parameters[i] = i < PARAMETER_THREAD_ITEMS ? m->pointer : m->i32;
    LLVMValueRef function = add_machine_function(m, code->target, name, m->i32, parameters, PARAMETER_COUNT);
    for (unsigned i = 0; i < PARAMETER_FAULT; i++) ir_add_attribute(m, function, i + 1, "noalias");
    for (unsigned i = 0; i < PARAMETER_COUNT; i++) ir_add_attribute(m, function, i + 1, "noundef");
    return function;
}

static void remark_on_layout(const flow *f, const machine *target, const layout *l)
{
    remark_at(f, NULL,
              format_text("%u lanes at a time on %s, in %u %s%s", lanes_of(l), target->name, l->rows,
                          l->rows == 1 ? "row" : "rows", l->strip_columns ? " across groups" : ""));
}

void emit_group(build *code)
{
    const flow *f = code->flow;
    const layout *l = code->layout;
    emitter e = {f->m,
                 f->m->builder,
                 f,
                 l,
                 code->target,
                 lanes_of(l),
                 .remarks = code->remarks && l == code->layouts,
                 .held = NEW(holding, f->value_count)};
    e.function = code->group_functions[l - code->layouts] = add_group_function(code);
    if (e.remarks) remark_on_layout(f, e.target, l);

    uint64_t context_bytes = plan_regions(&e);
    context_bytes += plan_turns(&e, context_bytes);
    for (const node *start = begin_region(&e); start; start = begin_region(&e)) {
        loop_over_vectors(&e, start);
        end_region(&e);
    }
    const uint64_t private_bytes = f->unit->private_bytes * e.lanes * (f->has_barriers ? l->max_vectors : 1);
    if (context_bytes > code->context_bytes) code->context_bytes = context_bytes;
    if (private_bytes > code->private_bytes) code->private_bytes = private_bytes;
}

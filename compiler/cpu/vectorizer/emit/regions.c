/* A region is all the code that runs from one barrier, or from the start, to the next. Each region loops over
 * the group's vectors, and then goes on to the region of whichever barrier they reached. So barriers in loops
 * and branches are no special case. */
#include "lanes/lanes.h"

/* Where a value waits during a barrier. */
typedef struct locker {
    /* A value that is the same for the whole group is kept once. The vectors of a region all read `settled`,
     * and what they write to `coming` replaces it after the last of them. */
    LLVMValueRef settled, coming;
    uint64_t offset; /* otherwise in each vector's context; 0 holds the lanes that are still running */
} locker;

struct regions {
    locker *lockers;            /* by value */
    LLVMBasicBlockRef *entries; /* by first node */
    uint64_t context_bytes;     /* for one vector */
    LLVMValueRef next_slot;     /* the first node of the region to run next; 0 to finish */

    /* Of the region being emitted, by node. */
    bool *reaches, *leads_to;
};

typedef struct counted_loop {
    LLVMValueRef slot, count, index;
    LLVMBasicBlockRef body;
} counted_loop;

LLVMValueRef group_extent(const emitter *e, unsigned axis)
{
    const uint32_t declared = e->f->unit->kernel->limits.group_size[axis];
    if (declared && !(axis == 0 && e->layout->strip_columns)) return ir_int(e->m->i32, declared);
    LLVMValueRef extent = LLVMGetParam(e->function, PARAMETER_GROUP_SIZE + axis);
    /* This changes nothing, but lets LLVM see that no sub-group is partial. */
    const bool is_whole = axis == 0 && e->layout->always_full;
    return is_whole ? LLVMBuildAnd(e->b, extent, ir_int(e->m->i32, -(int64_t)e->layout->columns), "")
                    : extent;
}

static bool is_saved(const node *after, const value *v)
{
    return after->live && after->live[v->index] && !v->recomputed;
}

static bool is_kept_once(const value *v)
{
    return v->group_uniform && is_uniform(v);
}

static void assign_lockers(emitter *e)
{
    const flow *f = e->f;
    uint64_t used = sizeof(uint64_t);
    for (const value *v = f->values; v < f->values + f->value_count; v++) {
        bool needs_locker = false;
        for (unsigned i = 0; i < f->node_count && !needs_locker; i++)
            needs_locker = is_saved(&f->nodes[i], v);
        if (!needs_locker) continue;
        locker *l = &e->regions->lockers[v->index];
        if (is_kept_once(v)) {
            *l = (locker){ir_slot(e->m, v->type), ir_slot(e->m, v->type), 0};
        } else {
            l->offset = align_up(used, part_alignment(e, v));
            used = l->offset + part_count(e, v) * part_bytes(e, v);
        }
    }
    e->regions->context_bytes = align_up(used, CONTEXT_ALIGNMENT);
}

static LLVMValueRef context_at(const emitter *e, uint64_t offset)
{
    LLVMValueRef index = LLVMBuildZExt(e->b, e->vector_index, e->m->i64, "");
    LLVMValueRef start = LLVMBuildMul(e->b, index, ir_int(e->m->i64, (int64_t)e->regions->context_bytes), "");
    return ir_offset_by(e->m, ir_offset(e->m, LLVMGetParam(e->function, PARAMETER_CONTEXT), start),
                        (int64_t)offset);
}

static LLVMValueRef locker_address(const emitter *e, const value *v, unsigned part)
{
    return context_at(e, e->regions->lockers[v->index].offset + part * part_bytes(e, v));
}

static bool is_changed_here(const emitter *e, const node *after, const value *v)
{
    return is_saved(after, v) && e->regions->reaches[v->node->index];
}

void emit_barrier(emitter *e, const node *before)
{
    const flow *f = e->f;
    const node *after = before->next[0];
    for (const value *v = f->values; v < f->values + f->value_count; v++) {
        if (!is_changed_here(e, after, v)) continue;
        const form stored = stored_form(e, v);
        if (is_kept_once(v))
            ir_write(e->m, e->regions->lockers[v->index].coming, stored.parts[0]);
        else
            for (unsigned i = 0; i < part_count(e, v); i++)
                ir_store(e->m, stored.parts[i], locker_address(e, v, i), part_alignment(e, v));
    }
    if (f->loses_items) LLVMBuildStore(e->b, bits_of(e, e->mask), context_at(e, 0));
    ir_write(e->m, e->regions->next_slot, ir_int(e->m->i32, after->index));
    e->regions->leads_to[after->index] = true;
}

static void restore(emitter *e, const node *start)
{
    const flow *f = e->f;
    e->visit++;
    e->mask = NULL;
    for (const value *v = f->values; v < f->values + f->value_count && start->live; v++) {
        if (!start->live[v->index]) continue;
        if (v->recomputed) {
            emit_value(e, v);
            continue;
        }
        form stored = {0};
        for (unsigned i = 0; i < part_count(e, v); i++)
            stored.parts[i] = is_kept_once(v) ? ir_read(e->m, e->regions->lockers[v->index].settled)
                                              : ir_load(e->m, stored_type(e, v), locker_address(e, v, i),
                                                        part_alignment(e, v));
        define_stored(e, v, stored);
    }
}

/* Runs `count` times, which is at least once. */
static counted_loop begin_counting(const emitter *e, LLVMValueRef count)
{
    counted_loop l = {.count = count, .index = ir_int(e->m->i32, 0)};
    if (ir_is_true(count)) return l;
    l.slot = ir_slot(e->m, e->m->i32);
    l.body = ir_block(e->m, "vectors");
    ir_write(e->m, l.slot, l.index);
    LLVMBuildBr(e->b, l.body);
    ir_move_to(e->m, l.body);
    l.index = ir_read(e->m, l.slot);
    return l;
}

static void end_counting(const emitter *e, const counted_loop *l)
{
    if (!l->body) return;
    LLVMValueRef next = LLVMBuildNUWAdd(e->b, l->index, ir_int(e->m->i32, 1), "");
    LLVMBasicBlockRef done = ir_block(e->m, "vectors.done");
    ir_write(e->m, l->slot, next);
    LLVMBuildCondBr(e->b, LLVMBuildICmp(e->b, LLVMIntULT, next, l->count, ""), l->body, done);
    ir_move_to(e->m, done);
}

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
        e->first_id[axis] = LLVMBuildAnd(e->b, first, ir_int(e->m->i32, MAX_STRIP_COLUMNS - 1), "");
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
        resumes ? LLVMBuildLoad2(b, e->m->i64, context_at(e, 0), "") : lanes_within_group(e);
    if (e->f->loses_items) LLVMBuildStore(b, ir_int(e->m->i64, 0), context_at(e, 0));
    if (resumes) {
        LLVMBasicBlockRef some = ir_block(e->m, "running");
        LLVMBuildCondBr(b, LLVMBuildIsNotNull(b, running, ""), some, e->vector_done);
        ir_move_to(e->m, some);
    }
    restore(e, start);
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

static void mark_reached(bool *reaches, const node *n)
{
    if (reaches[n->index]) return;
    reaches[n->index] = true;
    for (unsigned i = 0; i < n->next_count && !n->ends_at_barrier; i++) mark_reached(reaches, n->next[i]);
}

static LLVMBasicBlockRef entry_of(const emitter *e, const node *start)
{
    LLVMBasicBlockRef *entry = &e->regions->entries[start->index];
    if (!*entry) *entry = ir_block(e->m, "region");
    return *entry;
}

static void go_to_next_region(emitter *e)
{
    const flow *f = e->f;
    const regions *r = e->regions;
    LLVMBasicBlockRef finish = ir_block(e->m, "finish");
    LLVMValueRef choice = LLVMBuildSwitch(e->b, ir_read(e->m, r->next_slot), finish, 2);
    ir_move_to(e->m, finish);
    finish_streams(e);
    LLVMBuildRetVoid(e->b);
    for (const node *after = f->nodes; after < f->nodes + f->node_count; after++) {
        if (!r->leads_to[after->index]) continue;
        LLVMBasicBlockRef settle = ir_block(e->m, "settle");
        LLVMAddCase(choice, ir_int(e->m->i32, after->index), settle);
        ir_move_to(e->m, settle);
        for (const value *v = f->values; v < f->values + f->value_count; v++)
            if (is_changed_here(e, after, v) && is_kept_once(v))
                ir_write(e->m, r->lockers[v->index].settled, ir_read(e->m, r->lockers[v->index].coming));
        LLVMBuildBr(e->b, entry_of(e, after));
    }
}

static void emit_region(emitter *e, const node *start)
{
    const flow *f = e->f;
    regions *r = e->regions;
    r->reaches = IR_NEW(e->m, bool, f->node_count);
    r->leads_to = IR_NEW(e->m, bool, f->node_count);
    mark_reached(r->reaches, start);

    ir_move_to(e->m, r->entries[start->index]);
    ir_write(e->m, r->next_slot, ir_int(e->m->i32, 0));
    for (const locker *l = r->lockers; l < r->lockers + f->value_count; l++)
        if (l->coming) ir_write(e->m, l->coming, LLVMGetUndef(LLVMGetAllocatedType(l->coming)));
    counted_loop loops[3];
    begin_rounds(e, r->reaches);
    begin_vectors(e, loops);
    e->vector_done = ir_block(e->m, "vector.done");
    begin_turn(e);
    emit_vector(e, start);
    end_turn(e);
    ir_move_to(e->m, e->vector_done);
    for (unsigned depth = 0; depth < 3; depth++) end_counting(e, &loops[depth]);
    end_rounds(e);
    go_to_next_region(e);
}

uint64_t emit_regions(emitter *e)
{
    const flow *f = e->f;
    regions *r = IR_NEW(e->m, regions, 1);
    *r = (regions){.lockers = IR_NEW(e->m, locker, f->value_count),
                   .entries = IR_NEW(e->m, LLVMBasicBlockRef, f->node_count),
                   .next_slot = ir_slot(e->m, e->m->i32)};
    e->regions = r;
    assign_lockers(e);
    const uint64_t barrier_bytes = f->has_barriers ? r->context_bytes * e->layout->max_vectors : 0;
    const uint64_t turn_bytes = plan_turns(e, barrier_bytes);
    LLVMBuildBr(e->b, entry_of(e, f->nodes));
    for (bool more = true; more;) {
        more = false;
        for (unsigned i = 0; i < f->node_count; i++)
            if (r->entries[i] && !LLVMGetBasicBlockTerminator(r->entries[i])) {
                emit_region(e, &f->nodes[i]);
                more = true;
            }
    }
    return barrier_bytes + turn_bytes;
}

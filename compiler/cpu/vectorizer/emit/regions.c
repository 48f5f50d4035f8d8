/* A region is all the code that runs from one barrier, or from the start, to the next. Each region loops over
 * the group's vectors, and then goes on to the region of whichever barrier they reached. So barriers in loops
 * and branches are no special case. At a grid barrier the function returns instead, and a later call goes on.
 */
#include "emit.h"

/* Where a value waits during a barrier. */
typedef struct locker {
    /* A value that is the same for the whole group is kept once. The vectors of a region all read `settled`,
     * and what they write to `coming` replaces it after the last of them. */
    LLVMValueRef settled, coming;
    /* Otherwise it is here in each vector's context, where 0 may hold the lanes that are still running.
     * During a grid barrier, one that is kept once is this far past all of those. */
    uint64_t offset;
} locker;

typedef struct regions {
    locker *lockers;            /* by value */
    LLVMBasicBlockRef *entries; /* by first node */
    uint64_t context_bytes;     /* for one vector */
    uint64_t parked_bytes;
    LLVMValueRef next_slot; /* the first node of the region to run next; 0 to finish */

    /* Of the region in hand. */
    unsigned first_node;
    bool *leads_to; /* by node */
} regions;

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
    uint64_t used = f->loses_items ? sizeof(uint64_t) : 0, alignment = sizeof(uint32_t) << f->loses_items;
    for (const value *v = f->values; v < f->values + f->value_count; v++) {
        bool needs_locker = false;
        for (unsigned i = 0; i < f->node_count && !needs_locker; i++)
            needs_locker = is_saved(&f->nodes[i], v);
        if (!needs_locker) continue;
        locker *l = &e->regions->lockers[v->index];
        if (is_kept_once(v)) {
            *l = (locker){ir_slot(e->m, v->type), ir_slot(e->m, v->type), e->regions->parked_bytes};
            if (f->unit->kernel->is_cooperative)
                e->regions->parked_bytes += LLVMABISizeOfType(e->m->data, v->type);
        } else {
            l->offset = align_up(used, part_alignment(e, v));
            if (part_alignment(e, v) > alignment) alignment = part_alignment(e, v);
            used = l->offset + part_count(e, v) * part_bytes(e, v);
        }
    }
    e->regions->context_bytes = align_up(used, alignment);
}

static LLVMValueRef context_at(const emitter *e, uint64_t offset)
{
    LLVMValueRef index = LLVMBuildZExt(e->b, e->vector_index, e->m->i64, "");
    LLVMValueRef start = LLVMBuildMul(e->b, index, ir_int(e->m->i64, (int64_t)e->regions->context_bytes), "");
    return ir_offset_by(e->m, ir_offset(e->m, LLVMGetParam(e->function, PARAMETER_CONTEXT), start),
                        (int64_t)offset);
}

LLVMValueRef running_lanes(const emitter *e)
{
    return context_at(e, 0);
}

static LLVMValueRef locker_address(const emitter *e, const value *v, unsigned part)
{
    return context_at(e, e->regions->lockers[v->index].offset + part * part_bytes(e, v));
}

bool is_changed_here(const emitter *e, const node *after, const value *v)
{
    return is_saved(after, v) && e->reaches[v->node->index];
}

void reach_barrier(const emitter *e, const node *before, LLVMValueRef lane)
{
    LLVMTypeRef i64 = e->m->i64;
    if (e->f->loses_items)
        LLVMBuildStore(e->b,
                       lane ? LLVMBuildOr(e->b, LLVMBuildLoad2(e->b, i64, running_lanes(e), ""),
                                          LLVMBuildShl(e->b, ir_int(i64, 1), lane, ""), "")
                            : bits_of(e, e->mask),
                       running_lanes(e));
    ir_write(e->m, e->regions->next_slot, ir_int(e->m->i32, before->next[0]->index));
    e->regions->leads_to[before->next[0]->index] = true;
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
    reach_barrier(e, before, NULL);
}

/* A truth value that varies is kept as a mask. */
static LLVMTypeRef element_type(const emitter *e, const value *v)
{
    return v->shape.kind == VARYING && v->type == e->m->i1 ? e->m->i32 : v->type;
}

static LLVMValueRef element_address(const emitter *e, const value *v, LLVMValueRef index)
{
    return LLVMBuildGEP2(e->b, element_type(e, v), locker_address(e, v, 0), &index, 1, "");
}

void save_for_item(const emitter *e, const value *v, LLVMValueRef lane, LLVMValueRef scalar)
{
    LLVMBuilderRef b = e->b;
    if (is_kept_once(v)) {
        ir_write(e->m, e->regions->lockers[v->index].coming, scalar);
        return;
    }
    LLVMValueRef index = is_uniform(v) ? ir_int(e->m->i64, 0) : lane;
    if (v->shape.kind == AFFINE) {
        LLVMValueRef columns = ir_int(e->m->i64, e->layout->columns);
        LLVMValueRef back =
            LLVMBuildMul(b, LLVMBuildURem(b, lane, columns, ""), ir_int(e->m->i64, -v->shape.stride), "");
        if (v->shape.stride)
            scalar = advance(e, scalar, LLVMBuildTruncOrBitCast(b, back, step_type(e, v->type), ""));
        index = LLVMBuildUDiv(b, lane, columns, "");
    }
    if (element_type(e, v) != v->type) scalar = LLVMBuildSExt(b, scalar, element_type(e, v), "");
    ir_store(e->m, scalar, element_address(e, v, index), 1);
}

LLVMValueRef restore_for_item(emitter *e, const value *v, LLVMValueRef lane)
{
    if (v->shape.kind != VARYING) return value_in_lane(e, NULL, v, lane);
    LLVMValueRef element = ir_load(e->m, element_type(e, v), element_address(e, v, lane), 1);
    return element_type(e, v) == v->type ? element : LLVMBuildIsNotNull(e->b, element, "");
}

void restore_vector(emitter *e, const node *start, bool by_items)
{
    const flow *f = e->f;
    e->visit++;
    e->mask = NULL;
    for (const value *v = f->values; v < f->values + f->value_count && start->live; v++) {
        if (!start->live[v->index] || (by_items && (v->recomputed || v->shape.kind == VARYING))) continue;
        if (v->recomputed) {
            compute(e, v);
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

static LLVMBasicBlockRef entry_of(const emitter *e, const node *start)
{
    LLVMBasicBlockRef *entry = &e->regions->entries[start->index];
    if (!*entry) *entry = ir_block(e->m, "region");
    return *entry;
}

static uint64_t vectors_bytes(const emitter *e)
{
    return e->f->has_barriers ? e->regions->context_bytes * e->layout->max_vectors : 0;
}

static void move_parked(const emitter *e, const node *after, bool parks)
{
    for (const value *v = e->f->values; v < e->f->values + e->f->value_count; v++) {
        if (!is_saved(after, v) || !is_kept_once(v)) continue;
        const locker *const l = &e->regions->lockers[v->index];
        LLVMValueRef home = ir_offset_by(e->m, LLVMGetParam(e->function, PARAMETER_CONTEXT),
                                         (int64_t)(vectors_bytes(e) + l->offset));
        if (parks)
            ir_store(e->m, ir_read(e->m, l->settled), home, 1);
        else
            ir_write(e->m, l->settled, ir_load(e->m, v->type, home, 1));
    }
}

uint64_t plan_regions(emitter *e)
{
    const flow *f = e->f;
    e->regions = NEW(regions, 1);
    *e->regions = (regions){.lockers = NEW(locker, f->value_count),
                            .entries = NEW(LLVMBasicBlockRef, f->node_count),
                            .next_slot = ir_slot(e->m, e->m->i32)};
    assign_lockers(e);
    LLVMValueRef choice =
        LLVMBuildSwitch(e->b, LLVMGetParam(e->function, PARAMETER_FIRST_NODE), entry_of(e, f->nodes), 0);
    for (const node *after = f->nodes; after < f->nodes + f->node_count; after++) {
        if (!after->follows_grid_barrier) continue;
        LLVMBasicBlockRef resume = ir_block(e->m, "resume");
        LLVMAddCase(choice, ir_int(e->m->i32, after->index), resume);
        ir_move_to(e->m, resume);
        move_parked(e, after, false);
        LLVMBuildBr(e->b, entry_of(e, after));
    }
    return vectors_bytes(e) + align_up(e->regions->parked_bytes, CONTEXT_ALIGNMENT);
}

static bool lacks_code(LLVMBasicBlockRef entry)
{
    return entry && !LLVMGetBasicBlockTerminator(entry);
}

const node *begin_region(emitter *e)
{
    const flow *f = e->f;
    regions *r = e->regions;
    for (unsigned tried = 0; !lacks_code(r->entries[r->first_node]); tried++) {
        if (tried == f->node_count) return NULL;
        r->first_node = (r->first_node + 1) % f->node_count;
    }
    e->reaches = region_from(f, &f->nodes[r->first_node]);
    r->leads_to = NEW(bool, f->node_count);

    ir_move_to(e->m, r->entries[r->first_node]);
    ir_write(e->m, r->next_slot, ir_int(e->m->i32, 0));
    for (const locker *l = r->lockers; l < r->lockers + f->value_count; l++)
        if (l->coming) ir_write(e->m, l->coming, LLVMGetUndef(LLVMGetAllocatedType(l->coming)));
    return &f->nodes[r->first_node];
}

static void leave_group(emitter *e, unsigned next_node)
{
    finish_streams(e);
    LLVMBuildRet(e->b, ir_int(e->m->i32, next_node));
}

void end_region(emitter *e)
{
    const flow *f = e->f;
    const regions *r = e->regions;
    LLVMBasicBlockRef finish = ir_block(e->m, "finish");
    LLVMValueRef choice = LLVMBuildSwitch(e->b, ir_read(e->m, r->next_slot), finish, 2);
    ir_move_to(e->m, finish);
    leave_group(e, 0);
    for (const node *after = f->nodes; after < f->nodes + f->node_count; after++) {
        if (!r->leads_to[after->index]) continue;
        LLVMBasicBlockRef settle = ir_block(e->m, "settle");
        LLVMAddCase(choice, ir_int(e->m->i32, after->index), settle);
        ir_move_to(e->m, settle);
        for (const value *v = f->values; v < f->values + f->value_count; v++)
            if (is_changed_here(e, after, v) && is_kept_once(v))
                ir_write(e->m, r->lockers[v->index].settled, ir_read(e->m, r->lockers[v->index].coming));
        if (after->follows_grid_barrier) {
            move_parked(e, after, true);
            leave_group(e, after->index);
        } else {
            LLVMBuildBr(e->b, entry_of(e, after));
        }
    }
}

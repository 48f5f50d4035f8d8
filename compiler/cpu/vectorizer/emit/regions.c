/* A region is all the code that runs from one barrier, or from the start, to the next. Each region loops over
 * the group's vectors, and then goes on to the region of whichever barrier they reached. So barriers in loops
 * and branches are no special case. */
#include "emit.h"

/* Where a value waits during a barrier. */
typedef struct locker {
    /* A value that is the same for the whole group is kept once. The vectors of a region all read `settled`,
     * and what they write to `coming` replaces it after the last of them. */
    LLVMValueRef settled, coming;
    uint64_t offset; /* otherwise in each vector's context; 0 holds the lanes that are still running */
} locker;

typedef struct regions {
    locker *lockers;            /* by value */
    LLVMBasicBlockRef *entries; /* by first node */
    uint64_t context_bytes;     /* for one vector */
    LLVMValueRef next_slot;     /* the first node of the region to run next; 0 to finish */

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

LLVMValueRef running_lanes(const emitter *e)
{
    return context_at(e, 0);
}

static LLVMValueRef locker_address(const emitter *e, const value *v, unsigned part)
{
    return context_at(e, e->regions->lockers[v->index].offset + part * part_bytes(e, v));
}

static bool is_changed_here(const emitter *e, const node *after, const value *v)
{
    return is_saved(after, v) && e->reaches[v->node->index];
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
    if (f->loses_items) LLVMBuildStore(e->b, bits_of(e, e->mask), running_lanes(e));
    ir_write(e->m, e->regions->next_slot, ir_int(e->m->i32, after->index));
    e->regions->leads_to[after->index] = true;
}

void restore_vector(emitter *e, const node *start)
{
    const flow *f = e->f;
    e->visit++;
    e->mask = NULL;
    for (const value *v = f->values; v < f->values + f->value_count && start->live; v++) {
        if (!start->live[v->index]) continue;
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

uint64_t plan_regions(emitter *e)
{
    const flow *f = e->f;
    e->regions = NEW(regions, 1);
    *e->regions = (regions){.lockers = NEW(locker, f->value_count),
                            .entries = NEW(LLVMBasicBlockRef, f->node_count),
                            .next_slot = ir_slot(e->m, e->m->i32)};
    assign_lockers(e);
    LLVMBuildBr(e->b, entry_of(e, f->nodes));
    return f->has_barriers ? e->regions->context_bytes * e->layout->max_vectors : 0;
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
    e->reaches = NEW(bool, f->node_count);
    r->leads_to = NEW(bool, f->node_count);
    mark_reached(e->reaches, &f->nodes[r->first_node]);

    ir_move_to(e->m, r->entries[r->first_node]);
    ir_write(e->m, r->next_slot, ir_int(e->m->i32, 0));
    for (const locker *l = r->lockers; l < r->lockers + f->value_count; l++)
        if (l->coming) ir_write(e->m, l->coming, LLVMGetUndef(LLVMGetAllocatedType(l->coming)));
    return &f->nodes[r->first_node];
}

void end_region(emitter *e)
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

/* Finds walks: loads by which each item goes along a row of its own, an element in each trip of a loop. */
#include "analyse.h"

enum { MAX_DEPTH = 6, MAX_STEP = 1 << 16 };

static bool is_fixed_in(const value *v, const loop *l, unsigned depth)
{
    if (!v->node || !loop_contains(l, v->node) || is_query(v->primitive)) return true;
    bool fixed = depth > 0 && (is_cheap(v) || loads_argument(v));
    for (unsigned i = 0; i < v->operand_count && fixed; i++)
        fixed = is_fixed_in(v->operands[i], l, depth - 1);
    return fixed;
}

/* What each trip of `l` adds to its counter `phi`, or 0. */
static int64_t step_of(const value *phi, const loop *l)
{
    int64_t step = 0;
    const value *const added = phi->node == l->header ? counter_step_of(phi) : NULL;
    return added && constant_of(added, &step) && -MAX_STEP < step && step < MAX_STEP ? step : 0;
}

/* Whether each trip moves `pointer` by the same number of bytes. */
static bool moves_steadily(const value *pointer, const loop *l, int64_t *bytes)
{
    const address_sum sum = sum_of(pointer);
    *bytes = 0;
    for (const term *t = sum.terms; t < sum.terms + sum.count; t++) {
        if (is_fixed_in(t->v, l, MAX_DEPTH)) continue;
        const int64_t step = step_of(t->v, l);
        if (!step || t->scale > MAX_STEP || t->scale < -MAX_STEP) return false;
        LLVMValueRef next = incoming_value(t->v, l->latch)->ir;
        if (t->widening && !(t->widening == LLVMSExt ? LLVMGetNSW(next) : LLVMGetNUW(next))) return false;
        *bytes += step * t->scale;
    }
    return true;
}

/* Whether all lanes go round together, for as long as a counter that steps by one is below a bound. */
static bool count_trips(const loop *l, walk *w)
{
    const value *const test = l->latch->condition;
    if (l->divergent || l->takes_turns || !test || test->opcode != LLVMICmp) return false;
    const LLVMIntPredicate goes_on = LLVMGetICmpPredicate(test->ir);
    const value *const next = test->operands[0];
    if (l->latch->next[0] != l->header || next->opcode != LLVMAdd ||
        (goes_on != LLVMIntSLT && goes_on != LLVMIntULT && goes_on != LLVMIntSLE && goes_on != LLVMIntULE))
        return false;
    *w = (walk){next->operands[0], test->operands[1],
                .is_signed = goes_on == LLVMIntSLT || goes_on == LLVMIntSLE};
    return step_of(w->counter, l) == 1 && incoming_value(w->counter, l->latch) == next &&
           (!w->bound->node || !loop_contains(l, w->bound->node));
}

/* Whether a test can show that no store of the loop changes what `load` will read in the next trips. */
static bool find_clashes(const ir *m, const value *load, walk *w)
{
    const loop *const l = load->node->loop;
    const int64_t size = (int64_t)LLVMABISizeOfType(m->data, load->type);
    for (const value *v = l->header->values; v < l->latch->values + l->latch->value_count; v++) {
        if (!touches_memory(v) || (v->opcode == LLVMLoad && ir_is_plain_access(v->ir))) continue;
        if (v->opcode != LLVMStore || !ir_is_plain_access(v->ir)) return false;
        if (!may_clash(load, v)) continue;
        int64_t step = 0;
        if (w->count == MAX_CLASHES || !moves_steadily(pointer_of(v), l, &step) || step < 0 ||
            !can_compute_at(pointer_of(v), l->header->values + l->header->phi_count))
            return false;
        const int64_t bytes = (int64_t)LLVMABISizeOfType(m->data, accessed_type(v));
        const bool trails = step == size && bytes == size && v > load;
        w->clashes[w->count++] = (clash){pointer_of(v), pointer_of(load),
                                         trails ? 1 : 1 - bytes - step * WINDOW_BYTES, WINDOW_BYTES};
    }
    return true;
}

static bool leaves_only_at_latch(const loop *l)
{
    for (const node *n = l->header; n <= l->latch; n++) {
        if (n->ends_at_barrier) return false;
        for (unsigned i = 0; i < n->next_count && n != l->latch; i++)
            if (!loop_contains(l, n->next[i])) return false;
    }
    return true;
}

static const walk *walk_of(const ir *m, const value *v)
{
    const loop *const l = v->node->loop;
    if (!l || v->opcode != LLVMLoad || v->run || !ir_is_plain_access(v->ir) || v->type == m->pointer)
        return NULL;
    const shape s = pointer_of(v)->shape;
    const int64_t size = (int64_t)LLVMABISizeOfType(m->data, v->type);
    if (size > 8 || ir_bits(m, v->type) != 8 * size ||
        (s.kind == VARYING ? may_be_contiguous(pointer_of(v), size) || may_be_level(pointer_of(v))
                           : -size <= s.stride && s.stride <= MAX_WIDE_STEP * size))
        return NULL;
    walk found;
    int64_t step = 0;
    if (!is_in_every_trip(v->node, l) || !leaves_only_at_latch(l) || !count_trips(l, &found) ||
        !moves_steadily(pointer_of(v), l, &step) || step != size || !find_clashes(m, v, &found))
        return NULL;
    walk *const kept = NEW(walk, 1);
    *kept = found;
    return kept;
}

void find_walks(build *code)
{
    const flow *const f = code->flow;
    const bool can_mask = code->target->min_masked_bytes && !code->by_items;
    for (value *v = f->values; v < f->values + f->value_count; v++)
        v->walk = can_mask ? walk_of(f->m, v) : NULL;
}

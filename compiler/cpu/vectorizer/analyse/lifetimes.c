/* Which values outlive their node, and which outlive a barrier or a turn. */
#include "analyse.h"

enum { MAX_PATTERN_DEPTH = 8 };

/* Whether `v` depends only on the lane and on uniform values. It is often a constant vector, and shuffles
 * need to see that it is. A loop over items needs to see how its ids make an address. */
static bool is_lane_pattern(const value *v, bool by_items, unsigned depth)
{
    if (is_uniform(v) || v->primitive == SUBGROUP_LANE || (by_items && is_query(v->primitive))) return true;
    bool is_pattern = depth > 0 && is_cheap(v);
    for (unsigned i = 0; i < v->operand_count && is_pattern; i++)
        is_pattern = is_lane_pattern(v->operands[i], by_items, depth - 1);
    return is_pattern;
}

static bool can_recompute(const value *v, bool by_items)
{
    if (v->lazy_steps || is_query(v->primitive)) return true;
    return v->shape.kind == VARYING ? is_lane_pattern(v, by_items, MAX_PATTERN_DEPTH)
                                    : is_cheap(v) || (is_uniform(v) && loads_argument(v));
}

/* Sets of values, one bit each. */
typedef uint64_t word;
enum { WORD_BITS = 64 };

static void add_to(word *set, const value *v)
{
    if (v->node) set[v->index / WORD_BITS] |= (word)1 << v->index % WORD_BITS;
}

/* Works out what is live at the start of `n`, before its phis, from what is live at its successors. */
static bool update_live(const node *n, word *sets, word *live, size_t words)
{
    for (size_t w = 0; w < words; w++) live[w] = 0;
    for (unsigned i = 0; i < n->next_count; i++) {
        const node *next = n->next[i];
        for (size_t w = 0; w < words; w++) live[w] |= sets[next->index * words + w];
        for (unsigned p = 0; p < next->phi_count; p++) add_to(live, incoming_value(&next->values[p], n));
    }
    if (n->condition) add_to(live, n->condition);
    for (unsigned i = n->value_count; i-- > 0;) {
        const value *v = &n->values[i];
        live[v->index / WORD_BITS] &= ~((word)1 << v->index % WORD_BITS);
        for (unsigned o = 0; o < v->operand_count && i >= n->phi_count; o++) add_to(live, v->operands[o]);
    }
    bool changed = false;
    for (size_t w = 0; w < words; w++) {
        changed |= sets[n->index * words + w] != live[w];
        sets[n->index * words + w] = live[w];
    }
    return changed;
}

static void keep(bool *live, const value *v)
{
    if (!v->node || live[v->index]) return;
    live[v->index] = true;
    for (unsigned i = 0; i < v->operand_count && v->recomputed; i++) keep(live, v->operands[i]);
}

static bool *kept_values(const flow *f, const word *set)
{
    bool *const live = NEW(bool, f->value_count);
    for (unsigned i = 0; i < f->value_count; i++)
        if (set[i / WORD_BITS] >> i % WORD_BITS & 1) keep(live, &f->values[i]);
    return live;
}

static void find_live_at_pauses(const flow *f)
{
    const size_t words = f->value_count / WORD_BITS + 1;
    word *sets = NEW(word, (f->node_count + 1) * words), *spare = sets + f->node_count * words;
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = f->node_count; i-- > 0;) changed |= update_live(&f->nodes[i], sets, spare, words);
    }
    for (node *n = f->nodes; n < f->nodes + f->node_count; n++) {
        if (n->ends_at_barrier) n->next[0]->live = kept_values(f, sets + n->next[0]->index * words);
        if (!is_header(n) || !n->loop->takes_turns) continue;
        n->live_at_turn = kept_values(f, sets + n->index * words);
        for (unsigned i = 0; i < n->phi_count; i++) keep(n->live_at_turn, &n->values[i]);
    }
}

/* Whoever reads a recomputed value may also read what it is computed from. */
static void escape(value *v)
{
    if (!v->node || v->escapes) return;
    v->escapes = true;
    for (unsigned i = 0; i < v->operand_count && v->recomputed; i++) escape(v->operands[i]);
}

void find_lifetimes(build *code)
{
    const flow *f = code->flow;
    value *const end = f->values + f->value_count;
    for (value *v = f->values; v < end; v++) {
        v->recomputed = can_recompute(v, code->by_items);
        v->escapes = false;
    }
    for (value *v = f->values; v < end; v++) {
        if (v->opcode == LLVMPHI) escape(v);
        for (unsigned i = 0; i < v->operand_count; i++)
            if (v->opcode == LLVMPHI || v->operands[i]->node != v->node) escape(v->operands[i]);
    }
    for (const node *n = f->nodes; n < f->nodes + f->node_count; n++)
        if (n->condition && n->condition->node != n) escape(n->condition);
    if (f->has_barriers || f->has_turns) find_live_at_pauses(f);
}

/* Takes each value to live from its place in the order to its last use, or the end of a loop that uses it. */
void find_pressure(flow *f)
{
    unsigned *const ends = NEW(unsigned, f->value_count);
    for (const value *v = f->values; v < f->values + f->value_count; v++)
        for (unsigned i = 0; i < v->operand_count; i++) {
            const value *const used = v->operands[i];
            if (!used->node) continue;
            unsigned end = v->index;
            for (const loop *l = v->node->loop; l; l = l->parent)
                if (v->opcode == LLVMPHI ? l->header == v->node && loop_contains(l, used->node)
                                         : !loop_contains(l, used->node))
                    end = (unsigned)(l->latch->values - f->values) + l->latch->value_count - 1;
            if (end > ends[used->index]) ends[used->index] = end;
        }
    unsigned *const freed = NEW(unsigned, f->value_count), live = 0;
    for (const value *v = f->values; v < f->values + f->value_count; v++) {
        live -= freed[v->index];
        if (v->shape.kind != VARYING || ends[v->index] <= v->index || v->type == f->m->i1) continue;
        const unsigned words = ir_bits(f->m, v->type) > 32 ? 2 : 1;
        freed[ends[v->index]] += words;
        live += words;
        if (live > f->most_live) f->most_live = live;
    }
}

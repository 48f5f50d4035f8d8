/* Finds kernels in which an item may wait for another, as at a lock or for its ticket's turn. The item that
 * it waits for must then be neither in the same vector, as in a strip of groups, nor paused in a turn. */
#include "analysis.h"

enum { MAX_COUNT_DEPTH = 6 };

/* Whether `v` may see, or let a plain load see, what another group has done since the last time. */
static bool polls(const value *v)
{
    if (v->opcode == LLVMLoad) return !ir_is_plain_access(v->ir);
    if (v->opcode == LLVMFence) return true;
    return (v->opcode == LLVMAtomicRMW || v->opcode == LLVMAtomicCmpXchg) && LLVMGetFirstUse(v->ir);
}

/* Whether the number of the trip alone decides `v`. */
static bool is_counted(const value *v, const loop *l, unsigned depth)
{
    if (!v->node || !loop_contains(l, v->node) || is_query(v->primitive)) return true;
    if (depth == 0) return false;
    if (v->node == l->header && counter_step_of(v)) return is_counted(counter_step_of(v), l, depth - 1);
    bool counted = is_cheap(v);
    for (unsigned i = 0; i < v->operand_count && counted; i++)
        counted = is_counted(v->operands[i], l, depth - 1);
    return counted;
}

static const value *without_casts(const value *v)
{
    while (v->opcode == LLVMBitCast) v = v->operands[0];
    return v;
}

/* Whether `n` goes round only after a failed compare-exchange, to expect what that found. Alone, an item then
 * succeeds. */
static bool retries(const node *n, const loop *l)
{
    const value *const test = n->condition;
    if (test->opcode != LLVMICmp ||
        LLVMGetICmpPredicate(test->ir) != (loop_contains(l, n->next[0]) ? LLVMIntNE : LLVMIntEQ))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        const value *const found = without_casts(test->operands[i]);
        const value *const expected = without_casts(test->operands[1 - i]);
        if (found->opcode == LLVMExtractValue && without_casts(found->operands[0]->operands[1]) == expected &&
            expected->opcode == LLVMPHI && expected->node == l->header)
            return without_casts(incoming_value(expected, l->latch)) == found;
    }
    return false;
}

static bool is_in_every_trip(const node *n, const loop *l)
{
    const node *above = l->latch;
    while (above->index > n->index) above = above->dominator;
    return above == n;
}

static bool may_wait_in(const loop *l)
{
    bool has_poll = false, ends_by_itself = true;
    for (const node *n = l->header; n <= l->latch; n++) {
        for (unsigned i = 0; i < n->value_count; i++) has_poll |= polls(&n->values[i]);
        if (n->next_count == 2 && !(loop_contains(l, n->next[0]) && loop_contains(l, n->next[1])))
            ends_by_itself &=
                is_in_every_trip(n, l) && (is_counted(n->condition, l, MAX_COUNT_DEPTH) || retries(n, l));
    }
    return has_poll && !ends_by_itself;
}

void find_waits(flow *f)
{
    for (unsigned i = 0; i < f->loop_count; i++) f->may_wait |= may_wait_in(&f->loops[i]);
}

/* Finds kernels in which an item may wait for another, as at a lock or for its ticket's turn. The item that
 * it waits for must then be neither in the same vector, as in a strip of groups, nor paused in a turn. */
#include "analyse.h"

enum { MAX_DEPTH = 6, MAX_ADDRESS_DEPTH = 12 };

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

static bool may_wait_in(const loop *l)
{
    bool has_poll = false, ends_by_itself = true;
    for (const node *n = l->header; n <= l->latch; n++) {
        for (unsigned i = 0; i < n->value_count; i++) has_poll |= polls(&n->values[i]);
        if (n->next_count == 2 && !(loop_contains(l, n->next[0]) && loop_contains(l, n->next[1])))
            ends_by_itself &=
                is_in_every_trip(n, l) && (is_counted(n->condition, l, MAX_DEPTH) || retries(n, l));
    }
    return has_poll && !ends_by_itself;
}

/* ---- Locks: a lane that wins one waits at the end of the loop for those that still spin ---- */

/* NULL unless `v` touches memory that other items can reach, which a delay's counter is not. */
static const value *address_of(const value *v)
{
    const bool has_one = v->opcode == LLVMLoad || v->opcode == LLVMStore || v->opcode == LLVMAtomicRMW ||
                         v->opcode == LLVMAtomicCmpXchg;
    if (!has_one || loads_argument(v)) return NULL;
    const value *const address = v->operands[v->opcode == LLVMStore ? 1 : 0];
    return root_of(address)->primitive == PRIVATE_BASE ? NULL : address;
}

/* An address may be read afresh in each trip, as in locks[bin[i]]. Only a retry rereads other operands. */
static bool is_invariant(const value *v, const loop *l, bool is_address, unsigned depth)
{
    if (!v->node || !loop_contains(l, v->node) || is_query(v->primitive) || loads_argument(v)) return true;
    bool invariant = depth > 0 && (v->opcode == LLVMLoad ? is_address && !polls(v)
                                                         : !touches_memory(v) && v->opcode != LLVMPHI);
    for (unsigned i = 0; i < v->operand_count && invariant; i++)
        invariant = is_invariant(v->operands[i], l, is_address, depth - 1);
    return invariant;
}

/* A loop that changes its offer from try to try may be an update, such as a maximum of floats. It counts as a
 * lock only where that very word is then written outright. */
static bool is_released_from(const flow *f, const value *first, const value *address, bool is_same_offer)
{
    for (const value *v = first; v < f->values + f->value_count; v++) {
        if (v->opcode == LLVMLoad || !address_of(v)) continue;
        if (is_same_offer ? root_of(address_of(v))->ir == root_of(address)->ir
                          : address_of(v)->ir == address->ir && v->opcode != LLVMAtomicCmpXchg)
            return true;
    }
    return false;
}

/* Whether `l` only polls the same places, and the item goes on to write there. */
static bool spins_for_lock(const flow *f, const loop *l)
{
    const value *const end = l->latch->values + l->latch->value_count;
    bool is_same_offer = true, is_released = false;
    for (const value *v = l->header->values; v < end; v++) {
        const value *const address = address_of(v);
        if (!address) continue;
        if (!is_invariant(address, l, true, MAX_ADDRESS_DEPTH)) return false;
        for (unsigned i = 0; i < v->operand_count; i++)
            is_same_offer &=
                v->operands[i] == address || is_invariant(v->operands[i], l, false, MAX_ADDRESS_DEPTH);
    }
    for (const value *v = l->header->values; v < end; v++)
        if (polls(v) && address_of(v)) is_released |= is_released_from(f, end, address_of(v), is_same_offer);
    return is_released;
}

enum { NO_AXES = 0, UNKNOWN_AXES = 1 << 3 };

/* A bit for each axis whose id `v` is made from in a way that keeps the lanes of a vector apart. */
static unsigned axes_of(const value *v, unsigned depth)
{
    int64_t number = 0;
    if (!v->node || v->group_uniform) return NO_AXES;
    if (v->primitive == LOCAL_ID) return 1U << v->axis;
    if (depth == 0) return UNKNOWN_AXES;
    if (is_remainder(v) && constant_of(v->operands[1], &number) && number >= MAX_LANES - 1)
        return axes_of(v->operands[0], depth - 1);
    if (!is_cheap(v) || is_quotient(v) || is_remainder(v) || v->opcode == LLVMAnd || v->opcode == LLVMSelect)
        return UNKNOWN_AXES;
    unsigned axes = NO_AXES;
    for (unsigned i = 0; i < v->operand_count; i++) axes |= axes_of(v->operands[i], depth - 1);
    return axes;
}

/* The axes along which `test` has the value `outcome` for one item alone. */
static unsigned axes_fixed_by(const value *test, bool outcome, unsigned depth)
{
    if (test->opcode == LLVMICmp && LLVMGetICmpPredicate(test->ir) == (outcome ? LLVMIntEQ : LLVMIntNE)) {
        const unsigned axes = axes_of(test, MAX_DEPTH);
        return axes & UNKNOWN_AXES ? NO_AXES : axes;
    }
    if (depth == 0 || !is_logic(test)) return NO_AXES;
    /* `a && b` is also written select(a, b, false), and `a || b` select(a, true, b). */
    const bool is_select = test->opcode == LLVMSelect;
    int64_t otherwise = 0;
    if (is_select ? !constant_of(test->operands[outcome ? 2 : 1], &otherwise) || (otherwise != 0) == outcome
                  : test->opcode != (outcome ? LLVMAnd : LLVMOr))
        return NO_AXES;
    return axes_fixed_by(test->operands[0], outcome, depth - 1) |
           axes_fixed_by(test->operands[is_select && !outcome ? 2 : 1], outcome, depth - 1);
}

/* Whether tests such as `threadIdx.x == 0` let only one lane of a vector reach `n`. */
static bool is_for_one_lane(const flow *f, const node *n)
{
    unsigned axes = NO_AXES;
    for (; n != f->nodes; n = n->dominator) {
        const node *const above = n->dominator;
        const bool has_one_way_in =
            n->block != above->block && !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(n->block)));
        if (above->next_count == 2 && has_one_way_in)
            axes |= axes_fixed_by(above->condition, n == above->next[0], MAX_DEPTH);
    }
    return (axes & 1) && (axes & 2 || !reads_axis(f, 1));
}

void find_waits(flow *f)
{
    for (const loop *l = f->loops; l < f->loops + f->loop_count; l++) {
        if (!may_wait_in(l)) continue;
        bool updates = false;
        for (const value *v = l->header->values; v < l->latch->values + l->latch->value_count; v++)
            updates |= v->opcode == LLVMAtomicRMW || v->opcode == LLVMAtomicCmpXchg;
        f->may_wait = true;
        f->watches_flag |= !updates;
        f->takes_locks |= spins_for_lock(f, l) && !is_for_one_lane(f, l->header);
    }
}

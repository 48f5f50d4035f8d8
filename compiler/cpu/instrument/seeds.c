/* Finds the plain reads that only give a compare-and-swap its first guess. A stale one costs one more try. */
#include "instrument.h"

static bool can_reach(LLVMBasicBlockRef from, LLVMBasicBlockRef goal, void **seen)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from);
    void **const was_seen = slot_of(seen, branch);
    if (*was_seen) return false;
    *was_seen = branch;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        if (LLVMGetSuccessor(branch, i) == goal || can_reach(LLVMGetSuccessor(branch, i), goal, seen))
            return true;
    return false;
}

/* Whether the value gets into memory before a phi has joined it with what the compare-and-swap gave. */
static bool is_kept(LLVMValueRef value, void **seen)
{
    void **const was_seen = slot_of(seen, value);
    if (*was_seen) return false;
    *was_seen = value;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user) || LLVMIsAAtomicRMWInst(user)) return true;
        if (!LLVMIsAPHINode(user) && !LLVMIsAAtomicCmpXchgInst(user) && !is_pin(user) && is_kept(user, seen))
            return true;
    }
    return false;
}

/* Pointers that were read from memory twice over cannot be told apart. */
static bool may_be_same_place(const ir *m, LLVMValueRef pin, LLVMValueRef other)
{
    LLVMValueRef a = LLVMGetOperand(pin, PIN_ADDRESS), b = LLVMGetOperand(other, PIN_ADDRESS);
    return base_pointer(m, a) == base_pointer(m, b) || !has_known_source(m, a, true) ||
           !has_known_source(m, b, true);
}

/* A struct's members are put together with bit operations, or in a vector. */
static bool only_moves_bits(LLVMValueRef value)
{
    const LLVMOpcode operation = LLVMIsABinaryOperator(value) ? LLVMGetInstructionOpcode(value) : LLVMAdd;
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value) || LLVMIsACastInst(value) ||
           LLVMIsAInsertElementInst(value) || LLVMIsAExtractElementInst(value) || operation == LLVMAnd ||
           operation == LLVMOr || operation == LLVMShl || operation == LLVMLShr;
}

static void mark_sources(const ir *m, LLVMValueRef swap, LLVMValueRef guess, void **seen)
{
    void **const was_seen = slot_of(seen, guess);
    if (*was_seen) return;
    *was_seen = guess;
    if (only_moves_bits(guess))
        for (unsigned i = LLVMIsASelectInst(guess) != NULL; i < (unsigned)LLVMGetNumOperands(guess); i++)
            mark_sources(m, swap, LLVMGetOperand(guess, i), seen);

    LLVMValueRef pin = LLVMIsALoadInst(guess) ? trace_pointer(m, LLVMGetOperand(guess, 0)).root : NULL;
    if (!pin || !is_pin(pin) || manner_of(pin) & GW_CHECK_IS_ATOMIC ||
        !may_be_same_place(m, pin, LLVMGetOperand(swap, 0)))
        return;
    /* A loop that reads afresh for each try may store its guess, as a list's push does. */
    LLVMBasicBlockRef block = LLVMGetInstructionParent(guess);
    const bool is_read_for_each_try = can_reach(LLVMGetInstructionParent(swap), block, &(void *){NULL});
    if (is_read_for_each_try || !is_kept(guess, &(void *){NULL}))
        LLVMSetOperand(pin, PIN_MANNER, number(m, manner_of(pin) | GW_CHECK_IS_SEED));
}

void mark_seeds(const ir *m, LLVMValueRef swap)
{
    if (LLVMIsAAtomicCmpXchgInst(swap) && is_pin(LLVMGetOperand(swap, 0)))
        mark_sources(m, swap, LLVMGetOperand(swap, 1), &(void *){NULL});
}

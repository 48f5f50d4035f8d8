/* The scalar engine has no lanes for __activemask to read. So each function that asks, or calls one that
 * does, records how far an item has come, and the items at the earliest place go on together; see
 * scalar_abi.h. clang lays blocks out in the order of the source, so an instruction's position is its step.
 */
#include "cuda/modules.h"

#include <gridwork/scalar_abi.h>

typedef struct layout {
    LLVMBasicBlockRef *blocks;
    int64_t count;
} layout;

static int64_t position_of(const layout *all, LLVMBasicBlockRef block)
{
    int64_t position = 0;
    while (all->blocks[position] != block) position++;
    return position;
}

/* Where a branch leads back, the last block that leads to the same place; else -1. */
static int64_t end_of_loop(const layout *all, int64_t from)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(all->blocks[from]);
    int64_t last = -1;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        LLVMBasicBlockRef head = LLVMGetSuccessor(branch, i);
        if (position_of(all, head) > from) continue;
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(head)); use; use = LLVMGetNextUse(use)) {
            const int64_t position = position_of(all, LLVMGetInstructionParent(LLVMGetUser(use)));
            if (position > last) last = position;
        }
    }
    return last;
}

static void step_to(const ir *m, LLVMValueRef place, int64_t block, int64_t within)
{
    call_named(m, PRIMITIVE "step_to", m->none, (LLVMValueRef[]){place, ir_int(m->i64, block << 32 | within)},
               2);
}

static void track(const ir *m, LLVMValueRef function, const function_set *askers)
{
    layout all = {.count = LLVMCountBasicBlocks(function)};
    all.blocks = NEW(LLVMBasicBlockRef, (size_t)all.count);
    LLVMGetBasicBlocks(function, all.blocks);
    build_past_allocas(m, ir_first_instruction(function));
    LLVMValueRef place = LLVMBuildAlloca(m->builder, LLVMArrayType2(m->i64, sizeof(gw_scalar_place) / 8), "");
    const bool is_outermost = LLVMGetLinkage(function) == LLVMExternalLinkage;
    call_named(m, PRIMITIVE "enter_place", m->none, (LLVMValueRef[]){place, ir_int(m->i64, is_outermost)}, 2);

    for (int64_t block = 0; block < all.count; block++) {
        int64_t calls = 0;
        LLVMValueRef at = LLVMGetFirstInstruction(all.blocks[block]);
        for (; !LLVMIsATerminatorInst(at); at = LLVMGetNextInstruction(at)) {
            if (!LLVMIsACallInst(at) || !is_in_set(askers, LLVMGetCalledValue(at))) continue;
            build_before(m, at);
            step_to(m, place, block, calls++);
        }
        build_before(m, at);
        if (LLVMIsAReturnInst(at)) call_named(m, PRIMITIVE "leave_place", m->none, &place, 1);
        const int64_t loop_end = end_of_loop(&all, block);
        if (loop_end < 0) continue;
        /* No item begins a trip while another is still in the last. */
        step_to(m, place, loop_end, UINT32_MAX);
        ir_call(m, askers->items[0], NULL, 0);
    }
}

void track_places(const ir *m)
{
    const function_set askers = find_callers(m, PRIMITIVE "active_lanes");
    for (size_t i = 1; i < askers.count; i++) track(m, askers.items[i], &askers);
}

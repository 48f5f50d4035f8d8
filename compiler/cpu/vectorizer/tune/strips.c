/* Finds kernels that cannot tell their groups apart along x, so that neighbouring groups can run as one wide
 * strip. That gives a narrow group long rows, which fill vectors and which the processor prefetches. */
#include "tune.h"

static bool may_be_along_x(LLVMValueRef query)
{
    return !LLVMIsAConstantInt(LLVMGetOperand(query, 0)) || LLVMIsNull(LLVMGetOperand(query, 0));
}

static bool is_x_query(LLVMValueRef v, primitive which)
{
    if (LLVMGetInstructionOpcode(v) == LLVMZExt) v = LLVMGetOperand(v, 0);
    return LLVMIsAInstruction(v) && primitive_of(v) == which && LLVMIsNull(LLVMGetOperand(v, 0));
}

static bool is_group_start(const unit *u, LLVMValueRef product)
{
    const uint32_t declared = u->kernel->limits.group_size[0];
    for (unsigned i = 0; i < 2 && LLVMGetInstructionOpcode(product) == LLVMMul; i++) {
        LLVMValueRef size = LLVMGetOperand(product, 1 - i);
        if (is_x_query(LLVMGetOperand(product, i), GROUP_ID))
            return is_x_query(size, FULL_GROUP_SIZE) ||
                   (declared && size == ir_int(LLVMTypeOf(size), declared));
    }
    return false;
}

/* Whether `sum` is the group's id times its size, plus the local id. */
static bool is_global_x(const unit *u, LLVMValueRef sum)
{
    for (unsigned i = 0; i < 2 && LLVMGetInstructionOpcode(sum) == LLVMAdd; i++)
        if (is_x_query(LLVMGetOperand(sum, i), LOCAL_ID))
            return is_group_start(u, LLVMGetOperand(sum, 1 - i));
    return false;
}

/* Whether `v` is used only on the way to a global id. */
static bool serves_global_x(const unit *u, LLVMValueRef v)
{
    for (LLVMUseRef use = LLVMGetFirstUse(v); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const bool is_step = LLVMGetInstructionOpcode(user) == LLVMZExt || is_group_start(u, user);
        if (is_step ? !serves_global_x(u, user) : !is_global_x(u, user)) return false;
    }
    return true;
}

void find_strips(flow *f)
{
    const unit *u = f->unit;
    if (u->subgroup_size || u->shared_bytes) return;
    FOR_EACH_INSTRUCTION (instruction, u->function) {
        const primitive which = primitive_of(instruction);
        if (which == BARRIER || which == GRID_BARRIER || which == DYNAMIC_SHARED) return;
        if (which == GROUP_SIZE && may_be_along_x(instruction)) return;
        if ((which == LOCAL_ID || which == GROUP_ID) && may_be_along_x(instruction) &&
            !serves_global_x(u, instruction))
            return;
    }
    f->joins_groups = true;
}

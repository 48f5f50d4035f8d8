/* A private copy of what never changes, such as a struct argument, need not be made. */
#include "prepare.h"

static bool never_changes(LLVMValueRef pointer)
{
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
        for (int i = 1; i < LLVMGetNumOperands(pointer); i++)
            if (!LLVMIsAConstantInt(LLVMGetOperand(pointer, (unsigned)i))) return false;
    return LLVMIsAArgument(pointer) || (LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer));
}

/* Whether nothing but `copy` writes through `pointer`. */
static bool is_only_read(LLVMValueRef pointer, LLVMValueRef copy)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const bool reads = LLVMIsALoadInst(user) || ir_calls(user, "llvm.lifetime.") ||
                           (ir_calls(user, "llvm.memcpy.") && LLVMGetOperand(user, 0) != pointer);
        if (user != copy && !reads && !(LLVMIsAGetElementPtrInst(user) && is_only_read(user, copy)))
            return false;
    }
    return true;
}

static void limit_alignment(LLVMValueRef pointer, unsigned alignment)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user)) limit_alignment(user, alignment);
        if (LLVMIsALoadInst(user) && LLVMGetAlignment(user) > alignment) LLVMSetAlignment(user, alignment);
        if (ir_calls(user, "llvm.memcpy.") && ir_pointer_alignment(user, 1) > alignment)
            ir_remove_attribute(user, 2, "align");
    }
}

/* The address again, at the builder's position. */
static LLVMValueRef repeat_address(const ir *m, LLVMValueRef pointer)
{
    if (!LLVMIsAInstruction(pointer)) return pointer;
    LLVMValueRef again = LLVMInstructionClone(pointer);
    LLVMSetOperand(again, 0, repeat_address(m, LLVMGetOperand(pointer, 0)));
    LLVMInsertIntoBuilder(m->builder, again);
    return again;
}

void read_in_place(const ir *m, LLVMValueRef copy)
{
    if (!ir_calls(copy, "llvm.memcpy.")) return;
    LLVMValueRef variable = LLVMGetOperand(copy, 0), source = LLVMGetOperand(copy, 1);
    if (!LLVMIsAAllocaInst(variable) || !never_changes(source) || !is_only_read(variable, copy) ||
        LLVMGetOperand(copy, 2) !=
            ir_int(m->i64, (int64_t)LLVMABISizeOfType(m->data, LLVMGetAllocatedType(variable))))
        return;
    /* The markers of its life are led to a variable that nothing uses. */
    LLVMPositionBuilderBefore(m->builder, variable);
    LLVMValueRef unused = LLVMBuildAlloca(m->builder, m->i8, ""), original = repeat_address(m, source);
    const unsigned alignment = ir_pointer_alignment(copy, 1);
    LLVMInstructionEraseFromParent(copy);
    for (LLVMUseRef use = LLVMGetFirstUse(variable), next = NULL; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef user = LLVMGetUser(use);
        if (ir_calls(user, "llvm.lifetime.")) LLVMSetOperand(user, LLVMGetNumArgOperands(user) - 1, unused);
    }
    limit_alignment(variable, alignment);
    ir_replace(variable, original);
}

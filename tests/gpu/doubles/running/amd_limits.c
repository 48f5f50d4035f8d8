/* Writes into the IR what AMD's code generator and hardware would make of it, where that is less than it
 * says. */
#include "amd.h"

#include <string.h>

static bool is_argument_pointer(LLVMValueRef instruction)
{
    size_t length = 0;
    return LLVMIsACallInst(instruction) && strcmp(LLVMGetValueName2(LLVMGetCalledValue(instruction), &length),
                                                  "llvm.amdgcn.kernarg.segment.ptr") == 0;
}

/* For these targets, a float's add becomes a loop of compare-and-swaps. */
static bool is_lost_on_pcie(LLVMValueRef instruction)
{
    if (!LLVMIsAAtomicRMWInst(instruction)) return false;
    const LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    return operation != LLVMAtomicRMWBinOpAdd && operation != LLVMAtomicRMWBinOpXchg &&
           operation != LLVMAtomicRMWBinOpFAdd;
}

void amd_add_limits(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMTypeRef word = LLVMInt64TypeInContext(context);
    LLVMTypeRef check_type = LLVMFunctionType(LLVMVoidTypeInContext(context), &word, 1, false);
    LLVMValueRef check = LLVMAddFunction(module, AMD_DEVICE_ONLY_ATOMIC, check_type);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
                if (is_argument_pointer(at) && LLVMGetFunctionCallConv(function) != LLVMAMDGPUKERNELCallConv)
                    LLVMReplaceAllUsesWith(at, LLVMConstNull(LLVMTypeOf(at)));
                if (!is_lost_on_pcie(at)) continue;
                LLVMPositionBuilderBefore(builder, at);
                LLVMValueRef address = LLVMBuildPtrToInt(builder, LLVMGetOperand(at, 0), word, "");
                LLVMBuildCall2(builder, check_type, check, &address, 1, "");
            }
    LLVMDisposeBuilder(builder);
}

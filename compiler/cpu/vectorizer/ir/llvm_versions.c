/* All that differs among the versions of LLVM that cmake/Toolchains.cmake accepts. */
#include "ir.h"

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR < 19
const char ir_lower_switches[] = "function(lowerswitch)";
#else
const char ir_lower_switches[] = "function(lower-switch)";
#endif

const char *ir_machine_features(const ir *m)
{
    /* An x86-64 processor that cannot prefetch for writing ignores the instruction.
     * With AVX-512BW, LLVM 18 joins two blends of 16-bit words into one that leaves half of them out. */
    return !m->is_x86 ? "" : LLVM_VERSION_MAJOR < 19 ? "+prfchw,-avx512bw" : "+prfchw";
}

LLVMValueRef ir_subtract_addresses(const ir *m, LLVMValueRef left, LLVMValueRef right)
{
    LLVMBuilderRef b = m->builder;
    /* Where LLVM 22 sees that both start from one pointer, it can make a vector of a scalar step on the way.
     */
    if (LLVM_VERSION_MAJOR >= 20) {
        LLVMTypeRef reals = LLVMVectorType(LLVMDoubleTypeInContext(m->context), ir_lane_count(left));
        LLVMValueRef hidden =
            ir_unary_intrinsic(m, "llvm.arithmetic.fence", LLVMBuildBitCast(b, left, reals, ""));
        left = LLVMBuildBitCast(b, hidden, LLVMTypeOf(left), "");
    }
    return LLVMBuildSub(b, left, right, "");
}

LLVMValueRef ir_masked_access(const ir *m, LLVMValueRef data, LLVMValueRef pointer, unsigned alignment,
                              LLVMValueRef truths, bool is_store)
{
    LLVMValueRef arguments[4];
    unsigned count = 0;
    if (is_store) arguments[count++] = data;
    arguments[count++] = pointer;
    /* From 22 on, the pointer's attribute alone gives the alignment. */
    if (LLVM_VERSION_MAJOR < 22) arguments[count++] = ir_int(m->i32, alignment);
    arguments[count++] = truths;
    if (!is_store) arguments[count++] = data;
    static const char *const names[][2] = {{"llvm.masked.load", "llvm.masked.store"},
                                           {"llvm.masked.gather", "llvm.masked.scatter"}};
    LLVMValueRef call =
        ir_intrinsic(m, names[ir_is_vector(pointer)][is_store],
                     (LLVMTypeRef[]){LLVMTypeOf(data), LLVMTypeOf(pointer)}, 2, arguments, count);
    if (LLVM_VERSION_MAJOR >= 22)
        LLVMAddCallSiteAttribute(
            call, is_store ? 2 : 1,
            LLVMCreateEnumAttribute(m->context, LLVMGetEnumAttributeKindForName("align", 5), alignment));
    return call;
}

LLVMValueRef ir_marked_variable(LLVMValueRef marker)
{
    /* Before 22 a size comes first. */
    return LLVMGetOperand(marker, LLVM_VERSION_MAJOR < 22 ? 1 : 0);
}

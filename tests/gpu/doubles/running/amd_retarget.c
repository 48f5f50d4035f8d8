/* Address spaces and scopes stay, as the host's code generator ignores them. Only calls, accesses and casts
 * change.
 */
#include "amd.h"

#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHARED_SPACE = 3, PRIVATE_SPACE = 5 };

typedef struct rewriter {
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTargetDataRef layout;
    LLVMTypeRef word, real, pointer;
} rewriter;

/* ---- Calling a primitive ---- */

static LLVMValueRef constant(const rewriter *r, uint64_t value)
{
    return LLVMConstInt(r->word, value, false);
}

static LLVMValueRef to_word(const rewriter *r, LLVMValueRef value)
{
    switch (LLVMGetTypeKind(LLVMTypeOf(value))) {
    case LLVMIntegerTypeKind: return LLVMBuildIntCast2(r->builder, value, r->word, false, "");
    case LLVMPointerTypeKind: return LLVMBuildPtrToInt(r->builder, value, r->word, "");
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        return LLVMBuildBitCast(r->builder, LLVMBuildFPCast(r->builder, value, r->real, ""), r->word, "");
    default: return constant(r, 0);
    }
}

static LLVMValueRef from_word(const rewriter *r, LLVMValueRef word, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return LLVMBuildIntCast2(r->builder, word, type, false, "");
    case LLVMPointerTypeKind: return LLVMBuildIntToPtr(r->builder, word, type, "");
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        return LLVMBuildFPCast(r->builder, LLVMBuildBitCast(r->builder, word, r->real, ""), type, "");
    default: return LLVMConstNull(type);
    }
}

static void pass(const rewriter *r, const uint64_t *slot, LLVMValueRef value)
{
    LLVMBuildStore(r->builder, to_word(r, value),
                   LLVMConstIntToPtr(constant(r, (uintptr_t)slot), r->pointer));
}

static LLVMValueRef call(const rewriter *r, const amd_primitive *primitive, unsigned place)
{
    if (primitive->meets) pass(r, &amd_pending.place, constant(r, place));
    return LLVMBuildCall2(r->builder, LLVMFunctionType(r->word, NULL, 0, false),
                          LLVMConstIntToPtr(constant(r, (uintptr_t)primitive->run), r->pointer), NULL, 0, "");
}

/* ---- Instructions ---- */

static bool may_spin_on(LLVMValueRef access)
{
    if (LLVMIsALoadInst(access))
        return LLVMGetVolatile(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic;
    return LLVMIsAAtomicRMWInst(access) || LLVMIsAAtomicCmpXchgInst(access);
}

static void check_access(const rewriter *r, LLVMValueRef instruction, unsigned operand, LLVMValueRef bytes)
{
    LLVMValueRef address = LLVMGetOperand(instruction, operand);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(address)) == PRIVATE_SPACE) return;
    pass(r, &amd_pending.arguments[0], address);
    pass(r, &amd_pending.arguments[1], bytes);
    LLVMValueRef reached = call(r, may_spin_on(instruction) ? &amd_poll : &amd_access, 0);
    LLVMSetOperand(instruction, operand, from_word(r, reached, LLVMTypeOf(address)));
}

static LLVMValueRef size_of(const rewriter *r, LLVMValueRef value)
{
    return constant(r, LLVMStoreSizeOfType(r->layout, LLVMTypeOf(value)));
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Gives whether the call involves other lanes. */
static bool rewrite_call(const rewriter *r, LLVMValueRef instruction, unsigned place)
{
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    size_t length = 0;
    const bool is_assembly = LLVMIsAInlineAsm(callee);
    const char *const name =
        is_assembly ? LLVMGetInlineAsmAsmString(callee, &length) : LLVMGetValueName2(callee, &length);
    if (starts_with(name, "llvm.mem")) {
        check_access(r, instruction, 0, LLVMGetOperand(instruction, 2));
        if (!starts_with(name, "llvm.memset"))
            check_access(r, instruction, 1, LLVMGetOperand(instruction, 2));
    }
    const amd_primitive *primitive = is_assembly && length == 0 ? &amd_identity : amd_primitive_for(name);
    if (primitive) {
        const unsigned count = LLVMGetNumArgOperands(instruction);
        if (count > AMD_MAX_ARGUMENTS) abort();
        /* Extending by sign keeps both the signed and the unsigned order. */
        const bool compares = starts_with(name, "llvm.amdgcn.icmp.");
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef operand = LLVMGetOperand(instruction, i);
            pass(r, &amd_pending.arguments[i],
                 compares ? LLVMBuildIntCast2(r->builder, operand, r->word, true, "") : operand);
        }
        if (count > 1) pass(r, &amd_pending.count, constant(r, count));
    } else if (is_assembly || starts_with(name, "llvm.amdgcn.") || starts_with(name, "llvm.trap")) {
        primitive = &amd_refusal;
        pass(r, &amd_pending.arguments[0], LLVMBuildGlobalStringPtr(r->builder, name, ""));
    } else {
        return false;
    }
    LLVMValueRef result = call(r, primitive, place);
    if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction, from_word(r, result, LLVMTypeOf(instruction)));
    LLVMInstructionEraseFromParent(instruction);
    return primitive->meets;
}

/* What the instructions that convert to 32 bits do. */
static void saturate(const rewriter *r, LLVMValueRef cast, const char *intrinsic)
{
    LLVMValueRef real = LLVMGetOperand(cast, 0);
    LLVMTypeRef types[] = {LLVMTypeOf(cast), LLVMTypeOf(real)};
    if (types[0] != LLVMInt32TypeInContext(r->context)) return;
    LLVMValueRef function =
        LLVMGetIntrinsicDeclaration(r->module, LLVMLookupIntrinsicID(intrinsic, strlen(intrinsic)), types, 2);
    LLVMReplaceAllUsesWith(
        cast, LLVMBuildCall2(r->builder, LLVMGlobalGetValueType(function), function, &real, 1, ""));
}

static bool rewrite_block(const rewriter *r, const amd_block *node)
{
    bool meets = false;
    for (LLVMValueRef at = LLVMGetFirstInstruction(node->block), next = NULL; at; at = next) {
        next = LLVMGetNextInstruction(at);
        LLVMPositionBuilderBefore(r->builder, at);
        switch (LLVMGetInstructionOpcode(at)) {
        case LLVMLoad: check_access(r, at, 0, size_of(r, at)); break;
        case LLVMStore: check_access(r, at, 1, size_of(r, LLVMGetOperand(at, 0))); break;
        case LLVMAtomicRMW:
        case LLVMAtomicCmpXchg: check_access(r, at, 0, size_of(r, LLVMGetOperand(at, 1))); break;
        case LLVMFPToSI: saturate(r, at, "llvm.fptosi.sat"); break;
        case LLVMFPToUI: saturate(r, at, "llvm.fptoui.sat"); break;
        case LLVMCall: meets |= rewrite_call(r, at, node->place); break;
        default: break;
        }
    }
    return meets;
}

/* A lane that starts another trip of a loop first lets the others end theirs. */
static void rewrite_body(const rewriter *r, LLVMValueRef function)
{
    const unsigned count = LLVMCountBasicBlocks(function);
    amd_block *const nodes = amd_order_blocks(function);
    bool *const meets_at = must_allocate(2 * (size_t)count + 1);
    for (unsigned i = 0; i < count; i++) meets_at[nodes[i].place] = rewrite_block(r, &nodes[i]);
    for (const amd_block *node = nodes; node < nodes + count; node++) {
        if (!node->loop_end || !memchr(meets_at + node->place, true, node->loop_end - node->place)) continue;
        LLVMValueRef first = LLVMGetFirstInstruction(node->block);
        while (LLVMIsAPHINode(first)) first = LLVMGetNextInstruction(first);
        LLVMPositionBuilderBefore(r->builder, first);
        call(r, &amd_rejoin, node->loop_end);
    }
    free(meets_at);
    free(nodes);
}

/* ---- Functions and data ---- */

static void add_starter(const rewriter *r, LLVMValueRef entry)
{
    size_t length = 0;
    char name[512];
    snprintf(name, sizeof name, "%s" AMD_STARTER_SUFFIX, LLVMGetValueName2(entry, &length));
    LLVMTypeRef pointer = r->pointer;
    LLVMValueRef starter = LLVMAddFunction(
        r->module, name, LLVMFunctionType(LLVMVoidTypeInContext(r->context), &pointer, 1, false));
    LLVMPositionBuilderAtEnd(r->builder, LLVMAppendBasicBlockInContext(r->context, starter, ""));

    const unsigned count = LLVMCountParams(entry),
                   by_reference = LLVMGetEnumAttributeKindForName("byref", strlen("byref"));
    LLVMValueRef arguments[DOUBLE_MAX_PARAMETERS];
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef index = constant(r, i);
        LLVMValueRef slot = LLVMBuildGEP2(r->builder, pointer, LLVMGetParam(starter, 0), &index, 1, "");
        if (!LLVMGetEnumAttributeAtIndex(entry, i + 1, by_reference))
            slot = LLVMBuildLoad2(r->builder, pointer, slot, "");
        arguments[i] = LLVMBuildLoad2(r->builder, LLVMTypeOf(LLVMGetParam(entry, i)), slot, "");
    }
    LLVMSetFunctionCallConv(entry, LLVMCCallConv);
    LLVMBuildCall2(r->builder, LLVMGlobalGetValueType(entry), entry, arguments, count, "");
    LLVMBuildRetVoid(r->builder);
}

static void move_shared_variables(const rewriter *r)
{
    for (LLVMValueRef global = LLVMGetFirstGlobal(r->module), next = NULL; global; global = next) {
        next = LLVMGetNextGlobal(global);
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != SHARED_SPACE) continue;
        /* The code generator, which this IR has not been through, raises the alignment of arrays to 16. */
        const unsigned alignment = LLVMGetAlignment(global) > 16 ? LLVMGetAlignment(global) : 16;
        const uint64_t address =
            LLVMIsDeclaration(global)
                ? dynamic_shared()
                : add_shared_variable(LLVMABISizeOfType(r->layout, LLVMGlobalGetValueType(global)),
                                      alignment);
        LLVMReplaceAllUsesWith(global, LLVMConstIntToPtr(constant(r, address), LLVMTypeOf(global)));
        LLVMDeleteGlobal(global);
    }
}

void amd_retarget(LLVMModuleRef module)
{
    char *const triple = LLVMGetDefaultTargetTriple(), *const features = LLVMGetHostCPUFeatures();
    LLVMSetTarget(module, triple);
    LLVMSetDataLayout(module, "");
    LLVMContextRef context = LLVMGetModuleContext(module);
    const rewriter r = {module,
                        context,
                        LLVMCreateBuilderInContext(context),
                        LLVMCreateTargetData("e-i64:64"),
                        LLVMInt64TypeInContext(context),
                        LLVMDoubleTypeInContext(context),
                        LLVMPointerTypeInContext(context, 0)};
    move_shared_variables(&r);
    /* Backwards, so that the starters, which are added at the end, are left alone. */
    for (LLVMValueRef function = LLVMGetLastFunction(module); function;
         function = LLVMGetPreviousFunction(function)) {
        if (LLVMIsDeclaration(function)) continue;
        LLVMRemoveStringAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                         "target-cpu", strlen("target-cpu"));
        LLVMAddTargetDependentFunctionAttr(function, "target-features", features);
        rewrite_body(&r, function);
        if (LLVMGetFunctionCallConv(function) == LLVMAMDGPUKERNELCallConv) add_starter(&r, function);
    }
    LLVMDisposeBuilder(r.builder);
    LLVMDisposeTargetData(r.layout);
    LLVMDisposeMessage(triple);
    LLVMDisposeMessage(features);
}

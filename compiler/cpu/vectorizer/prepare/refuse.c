/* Finds what only a loop over items can run, and what is left to the scalar engine. docs/architecture.md
 * lists the same constructs. */
#include "prepare.h"

#include <string.h>

bool is_lane_type(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(type) <= 128;
    case LLVMVoidTypeKind:
    case LLVMLabelTypeKind:
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMPointerTypeKind: return true;
    default: return false;
    }
}

/* The one struct that is allowed: a compare-exchange's, taken apart at once. */
static bool is_exchange_result(LLVMValueRef value, LLVMValueRef user)
{
    return LLVMIsAAtomicCmpXchgInst(value) &&
           (user == value || (LLVMIsAExtractValueInst(user) && LLVMGetNextInstruction(value) == user));
}

static bool has_lane_types(LLVMValueRef instruction)
{
    for (int i = -1; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef value = i < 0 ? instruction : LLVMGetOperand(instruction, (unsigned)i);
        if (!is_lane_type(LLVMTypeOf(value)) && !is_exchange_result(value, instruction)) return false;
    }
    return true;
}

static const char *unsupported_call(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee)) return NULL;
    if (!LLVMIsAFunction(callee)) return "a call through a function pointer";
    if (!LLVMIsDeclaration(callee)) return "a recursive or variadic helper";
    if (ir_calls(call, "llvm.stacksave")) return "an array of variable length";
    if (takes_axis(primitive_of(call)) && !LLVMIsAConstantInt(LLVMGetOperand(call, 0)))
        return "an internal id function with a variable axis";
    return NULL;
}

static const char *unsupported(LLVMValueRef instruction)
{
    const char *call = LLVMIsACallInst(instruction) ? unsupported_call(instruction) : NULL;
    if (call) return call;
    if (LLVMIsAAllocaInst(instruction)) return "an array of variable length";
    /* By now only dead blocks end in `unreachable`, and read_flow passes them by. */
    if (LLVMIsATerminatorInst(instruction) && !LLVMIsABranchInst(instruction) &&
        !LLVMIsAReturnInst(instruction) && !LLVMIsAUnreachableInst(instruction))
        return "a computed goto";
    return NULL;
}

static const char *unfit_for_lanes(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return "inline assembly";
    return has_lane_types(instruction) ? NULL
                                       : "a long double, or a builtin that takes or gives a vector or a pair";
}

void refuse_unsupported(const ir *m, unit *u)
{
    FOR_EACH_INSTRUCTION (instruction, u->function) {
        const char *construct = unsupported(instruction);
        if (!u->needs_items) u->needs_items = unfit_for_lanes(instruction);
        if (!construct && u->subgroup_size) construct = u->needs_items;
        if (!construct || u->kernel->refusal) continue;
        const char *const callee = ir_readable(ir_callee_name(instruction));
        char text[256];
        snprintf(text, sizeof text, *callee ? "%s (%s)" : "%s", construct, callee);
        u->kernel->refusal = strdup(ir_describe(m, instruction, text));
        if (!u->kernel->refusal) fail("out of memory");
    }
}

/* One unit's refusal is its whole kernel's. */
bool drop_refused(compilation *c)
{
    size_t kept = 0;
    for (size_t i = 0; i < c->unit_count; i++) {
        if (c->units[i].kernel->refusal)
            LLVMDeleteFunction(c->units[i].function);
        else
            c->units[kept++] = c->units[i];
    }
    c->unit_count = kept;
    return true;
}

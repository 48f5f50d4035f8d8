/* What the steps on both modules share. */
#include "cuda/modules.h"

#include <ctype.h>
#include <inttypes.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

ir open_module(const char *path)
{
    ir m;
    if (!ir_open(&m, path)) exit(EXIT_FAILURE);
    return m;
}

void run_passes(const ir *m, const char *pipeline)
{
    if (!ir_run_passes(m, pipeline)) exit(EXIT_FAILURE);
}

void write_bitcode(const ir *m, const char *path)
{
    if (LLVMWriteBitcodeToFile(m->module, path) != 0) fail("cannot write %s", path);
}

_Noreturn void refuse(const ir *m, LLVMValueRef instruction, const char *reason)
{
    fprintf(stderr, "%s\n", ir_describe(m, instruction, format_text("error: %s", reason)));
    exit(EXIT_FAILURE);
}

const char *name_in_file(const char *mangled, const char *id)
{
    const char *suffix = strstr(mangled, "__static__");
    if (!suffix) suffix = strstr(mangled, "__intern__");
    if (!suffix || strchr(suffix, '.')) return mangled;
    return format_text("%.*s%s", (int)((size_t)(suffix - mangled) + strlen("__static__")), mangled, id);
}

/* The start keeps it recognisable in a GPU's profiler. */
const char *symbol_key(const char *mangled)
{
    char *const key =
        format_text("gw_%.64s_%016" PRIx64, mangled,
                    gw_impl_fnv1a(GW_IMPL_FNV64_BASIS, GW_IMPL_FNV64_PRIME, mangled, strlen(mangled)));
    for (char *c = key; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    return key;
}

bool is_shared_variable(LLVMValueRef global)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SHARED_SPACE;
}

bool is_defined_in(LLVMValueRef function, const char *part)
{
    return LLVMGetSubprogram(function) && strstr(ir_file_of(LLVMGetSubprogram(function)), part);
}

bool is_managed(LLVMValueRef global)
{
    const char *const section = LLVMGetSection(global);
    return section && strcmp(section, MANAGED_SECTION) == 0;
}

void set_name(LLVMValueRef value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

void make_internal(LLVMValueRef global)
{
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetComdat(global, NULL);
}

LLVMValueRef replace_variable(const ir *m, LLVMValueRef old, LLVMValueRef value)
{
    const char *const name = format_text("%s", ir_name(old));
    LLVMValueRef global = LLVMAddGlobal(m->module, LLVMTypeOf(value), "");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, LLVMIsGlobalConstant(old));
    LLVMSetLinkage(global, LLVMGetLinkage(old));
    LLVMSetAlignment(global, LLVMGetAlignment(old));
    LLVMReplaceAllUsesWith(old, LLVMConstPointerCast(global, LLVMTypeOf(old)));
    LLVMDeleteGlobal(old);
    set_name(global, name);
    return global;
}

LLVMValueRef call_named(const ir *m, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                        unsigned count)
{
    LLVMValueRef function = LLVMGetNamedFunction(m->module, name);
    if (!function) {
        LLVMTypeRef *const types = NEW(LLVMTypeRef, count);
        for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(arguments[i]);
        function = ir_add_function(m, name, result, types, count);
    }
    return ir_call(m, function, arguments, count);
}

LLVMValueRef call_defined(const ir *m, LLVMValueRef function, LLVMValueRef *arguments)
{
    LLVMValueRef call = ir_call(m, function, arguments, LLVMCountParams(function));
    for (unsigned index = 0; index <= LLVMCountParams(function); index++) {
        const unsigned count = LLVMGetAttributeCountAtIndex(function, index);
        LLVMAttributeRef *const attributes = NEW(LLVMAttributeRef, count);
        LLVMGetAttributesAtIndex(function, index, attributes);
        for (unsigned i = 0; i < count; i++) LLVMAddCallSiteAttribute(call, index, attributes[i]);
        ir_remove_attribute(call, index, "noalias"); /* which each target settles for the definition */
    }
    return call;
}

void build_before(const ir *m, LLVMValueRef instruction)
{
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction),
                    scope = LLVMGetSubprogram(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
    LLVMPositionBuilderBefore(m->builder, instruction);
    LLVMSetCurrentDebugLocation2(
        m->builder,
        place || !scope ? place : LLVMDIBuilderCreateDebugLocation(m->context, 0, 0, scope, NULL));
}

void build_past_allocas(const ir *m, LLVMValueRef from)
{
    while (LLVMIsAAllocaInst(from)) from = LLVMGetNextInstruction(from);
    build_before(m, from);
}

void return_at_end(const ir *m, LLVMValueRef end)
{
    if (!LLVMIsAUnreachableInst(end)) return;
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(end));
    LLVMValueRef first = LLVMGetFirstParam(function), last = LLVMGetPreviousInstruction(end);
    const bool gives_reference = LLVMGetEnumAttributeAtIndex(
        function, LLVMAttributeReturnIndex, LLVMGetEnumAttributeKindForName("nonnull", strlen("nonnull")));
    if (!gives_reference || !first || LLVMTypeOf(first) != m->pointer) return;
    /* Unoptimised code traps there. */
    if (last && ir_calls(last, "llvm.trap")) LLVMInstructionEraseFromParent(last);
    LLVMBuildRet(m->builder, first);
    LLVMInstructionEraseFromParent(end);
}

bool holds_address(LLVMValueRef constant, bool (*is_wanted)(LLVMValueRef global))
{
    if (LLVMIsAGlobalValue(constant))
        return !is_wanted || (LLVMIsAGlobalVariable(constant) && is_wanted(constant));
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++)
        if (holds_address(LLVMGetOperand(constant, i), is_wanted)) return true;
    return false;
}

static bool has_parts(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) || LLVMIsAConstantArray(value) || LLVMIsAConstantStruct(value);
}

/* NULL where the constant stays. */
static LLVMValueRef lower_constant(const ir *m, LLVMValueRef constant, variable_lowering *lower)
{
    if (LLVMIsAGlobalVariable(constant)) return lower(m, constant);
    if (!has_parts(constant)) return NULL;
    const unsigned count = (unsigned)LLVMGetNumOperands(constant);
    LLVMValueRef *const operands = NEW(LLVMValueRef, count);
    bool has_changed = false;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef lowered = lower_constant(m, LLVMGetOperand(constant, i), lower);
        operands[i] = lowered ? lowered : LLVMGetOperand(constant, i);
        has_changed |= lowered != NULL;
    }
    if (!has_changed) return NULL;
    if (!LLVMIsAConstantExpr(constant)) {
        LLVMValueRef whole = LLVMConstNull(LLVMTypeOf(constant));
        for (unsigned i = 0; i < count; i++)
            whole = LLVMBuildInsertValue(m->builder, whole, operands[i], i, "");
        return whole;
    }
    const LLVMOpcode operation = LLVMGetConstOpcode(constant);
    if (operation == LLVMAddrSpaceCast) return operands[0];
    if (operation == LLVMGetElementPtr)
        return LLVMBuildInBoundsGEP2(m->builder, LLVMGetGEPSourceElementType(constant), operands[0],
                                     operands + 1, count - 1, "");
    if (operation == LLVMICmp)
        return LLVMBuildICmp(m->builder, LLVMGetICmpPredicate(constant), operands[0], operands[1], "");
    return count == 1 ? LLVMBuildCast(m->builder, operation, operands[0], LLVMTypeOf(constant), "")
                      : LLVMBuildBinOp(m->builder, operation, operands[0], operands[1], "");
}

void lower_variables(const ir *m, variable_lowering *lower)
{
    FOR_EACH_FUNCTION (function, m->module) {
        FOR_EACH_INSTRUCTION (user, function) {
            for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++) {
                LLVMValueRef operand = LLVMGetOperand(user, i);
                if (!LLVMIsAGlobalVariable(operand) && !has_parts(operand)) continue;
                build_before(m, LLVMIsAPHINode(user)
                                    ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i))
                                    : user);
                LLVMValueRef lowered = lower_constant(m, operand, lower);
                if (lowered) LLVMSetOperand(user, i, lowered);
            }
        }
    }
    LLVMSetCurrentDebugLocation2(m->builder, NULL);
}

bool is_in_set(const function_set *set, LLVMValueRef function)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i] == function) return true;
    return false;
}

static void add_with_callers(function_set *set, LLVMValueRef function)
{
    if (is_in_set(set, function)) return;
    *APPEND(set->items, set->count) = function;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (LLVMIsACallInst(LLVMGetUser(use)))
            add_with_callers(set, LLVMGetBasicBlockParent(LLVMGetInstructionParent(LLVMGetUser(use))));
}

function_set find_callers(const ir *m, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(m->module, name);
    function_set callers = {0};
    if (function) add_with_callers(&callers, function);
    return callers;
}

#include "cuda/retarget.h"

#include "cpu/instrument/instrument.h"

#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

/* clang has gathered the arguments in a struct, as a GPU's printf wants them. */
static void restore_printf(const ir *m, LLVMValueRef call)
{
    if (strcmp(ir_callee_name(call), "vprintf") != 0) return;
    LLVMValueRef buffer = LLVMGetOperand(call, 1);
    LLVMTypeRef fields = LLVMIsAAllocaInst(buffer) ? LLVMGetAllocatedType(buffer) : NULL;
    const unsigned count = fields ? LLVMCountStructElementTypes(fields) : 0;
    LLVMValueRef *const arguments = NEW(LLVMValueRef, 1 + count);
    arguments[0] = LLVMGetOperand(call, 0);
    for (unsigned i = 0; i < count; i++)
        arguments[1 + i] = LLVMBuildLoad2(m->builder, LLVMStructGetTypeAtIndex(fields, i),
                                          LLVMBuildStructGEP2(m->builder, fields, buffer, i, ""), "");
    LLVMValueRef function = LLVMGetNamedFunction(m->module, "printf");
    if (!function)
        function = LLVMAddFunction(m->module, "printf",
                                   LLVMFunctionType(m->i32, (LLVMTypeRef[]){m->pointer}, 1, true));
    ir_replace(call, ir_call(m, function, arguments, 1 + count));
}

/* A GPU gives some value, which a thread then often discards. LLVM would conclude that the divisor is not 0.
 */
static void divide_safely(const ir *m, LLVMValueRef division)
{
    const LLVMOpcode operation = LLVMGetInstructionOpcode(division);
    if (operation != LLVMSDiv && operation != LLVMUDiv && operation != LLVMSRem && operation != LLVMURem)
        return;
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    if (LLVMIsConstant(divisor) || ir_is_vector(divisor)) return;
    LLVMSetOperand(division, 1, ir_binary_intrinsic(m, "llvm.umax", divisor, ir_int(LLVMTypeOf(divisor), 1)));
}

static LLVMValueRef reach_thread_local(const ir *m, LLVMValueRef global)
{
    if (!LLVMIsThreadLocal(global)) return NULL;
    return ir_intrinsic(m, "llvm.threadlocal.address", (LLVMTypeRef[]){m->pointer}, 1, &global, 1);
}

static const char *name_of_variable(const module *source, const char *symbol)
{
    const gw_variable *variable = source->variables;
    while (strcmp(variable->symbol, symbol) != 0) variable++;
    return copy_text(variable->name, strcspn(variable->name, "#"));
}

static void place_variables(const ir *m, const module *source, cpu_engine engine)
{
    LLVMValueRef *all = NULL;
    size_t count = 0;
    FOR_EACH_GLOBAL (global, m->module) *APPEND(all, count) = global;
    for (size_t i = 0; i < count; i++) {
        const bool is_per_thread = is_shared_variable(all[i]);
        const bool is_hosts = LLVMGetPointerAddressSpace(LLVMTypeOf(all[i])) == CONSTANT_SPACE;
        LLVMValueRef value = LLVMGetInitializer(all[i]);
        LLVMValueRef global =
            replace_variable(m, all[i], LLVMIsUndef(value) ? LLVMConstNull(LLVMTypeOf(value)) : value);
        LLVMSetThreadLocal(global, is_per_thread);
        if (LLVMGetLinkage(global) != LLVMExternalLinkage) continue;
        if (engine == ENGINE_CHECK)
            describe_variable(global, name_of_variable(source, ir_name(global)), is_hosts);
        set_name(global, variable_on_host(source, ir_name(global)));
        LLVMSetVisibility(global, LLVMHiddenVisibility);
        if (engine != ENGINE_SCALAR) LLVMSetInitializer(global, NULL);
    }
    lower_variables(m, reach_thread_local);
}

static void fit_function(const ir *m, LLVMValueRef function, cpu_engine engine)
{
    enum { ASYNCHRONOUS_TABLES = 2 };
    /* A load through a restrict pointer would be reused across a barrier. */
    for (unsigned i = 0; i < LLVMCountParams(function); i++) ir_remove_attribute(function, i + 1, "noalias");
    /* Stack probes keep a large frame from stepping over a fiber's guard page. */
    if (engine != ENGINE_VECTOR) ir_set_text_attribute(m, function, "probe-stack", "inline-asm");
    ir_set_text_attribute(m, function, "frame-pointer", "none");
    LLVMAddAttributeAtIndex(
        function, WHOLE_FUNCTION,
        LLVMCreateEnumAttribute(m->context, LLVMGetEnumAttributeKindForName("uwtable", strlen("uwtable")),
                                ASYNCHRONOUS_TABLES));
    ir_rewrite(m, function, restore_printf);
    if (engine != ENGINE_CHECK) ir_rewrite(m, function, divide_safely);
}

void link_into_unit(const module *source, cpu_engine engine, const char *path)
{
    ir unit = open_module(path), code = unit;
    code.module = ir_read_module(&unit, source->device_code);
    if (!code.module) exit(EXIT_FAILURE);
    LLVMSetTarget(code.module, LLVMGetTarget(unit.module));
    LLVMSetDataLayout(code.module, LLVMGetDataLayoutStr(unit.module));
    if (engine != ENGINE_SCALAR) run_passes(&code, "strip-nonlinetable-debuginfo");
    FOR_EACH_FUNCTION (function, code.module)
        if (!LLVMIsDeclaration(function)) fit_function(&code, function, engine);
    place_variables(&code, source, engine);
    if (engine != ENGINE_VECTOR) track_places(&code);

    if (LLVMLinkModules2(unit.module, code.module)) fail("cannot link %s's device code", source->path);
    FOR_EACH_FUNCTION (function, unit.module)
        if (starts_with(ir_name(function), PRIMITIVE) || starts_with(ir_name(function), "gw_impl_thunk_"))
            make_internal(function);
    run_passes(&unit, "globaldce");
    write_bitcode(&unit, path);
    ir_close(&unit);
}

/* Brings clang's device code to the form that every target takes, and refuses by name what none can run. */
#include "cuda/modules.h"

#include <stdlib.h>
#include <string.h>

/* ---- Variables that are not plain memory ---- */

static const char ids[] = "threadIdx blockIdx blockDim gridDim warpSize";

/* Where host code names one, clang defines it as zero. */
static void undefine_ids(const ir *m)
{
    FOR_EACH_GLOBAL (global, m->module)
        if (is_one_of(ir_name(global), ids)) LLVMSetInitializer(global, NULL);
}

static LLVMValueRef lower_ids(const ir *m, const char *name)
{
    static const char *const queries[][2] = {{"threadIdx", PRIMITIVE "local_id"},
                                             {"blockIdx", PRIMITIVE "group_id"},
                                             {"blockDim", PRIMITIVE "full_group_size"},
                                             {"gridDim", PRIMITIVE "num_groups"}};
    if (!is_one_of(name, ids)) return NULL;
    LLVMValueRef copy = ir_slot(m, LLVMArrayType2(m->i32, 3));
    if (strcmp(name, "warpSize") == 0)
        ir_store(m, ir_call(m, ir_pure_function(m, PRIMITIVE "subgroup_size", m->i32, NULL, 0), NULL, 0),
                 copy, 4);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        for (int64_t axis = 0; axis < 3 && strcmp(name, queries[i][0]) == 0; axis++) {
            LLVMValueRef query = ir_pure_function(m, queries[i][1], m->i32, (LLVMTypeRef[]){m->i32}, 1);
            ir_store(m, ir_call(m, query, (LLVMValueRef[]){ir_int(m->i32, axis)}, 1),
                     ir_offset_by(m, copy, 4 * axis), 4);
        }
    }
    return copy;
}

static const char *pointer_name(LLVMValueRef managed)
{
    return format_text("%s.pointer", ir_name(managed));
}

static bool has_no_fixed_address(LLVMValueRef global)
{
    return is_shared_variable(global) || is_managed(global);
}

/* clang makes a constant of a local's first value, even where that points into shared memory. */
static LLVMValueRef copy_table(const ir *m, LLVMValueRef global)
{
    LLVMValueRef value = LLVMGetInitializer(global);
    if (!value || !LLVMIsGlobalConstant(global) || !holds_address(value, has_no_fixed_address)) return NULL;
    LLVMValueRef copy = ir_slot(m, LLVMTypeOf(value));
    if (LLVMGetAlignment(global)) LLVMSetAlignment(copy, LLVMGetAlignment(global));
    ir_write(m, copy, value);
    return copy;
}

static LLVMValueRef lower_variable(const ir *m, LLVMValueRef global)
{
    if (is_managed(global) && !LLVMIsDeclaration(global))
        return ir_load(m, m->pointer,
                       LLVMConstPointerCast(LLVMGetNamedGlobal(m->module, pointer_name(global)), m->pointer),
                       8);
    if (!LLVMIsDeclaration(global)) return NULL;
    if (!is_shared_variable(global)) return lower_ids(m, ir_name(global));
    return ir_call(m, ir_pure_function(m, PRIMITIVE "dynamic_shared", m->pointer, NULL, 0), NULL, 0);
}

/* Each managed variable gives way to a pointer of its name, which the runtime sets. */
static void add_managed_pointers(const ir *m)
{
    FOR_EACH_GLOBAL (global, m->module) {
        if (!is_managed(global) || LLVMIsDeclaration(global)) continue;
        LLVMValueRef pointer = LLVMAddGlobalInAddressSpace(m->module, m->pointer, pointer_name(global), 1);
        LLVMSetInitializer(pointer, LLVMConstNull(m->pointer));
        LLVMSetExternallyInitialized(pointer, true);
        LLVMSetAlignment(pointer, 8);
    }
}

static void drop_managed_variables(const ir *m)
{
    FOR_EACH_GLOBAL (global, m->module) {
        if (!is_managed(global) || LLVMIsDeclaration(global)) continue;
        const char *const name = format_text("%s", ir_name(global));
        LLVMValueRef pointer = LLVMGetNamedGlobal(m->module, pointer_name(global));
        set_name(global, format_text("%s.managed", name));
        make_internal(global);
        set_name(pointer, name);
    }
}

/* ---- Calls ---- */

static bool is_maths(const char *name)
{
    static const char functions[] = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf "
                                    "erfc exp exp10 exp2 expm1 fabs "
                                    "fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma "
                                    "llrint llround log log10 log1p "
                                    "log2 logb lrint lround modf nan nearbyint nextafter pow remainder "
                                    "remquo rint round scalbln scalbn sin "
                                    "sinh sqrt tan tanh tgamma trunc y0 y1 yn";
    return is_one_of(name, functions) ||
           (ends_with(name, "f") && is_one_of(copy_text(name, strlen(name) - 1), functions));
}

#define TEXTURE_HANDLE "llvm.nvvm.texsurf.handle.internal"

static const char elsewhere[] = "if another file defines it, compile both with -rdc=true or -fgpu-rdc";

/* NULL for a call that can be lowered, and for any other instruction. */
static const char *reason_to_refuse(const ir *m, LLVMValueRef call)
{
    if (!LLVMIsACallInst(call)) return NULL;
    LLVMValueRef callee = LLVMGetCalledValue(call);
    const char *const name = ir_callee_name(call);
    if (LLVMIsAInlineAsm(callee)) {
        size_t length = 0;
        LLVMGetInlineAsmAsmString(callee, &length);
        return length || LLVMTypeOf(call) != m->none
                   ? "inline PTX or assembly is not supported; write this in C++ under #ifdef __GRIDWORK__"
                   : NULL;
    }
    if (starts_with(name, "llvm.nvvm.") && !starts_with(name, TEXTURE_HANDLE))
        return format_text("NVIDIA's builtin %s is not supported", name + strlen("llvm."));
    if (*name && LLVMIsDeclaration(callee) && !starts_with(name, "llvm.") && !starts_with(name, PRIMITIVE) &&
        !is_maths(name) && strcmp(name, "vprintf") != 0)
        return format_text("device code calls %s, which it does not define; %s", ir_readable(name),
                           elsewhere);
    return NULL;
}

static void lower_call(const ir *m, LLVMValueRef call)
{
    const char *const reason = reason_to_refuse(m, call);
    if (reason) refuse(m, call, reason);
    if (LLVMIsACallInst(call) && LLVMIsAInlineAsm(LLVMGetCalledValue(call))) {
        call_named(m, PRIMITIVE "fence_group", m->none, NULL, 0); /* it only holds the compiler back */
        LLVMInstructionEraseFromParent(call);
    } else if (ir_calls(call, TEXTURE_HANDLE)) {
        ir_replace(call, ir_load(m, m->i64, LLVMConstPointerCast(LLVMGetOperand(call, 0), m->pointer), 8));
    }
}

/* The asserts that are kept in spite of NDEBUG may be all that needs what is missing. */
static void drop_asserts_if_refused(const ir *m)
{
    LLVMValueRef is_checked = LLVMGetNamedFunction(m->module, PRIMITIVE "is_checked");
    if (!is_checked) return;
    bool is_refused = false;
    FOR_EACH_GLOBAL (global, m->module) is_refused |= LLVMIsDeclaration(global);
    FOR_EACH_FUNCTION (function, m->module)
        FOR_EACH_INSTRUCTION (call, function) is_refused |= reason_to_refuse(m, call) != NULL;
    if (!is_refused) return;
    while (LLVMGetFirstUse(is_checked))
        ir_replace(LLVMGetUser(LLVMGetFirstUse(is_checked)), ir_int(m->i32, 0));
    run_passes(m, "function(instsimplify,simplifycfg),globaldce");
}

/* For clang's target a struct is returned as one value, and stored as whole members. LLVM takes that apart
 * into numbers only where all of it goes to a local. */
static void copy_returned_struct(const ir *m, LLVMValueRef store)
{
    LLVMValueRef value = LLVMIsAStoreInst(store) ? LLVMGetOperand(store, 0) : NULL;
    if (!value || !ir_is_aggregate(value)) return;
    LLVMValueRef whole = LLVMIsAExtractValueInst(value) ? LLVMGetOperand(value, 0) : value;
    if (!LLVMIsACallInst(whole)) return;
    LLVMValueRef copy = ir_slot(m, LLVMTypeOf(whole));
    ir_write(m, copy, whole);
    if (value != whole)
        copy = LLVMBuildStructGEP2(m->builder, LLVMTypeOf(whole), copy, *LLVMGetIndices(value), "");
    LLVMBuildMemCpy(m->builder, LLVMGetOperand(store, 1), LLVMGetAlignment(store), copy,
                    LLVMABIAlignmentOfType(m->data, LLVMTypeOf(value)),
                    ir_int(m->i64, (int64_t)LLVMABISizeOfType(m->data, LLVMTypeOf(value))));
    LLVMInstructionEraseFromParent(store);
}

/* C++ leaves a shift by the width or more undefined, and programs rely on what NVIDIA's GPUs give. */
static void clamp_shift(const ir *m, LLVMValueRef shift)
{
    const LLVMOpcode operation = LLVMGetInstructionOpcode(shift);
    if (operation != LLVMShl && operation != LLVMLShr && operation != LLVMAShr) return;
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    if (LLVMIsConstant(count) || ir_is_vector(shift)) return;
    LLVMBuilderRef b = m->builder;
    LLVMValueRef last = ir_int(LLVMTypeOf(shift), LLVMGetIntTypeWidth(LLVMTypeOf(shift)) - 1);
    LLVMValueRef fits = LLVMBuildICmp(b, LLVMIntULE, count, last, SHIFT_FITS);
    if (operation == LLVMAShr) count = LLVMBuildSelect(b, fits, count, last, "");
    LLVMValueRef result =
        LLVMBuildBinOp(b, operation, LLVMGetOperand(shift, 0), LLVMBuildAnd(b, count, last, ""), "");
    ir_replace(shift, operation == LLVMAShr
                          ? result
                          : LLVMBuildSelect(b, fits, result, LLVMConstNull(LLVMTypeOf(shift)), ""));
}

static void refuse_leftover(LLVMValueRef global)
{
    if (LLVMIsDeclaration(global))
        fail("device code uses the variable %s, which it does not define; %s", ir_readable(ir_name(global)),
             elsewhere);
    if (holds_address(LLVMGetInitializer(global), has_no_fixed_address))
        fail("the variable %s cannot be initialised with the address of a __shared__ or __managed__ one",
             variable_name(global));
}

/* Only the check device's bridge does anything about an index out of bounds. */
static void redirect_bounds_checks(const ir *m)
{
    LLVMValueRef handler = LLVMGetNamedFunction(m->module, "__ubsan_handle_out_of_bounds");
    if (!handler) return;
    set_name(handler, PRIMITIVE "bad_index");
    for (LLVMUseRef use = LLVMGetFirstUse(handler); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef record = LLVMGetOperand(LLVMGetUser(use), 0);
        LLVMSetGlobalConstant(LLVMIsAConstantExpr(record) ? LLVMGetOperand(record, 0) : record, true);
    }
}

void lower_device_code(const ir *m, bool is_hip)
{
    redirect_bounds_checks(m);
    undefine_ids(m);
    add_managed_pointers(m);
    lower_variables(m, copy_table);
    lower_variables(m, lower_variable);
    drop_managed_variables(m);
    make_calls_direct(m);
    run_passes(m, "globaldce");
    FOR_EACH_FUNCTION (function, m->module) {
        ir_rewrite(m, function, return_at_end);
        ir_rewrite(m, function, copy_returned_struct);
        if (!is_hip && !is_defined_in(function, "/include/gridwork/")) ir_rewrite(m, function, clamp_shift);
    }
    drop_asserts_if_refused(m);
    FOR_EACH_FUNCTION (function, m->module) ir_rewrite(m, function, lower_call);
    FOR_EACH_GLOBAL (global, m->module) refuse_leftover(global);
}

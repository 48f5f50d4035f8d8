/* Reads the device passes' bitcode into the same model as a kernel file. */
#include "cuda/modules.h"

#include "cpu/vectorizer/prepare/prepare.h"
#include "support/workspace.h"

#include <ctype.h>
#include <inttypes.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

/* ---- What clang's marks say ---- */

static bool is_kernel(const ir *m, LLVMValueRef function)
{
    if (LLVMIsDeclaration(function)) return false;
    if (LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv) return true;
    /* Before LLVM 20, a list names them. */
    const unsigned count = LLVMGetNamedMetadataNumOperands(m->module, "nvvm.annotations");
    LLVMValueRef *const marks = NEW(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(m->module, "nvvm.annotations", marks);
    for (unsigned i = 0; i < count; i++)
        if (LLVMGetOperand(marks[i], 0) == function) return true;
    return false;
}

static LLVMValueRef initializer_behind(LLVMValueRef address)
{
    return LLVMGetInitializer(LLVMIsAConstantExpr(address) ? LLVMGetOperand(address, 0) : address);
}

/* Each annotation is {function, name, file, line, arguments}; see runtime/language.h. */
static gw_declared_limits read_limits(const ir *m, LLVMValueRef function, bool is_hip)
{
    enum { MOST_RESIDENT_GROUPS = 64 };
    gw_declared_limits limits = {0};
    LLVMValueRef list = LLVMGetNamedGlobal(m->module, "llvm.global.annotations");
    for (unsigned i = 0; list && i < (unsigned)LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
        LLVMValueRef mark = LLVMGetOperand(LLVMGetInitializer(list), i);
        if (LLVMGetOperand(mark, 0) != function) continue;
        const char *const name = LLVMGetAsString(initializer_behind(LLVMGetOperand(mark, 1)), &(size_t){0});
        if (!starts_with(name, "gw.")) continue;
        uint32_t values[3] = {0};
        for (unsigned j = 0; j < COUNT_OF(values); j++) {
            LLVMValueRef value = LLVMGetAggregateElement(initializer_behind(LLVMGetOperand(mark, 4)), j);
            if (value && LLVMIsAConstantInt(value)) values[j] = (uint32_t)LLVMConstIntGetZExtValue(value);
        }
        if (strcmp(name, "gw.bounds") == 0) {
            limits.max_group_items =
                values[0] < GW_IMPL_MAX_GROUP_ITEMS ? values[0] : GW_IMPL_MAX_GROUP_ITEMS;
            /* HIP's second bound counts waves, not groups. */
            if (!is_hip)
                limits.min_resident_groups =
                    values[1] < MOST_RESIDENT_GROUPS ? values[1] : MOST_RESIDENT_GROUPS;
        } else {
            for (size_t axis = 0; axis < 3; axis++) limits.group_size[axis] = values[axis] ? values[axis] : 1;
        }
    }
    if (LLVMGetNamedFunction(m->module, "gw_impl_constant_warp")) limits.subgroup_size = 64;
    return limits;
}

/* ---- Kernels ---- */

static LLVMAttributeRef parameter_attribute(LLVMValueRef function, unsigned parameter, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, parameter + 1,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

static const char *parameter_name(LLVMValueRef function, unsigned index)
{
    char *const name = format_text("%s", ir_name(LLVMGetParam(function, index)));
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    return *name ? name : format_text("unnamed_%u", index + 1);
}

/* The text gets a type with each argument's layout. */
static argument read_argument(const ir *m, LLVMValueRef function, unsigned index, module *result)
{
    LLVMAttributeRef by_value = parameter_attribute(function, index, "byval");
    LLVMTypeRef type =
        by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(LLVMGetParam(function, index));
    argument a = {.name = parameter_name(function, index),
                  .type_before = "void *",
                  .type_after = "",
                  .bytes = (uint32_t)LLVMABISizeOfType(m->data, type),
                  .alignment = by_value ? (uint32_t)LLVMGetEnumAttributeValue(
                                              parameter_attribute(function, index, "align"))
                                        : LLVMABIAlignmentOfType(m->data, type)};
    if (type == m->pointer) {
        a.flags = GW_ARGUMENT_POINTER |
                  (parameter_attribute(function, index, "noalias") ? GW_ARGUMENT_RESTRICT : 0);
    } else if (a.bytes == a.alignment && a.bytes <= sizeof(uint64_t)) {
        a.type_before = format_text("uint%" PRIu32 "_t ", 8 * a.bytes);
    } else {
        a.type_before = format_text("gw_impl_bytes_%" PRIu32 "_%" PRIu32 " ", a.bytes, a.alignment);
        list_add_once(&result->type_headers, format_text("typedef struct __attribute__((aligned(%" PRIu32
                                                         "))) { char bytes[%" PRIu32 "]; } %s;",
                                                         a.alignment, a.bytes, a.type_before));
    }
    return a;
}

static void lay_out_arguments(kernel *k)
{
    uint64_t end = 0;
    k->argument_alignment = 1;
    for (argument *a = k->arguments; a < k->arguments + k->argument_count; a++) {
        a->offset = (uint32_t)align_up(end, a->alignment);
        end = (uint64_t)a->offset + a->bytes;
        if (a->alignment > k->argument_alignment) k->argument_alignment = a->alignment;
    }
    end = align_up(end, k->argument_alignment);
    if (end > GW_MAX_ARGUMENT_BYTES || k->argument_count > GW_MAX_ARGUMENTS)
        fail_at(k->where,
                "kernel '%s' has %zu arguments of %" PRIu64
                " bytes; the limits are %d and %d, so pass them in global memory",
                k->shown_name, k->argument_count, end, GW_MAX_ARGUMENTS, GW_MAX_ARGUMENT_BYTES);
    k->argument_bytes = (uint32_t)end;
}

static const char *thunk_name(const kernel *k)
{
    return format_text("gw_impl_thunk_%zu", k->first_variant);
}

/* A function that takes a pointer to each argument, which every target's C passes alike. Gives its lines for
 * the text. */
static const char *add_thunk(const ir *m, LLVMValueRef function, const kernel *k)
{
    const unsigned count = LLVMCountParams(function);
    LLVMTypeRef *const types = NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) types[i] = m->pointer;
    const char *const name = thunk_name(k);
    LLVMValueRef thunk = ir_add_function(m, name, m->none, types, count), *const arguments =
                                                                              NEW(LLVMValueRef, count);
    ir_add_attribute(m, thunk, WHOLE_FUNCTION, "alwaysinline");
    ir_add_attribute(m, thunk, WHOLE_FUNCTION, "convergent");
    ir_move_to(m, LLVMAppendBasicBlockInContext(m->context, thunk, ""));
    string_list declared = {0}, named = {0}, passed = {0};
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = LLVMGetParam(thunk, i);
        if (!parameter_attribute(function, i, "byval"))
            arguments[i] =
                ir_load(m, LLVMTypeOf(LLVMGetParam(function, i)), arguments[i], k->arguments[i].alignment);
        list_add(&declared, "const void *");
        list_add(&named, format_text("a%u", i));
        list_add(&passed, format_text("(const void *)&(a%u)", i));
    }
    call_defined(m, function, arguments);
    LLVMBuildRetVoid(m->builder);
    return format_text("GW_IMPL_LINKED void %s(%s);\n#define %s(%s) %s(%s)\n", name,
                       count ? join_list(&declared, ", ") : "void", k->variants->function,
                       join_list(&named, ", "), name, join_list(&passed, ", "));
}

static const char *add_kernel(const ir *m, LLVMValueRef function, bool is_hip, module *result)
{
    const size_t index = result->variant_count++;
    kernel *const k = APPEND(result->kernels, result->kernel_count);
    *k = (kernel){.name = symbol_key(ir_name(function)),
                  .shown_name = format_text("%s", ir_name(function)),
                  .where = {result->path, 1},
                  .arguments = NEW(argument, LLVMCountParams(function)),
                  .argument_count = LLVMCountParams(function),
                  .variants = NEW(variant, 1),
                  .variant_count = 1,
                  .first_variant = index};
    *k->variants = (variant){.function = format_text("gw_impl_call_%zu", index),
                             .entry = k->name,
                             .params = "",
                             .limits = read_limits(m, function, is_hip)};
    for (unsigned i = 0; i < k->argument_count; i++) k->arguments[i] = read_argument(m, function, i, result);
    describe_kernel(function, k);
    lay_out_arguments(k);
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    ir_remove_attribute(function, WHOLE_FUNCTION, "noinline");
    return add_thunk(m, function, k);
}

/* The library finds a file's variables through one of its kernels. */
static LLVMValueRef add_empty_function(const ir *m)
{
    LLVMValueRef function = ir_add_function(m, "gw_impl_variables", m->none, NULL, 0);
    ir_move_to(m, LLVMAppendBasicBlockInContext(m->context, function, ""));
    LLVMBuildRetVoid(m->builder);
    return function;
}

/* ---- Variables ---- */

static bool is_for_host(LLVMValueRef global)
{
    return !is_shared_variable(global) && (LLVMIsExternallyInitialized(global) || is_managed(global));
}

static void list_variables(const ir *m, module *result)
{
    string_list names = {0};
    FOR_EACH_GLOBAL (global, m->module) {
        if (is_shared_variable(global) || (LLVMIsGlobalConstant(global) && !is_for_host(global))) continue;
        const char *const own = variable_name(global), *name = own;
        for (unsigned namesakes = 2; !list_add_once(&names, name); namesakes++)
            name = format_text("%s#%u", own, namesakes);
        const char *const symbol = symbol_key(ir_name(global));
        *APPEND(result->variables, result->variable_count) =
            (gw_variable){name, symbol, .bytes = LLVMABISizeOfType(m->data, LLVMGlobalGetValueType(global))};
        make_internal(global);
        LLVMSetLinkage(global, LLVMExternalLinkage);
        LLVMSetGlobalConstant(global, false);
        LLVMSetExternallyInitialized(global, true);
        set_name(global, symbol);
    }
}

/* ---- The module ---- */

static void rename_static(const ir *m, LLVMValueRef global, const char *id)
{
    const char *const name = format_text("%s", ir_name(global)), *const own = name_in_file(name, id);
    if (own == name) return;
    /* clang adds the suffix on finding that the host uses a variable, which may be after a kernel has. */
    const char *const suffix = strstr(name, "__static__");
    LLVMValueRef early =
        suffix ? LLVMGetNamedGlobal(m->module, copy_text(name, (size_t)(suffix - name))) : NULL;
    if (early && LLVMIsDeclaration(early)) LLVMReplaceAllUsesWith(early, global);
    set_name(global, own);
    LLVMSetComdat(global, NULL);
}

void rename_statics(const char *bitcode, const char *id)
{
    ir m = open_module(bitcode);
    FOR_EACH_FUNCTION (function, m.module) rename_static(&m, function, id);
    FOR_EACH_GLOBAL (global, m.module) rename_static(&m, global, id);
    write_bitcode(&m, bitcode);
    ir_close(&m);
}

static ir link_bitcodes(const string_list *paths)
{
    const ir m = open_module(paths->items[0]);
    for (size_t i = 1; i < paths->count; i++) {
        LLVMModuleRef part = ir_read_module(&m, paths->items[i]);
        if (!part || LLVMLinkModules2(m.module, part)) exit(EXIT_FAILURE);
    }
    return m;
}

/* Leaves the kernels' thunks and what the host can name as the only roots. */
static void drop_unreachable(const ir *m)
{
    FOR_EACH_FUNCTION (function, m->module) {
        if (!LLVMIsDeclaration(function) && !starts_with(ir_name(function), "gw_impl_thunk_"))
            make_internal(function);
        LLVMRemoveStringAttributeAtIndex(function, WHOLE_FUNCTION, "target-cpu", strlen("target-cpu"));
        LLVMRemoveStringAttributeAtIndex(function, WHOLE_FUNCTION, "target-features",
                                         strlen("target-features"));
    }
    FOR_EACH_GLOBAL (global, m->module) {
        if (starts_with(ir_name(global), "llvm.")) {
            LLVMDeleteGlobal(global);
        } else if (!LLVMIsDeclaration(global)) {
            make_internal(global);
            if (is_for_host(global)) LLVMSetLinkage(global, LLVMExternalLinkage);
        }
    }
    run_passes(m, "globaldce");
}

/* LLVM-C cannot erase a list, but can empty its entries. */
static void forget_kernels(const ir *m)
{
    const unsigned count = LLVMGetNamedMetadataNumOperands(m->module, "nvvm.annotations");
    LLVMValueRef *const marks = NEW(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(m->module, "nvvm.annotations", marks);
    for (unsigned i = 0; i < count; i++) LLVMReplaceMDNodeOperandWith(marks[i], 0, NULL);
}

module read_device_code(const string_list *bitcodes, const char *path, const char *id, bool is_hip,
                        bool has_debug_info)
{
    ir m = link_bitcodes(bitcodes);
    if (!path) path = format_text("%s", LLVMGetSourceFileName(m.module, &(size_t){0}));
    module result = {.path = path,
                     .id = id,
                     .device_code = workspace_path("neutral.bc"),
                     .fixed_warp_size = is_hip ? 0 : 32};
    list_add(&result.type_headers, "#include <stdint.h>");
    string_list calls = {0};
    FOR_EACH_FUNCTION (function, m.module)
        if (is_kernel(&m, function)) list_add(&calls, add_kernel(&m, function, is_hip, &result));
    if (!result.kernel_count) list_add(&calls, add_kernel(&m, add_empty_function(&m), is_hip, &result));
    forget_kernels(&m);
    drop_unreachable(&m);
    lower_device_code(&m, is_hip);
    const function_set grid_users = find_callers(&m, PRIMITIVE "use_grid");
    for (kernel *k = result.kernels; k < result.kernels + result.kernel_count; k++)
        k->is_cooperative = is_in_set(&grid_users, LLVMGetNamedFunction(m.module, thunk_name(k)));
    list_variables(&m, &result);
    amend_module_conversions(&m, !is_hip);
    if (!has_debug_info) run_passes(&m, "strip-nonlinetable-debuginfo");
    write_bitcode(&m, result.device_code);
    ir_close(&m);
    result.text =
        format_text("#define GW_IMPL_PORTED\n#include <gridwork/kernel/bridge.h>\n%s\n%s#line 1 \"<gwcc>\"\n",
                    join_list(&result.type_headers, "\n"), join_list(&calls, ""));
    return result;
}

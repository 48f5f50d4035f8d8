/* Where pointers come from, and what else every step needs. */
#include "instrument.h"

#include <search.h>
#include <string.h>

static LLVMOpcode operation_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value)  ? LLVMGetConstOpcode(value)
           : LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value)
                                       : LLVMUnreachable;
}

static void add_offset(const ir *m, LLVMValueRef step, rooted_pointer *found)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    for (unsigned i = 1; found->is_offset_known && i < (unsigned)LLVMGetNumOperands(step); i++) {
        found->is_offset_known = LLVMIsAConstantInt(LLVMGetOperand(step, i));
        if (!found->is_offset_known) return;
        const uint64_t index = (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(step, i));
        const bool is_member = i > 1 && ir_has_kind(type, LLVMStructTypeKind);
        const uint64_t to_member = is_member ? LLVMOffsetOfElement(m->data, type, (unsigned)index) : 0;
        if (i > 1)
            type = is_member ? LLVMStructGetTypeAtIndex(type, (unsigned)index) : LLVMGetElementType(type);
        found->offset = (int64_t)((uint64_t)found->offset +
                                  (is_member ? to_member : index * LLVMABISizeOfType(m->data, type)));
    }
}

rooted_pointer trace_pointer(const ir *m, LLVMValueRef pointer)
{
    rooted_pointer found = {pointer, .is_offset_known = true};
    for (;; found.root = LLVMGetOperand(found.root, 0)) {
        const LLVMOpcode operation = operation_of(found.root);
        if (operation == LLVMGetElementPtr)
            add_offset(m, found.root, &found);
        else if (operation != LLVMAddrSpaceCast && !ir_calls(found.root, "llvm.threadlocal.address"))
            return found;
    }
}

enum { MAX_ROOTS = 32 };

typedef struct root_set {
    LLVMValueRef all[MAX_ROOTS]; /* with the phis and selects on the way */
    size_t count;
} root_set;

static bool is_choice(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

/* False where there are too many. */
static bool add_roots(const ir *m, LLVMValueRef pointer, root_set *roots)
{
    LLVMValueRef root = trace_pointer(m, pointer).root;
    for (size_t i = 0; i < roots->count; i++)
        if (roots->all[i] == root) return true;
    if (roots->count == MAX_ROOTS) return false;
    roots->all[roots->count++] = root;
    for (unsigned i = !LLVMIsAPHINode(root); is_choice(root) && i < (unsigned)LLVMGetNumOperands(root); i++)
        if (!add_roots(m, LLVMGetOperand(root, i), roots)) return false;
    return true;
}

LLVMValueRef base_pointer(const ir *m, LLVMValueRef pointer)
{
    root_set roots = {.count = 0};
    LLVMValueRef variable = NULL;
    bool is_one = add_roots(m, pointer, &roots);
    for (size_t i = 0; is_one && i < roots.count; i++) {
        if (is_choice(roots.all[i])) continue;
        is_one = !variable && size_of_variable(m, roots.all[i]) > 0;
        variable = roots.all[i];
    }
    return is_one && variable ? variable : roots.all[0];
}

static bool is_parameter_of_body(LLVMValueRef value, unsigned index)
{
    LLVMValueRef function = LLVMIsAArgument(value) ? LLVMGetParamParent(value) : NULL;
    return function && starts_with(ir_name(function), BODY) && LLVMGetParam(function, index) == value;
}

static bool is_arguments(LLVMValueRef root)
{
    return is_parameter_of_body(root, 0);
}

static LLVMValueRef loaded_from(const ir *m, LLVMValueRef value)
{
    return LLVMIsALoadInst(value) ? trace_pointer(m, LLVMGetOperand(value, 0)).root : NULL;
}

bool is_gridworks_data(const ir *m, LLVMValueRef root)
{
    if (LLVMIsAGlobalVariable(root))
        return starts_with(ir_name(root), "_ZGV") ||
               (!LLVMIsGlobalConstant(root) && starts_with(name_of_object(root), "gw_impl_"));
    if (is_arguments(root) || starts_with(ir_name(root), GIVEN_BY_VALUE)) return true;
    while (loaded_from(m, root)) root = loaded_from(m, root);
    return is_parameter_of_body(root, 1) ||
           (LLVMIsAGlobalVariable(root) && strstr(ir_name(root), "gw_impl_engine_item"));
}

bool has_known_source(const ir *m, LLVMValueRef pointer, bool may_be_private)
{
    root_set roots = {.count = 0};
    bool is_known = add_roots(m, pointer, &roots);
    for (size_t i = 0; is_known && i < roots.count; i++) {
        LLVMValueRef root = roots.all[i], home = loaded_from(m, root);
        is_known = is_choice(root) || LLVMIsAGlobalVariable(root) || LLVMIsNull(root) ||
                   (may_be_private && LLVMIsAAllocaInst(root)) ||
                   (home && (is_arguments(home) || strcmp(ir_name(home), HELPER "link") == 0));
    }
    return is_known;
}

uint64_t traits_of_write(const ir *m, LLVMValueRef pointer)
{
    root_set roots = {.count = 0};
    if (!has_known_source(m, pointer, true) || !add_roots(m, pointer, &roots))
        return GW_CHECK_WRITES_ANYWHERE;
    uint64_t traits = 0;
    for (size_t i = 0; i < roots.count; i++) {
        if (!LLVMIsALoadInst(roots.all[i])) continue;
        const rooted_pointer home = trace_pointer(m, LLVMGetOperand(roots.all[i], 0));
        const uint64_t word = (uint64_t)home.offset / sizeof(void *);
        if (is_arguments(home.root))
            traits |= home.is_offset_known && home.offset % (int64_t)sizeof(void *) == 0 &&
                              word < GW_CHECK_TRACED_WORDS
                          ? UINT64_C(1) << GW_CHECK_FIRST_WORD_SHIFT << word
                          : GW_CHECK_WRITES_ANYWHERE;
    }
    return traits;
}

uint64_t size_of_variable(const ir *m, LLVMValueRef root)
{
    if (LLVMIsAGlobalVariable(root) && LLVMTypeIsSized(LLVMGlobalGetValueType(root)))
        return LLVMABISizeOfType(m->data, LLVMGlobalGetValueType(root));
    if (!LLVMIsAAllocaInst(root) || !LLVMIsAConstantInt(LLVMGetOperand(root, 0))) return 0;
    return LLVMABISizeOfType(m->data, LLVMGetAllocatedType(root)) *
           LLVMConstIntGetZExtValue(LLVMGetOperand(root, 0));
}

/* The host may call a kernel's variable anything, so a whole program's comes with its name. */
const char *name_of_object(LLVMValueRef variable)
{
    const char *const symbol = ir_name(variable);
    if (LLVMIsAAllocaInst(variable)) {
        const char *const name = copy_text(symbol, strcspn(symbol, "."));
        return is_one_of(name, "agg ref tmp coerce retval byval-temp indirect-arg-temp") ? "" : name;
    }
    const char *const section = LLVMGetSection(variable);
    if (section && starts_with(section, DESCRIPTION)) return section + strlen(DESCRIPTION) + 1;
    if (LLVMGetLinkage(variable) == LLVMPrivateLinkage || !*symbol) return "";
    const char *const name = name_in_source(symbol);
    /* A ported file's unnamed namespace has been given a name. */
    return starts_with(name, "_Z") ? replace_first(ir_readable(name), "gw_impl_unnamed::", "") : name;
}

/* ---- Calls and maps ---- */

typedef struct map_entry {
    LLVMValueRef key;
    void *value;
} map_entry;

static int compare_entries(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)((const map_entry *)left)->key,
                    b = (uintptr_t)((const map_entry *)right)->key;
    return (a > b) - (a < b);
}

void **slot_of(void **map, LLVMValueRef key)
{
    const map_entry wanted = {.key = key};
    map_entry **node = tfind(&wanted, map, compare_entries);
    if (!node) node = tsearch(memcpy(NEW(map_entry, 1), &wanted, sizeof wanted), map, compare_entries);
    if (!node) fail("out of memory");
    return &(*node)->value;
}

bool is_instrumented(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && !starts_with(ir_name(function), HELPER) &&
           strcmp(ir_name(function), "__ubsan_handle_out_of_bounds") != 0;
}

LLVMValueRef number(const ir *m, uint64_t value)
{
    return LLVMConstInt(m->i64, value, false);
}

LLVMValueRef call_helper(const ir *m, const char *name, LLVMValueRef *arguments, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (ir_has_kind(LLVMTypeOf(arguments[i]), LLVMIntegerTypeKind))
            arguments[i] = LLVMBuildIntCast2(m->builder, arguments[i], m->i64, false, "");
    return ir_call(m, LLVMGetNamedFunction(m->module, name), arguments, count);
}

LLVMValueRef link_field(const ir *m, size_t offset)
{
    return ir_offset_by(m, LLVMGetNamedGlobal(m->module, HELPER "link"), (int64_t)offset);
}

LLVMValueRef load_from_link(const ir *m, size_t offset)
{
    return ir_load(m, m->pointer, link_field(m, offset), sizeof(void *));
}

bool calls_hook(const ir *m, LLVMValueRef call, size_t offset)
{
    LLVMValueRef callee = LLVMIsACallInst(call) ? LLVMGetCalledValue(call) : NULL;
    if (!callee || !LLVMIsALoadInst(callee)) return false;
    const rooted_pointer home = trace_pointer(m, LLVMGetOperand(callee, 0));
    return strcmp(ir_name(home.root), HELPER "link") == 0 && home.offset == (int64_t)offset;
}

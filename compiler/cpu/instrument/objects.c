/* The tables that tell the check device of a module's variables. */
#include "instrument.h"

#include <string.h>

enum { SHARED_ALIGNMENT = 16, LEAST_MARGIN = 4096 };

LLVMValueRef add_name(instrumenter *self, const char *name)
{
    const size_t bytes = strlen(name) + 1;
    const char *const known = self->names ? memmem(self->names, self->names_bytes, name, bytes) : NULL;
    if (known) return number(self->m, (uint64_t)(known - self->names));
    for (size_t i = 0; i < bytes; i++) *APPEND(self->names, self->names_bytes) = name[i];
    return number(self->m, self->names_bytes - bytes);
}

void describe_variable(LLVMValueRef global, const char *name, bool is_hosts)
{
    LLVMSetSection(global, format_text(DESCRIPTION "%c%s", is_hosts ? 'h' : 'v', name));
}

/* Each annotation starts {variable, text}; see port/qualifiers.h. */
void read_annotations(const ir *m)
{
    LLVMValueRef list = LLVMGetNamedGlobal(m->module, "llvm.global.annotations");
    if (!list) return;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
        LLVMValueRef mark = LLVMGetOperand(LLVMGetInitializer(list), i), global = LLVMGetOperand(mark, 0);
        const char *const text = LLVMGetAsString(LLVMGetInitializer(LLVMGetOperand(mark, 1)), &(size_t){0});
        if (strcmp(text, "gw.constant") == 0) describe_variable(global, name_of_object(global), true);
    }
    LLVMDeleteGlobal(list);
}

uint64_t code_field(const ir *m, LLVMValueRef body, unsigned field, uint64_t added)
{
    LLVMValueRef code = LLVMGetNamedGlobal(m->module, ir_name(body) + strlen(BODY));
    LLVMValueRef old = LLVMGetInitializer(code), fields[CODE_FIELDS];
    for (unsigned i = 0; i < CODE_FIELDS; i++) fields[i] = LLVMGetOperand(old, i);
    const uint64_t value = LLVMConstIntGetZExtValue(fields[field]) | added;
    fields[field] = number(m, value);
    LLVMSetInitializer(code, LLVMConstNamedStruct(LLVMTypeOf(old), fields, CODE_FIELDS));
    return value;
}

/* Puts a plain variable with unused bytes round it in the place of a shared one, and gives its start. */
static LLVMValueRef add_margins(const ir *m, LLVMValueRef shared, uint64_t bytes, uint64_t margin)
{
    LLVMTypeRef type = LLVMArrayType2(m->i8, bytes + 2 * margin);
    LLVMValueRef padded = LLVMAddGlobal(m->module, type, format_text("%s.padded", ir_name(shared)));
    make_internal(padded);
    LLVMSetInitializer(padded, LLVMConstNull(type));
    LLVMSetAlignment(padded, LLVMGetAlignment(shared) > SHARED_ALIGNMENT ? LLVMGetAlignment(shared)
                                                                         : SHARED_ALIGNMENT);
    LLVMValueRef start = LLVMConstGEP2(m->i8, padded, (LLVMValueRef[]){number(m, margin)}, 1);
    LLVMReplaceAllUsesWith(shared, start);
    LLVMDeleteGlobal(shared);
    return start;
}

/* NULL for what is not the user's. */
static LLVMValueRef entry_for(instrumenter *self, LLVMValueRef global)
{
    const ir *const m = self->m;
    const uint64_t bytes = size_of_variable(m, global);
    const char *const section = LLVMGetSection(global);
    const bool is_described = section && starts_with(section, DESCRIPTION);
    const bool is_shared = LLVMIsThreadLocal(global);
    const gw_check_storage storage = is_shared                      ? GW_CHECK_SHARED
                                     : LLVMIsGlobalConstant(global) ? GW_CHECK_CONSTANT
                                     : is_described && section[strlen(DESCRIPTION)] == 'h'
                                         ? GW_CHECK_HOSTS_VARIABLE
                                         : GW_CHECK_VARIABLE;
    const char *const name = format_text("%s", name_of_object(global));
    const bool is_listed = bytes > 0 && !is_gridworks_data(m, global) && !starts_with(name, "gw_impl_") &&
                           !starts_with(ir_name(global), "llvm.") &&
                           LLVMGetLinkage(global) != LLVMPrivateLinkage &&
                           (is_described || !LLVMIsDeclaration(global));
    if (is_described) LLVMSetSection(global, "");
    LLVMSetThreadLocal(global, false);
    if (!is_listed) return NULL;

    LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr); /* a linker would let equal constants overlap */
    const uint64_t step = LLVMGetAlignment(global) > LEAST_MARGIN ? LLVMGetAlignment(global) : LEAST_MARGIN;
    const uint64_t margin = is_shared ? align_up(bytes + 1, step) : 0;
    LLVMValueRef fields[] = {is_shared ? add_margins(m, global, bytes, margin) : global, number(m, bytes),
                             number(m, margin), add_name(self, name), number(m, storage)};
    return LLVMConstStructInContext(m->context, fields, COUNT_OF(fields), false);
}

static void define(const ir *m, const char *name, LLVMValueRef value)
{
    LLVMValueRef table = replace_variable(m, LLVMGetNamedGlobal(m->module, name), value);
    LLVMSetGlobalConstant(table, true);
    LLVMSetAlignment(table, sizeof(uint64_t));
    make_internal(table);
}

void define_tables(instrumenter *self)
{
    const ir *const m = self->m;
    LLVMValueRef *globals = NULL, *entries = NULL;
    size_t global_count = 0, count = 0;
    FOR_EACH_GLOBAL (global, m->module) *APPEND(globals, global_count) = global;
    for (size_t i = 0; i < global_count; i++) {
        LLVMValueRef entry = entry_for(self, globals[i]);
        if (entry) *APPEND(entries, count) = entry;
    }
    LLVMTypeRef fields[] = {m->pointer, m->i64, m->i64, m->i64, m->i64};
    LLVMTypeRef type = LLVMStructTypeInContext(m->context, fields, COUNT_OF(fields), false);
    *APPEND(entries, count) = LLVMConstNull(type);
    define(m, HELPER "objects", LLVMConstArray2(type, entries, count));
    add_name(self, "");
    define(m, HELPER "names",
           LLVMConstStringInContext(m->context, self->names, (unsigned)self->names_bytes, true));
}

/* Builds the check device's code with the C compiler's sanitizers; see kernel/cpu_check.h. */
#include "cpu/engines.h"

#include "support/workspace.h"

#include <gridwork/kernel/check_abi.h>
#include <string.h>

/* ---- Compiling ---- */

/* An optimiser would merge, copy, move and drop accesses and barriers, and each must stay as it was written.
 */
static void add_code_flags(const string_list *flags, string_list *command)
{
    list_extend(command, flags);
    LIST_ADD(command, "-O0", "-g1", "-w", "-fPIC", "-fno-lto", "-fno-common", "-fdata-sections",
             "-fno-omit-frame-pointer", "-fno-stack-protector", "-fstack-clash-protection", "-fno-math-errno",
             "-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset",
             "-fsanitize=thread,alignment");
}

/* Whether a line loads the neighbours of a bit-field only to store them again, which reads nothing. clang
 * names the steps from %bf.load to %bf.set. */
static bool is_bit_field_write(const string_list *lines, size_t i)
{
    if (!starts_with(lines->items[i], "  %bf.load")) return false;
    for (i++; i < lines->count && starts_with(lines->items[i], "  %bf."); i++) {
        if (starts_with(lines->items[i], "  %bf.load")) return false;
        if (starts_with(lines->items[i], "  %bf.set")) return true;
    }
    return false;
}

/* Only clang's IR says how aligned a copied struct has to be:
 *     call void @llvm.memcpy.p0.p0.i64(ptr align 16 %3, ptr align 16 %7, i64 16, i1 false), !dbg !41 */
static void amend_instrumentation(const char *from, const char *to)
{
    FILE *const out = create_file(to);
    const string_list lines = split_text(read_file(from, NULL), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *const line = lines.items[i], *const place = strstr(line, ", !dbg ");
        const bool is_copy = place && starts_with(line, "  call void @llvm.mem");
        const string_list words = is_copy ? split_text(line, " ,(") : (string_list){0};
        for (size_t w = 1; w + 2 < words.count; w++)
            if (strcmp(words.items[w], "align") == 0 && strcmp(words.items[w + 1], "1") != 0 &&
                words.items[w + 2][0] == '%')
                fprintf(out, "  call void @gw_impl_expect_aligned(%s %s, i64 %s)%s\n", words.items[w - 1],
                        words.items[w + 2], words.items[w + 1], place);
        fprintf(out, "%s%s\n", line, is_bit_field_write(&lines, i) ? ", !nosanitize !{}" : "");
    }
    close_file(out, to);
}

process *start_sanitized_compile(const options *o, const cpu_compiler *compiler, const string_list *flags)
{
    static const unit_style check_unit = {"check", "static GW_IMPL_UNCHECKED",
                                          .code_macro = "GW_IMPL_CHECK_CODE"};
    string_list command = unit_command(o, compiler->program);
    add_code_flags(flags, &command);
    LIST_ADD(&command, "-DGW_IMPL_TARGET_CPU_CHECK", write_unit(compiler->source, &check_unit));
    if (compiler->is_clang)
        LIST_ADD(&command, "-fsanitize=array-bounds", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
                 "-fno-discard-value-names", "-o", workspace_path("check_plain.ll"));
    else
        LIST_ADD(&command, "-fsanitize=bounds", "-ftoplevel-reorder",
                 "--param=tsan-instrument-func-entry-exit=0", "-c", "-o", workspace_path("check.o"));
    return process_start(&command, NULL);
}

process *continue_sanitized_compile(const cpu_compiler *compiler, const string_list *flags)
{
    amend_instrumentation(workspace_path("check_plain.ll"), workspace_path("check.ll"));
    string_list command = {0};
    list_add(&command, compiler->program);
    add_code_flags(flags, &command);
    LIST_ADD(&command, "-fno-sanitize-thread-func-entry-exit", "-fno-sanitize-thread-atomics", "-mllvm",
             "-tsan-instrument-read-before-write", "-c", workspace_path("check.ll"), "-o",
             workspace_path("check.o"));
    return process_start(&command, NULL);
}

/* ---- Shared variables ---- */

void list_variables_of_sanitized(object *file, const module *source, const string_list *statics)
{
    enum { LEAST_MARGIN = 4096 };
    size_t count = 0, listed = 0;
    const writable_variable *const variables = object_writable_variables(file, &count);
    gw_check_variable *const entries = allocate(count + 1, sizeof *entries);
    size_t *const symbols = allocate(count + 1, sizeof *symbols);
    for (const writable_variable *v = variables; v != END_OF(variables, count); v++) {
        const char *const name = name_in_source(v->name);
        const bool is_static = list_contains(statics, v->name);
        if (is_variable(source, v->name) || !(v->is_zeroed || is_static)) continue;
        entries[listed].bytes = v->bytes;
        if (!is_static && !starts_with(name, "gw_impl_") && !strstr(name, "gw_impl_engine") &&
            !starts_with(name, "_ZGV"))
            entries[listed].margin = (v->bytes / LEAST_MARGIN + 1) * LEAST_MARGIN;
        snprintf(entries[listed].name, sizeof entries->name, "%s", name);
        object_add_margins(file, v->symbol, entries[listed].margin);
        symbols[listed++] = v->symbol;
    }
    object_replace_list(file, "gw_impl_check_variables", entries, sizeof *entries, symbols, listed);
}

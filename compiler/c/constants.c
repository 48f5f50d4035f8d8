/* Has the C compiler evaluate the kernels' attributes and lay out their arguments. */
#include "c/reader.h"

#include "host_compilers.h"
#include "support/workspace.h"

#include <inttypes.h>

/* __builtin_classify_type's answers. */
enum { INTEGER_CLASS = 1, POINTER_CLASS = 5 };

typedef struct argument_layout {
    int64_t offset, bytes, alignment, is_pointer, is_const;
} argument_layout;

static void write_line_marker(FILE *out, location where)
{
    fprintf(out, "\n# %u %s\n", where.line, quoted(where.file));
}

static const char *value_table(size_t kernel_index, size_t argument_index)
{
    return format_text("gw_impl_described_%zu_%zu", kernel_index, argument_index);
}

/* The first layout is that of the whole struct. */
static void write_layout_probe(FILE *out, const scan *file, const kernel *k, size_t index)
{
    const char *const tag = format_text("gw_impl_arguments_%zu", index);
    write_line_marker(out, k->where);
    fprintf(out, "struct %s {", tag);
    for (size_t i = 0; i < k->argument_count; i++)
        fprintf(out, " %sgw_impl_%zu%s;", k->arguments[i].type_before, i, k->arguments[i].type_after);
    fprintf(out,
            " }; const long long gw_impl_layout_%zu[] = {0, sizeof(struct %s), _Alignof(struct %s), 0, 0",
            index, tag, tag);
    for (size_t i = 0; i < k->argument_count; i++) {
        const char *const member = format_text("((struct %s *)0)->gw_impl_%zu", tag, i);
        const char *const is_pointer =
            format_text("__builtin_classify_type(%s) == %d", member, POINTER_CLASS);
        fprintf(out, ", __builtin_offsetof(struct %s, gw_impl_%zu), sizeof(%s), __alignof__(%s), %s", tag, i,
                member, member, is_pointer);
        /* Beside a void *, a pointer of any type becomes void * with its own qualifiers. */
        fprintf(out,
                ", _Generic(1 ? __builtin_choose_expr(%s, %s, 0) : (void *)1, const void *: 1, "
                "const volatile void *: 1, default: 0)",
                is_pointer, member);
    }
    fputs("};", out);
    for (size_t i = 0; i < k->argument_count; i++)
        write_value_probe(out, file, &k->arguments[i], format_text("((struct %s *)0)->gw_impl_%zu", tag, i),
                          value_table(index, i));
}

static void write_constant(FILE *out, token_range expression)
{
    const char *const text = range_text(expression);
    write_line_marker(out, expression.first->where);
    fprintf(out, "__builtin_constant_p(%s) && __builtin_classify_type(+(%s)) == %d, ", text, text,
            INTEGER_CLASS);
    fprintf(out, "__builtin_constant_p(%s) ? (long long)(%s) : 0,", text, text);
}

static void write_combination_probe(FILE *out, const kernel *k, size_t index, size_t combination)
{
    size_t count = 0;
    const token_range *const expressions = combination_expressions(k, combination, &count);
    fputs("\n{", out);
    for (size_t i = 0; i < k->param_names.count; i++) {
        const char *const value = range_text(expressions[i]);
        write_line_marker(out, expressions[i].first->where);
        fprintf(out, "enum { %s = __builtin_constant_p(%s) ? (int)(%s) : 0 };", k->param_names.items[i],
                value, value);
    }
    fprintf(out,
            "\nstatic const long long gw_impl_values[] __asm__(\"gw_impl_values_%zu_%zu\") "
            "__attribute__((used)) = {",
            index, combination);
    for (size_t i = 0; i < count; i++) write_constant(out, expressions[i]);
    fputs("0}; }", out);
}

/* ---- Constant axes, as in gw_global_id(3) ---- */

typedef struct axis_calls {
    const token **names;
    size_t count;
} axis_calls;

static token_range axis_of(const token *name)
{
    return (token_range){name + 2, skip_brackets(name + 1) - 1};
}

/* Whether it means the same outside its function. */
static bool is_plain_constant(const scan *file, token_range expression)
{
    for (const token *t = expression.first; t < expression.end; t++) {
        const symbol *const named = symbol_at(file, t);
        const bool is_enumerator = named && named->kind == SYMBOL_ENUMERATOR;
        if (token_is(t, ",") || (t->kind == TOKEN_WORD && !is_enumerator && !is_basic_type(t))) return false;
    }
    return expression.first < expression.end;
}

static axis_calls find_constant_axes(const scan *file)
{
    axis_calls calls = {0};
    for (const token *t = file->tokens; t->kind != TOKEN_END; t++)
        if (!t->origin->is_system && token_is(t + 1, "(") &&
            token_in(t, "gw_global_id gw_global_size gw_local_id gw_group_id gw_num_groups gw_group_size "
                        "gw_full_group_size") &&
            !token_is(t + 2, "int") && is_plain_constant(file, axis_of(t)))
            *APPEND(calls.names, calls.count) = t;
    return calls;
}

static void write_axis_probe(FILE *out, const axis_calls *calls)
{
    fputs("const long long gw_impl_axes[] = {", out);
    for (size_t i = 0; i < calls->count; i++) write_constant(out, axis_of(calls->names[i]));
    fputs("0};\n", out);
}

static void check_axes(const object *probe, const axis_calls *calls)
{
    constant *const axes = allocate(calls->count, sizeof *axes);
    object_read(probe, "gw_impl_axes", axes, calls->count * sizeof *axes);
    for (size_t i = 0; i < calls->count; i++) {
        if (!axes[i].is_integer_constant || (axes[i].value >= 0 && axes[i].value <= 2)) continue;
        const token *const name = calls->names[i];
        const char *const warning = format_text(
            "%s:%u: warning: %s has no axis %" PRId64 ", and gives z instead; x, y and z are 0, 1 and 2\n",
            name->where.file, name->where.line, name->text, axes[i].value);
        warn_once(warning);
    }
}

/* ---- The probe ---- */

static object *compile_probe(const options *o, const scan *file, const axis_calls *axes)
{
    const char *const path = workspace_path("constants.i"), *const output = workspace_path("constants.o");
    FILE *const out = create_file(path);
    fprintf(out, "%s\ntypedef _Bool bool;\n", file->declarations);
    for (size_t i = 0; i < file->kernel_count; i++) {
        const kernel *const k = &file->kernels[i];
        const size_t combinations = count_combinations(k);
        if (k->argument_count) write_layout_probe(out, file, k, i);
        fprintf(out, "\nvoid gw_impl_probe_%zu(void) {", i);
        for (size_t c = 0; c < combinations; c++) write_combination_probe(out, k, i, c);
        fputs("}\n", out);
    }
    write_axis_probe(out, axes);
    close_file(out, path);

    string_list command = {0};
    LIST_ADD(&command, o->cc, "-std=c11", "-w", "-Wfatal-errors", "-c", path, "-o", output);
    list_extend(&command, &o->machine_flags);
    finish_compiler(process_start(&command, NULL), NULL);
    return object_open(output);
}

static void read_layout(const object *probe, kernel *k, size_t index)
{
    k->argument_alignment = 1;
    if (!k->argument_count) return;
    argument_layout layouts[1 + GW_MAX_ARGUMENTS];
    object_read(probe, format_text("gw_impl_layout_%zu", index), layouts,
                (1 + k->argument_count) * sizeof *layouts);
    if (layouts[0].bytes > GW_MAX_ARGUMENT_BYTES)
        fail_at(k->where,
                "the arguments of '%s' take %" PRId64
                " bytes; the limit is %d, so pass large data by pointer",
                k->name, layouts[0].bytes, GW_MAX_ARGUMENT_BYTES);
    k->argument_bytes = (uint32_t)layouts[0].bytes;
    k->argument_alignment = (uint32_t)layouts[0].alignment;
    for (size_t i = 0; i < k->argument_count; i++) {
        argument *const a = &k->arguments[i];
        const argument_layout *const layout = &layouts[1 + i];
        a->offset = (uint32_t)layout->offset;
        a->bytes = (uint32_t)layout->bytes;
        a->alignment = (uint32_t)layout->alignment;
        if (layout->is_pointer) a->flags |= GW_ARGUMENT_POINTER;
        if (layout->is_const) a->flags |= GW_ARGUMENT_CONST;
        read_values(probe, a, value_table(index, i));
    }
}

void evaluate_constants(const options *o, scan *file)
{
    const axis_calls axes = find_constant_axes(file);
    const object *const probe = compile_probe(o, file, &axes);
    check_axes(probe, &axes);
    for (size_t i = 0; i < file->kernel_count; i++) {
        kernel *const k = &file->kernels[i];
        const size_t combinations = count_combinations(k);
        read_layout(probe, k, i);
        for (size_t c = 0; c < combinations; c++) {
            size_t count = 0;
            const token_range *const expressions = combination_expressions(k, c, &count);
            constant *const values = allocate(count, sizeof *values);
            object_read(probe, format_text("gw_impl_values_%zu_%zu", i, c), values, count * sizeof *values);
            add_variant(k, expressions, values);
        }
        check_variant_count(k);
    }
}

/* Writes the kept declarations as C++ for any target, in the words of gridwork/port.h. Macros could not do
 * this: extern __shared__ is no storage class, and a file may have its own blockDim. */
#include "port/edits.h"
#include "port/port.h"

#include <string.h>

static void erase(const editor *e, const token *first, const token *end)
{
    for (; first < end; first++) edit_of(e, first)->instead = "";
}

/* ---- Shared memory ---- */

/* The declaration becomes a typedef, and its name a reference to the launch's block. */
static void edit_dynamic_shared(editor *e, token_range statement, const declaration *at_namespace_scope)
{
    for (const token *t = statement.first; t < statement.end; t = skip_item(t)) {
        if (token_is(t, "extern")) edit_of(e, t)->instead = "typedef";
        if (token_in(t, "alignas __attribute__")) erase(e, t, skip_item(t + 1));
    }
    const token_list names = declared_names(statement);
    for (size_t i = 0; i < names.count; i++) {
        const char *const name = names.items[i]->text;
        const char *const type = format_text("gw_impl_dynamic_%td", names.items[i] - e->file->tokens);
        const char *const block = format_text("*(%s *)gw_dynamic_shared();", type);
        edit_of(e, names.items[i])->instead = type;
        if (!at_namespace_scope) {
            add_after(e, statement.end, format_text("%s &%s = %s", type, name, block));
            continue;
        }
        const char *const scoped = format_text("%s%s", at_namespace_scope->scope, name);
        if (!list_add_once(&e->scoped_arrays, scoped)) continue;
        list_add(&e->dynamic_arrays, name);
        add_after(e, statement.end, format_text("GW_FUNC %s &%s() { return %s }", type, name, block));
    }
}

/* In a .hip file warpSize is no constant, so an array whose bound names it gets room for either width. */
static void edit_bound(const editor *e, const token *open)
{
    const token *const close = skip_brackets(open) - 1;
    string_list narrow = {0}, wide = {0};
    bool has_width = false;
    for (const token *t = open + 1; t < close; t++) {
        const bool is_width = token_is(t, "warpSize");
        const char *const gap = t->start != t[-1].end ? " " : "";
        has_width |= is_width;
        LIST_ADD(&narrow, gap, is_width ? "32" : t->text);
        LIST_ADD(&wide, gap, is_width ? "GW_IMPL_WIDEST_WARP" : t->text);
    }
    if (!has_width) return;
    erase(e, open + 1, close);
    const char *const a = join_list(&narrow, ""), *const b = join_list(&wide, "");
    add_after(e, open, format_text("(%s) > (%s) ? (%s) : (%s)", a, b, a, b));
}

static void edit_shared(editor *e, const token *word, const declaration *d)
{
    const token_range statement = statement_around(word);
    const token *storage = word;
    bool is_dynamic = false;
    for (const token *t = statement.first; t < statement.end; t = skip_item(t)) {
        is_dynamic |= token_is(t, "extern");
        if (token_in(t, "static __device__ __shared__")) erase(e, t, t + 1);
        if (token_is(t, "[")) edit_bound(e, t);
    }
    /* An alignas may not follow a storage class. */
    if (token_is(word + 1, "alignas")) storage = skip_item(word + 2) - 1;
    if (is_dynamic)
        edit_dynamic_shared(e, statement, d->parameters || d->defines_class ? NULL : d);
    else
        add_after(e, storage, "GW_SHARED");
}

/* ---- Qualifiers ---- */

static bool follows_captures(const token *t)
{
    while (token_in(t - 1, "__host__ __device__")) t--;
    return token_is(t - 1, "]") && !token_is(t - 2, "]");
}

static void edit_qualifier(editor *e, const token *t, const declaration *d)
{
    edit *const change = edit_of(e, t);
    if (token_is(t, "__shared__")) {
        edit_shared(e, t, d);
    } else if (token_in(t, LIMIT_NAMES)) {
        erase(e, t, skip_item(t + 1));
    } else if (token_in(t, "__restrict__ __restrict")) {
        change->instead = "GW_RESTRICT";
    } else if (token_is(t, "__constant__")) {
        change->instead = "GW_IMPL_CONSTANT_DATA";
    } else if (token_in(t, "__global__ __device__") && !change->instead) {
        const bool is_data = is_device_variable(d) && find_specifier(d, "__device__") == t;
        change->instead = is_data ? "GW_IMPL_DEVICE_DATA" : follows_captures(t) ? "" : "GW_IMPL_DEVICE_CODE";
    } else if (token_in(t, "__host__ __forceinline__ register") ||
               (token_is(t, "__noinline__") && !token_is(t - 1, "("))) {
        change->instead = "";
    }
}

/* ---- Linkage ----
 *
 * The host and the CPU's engines find a variable by its symbol, so none can stay static. */

static void erase_static(const editor *e, const declaration *d)
{
    const token *const storage = find_specifier(d, "static");
    if (storage) erase(e, storage, storage + 1);
}

static void add_specifier(const editor *e, const declaration *d, const char *specifier)
{
    const token *t = d->head + (d->head[1].kind == TOKEN_LITERAL ? 2 : 0);
    while (token_is(t, "[")) t = skip_brackets(t);
    add_before(e, t, specifier);
}

static bool has_static_local(const declaration *list, size_t count)
{
    for (const declaration *d = list; d != END_OF(list, count); d++) {
        if (!d->is_kept) continue;
        if (has_static_local(d->members, d->member_count)) return true;
        for (const token *t = d->body; t && t < d->whole.end; t++) {
            if (!token_is(t, "static")) continue;
            const token_range whole = statement_around(t);
            if (!find_specifier(&(declaration){.whole = whole, .head = whole.first}, "__shared__ constexpr"))
                return true;
        }
    }
    return false;
}

/* A static local has a symbol that compilers agree on where its function is inline and not static, as are any
 * whose lambdas and classes are its template's arguments. */
static void edit_linkage(const editor *e, const declaration *d)
{
    if (is_writable_variable(d)) {
        erase_static(e, d);
        add_specifier(e, d, "GW_IMPL_WRITABLE");
        /* A variable has no linkage unless its type has a name. */
        for (const token *t = d->head; t < d->names.items[0]; t = skip_item(t))
            if (token_in(t, "struct class union enum") && token_is(t + 1, "{"))
                add_after(e, t, format_text(" gw_impl_type_of_%s", d->names.items[0]->text));
    } else if (e->has_static_local && d->parameters && find_specifier(d, "__device__ __global__")) {
        erase_static(e, d);
        if (d->body && !find_specifier(d, "inline __inline __inline__")) add_specifier(e, d, "inline");
    }
}

/* ---- Declarations ---- */

/* A function that is defined elsewhere cannot be inlined. */
static void edit_undefined(const editor *e, const declaration *d)
{
    const token *const qualifier = find_specifier(d, "__device__");
    if (qualifier && d->parameters && is_undefined(e->file, d))
        edit_of(e, qualifier)->instead = "GW_IMPL_DEVICE_DATA";
    for (size_t i = 0; i < d->member_count; i++) edit_undefined(e, &d->members[i]);
}

static void edit_declaration(editor *e, const declaration *d)
{
    edit_undefined(e, d);
    if (is_template(d) && d->parameters && token_in(d->names.items[0], "min max") &&
        d->names.items[0][-1].text[0] != ':')
        add_specifier(e, d, "GW_IMPL_PREFERRED");
    for (const token *t = d->whole.first; t < d->whole.end; t++)
        if (t->kind == TOKEN_WORD && (t->text[0] == '_' || t->text[0] == 'G' || t->text[0] == 'r'))
            edit_qualifier(e, t, d);
    edit_linkage(e, d);
    turn_variables_into_calls(e, d);
}

/* ---- Writing ---- */

static void write_includes(FILE *out, const outline *file)
{
    /* NVIDIA's own cooperative groups must see the launch's ids too. */
    const string_list ids = split_text("threadIdx blockIdx blockDim gridDim", " ");
    fputs("#ifdef GW_IMPL_TARGET_CUDA\n", out);
    for (size_t i = 0; i < ids.count; i++)
        fprintf(out, "#define %s gw_impl_%s()\n", ids.items[i], ids.items[i]);
    fputs("#endif\n", out);
    /* Only the host's compiler has some, such as omp.h, which then only host code can have needed. */
    for (size_t i = 0; i < file->includes.count; i++)
        fprintf(out, "#if __has_include(<%s>)\n#include <%s>\n#endif\n", file->includes.items[i],
                file->includes.items[i]);
    for (size_t i = 0; i < ids.count; i++) fprintf(out, "#undef %s\n", ids.items[i]);
}

static void move_to(FILE *out, location *at, const token *t)
{
    enum { MOST_BLANK_LINES = 8 };
    if (!at->file || strcmp(at->file, t->where.file) != 0 || t->where.line - at->line > MOST_BLANK_LINES) {
        fprintf(out, "\n#line %u %s\n", t->where.line, quoted(t->where.file));
    } else if (t->where.line == at->line) {
        if (t->start != t[-1].end) fputc(' ', out);
        return;
    } else {
        for (; at->line < t->where.line; at->line++) fputc('\n', out);
    }
    *at = t->where;
    const char *indent = t->start;
    while (indent > t[-1].end && indent[-1] == ' ') indent--;
    fwrite(indent, 1, (size_t)(t->start - indent), out);
}

static void write_tokens(FILE *out, const editor *e)
{
    location at = {0};
    for (size_t i = 0; i < e->file->token_count; i++) {
        const token *const t = &e->file->tokens[i];
        const edit *const change = &e->edits[i];
        const string_list *const pragmas = &e->file->pragmas[i];
        if (!change->is_left_out) move_to(out, &at, t);
        if (change->before) fputs(change->before, out);
        /* nvcc overlooks an unroll that no loop follows, or that another one does, and clang does not. */
        for (size_t p = 0; p < pragmas->count; p++)
            if (starts_with(pragmas->items[p], "pack") ||
                (!change->is_left_out && token_in(t, "for while do") && p + 1 == pragmas->count))
                fprintf(out, " _Pragma(%s) ", quoted(pragmas->items[p]));
        if (change->is_left_out) continue;
        fprintf(out, "%s%s", change->instead ? change->instead : t->text, change->after ? change->after : "");
        for (const char *c = t->text; *c; c++) at.line += *c == '\n'; /* in a raw string */
    }
    fputc('\n', out);
}

static void leave_out(const editor *e, const declaration *d)
{
    /* Each entry instantiates what it calls. */
    const bool is_whole = !d->is_kept || d->is_instantiation || token_is(d->head, "GW_INSTANCE");
    for (const token *t = d->whole.first; is_whole && t < d->whole.end; t++)
        *edit_of(e, t) = (edit){.is_left_out = true};
    for (size_t i = 0; !is_whole && i < d->member_count; i++) leave_out(e, &d->members[i]);
}

void write_device_code(FILE *out, const outline *file)
{
    editor e = {.file = file,
                .edits = allocate(file->token_count + 1, sizeof(edit)),
                .has_static_local = has_static_local(file->declarations, file->declaration_count)};
    mark_places(&e);
    for (size_t i = 0; i < file->declaration_count; i++) {
        if (file->declarations[i].is_kept) edit_declaration(&e, &file->declarations[i]);
        leave_out(&e, &file->declarations[i]);
    }
    for (const token *t = file->tokens; t->kind != TOKEN_END; t++)
        if (token_is(t, "namespace") && token_is(t + 1, "{"))
            edit_of(&e, t)->instead = token_is(t - 1, "inline") ? "namespace " UNNAMED_NAMESPACE " "
                                                                : "inline namespace " UNNAMED_NAMESPACE " ";
    write_includes(out, file);
    write_tokens(out, &e);
}

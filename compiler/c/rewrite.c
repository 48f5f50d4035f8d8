/* Makes the text that every target compiles: the user's own, with a copy of each kernel for each variant.
 * Preprocessed text would not do, because each target needs its own expansion of the headers. */
#include "c/reader.h"

#include "support/workspace.h"

#include <inttypes.h>
#include <string.h>

#define CONDITIONALS "if ifdef ifndef elif elifdef elifndef else endif"

/* Where a kernel stands in the text that the user wrote. */
typedef struct span {
    const kernel *owner;
    const source_file *file;
    const token *first, *open, *close;
} span;

typedef struct rewriter {
    const source_set *sources;
    span *spans;
    size_t span_count;
    bool copies_headers;
} rewriter;

/* ---- Finding a kernel ---- */

/* Whether the preprocessor kept the lines from `directive` to the next conditional one. */
static bool is_active_after(const token *directive, const kernel_syntax *syntax)
{
    const token *next = directive + 1;
    while (next->kind != TOKEN_END && !is_directive(next, CONDITIONALS)) next++;
    for (const token *t = syntax->whole.first; t < syntax->whole.end; t++)
        if (t->origin == syntax->marker->origin && t->where.line > directive->where.line &&
            t->where.line < next->where.line + (next->kind == TOKEN_END))
            return true;
    return false;
}

static const token *find_start(const source_file *file, const module *scanned, const kernel *k)
{
    const token *const marker = k->syntax->marker, *t = file->tokens;
    size_t earlier_on_line = 0;
    for (const kernel *other = scanned->kernels; other < k; other++)
        earlier_on_line += other->syntax->marker->origin == marker->origin &&
                           other->syntax->marker->where.line == marker->where.line;
    while (t->kind != TOKEN_END && t->where.line < marker->where.line) t++;
    const token *const line_start = t;
    for (; t->kind != TOKEN_END && t->where.line == marker->where.line; t++)
        if (token_is(t, "GW_KERNEL") && earlier_on_line-- == 0) return t;
    return line_start; /* a macro of the user's stands for GW_KERNEL */
}

static span find_span(const source_set *sources, const module *scanned, const kernel *k)
{
    span found = {.owner = k, .file = find_source(sources, k->syntax->marker->origin->path)};
    if (!found.file) fail_at(k->where, "cannot read the file that holds kernel '%s'", k->name);
    found.first = find_start(found.file, scanned, k);
    int braces = 0, parentheses = 0, conditionals = 0;
    bool is_active = true, leaves_branch = false;
    for (const token *t = found.first; t->kind != TOKEN_END && !found.close; t++) {
        if (is_directive(t, CONDITIONALS)) {
            leaves_branch |= conditionals == 0 && !is_directive(t, "if ifdef ifndef");
            conditionals += is_directive(t, "if ifdef ifndef") - is_directive(t, "endif");
            is_active = is_active_after(t, k->syntax);
        }
        if (!is_active) continue;
        if (!found.open) parentheses += token_is(t, "(") - token_is(t, ")");
        if (!found.open && parentheses == 0 && token_is(t, "{")) found.open = t;
        if (found.open) braces += token_is(t, "{") - token_is(t, "}");
        if (found.open && braces == 0) found.close = t;
    }
    if (!found.close || found.close->where.line != k->syntax->body.end[-1].where.line)
        fail_at(
            k->where,
            k->param_names.count
                ? "kernel '%s' has a GW_PARAM, so it must be written out, not made by a macro or under #line"
                : "kernel '%s' needs another name: the C library has a function of that one",
            k->name);
    if (leaves_branch || conditionals != 0)
        fail_at(k->where, "kernel '%s' must begin and end in the same branch of an #if", k->name);
    return found;
}

/* ---- Parameters and types in #if, where they would silently count as zero ---- */

/* The one of `names` that the tokens use, perhaps through the user's macros, or NULL. */
static const char *find_name(const source_set *sources, const string_list *names, const token *words,
                             string_list *expanded)
{
    for (const token *word = words; word->kind != TOKEN_END; word++) {
        if (word->kind != TOKEN_WORD || list_contains(expanded, word->text)) continue;
        if (list_contains(names, word->text)) return word->text;
        list_add(expanded, word->text);
        for (const source_file *file = sources->files; file != END_OF(sources->files, sources->count);
             file++) {
            for (const token *t = file->tokens; !file->is_gridwork && t->kind != TOKEN_END; t++) {
                if (!strstr(t->text, word->text) || !is_directive(t, "define")) continue;
                const token *const name = directive_tokens(t) + 1, *body = name + 1;
                if (!token_is(name, word->text)) continue;
                string_list hidden = {0};
                list_extend(&hidden, expanded);
                if (token_is(body, "(") && body->start == name->end)
                    for (; body->kind != TOKEN_END && !token_is(body, ")"); body++)
                        list_add(&hidden, body->text);
                const char *const found = find_name(sources, names, body, &hidden);
                if (found) return found;
            }
        }
    }
    return NULL;
}

static bool is_ever_a_macro(const source_file *file, const char *name)
{
    for (const token *t = file->tokens; t->kind != TOKEN_END; t++)
        if (is_directive(t, "define undef") && token_is(directive_tokens(t) + 1, name)) return true;
    return false;
}

static void refuse_params_in_conditionals(const source_set *sources, const span *s)
{
    for (const token *t = s->file->tokens; t->kind != TOKEN_END; t++) {
        const bool is_inside = t > s->first && t < s->close;
        if (!is_directive(t, is_inside ? CONDITIONALS : "if elif")) continue;
        const char *const param =
            find_name(sources, &s->owner->param_names, directive_tokens(t) + 1, &(string_list){0});
        if (param && (is_inside || !is_ever_a_macro(s->file, param)))
            fail_at(t->where, "'%s' is a GW_PARAM of '%s', which #if cannot see; use a plain if", param,
                    s->owner->name);
    }
}

void refuse_type_in_conditionals(const source_set *sources, const listed_type *type)
{
    string_list names = {0};
    list_add(&names, type->name);
    for (const source_file *file = sources->files; file != END_OF(sources->files, sources->count); file++)
        for (const token *t = file->tokens; !file->is_gridwork && t->kind != TOKEN_END; t++)
            if (is_directive(t, "if elif") &&
                find_name(sources, &names, directive_tokens(t) + 1, &(string_list){0}) &&
                !is_ever_a_macro(file, type->name))
                fail_at(t->where, "'%s' is a typedef from GW_TYPES, which #if cannot see; use a plain if",
                        type->name);
}

/* ---- Writing ---- */

static void write_line_directive(FILE *out, location where)
{
    fprintf(out, "#line %u %s\n", where.line, quoted(where.file));
}

static const char *copy_name(const rewriter *r, const source_file *file)
{
    return format_text("gw_impl_header_%td.h", file - r->sources->files);
}

/* The text is compiled from the workspace, where the user's relative #includes would find nothing. */
static void write_text(FILE *out, const rewriter *r, const source_file *file, const char *from,
                       const char *to)
{
    for (const token *t = file->tokens; t->start < to; t++) {
        const char *path = t->start >= from ? included_path(r->sources, file, t) : NULL;
        const source_file *const included = path ? find_source(r->sources, path) : NULL;
        if (!included || included->is_gridwork) continue;
        if (r->copies_headers) path = copy_name(r, included);
        if (strpbrk(path, "\"\n"))
            fail_at(t->where, "cannot include %s: its path holds a quote or a line end", path);
        fwrite(from, 1, (size_t)(t->start - from), out);
        fprintf(out, "#include \"%s\"", path);
        for (from = t->start; from < t->end; from++)
            if (*from == '\n') fputc('\n', out);
    }
    fwrite(from, 1, (size_t)(to - from), out);
}

static void write_variant(FILE *out, const rewriter *r, const span *s, const variant *v)
{
    const kernel *const k = s->owner;
    const bool is_renamed = strcmp(v->function, k->name) != 0;
    /* Function-like, so that it leaves alone an argument of the same name. */
    if (is_renamed) fprintf(out, "#define %s(...) %s(__VA_ARGS__)\n", k->name, v->function);
    write_line_directive(out, s->first->where);
    write_text(out, r, s->file, s->first->start, s->open->end);
    for (size_t i = 0; i < k->param_names.count; i++)
        fprintf(out, " GW_IMPL_DECLARE_PARAM(%s, (int)%" PRId32 ")", k->param_names.items[i],
                v->param_values[i]);
    write_text(out, r, s->file, s->open->end, s->close->end);
    fputc('\n', out);
    if (is_renamed) fprintf(out, "#undef %s\n", k->name);
}

/* A header that is included several times, under different macros, makes a kernel each time. */
static void write_kernels_at(FILE *out, const rewriter *r, const token *first)
{
    fputs("\n#if 0\n", out);
    for (size_t i = 0; i < r->span_count; i++) {
        const span *const s = &r->spans[i];
        if (s->first != first) continue;
        fprintf(out, "#elif !defined(GW_IMPL_HAVE_KERNEL_%zu)\n#define GW_IMPL_HAVE_KERNEL_%zu\n", i, i);
        for (size_t v = 0; v < s->owner->variant_count; v++) write_variant(out, r, s, &s->owner->variants[v]);
    }
    fputs("#endif\n", out);
}

static void write_source(FILE *out, const rewriter *r, const source_file *file)
{
    const char *written = file->text;
    const token *t = file->tokens;
    write_line_directive(out, (location){file->path, 1});
    for (; t->kind != TOKEN_END; t++) {
        for (size_t i = 0; i < r->span_count; i++) {
            if (r->spans[i].first != t) continue;
            write_text(out, r, file, written, t->start);
            write_kernels_at(out, r, t);
            t = r->spans[i].close;
            write_line_directive(out, t->where);
            written = t->end;
        }
        /* The #line after a kernel has no effect where a target skips its branch. */
        if (written != file->text && is_directive(t, "else endif") && *t->end) {
            write_text(out, r, file, written, t->end + 1);
            location next_line = {file->path, t->where.line + 1};
            for (written = t->start; written < t->end; written++) next_line.line += *written == '\n';
            written++;
            write_line_directive(out, next_line);
        }
    }
    write_text(out, r, file, written, t->start);
    fputs("\n\n", out); /* two, in case the last line ends in a backslash */
}

const char *rewrite_sources(const source_set *sources, const module *scanned)
{
    rewriter r = {.sources = sources};
    for (const kernel *k = scanned->kernels; k != END_OF(scanned->kernels, scanned->kernel_count); k++) {
        if (!k->param_names.count && !k->syntax->name_is_taken) continue;
        const span found = find_span(sources, scanned, k);
        refuse_params_in_conditionals(sources, &found);
        *APPEND(r.spans, r.span_count) = found;
        r.copies_headers |= found.file != sources->files;
    }
    for (size_t i = 0; r.copies_headers && i < sources->count; i++) {
        if (sources->files[i].is_gridwork) continue;
        const char *const path = workspace_path("%s", copy_name(&r, &sources->files[i]));
        FILE *const out = create_file(path);
        write_source(out, &r, &sources->files[i]);
        close_file(out, path);
    }

    const char *const path = workspace_path("kernels.c");
    FILE *const out = create_file(path);
    if (r.span_count)
        fputs("#ifdef __cplusplus\n"
              "#define GW_IMPL_DECLARE_PARAM(name, value) [[maybe_unused]] constexpr int name = value;\n"
              "#else\n"
              "#define GW_IMPL_DECLARE_PARAM(name, value) enum { name = value };\n"
              "#endif\n",
              out);
    write_source(out, &r, sources->files);
    write_line_directive(out, (location){"<gwcc>", 1});
    close_file(out, path);
    return read_file(path, NULL);
}

#include "c/scan.h"

#include "host_compilers.h"
#include "support/workspace.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct scanner {
    scan result;
    const char *text;
    kernel_syntax *prototypes;
    size_t prototype_count;
} scanner;

/* ---- Line markers ---- */

static char *unquoted(const char *literal)
{
    char *const result = allocate(strlen(literal), 1);
    char *end = result;
    for (const char *c = literal + 1; *c && *c != '"'; c++) {
        if (*c != '\\' || !c[1]) {
            *end++ = *c;
        } else if (strspn(++c, "01234567") >= 3) {
            *end++ = (char)strtol(copy_text(c, 3), NULL, 8);
            c += 2;
        } else {
            *end++ = (char)(*c == 'n' ? '\n' : *c == 't' ? '\t' : *c);
        }
    }
    return result;
}

static const inclusion *enter_file(scan *file, inclusion entered)
{
    inclusion *const kept = allocate(1, sizeof *kept);
    *kept = entered;
    *APPEND(file->inclusions, file->inclusion_count) = kept;
    return kept;
}

/* Gives each token the place that the markers (# LINE "FILE" FLAGS) say, and drops those. */
static void follow_line_markers(scan *file, const char *text, const char *path, const char *include_folder,
                                bool keeps_directives)
{
    token *const tokens = split_tokens(text, path);
    file->tokens = tokens;
    const char *const gridwork_folder = format_text("%s/gridwork/", include_folder);
    const inclusion *current = enter_file(file, (inclusion){.path = path});
    /* clang writes the line ends of a raw string again after its line. */
    const bool repeats_line_ends = strstr(text, "\n#define __clang__ ") != NULL;
    unsigned line_shift = 0, repeated = 0;
    token *kept = tokens;
    for (const token *t = tokens;; t++) {
        if (repeated && memchr(t[-1].end, '\n', (size_t)(t->start - t[-1].end))) {
            line_shift -= repeated;
            repeated = 0;
        }
        for (const char *c = t->text; repeats_line_ends && t->kind == TOKEN_LITERAL && *c; c++)
            repeated += *c == '\n';
        if (t->kind != TOKEN_DIRECTIVE || (keeps_directives && t->text[1] != ' ')) {
            *kept = *t;
            kept->where = (location){path, t->where.line + line_shift};
            kept->origin = current;
            if (kept++->kind == TOKEN_END) return;
            continue;
        }
        const token *const marker = directive_tokens(t);
        if (marker[0].kind != TOKEN_LITERAL || marker[1].text[0] != '"') continue;
        path = unquoted(marker[1].text);
        line_shift = (unsigned)strtoul(marker[0].text, NULL, 10) - (t->where.line + 1);
        if (token_is(&marker[2], "1")) {
            const bool is_gridwork = starts_with(path, gridwork_folder) || strstr(path, STAND_IN_FOLDER "/");
            const bool is_system = is_gridwork || token_is(&marker[3], "3") || path[0] == '<';
            current = enter_file(file, (inclusion){path, current, is_system, is_gridwork});
        } else if (token_is(&marker[2], "2") && current->parent) {
            current = current->parent;
        }
    }
}

scan split_preprocessed(const char *text, const char *path, const char *include_folder)
{
    scan file = {0};
    follow_line_markers(&file, text, path, include_folder, true);
    return file;
}

/* ---- Symbols ---- */

static int compare_symbols(const void *a, const void *b)
{
    return strcmp(((const symbol *)a)->name, ((const symbol *)b)->name);
}

const symbol *find_symbol(const scan *file, const char *name)
{
    symbol *const *const found = tfind(&(symbol){.name = name}, &file->symbols, compare_symbols);
    return found ? *found : NULL;
}

const symbol *symbol_at(const scan *file, const token *word)
{
    if (word->kind != TOKEN_WORD) return NULL;
    const bool is_tag = word > file->tokens && token_in(word - 1, "struct union enum");
    return find_symbol(file, is_tag ? format_text("%s %s", word[-1].text, word->text) : word->text);
}

/* Gives the earlier symbol where there is one of that name. */
static symbol *declare(scan *file, const char *name, const token *at, symbol_kind kind)
{
    symbol *const fresh = allocate(1, sizeof *fresh);
    *fresh = (symbol){.name = name, .declared_at = at, .kind = kind};
    symbol *const *const found = tsearch(fresh, &file->symbols, compare_symbols);
    if (!found) fail("out of memory");
    return *found;
}

static void declare_tags_and_enumerators(scan *file, token_range specifiers)
{
    for (const token *t = specifiers.first; t < specifiers.end; t++) {
        if (!token_in(t, "struct union enum")) continue;
        const token *const tag = skip_extensions(t + 1);
        const token *const open = tag + (tag->kind == TOKEN_WORD);
        if (!token_is(open, "{")) continue;
        if (open != tag)
            declare(file, format_text("%s %s", t->text, tag->text), tag, SYMBOL_TYPE)->declaration =
                (token_range){t, skip_brackets(open)};
        size_t count = 0;
        const token_range *const parts = token_is(t, "enum") ? split_at_commas(open, &count) : NULL;
        for (size_t i = 0; i < count; i++)
            if (parts[i].first->kind == TOKEN_WORD)
                declare(file, parts[i].first->text, parts[i].first, SYMBOL_ENUMERATOR);
    }
}

/* ---- Declarations ---- */

static const token *find_outer(token_range range, const char *words)
{
    for (const token *t = range.first; t < range.end; t = skip_item(t))
        if (token_in(t, words)) return t;
    return NULL;
}

/* Keeps line ends, line markers and pragmas, which all lie between tokens. */
static void overwrite(scanner *s, token_range range, const char *replacement)
{
    for (const token *t = range.first; t < range.end; t++)
        memset(s->result.declarations + (t->start - s->text), ' ', (size_t)(t->end - t->start));
    char *to = s->result.declarations + (range.first->start - s->text);
    while (*replacement) *to++ = *replacement++;
}

static const char *attribute_text(const kernel_syntax *syntax)
{
    string_list parts = {0};
    if (syntax->is_cooperative) list_add(&parts, "GW_COOPERATIVE");
    for (size_t i = 0; i < syntax->attribute_count; i++) {
        const token *const name = syntax->attributes[i].name, *const end = skip_brackets(name + 1);
        for (const token *t = name; t < end; t++) list_add(&parts, t->text);
    }
    return join_list(&parts, " ");
}

static kernel_syntax read_kernel_head(token_range specifiers, const token *marker)
{
    kernel_syntax syntax = {.marker = marker, .name = specifiers.end};
    bool returns_void = false;
    for (const token *t = specifiers.first; (t = skip_extensions(t)) < specifiers.end; t = skip_item(t)) {
        if (token_is(t, "GW_COOPERATIVE")) {
            if (token_is(t + 1, "(")) fail_at(t->where, "GW_COOPERATIVE takes no parentheses");
            syntax.is_cooperative = true;
        } else if (token_in(t, ATTRIBUTE_NAMES)) {
            if (!token_is(t + 1, "(")) fail_at(t->where, "%s needs its values, in parentheses", t->text);
            attribute *const found = APPEND(syntax.attributes, syntax.attribute_count);
            found->name = t++;
            found->values = split_at_commas(t, &found->value_count);
        } else if (token_is(t, "void")) {
            returns_void = true;
        } else if (t < marker) {
            fail_at(marker->where, "GW_KERNEL must begin its declaration, but follows '%s'", marker[-1].text);
        } else if (t != marker) {
            fail_at(t->where,
                    "a kernel must return void, with only limits and GW_PARAM before that, not '%s'",
                    t->text);
        }
    }
    if (!returns_void || token_is(syntax.name, "*")) fail_at(marker->where, "a kernel must return void");
    if (syntax.name->kind != TOKEN_WORD || !token_is(syntax.name + 1, "("))
        fail_at(marker->where, "expected a kernel's name and its parameters after 'void'");
    return syntax;
}

static const token *scan_kernel(scanner *s, token_range specifiers, const token *marker)
{
    kernel_syntax *const syntax = allocate(1, sizeof *syntax);
    *syntax = read_kernel_head(specifiers, marker);
    const token *const name = syntax->name, *const next = skip_extensions(skip_brackets(name + 1));
    if (!token_in(next, "{ ;"))
        fail_at(next[-1].where, "expected the body of kernel '%s' after its parameters", name->text);
    syntax->body = (token_range){next, skip_item(next)};
    syntax->whole = (token_range){specifiers.first, syntax->body.end};
    overwrite(s, syntax->whole, "");
    if (token_is(next, ";")) {
        *APPEND(s->prototypes, s->prototype_count) = *syntax;
        return syntax->whole.end;
    }

    symbol *const function = declare(&s->result, name->text, name, SYMBOL_FUNCTION);
    const token *const earlier = function->declared_at;
    syntax->name_is_taken = earlier != name;
    if (earlier != name && (function->is_kernel || function->kind != SYMBOL_FUNCTION ||
                            !earlier->origin->is_system || earlier->origin->is_gridwork))
        fail_at(name->where, "kernel '%s' needs another name: that one is declared at %s:%u", name->text,
                earlier->where.file, earlier->where.line);
    *function =
        (symbol){name->text, name, name + 1, syntax->body, syntax->whole, SYMBOL_FUNCTION, .is_kernel = true};
    *APPEND(s->result.functions, s->result.function_count) = function;
    *APPEND(s->result.kernels, s->result.kernel_count) = read_signature(syntax);
    return syntax->whole.end;
}

/* Returns the comma, the semicolon or the last brace of the body that ends the declarator. */
static const token *scan_declarator(scanner *s, token_range specifiers, const token *first)
{
    const token *const name = declarator_name(first), *after = name + (name->kind == TOKEN_WORD);
    bool is_pointer = false;
    for (const token *t = first; t < name; t++) is_pointer |= token_is(t, "*");
    const bool is_direct_function = token_is(after, "(");
    while (token_in(after, ") [")) after = skip_item(after);
    const bool has_parameters = token_is(after, "(");

    const token *end = first;
    for (bool has_value = false; end->kind != TOKEN_END && !token_in(end, ", ; " KERNEL_MARKER);) {
        has_value |= token_is(end, "=");
        if (has_parameters && !has_value && token_is(end, "{")) break;
        end = skip_item(end);
    }
    if (name->kind != TOKEN_WORD) return token_is(end, "{") ? skip_brackets(end) - 1 : end;

    const bool is_typedef = find_outer(specifiers, "typedef");
    const bool is_function = is_direct_function || (has_parameters && !is_pointer);
    symbol *const declared = declare(&s->result, name->text, name,
                                     is_typedef    ? SYMBOL_TYPE
                                     : is_function ? SYMBOL_FUNCTION
                                                   : SYMBOL_VARIABLE);
    const bool is_const_number = !is_function && !is_pointer && !token_is(name + 1, "[") &&
                                 find_outer(specifiers, "const") &&
                                 !find_outer(specifiers, "struct union extern volatile");
    declared->is_function_type = is_typedef && has_parameters;
    declared->is_on_device |=
        is_const_number || find_outer(specifiers, FUNCTION_MARKER " " CONSTANT_MARKER " _Thread_local");
    if (!declared->body.first)
        declared->declaration =
            (token_range){specifiers.first, token_is(end, "{") ? skip_brackets(end) : end};
    if (!token_is(end, "{")) return end;

    declared->parameters = after;
    declared->body = (token_range){end, skip_brackets(end)};
    *APPEND(s->result.functions, s->result.function_count) = declared;
    overwrite(s, declared->body, ";");
    return declared->body.end - 1;
}

static void refuse_stray_words(token_range range)
{
    for (const token *t = range.first; t < range.end; t++) {
        if (t->kind != TOKEN_WORD || (t->text[0] != 'G' && t->text[0] != 'g')) continue;
        if (token_in(t, "GW_KERNEL GW_TYPES"))
            fail_at(t->where, "%s needs #include <gridwork/kernel.h> first", t->text);
        if (token_is(t, TYPES_MARKER))
            fail_at(t->where, "GW_TYPES belongs at file scope; is a ';' or a '}' missing above?");
        if (token_is(t, KERNEL_MARKER))
            fail_at(t->where, "a kernel cannot start here; is a ';' or a '}' missing above?");
        if (token_in(t, ATTRIBUTE_NAMES)) fail_at(t->where, "%s belongs between GW_KERNEL and void", t->text);
    }
}

static const token *scan_types_marker(scanner *s, const token *marker)
{
    const token *const earlier = s->result.types_marker, *const end = skip_brackets(marker + 1);
    if (earlier)
        fail_at(marker->where, "a file takes one GW_TYPES, and this one has it at %s:%u", earlier->where.file,
                earlier->where.line);
    s->result.types_marker = marker;
    overwrite(s, (token_range){marker, end}, "");
    return end;
}

static const token *scan_declaration(scanner *s, const token *first)
{
    if (token_is(first, TYPES_MARKER) && token_is(first + 1, "(")) return scan_types_marker(s, first);
    if (token_is(first, "_Static_assert") && token_is(first + 1, "(")) return skip_brackets(first + 1);
    if (token_is(first, "}")) fail_at(first->where, "this '}' closes nothing");
    const token_range specifiers = {first, skip_specifiers(first)};
    const token *marker = find_outer(specifiers, KERNEL_MARKER);
    if (marker) {
        const token *const end = scan_kernel(s, specifiers, marker);
        refuse_stray_words((token_range){specifiers.end, end});
        return end;
    }

    declare_tags_and_enumerators(&s->result, specifiers);
    marker = find_outer(specifiers, FUNCTION_MARKER);
    if (marker) overwrite(s, (token_range){marker, marker + 1}, "static");
    marker = find_outer(specifiers, CONSTANT_MARKER);
    if (marker) overwrite(s, (token_range){marker, marker + 1}, "static const");
    const token *end = scan_declarator(s, specifiers, specifiers.end);
    while (token_is(end, ",")) end = scan_declarator(s, specifiers, end + 1);
    end += end->kind != TOKEN_END;
    refuse_stray_words((token_range){first, end});
    if (s->result.types_marker && (token_is(specifiers.end, ";") || find_outer(specifiers, "typedef")))
        APPEND(s->result.type_declarations, s->result.type_declaration_count)->tokens =
            (token_range){first, end};
    return end;
}

static void check_prototype(const scan *file, const kernel_syntax *prototype)
{
    const token *const name = prototype->name;
    for (size_t i = 0; i < file->kernel_count; i++) {
        const kernel *const defined = &file->kernels[i];
        if (!token_is(name, defined->name)) continue;
        if (*attribute_text(prototype) &&
            strcmp(attribute_text(prototype), attribute_text(defined->syntax)) != 0)
            fail_at(name->where,
                    "this prototype of '%s' has other limits or parameters than its definition at %s:%u",
                    name->text, defined->where.file, defined->where.line);
        return;
    }
    /* A header may declare the kernels of several files. */
    if (!name->origin->parent) fail_at(name->where, "kernel '%s' is declared but never defined", name->text);
}

scan scan_preprocessed(const char *text, const char *path, const char *include_folder)
{
    scanner s = {.text = text, .result.declarations = copy_text(text, strlen(text))};
    follow_line_markers(&s.result, text, path, include_folder, false);
    s.result.kernels = allocate(0, sizeof(kernel));
    for (const token *t = s.result.tokens; t->kind != TOKEN_END;) t = scan_declaration(&s, t);
    for (size_t i = 0; i < s.prototype_count; i++) check_prototype(&s.result, &s.prototypes[i]);
    return s.result;
}

/* ---- Running the preprocessor ---- */

scan *scan_file(const options *o, const char *path)
{
    const char *const output = workspace_path("scan.i");
    string_list command = c_command(o, o->cc);
    list_extend(&command, &o->machine_flags);
    if (o->is_of_string && path == o->source) LIST_ADD(&command, "-include", "gridwork/kernel.h");
    LIST_ADD(&command, "-DGW_IMPL_TARGET_SCAN", "-w", "-E", path, "-o", output);
    finish_compiler(process_start(&command, NULL), NULL);
    scan *const scanned =
        allocate(1, sizeof *scanned); /* where leak checkers can reach its tree of symbols */
    *scanned = scan_preprocessed(read_file(output, NULL), path, o->include_folder);
    return scanned;
}

scan *scan_text(const options *o, const char *name, const char *text)
{
    const char *const path = workspace_path("%s", name);
    write_file(path, text, strlen(text));
    return scan_file(o, path);
}

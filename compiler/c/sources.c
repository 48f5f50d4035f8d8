/* The files of a module as they were written, with every branch of every #if. */
#include "c/reader.h"

#include <string.h>
#include <sys/stat.h>

/* The next directive of the conditional that `from` belongs to, or the end of the text. */
static const token *next_branch(const token *from)
{
    size_t depth = 0;
    const token *t = from + 1;
    for (; t->kind != TOKEN_END; t++) {
        if (depth == 0 && is_directive(t, "elif elifdef elifndef else endif")) break;
        depth += is_directive(t, "if ifdef ifndef");
        depth -= is_directive(t, "endif");
    }
    return t;
}

static void blank(char *copy, const char *text, const token *first, const token *last)
{
    for (ptrdiff_t at = first->start - text; at < last->end - text; at++)
        if (copy[at] != '\n') copy[at] = ' ';
}

/* #if 0 and #if 1 are the same on every target. People switch between two signatures with them, and a kernel
 * that starts in one branch and ends outside it could not be copied for its variants. */
const char *without_dead_branches(const char *text, const char *path)
{
    char *const copy = copy_text(text, strlen(text));
    for (const token *t = split_tokens(text, path); t->kind != TOKEN_END; t++) {
        const token *const condition = is_directive(t, "if") ? directive_tokens(t) + 1 : NULL;
        if (!condition || !token_in(condition, "0 1") || condition[1].kind != TOKEN_END) continue;
        const token *const middle = next_branch(t);
        const token *const end = is_directive(middle, "else") ? next_branch(middle) : middle;
        if (!is_directive(end, "endif")) continue;
        const bool keeps_first = token_is(condition, "1");
        blank(copy, text, t, keeps_first ? t : middle);
        blank(copy, text, keeps_first ? middle : end, end);
    }
    return copy;
}

const char *read_source_text(const char *path)
{
    size_t size = 0;
    char *const text = read_file(path, &size);
    if (strlen(text) != size) fail("%s holds zero bytes; save it as UTF-8 text", path);
    /* Compilers end a line at a lone carriage return too. */
    for (char *at = text; (at = strchr(at, '\r')); at++)
        if (at[1] != '\n') *at = '\n';
    return starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

const source_file *find_source(const source_set *sources, const char *path)
{
    const char *const real = real_path(path);
    for (size_t i = 0; real && i < sources->count; i++)
        if (strcmp(sources->files[i].real_path, real) == 0) return &sources->files[i];
    return NULL;
}

static void add_source(source_set *sources, const char *path)
{
    const char *const real = real_path(path);
    if (!real || find_source(sources, path)) return;
    const char *const text = without_dead_branches(read_source_text(path), path);
    const bool is_gridwork = starts_with(real, format_text("%s/gridwork/", sources->search->include_folder));
    *APPEND(sources->files, sources->count) =
        (source_file){path, real, text, split_tokens(text, path), is_gridwork};
}

static const char *file_in(const char *folder, const char *name)
{
    struct stat status;
    const char *const real_folder = real_path(folder);
    if (!real_folder) return NULL;
    const char *const path = name[0] == '/' ? name : format_text("%s/%s", real_folder, name);
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path : NULL;
}

const char *included_path(const source_set *sources, const source_file *from, const token *directive)
{
    if (directive->kind != TOKEN_DIRECTIVE) return NULL;
    const token *const words = directive_tokens(directive);
    if (!token_is(words, "include") || (*words[1].start != '"' && *words[1].start != '<')) return NULL;
    const bool is_quoted = *words[1].start == '"';
    const char *const name =
        copy_text(words[1].start + 1, strcspn(words[1].start + 1, is_quoted ? "\"" : ">"));

    const options *const o = sources->search;
    const char *path = is_quoted ? file_in(directory_of(from->path), name) : NULL;
    for (size_t i = 0; !path && i < o->include_folders.count; i++)
        path = file_in(o->include_folders.items[i], name);
    return path || !starts_with(name, "gridwork/") ? path : file_in(o->include_folder, name);
}

bool has_computed_include(const source_file *file)
{
    for (const token *t = file->tokens; t->kind != TOKEN_END; t++) {
        if (t->kind != TOKEN_DIRECTIVE) continue;
        const token *const words = directive_tokens(t);
        if (strstr(t->text, "__has_include") || (token_is(words, "include") && words[1].kind == TOKEN_WORD))
            return true;
    }
    return false;
}

/* From every branch of every #if. */
static void add_included_sources(source_set *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        for (const token *t = sources->files[i].tokens; t->kind != TOKEN_END; t++) {
            const char *const path = included_path(sources, &sources->files[i], t);
            if (path) add_source(sources, path);
        }
    }
}

source_set load_sources(const options *o, const scan *scanned)
{
    source_set sources = {.search = o};
    for (size_t i = 0; i < scanned->inclusion_count; i++)
        if (!scanned->inclusions[i]->is_system) add_source(&sources, scanned->inclusions[i]->path);
    for (size_t i = 0; i < scanned->kernel_count; i++)
        add_source(&sources, scanned->kernels[i].syntax->marker->origin->path);
    add_included_sources(&sources);
    return sources;
}

string_list list_dependencies(source_set *sources, const scan *scanned)
{
    /* A ported file reads Gridwork's headers without naming them, and the scan takes other branches there. */
    for (size_t i = 0; i < scanned->inclusion_count; i++)
        if (scanned->inclusions[i]->is_gridwork) add_source(sources, scanned->inclusions[i]->path);
    add_included_sources(sources);
    string_list files = {0};
    for (size_t i = 0; i < sources->count; i++) list_add(&files, sources->files[i].path);
    for (size_t i = 0; i < scanned->inclusion_count; i++) {
        const char *const header = scanned->inclusions[i]->path;
        if (header[0] != '<' && !find_source(sources, header)) list_add_once(&files, header);
    }
    return files;
}

/* Chooses the declarations to compile: the kernels that are built, and what they name. So a header may also
 * hold host code, and helpers that use what Gridwork lacks. */
#include "port/outline.h"

#include <search.h>
#include <string.h>

static int compare_words(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep_word(void *word)
{
    (void)word;
}

static void mention(void **words, const char *word)
{
    if (!tsearch(word, words, compare_words)) fail("out of memory");
}

static bool any_is_mentioned(void *const *words, const token_list *names)
{
    for (size_t i = 0; i < names->count; i++) {
        const token *const name = names->items[i];
        if (tfind(name->text, words, compare_words)) return true;
        /* A method that is defined outside its class may be called without its name, as a constructor is. */
        if (name[-1].text[0] == ':' && tfind(name[-3].text, words, compare_words)) return true;
    }
    return false;
}

static void add_ranges(const declaration *d, token_range **ranges, size_t *count)
{
    const token *first = d->whole.first;
    for (size_t i = 0; i < d->member_count; i++) {
        *APPEND(*ranges, *count) = (token_range){first, d->members[i].whole.first};
        if (d->members[i].is_kept) add_ranges(&d->members[i], ranges, count);
        first = d->members[i].whole.end;
    }
    *APPEND(*ranges, *count) = (token_range){first, d->whole.end};
}

/* From its name to what follows that, so that one operator differs from another. */
static const char *full_name(const declaration *d, size_t index)
{
    const token *first = d->names.items[index], *end = first + 1;
    if (token_is(first, "operator")) end = d->parameters ? d->parameters : d->whole.end - 1;
    return range_text((token_range){first, end});
}

typedef struct namesakes {
    bool on_host, on_device;
} namesakes;

static void compare_names(const declaration *d, const char *name, namesakes *found)
{
    for (size_t i = 0; i < d->names.count && !token_is(d->head, "using"); i++)
        if (strcmp(full_name(d, i), name) == 0) *(d->is_host ? &found->on_host : &found->on_device) = true;
}

/* Whether it is a `using Base::name;` or `using space::name;` for which only host code has that name. */
static bool brings_in_host_code(const outline *file, const declaration *use, bool is_member)
{
    if (!token_is(use->head, "using") || !use->names.count || token_is(use->head + 2, "=") ||
        !is_scope_operator(use->names.items[0] - 2))
        return false;
    const token *const space = use->names.items[0] - 3;
    const char *const name = full_name(use, 0), *const scope = format_text("::%s::", space->text);
    namesakes found = {0};
    FOR_EACH_DECLARATION (d, file) {
        for (size_t i = 0; is_member && i < d->member_count; i++)
            if (d->members[i].parameters) compare_names(&d->members[i], name, &found);
        if (!is_member &&
            (space == use->head ? !*d->scope : strstr(format_text("::%s", d->scope), scope) != NULL))
            compare_names(d, name, &found);
    }
    return found.on_host && !found.on_device;
}

static void keep(const outline *file, declaration *d)
{
    d->is_kept = true;
    for (size_t i = 0; i < d->member_count; i++)
        if (!d->members[i].is_host && !brings_in_host_code(file, &d->members[i], true))
            keep(file, &d->members[i]);
}

static void mention_words_of(void **words, const declaration *d)
{
    token_range *ranges = NULL;
    size_t count = 0;
    add_ranges(d, &ranges, &count);
    for (size_t i = 0; i < count; i++)
        for (const token *t = ranges[i].first; t < ranges[i].end; t++)
            if (t->kind == TOKEN_WORD) mention(words, t->text);
}

void select_device_code(outline *file, const string_list *kernel_names)
{
    void *words = NULL;
    /* The language calls these without naming them. */
    const string_list roots = split_text("operator begin end get static_assert GW_INSTANCE", " ");
    for (size_t i = 0; i < roots.count; i++) mention(&words, roots.items[i]);
    for (size_t i = 0; i < kernel_names->count; i++) mention(&words, kernel_names->items[i]);

    /* Uses follow declarations, so going backwards finds nearly all in one pass. */
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = file->declaration_count; i-- > 0;) {
            declaration *const d = &file->declarations[i];
            if (d->is_kept || d->is_host) continue;
            if ((d->names.count || d->types.count) && !is_named_variable(d) &&
                !any_is_mentioned(&words, &d->names) && !any_is_mentioned(&words, &d->types))
                continue;
            if (brings_in_host_code(file, d, false)) continue;
            keep(file, d);
            mention_words_of(&words, d);
            has_grown = true;
        }
    }
    tdestroy(words, keep_word);
}

token_range *kept_ranges(const outline *file, size_t *count)
{
    token_range *ranges = NULL;
    *count = 0;
    for (size_t i = 0; i < file->declaration_count; i++)
        if (file->declarations[i].is_kept) add_ranges(&file->declarations[i], &ranges, count);
    return ranges;
}

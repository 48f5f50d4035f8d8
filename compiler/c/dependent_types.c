/* Spells for the host the types that depend on the name that GW_TYPES gives. A plain typedef is replaced by
 * what it stands for. Any other declaration is copied, and what it declares gets the type's suffix. */
#include "c/reader.h"

#include <gridwork/descriptor.h>
#include <inttypes.h>
#include <string.h>

const symbol *type_or_enumerator_at(const scan *file, const token *word)
{
    const bool is_tag = token_in(word - 1, "struct union enum");
    const symbol *const named =
        find_symbol(file, is_tag ? format_text("%s %s", word[-1].text, word->text) : word->text);
    if (!named) return NULL;
    if (named->kind == SYMBOL_ENUMERATOR) {
        const bool follows_type = word[-1].kind == TOKEN_WORD || token_is(word - 1, ",");
        return word != named->declared_at && follows_type && token_in(word + 1, "; , [ :") ? NULL : named;
    }
    const bool is_member =
        !is_tag && word != named->declared_at && token_in(word + 1, "; , [ :") && !token_is(word - 1, "(");
    return named->kind == SYMBOL_TYPE && !is_member ? named : NULL;
}

type_declaration *dependent_declaration(const scan *file, const symbol *named)
{
    for (size_t i = 0; named && i < file->type_declaration_count; i++) {
        type_declaration *const d = &file->type_declarations[i];
        if (d->is_dependent && named->declared_at >= d->tokens.first && named->declared_at < d->tokens.end)
            return d;
    }
    return NULL;
}

/* A typedef may name a struct that is defined further down, so one pass is not enough. */
void find_dependent_types(scan *file, const listed_type *type)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < file->type_declaration_count; i++) {
            type_declaration *const d = &file->type_declarations[i];
            for (const token *t = d->tokens.first; t < d->tokens.end && !d->is_dependent; t++) {
                const symbol *const used = type_or_enumerator_at(file, t);
                d->is_dependent = used && (token_is(t, type->name) || starts_with(t->text, VECTOR_PREFIX) ||
                                           dependent_declaration(file, used));
                grew |= d->is_dependent;
            }
        }
    }
}

typedef struct speller {
    const scan *file;
    const listed_type *type;
    const char *prefix;
} speller;

/* The host is to have a name for each struct that it fills in, so a typedef of one is copied. */
static token_range replacement(const speller *s, const symbol *named)
{
    const token_range aliased = aliased_type(named);
    const bool is_tag = aliased.first && token_in(aliased.end - 2, "struct union enum");
    return is_tag && strcmp(named->name, s->type->name) != 0 ? (token_range){0} : aliased;
}

static const char *spell(const speller *s, token_range range)
{
    string_list parts = {0};
    for (const token *t = range.first; t < range.end; t++) {
        const symbol *const used = type_or_enumerator_at(s->file, t);
        if (t > range.first && t->start != t[-1].end) list_add(&parts, " ");
        const bool is_dependent = dependent_declaration(s->file, used);
        const token_range replaced =
            is_dependent && t != used->declared_at ? replacement(s, used) : (token_range){0};
        if (!is_dependent)
            list_add(&parts, token_is(t, "_Bool") ? "bool" : t->text);
        else if (replaced.first)
            list_add(&parts, spell(s, replaced));
        else
            list_add(&parts, format_text("%s%s_%s", s->prefix, t->text, s->type->suffix));
    }
    return join_list(&parts, "");
}

static const char *spell_text(const speller *s, const char *text)
{
    token_range all = {.first = split_tokens(text, "")};
    for (all.end = all.first; all.end->kind != TOKEN_END;) all.end++;
    return format_text("%s%s", spell(s, all), ends_with(text, " ") ? " " : "");
}

static bool is_replaced(const speller *s, const type_declaration *d)
{
    for (const token *t = d->tokens.first; t < d->tokens.end; t++) {
        const symbol *const named = type_or_enumerator_at(s->file, t);
        if (named && named->declared_at == t && !replacement(s, named).first) return false;
    }
    return true;
}

void spell_for_host(const options *o, const scan *file, const listed_type *type, module *built)
{
    const speller s = {file, type, o->prefix};
    for (const kernel *k = built->kernels; k != END_OF(built->kernels, built->kernel_count); k++) {
        for (argument *a = k->arguments; a != END_OF(k->arguments, k->argument_count); a++) {
            a->type_before = spell_text(&s, a->type_before);
            a->type_after = spell_text(&s, a->type_after);
        }
    }
    for (size_t i = 0; i < file->type_declaration_count; i++) {
        const type_declaration *const d = &file->type_declarations[i];
        if (!d->is_needed_by_host || is_replaced(&s, d)) continue;
        const char *const text = spell(&s, d->tokens);
        /* Two kernel files may get it from one header. */
        const char *const guard =
            format_text("GW_IMPL_DECLARED_%016" PRIx64,
                        gw_impl_fnv1a(GW_IMPL_FNV64_BASIS, GW_IMPL_FNV64_PRIME, text, strlen(text)));
        list_add(&built->type_headers, format_text("#ifndef %s\n#define %s\n%s\n#endif", guard, guard, text));
    }
}

/* Reads GW_TYPES. The file is then read and built once for each type, as a module of its own in which the
 * name is a plain typedef, so nothing in the user's text has to be renamed. */
#include "c/reader.h"

#include <string.h>

token_range aliased_type(const symbol *type)
{
    if (!type || type->kind != SYMBOL_TYPE) return (token_range){0};
    const token *first = type->declaration.first;
    first += token_is(first, "__extension__");
    const token *const end = skip_specifiers(first);
    if (!token_is(first, "typedef") || !token_in(type->declared_at + 1, ", ;") ||
        (type->declared_at != end && !token_is(type->declared_at - 1, ",")))
        return (token_range){0};
    for (const token *t = first; t < end; t++)
        if (t->kind != TOKEN_WORD) return (token_range){0};
    return (token_range){first + 1, end};
}

/* One spelling for each type: "unsigned long" for uint64_t and for "long unsigned int". */
static const char *plain_spelling(const scan *file, token_range type)
{
    if (!is_basic_type(type.first)) {
        const symbol *const named = symbol_at(file, type.end - 1);
        const token_range aliased = aliased_type(named);
        if (aliased.first && aliased.end <= type.first) return plain_spelling(file, aliased);
        return range_text(type);
    }
    const char *sign = "", *longs = "", *rest = "";
    for (const token *t = type.first; t < type.end; t++) {
        if (token_in(t, "signed unsigned"))
            sign = format_text("%s ", t->text);
        else if (token_is(t, "long"))
            longs = format_text("long %s", longs);
        else if (!token_is(t, "int"))
            rest = t->text;
    }
    if (*sign == 's' && strcmp(rest, "char") != 0) sign = "";
    return format_text("%s%s%s", sign, longs, *rest ? rest : "int");
}

/* What comes between gw_ and the count in the names of its vectors, or NULL. */
static const char *vector_stem(const char *plain)
{
    static const char *const stems[][2] = {{"signed char", "char"},
                                           {"unsigned char", "uchar"},
                                           {"short", "short"},
                                           {"unsigned short", "ushort"},
                                           {"int", "int"},
                                           {"unsigned int", "uint"},
                                           {"long int", "long"},
                                           {"unsigned long int", "ulong"},
                                           {"long long int", "long"},
                                           {"unsigned long long int", "ulong"},
                                           {"gw_half", "half"},
                                           {"gw_bfloat16", "bfloat16x"},
                                           {"float", "float"},
                                           {"double", "double"}};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strcmp(plain, stems[i][0]) == 0) return stems[i][1];
    return NULL;
}

static bool is_earlier_type(const scan *file, token_range type)
{
    const token *t = type.first;
    while (t < type.end && is_basic_type(t) && !token_is(t, "void")) t++;
    if (t > type.first) return t == type.end;
    t += token_in(t, "struct union enum");
    const symbol *const named = t + 1 == type.end ? symbol_at(file, t) : NULL;
    return named && named->kind == SYMBOL_TYPE && named->declared_at < file->types_marker;
}

static listed_type read_type(const scan *file, const char *name, token_range type, bool is_first)
{
    const location where = file->types_marker->where;
    if (!is_earlier_type(file, type))
        fail_at(where,
                "GW_TYPES takes the names of types that are declared above it, which '%s' is not; give a "
                "pointer, an array or a qualified type a typedef",
                range_text(type));
    string_list words = {0};
    for (const token *t = type.first; t < type.end; t++)
        list_add(&words, token_is(t, "_Bool") ? "bool" : t->text);
    return (listed_type){
        where, name, join_list(&words, " "), join_list(&words, "_"), plain_spelling(file, type), is_first};
}

listed_type *read_type_list(const scan *file, size_t *count)
{
    const token *const marker = file->types_marker;
    *count = 0;
    if (!marker || !file->kernel_count) return NULL;
    size_t part_count = 0;
    const token_range *const parts = split_at_commas(marker + 1, &part_count);
    if (part_count < 2 || parts[1].first == parts[1].end)
        fail_at(marker->where, "GW_TYPES needs a name and at least one type");
    const token *const name = parts[0].first;
    if (parts[0].end != name + 1 || name->kind != TOKEN_WORD || is_basic_type(name))
        fail_at(marker->where, "GW_TYPES needs a name first, not '%s'; is the name also a macro?",
                range_text(parts[0]));
    const symbol *const earlier = find_symbol(file, name->text);
    if (earlier && earlier->declared_at < marker)
        fail_at(marker->where, "GW_TYPES needs another name than '%s': that one is declared at %s:%u",
                name->text, earlier->declared_at->where.file, earlier->declared_at->where.line);
    if (file->kernels[file->kernel_count - 1].syntax->marker < marker)
        fail_at(marker->where, "GW_TYPES applies to the kernels after it, and there are none");

    listed_type *types = NULL;
    for (size_t i = 1; i < part_count; i++) {
        const listed_type next = read_type(file, name->text, parts[i], i == 1);
        for (const listed_type *other = types; other != END_OF(types, *count); other++)
            if (strcmp(other->plain_spelling, next.plain_spelling) == 0)
                fail_at(marker->where, "GW_TYPES lists one type twice, as '%s' and as '%s'", other->spelling,
                        next.spelling);
        *APPEND(types, *count) = next;
    }
    return types;
}

options options_for_type(const options *o, const listed_type *type)
{
    options own = *o;
    own.definitions = own.include_folders = (string_list){0};
    list_extend(&own.definitions, &o->definitions);
    list_extend(&own.include_folders, &o->include_folders);
    list_add(&own.definitions, format_text("-DGW_IMPL_CHOSEN_TYPE=%s", type->spelling));
    const char *const stem = vector_stem(type->plain_spelling);
    if (stem) list_add(&own.definitions, format_text("-DGW_IMPL_CHOSEN_VECTOR(start,n)=start##%s##n", stem));
    return own;
}

void check_vector_names(const scan *file, const listed_type *type)
{
    for (const token *t = file->tokens; t->kind != TOKEN_END; t++) {
        if (!starts_with(t->text, VECTOR_PREFIX) || find_symbol(file, t->text)) continue;
        if (type && !vector_stem(type->plain_spelling))
            fail_at(t->where, "gridwork/types.h has no vectors of '%s'", type->spelling);
        fail_at(t->where, "a vector here needs the name that GW_TYPES gives, and 2, 3 or 4 components");
    }
}

void name_kernels_by_type(const scan *file, const listed_type *type, module *result)
{
    while (!type->is_first && result->kernels->syntax->marker < file->types_marker)
        result->kernels++, result->kernel_count--;
    for (kernel *k = result->kernels; k != END_OF(result->kernels, result->kernel_count); k++) {
        if (k->syntax->marker < file->types_marker) continue;
        k->family = k->name;
        k->name = format_text("%s_%s", k->family, type->suffix);
        for (size_t i = 0; i < k->variant_count; i++) k->variants[i].entry = entry_name(k, i);
    }
}

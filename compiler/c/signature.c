/* Reads a kernel's arguments and the names of its GW_PARAMs. */
#include "c/scan.h"

#include <ctype.h>
#include <string.h>

static bool is_restrict(const token *t)
{
    return token_in(t, "restrict __restrict __restrict__");
}

/* Spells a piece of a type so that C and C++ both take it. Qualifiers from `top_level` on are dropped. */
static const char *spell_before_name(token_range range, const token *top_level)
{
    string_list parts = {0};
    for (const token *t = range.first; (t = skip_extensions(t)) < range.end; t++) {
        if (is_restrict(t) || token_is(t, "register") || (t >= top_level && is_qualifier(t))) continue;
        LIST_ADD(&parts, token_is(t, "_Bool") ? "bool" : t->text, t->kind == TOKEN_WORD ? " " : "");
    }
    return join_list(&parts, "");
}

static argument read_argument(token_range range, size_t index)
{
    const token *const declarator = skip_specifiers(range.first), *const name = declarator_name(declarator);
    if (token_is(range.first, "."))
        fail_at(range.first->where, "a kernel cannot take a variable number of arguments");
    if (declarator == range.first || name > range.end)
        fail_at(range.first->where, "expected the type of argument %zu", index + 1);
    const bool is_named = name->kind == TOKEN_WORD;
    argument result = {.name = is_named ? name->text : format_text("argument_%zu", index + 1)};

    const token *top_level = range.first;
    for (const token *t = range.first; t < name; t++) {
        if (token_is(t, "{")) fail_at(t->where, "the type of '%s' must be defined in a header", result.name);
        if (token_is(t, "*")) top_level = t;
    }
    token_range after = {skip_extensions(name + is_named), range.end};
    for (const token *t = after.first; t < after.end; t = skip_item(skip_extensions(t))) {
        if (token_is(t, "("))
            fail_at(t->where, "'%s' is a function pointer, which kernels cannot use", result.name);
        if (skip_extensions(t) == t && !token_in(t, "[ )"))
            fail_at(t->where, "expected ',' or ')' before '%s'; is '%s' a type?", t->text, range.first->text);
    }

    token_range qualifiers = {top_level, name};
    const char *pointer = "", *close = "";
    if (token_is(after.first, "[")) {
        qualifiers = (token_range){after.first, skip_brackets(after.first)};
        after.first = skip_extensions(qualifiers.end);
        top_level = name;
        pointer = after.first < after.end ? "(*" : "*";
        close = after.first < after.end ? ")" : "";
    }
    for (const token *t = qualifiers.first; t < qualifiers.end; t++)
        if (is_restrict(t)) result.flags |= GW_ARGUMENT_RESTRICT;
    result.type_before =
        format_text("%s%s", spell_before_name((token_range){range.first, name}, top_level), pointer);
    result.type_after = format_text("%s%s", close, range_text(after));
    /* In C11 an array of const is not itself const, so the compiler will not report this one. */
    if (*result.type_after && is_one_of("const", result.type_before) &&
        strchr(result.type_before, '*') == strrchr(result.type_before, '*'))
        result.flags |= GW_ARGUMENT_CONST;
    return result;
}

static void read_arguments(kernel *result, const token *open)
{
    size_t count = 0;
    const token_range *const parts = split_at_commas(open, &count);
    if (token_is(open + 1, "void") && token_is(open + 2, ")")) return;
    if (count > GW_MAX_ARGUMENTS)
        fail_at(result->where, "kernel '%s' has %zu arguments; the limit is %d", result->name, count,
                GW_MAX_ARGUMENTS);
    string_list names = {0};
    for (size_t i = 0; i < count; i++) {
        for (const token *t = parts[i].first; t < parts[i].end; t++) {
            if (list_contains(&result->param_names, t->text))
                fail_at(t->where,
                        "'%s' is a GW_PARAM, so it cannot be in the signature, which all variants share",
                        t->text);
            if (token_is(t - 1, "[") && list_contains(&names, t->text) && token_in(t - 2, "] )"))
                fail_at(t->where,
                        "an array bound of '%s' makes a variable-length array, which kernels cannot use",
                        t->text);
        }
        const argument next = read_argument(parts[i], i);
        *APPEND(result->arguments, result->argument_count) = next;
        list_add(&names, next.name);
    }
}

static void read_param_name(kernel *result, const attribute *param)
{
    const location where = param->name->where;
    if (param->value_count < 2) fail_at(where, "GW_PARAM needs a name and at least one value");
    const token_range name = param->values[0];
    if (name.end != name.first + 1 || name.first->kind != TOKEN_WORD)
        fail_at(where, "GW_PARAM needs a name first, not '%s'; is the name also a macro?", range_text(name));
    if (list_contains(&result->param_names, name.first->text))
        fail_at(where, "kernel '%s' has two parameters named '%s'", result->name, name.first->text);
    list_add(&result->param_names, name.first->text);
}

kernel read_signature(const kernel_syntax *syntax)
{
    kernel result = {.name = syntax->name->text,
                     .where = syntax->name->where,
                     .is_cooperative = syntax->is_cooperative,
                     .syntax = syntax};
    for (const char *c = result.name; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '_')
            fail_at(result.where, "a kernel's name may hold only ASCII letters, digits and underscores");
    for (size_t i = 0; i < syntax->attribute_count; i++)
        if (token_is(syntax->attributes[i].name, "GW_PARAM"))
            read_param_name(&result, &syntax->attributes[i]);
    result.arguments = allocate(0, sizeof(argument));
    read_arguments(&result, syntax->name + 1);
    return result;
}

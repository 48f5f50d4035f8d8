/* The built-in variables, and dynamic shared arrays at namespace scope, become calls. A file may have
 * variables of the same names, so each use has to be told from a use of one of those. */
#include "port/edits.h"

#define BUILT_IN_VARIABLES "threadIdx blockIdx blockDim gridDim warpSize"

/* ---- Names that a class or a namespace hides ---- */

static bool declares(const declaration *d, const char *name)
{
    return has_name(&d->names, name) || has_name(&d->types, name);
}

static bool has_member(const outline *file, const declaration *d, const char *name);

/* Whether `t` names a class, from earlier in the file, that has such a member. */
static bool names_class_with(const outline *file, const token *t, const char *name)
{
    const declaration *const end = END_OF(file->declarations, file->declaration_count);
    for (const declaration *d = file->declarations; d != end && d->whole.end <= t; d++)
        if (d->defines_class && has_name(&d->types, t->text) && has_member(file, d, name)) return true;
    return false;
}

static bool has_member(const outline *file, const declaration *d, const char *name)
{
    for (size_t i = 0; i < d->member_count; i++)
        if (declares(&d->members[i], name)) return true;
    const token *t = d->head;
    while (t < d->whole.end && !token_is(t, "{") && !is_lone_colon(t)) t = skip_cxx_item(t);
    for (; t < d->whole.end && !token_is(t, "{"); t = skip_cxx_item(t))
        if (t->kind == TOKEN_WORD && names_class_with(file, t, name)) return true;
    return false;
}

/* Whether `t`, in `d`, lies in a class that has such a member, or in a function of one. */
static bool is_hidden_by_class(const outline *file, const declaration *d, const token *t, const char *name)
{
    if (d->defines_class && has_member(file, d, name)) return true;
    for (const declaration *m = d->members; m != END_OF(d->members, d->member_count); m++)
        if (m->whole.first <= t && t < m->whole.end) return is_hidden_by_class(file, m, t, name);
    const token *owner = NULL;
    for (const token *word = d->head; d->parameters && word < d->parameters; word = skip_cxx_item(word))
        if (word->kind == TOKEN_WORD && is_scope_operator(skip_cxx_item(word))) owner = word;
    /* Otherwise the class only qualifies the result's type. */
    const bool is_method = owner && skip_cxx_item(skip_cxx_item(owner) + 2) == d->parameters;
    return is_method && names_class_with(file, owner, name);
}

static bool is_hidden_by_namespace(const outline *file, const declaration *d, const char *name)
{
    for (const declaration *earlier = file->declarations; earlier < d; earlier++)
        if (*earlier->scope && starts_with(d->scope, earlier->scope) && declares(earlier, name)) return true;
    return false;
}

/* ---- Names that a block hides ---- */

/* `bracket` is the innermost one that is open, or NULL. */
static bool is_being_declared(const token *name, const token *bracket)
{
    const token *before = name - 1;
    if (ends_type(before)) return true;
    if (token_is(name + 1, "(")) return false;
    const bool is_initialised = token_is(name + 1, "=") && !token_is(name + 2, "=");
    if (is_initialised && token_in(name, BUILT_IN_VARIABLES)) return true;
    if (bracket && token_is(bracket, "[") && token_is(bracket - 1 - token_is(bracket - 1, "&"), "auto"))
        return true;
    if (token_is(before, ","))
        return is_initialised || token_is(name + 1, ";") ||
               (token_is(name + 1, ",") && bracket && token_is(bracket, "{") && !token_is(bracket - 1, "="));
    while (token_in(before, "* &")) before--;
    if (is_basic_type(before) || token_in(before, "dim3 uint3")) return true;
    /* No array is multiplied or compared, so such a name can only be another variable's. */
    return !token_in(name, BUILT_IN_VARIABLES) && !token_is(name + 1, "[") &&
           (ends_type(before) || token_is(before, ">"));
}

/* A name in parentheses is a parameter or a loop's variable, which lasts through what follows them. */
static const token *end_of_scope(const token *bracket, const declaration *d)
{
    if (!bracket) return d->whole.end;
    const token *t = skip_brackets(bracket);
    if (token_is(bracket, "{")) return t;
    if (token_is(bracket, "[") && token_is(t, "=")) { /* a structured binding lasts to the end of its block */
        while (t < d->whole.end && !token_in(t, "} )")) t = skip_item(t);
        return t;
    }
    while (t < d->whole.end && !token_in(t, "{ ;")) t = skip_item(t);
    return skip_item(t);
}

/* ---- Uses ---- */

static void edit_uses(const editor *e, const declaration *d, const char *name, const char *call)
{
    token_list brackets = {0};
    const token *hidden_until = d->whole.first;
    for (const token *t = d->whole.first; t < d->whole.end; t++) {
        if (token_in(t, "( [ {")) *APPEND(brackets.items, brackets.count) = t;
        if (token_in(t, ") ] }") && brackets.count) brackets.count--;
        if (!token_is(t, name) || token_in(t - 1, ". ->")) continue;
        const token *const bracket = brackets.count ? brackets.items[brackets.count - 1] : NULL;
        const bool is_built_in = token_in(t, BUILT_IN_VARIABLES);
        const bool is_qualified = token_is(t - 1, ":") && is_scope_operator(t - 2);
        if (is_qualified && ends_type(t - 3) && is_built_in) {
            if (token_is(statement_around(t).first, "using")) hidden_until = end_of_scope(bracket, d);
            continue;
        }
        if (!is_qualified && (t < hidden_until || is_hidden_by_class(e->file, d, t, name) ||
                              (is_built_in && is_hidden_by_namespace(e->file, d, name))))
            continue;
        if (is_being_declared(t, bracket))
            hidden_until = end_of_scope(bracket, d);
        else if (!edit_of(e, t)->instead && !token_is(t + 1, "("))
            edit_of(e, t)->instead = call;
    }
}

void turn_variables_into_calls(const editor *e, const declaration *d)
{
    const string_list built_in = split_text(BUILT_IN_VARIABLES, " ");
    for (size_t i = 0; i < built_in.count; i++)
        edit_uses(e, d, built_in.items[i], format_text("gw_impl_%s()", built_in.items[i]));
    for (size_t i = 0; i < e->dynamic_arrays.count; i++)
        edit_uses(e, d, e->dynamic_arrays.items[i], format_text("%s()", e->dynamic_arrays.items[i]));
}

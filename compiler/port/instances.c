/* The kernels to build: each plain one, and each instance of a template that the file names. */
#include "port/port.h"

#include <ctype.h>
#include <string.h>

typedef struct instance_list {
    instance *items;
    size_t count;
} instance_list;

/* The last name before any template arguments. */
static const token *name_of(token_range function)
{
    const token *name = function.first;
    for (const token *t = function.first; t < function.end && !token_is(t, "<"); t++)
        if (t->kind == TOKEN_WORD) name = t;
    return name;
}

const char *instance_name(token_range function)
{
    string_list words = {0};
    for (const token *t = name_of(function); t < function.end; t++) {
        const char *word = token_is(t, "*") ? "pointer" : token_is(t, "-") ? "minus" : t->text;
        while (words.count && *word == '_') word++;
        const size_t length = strcspn(word, ".'\"");
        if (length && (isalnum((unsigned char)*word) || *word == '_') && !is_scope_operator(t + 1))
            list_add(&words, copy_text(word, length));
    }
    return join_list(&words, "_");
}

const char *parameter_text(const token *open)
{
    size_t count = 0;
    const token_range *const parts = split_cxx_list(open, &count);
    string_list texts = {0};
    for (size_t i = 0; i < count; i++) {
        const token *end = parts[i].first;
        while (end < parts[i].end && !token_is(end, "=")) end = skip_cxx_item(end);
        list_add(&texts, range_text((token_range){parts[i].first, end}));
    }
    return join_list(&texts, ", ");
}

static bool defines_kernel(const declaration *d, const token *name)
{
    return is_kernel(d) && d->body && token_is(d->names.items[0], name->text);
}

/* Whether each parameter of `d` starts with the tokens of the wanted one. */
static bool has_parameters(const declaration *d, const token *wanted)
{
    size_t count = 0;
    const token_range *const types = split_cxx_list(wanted, &count), *const own = split_cxx_list(
                                                                         d->parameters, &(size_t){0});
    for (size_t i = 0; i < count && i < count_parameters(d->parameters); i++)
        for (ptrdiff_t j = 0; j < types[i].end - types[i].first; j++)
            if (j >= own[i].end - own[i].first || !token_is(own[i].first + j, types[i].first[j].text))
                return false;
    return true;
}

/* It only supplies a line and the parameters' names, so among overloads a near miss does no harm. */
static const declaration *find_definition(const outline *file, const instance *wanted)
{
    const declaration *best = NULL;
    int best_score = -1;
    FOR_EACH_DECLARATION (d, file) {
        if (!defines_kernel(d, wanted->function_name)) continue;
        const bool fits =
            wanted->parameters && count_parameters(wanted->parameters) == count_parameters(d->parameters);
        const int score = 8 * (d == wanted->request) + 4 * fits +
                          2 * (strcmp(d->scope, wanted->request->scope) == 0) +
                          (fits && has_parameters(d, wanted->parameters));
        if (score > best_score) best = d, best_score = score;
    }
    return best;
}

/* `first` starts FUNCTION or FUNCTION(PARAMETERS). */
static instance read_instance(const outline *file, const declaration *request, const token *first,
                              const token *end)
{
    instance found = {.request = request, .function = {first, first}};
    while (found.function.end < end && !token_is(found.function.end, "("))
        found.function.end = skip_cxx_item(found.function.end);
    if (found.function.end < end) found.parameters = found.function.end;
    found.function_name = name_of(found.function);
    found.name = instance_name(found.function);
    found.definition = find_definition(file, &found);
    if (!found.definition)
        fail_at(first->where, "this file defines no __global__ function named '%s'",
                found.function_name->text);
    return found;
}

static instance read_named_instance(const outline *file, const declaration *d)
{
    const token *const name = d->parameters + 1, *const close = skip_brackets(d->parameters) - 1;
    if (name->kind != TOKEN_WORD || !token_is(name + 1, ",") || name + 2 == close ||
        close + 2 != d->whole.end)
        fail_at(d->head->where,
                "expected a name and a kernel, as in GW_INSTANCE(sum_float, sum<float, 256>);");
    instance found = read_instance(file, d, name + 2, close);
    found.name = name->text;
    return found;
}

static instance read_declared_instance(const outline *file, const declaration *d)
{
    const token *first = d->names.items[0];
    while (is_scope_operator(first - 2) && first[-3].kind == TOKEN_WORD && !token_is(first - 3, "void"))
        first -= 3;
    instance found = read_instance(file, d, first, d->whole.end);
    /* Where the template's arguments are deduced, the first parameter's type stands in for them. */
    if ((d->is_instantiation || is_template(d)) && found.function.end[-1].kind == TOKEN_WORD) {
        const token *type = d->parameters + 1;
        while (is_qualifier(type)) type++;
        if (type->kind == TOKEN_WORD)
            found.name = format_text("%s_%s", found.name, type->text + strspn(type->text, "_"));
    }
    return found;
}

static bool is_overloaded(const outline *file, const declaration *plain)
{
    FOR_EACH_DECLARATION (d, file)
        if (d != plain && defines_kernel(d, plain->names.items[0]) && !is_template(d) &&
            strcmp(d->scope, plain->scope) == 0)
            return true;
    return false;
}

static const char *with_namespaces(const instance *one)
{
    string_list parts = named_scopes(one->request);
    list_add(&parts, one->name);
    return join_list(&parts, "_");
}

/* Kernels of one name in several namespaces are told apart by those. */
static void settle_names(instance_list *list)
{
    const char **const names = allocate(list->count, sizeof *names);
    for (size_t i = 0; i < list->count; i++) {
        names[i] = list->items[i].name;
        for (size_t j = 0; j < list->count; j++)
            if (j != i && strcmp(list->items[i].name, list->items[j].name) == 0)
                names[i] = with_namespaces(&list->items[i]);
    }
    for (size_t i = 0; i < list->count; i++) {
        list->items[i].name = names[i];
        for (size_t j = 0; j < i; j++)
            if (strcmp(names[i], names[j]) == 0)
                fail_at(
                    list->items[i].function_name->where,
                    "this and line %u would both make %s_launch; name one of them with GW_INSTANCE instead",
                    list->items[j].function_name->where.line, names[i]);
    }
}

/* Where overloads cannot be told apart, it is enough that there are as many instances. */
static bool is_built(const outline *file, const instance_list *list, const declaration *d)
{
    const token *const name = d->names.items[0];
    size_t instances = 0, definitions = 0;
    for (const instance *one = list->items; one != END_OF(list->items, list->count); one++) {
        if (one->definition == d) return true;
        instances += token_is(one->function_name, name->text);
    }
    for (size_t i = 0; i < file->declaration_count; i++)
        definitions +=
            defines_kernel(&file->declarations[i], name) && !is_specialization(&file->declarations[i]);
    return instances >= definitions;
}

static void warn_if_unbuilt(const outline *file, const instance_list *list, const declaration *d)
{
    const token *const name = d->names.items[0];
    if (is_built(file, list, d)) return;
    fprintf(stderr,
            "%s:%u: warning: kernel '%s' is %s, so it is built only where named, as in GW_INSTANCE(my_%s, "
            "%s%s);\n",
            name->where.file, name->where.line, name->text, is_template(d) ? "a template" : "overloaded",
            name->text, name->text,
            is_template(d) ? "<ARGUMENTS>" : format_text("(%s)", parameter_text(d->parameters)));
}

static bool is_listed(const instance_list *list, const instance *one)
{
    for (const instance *other = list->items; other != END_OF(list->items, list->count); other++)
        if (other->request->body && strcmp(other->name, one->name) == 0 &&
            strcmp(other->request->scope, one->request->scope) == 0 && one->request->is_instantiation)
            return true;
    return false;
}

instance *find_instances(const outline *file, size_t *count)
{
    instance_list list = {allocate(0, sizeof(instance)), 0};
    FOR_EACH_DECLARATION (d, file) {
        instance found = {0};
        if (token_is(d->head, "GW_INSTANCE") && d->parameters)
            found = read_named_instance(file, d);
        else if (is_kernel(d) &&
                 (d->is_instantiation
                      ? !token_is(d->head, "extern")
                      : d->body && (is_template(d) ? is_specialization(d) : !is_overloaded(file, d))))
            found = read_declared_instance(file, d);
        if (found.name && !is_listed(&list, &found)) *APPEND(list.items, list.count) = found;
    }
    settle_names(&list);
    FOR_EACH_DECLARATION (d, file)
        if (is_kernel(d) && d->body) warn_if_unbuilt(file, &list, d);
    *count = list.count;
    return list.items;
}

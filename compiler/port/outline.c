#include "port/outline.h"

#include <string.h>

/* Words whose parentheses are neither parameters nor a declarator. */
#define OPERAND_TAKERS                                                                         \
    "__attribute__ __attribute alignas decltype __typeof__ typeof noexcept throw __asm__ asm " \
    "__cluster_dims__ " LIMIT_NAMES
#define SPECIFIERS                                                                                          \
    "typedef extern static inline constexpr mutable register friend typename using namespace struct class " \
    "union enum auto bool final __device__ __host__ __shared__ __constant__ __extension__"

/* ---- The user's tokens and directives ---- */

static bool is_users_header(const scan *file, const char *name)
{
    for (size_t i = 0; i < file->inclusion_count; i++)
        if (!file->inclusions[i]->is_system &&
            strcmp(base_name(file->inclusions[i]->path), base_name(name)) == 0)
            return true;
    return false;
}

/* Whether it is Gridwork's empty stand-in for a library's header. nvcc would read the real one, with all that
 * it needs in turn. */
static bool is_empty_stand_in(const scan *file, const char *name)
{
    const char *const end = format_text("/port/include/%s", name);
    const inclusion *found = NULL;
    for (size_t i = 0; !found && i < file->inclusion_count; i++)
        if (file->inclusions[i]->is_gridwork && ends_with(file->inclusions[i]->path, end))
            found = file->inclusions[i];
    for (const token *t = file->tokens; found && t->kind != TOKEN_END; t++)
        if (t->origin == found) return false;
    return found != NULL;
}

static void read_include(const scan *file, const token *name, outline *result)
{
    if (name->kind == TOKEN_END) return;
    const bool is_quoted = *name->start == '"';
    const char *const path = copy_text(name->start + 1, strcspn(name->start + 1, is_quoted ? "\"" : ">"));
    /* Merely including iostream would make the program need the C++ library. */
    if (is_users_header(file, path) || is_empty_stand_in(file, path) || strcmp(path, "iostream") == 0) return;
    list_add_once(&result->includes, path);
}

/* gcc leaves the macros in a #pragma unroll as they are. NULL where one of them takes arguments. */
static const char *expand(const token *words, const token_list *macros, unsigned depth)
{
    enum { MAX_DEPTH = 16 };
    string_list parts = {0};
    for (const token *word = words; word->kind != TOKEN_END; word++) {
        const token *macro = NULL;
        for (size_t i = 0; i < macros->count; i++)
            if (token_is(macros->items[i] + 1, word->text)) macro = macros->items[i];
        const char *text = word->text;
        if (macro && token_is(macro, "define")) {
            const bool has_parameters = token_is(macro + 2, "(") && macro[2].start == macro[1].end;
            text = has_parameters || depth == MAX_DEPTH ? NULL : expand(macro + 2, macros, depth + 1);
        }
        if (!text) return NULL;
        LIST_ADD(&parts, word > words && word->start != word[-1].end ? " " : "", text);
    }
    return join_list(&parts, "");
}

static void read_tokens(const scan *file, outline *result)
{
    size_t room = 2;
    for (const token *t = file->tokens; t->kind != TOKEN_END; t++) room += !t->origin->is_system;
    /* A spare token comes first, so that every real one has one before it. */
    token *const tokens = allocate(room, sizeof *tokens);
    result->pragmas = allocate(room, sizeof *result->pragmas);
    token_list macros = {0};
    tokens[0] = (token){.text = ";", .end = file->tokens[-1].end, .kind = TOKEN_PUNCTUATION};
    result->tokens = tokens + 1;
    for (const token *t = file->tokens;; t++) {
        if (t->kind != TOKEN_END && t->origin->is_system && t->where.file[0] != '<') continue;
        if (t->kind != TOKEN_DIRECTIVE) {
            tokens[1 + result->token_count] = *t;
            if (t->kind == TOKEN_END) return;
            result->token_count++;
            continue;
        }
        const token *const words = directive_tokens(t);
        if (token_in(words, "define undef")) *APPEND(macros.items, macros.count) = words;
        if (token_is(words, "include") && t->where.file[0] != '<') read_include(file, words + 1, result);
        if (!token_is(words, "pragma") || !token_in(words + 1, "pack unroll nounroll")) continue;
        const char *const pragma = expand(words + 1, &macros, 0);
        list_add(&result->pragmas[result->token_count], pragma ? pragma : words[1].text);
    }
}

/* ---- Pieces of C++ ---- */

static bool is_joined_to(const token *t, const char *next)
{
    return t[1].start == t->end && token_in(t + 1, next);
}

bool is_scope_operator(const token *t)
{
    return token_is(t, ":") && is_joined_to(t, ":");
}

bool is_lone_colon(const token *t)
{
    return token_is(t, ":") && !is_scope_operator(t) && !is_scope_operator(t - 1);
}

bool ends_type(const token *t)
{
    return t->kind == TOKEN_WORD && !token_in(t, "return else do case sizeof and or not");
}

token_range statement_around(const token *t)
{
    token_range statement = {t, t};
    while (!token_in(statement.first - 1, "; { }")) statement.first--;
    while (statement.end->kind != TOKEN_END && !token_in(statement.end, "; }"))
        statement.end = skip_item(statement.end);
    return statement;
}

static bool may_open_arguments(const token *t)
{
    return token_is(t, "<") && t[-1].kind == TOKEN_WORD && !is_joined_to(t, "< =");
}

/* A < after a name opens template arguments where a > closes them within the statement. */
const token *skip_cxx_item(const token *t)
{
    if (!may_open_arguments(t)) return skip_item(t);
    size_t depth = 0;
    for (const token *inner = t; inner->kind != TOKEN_END && !token_in(inner, "; ) ] }");
         inner = skip_item(inner)) {
        depth += may_open_arguments(inner);
        if (token_is(inner, ">") && !is_joined_to(inner, "=") && --depth == 0) return inner + 1;
    }
    return t + 1;
}

token_range *split_cxx_list(const token *open, size_t *count)
{
    const token *const close = skip_brackets(open) - 1;
    token_range *parts = NULL;
    *count = 0;
    for (const token *t = open + 1; t < close; t++) {
        token_range *const part = APPEND(parts, *count);
        for (part->first = t; t < close && !token_is(t, ",");) t = skip_cxx_item(t);
        part->end = t;
    }
    return parts;
}

static bool is_name(const token *t)
{
    return t->kind == TOKEN_WORD && !is_basic_type(t) && !is_qualifier(t) &&
           !token_in(t, SPECIFIERS " " OPERAND_TAKERS);
}

/* Whether the parenthesis holds a declarator, as in float (*rows)[4], or a value, as in int n(4). */
static bool cannot_hold_parameters(const token *open)
{
    return token_in(open + 1, "* & -") || open[1].kind == TOKEN_LITERAL;
}

bool has_name(const token_list *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (token_is(names->items[i], name)) return true;
    return false;
}

token_list declared_names(token_range range)
{
    token_list names = {0};
    const token *name = NULL;
    bool is_past_name = false;
    for (const token *t = range.first;; t = skip_cxx_item(t)) {
        if (t >= range.end || token_in(t, ", ;")) {
            if (name) *APPEND(names.items, names.count) = name;
            if (t >= range.end) return names;
            name = NULL;
            is_past_name = false;
        } else if (is_past_name || token_in(t - 1, OPERAND_TAKERS) ||
                   (token_is(t, "[") && token_is(t + 1, "["))) {
            continue;
        } else if (token_is(t, "(") && token_in(t + 1, "* &")) {
            name = declarator_name(t + 2);
            if (!is_name(name)) name = NULL;
            is_past_name = true;
        } else if (is_name(t)) {
            name = t;
        } else {
            is_past_name = token_in(t, "= [ ( {") || is_lone_colon(t);
        }
    }
}

const token *find_specifier(const declaration *d, const char *words)
{
    for (const token *t = d->head; t < (d->body ? d->body : d->whole.end); t = skip_item(t))
        if (token_in(t, words)) return t;
    return NULL;
}

string_list named_scopes(const declaration *d)
{
    string_list named = {0};
    const string_list scopes = split_text(d->scope, ":");
    for (size_t i = 0; i < scopes.count; i++)
        if (strcmp(scopes.items[i], UNNAMED_NAMESPACE) != 0) list_add(&named, scopes.items[i]);
    return named;
}

bool is_template(const declaration *d)
{
    return d->head != d->whole.first;
}

bool is_specialization(const declaration *d)
{
    return is_template(d) && token_is(d->whole.first + 2, ">");
}

bool is_kernel(const declaration *d)
{
    return d->parameters && find_specifier(d, "__global__");
}

bool is_device_variable(const declaration *d)
{
    return !d->parameters && find_specifier(d, "__device__ __constant__") && !find_specifier(d, "__shared__");
}

static bool is_definition(const declaration *d)
{
    if (d->parameters) return d->body || token_is(d->whole.end - 3, "=");
    return !find_specifier(d, "extern") || find_specifier(d, "= {") || d->head[1].kind == TOKEN_LITERAL;
}

bool is_writable_variable(const declaration *d)
{
    if (!is_device_variable(d) || !d->names.count || find_specifier(d, "constexpr")) return false;
    if (!is_definition(d)) return false;
    bool is_const = false;
    for (const token *t = d->head; t < d->names.items[0]; t = token_is(t, "(") ? t + 1 : skip_cxx_item(t))
        if (token_in(t, "const *")) is_const = token_is(t, "const");
    return !is_const;
}

bool is_named_variable(const declaration *d)
{
    return is_writable_variable(d) && !is_template(d) && !d->is_instantiation;
}

size_t count_parameters(const token *open)
{
    size_t count = 0;
    split_cxx_list(open, &count);
    return token_is(open + 1, "void") && token_is(open + 2, ")") ? 0 : count;
}

static bool defines(const declaration *list, size_t count, const declaration *wanted)
{
    for (const declaration *d = list; d != END_OF(list, count); d++) {
        if (defines(d->members, d->member_count, wanted)) return true;
        for (size_t i = 0; i < d->names.count; i++)
            if (token_is(d->names.items[i], wanted->names.items[0]->text) && !d->is_host &&
                is_definition(d) && !d->parameters == !wanted->parameters &&
                (!d->parameters || count_parameters(d->parameters) == count_parameters(wanted->parameters)))
                return true;
    }
    return false;
}

bool is_undefined(const outline *file, const declaration *d)
{
    return d->names.count && !d->is_instantiation && !is_definition(d) &&
           find_specifier(d, "__device__ __constant__") && !find_specifier(d, "__shared__") &&
           !defines(file->declarations, file->declaration_count, d);
}

/* ---- Declarations ---- */

static const token *read_declarations(const token *t, const declaration *context, declaration **list,
                                      size_t *count);

/* `t` is the word operator. Gives the parenthesis that opens its parameters. */
static const token *skip_operator_name(const token *t)
{
    t += token_is(t + 1, "(") ? 3 : 1;
    while (t->kind != TOKEN_END && !token_in(t, "( ;")) t++;
    return t;
}

/* Finds the end, and a function's name, parameters and body. */
static void read_extent(declaration *d)
{
    const token *t = d->head, *name = NULL;
    bool has_value = false, has_initializers = false;
    for (; t->kind != TOKEN_END && !token_in(t, "; }"); t = skip_cxx_item(t)) {
        if (!d->parameters && !has_value) {
            if (t->kind == TOKEN_WORD) name = t;
            if (token_is(t, "operator")) t = skip_operator_name(t);
            if (token_is(t, ";")) break; /* as in a using */
            if (token_is(t, "(") && name && !cannot_hold_parameters(t) &&
                (is_name(name) || token_is(name, "operator")) &&
                (!token_is(t - 1, ")") || token_is(name, "operator"))) {
                d->parameters = t;
                *APPEND(d->names.items, d->names.count) = name;
            }
        }
        has_value |= token_is(t, "=");
        has_initializers |= d->parameters && is_lone_colon(t);
        const bool sets_member = has_initializers && (t[-1].kind == TOKEN_WORD || token_is(t - 1, ">"));
        if (token_is(t, "{") && d->parameters && !has_value && !sets_member) {
            d->body = t;
            d->whole.end = skip_brackets(t);
            return;
        }
    }
    d->whole.end = t + token_is(t, ";");
}

/* Reads any class or enum that the declaration defines, and gives where its declarators start. */
static const token *read_type(declaration *d)
{
    const token *const key = find_specifier(d, "struct class union enum"), *const open =
                                                                               find_specifier(d, "{ =");
    if (!key || !open || key >= open || !token_is(open, "{")) return d->head;
    const token *tag = NULL;
    for (const token *t = key; t < open && !is_lone_colon(t); t = skip_cxx_item(t))
        if (is_name(t)) tag = t;
    if (tag) *APPEND(d->types.items, d->types.count) = tag;
    if (token_is(key, "enum")) {
        size_t count = 0;
        const token_range *const parts = split_cxx_list(open, &count);
        for (size_t i = 0; i < count; i++) *APPEND(d->types.items, d->types.count) = parts[i].first;
    } else {
        d->defines_class = true;
        read_declarations(open + 1, d, &d->members, &d->member_count);
    }
    return skip_brackets(open);
}

static bool is_host_code(const declaration *d, bool is_member)
{
    if (find_specifier(d, "__device__ __global__ __constant__ __shared__ constexpr typedef using"))
        return false;
    if (d->parameters)
        return !token_in(d->head, "static_assert GW_INSTANCE") && !find_specifier(d, "default delete");
    const bool names_tag = d->names.count == 1 && token_in(d->names.items[0] - 1, "struct class union enum");
    return !is_member && !d->defines_class && !d->types.count && !names_tag &&
           !find_specifier(d, "const namespace");
}

static declaration read_declaration(const token *first, const declaration *context)
{
    declaration d = {.whole.first = first, .head = first, .scope = context->scope};
    d.has_c_linkage = context->has_c_linkage || (token_is(first, "extern") && token_is(first + 1, "\"C\""));
    while (token_is(d.head, "template") && token_is(d.head + 1, "<")) d.head = skip_cxx_item(d.head + 1);
    d.is_instantiation = token_is(d.head + token_is(d.head, "extern"), "template");
    read_extent(&d);
    if (!d.parameters && !(token_is(first, "using") && token_is(first + 1, "namespace")))
        d.names = declared_names((token_range){read_type(&d), d.whole.end});
    d.is_host = is_host_code(&d, context->defines_class);
    return d;
}

/* Where `t` starts a namespace or an extern "C" block, gives its brace. */
static const token *enter_block(const token *t, declaration *inner)
{
    if (token_is(t, "extern") && t[1].kind == TOKEN_LITERAL && token_is(t + 2, "{")) {
        inner->has_c_linkage = token_is(t + 1, "\"C\"");
        return t + 2;
    }
    t += token_is(t, "inline");
    if (!token_is(t++, "namespace")) return NULL;
    if (token_is(t, "{")) inner->scope = format_text("%s" UNNAMED_NAMESPACE "::", inner->scope);
    for (; (t = skip_extensions(t))->kind == TOKEN_WORD || token_is(t, ":"); t++)
        if (t->kind == TOKEN_WORD) inner->scope = format_text("%s%s::", inner->scope, t->text);
    return token_is(t, "{") ? t : NULL;
}

/* Gives the brace that ends the block, or the end of the file. */
static const token *read_declarations(const token *t, const declaration *context, declaration **list,
                                      size_t *count)
{
    while (t->kind != TOKEN_END && !token_is(t, "}")) {
        declaration inner = *context;
        const token *const open = enter_block(t, &inner);
        if (open) {
            const token *const end = skip_brackets(open);
            read_declarations(open + 1, &inner, list, count);
            t = end;
        } else if (token_in(t, "; : public private protected") && !is_scope_operator(t)) {
            t++;
        } else {
            const declaration d = read_declaration(t, context);
            *APPEND(*list, *count) = d;
            t = d.whole.end;
        }
    }
    return t;
}

outline read_outline(const scan *preprocessed)
{
    outline result = {0};
    read_tokens(preprocessed, &result);
    const token *const end = read_declarations(result.tokens, &(declaration){.scope = ""},
                                               &result.declarations, &result.declaration_count);
    if (end->kind != TOKEN_END) fail_at(end->where, "this '}' closes nothing");
    return result;
}

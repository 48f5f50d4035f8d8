/* Describes the values in a kernel's arguments, and those that they point to, as gw_value tables. The scan
 * gives the members' names, and the compiler the rest. */
#include "c/reader.h"

#include <string.h>

/* Types may point to themselves, so the description has to stop somewhere. */
enum { MAX_POINTER_DEPTH = 3, MAX_VALUES_FOR_TARGETS = 512 };

/* A declared type. Each letter of `steps` leads from the declared name towards the specifiers: Pointer,
 * Array, or Unknown for a function or an array with no bound. */
typedef struct type {
    const char *steps;
    token_range specifiers;
} type;

typedef struct description {
    const scan *file;
    argument *described;
    const char *table, *number_kinds;
    string_list typedefs, rows;
    value_shape *shapes;
    size_t shape_count;
} description;

typedef struct figures {
    int64_t offset, total_bytes, bytes, kind, points_to_const;
} figures;

/* Moves `t` past a declarator. `name` stays as it is where there is none. */
static const char *read_declarator(const token **t, const token **name)
{
    const char *steps = "", *pointers = "";
    for (; token_is(*t = skip_extensions(*t), "*") || is_qualifier(*t); ++*t)
        if (token_is(*t, "*")) pointers = format_text("P%s", pointers);
    if (token_is(*t, "(")) {
        const token *inner = *t + 1;
        steps = read_declarator(&inner, name);
        *t = skip_brackets(*t);
    } else if ((*t)->kind == TOKEN_WORD) {
        *name = (*t)++;
    }
    for (; token_in(*t = skip_extensions(*t), "[ ("); *t = skip_brackets(*t))
        steps = format_text("%s%c", steps, token_is(*t, "[") && !token_is(*t + 1, "]") ? 'A' : 'U');
    return format_text("%s%s", steps, pointers);
}

static const token *next_declarator(const token *t)
{
    while (t->kind != TOKEN_END && !token_in(t, ", ; }")) t = skip_item(t);
    return token_is(t, ",") ? t + 1 : NULL;
}

/* The specifier that names the type, or the keyword of its tag. */
static const token *type_word(token_range specifiers)
{
    const token *t = skip_extensions(specifiers.first);
    while (t < specifiers.end && (is_qualifier(t) || token_in(t, "typedef __extension__")))
        t = skip_extensions(t + 1);
    return t;
}

static type without_typedefs(const scan *file, type declared)
{
    const symbol *const alias = find_symbol(file, type_word(declared.specifiers)->text);
    if (!alias || alias->kind != SYMBOL_TYPE) return declared;
    const token *first = alias->declared_at;
    while (first > file->tokens && !token_is(first, "typedef")) first--;
    const token_range specifiers = {first, skip_specifiers(first)};
    for (const token *t = specifiers.end, *name = NULL; t; t = next_declarator(t)) {
        const char *const steps = read_declarator(&t, &name);
        if (name == alias->declared_at)
            return without_typedefs(file, (type){format_text("%s%s", declared.steps, steps), specifiers});
    }
    return (type){format_text("%sU", declared.steps), declared.specifiers};
}

/* The brace that opens the members of a struct, union or enum, or NULL where it is incomplete. */
static const token *body_of(const scan *file, const token *keyword)
{
    const token *tag = skip_extensions(keyword + 1);
    if (token_is(tag, "{")) return tag;
    const symbol *const defined = find_symbol(file, format_text("%s %s", keyword->text, tag->text));
    return defined ? defined->declared_at + 1 : NULL;
}

/* Whether sizeof takes it, for certain. */
static bool has_size(const scan *file, type t)
{
    const char *const step = t.steps + strspn(t.steps, "A");
    const token *const word = type_word(t.specifiers);
    if (*step) return *step == 'P';
    if (token_in(word, "struct union enum")) return body_of(file, word) != NULL;
    return is_basic_type(word) && !token_is(word, "void");
}

/* The associations of a _Generic. */
static const char *number_kinds(void)
{
    static const char *const integers[] = {"char", "short", "int", "long", "long long"};
    const char *text =
        format_text("float: %d, double: %d, _Bool: %d, char: (char)-1 < 0 ? %d : %d,", GW_VALUE_FLOAT,
                    GW_VALUE_FLOAT, GW_VALUE_UNSIGNED, GW_VALUE_SIGNED, GW_VALUE_UNSIGNED);
    for (size_t i = 0; i < COUNT_OF(integers); i++)
        text = format_text("%s signed %s: %d, unsigned %s: %d,", text, integers[i], GW_VALUE_SIGNED,
                           integers[i], GW_VALUE_UNSIGNED);
    return text;
}

/* `members` is the brace that opens a struct or a union. Its own typedef names it, or else its tag. */
static value_type name_type(const scan *file, const token *members)
{
    const token *const after = skip_extensions(skip_brackets(members));
    const symbol *const alias = token_in(after + 1, "; ,") ? find_symbol(file, after->text) : NULL;
    value_type named = {0};
    if (members[-1].kind == TOKEN_WORD && !token_in(members - 1, "struct union"))
        named.name = members[-1].text;
    if (alias && alias->declared_at == after && alias->kind == SYMBOL_TYPE) named.name = after->text;
    for (size_t i = 0; i < file->type_declaration_count; i++) {
        const type_declaration *const d = &file->type_declarations[i];
        named.is_dependent |= d->is_dependent && members >= d->tokens.first && members < d->tokens.end;
    }
    return named;
}

static void describe(description *d, type declared, const char *name, const char *expression,
                     const char *offset, int depth);

/* Bit-fields have no offset, and are left out. A union without a name counts as its first member. */
static void describe_members(description *d, const token *open, bool only_first, const char *owner, int depth)
{
    const token *const close = skip_brackets(open) - 1;
    for (const token *first = open + 1; first < close; first++) {
        const token_range specifiers = {first, skip_specifiers(first)};
        const token *const word = type_word(specifiers);
        const token *const inner = token_in(word, "struct union") ? skip_extensions(word + 1) : word;
        if (token_is(specifiers.end, ";") && token_is(inner, "{"))
            describe_members(d, inner, token_is(word, "union"), owner, depth);
        for (const token *t = specifiers.end; t && !token_is(first, "_Static_assert");
             t = next_declarator(t)) {
            const token *name = NULL;
            const type member = without_typedefs(d->file, (type){read_declarator(&t, &name), specifiers});
            if (!name || token_is(t, ":") || member.steps[0] == 'U') continue;
            describe(d, member, name->text, format_text("((%s *)0)->%s", owner, name->text),
                     format_text("__builtin_offsetof(%s, %s)", owner, name->text), depth);
            if (only_first) break;
        }
        if (only_first) return;
        while (first < close && !token_is(first, ";")) first = skip_item(first);
    }
}

static void describe(description *d, type declared, const char *name, const char *expression,
                     const char *offset, int depth)
{
    argument *const a = d->described;
    const size_t index = a->value_count;
    const char *element = expression;
    const size_t dimensions = strspn(declared.steps, "A");
    for (; *declared.steps == 'A'; declared.steps++) element = format_text("(%s)[0]", element);
    const char *const own = format_text("%s_type_%zu", d->table, index);
    list_add(&d->typedefs, format_text("typedef __typeof__(%s) %s; ", element, own));

    const token *const word = type_word(declared.specifiers);
    const token *const body = !*declared.steps && token_is(word, "struct") ? body_of(d->file, word) : NULL;
    const gw_value_kind known = *declared.steps == 'P'              ? GW_VALUE_POINTER
                                : !body                             ? GW_VALUE_BYTES
                                : token_is(body - 1, "gw_half")     ? GW_VALUE_HALF
                                : token_is(body - 1, "gw_bfloat16") ? GW_VALUE_BFLOAT16
                                                                    : GW_VALUE_STRUCT;
    *APPEND(a->values, a->value_count) = (gw_value){.name = name, .kind = (uint16_t)known};
    const token *const members =
        !*declared.steps && token_in(word, "struct union") ? body_of(d->file, word) : NULL;
    a->value_types = with_room(a->value_types, index, sizeof *a->value_types);
    if (members) a->value_types[index] = name_type(d->file, members);
    if (!*declared.steps && token_in(word, "bool _Bool")) a->value_types[index].name = "bool";
    *APPEND(d->shapes, d->shape_count) =
        (value_shape){dimensions, members && members->origin->is_system && !members->origin->is_gridwork};
    /* Beside a void *, a pointer of any type becomes void * with its own qualifiers. */
    list_add(&d->rows, format_text("%s, sizeof(%s), sizeof(%s), _Generic(*(%s *)0, %s default: %d), "
                                   "_Generic(1 ? %s : (void *)1, const void *: 1, default: 0)",
                                   offset, expression, own, own, d->number_kinds, known,
                                   known == GW_VALUE_POINTER ? format_text("(%s)1", own) : "0"));

    if (known == GW_VALUE_STRUCT) describe_members(d, body, false, own, depth);
    if (known == GW_VALUE_POINTER && depth < MAX_POINTER_DEPTH && index < MAX_VALUES_FOR_TARGETS) {
        const type target = {declared.steps + 1, declared.specifiers};
        if (has_size(d->file, target)) describe(d, target, "", format_text("**(%s *)0", own), "0", depth + 1);
    }
    a->values[index].parts = (uint32_t)(a->value_count - index - 1);
}

static description describe_argument(const scan *file, argument *described, const char *expression,
                                     const char *table)
{
    const token *const first =
        split_tokens(format_text("%s gw_impl_name%s", described->type_before, described->type_after), "");
    const token_range specifiers = {first, skip_specifiers(first)};
    const token *t = specifiers.end, *name = NULL;
    description d = {.file = file, .described = described, .table = table, .number_kinds = number_kinds()};
    describe(&d, without_typedefs(file, (type){read_declarator(&t, &name), specifiers}), described->name,
             expression, "0", 0);
    return d;
}

void write_value_probe(FILE *out, const scan *file, argument *described, const char *expression,
                       const char *table)
{
    const description d = describe_argument(file, described, expression, table);
    fprintf(out, "%sconst long long %s[] = {%s};", join_list(&d.typedefs, ""), table,
            join_list(&d.rows, ", "));
}

const value_shape *describe_shapes(const scan *file, argument *described)
{
    return describe_argument(file, described, "", "").shapes;
}

void read_values(const object *probe, argument *described, const char *table)
{
    figures *const rows = allocate(described->value_count, sizeof *rows);
    object_read(probe, table, rows, described->value_count * sizeof *rows);
    for (size_t i = 0; i < described->value_count; i++) {
        gw_value *const value = &described->values[i];
        value->offset = (uint64_t)rows[i].offset;
        value->bytes = (uint64_t)rows[i].bytes;
        value->count = rows[i].bytes ? (uint64_t)(rows[i].total_bytes / rows[i].bytes) : 0;
        value->kind = (uint16_t)rows[i].kind;
        value->points_to_const = (uint16_t)rows[i].points_to_const;
    }
    if (described->flags & GW_ARGUMENT_CONST) described->values[0].points_to_const = 1;
}

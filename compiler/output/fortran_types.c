/* Spells C's names and types in Fortran. */
#include "output/fortran.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static bool is_claimed(const string_list *scope, const char *name)
{
    for (size_t i = 0; i < scope->count; i++)
        if (strcasecmp(scope->items[i], name) == 0) return true;
    return false;
}

const char *claim_name(string_list *scope, const char *wanted, size_t max_length)
{
    /* Gridwork's own names stay free. */
    const bool starts_well = isalpha((unsigned char)*wanted) && strncasecmp(wanted, "gw_impl", 7) != 0;
    char *const plain = format_text("%s%s", starts_well ? "" : "x", wanted);
    for (char *c = plain; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    const char *name = format_text("%.*s", (int)max_length, plain);
    for (int number = 2; is_claimed(scope, name); number++) {
        const char *const ending = format_text("_%d", number);
        name = format_text("%.*s%s", (int)(max_length - strlen(ending)), plain, ending);
    }
    list_add(scope, name);
    return name;
}

char *statement(int depth, const char *text)
{
    enum { COLUMNS = 118 };
    const string_list words = split_text(text, " ");
    char *lines = format_text("%*s%s", 4 * depth, "", words.items[0]);
    for (size_t i = 1, column = strlen(lines); i < words.count; i++) {
        const size_t length = 1 + strlen(words.items[i]);
        if (column + length > COLUMNS) {
            column = 4 * (size_t)depth + 3;
            lines = format_text("%s &\n%*s", lines, (int)column, "");
        }
        lines = format_text("%s%s%s", lines, ends_with(lines, "(") ? "" : " ", words.items[i]);
        column += length;
    }
    return format_text("%s\n", lines);
}

static const char *bytes_component(const char *name, uint64_t bytes, const char *initial)
{
    return statement(2, format_text("integer(c_int8_t) :: %s(%" PRIu64 ")%s", name, bytes, initial));
}

/* Padding has a default, so that a constructor with keywords can leave it out. */
static const char *padding(string_list *scope, uint64_t bytes)
{
    return bytes_component(claim_name(scope, "gw_padding", MAX_FORTRAN_NAME), bytes, " = 0_c_int8_t");
}

/* NULL where Fortran cannot place the members as C does, as in a packed struct, or there are none. */
static const char *components_of(fortran_types *types, const argument *a, size_t index, uint64_t *alignment)
{
    const gw_value *const whole = &a->values[index];
    string_list scope = {0}, lines = {0};
    uint64_t end = 0;
    for (size_t i = index + 1; i <= index + whole->parts; i += 1 + a->values[i].parts) {
        const gw_value *const member = &a->values[i];
        if (!member->count || starts_with(member->name, "gw_padding_")) continue;
        const fortran_type type = type_in_fortran(types, a, i);
        if (member->offset < end || member->offset % type.alignment != 0) return NULL;
        if (member->offset - end >= type.alignment) list_add(&lines, padding(&scope, member->offset - end));
        const char *const name = claim_name(&scope, member->name, MAX_FORTRAN_NAME);
        const char *const bound = member->count > 1 ? format_text("(%" PRIu64 ")", member->count) : "";
        list_add(&lines, statement(2, format_text("%s :: %s%s", type.declared, name, bound)));
        end = member->offset + member->bytes * member->count;
        if (type.alignment > *alignment) *alignment = type.alignment;
    }
    if (!lines.count || whole->bytes % *alignment != 0) return NULL;
    if (whole->bytes - end >= *alignment) list_add(&lines, padding(&scope, whole->bytes - end));
    return join_list(&lines, "");
}

static derived_type derive(fortran_types *types, const argument *a, size_t index)
{
    const gw_value *const value = &a->values[index];
    const value_type *const in_c = &a->value_types[index];
    derived_type made = {.c_name = in_c->name, .alignment = 1};
    if (!made.c_name) made.c_name = format_text("%s_type", *value->name ? value->name : value[-1].name);
    if (in_c->is_dependent) made.c_name = format_text("%s%s%s", types->prefix, made.c_name, types->suffix);
    if (value->kind == GW_VALUE_STRUCT) made.components = components_of(types, a, index, &made.alignment);
    if (!made.components) {
        made.components = bytes_component("bytes", value->bytes ? value->bytes : 1, "");
        made.alignment = 1;
    }
    for (const derived_type *known = types->items; known != END_OF(types->items, types->count); known++)
        if (strcmp(known->c_name, made.c_name) == 0 && strcmp(known->components, made.components) == 0)
            return *known;
    made.name = claim_name(types->scope, made.c_name, MAX_FORTRAN_NAME);
    return *APPEND(types->items, types->count) = made;
}

fortran_type type_in_fortran(fortran_types *types, const argument *a, size_t index)
{
    const uint64_t bytes = a->values[index].bytes;
    fortran_type type = {.alignment = bytes};
    switch (a->values[index].kind) {
    case GW_VALUE_SIGNED:
    case GW_VALUE_UNSIGNED:
        type.declared = a->value_types[index].name ? "logical(c_bool)"
                                                   : format_text("integer(c_int%" PRIu64 "_t)", 8 * bytes);
        return type;
    case GW_VALUE_FLOAT:
        type.declared = bytes == sizeof(float) ? "real(c_float)" : "real(c_double)";
        return type;
    case GW_VALUE_HALF: type.declared = "type(gw_half)"; return type;
    case GW_VALUE_BFLOAT16: type.declared = "type(gw_bfloat16)"; return type;
    case GW_VALUE_POINTER: type.declared = "type(c_ptr)"; return type;
    default: break;
    }
    const derived_type derived = derive(types, a, index);
    return (fortran_type){format_text("type(%s)", derived.name), derived.name, derived.alignment};
}

/* Writes the C macros that pick, by their arguments, one of the kernels that GW_TYPES made of one.
 *
 * A launch is usually a compound literal, whose commas split it into several of a macro's arguments. So the
 * macros reverse their arguments, and count from the end. */
#include "output/output.h"

#include <string.h>

/* The rest is for the queue, the options, and the pieces of literals. */
enum { MAX_MACRO_ARGUMENTS = GW_MAX_ARGUMENTS + 32 };

void write_picker_definitions(FILE *out)
{
    fputs("#if !defined(__cplusplus) && !defined(GW_IMPL_PICKED_CALL)\n"
          "#define GW_IMPL_REVERSE_1(a) a\n",
          out);
    for (int i = 2; i <= MAX_MACRO_ARGUMENTS; i++)
        fprintf(out, "#define GW_IMPL_REVERSE_%d(a, ...) GW_IMPL_REVERSE_%d(__VA_ARGS__), a\n", i, i - 1);
    fputs("#define GW_IMPL_REVERSER(", out);
    for (int i = 1; i <= MAX_MACRO_ARGUMENTS; i++) fprintf(out, "a%d, ", i);
    fputs("n, ...) GW_IMPL_REVERSE_##n\n#define GW_IMPL_REVERSE(...) GW_IMPL_REVERSER(__VA_ARGS__", out);
    for (int i = MAX_MACRO_ARGUMENTS; i >= 0; i--) fprintf(out, ", %d", i);
    fputs(")(__VA_ARGS__)\n"
          "#define GW_IMPL_PICK(picker, ...) picker(__VA_ARGS__)\n"
          "#define GW_IMPL_PICKED_CALL(picker, verb, ...) \\\n"
          "    GW_IMPL_STRICT_CALL(GW_IMPL_PICK(picker, verb, GW_IMPL_REVERSE(__VA_ARGS__)), __VA_ARGS__)\n"
          "#endif\n",
          out);
}

static const char *type_of(const kernel *k, size_t index)
{
    return format_text("%s%s", k->arguments[index].type_before, k->arguments[index].type_after);
}

bool can_pick(const family *f)
{
    for (size_t a = 0; a < f->count; a++) {
        for (size_t b = 0; b < a; b++) {
            bool differs = false;
            for (size_t i = 0; i < f->members[a]->argument_count; i++)
                differs |= strcmp(type_of(f->members[a], i), type_of(f->members[b], i)) != 0;
            if (!differs) return false;
        }
    }
    return true;
}

/* How well an argument tells the type. A number converts, so 2.0 may be meant for a float. */
typedef enum evidence { NO_EVIDENCE, NUMBER, BEFORE_STRUCT, CERTAIN } evidence;

static const evidence *weigh_arguments(const family *f, evidence *best)
{
    evidence *const weights = allocate(f->members[0]->argument_count, sizeof *weights);
    bool is_at_known_place = true; /* a struct may be a literal too */
    *best = NO_EVIDENCE;
    for (size_t i = f->members[0]->argument_count; i-- > 0;) {
        bool varies = false, may_be_number = false;
        for (size_t m = 0; m < f->count; m++) {
            const gw_value_kind kind = f->members[m]->arguments[i].values->kind;
            const bool is_number =
                kind == GW_VALUE_SIGNED || kind == GW_VALUE_UNSIGNED || kind == GW_VALUE_FLOAT;
            varies |= strcmp(type_of(f->members[m], i), type_of(f->members[0], i)) != 0;
            may_be_number |= is_number;
            is_at_known_place &= is_number || kind == GW_VALUE_POINTER;
        }
        weights[i] = !varies             ? NO_EVIDENCE
                     : may_be_number     ? NUMBER
                     : is_at_known_place ? CERTAIN
                                         : BEFORE_STRUCT;
        if (weights[i] > *best) *best = weights[i];
    }
    return weights;
}

/* For a caller who passes float * as const float *. A comma drops even the qualifiers that a typedef hides,
 * but would make a pointer of an array. */
static const char *without_qualifiers(const kernel *k, size_t index)
{
    const char *const type = type_of(k, index);
    const gw_value *const own = k->arguments[index].values;
    if (own->kind == GW_VALUE_POINTER && own->parts > 0 && own[1].count == 1 && !strchr(type, '['))
        return format_text("__typeof__((void)0, *(%s)0) *", type);
    const string_list words = split_text(type, " ");
    string_list kept = {0};
    for (size_t i = 0; i < words.count; i++)
        if (!is_one_of(words.items[i], "const volatile")) list_add(&kept, words.items[i]);
    return join_list(&kept, " ");
}

/* A constant expression: whether any of the best arguments has the type that `k` takes. */
static const char *match(const kernel *k, const evidence *weights, evidence best)
{
    string_list tests = {0};
    for (size_t i = 0; best != NO_EVIDENCE && i < k->argument_count; i++) {
        if (weights[i] != best) continue;
        const char *const types[] = {type_of(k, i), without_qualifiers(k, i)};
        for (size_t j = 0; j < COUNT_OF(types); j++)
            list_add_once(&tests, format_text("_Generic((gw_impl_%zu), %s: 1, default: 0)", i, types[j]));
    }
    return tests.count ? join_list(&tests, " || ") : "1";
}

void write_picker(FILE *out, const family *f, const char *prefix)
{
    const char *const name = format_text("%s%s", prefix, f->members[0]->family);
    evidence best;
    const evidence *const weights = weigh_arguments(f, &best);
    string_list deciders = {0}, suffixes = {0};
    fprintf(out, "#define gw_impl_pick_%s(gw_impl_verb", name);
    for (size_t i = f->members[0]->argument_count; i-- > 0;) fprintf(out, ", gw_impl_%zu", i);
    for (size_t i = 0; i < f->members[0]->argument_count; i++)
        if (weights[i] == best) list_add(&deciders, f->members[0]->arguments[i].name);
    fputs(", ...) __extension__({ \\\n", out);
    for (size_t m = 0; m < f->count; m++) {
        fprintf(out, "    enum { gw_impl_is_%zu = %s }; \\\n", m, match(f->members[m], weights, best));
        list_add(&suffixes, f->members[m]->name + strlen(f->members[m]->family) + 1);
    }
    fputs("    _Static_assert(0", out);
    for (size_t m = 0; m < f->count; m++) fprintf(out, " + gw_impl_is_%zu", m);
    fprintf(out, " == 1, \"%s picks by the type of %s, which must fit exactly one of: %s\"); \\\n    ", name,
            join_list(&deciders, " and "), join_list(&suffixes, ", "));
    const char *choice = format_text("%s%s##gw_impl_verb", prefix, f->members[0]->name);
    for (size_t m = 1; m < f->count; m++)
        choice = format_text("__builtin_choose_expr(gw_impl_is_%zu, %s%s##gw_impl_verb, %s)", m, prefix,
                             f->members[m]->name, choice);
    fprintf(out, "%s; \\\n})\n", choice);
    fprintf(out, "#define %s_launch(...) GW_IMPL_PICKED_CALL(gw_impl_pick_%s, _launch, __VA_ARGS__)\n", name,
            name);
    fprintf(out, "#define %s_tune(...) GW_IMPL_PICKED_CALL(gw_impl_pick_%s, _tune, __VA_ARGS__)\n", name,
            name);
}

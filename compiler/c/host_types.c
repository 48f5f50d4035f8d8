/* Gives the host the types in the kernels' signatures: finds the headers that declare them, and writes checks
 * that the host lays out what the arguments hold, and point to, as the kernels do. */
#include "c/reader.h"

#include <inttypes.h>
#include <string.h>

/* ---- Headers ---- */

typedef struct needed_headers {
    const inclusion **items;
    size_t count;
    string_list undefined_tags;
} needed_headers;

static bool is_within(const inclusion *inner, const inclusion *outer)
{
    while (inner && inner != outer) inner = inner->parent;
    return inner != NULL;
}

/* Whether gridwork.h supplies it, by way of stddef.h and stdint.h. */
static bool is_standard_type(const symbol *type)
{
    return type->declared_at->origin->is_system &&
           (is_one_of(type->name, "size_t ptrdiff_t wchar_t") ||
            (starts_with(type->name + (type->name[0] == 'u'), "int") && ends_with(type->name, "_t")));
}

static void need_word(const scan *file, const kernel *k, const token *word, bool is_tag,
                      needed_headers *needed)
{
    const char *const name = is_tag ? format_text("%s %s", word[-1].text, word->text) : word->text;
    const symbol *const used = find_symbol(file, name);
    if (!used && is_tag) list_add_once(&needed->undefined_tags, name);
    if (!used || is_standard_type(used)) return;
    type_declaration *const copied = dependent_declaration(file, used);
    if (copied) {
        if (k->syntax->marker < file->types_marker)
            fail_at(k->where, "kernel '%s' uses '%s', so it belongs below GW_TYPES", k->name, name);
        if (copied->is_needed_by_host) return;
        copied->is_needed_by_host = true;
        for (const token *t = copied->tokens.first; t < copied->tokens.end; t++)
            if (type_or_enumerator_at(file, t))
                need_word(file, k, t, token_in(t - 1, "struct union enum"), needed);
        return;
    }
    const inclusion *header = used->declared_at->origin;
    if (!header->parent)
        fail_at(k->where,
                "kernel '%s' uses '%s' in its signature, so the host needs that too; move it from line %u "
                "to a header that this file includes",
                k->name, name, used->declared_at->where.line);
    for (size_t i = 0; i < file->type_declaration_count; i++)
        if (file->type_declarations[i].is_dependent &&
            is_within(file->type_declarations[i].tokens.first->origin, header))
            fail_at(k->where,
                    "kernel '%s' uses '%s' in its signature, so the host needs that too; move it from %s:%u "
                    "to a header that does not depend on GW_TYPES",
                    k->name, name, used->declared_at->where.file, used->declared_at->where.line);
    if (header->is_gridwork && !ends_with(header->path, "/gridwork/types.h"))
        fail_at(k->where, "kernel '%s' cannot take a '%s', which the host cannot make", k->name, name);
    /* A system header's own parts cannot be included directly. */
    while (!header->is_gridwork && header->parent->is_system && !header->parent->is_gridwork &&
           header->parent->parent)
        header = header->parent;
    *APPEND(needed->items, needed->count) = header;
    if (header->is_gridwork || !header->parent->is_gridwork) return;
    /* It came with kernel.h by chance, ahead of the system header that the user included for it. */
    for (size_t i = 1; i < file->inclusion_count; i++) {
        const inclusion *const other = file->inclusions[i];
        if (other->is_system && !other->is_gridwork && !other->parent->is_system && other->path[0] != '<' &&
            !ends_with(other->path, "/stdc-predef.h"))
            *APPEND(needed->items, needed->count) = other;
    }
}

#define TYPES_HEADER "#include <gridwork/types.h>"

string_list find_type_headers(const scan *file)
{
    needed_headers needed = {0};
    for (const kernel *k = file->kernels; k != END_OF(file->kernels, file->kernel_count); k++) {
        for (const argument *a = k->arguments; a != END_OF(k->arguments, k->argument_count); a++) {
            const token *const type = split_tokens(format_text("%s%s", a->type_before, a->type_after), "");
            for (const token *t = type; t->kind != TOKEN_END; t++)
                if (t->kind == TOKEN_WORD)
                    need_word(file, k, t, t > type && token_in(t - 1, "struct union enum"), &needed);
        }
    }

    string_list lines = {0};
    if (needed.count) list_add(&lines, TYPES_HEADER);
    for (size_t i = 0; i < file->inclusion_count; i++) {
        const inclusion *const header = file->inclusions[i];
        bool is_needed = false, comes_with_another = false;
        for (size_t j = 0; j < needed.count; j++) {
            is_needed |= needed.items[j] == header;
            comes_with_another |= is_within(header->parent, needed.items[j]);
        }
        if (!is_needed || comes_with_another || header->is_gridwork) continue;
        const char *const folder = real_path(directory_of(header->path));
        if (!folder) fail("cannot find %s", header->path);
        const char *const line = format_text(header->is_system ? "#include <%s/%s>" : "#include \"%s/%s\"",
                                             folder, base_name(header->path));
        list_add_once(&lines, line);
    }
    for (size_t i = 0; i < needed.undefined_tags.count; i++)
        list_add(&lines, format_text("%s;", needed.undefined_tags.items[i]));
    return lines;
}

/* ---- Layouts ----
 *
 * The figures are the kernel's. What to ask comes from a scan of the headers as host code, where a struct may
 * be opaque or have other names for its members. */

/* A header may show C++ yet other members, as those of std::complex, so there a value that is absent passes.
 */
static const char definitions[] =
    "#ifndef GW_IMPL_CHECK_VALUE\n"
    "#ifdef __cplusplus\n"
    "extern \"C++\" {\n"
    "template <class, class> struct gw_impl_same_type { static constexpr bool value = false; };\n"
    "template <class T> struct gw_impl_same_type<T, T> { static constexpr bool value = true; };\n"
    "}\n"
    "#define GW_IMPL_HAS_TYPE(x, T) gw_impl_same_type<const volatile __typeof__(x), const volatile "
    "T>::value\n"
    "#define GW_IMPL_ARGUMENTS(tag) gw_impl_arguments\n"
    "#define GW_IMPL_CHECK_VALUE(id, tag, x, condition, message) \\\n"
    "    extern \"C++\" { \\\n"
    "    template <class gw_impl_type> \\\n"
    "    constexpr auto id(gw_impl_type *gw_impl_arguments) -> decltype(sizeof(x) == 1) { return condition; "
    "} \\\n"
    "    constexpr bool id(const void *) { return true; } \\\n"
    "    } \\\n"
    "    static_assert(id(static_cast<tag *>(nullptr)), message)\n"
    "#else\n"
    "#define GW_IMPL_HAS_TYPE(x, T) __builtin_types_compatible_p(__typeof__(x), T)\n"
    "#define GW_IMPL_ARGUMENTS(tag) ((struct tag *)0)\n"
    "#define GW_IMPL_CHECK_VALUE(id, tag, x, condition, message) _Static_assert(condition, message)\n"
    "#endif\n"
    "#define GW_IMPL_IS_REAL(x) (GW_IMPL_HAS_TYPE(x, float) || GW_IMPL_HAS_TYPE(x, double))\n"
    "#define GW_IMPL_HAS_WIDTH(x, T) (GW_IMPL_HAS_TYPE(x, T) || GW_IMPL_HAS_TYPE(x, unsigned T))\n"
    "#define GW_IMPL_IS_WHOLE(x) (GW_IMPL_HAS_WIDTH(x, int) || GW_IMPL_HAS_WIDTH(x, long) || "
    "GW_IMPL_HAS_WIDTH(x, long long))\n"
    "#endif\n";

typedef struct checker {
    const module *source;
    const kernel *owner;
    const char *tag;           /* of its arguments' struct */
    const argument *on_host;   /* the one being checked, without figures */
    const char *root;          /* an expression of its type */
    const value_shape *shapes; /* of on_host's values */
    string_list checks;
    string_list members; /* that the checks name, and that a later macro must not replace */
} checker;

/* Tests for a type of the same size that the same bits mean something else in. NULL where there is none. */
static const char *rival_test(const gw_value *value, const char *element)
{
    switch (value->kind) {
    case GW_VALUE_SIGNED:
    case GW_VALUE_UNSIGNED: return format_text("GW_IMPL_IS_REAL(%s)", element);
    case GW_VALUE_FLOAT: return format_text("GW_IMPL_IS_WHOLE(%s)", element);
    case GW_VALUE_HALF: return format_text("GW_IMPL_HAS_TYPE(%s, gw_bfloat16)", element);
    case GW_VALUE_BFLOAT16: return format_text("GW_IMPL_HAS_TYPE(%s, gw_half)", element);
    default: return NULL;
    }
}

static const gw_value *find_part(const gw_value *whole, const char *name)
{
    for (const gw_value *part = whole + 1; part <= whole + whole->parts; part += 1 + part->parts)
        if (strcmp(part->name, name) == 0) return part;
    return NULL;
}

/* `path` leads from the argument to the value, and `placed` is a condition on its offset. */
static void check_value(checker *c, const gw_value *on_host, const gw_value *in_kernel, const char *path,
                        const char *placed)
{
    const value_shape shape = c->shapes[on_host - c->on_host->values];
    /* Feature macros decide what a system's struct calls its members, and whether it has any. */
    if (shape.is_system_struct && ends_with(path, "]")) return;
    const char *element = path;
    for (size_t i = 0; i < shape.dimensions; i++) element = format_text("%s[0]", element);
    const char *const rival = rival_test(in_kernel, format_text("%s%s", c->root, element));
    list_add(&c->checks,
             format_text("GW_IMPL_CHECK_VALUE(gw_impl_%s_check_%zu, %s, %s%s,\n    sizeof(%s%s) == %" PRIu64
                         "%s%s%s,\n"
                         "    \"the argument types of %s differ from those in its kernel file, at %s%s; do "
                         "both see the same macros?\");\n",
                         c->source->id, c->checks.count, c->tag, c->root, element, c->root, path,
                         in_kernel->bytes * in_kernel->count, placed, rival ? " && !" : "",
                         rival ? rival : "", c->owner->name, c->on_host->name, path));
    if (shape.is_system_struct || on_host->kind != in_kernel->kind) return;

    for (const gw_value *part = on_host + 1; part <= on_host + on_host->parts; part += 1 + part->parts) {
        const gw_value *const known = find_part(in_kernel, part->name);
        if (known && !*part->name) check_value(c, part, known, format_text("%s[0]", element), "");
        if (known && *part->name) list_add_once(&c->members, part->name);
        if (known && *part->name)
            check_value(c, part, known, format_text("%s.%s", element, part->name),
                        format_text(" && offsetof(__typeof__(%s%s), %s) == %" PRIu64, c->root, element,
                                    part->name, known->offset));
    }
}

/* Whether macros may change it, unlike float, gw_float4 and uint32_t. */
static bool may_vary(const scan *host, const char *type)
{
    const token *const first = split_tokens(type, "");
    for (const token *t = first; t->kind != TOKEN_END; t++) {
        const bool is_tag = token_in(t - 1, "struct union enum");
        const symbol *const used =
            find_symbol(host, is_tag ? format_text("%s %s", t[-1].text, t->text) : t->text);
        const inclusion *const origin = used ? used->declared_at->origin : NULL;
        if (origin && !origin->is_gridwork && !(origin->is_system && ends_with(used->name, "_t")))
            return true;
    }
    return false;
}

const char *layout_checks(const options *o, const module *source)
{
    if (!o->header ||
        source->type_headers.count == (size_t)list_contains(&source->type_headers, TYPES_HEADER))
        return "";
    const scan *const host = scan_text(
        o, "host_types.c",
        format_text("#include <gridwork/gridwork.h>\n%s\n", join_list(&source->type_headers, "\n")));
    checker c = {.source = source};
    string_list checked = {0};
    for (c.owner = source->kernels; c.owner != END_OF(source->kernels, source->kernel_count); c.owner++) {
        c.tag = format_text("gw_impl_arguments_%s%s", o->prefix, c.owner->name);
        for (size_t i = 0; i < c.owner->argument_count; i++) {
            const argument *const a = &c.owner->arguments[i];
            const char *const type = format_text("%s%s", a->type_before, a->type_after);
            if (list_contains(&checked, type) || !may_vary(host, type)) continue;
            list_add(&checked, type);
            argument on_host = {.name = a->name, .type_before = a->type_before, .type_after = a->type_after};
            c.shapes = describe_shapes(host, &on_host);
            c.on_host = &on_host;
            c.root = format_text("GW_IMPL_ARGUMENTS(%s)->gw_impl_%zu", c.tag, i);
            check_value(&c, on_host.values, a->values, "", "");
        }
    }
    if (!c.checks.count) return "";
    const char *checks = join_list(&c.checks, "");
    for (size_t i = 0; i < c.members.count; i++) {
        const char *const name = c.members.items[i];
        if (strcmp(name, "defined") == 0) continue; /* no macro can have this name */
        checks = format_text("#pragma push_macro(\"%s\")\n#undef %s\n%s#pragma pop_macro(\"%s\")\n", name,
                             name, checks, name);
    }
    return format_text("\n#ifndef GW_NO_LAYOUT_CHECKS\n#pragma GCC diagnostic push\n"
                       "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n"
                       "#ifdef __cplusplus\n#pragma GCC diagnostic ignored \"-Winvalid-offsetof\"\n#endif\n"
                       "/* Define GW_NO_LAYOUT_CHECKS where macros hide or rename these members. */\n"
                       "%s%s#pragma GCC diagnostic pop\n#endif\n",
                       definitions, checks);
}

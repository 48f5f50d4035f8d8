/* Asks the C++ compiler about a ported file's kernels and variables, and spells the answers in C. */
#include "port/port.h"

#include "host_compilers.h"
#include "support/workspace.h"

#include <ctype.h>
#include <gridwork/port/probe.h>
#include <inttypes.h>
#include <string.h>

#define HOLE "gw_impl_hole"

const object *run_probe(const prober *p, const char *questions, bool may_fail)
{
    const char *const path = workspace_path("probe.cpp"), *const output = workspace_path("probe.o");
    FILE *const out = create_file(path);
    fprintf(out, "%s\n#include <gridwork/port/probe.h>\n%s\n", p->text, questions);
    close_file(out, path);
    string_list command = unit_command(p->settings, p->settings->unit_compiler);
    list_extend(&command, &p->settings->machine_flags);
    LIST_ADD(&command, "-DGW_IMPL_TARGET_CPU_SCALAR", "-c", path, "-o", output);
    if (may_fail) list_add(&command, "-fno-access-control");
    process *const compiler = process_start(&command, NULL);
    const process_result result = process_wait(compiler);
    if (!result.succeeded && may_fail) return NULL;
    finish_compiler(compiler, host_code_note(p->file, result.output));
    return object_open(output);
}

const char *ask_parameters(const char *answer, const char *signature)
{
    return format_text("extern \"C\" constexpr gw_impl_parameters<%s> %s{};", signature, answer);
}

/* gcc ends a function's name with "[with T = TYPE; ...]", and clang with "[T = TYPE]". */
static const char *type_in(const char *function)
{
    const char *const start = strstr(function, "T = ");
    if (!start) fail("cannot understand the C++ compiler's name for a type: %s", function);
    const char *const type = start + strlen("T = ");
    return copy_text(type, strchr(type, ';') ? strcspn(type, ";") : strlen(type) - 1);
}

/* ---- Types that gridwork/types.h has ---- */

static const char *gridwork_type(const char *name)
{
    static const char *const pairs[][2] = {{"__half", "gw_half"},
                                           {"__half2", "gw_half2"},
                                           {"__nv_bfloat16", "gw_bfloat16"},
                                           {"__nv_bfloat162", "gw_bfloat16x2"},
                                           {"dim3", "gw_uint3"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strcmp(name, pairs[i][0]) == 0) return pairs[i][1];
    const char *const shorter = replace_first(name, "longlong", "long");
    const size_t length = strlen(shorter);
    if (length < 2 || !strchr("234", shorter[length - 1])) return NULL;
    const bool is_vector =
        is_one_of(copy_text(shorter, length - 1), "char uchar short ushort int uint long ulong float double");
    return is_vector ? format_text("gw_%s", shorter) : NULL;
}

/* ---- The user's classes ---- */

static const declaration *find_class(const declaration *list, size_t count, const char *name)
{
    for (const declaration *d = list; d != END_OF(list, count); d++) {
        if (!d->is_kept || !d->defines_class) continue;
        if (has_name(&d->types, name) || (find_specifier(d, "typedef") && has_name(&d->names, name)))
            return d;
        const declaration *const nested = find_class(d->members, d->member_count, name);
        if (nested) return nested;
    }
    return NULL;
}

/* Whether C can include the header twice, and in many files, and finds the same layout in it. */
static bool suits_the_host(const options *o, const char *include, const char *in_c,
                           const gw_impl_description *type)
{
    const char *const path = workspace_path("shared_type.c");
    const char *const output = workspace_path("shared_type.o");
    FILE *const out = create_file(path);
    fprintf(out, "#include <gridwork/gridwork.h>\n#include <gridwork/types.h>\n%s\n%s\n", include, include);
    fprintf(out, "_Static_assert(sizeof(%s) == %" PRId64 " && _Alignof(%s) == %" PRId64 ", \"\");\n", in_c,
            type->bare_bytes, in_c, type->bare_alignment);
    close_file(out, path);
    string_list command = c_command(o, o->cc);
    list_extend(&command, &o->machine_flags);
    LIST_ADD(&command, "-c", path, "-o", output);
    if (!process_wait(process_start(&command, NULL)).succeeded) return false;
    const string_list definitions = object_linked_names(object_open(output));
    for (size_t i = 0; i < definitions.count; i++)
        if (definitions.items[i]) return false;
    return true;
}

/* Where the class is in a header that C can read too, the host shares it. Gives its name in C, or NULL. */
static const char *share_class(prober *p, const declaration *d, const char *name,
                               const gw_impl_description *type)
{
    const char *const header = d->head->origin->parent ? real_path(d->head->origin->path) : NULL;
    if (!header) return NULL;
    const char *const include = format_text("#include \"%s\"", header);
    const char *const in_c = find_specifier(d, "typedef") && has_name(&d->names, name)
                                 ? name
                                 : format_text("%s %s", find_specifier(d, "struct class union")->text, name);
    if (!suits_the_host(p->settings, include, in_c, type)) return NULL;
    list_add_once(&p->includes, include);
    return in_c;
}

static void add_data_members(const declaration *d, string_list *names)
{
    for (const declaration *member = d->members; member != END_OF(d->members, d->member_count); member++) {
        if (member->parameters || find_specifier(member, "static typedef using friend template")) continue;
        if (member->defines_class && !member->names.count && !member->types.count)
            add_data_members(member, names);
        for (size_t i = 0; i < member->names.count; i++) {
            const token *const name = member->names.items[i];
            if (!token_is(name + 1, ":") && !token_in(name - 1, "struct class union enum"))
                list_add(names, name->text);
        }
    }
}

static const char *spell(prober *p, const gw_impl_description *type, const char *expression);

/* Gives the members that C can name. Bases, bit-fields and all but the first of a union become padding. */
static string_list mirror_members(prober *p, const declaration *d, const gw_impl_description *type,
                                  const char *expression)
{
    string_list names = {0}, questions = {0}, lines = {0};
    if (d) add_data_members(d, &names);
    if (!d && ends_with(type_in(type->bare), "4_32a")) LIST_ADD(&names, "x", "y", "z", "w");
    for (size_t i = 0; i < names.count; i++)
        list_add(&questions,
                 format_text(
                     "gw_impl_describe<decltype(gw_impl_class::%s)>(__builtin_offsetof(gw_impl_class, %s))",
                     names.items[i], names.items[i]));
    const object *const answers =
        names.count ? run_probe(p,
                                format_text("typedef %s gw_impl_class;\nextern \"C\" constexpr "
                                            "gw_impl_description gw_impl_members[] = {%s};",
                                            expression, join_list(&questions, ",\n")),
                                true)
                    : NULL;
    gw_impl_description *const members = allocate(names.count, sizeof *members);
    if (answers) object_read(answers, "gw_impl_members", members, names.count * sizeof *members);

    int64_t end = 0;
    for (size_t i = 0; answers && i < names.count; i++) {
        const gw_impl_description *const m = &members[i];
        if (!m->bytes || m->offset < end || m->offset % m->alignment != 0 ||
            m->alignment > type->bare_alignment)
            continue;
        if (m->offset - end >= m->alignment)
            list_add(&lines,
                     format_text("unsigned char gw_padding_%" PRId64 "[%" PRId64 "]", end, m->offset - end));
        const char *const member = spell(p, m, format_text("decltype(%s::%s)", expression, names.items[i]));
        list_add(&lines, replace_first(strchr(member, '*') ? member : replace_first(member, "const ", ""),
                                       "@", names.items[i]));
        end = m->offset + m->bytes;
    }
    if (type->bare_bytes - end >= type->bare_alignment)
        list_add(&lines, format_text("unsigned char gw_padding_%" PRId64 "[%" PRId64 "]", end,
                                     type->bare_bytes - end));
    return lines;
}

/* The file's stem comes first, so that the host may keep a type of the original name. */
static const char *mirror_name(const prober *p, const char *cxx_name)
{
    char *const name =
        format_text("%s%s%s_%s", p->settings->prefix, isdigit((unsigned char)*p->settings->stem) ? "_" : "",
                    p->settings->stem, replace_first(cxx_name, UNNAMED_NAMESPACE "::", ""));
    char *end = name;
    for (const char *c = name; *c; c++) {
        if (isalnum((unsigned char)*c) || *c == '_')
            *end++ = *c;
        else if (end == name || end[-1] != '_')
            *end++ = '_';
    }
    end[ends_with(cxx_name, ">") ? -1 : 0] = '\0';
    return name;
}

/* The class's name in C, and whether that is a struct made here with the same layout. */
static const char *class_in_c(prober *p, const gw_impl_description *type, const char *expression,
                              bool *is_mirror)
{
    const char *const cxx_name = type_in(type->bare), *const mirror = mirror_name(p, cxx_name);
    const char *name = gridwork_type(cxx_name);
    for (size_t i = 0; i < p->cxx_names.count; i++)
        if (strcmp(p->cxx_names.items[i], cxx_name) == 0) name = p->c_names.items[i];
    *is_mirror = name && strcmp(name, mirror) == 0;
    if (name) return name;

    const string_list path = split_text(copy_text(cxx_name, strcspn(cxx_name, "<")), ":");
    const declaration *const d =
        path.count ? find_class(p->file->declarations, p->file->declaration_count, path.items[path.count - 1])
                   : NULL;
    if (d && !strpbrk(cxx_name, ":<")) name = share_class(p, d, cxx_name, type);
    *is_mirror = !name;
    list_add(&p->cxx_names, cxx_name);
    list_add(&p->c_names, name ? name : mirror);
    if (name) return name;
    const string_list members = mirror_members(p, d, type, format_text("gw_impl_bare<%s>", expression));
    list_add(&p->definitions,
             format_text("typedef struct GW_ALIGN(%" PRId64 ") %s {\n    %s;\n} %s;", type->bare_alignment,
                         mirror, join_list(&members, ";\n    "), mirror));
    return mirror;
}

/* `expression` is the type in C++. A pointer to a class that C cannot see is a void *, as the host may have
 * its own definition. */
static const char *spell(prober *p, const gw_impl_description *type, const char *expression)
{
    const char *const shape = type_in(type->shape), *const bound = strpbrk(shape, ")[");
    const char *const declarator =
        bound ? format_text("%.*s @%s", (int)(bound - shape), shape, bound) : format_text("%s @", shape);
    const char *bare = type_in(type->bare);
    bool is_mirror = false;
    if (!type->bare_bytes)
        bare = "void";
    else if (type->bare_is_class)
        bare = class_in_c(p, type, expression, &is_mirror);
    else if (is_one_of(bare, "char16_t char32_t"))
        bare = format_text("uint%" PRId64 "_t", 8 * type->bare_bytes);
    if (is_mirror && strchr(shape, '*') && !strchr(shape, '(')) bare = "void";
    return replace_first(declarator, HOLE, bare);
}

string_list read_parameters(prober *p, const object *answers, const char *answer, const char *signature,
                            location where)
{
    string_list declarations = {0};
    for (size_t i = 0;; i++) {
        gw_impl_description *const each = allocate(i + 1, sizeof *each);
        object_read(answers, answer, each, (i + 1) * sizeof *each);
        if (!each[i].shape[0]) return declarations;
        const char *const bare = type_in(each[i].bare);
        if (!each[i].bytes)
            fail_at(where, "argument %zu is a '%s', but the host can pass only values and pointers", i + 1,
                    bare);
        if (!each[i].bare_bytes && strchr(bare, '('))
            fail_at(where, "argument %zu is a function pointer, which kernels cannot use", i + 1);
        list_add(&declarations, spell(p, &each[i], format_text("gw_impl_parameter<%zu, %s>", i, signature)));
    }
}

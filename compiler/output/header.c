/* Writes NAME.gw.h: each kernel's descriptor and its typed launch function. */
#include "output/output.h"

#include <inttypes.h>
#include <string.h>

/* Both are absolute. */
static const char *path_from(const char *folder, const char *path)
{
    const char *up = "";
    for (; strcmp(folder, "/") != 0 && !starts_with(path, format_text("%s/", folder));
         folder = directory_of(folder))
        up = format_text("../%s", up);
    return format_text("%s%s", up, path + strlen(folder) + (strcmp(folder, "/") != 0));
}

static void add_names_within(string_list *names, const string_list *folders, const char *path)
{
    for (size_t i = 0; i < folders->count; i++) {
        const char *const folder = real_path(folders->items[i]);
        if (folder && starts_with(path, format_text("%s/", folder)))
            list_add_once(names, path_from(folder, path));
    }
}

/* "sys/types.h" for /usr/include/x86_64-linux-gnu/sys/types.h. */
static const char *name_after_include_folder(const char *path)
{
    const char *name = base_name(path);
    for (const char *at = path; (at = strstr(at, "/include/")); at++) name = at + strlen("/include/");
    const char *const slash = strchr(name, '/'), *const triple = strstr(name, "-linux-");
    return slash && triple && triple < slash ? slash + 1 : name;
}

/* Where the generated header was written, the first name gives the very file that the kernels saw, whatever
 * the host's include path holds. The others are those that an install may give it. */
static string_list names_for(const options *o, const char *path, bool is_system)
{
    string_list names = {0}, folders = {0};
    const char *const own_folder = real_path(directory_of(o->header));
    if (own_folder && !is_system) list_add_once(&names, path_from(own_folder, path));
    list_extend(&folders, &o->include_folders);
    list_extend(&folders, &o->system_folders);
    list_add(&folders, directory_of(o->source));
    add_names_within(&names, &folders, path);
    list_add_once(&names, name_after_include_folder(path));
    if (!is_system) list_add_once(&names, base_name(path));
    return names;
}

string_list relocatable_type_headers(const options *o, const string_list *type_headers)
{
    string_list lines = {0};
    for (size_t i = 0; i < type_headers->count; i++) {
        const char *const line = type_headers->items[i];
        const bool is_system = starts_with(line, "#include </");
        if (!is_system && !starts_with(line, "#include \"/")) {
            list_add(&lines, line);
            continue;
        }
        const char *const path = strchr(line, '/');
        const string_list names = names_for(o, copy_text(path, strlen(path) - 1), is_system);
        for (size_t j = 0; j < names.count; j++) {
            const char *const name = format_text(is_system ? "<%s>" : "\"%s\"", names.items[j]);
            list_add(&lines,
                     format_text("#%s __has_include(%s)\n#include %s", j ? "elif" : "if", name, name));
        }
        /* For a copy of the generated header alone. */
        LIST_ADD(&lines, "#else", line, "#endif");
    }
    return lines;
}

/* Older C compilers only warn about a pointer of the wrong type. The launch macros make that an error for the
 * length of one call. They take their arguments as a whole, because compound literals hold bare commas. */
static const char shared_definitions[] =
    "#ifndef GW_IMPL_STRICT_CALL\n"
    "#ifdef __cplusplus\n"
    "#define GW_IMPL_LAYOUT_ASSERT static_assert\n"
    "#else\n"
    "#define GW_IMPL_LAYOUT_ASSERT _Static_assert\n"
    "#endif\n"
    "#ifdef __clang__\n"
    "#define GW_IMPL_KEEP_QUALIFIERS\n"
    "#else\n"
    "#define GW_IMPL_KEEP_QUALIFIERS _Pragma(\"GCC diagnostic error \\\"-Wdiscarded-qualifiers\\\"\")\n"
    "#endif\n"
    "#define GW_IMPL_STRICT_CALL(function, ...) \\\n"
    "    __extension__({ \\\n"
    "        _Pragma(\"GCC diagnostic push\") \\\n"
    "        _Pragma(\"GCC diagnostic error \\\"-Wincompatible-pointer-types\\\"\") \\\n"
    "        _Pragma(\"GCC diagnostic error \\\"-Wint-conversion\\\"\") \\\n"
    "        _Pragma(\"GCC diagnostic error \\\"-Wpointer-sign\\\"\") \\\n"
    "        GW_IMPL_KEEP_QUALIFIERS \\\n"
    "        gw_status gw_impl_status = function(__VA_ARGS__); \\\n"
    "        _Pragma(\"GCC diagnostic pop\") \\\n"
    "        gw_impl_status; \\\n"
    "    })\n"
    "#endif\n";

/* FUNCTION_VERB takes a queue, a launch, `more_parameters` and the kernel's arguments. `call` lacks only the
 * last two of its own. */
static void write_function(FILE *out, const kernel *k, const char *name, const char *function,
                           const char *verb, const char *more_parameters, const char *call)
{
    /* Argument names get a prefix, so that none can meet a macro, a keyword or a type of the host's. */
    fprintf(out, "static inline gw_status %s_%s(gw_queue *gw_impl_queue, gw_launch gw_impl_launch%s",
            function, verb, more_parameters);
    for (const argument *a = k->arguments; a != END_OF(k->arguments, k->argument_count); a++)
        fprintf(out, ",\n    %sgw_arg_%s%s", a->type_before, a->name, a->type_after);
    fputs(")\n{\n", out);
    if (k->argument_count) {
        fprintf(out, "    const struct gw_impl_arguments_%s gw_impl_arguments = {", name);
        for (size_t i = 0; i < k->argument_count; i++)
            fprintf(out, "%sgw_arg_%s", i ? ", " : "", k->arguments[i].name);
        fputs("};\n", out);
    }
    fprintf(out, "    return %s,\n        %s);\n}\n", call,
            k->argument_count ? "&gw_impl_arguments, sizeof gw_impl_arguments" : "\"\", 0");
    if (function != name) return;
    fprintf(out, "#ifndef __cplusplus\n#define %s_%s(...) GW_IMPL_STRICT_CALL(%s_%s, __VA_ARGS__)\n#endif\n",
            name, verb, name, verb);
}

/* `function` is `name` itself, except for the overloads of C++. */
static void write_functions(FILE *out, const kernel *k, const char *name, const char *function)
{
    const char *const common = format_text("gw_impl_queue, &%s_kernel, &gw_impl_launch", name);
    write_function(out, k, name, function, "launch", "",
                   format_text("gw_launch_kernel_sized(%s, sizeof gw_impl_launch", common));
    write_function(out, k, name, function, "tune",
                   ",\n    const gw_tune_options *gw_impl_options, gw_launch *gw_impl_best",
                   format_text("gw_tune_kernel_sized(%s, gw_impl_best, sizeof gw_impl_launch,\n"
                               "        gw_impl_options, sizeof *gw_impl_options",
                               common));
}

/* The label ties a header to its own object, whatever other kernels share the name. */
static void declare_kernel(FILE *out, const module *source, const kernel *k, const char *prefix)
{
    fprintf(out, "extern const gw_kernel %s%s_kernel __asm__(\"gw_impl_%s_kernel_%s\");\n", prefix, k->name,
            source->id, k->name);
}

static void write_kernel(FILE *out, const module *source, const kernel *k, const char *prefix)
{
    const char *const name = format_text("%s%s", prefix, k->name);
    const char *const tag = format_text("gw_impl_arguments_%s", name);
    fprintf(out, "\n/* ---- %s ---- */\n\n", k->name);
    declare_kernel(out, source, k, prefix);
    if (k->argument_count) {
        write_argument_struct(out, k, tag);
        fprintf(out, "GW_IMPL_LAYOUT_ASSERT(sizeof(struct %s) == %" PRIu32, tag, k->argument_bytes);
        for (size_t i = 1; i < k->argument_count; i++)
            fprintf(out, " &&\n    offsetof(struct %s, gw_impl_%zu) == %" PRIu32, tag, i,
                    k->arguments[i].offset);
        fprintf(out,
                ",\n    \"the argument types of %s differ from those in its kernel file; do both see the "
                "same macros?\");\n",
                k->name);
    }
    write_functions(out, k, name, name);
}

/* NAME_launch and NAME_tune, for the kernels that GW_TYPES made of NAME. */
static void write_family(FILE *out, const built_file *file, const char *name, const char *prefix)
{
    family f = {allocate(file->count, sizeof(kernel *)), file->count};
    for (size_t i = 0; i < f.count; i++) {
        const module *const source = &file->modules[i].source;
        for (const kernel *k = source->kernels; k != END_OF(source->kernels, source->kernel_count); k++)
            if (k->family && strcmp(k->family, name) == 0) f.members[i] = k;
    }
    fprintf(out, "\n/* ---- %s, by the types of its arguments ---- */\n\n", name);
    name = format_text("%s%s", prefix, name);
    if (!can_pick(&f)) {
        static const char *const verbs[] = {"launch", "tune"};
        for (size_t i = 0; i < COUNT_OF(verbs); i++)
            fprintf(
                out,
                "#define %s_%s(...) _Pragma(\"GCC error \\\"the arguments of %s do not tell its type; name "
                "that, as in %s%s_%s\\\"\") GW_OK\n",
                name, verbs[i], name, prefix, f.members[0]->name, verbs[i]);
        return;
    }
    fputs("#ifdef __cplusplus\nextern \"C++\" {\n", out);
    for (size_t i = 0; i < f.count; i++)
        write_functions(out, f.members[i], format_text("%s%s", prefix, f.members[i]->name), name);
    fputs("}\n#else\n", out);
    write_picker(out, &f, prefix);
    fputs("#endif\n", out);
}

void write_header(const char *path, const built_file *file, const string_list *type_headers,
                  const char *prefix)
{
    const module *const first = &file->modules->source;
    FILE *const out = create_file(path);
    fprintf(out, "/* Generated by gwcc from %s. Do not edit. */\n", base_name(first->path));
    fprintf(out, "#ifndef GW_IMPL_HEADER_%s\n#define GW_IMPL_HEADER_%s\n\n", first->id, first->id);
    fputs("#include <gridwork/gridwork.h>\n", out);
    for (size_t i = 0; i < type_headers->count; i++) fprintf(out, "%s\n", type_headers->items[i]);
    fprintf(out, "\n// NOLINTBEGIN: generated code\n%s", shared_definitions);
    for (const built_module *m = file->modules; m < file->modules + file->count; m++) {
        for (size_t i = 0; i < m->source.kernel_count; i++)
            write_kernel(out, &m->source, &m->source.kernels[i], prefix);
        if (m->layout_checks) fputs(m->layout_checks, out);
    }
    bool has_families = false;
    for (const kernel *k = first->kernels; k != END_OF(first->kernels, first->kernel_count); k++) {
        if (!k->family) continue;
        write_family(out, file, k->family, prefix);
        has_families = true;
    }
    if (has_families) write_picker_definitions(out);
    fputs("// NOLINTEND\n\n#endif\n", out);
    close_file(out, path);
}

void write_bare_header(const char *path, const built_file *file, const char *prefix)
{
    FILE *const out = create_file(path);
    fputs("#include <gridwork/gridwork.h>\n", out);
    for (const built_module *m = file->modules; m < file->modules + file->count; m++)
        for (size_t i = 0; i < m->source.kernel_count; i++)
            declare_kernel(out, &m->source, &m->source.kernels[i], prefix);
    close_file(out, path);
}

/* The compiler describes each kernel's signature, and those are written out as a small Gridwork file in C.
 * From there a kernel takes the usual way, and its entries call it through a function that has the C types.
 */
#include "port/port.h"

#include "c/reader.h"
#include "host_compilers.h"
#include "support/workspace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct port {
    const options *settings;
    outline file;
    instance *instances;
    size_t instance_count;
    string_list kernel_names;
} port;

/* ---- The device code ---- */

static process *start_preprocessor(const options *o, const string_list *macros, const char *output)
{
    string_list command = unit_command(o, o->unit_compiler);
    list_extend(&command, &o->machine_flags);
    list_extend(&command, macros);
    LIST_ADD(&command, "-DGW_IMPL_TARGET_SCAN", "-include",
             format_text("%s/gridwork/port.h", o->include_folder), "-E", "-dD", "-dI", o->source, "-o",
             output);
    if (o->spelling == SPELLING_HIP) list_add(&command, "-DGW_IMPL_HIP_SPELLING");
    return process_start(&command, NULL);
}

static scan read_preprocessor_output(const options *o, process *preprocessor, const char *output)
{
    refuse_missing_library(process_wait(preprocessor).output);
    finish_compiler(preprocessor, NULL);
    return split_preprocessed(read_file(output, NULL), o->source, o->include_folder);
}

static scan preprocess_ported(options *o)
{
    const char *const output = workspace_path("scan.ii");
    process *preprocessor = start_preprocessor(o, &(string_list){0}, output);
    /* gcc may be installed without its C++ half. */
    if (strstr(process_wait(preprocessor).output, "cc1plus") && !process_wait(preprocessor).succeeded &&
        o->cxx) {
        o->unit_compiler = o->cxx;
        preprocessor = start_preprocessor(o, &(string_list){0}, output);
    }
    return read_preprocessor_output(o, preprocessor, output);
}

static bool mentions_any(const source_set *sources, const char *parts)
{
    const string_list each = split_text(parts, " ");
    for (const source_file *file = sources->files; file != END_OF(sources->files, sources->count); file++)
        for (size_t i = 0; !file->is_gridwork && i < each.count; i++)
            if (strstr(file->text, each.items[i])) return true;
    return false;
}

/* On its own vendor's GPUs a file gets their macros, and so any code that it has for just one of them. Gives
 * those macros, and the #if condition that holds on that GPU. */
static const char *describe_target(const options *o, const char *arch, string_list *macros)
{
    if (o->spelling == SPELLING_CUDA) {
        const char *const digits = arch + strcspn(arch, "0123456789");
        const char *const number = format_text("%.*s0", (int)strspn(digits, "0123456789"), digits);
        LIST_ADD(macros, "-D__NVCC__", "-U__CUDA_ARCH__", format_text("-D__CUDA_ARCH__=%s", number));
        return format_text("defined(GW_IMPL_TARGET_CUDA) && __CUDA_ARCH__ == %s", number);
    }
    const char *const processor = format_text("__%.*s__", (int)strcspn(arch, ":+-"), arch);
    const char *const width = starts_with(arch, "gfx1") ? "32" : "64";
    LIST_ADD(macros, "-D__HIP_PLATFORM_AMD__", "-D__AMDGCN__", format_text("-D%s", processor),
             format_text("-D__AMDGCN_WAVEFRONT_SIZE=%s", width),
             format_text("-D__AMDGCN_WAVEFRONT_SIZE__=%s", width));
    return format_text("defined(GW_IMPL_TARGET_HIP) && defined(%s)", processor);
}

static void write_native_code(FILE *out, const port *p, const char *arch)
{
    const options *const o = p->settings;
    const char *const output = workspace_path("%s.ii", arch);
    string_list macros = {0};
    fprintf(out, "#elif %s\n", describe_target(o, arch, &macros));
    const scan preprocessed = read_preprocessor_output(o, start_preprocessor(o, &macros, output), output);
    outline file = read_outline(&preprocessed);
    select_device_code(&file, &p->kernel_names);
    write_device_code(out, &file);
}

/* `code`, in the scope of a declaration and at its line. */
static const char *in_scope_of(const declaration *d, const char *code)
{
    const location where = d->head->where;
    const char *const line = format_text("\n#line %u %s\n", where.line, quoted(where.file));
    if (!*d->scope) return format_text("%s%s\n", line, code);
    return format_text("%snamespace %.*s { %s }\n", line, (int)strlen(d->scope) - 2, d->scope, code);
}

static const char *signature_of(const port *p, const instance *one)
{
    return format_text("::%sgw_impl_signature_%td", one->request->scope, one - p->instances);
}

/* A file written for CUDA 12 as well may define double4_16a and its kin for itself. */
static string_list own_aligned_vectors(const outline *file)
{
    string_list own = {0};
    FOR_EACH_DECLARATION (d, file) {
        const token_list declared = d->defines_class && d->types.count ? d->types : d->names;
        const char *const name = d->is_kept && !*d->scope && declared.count ? declared.items[0]->text : "";
        if (ends_with(name, "4_16a") || ends_with(name, "4_32a")) list_add(&own, name);
    }
    return own;
}

static const char *device_text(const port *p, const source_set *sources)
{
    const options *const o = p->settings;
    const bool is_hip = o->spelling == SPELLING_HIP;
    const char *const path = workspace_path("kernels.cpp");
    FILE *const out = create_file(path);
    /* The user's macros have done their work, and could only meet names in Gridwork's headers. */
    for (size_t i = 0; i < o->definitions.count; i++) {
        const char *const macro = o->definitions.items[i] + strlen("-D");
        if (*macro != '_') fprintf(out, "#undef %.*s\n", (int)strcspn(macro, "(="), macro);
    }
    const string_list own = own_aligned_vectors(&p->file);
    for (size_t i = 0; i < own.count; i++)
        fprintf(out, "#define %s gw_impl_%s\n", own.items[i], own.items[i]);
    fprintf(out, "%s#include <gridwork/port.h>\n", is_hip ? "#define GW_IMPL_HIP_SPELLING\n" : "");
    for (size_t i = 0; i < own.count; i++) fprintf(out, "#undef %s\n", own.items[i]);
    fputs("#if 0\n", out);
    const string_list *const archs = is_hip ? &o->hip_archs : &o->cuda_archs;
    if (mentions_any(sources, is_hip ? "__HIP_PLATFORM_AMD__ __AMDGCN __gfx" : "__CUDA_ARCH__ __NVCC__"))
        for (size_t i = 0; i < archs->count; i++) write_native_code(out, p, archs->items[i]);
    fputs("#else\n", out);
    write_device_code(out, &p->file);
    fputs("#endif\n", out);
    for (size_t i = 0; i < p->instance_count; i++) {
        const instance *const one = &p->instances[i];
        const char *const type =
            one->parameters ? format_text("void(%s)", parameter_text(one->parameters))
                            : format_text("std::remove_pointer_t<decltype(&%s)>", range_text(one->function));
        fputs(in_scope_of(one->request, format_text("using gw_impl_signature_%zu = %s;", i, type)), out);
    }
    close_file(out, path);
    return read_file(path, NULL);
}

/* ---- Limits ----
 *
 * They may depend on a template's arguments. So each kernel that has some gets a twin with the same template
 * and parameters, whose result's type holds their values. */

static const struct {
    const char *name;
    size_t first, count;
} limit_slots[] = {{"GW_MAX_GROUP_ITEMS", 0, 1}, {"GW_MIN_RESIDENT_GROUPS", 1, 1}, {"GW_SUBGROUP_SIZE", 2, 1},
                   {"GW_GROUP_SIZE", 3, 3},      {"GW_MAX_GROUP_SIZE", 6, 3},      {"GW_WORK_PER_ITEM", 9, 3},
                   {"GW_WORK_PER_GROUP", 12, 3}};
enum { LIMIT_SLOTS = 15, MOST_RESIDENT_GROUPS = 64 };

static bool is_namesake(const declaration *d, const token *name)
{
    return is_kernel(d) && !d->is_instantiation && token_is(d->names.items[0], name->text);
}

static bool any_has_limits(const outline *file, const token *name)
{
    FOR_EACH_DECLARATION (d, file)
        if (is_namesake(d, name) && find_specifier(d, LIMIT_NAMES)) return true;
    return false;
}

static void read_limit(const declaration *d, const char *name, const char **slots, size_t count)
{
    const token *const word = find_specifier(d, name);
    size_t given = 0;
    const token_range *const values =
        word && token_is(word + 1, "(") ? split_cxx_list(word + 1, &given) : NULL;
    for (size_t i = 0; i < count && given; i++)
        slots[i] = i < given ? range_text(values[i]) : count == 3 ? "1" : "0";
}

static const char *limits_twin(const port *p, const declaration *d)
{
    const token *const name = d->names.items[0];
    if (is_specialization(d) && !find_specifier(d, LIMIT_NAMES)) return ""; /* its template's twin serves */
    const declaration *limited = d;
    for (const declaration *other = p->file.declarations; other < d && !find_specifier(limited, LIMIT_NAMES);
         other++)
        if (is_namesake(other, name) && !other->body) limited = other;
    const char *slots[LIMIT_SLOTS];
    for (size_t i = 0; i < LIMIT_SLOTS; i++) slots[i] = "0";
    /* HIP's second bound counts waves, not groups. */
    read_limit(limited, "__launch_bounds__", slots, p->settings->spelling == SPELLING_HIP ? 1 : 2);
    for (size_t i = 0; i < COUNT_OF(limit_slots); i++)
        read_limit(limited, limit_slots[i].name, slots + limit_slots[i].first, limit_slots[i].count);
    const char *const body = format_text("{ return gw_impl_limits<(int64_t)(%s)>(); }",
                                         join_list(&(string_list){slots, LIMIT_SLOTS}, "), (int64_t)("));
    return in_scope_of(d, format_text("%s auto gw_impl_limits_of_%s(%s) %s",
                                      range_text((token_range){d->whole.first, d->head}),
                                      range_text((token_range){name, d->parameters}),
                                      parameter_text(d->parameters), d->body ? body : ";"));
}

static const char *ask_limits(const port *p, size_t index)
{
    const instance *const one = &p->instances[index];
    const char *const twin = format_text("%sgw_impl_limits_of_%s",
                                         range_text((token_range){one->function.first, one->function_name}),
                                         range_text((token_range){one->function_name, one->function.end}));
    return in_scope_of(
        one->request,
        format_text(
            "template <class... T> auto gw_impl_ask_%zu(void (*)(T...)) -> "
            "decltype(%s(std::declval<T>()...)); "
            "extern \"C\" constexpr auto gw_impl_limits_%zu = decltype(gw_impl_ask_%zu((%s *)nullptr))();",
            index, twin, index, index, signature_of(p, one)));
}

static const char *limits_in_c(const port *p, const object *answers, size_t index)
{
    int64_t values[LIMIT_SLOTS] = {0};
    if (any_has_limits(&p->file, p->instances[index].function_name))
        object_read(answers, format_text("gw_impl_limits_%zu", index), values, sizeof values);
    if (values[1] > MOST_RESIDENT_GROUPS) values[1] = MOST_RESIDENT_GROUPS;
    string_list limits = {0};
    for (size_t i = 0; i < COUNT_OF(limit_slots); i++) {
        string_list given = {0};
        for (size_t j = 0; j < limit_slots[i].count && values[limit_slots[i].first]; j++)
            list_add(&given, format_text("%" PRId64, values[limit_slots[i].first + j]));
        if (given.count)
            list_add(&limits, format_text("%s(%s)", limit_slots[i].name, join_list(&given, ", ")));
    }
    return join_list(&limits, " ");
}

/* ---- Variables ---- */

/* By the Itanium C++ ABI, which every target follows. */
static const char *symbol_of(const declaration *d, const char *name)
{
    if (!*d->scope || d->has_c_linkage) return name;
    const string_list path = split_text(format_text("%s%s", d->scope, name), ":");
    const char *mangled = "_ZN";
    for (size_t i = 0; i < path.count; i++)
        mangled = format_text("%s%zu%s", mangled, strlen(path.items[i]), path.items[i]);
    return format_text("%sE", mangled);
}

static void list_variables(const outline *file, module *result, string_list *questions)
{
    FOR_EACH_DECLARATION (d, file) {
        for (size_t i = 0; is_named_variable(d) && i < d->names.count; i++) {
            const char *const name = d->names.items[i]->text;
            list_add(
                questions,
                in_scope_of(d, format_text("extern \"C\" constexpr uint64_t gw_impl_bytes_%zu = sizeof %s;",
                                           result->variable_count, name)));
            string_list path = named_scopes(d);
            list_add(&path, name);
            *APPEND(result->variables, result->variable_count) =
                (gw_variable){.name = join_list(&path, "::"), .symbol = symbol_of(d, name)};
        }
    }
}

/* ---- Kernels ---- */

static void ask_about_kernels(const port *p, string_list *questions)
{
    FOR_EACH_DECLARATION (d, &p->file)
        if (d->is_kept && is_kernel(d) && !d->is_instantiation && any_has_limits(&p->file, d->names.items[0]))
            list_add(questions, limits_twin(p, d));
    for (size_t i = 0; i < p->instance_count; i++) {
        const instance *const one = &p->instances[i];
        list_add(questions, in_scope_of(one->request, ask_parameters(format_text("gw_impl_parameters_%zu", i),
                                                                     signature_of(p, one))));
        if (any_has_limits(&p->file, one->function_name)) list_add(questions, ask_limits(p, i));
    }
}

/* The name, and a restrict before it, as the kernel's definition has them. `part` is NULL for a pack's. */
static const char *parameter_name(const token_range *part, const char *type)
{
    if (!part) return "";
    const token_list names = declared_names(*part);
    const token *const name = names.count ? names.items[0] : NULL, *first = part->first;
    while (is_qualifier(first) || token_in(first, "struct class union enum typename")) first++;
    const bool is_named = name && name != first && !token_in(name - 1, ": .") && !token_is(name, "restrict");
    bool is_restrict = false;
    for (const token *t = part->first; t < part->end; t++)
        if (token_in(t, "* __restrict__ __restrict")) is_restrict = !token_is(t, "*");
    return format_text("%s%s", is_restrict && strchr(type, '*') ? "restrict " : "",
                       is_named ? name->text : "");
}

static const char *kernel_in_c(const port *p, prober *types, const object *answers, size_t index)
{
    const instance *const one = &p->instances[index];
    const location where = one->definition->names.items[0]->where;
    string_list parameters = read_parameters(types, answers, format_text("gw_impl_parameters_%zu", index),
                                             signature_of(p, one), where);
    size_t count = 0;
    const token_range *const parts = split_cxx_list(one->definition->parameters, &count);
    for (size_t i = 0; i < parameters.count; i++)
        parameters.items[i] = replace_first(
            parameters.items[i], "@", parameter_name(i < count ? &parts[i] : NULL, parameters.items[i]));
    return format_text("#line %u %s\ngw_impl_kernel_marker %s void %s(%s) {}", where.line, quoted(where.file),
                       limits_in_c(p, answers, index), one->name, join_list(&parameters, ", "));
}

static void scan_kernels_in_c(const options *o, const string_list *lines, module *result)
{
    scan *const scanned =
        scan_text(o, "signatures.c",
                  format_text("#include <stdbool.h>\n#include <stddef.h>\n%s\n", join_list(lines, "\n")));
    evaluate_constants(o, scanned);
    result->kernels = scanned->kernels;
    result->kernel_count = scanned->kernel_count;
}

/* Makes the kernel's one variant call the instance. */
static const char *adapter(const port *p, const instance *one, kernel *k, bool needs_place)
{
    string_list parameters = {0}, arguments = {0};
    for (size_t i = 0; i < k->argument_count; i++) {
        list_add(&parameters,
                 format_text("%sgw_impl_%zu%s", k->arguments[i].type_before, i, k->arguments[i].type_after));
        list_add(&arguments, format_text("gw_impl_as<gw_impl_parameter<%zu, %s>>(gw_impl_%zu)", i,
                                         signature_of(p, one), i));
    }
    const char *const name = format_text("gw_impl_call_%s", k->name);
    k->variants->function = format_text("%s%s", one->request->scope, name);
    return in_scope_of(one->request,
                       format_text("GW_KERNEL void %s(%s) { %s(%s)(%s); }", name,
                                   join_list(&parameters, ", "), needs_place ? "GW_IMPL_PLACE_ITEM " : "",
                                   range_text(one->function), join_list(&arguments, ", ")));
}

module read_ported_file(options *o)
{
    const scan preprocessed = preprocess_ported(o);
    source_set sources = load_sources(o, &preprocessed);
    port p = {.settings = o, .file = read_outline(&preprocessed)};
    if (!o->skips_host_code && report_host_code(&p.file, o->prefix)) exit(EXIT_FAILURE);
    p.instances = find_instances(&p.file, &p.instance_count);
    for (size_t i = 0; i < p.instance_count; i++)
        list_add(&p.kernel_names, p.instances[i].function_name->text);
    if (!p.instance_count) fprintf(stderr, "%s: warning: this file has no kernel to build\n", o->source);
    select_device_code(&p.file, &p.kernel_names);
    refuse_vendor_features(&p.file);
    warn_of_undefined(&p.file);
    size_t range_count = 0;
    const token_range *const ranges = kept_ranges(&p.file, &range_count);
    check_number_types_in(o, ranges, range_count);

    module result = {0};
    prober types = {.settings = o, .file = &p.file, .text = device_text(&p, &sources)};
    string_list questions = {0}, kernels = {0};
    ask_about_kernels(&p, &questions);
    list_variables(&p.file, &result, &questions);
    const object *const answers = run_probe(&types, join_list(&questions, ""), false);
    for (size_t i = 0; i < result.variable_count; i++)
        object_read(answers, format_text("gw_impl_bytes_%zu", i), &result.variables[i].bytes,
                    sizeof(uint64_t));
    for (size_t i = 0; i < p.instance_count; i++) list_add(&kernels, kernel_in_c(&p, &types, answers, i));

    list_add(&result.type_headers, "#include <gridwork/types.h>");
    list_extend(&result.type_headers, &types.includes);
    list_extend(&result.type_headers, &types.definitions);
    string_list in_c = {0}, text = {0};
    list_extend(&in_c, &result.type_headers);
    list_extend(&in_c, &kernels);
    scan_kernels_in_c(o, &in_c, &result);

    LIST_ADD(&text, types.text, join_list(&types.definitions, "\n"));
    const bool needs_place = asks_for_active_lanes(&p.file);
    for (size_t i = 0; i < p.instance_count; i++)
        list_add(&text, adapter(&p, &p.instances[i], &result.kernels[i], needs_place));
    list_add(&text, "#line 1 \"<gwcc>\"\n");
    result.text = join_list(&text, "\n");
    finish_module(o, &preprocessed, &sources, &result);
    /* Only text that gwcc writes includes these. */
    LIST_ADD(&result.dependencies, format_text("%s/gridwork/port/probe.h", o->include_folder),
             format_text("%s/gridwork/port/toolkit_groups.h", o->include_folder));
    return result;
}

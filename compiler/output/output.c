/* Makes gwcc's results in the workspace, and puts them in place together. */
#include "output/output.h"

#include "support/workspace.h"

#include <gridwork/internal/input_list.h>
#include <stdlib.h>
#include <string.h>

static void write_for_make(FILE *out, const char *path)
{
    for (const char *c = path; *c; c++) {
        if (strchr(" \t#", *c)) fputc('\\', out);
        if (*c == '$') fputc('$', out);
        fputc(*c, out);
    }
}

static void write_dependency_file(const char *path, const char *target, const string_list *files)
{
    FILE *const out = create_file(path);
    write_for_make(out, target);
    fputc(':', out);
    for (size_t i = 0; i < files->count; i++) {
        fputs(" \\\n  ", out);
        write_for_make(out, files->items[i]);
    }
    fputc('\n', out);
    /* Empty rules, so that make goes on after a header is deleted. */
    for (size_t i = 1; i < files->count; i++) {
        write_for_make(out, files->items[i]);
        fputs(": \n", out); /* CMake 3.22 needs the space */
    }
    close_file(out, path);
}

static void write_input(FILE *out, char kind, const char *path)
{
    if (path) fprintf(out, "%c%s%c", kind, path, '\0');
}

/* Each place where a name in an #include or a __has_include is looked for, as a header may yet turn up there.
 */
static void add_places(string_list *places, const string_list *folders, const char *file)
{
    for (const char *at = read_file(file, NULL); (at = strstr(at, "include"));) {
        at += strlen("include");
        at += strspn(at, " \t(");
        if (*at != '"' && *at != '<') continue;
        const char *const name = copy_text(at + 1, strcspn(at + 1, "\">\r\n"));
        if (*at == '"') list_add_once(places, format_text("%s/%s", directory_of(file), name));
        for (size_t i = 0; i < folders->count; i++)
            list_add_once(places, format_text("%s/%s", folders->items[i], name));
    }
}

static void write_input_list(const char *path, const options *o, const string_list *files)
{
    const char *const more_folders = getenv("CPATH");
    string_list folders = split_text(more_folders ? more_folders : "", ":"), sources = {0};
    list_extend(&folders, &o->include_folders);
    FILE *const out = create_file(path);
    for (size_t i = 0; i < files->count; i++) {
        const char *const file = files->items[i];
        if (starts_with(file, "/usr/include/") || starts_with(file, "/usr/lib/") ||
            starts_with(file, format_text("%s/gridwork/", o->include_folder))) {
            write_input(out, GW_INPUT_INSTALLED_HEADER, file);
        } else {
            list_add_once(&sources, file);
            add_places(&sources, &folders, file);
        }
    }
    for (size_t i = 0; i < sources.count; i++) write_input(out, GW_INPUT_SOURCE, sources.items[i]);
    const char *const programs[] = {
        real_path("/proc/self/exe"),         o->cc, o->cxx, o->clang, o->cuda_archs.count ? o->nvcc : NULL,
        o->hip_archs.count ? o->hipcc : NULL};
    for (size_t i = 0; i < COUNT_OF(programs); i++) write_input(out, GW_INPUT_PROGRAM, programs[i]);
    close_file(out, path);
}

/* A suffix can give a kernel the name of another. */
static void check_names(const built_file *file)
{
    string_list names = {0};
    for (const built_module *m = file->modules; m < file->modules + file->count; m++) {
        for (const kernel *k = m->source.kernels; k != END_OF(m->source.kernels, m->source.kernel_count);
             k++) {
            const char *const own[] = {k->name, m == file->modules ? k->family : NULL};
            for (size_t i = 0; i < COUNT_OF(own); i++)
                if (own[i] && !list_add_once(&names, own[i]))
                    fail_at(k->where, "with the suffixes of GW_TYPES, two kernels are named '%s'", own[i]);
        }
    }
}

static void write_headers(const options *o, const built_file *file, const char *own_header,
                          const char *header)
{
    string_list type_headers = {0};
    list_extend(&type_headers, &file->modules->source.type_headers);
    for (const built_module *m = file->modules + 1; m < file->modules + file->count; m++)
        for (size_t i = 0; i < m->source.type_headers.count; i++)
            list_add_once(&type_headers, m->source.type_headers.items[i]);

    const string_list relocatable = relocatable_type_headers(o, &type_headers);
    /* The descriptors are compiled in the workspace, where only absolute paths are sure to lead right. */
    write_header(own_header, file, &type_headers, o->prefix);
    write_header(header, file, &relocatable, o->prefix);
}

void write_output(const options *o, const built_file *file)
{
    check_names(file);
    const char *const own_header = workspace_path("descriptors.h");
    const char *const header = workspace_path("module.gw.h");
    if (o->header)
        write_headers(o, file, own_header, header);
    else
        write_bare_header(own_header, file, o->prefix);

    /* What is staged first lands last, so that make never sees a new object beside an old header. */
    const char *const linked = link_file(o, file, base_name(own_header));
    workspace_stage(o->links_library ? link_library(o, linked) : linked, o->object);
    if (o->header) workspace_stage(header, o->header);
    if (o->fortran_module) {
        const char *const source = workspace_path("module.gw.f90");
        write_fortran_module(source, o, file);
        workspace_stage(source, o->fortran_module);
    }
    if (o->input_list) {
        const char *const inputs = workspace_path("module.inputs");
        write_input_list(inputs, o, &file->modules->source.dependencies);
        workspace_stage(inputs, o->input_list);
    }
    if (o->dependency_file) {
        const char *const dependencies = workspace_path("module.d");
        write_dependency_file(dependencies, o->dependency_target ? o->dependency_target : o->object,
                              &file->modules->source.dependencies);
        workspace_stage(dependencies, o->dependency_file);
    }
    workspace_commit();
}

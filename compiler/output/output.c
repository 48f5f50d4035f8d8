/* Makes gwcc's results in the workspace, and puts them in place together. */
#include "output/output.h"

#include "support/workspace.h"

#include <gridwork/internal/input_list.h>
#include <string.h>
#include <unistd.h>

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
        fputs(":\n", out);
    }
    close_file(out, path);
}

static void write_input(FILE *out, char kind, const char *path)
{
    if (path) fprintf(out, "%c%s%c", kind, path, '\0');
}

/* A header of the same name that turned up in another of the folders searched might be found first. */
static void write_rivals(FILE *out, const string_list *folders, const char *header)
{
    for (size_t i = 0; i < folders->count; i++) {
        if (!starts_with(header, format_text("%s/", folders->items[i]))) continue;
        for (size_t j = 0; j < i; j++) {
            const char *const rival =
                format_text("%s%s", folders->items[j], header + strlen(folders->items[i]));
            if (access(rival, F_OK) != 0) write_input(out, GW_INPUT_ABSENT, rival);
        }
    }
}

static void write_input_list(const char *path, const options *o, const string_list *files)
{
    string_list folders = {0};
    list_add(&folders, directory_of(o->source));
    list_extend(&folders, &o->include_folders);
    FILE *const out = create_file(path);
    for (size_t i = 0; i < files->count; i++) {
        const char *const file = files->items[i];
        const bool comes_with_compilers =
            starts_with(file, "/usr/") || starts_with(file, format_text("%s/gridwork/", o->include_folder));
        write_input(out, comes_with_compilers ? GW_INPUT_INSTALLED_HEADER : GW_INPUT_SOURCE, file);
        write_rivals(out, &folders, file);
    }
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

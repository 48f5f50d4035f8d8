/* Makes gwcc's results in the workspace, and puts them in place together. */
#include "output/output.h"

#include "support/workspace.h"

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
        fputs(":\n", out);
    }
    close_file(out, path);
}

void write_output(const options *o, const module *source, const cpu_code *cpu, const gpu_images *images,
                  const char *layout_checks)
{
    /* The descriptors are compiled in the workspace, where only absolute paths are sure to lead right. */
    const char *const own_header = workspace_path("descriptors.h");
    const char *const header = workspace_path("module.gw.h");
    const string_list relocatable = relocatable_type_headers(o, &source->type_headers);
    write_header(own_header, source, &source->type_headers, layout_checks, o->prefix);
    write_header(header, source, &relocatable, layout_checks, o->prefix);

    /* What is staged first lands last, so that make never sees a new object beside an old header. */
    workspace_stage(link_module(o, source, base_name(own_header), cpu, images), o->object);
    workspace_stage(header, o->header);
    if (o->dependency_file) {
        const char *const dependencies = workspace_path("module.d");
        write_dependency_file(dependencies, o->dependency_target ? o->dependency_target : o->object,
                              &source->dependencies);
        workspace_stage(dependencies, o->dependency_file);
    }
    workspace_commit();
}
